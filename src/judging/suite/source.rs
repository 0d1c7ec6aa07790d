//! The text of a test, for staff.

use crate::model::source::SourceFile;
use crate::model::unit_test::UnitTest;
use crate::text::excerpt;

/// From the line that declares it to the end of what is indented below that. It may lie in a base class's file.
pub fn source_of(test: &UnitTest, files: &[SourceFile]) -> String {
    let name =
        test.name.split(['[', ' ']).next().and_then(|name| name.rsplit('.').next()).unwrap_or_default();
    let (own, others): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.name == test.file);
    let in_file = |file: &&SourceFile| {
        let text = file.text();
        let lines = Vec::from_iter(text.lines());
        let declares = |at: &usize| {
            ["def ", "void ", "> "].iter().any(|before| lines[*at].contains(&format!("{before}{name}(")))
        };
        let class =
            lines.iter().position(|line| line.contains(&format!("class {}", test.owner))).unwrap_or(0);
        let start = test.line.filter(|line| (1..=lines.len()).contains(line)).map(|line| line - 1);
        let start = start.or_else(|| (class..lines.len()).chain(0..class).find(declares))?;
        let depth = |line: &str| line.len() - line.trim_start().len();
        let is_inside = |line: &&&str| {
            line.trim().is_empty()
                || depth(line) > depth(lines[start])
                || line.trim_start().starts_with(['{', '}', ')']) && depth(line) == depth(lines[start])
        };
        let end = start + 1 + lines[start + 1..].iter().take_while(is_inside).count();
        Some(excerpt(lines[start..end].join("\n").as_bytes(), 2000, 40))
    };
    let others = others
        .into_iter()
        .filter(|file| file.path.extension() == std::path::Path::new(&test.file).extension());
    own.into_iter().chain(others).find_map(|file| in_file(&file)).unwrap_or_default()
}
