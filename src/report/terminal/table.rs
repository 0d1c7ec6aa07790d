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

pub struct Table {
    to_the_right: Vec<bool>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A heading that starts with `>` is aligned to the right.
    pub fn new<'a>(headings: impl IntoIterator<Item = &'a str>) -> Self {
        let column =
            |heading: &str| (heading.starts_with('>'), Cell::styled(heading.trim_start_matches('>'), DIM));
        let (to_the_right, headings) = headings.into_iter().map(column).unzip();
        Self { to_the_right, rows: vec![headings] }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().collect());
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        // One very long cell overflows instead of widening every row.
        let width = |column| {
            self.rows
                .iter()
                .filter_map(|row| row.get(column))
                .map(|cell: &Cell| cell.0.width())
                .max()
                .unwrap_or(0)
                .min(60)
        };
        let widths: Vec<usize> = (0..self.to_the_right.len()).map(width).collect();
        for row in &self.rows {
            let mut line = String::new();
            for ((Cell(text, style), width), right) in row.iter().zip(&widths).zip(&self.to_the_right) {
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
}
