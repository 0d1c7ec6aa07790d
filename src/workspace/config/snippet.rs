//! An error that shows its place in a file.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::model::error::Error;

/// The most characters shown on each side of where the mistake starts.
const CONTEXT: usize = 200;

/// `FILE:LINE:COLUMN: message`, then the first line of `span`, underlined. Any span is accepted.
pub fn point_at(file: &str, text: &str, span: Range<usize>, message: &str) -> Error {
    let start = (0..=span.start.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let (earlier, later) = text.split_at(start);
    let before = earlier.rsplit('\n').next().unwrap_or_default();
    let (number, column) = (earlier.matches('\n').count() + 1, before.chars().count());

    // The renderer trims a line by its width, which sets no bound on characters that have none.
    let before: String = before.chars().skip(column.saturating_sub(CONTEXT)).collect();
    let after: String = later.lines().next().unwrap_or_default().chars().take(CONTEXT).collect();
    let marked =
        after.char_indices().map(|(at, _)| at).find(|&at| start + at >= span.end).unwrap_or(after.len());
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked);
    let snippet = Snippet::source(format!("{before}{after}\n")).line_start(number).annotation(mark);
    let shown = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
    Error::Usage(format!("{file}:{number}:{}: {message}\n{shown}", column + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_span_is_shown_without_control_characters() {
        for text in ["", "\n", "a = “한글”\r\n\tb\u{301}\x1b[2J\n\n", "x\r"] {
            for (start, end) in
                (0..text.len() + 3).flat_map(|start| (0..text.len() + 3).map(move |end| (start, end)))
            {
                let shown = point_at("f", text, start..end, "bad").to_string();
                assert!(shown.starts_with("f:") && shown.contains('^'), "{shown}");
                assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
            }
        }
    }

    #[test]
    fn a_long_line_is_cut_around_the_mistake() {
        for filler in ["x", " ", "한", "\u{301}", "\t"] {
            let side = filler.repeat(50_000);
            let (text, start) = (format!("\n{side}wrong{side}"), side.len() + 1);
            let shown = point_at("f", &text, start..start + 5, "bad").to_string();
            assert!(shown.starts_with("f:2:50001: bad\n") && shown.contains("wrong"), "{shown}");
            assert!(shown.contains(" ^^^^^") && shown.len() < 2000, "{shown}");
            assert!(point_at("f", &text, 1..text.len(), "bad").to_string().len() < 2000);
        }
    }
}
