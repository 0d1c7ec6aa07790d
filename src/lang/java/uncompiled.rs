//! Making a test file compile with an unfinished solution, so that only the tests that need what it lacks fail.

use std::collections::BTreeMap;

use tree_sitter::Node;

use super::GRAMMAR;
use crate::syntax::tree::below;
use crate::text::excerpt;
use crate::toolchain::plan::BuildFile;

/// A method with an error in it throws that error instead. An import, a field or a helper with one is taken out,
/// which the next compilation shows in each method that used it. Lines keep their numbers.
pub fn without_errors(file: &BuildFile, message: &str) -> Option<String> {
    let mut text = file.text().into_owned();
    let mut changes = BTreeMap::new();
    let syntax = GRAMMAR.parse(&text)?;
    for (row, column, error) in errors_in(&file.name, message) {
        let column = text.lines().nth(row)?.char_indices().nth(column).map_or(0, |found| found.0);
        let point = tree_sitter::Point { row, column };
        let node = syntax.root().descendant_for_point_range(point, point)?;
        let above = Vec::from_iter(std::iter::successors(Some(node), Node::parent).take(256));
        let is_member = |node: &&Node| {
            ["method_declaration", "constructor_declaration", "field_declaration", "import_declaration"]
                .contains(&node.kind())
        };
        let member = *above.iter().rfind(is_member)?;
        let body = member.child_by_field_name("body").filter(|body| above.contains(body));
        let is_test = || {
            let mut marks = below(member, |node| node.kind() == "modifiers");
            member.kind() == "method_declaration"
                && marks.any(|node| {
                    node.kind().ends_with("annotation") && syntax.field(node, "name") != "Override"
                })
        };
        let (range, with) = match body {
            Some(body) => {
                let error =
                    serde_json::Value::from(format!("uncompiled: {}", excerpt(error.as_bytes(), 600, 6)));
                (body.byte_range(), format!("{{ throw new LinkageError({error}); }}"))
            }
            // Taking out a fixture would let its tests run without it.
            None if is_test() => return None,
            None => (member.byte_range(), String::new()),
        };
        changes.entry(range.start).or_insert((range, with));
    }
    let has_changed = !changes.is_empty();
    for (range, with) in changes.into_values().rev() {
        let lines = "\n".repeat(text.get(range.clone())?.matches('\n').count());
        text.replace_range(range, &(with + &lines));
    }
    has_changed.then_some(text)
}

/// The errors in one file, each with its row and column from 0, which the mark below the quoted line gives.
fn errors_in(name: &str, message: &str) -> Vec<(usize, usize, String)> {
    let lines = Vec::from_iter(message.lines().map(|line| line.trim_start_matches("./")));
    let error = |at: usize| {
        let (row, _) = lines[at].strip_prefix(name)?.strip_prefix(':')?.split_once(": error: ")?;
        let rest = lines[at + 1..]
            .iter()
            .take(12)
            .take_while(|line| !line.contains(".java:") && !line.ends_with(" errors") && **line != "1 error");
        let column = rest.clone().find(|line| line.trim() == "^").and_then(|line| line.find('^'))?;
        Some((
            row.parse::<usize>().ok()?.checked_sub(1)?,
            column,
            rest.fold(lines[at].to_owned(), |all, line| all + "\n" + line),
        ))
    };
    (0..lines.len()).filter_map(error).collect()
}
