//! The relative names of a program's files.

/// With its `/`, or empty.
pub fn folder_of(name: &str) -> &str {
    &name[..name.rfind('/').map_or(0, |at| at + 1)]
}

/// The folders that hold `name`, the nearest first.
pub fn folders_above(name: &str) -> impl Iterator<Item = &str> {
    name.rmatch_indices('/').map(|(at, _)| &name[..=at]).chain([""])
}

/// `a/b/c`, `b/c` and `c`.
pub fn tails(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain(name.match_indices('/').map(|(at, _)| &name[at + 1..]))
}

pub fn without_extension(name: &str) -> &str {
    name.rfind('.').filter(|&dot| dot > folder_of(name).len()).map_or(name, |dot| &name[..dot])
}

/// Where `relative` leads from `folder`. `None` is outside the program.
pub fn joined(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// How many folders two files have in common, less those that only `other` is in.
pub fn closeness(name: &str, other: &str) -> isize {
    let shared = folders_above(name).find(|folder| other.starts_with(folder)).unwrap_or_default();
    (64 * shared.matches('/').count()) as isize - other[shared.len()..].matches('/').count() as isize
}

/// Whether its name, or a folder's, says that it is a copy or an experiment.
pub fn is_leftover(name: &str) -> bool {
    const WORDS: [&str; 11] =
        ["old", "backup", "backups", "bak", "copy", "orig", "tmp", "temp", "scratch", "draft", "unused"];
    let camel = ["Old", "Backup", "Copy"].iter().any(|word| without_extension(name).ends_with(word));
    camel || name.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| WORDS.contains(&word))
}
