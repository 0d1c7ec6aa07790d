//! Columns of text for a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::model::verdict::Verdict;
use crate::text::one_line;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const NOTICE: Style = AnsiColor::Yellow.on_default();

thread_local! {
    /// The columns of the terminal that is being written to.
    static WIDTH: std::cell::Cell<Option<usize>> = const { std::cell::Cell::new(None) };
}

/// No column is made narrower than this to fit.
const NARROWEST: usize = 12;

pub fn with_width<T>(columns: Option<usize>, write: impl FnOnce() -> T) -> T {
    let before = WIDTH.replace(columns);
    (write(), WIDTH.set(before)).0
}

pub fn width() -> Option<usize> {
    WIDTH.get()
}

/// Breaks at spaces, and within a word that is too long for any line.
pub fn wrapped(mut text: &str, columns: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    loop {
        let mut used = 0;
        let is_past = |&(at, c): &(usize, char)| {
            used += c.width().unwrap_or(0);
            used > columns && at > 0
        };
        let Some((end, next)) = text.char_indices().find(is_past) else { break };
        let at = if next == ' ' { end } else { text[..end].rfind(' ').filter(|&at| at > 0).unwrap_or(end) };
        lines.push(&text[..at]);
        text = text[at..].trim_start_matches(' ');
    }
    lines.push(text);
    lines
}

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
    let widest =
        |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &Cell| cell.0.width()).max();
    // In a file, one very long cell overflows instead of widening every row.
    let room = width();
    let mut widths =
        Vec::from_iter((0..to_the_right.len()).map(|it| widest(it).unwrap_or(0).min(room.unwrap_or(60))));
    while room.is_some_and(|room| widths.iter().map(|width| width + 2).sum::<usize>() > room)
        && let Some(widest) = widths.iter_mut().max().filter(|width| **width > NARROWEST)
    {
        *widest -= 1;
    }
    for row in &rows {
        let cells = row.iter().zip(&widths);
        let cells =
            Vec::from_iter(cells.map(|(Cell(text, style), &width)| {
                (wrapped(text, room.map_or(usize::MAX, |_| width)), style)
            }));
        for index in 0..cells.iter().map(|cell| cell.0.len()).max().unwrap_or(1) {
            let mut line = String::new();
            for (((lines, style), width), right) in cells.iter().zip(&widths).zip(&to_the_right) {
                let text = lines.get(index).copied().unwrap_or_default();
                let gap = " ".repeat(width.saturating_sub(text.width()));
                let text = if text.is_empty() { String::new() } else { format!("{style}{text}{style:#}") };
                line += &if *right { format!("  {gap}{text}") } else { format!("  {text}{gap}") };
            }
            writeln!(out, "{}", line.trim_end())?;
        }
    }
    Ok(())
}
