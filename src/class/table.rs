//! A table as a spreadsheet, an LMS or a person saves it.

use std::collections::BTreeSet;
use std::path::Path;

use super::names::{is_number, squeezed};
use crate::model::error::{Blame, Error, Result};
use crate::text::read_text;

const MOST_ROWS: usize = 100_000;
const MOST_COLUMNS: usize = 5000;
/// Title rows may come before the heading.
const HEADING_WITHIN: usize = 30;

pub struct Table {
    pub delimiter: char,
    pub heading: Line,
    pub rows: Vec<Line>,
}

#[derive(Clone, Default)]
pub struct Line {
    pub number: u64,
    pub cells: Vec<String>,
}

/// The number of a line, and what is wrong on it.
pub type LineError = (u64, String);

/// Returns a [`LineError`] with a formatted message.
macro_rules! refuse_line {
    ($line:expr, $($message:tt)*) => {
        return Err(($line, format!($($message)*)))
    };
}
pub(super) use refuse_line;

impl Line {
    /// Without what spreadsheets put around a value: `="007"`, `'007`, `7.0` and doubled spaces.
    pub fn cell(&self, column: impl Into<Option<usize>>) -> String {
        let cell = self.raw(column);
        let cell = cell.strip_prefix("=\"").and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell);
        let number = cell.trim_start_matches('\'');
        let number = number.strip_suffix(".0").unwrap_or(number);
        if is_number(number) { number.into() } else { cell.split_whitespace().collect::<Vec<_>>().join(" ") }
    }

    pub fn raw(&self, column: impl Into<Option<usize>>) -> &str {
        column.into().and_then(|column| self.cells.get(column)).map_or("", String::as_str)
    }

    /// Whether it sums up the rows above, going by the cells that would say who it is.
    pub fn is_summary(&self, identity: impl IntoIterator<Item = usize>) -> bool {
        const WORDS: [&str; 11] = [
            "total",
            "totals",
            "grandtotal",
            "totalstudents",
            "average",
            "classaverage",
            "count",
            "mean",
            "median",
            "gesamt",
            "summe",
        ];
        let cells = identity
            .into_iter()
            .chain([0])
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|column| squeezed(self.raw(column)));
        WORDS.contains(&cells.collect::<String>().replace(|c: char| c.is_ascii_digit(), "").as_str())
    }
}

pub fn in_file(path: &Path) -> impl Fn(LineError) -> Error {
    move |(line, why)| Error::Usage(format!("{}:{line}: {why}", path.display()))
}

fn lines(text: &str, delimiter: u8) -> impl Iterator<Item = Line> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let line = |record: csv::StringRecord| Line {
        number: record.position().map_or(1, csv::Position::line),
        cells: record.iter().map(str::to_owned).collect(),
    };
    // Empty rows, rules and Markdown's fences say nothing.
    let says_something = |line: &Line| {
        line.cells.iter().any(|cell| cell.contains(char::is_alphanumeric)) && !line.raw(0).starts_with("```")
    };
    reader.from_reader(text.as_bytes()).into_records().flatten().map(line).filter(says_something)
}

impl Table {
    pub fn read(path: &Path, is_known: impl Fn(&str) -> bool) -> Result<Self> {
        Self::parse(&read_text(path).or_bad_file(path)?, is_known).map_err(in_file(path))
    }

    /// The heading is the row that names the most known columns, or else the first of the widest.
    pub fn parse(text: &str, is_known: impl Fn(&str) -> bool) -> Result<Self, LineError> {
        let text = &text.replace("\r\n", "\n").replace('\r', "\n");
        if let Some(line) = text.lines().position(|line| line.contains(['\u{fffd}', '\0'])) {
            refuse_line!(line as u64 + 1, "this is not UTF-8 text; save the file as \"CSV UTF-8\"");
        }
        let rank = |line: &Line| match line.cells.iter().filter(|cell| is_known(cell)).count() {
            0 => (0, line.cells.len()),
            known => (known, 0),
        };
        let candidates = [b'|', b'\t', b';', b','].into_iter().flat_map(|delimiter| {
            lines(text, delimiter).take(HEADING_WITHIN).map(move |line| (delimiter, line))
        });
        let (delimiter, heading) = candidates
            .max_by_key(|(_, line)| (rank(line), std::cmp::Reverse(line.number)))
            .ok_or((1, "the file is empty".to_owned()))?;
        let rows =
            lines(text, delimiter).filter(|line| line.number > heading.number && line.cells != heading.cells);
        let (rows, delimiter) = (Vec::from_iter(rows.take(MOST_ROWS + 1)), char::from(delimiter));
        if rows.len() > MOST_ROWS || heading.cells.len() > MOST_COLUMNS {
            refuse_line!(heading.number, "the limits are {MOST_ROWS} rows and {MOST_COLUMNS} columns");
        } else if let Some(row) =
            rows.iter().find(|row| row.cells.iter().skip(heading.cells.len()).any(|cell| !cell.is_empty()))
        {
            refuse_line!(
                row.number,
                "this row has more cells than the heading; put a cell that holds `{delimiter}` in quotes"
            );
        }
        Ok(Self { delimiter, heading, rows })
    }

    /// The columns with these headings, in the order of `names`. Case and punctuation do not count.
    pub fn columns(&self, names: &[&str]) -> Vec<usize> {
        let headings = Vec::from_iter(self.heading.cells.iter().map(|heading| squeezed(heading)));
        names.iter().filter_map(|name| headings.iter().position(|heading| heading == name)).collect()
    }

    pub fn column(&self, names: &[&str]) -> Option<usize> {
        self.columns(names).first().copied()
    }
}

/// Reads a number with a decimal point or a decimal comma.
pub fn decimal(text: &str) -> Option<f64> {
    text.trim()
        .trim_start_matches('\'')
        .replace(',', ".")
        .replace(['−', '–'], "-")
        .parse()
        .ok()
        .filter(|number: &f64| number.abs() <= 1e9)
}

/// Whether `mark` could as well part thousands, as in `10,500`.
pub fn may_be_thousands(text: &str, mark: char) -> bool {
    text.split_once(mark)
        .is_some_and(|(whole, rest)| rest.len() == 3 && whole.contains(|c| ('1'..='9').contains(&c)))
}
