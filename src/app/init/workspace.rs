//! Writing a small working workspace.

use std::path::Path;

use super::templates::{Files, Template};
use crate::model::error::{Result, refuse};
use crate::store::atomic;
use crate::workspace::FILE;

const FILES: Files = &[
    (FILE, include_str!("sample/judge.toml")),
    ("solutions/ddr/optimal.rs", include_str!("sample/optimal.rs")),
    ("solutions/ddr/optimal.py", include_str!("sample/optimal.py")),
    ("solutions/ddr/greedy.py", include_str!("sample/greedy.py")),
    ("testdata/ddr/sample/input.txt", "1 2 2 4 0\n"),
    ("testdata/ddr/sample/expected.txt", "8\n"),
    ("testdata/ddr/no-steps/input.txt", "0\n"),
    ("testdata/ddr/look-ahead/input.txt", "1 2 3 2 0\n"),
];

/// Returns the files that it wrote.
pub fn init(folder: &Path, template: Option<Template>) -> Result<Vec<String>> {
    let files = template.map_or(FILES, Template::files);
    let paths = Vec::from_iter(files.iter().map(|(name, _)| folder.join(name)));
    if let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        refuse!("{} already exists, so nothing was written", path.display());
    }
    paths.iter().zip(files).try_for_each(|(path, (_, text))| atomic::write(path, text.as_bytes()))?;
    Ok(paths.iter().map(|path| path.to_string_lossy().into_owned()).collect())
}
