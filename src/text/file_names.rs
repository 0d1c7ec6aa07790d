//! The parts and the order of file names and relative paths.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// 2 before 10, folder by folder.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    let mut parts = a.split('/').zip(b.split('/')).filter(|(a, b)| a != b);
    parts.next().map_or(Ordering::Equal, |(a, b)| alphanumeric_sort::compare_str(a, b)).then_with(|| a.cmp(b))
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// In lower case; empty where there is none.
pub fn extension(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn stem(name: &str) -> String {
    Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn has_test_word(name: &str) -> bool {
    words(name).iter().any(|word| word == "test" || word == "tests")
}

/// In lower case, split at punctuation, at digits and at the humps of camel case.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.nfc().collect();
    let mut words: Vec<String> = Vec::new();
    for (index, &letter) in letters.iter().enumerate().filter(|(_, letter)| letter.is_alphanumeric()) {
        let before = index.checked_sub(1).map_or(' ', |before| letters[before]);
        let lower_follows = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        let is_hump = letter.is_uppercase() && (before.is_lowercase() || lower_follows);
        match words.last_mut() {
            Some(word)
                if before.is_alphanumeric() && before.is_numeric() == letter.is_numeric() && !is_hump =>
            {
                word.extend(letter.to_lowercase());
            }
            _ => words.push(letter.to_lowercase().collect()),
        }
    }
    words
}

/// Whether a file or folder is left by a desktop, an editor or a build tool.
pub fn is_clutter(name: &str) -> bool {
    const NAMES: [&str; 6] =
        ["__MACOSX", "__pycache__", "node_modules", "CMakeFiles", "Thumbs.db", "desktop.ini"];
    name.starts_with('.')
        || name.starts_with("cmake-build-")
        || name.ends_with('~')
        || name.ends_with(":Zone.Identifier")
        || name.ends_with(".dSYM")
        || NAMES.contains(&name)
}

/// Clutter, apart from hidden files that somebody may have made on purpose.
pub fn is_litter(name: &str) -> bool {
    match name.strip_prefix('.') {
        Some("git" | "gitkeep" | "DS_Store") => true,
        Some(rest) => {
            rest.starts_with(['_', '#']) || [".swp", ".bak", "~"].iter().any(|end| rest.ends_with(end))
        }
        None => is_clutter(name),
    }
}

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

/// With its links followed, or as it is where it leads nowhere.
pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or(path.into())
}

/// What a folder holds, as far as it can be read.
pub fn paths_in(folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    folder.as_ref().read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_sort_naturally_and_folders_stay_together() {
        let mut names = ["a-b/1", "a/10", "a/2", "10", "2", "a"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, ["2", "10", "a", "a/2", "a/10", "a-b/1"]);
    }
}
