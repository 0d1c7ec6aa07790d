//! A Jupyter notebook's code.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};

use super::decoding::read_bounded;
use super::file_names::extension;
use super::units::Bytes;

const LARGEST: Bytes = Bytes::mib(256);
/// Stands before each cell's code, with the cell's number.
pub const HEADING: &str = "# Notebook cell ";

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    metadata: Option<Metadata>,
}

#[derive(Default, Deserialize)]
struct Metadata {
    kernelspec: Option<Kernel>,
    language_info: Option<Kernel>,
}

#[derive(Deserialize)]
struct Kernel {
    name: Option<String>,
    language: Option<String>,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    #[serde(default, deserialize_with = "joined")]
    source: String,
}

/// Text, or a list of lines, which are never all held apart.
fn joined<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    struct Joiner;
    impl<'de> Visitor<'de> for Joiner {
        type Value = String;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("text")
        }

        fn visit_str<E>(self, text: &str) -> Result<String, E> {
            Ok(text.into())
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut lines: A) -> Result<String, A::Error> {
            std::iter::from_fn(|| lines.next_element::<String>().transpose()).collect()
        }
    }
    source.deserialize_any(Joiner)
}

pub fn is_notebook(path: impl AsRef<Path>) -> bool {
    extension(path) == "ipynb"
}

/// Its code cells in order, as they were written. The error follows the file's name.
pub fn code(path: &Path) -> Result<String, String> {
    let bytes = read_bounded(path, LARGEST).map_err(|cause| format!("cannot be read: {cause}"))?;
    let notebook: Notebook = serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes))
        .map_err(|cause| {
            format!("is no notebook (see its line {}); save it again from Jupyter", cause.line())
        })?;
    let Metadata { kernelspec, language_info } = notebook.metadata.unwrap_or_default();
    let language = kernelspec.and_then(|it| it.language).or(language_info.and_then(|it| it.name));
    if language.is_some_and(|it| !it.is_empty() && !it.to_lowercase().contains("python")) {
        return Err("is not a Python notebook; save it with a Python kernel".into());
    }
    let mut code = String::new();
    for (number, cell) in (1..).zip(notebook.cells).filter(|(_, cell)| cell.cell_type == "code") {
        code += &format!("{HEADING}{number}\n");
        code.extend(cell.source.lines().flat_map(|line| [line, "\n"]));
    }
    Ok(code)
}

/// For rules, linters and outlines, which never run it: the code without IPython's own lines, on the same lines.
pub fn readable(code: &str) -> String {
    static MAGIC: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let own = r"(?:%time +|([\w, ]+= *)?(?:%%?[a-zA-Z]|![^=\n]|\?)(?:.*\\\n)*.*|[\w.]+\?+ *$|(?:pip|conda) install .*)";
        Regex::new(&format!(r"(?m)^([ \t]*){own}")).ok()
    });
    let Some(magic) = MAGIC.as_ref().filter(|magic| magic.is_match(code)) else { return code.into() };
    let mut parser = tree_sitter::Parser::new();
    let is_ready = parser.set_language(&tree_sitter_python::LANGUAGE.into()).is_ok();
    let without = |found: &Captures| match found[0].trim() {
        "%time" => found[1].to_owned(),
        _ if found.get(2).is_some() => {
            format!("{}{}[]{}", &found[1], &found[2], "\n".repeat(found[0].matches('\n').count()))
        }
        _ if found[1].is_empty() => "\n".repeat(found[0].matches('\n').count()),
        _ => format!("{}pass{}", &found[1], "\n".repeat(found[0].matches('\n').count())),
    };
    let cell = |cell: &str| {
        let mut is_python =
            || is_ready && parser.parse(cell, None).is_some_and(|it| !it.root_node().has_error());
        if !magic.is_match(cell) || is_python() {
            cell.to_owned()
        } else {
            magic.replace_all(cell, without).into()
        }
    };
    Vec::from_iter(code.split(HEADING).map(cell)).join(HEADING)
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
