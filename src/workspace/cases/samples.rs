//! The names that other tools give to samples, which count where there is no workspace.

use std::path::Path;

use crate::text::stem;

/// The case that a file belongs to, and whether it is the input. `relative` starts from `root`.
pub fn role_of(root: &Path, relative: &str) -> Option<(String, bool)> {
    let (folder, name) = relative.rsplit_once('/').unwrap_or(("", relative));
    let (above, parent) = folder.rsplit_once('/').unwrap_or(("", folder));
    let within = |folder: &str, case: &str| Path::new(folder).join(case).to_string_lossy().into_owned();
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    // AtCoder's archives.
    if ["in", "out"].contains(&parent) && root.join(above).join("in").is_dir() {
        return Some((within(above, &stem(name)), parent == "in"));
    }
    // Polygon.
    let number = name.strip_suffix(".a").unwrap_or(name);
    let has_answer = |number: &str| root.join(folder).join(format!("{number}.a")).is_file();
    if is_number(number) && [number, "1", "01", "001"].into_iter().any(has_answer) {
        return Some((within(folder, number), number == name));
    }
    // CompetiTest.
    let numbered =
        |word: &str| name.strip_suffix(".txt")?.rsplit_once(word).filter(|split| is_number(split.1));
    let ((start, number), is_input) =
        numbered("input").map(|it| (it, true)).or(numbered("output").map(|it| (it, false)))?;
    Some((within(folder, &format!("{start}{number}")), is_input))
}

/// CompetiTest keeps the samples of all problems in one folder, each under its source's name.
pub fn is_of_another_source(relative: &str, problem: &str) -> bool {
    ["_input", "_output"]
        .iter()
        .any(|word| relative.rsplit_once(word).is_some_and(|split| split.0 != problem))
}
