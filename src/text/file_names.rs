//! The parts and the order of file names.

use std::cmp::Ordering;
use std::path::Path;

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
