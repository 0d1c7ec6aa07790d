//! A Jupyter notebook as Python source.

use std::path::Path;

use regex::{Captures, Regex};
use serde::Deserialize;

use super::decoding::read_bounded;
use super::file_names::extension;
use super::units::Bytes;

const LARGEST: Bytes = Bytes::mib(256);
/// Stands before each cell's code, with the cell's number.
const HEADING: &str = "# Notebook cell ";
/// Magics that only watch the Python that follows them.
const WATCHERS: [&str; 3] = ["time", "capture", "prun"];

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: serde_json::Value,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Text,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Text {
    Whole(String),
    Lines(Vec<String>),
}

pub fn is_notebook(path: impl AsRef<Path>) -> bool {
    extension(path) == "ipynb"
}

/// Its code cells in order. The error follows the file's name.
pub fn code(path: &Path) -> Result<String, String> {
    let bytes = read_bounded(path, LARGEST).map_err(|cause| format!("cannot be read: {cause}"))?;
    let notebook: Notebook = serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes))
        .map_err(|cause| {
            format!("is no notebook (see its line {}); save it again from Jupyter", cause.line())
        })?;
    let language = notebook.metadata["kernelspec"]["language"].as_str().unwrap_or("python");
    if !language.to_lowercase().starts_with("python") {
        return Err("is not a Python notebook; save it with a Python kernel".into());
    }
    let cells = (1..).zip(notebook.cells).filter(|(_, cell)| cell.cell_type == "code");
    let python = |(number, cell): (usize, Cell)| {
        let text = match cell.source {
            Text::Whole(text) => text,
            Text::Lines(lines) => lines.concat(),
        };
        format!("{HEADING}{number}\n{}", without_magics(&text))
    };
    Ok(cells.map(python).collect())
}

/// Every line keeps its number.
fn without_magics(cell: &str) -> String {
    let (mut python, mut open) = (String::new(), Unfinished::default());
    for line in cell.lines() {
        let statement = line.trim_start();
        let indent = &line[..line.len() - statement.len()];
        let (first, rest) = statement.split_once(' ').unwrap_or((statement, ""));
        let is_assigned_magic = statement.split_once('=').is_some_and(|(name, value)| {
            name.chars().all(|c| c.is_alphanumeric() || "_, ".contains(c))
                && value.trim_start().starts_with(['%', '!'])
        });
        let asks_for_help = statement.trim_end().ends_with('?') && !statement.contains(['#', '"', '\'']);
        let line = match first.strip_prefix("%%") {
            _ if open.goes_on() => line.into(),
            Some(magic) if !WATCHERS.contains(&magic) => break,
            _ if first == "%time" && !rest.trim().is_empty() => format!("{indent}{}", rest.trim_start()),
            _ if statement.starts_with(['%', '!', '?']) || is_assigned_magic || asks_for_help => {
                if indent.is_empty() || python.trim().is_empty() {
                    String::new()
                } else {
                    format!("{indent}pass")
                }
            }
            _ => line.into(),
        };
        open.read(line.as_bytes());
        python.extend([&line, "\n"]);
    }
    python
}

/// Within a string or brackets, a line may well start with `%` or `!=`.
#[derive(Default)]
struct Unfinished {
    quote: Option<&'static [u8]>,
    brackets: usize,
    is_continued: bool,
}

impl Unfinished {
    fn goes_on(&self) -> bool {
        self.quote.is_some() || self.brackets > 0 || self.is_continued
    }

    fn read(&mut self, mut line: &[u8]) {
        const QUOTES: [&[u8]; 4] = [b"\"\"\"", b"'''", b"\"", b"'"];
        self.is_continued = false;
        while let Some(&first) = line.first() {
            let mut length = 1;
            match (self.quote, first) {
                (_, b'\\') => (length, self.is_continued) = (line.len().min(2), line.len() == 1),
                (Some(quote), _) if line.starts_with(quote) => (length, self.quote) = (quote.len(), None),
                (Some(_), _) => {}
                (None, b'#') => break,
                (None, b'(' | b'[' | b'{') => self.brackets += 1,
                (None, b')' | b']' | b'}') => self.brackets = self.brackets.saturating_sub(1),
                (None, _) => {
                    self.quote = QUOTES.into_iter().find(|quote| line.starts_with(quote));
                    length = self.quote.map_or(1, <[u8]>::len);
                }
            }
            line = &line[length..];
        }
        self.quote = self.quote.filter(|quote| quote.len() == 3 || self.is_continued);
    }
}

/// Where each cell starts in a notebook's code.
#[derive(Clone)]
pub struct Cells {
    name: String,
    /// The line of each heading, and its cell's number.
    headings: Vec<(usize, usize)>,
}

impl Cells {
    pub fn of(name: &str, code: &str) -> Self {
        let heading = |(at, line): (usize, &str)| Some((at, line.strip_prefix(HEADING)?.parse().ok()?));
        Self { name: name.into(), headings: (1..).zip(code.lines()).filter_map(heading).collect() }
    }

    /// "cell 3, line 2", for a line of the code.
    fn place(&self, line: usize) -> Option<String> {
        let (start, cell) = self.headings.iter().rfind(|heading| heading.0 < line)?;
        Some(format!("cell {cell}, line {}", line - start))
    }

    /// Puts the notebook and its cells wherever a message has a line of the file `built_as`.
    pub fn named_in(&self, message: &str, built_as: &str) -> String {
        let pattern = format!(r#"(^|[^\w.-]){}("?)(?:, line |:)(\d+)"#, regex::escape(built_as));
        let Some(Ok(pattern)) = message.contains(built_as).then(|| Regex::new(&pattern)) else {
            return message.into();
        };
        let in_cell = |found: &Captures| match found[3].parse().ok().and_then(|line| self.place(line)) {
            Some(place) => format!("{}{}{}, {place}", &found[1], self.name, &found[2]),
            None => found[0].into(),
        };
        pattern.replace_all(message, in_cell).into()
    }
}
