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

/// The deepest folder that holds them all.
pub fn common_folder<'a>(names: impl Iterator<Item = &'a str>) -> &'a str {
    let shared =
        |a: &'a str, b: &'a str| folders_above(a).find(|folder| b.starts_with(folder)).unwrap_or_default();
    names.map(folder_of).reduce(shared).unwrap_or_default()
}

pub fn is_called_main(name: &str) -> bool {
    ["main", "__main__"].contains(&without_extension(&name[folder_of(name).len()..]).to_lowercase().as_str())
}
