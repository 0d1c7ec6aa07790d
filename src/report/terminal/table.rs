//! Columns of text for a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::model::verdict::Verdict;
use crate::text::one_line;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const NOTICE: Style = AnsiColor::Yellow.on_default();

pub fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Ac => GOOD,
        Verdict::Skip => NOTICE,
        Verdict::Je => AnsiColor::Magenta.on_default().bold(),
        _ => BAD,
    }
}

pub struct Cell(String, Style);

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::styled(text, Style::new())
    }
}

impl Cell {
    pub fn styled(text: impl AsRef<str>, style: Style) -> Self {
        Self(one_line(text.as_ref()), style)
    }

    pub fn verdict(verdict: Verdict) -> Self {
        Self::styled(verdict.code(), style_of(verdict))
    }
}

/// A heading that starts with `>` is aligned to the right.
pub fn write_table<'a>(
    headings: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Cell>>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let column =
        |heading: &str| (heading.starts_with('>'), Cell::styled(heading.trim_start_matches('>'), DIM));
    let (to_the_right, headings): (Vec<_>, Vec<_>) = headings.into_iter().map(column).unzip();
    let rows = rows.into_iter().map(|row| row.into_iter().map(Into::into).collect());
    let rows = Vec::from_iter([headings].into_iter().chain(rows));
    // One very long cell overflows instead of widening every row.
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell: &Cell| cell.0.width())
            .max()
            .unwrap_or(0)
            .min(60)
    };
    let widths: Vec<usize> = (0..to_the_right.len()).map(width).collect();
    for row in &rows {
        let mut line = String::new();
        for ((Cell(text, style), width), right) in row.iter().zip(&widths).zip(&to_the_right) {
            let (gap, text) = (
                " ".repeat(width.saturating_sub(text.width())),
                if text.is_empty() { String::new() } else { format!("{style}{text}{style:#}") },
            );
            line += &if *right { format!("  {gap}{text}") } else { format!("  {text}{gap}") };
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
