//! Reading a `cases.toml`.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toml::Value;

use super::corpus::{self, working_name};
use crate::model::case::{Case, CaseKind, CaseOptions, CaseTable, Content, Pattern, Raw};
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::problem::Problem;
use crate::model::source_file::SourceFile;
use crate::text::{file_name, is_litter, read_text};
use crate::workspace::config::advice::with_advice;
use crate::workspace::config::values::{At, List, Words, point_at};

pub const NAME: &str = "cases.toml";
const VERSION: u32 = 1;
const MOST_FILES: usize = 2000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listing {
    schema: Option<At<u32>>,
    #[serde(default)]
    case: Vec<At<WrittenCase>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenCase {
    pub name: Option<At<Value>>,
    pub args: Option<At<Words>>,
    pub stdin: Option<At<Value>>,
    pub files: Option<At<List>>,
    pub database: Option<At<String>>,
    pub part: Option<At<Value>>,
    pub stdout: Option<At<Value>>,
    pub matches: Option<At<List>>,
    #[serde(default)]
    pub output_files: BTreeMap<At<String>, At<Value>>,
    pub exit: Option<At<Value>>,
    #[serde(default)]
    pub dialog: Vec<At<WrittenStep>>,
    pub each: Option<At<String>>,
    pub stdin_file: Option<At<Value>>,
    pub stdout_file: Option<At<Value>>,
    pub stderr: Option<At<Value>>,
    pub stderr_matches: Option<At<List>>,
    #[serde(default)]
    pub like_reference: bool,
    pub call: Option<At<Value>>,
    pub returns: Option<At<Value>>,
    pub raises: Option<At<Value>>,
    pub setup: Option<At<Value>>,
    pub arguments_after: Option<At<Value>>,
    pub seed: Option<At<Value>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a step such as { type = \"3\" }")]
pub struct WrittenStep {
    pub expect: Option<At<List>>,
    #[serde(rename = "type")]
    pub typed: Option<At<Value>>,
    pub waits: Option<bool>,
    pub eof: Option<bool>,
}

impl WrittenCase {
    fn has_keys_of_a_call(&self) -> bool {
        [&self.call, &self.returns, &self.raises, &self.setup, &self.arguments_after, &self.seed]
            .iter()
            .any(|key| key.is_some())
    }

    pub fn has_keys_of_a_program(&self) -> bool {
        self.args.is_some()
            || self.exit.is_some()
            || !self.dialog.is_empty()
            || self.database.is_some()
            || self.part.is_some()
            || self.each.is_some()
            || self.stdin_file.is_some()
            || self.stdout_file.is_some()
            || self.stderr.is_some()
            || self.stderr_matches.is_some()
            || self.like_reference
            || !self.output_files.is_empty()
    }
}

pub struct CasesFile<'a> {
    pub problem: &'a Problem,
    path: &'a Path,
    text: String,
}

/// The cases of one file, in its own order.
pub fn read(
    problem: &Problem,
    path: &Path,
    call_case: fn(&CasesFile, &At<WrittenCase>) -> Result<Parts>,
) -> Result<Vec<Case>> {
    let file = CasesFile { problem, path, text: read_text(path).or_bad_file(path)?.replace("\r\n", "\n") };
    let listing: Listing = toml::from_str(&file.text).map_err(|error| {
        let advice = match error.message() {
            said if said.contains("map, expected a sequence") => "start each case with [[case]]".into(),
            _ => with_advice(&file.text, &error),
        };
        point_at(&path.to_string_lossy(), &file.text, error.span().unwrap_or(0..0), &advice)
    })?;
    if let Some(schema) = listing.schema.filter(|schema| **schema != VERSION) {
        return Err(file.error(&schema, format!("this judge reads schema {VERSION}; upgrade the judge")));
    } else if listing.case.is_empty() {
        refuse!("{}: there are no cases in it; start each with [[case]], or remove the file", path.display());
    }
    let group = file.folder().strip_prefix(&problem.data.path).unwrap_or(Path::new(""));
    let line_ends = Vec::from_iter(memchr::memchr_iter(b'\n', file.text.as_bytes()));
    let mut names = HashSet::new();
    let mut cases = Vec::new();
    for (index, written) in listing.case.iter().enumerate() {
        let unnamed = if written.each.is_some() { String::new() } else { (index + 1).to_string() };
        let name = written.name.as_ref().map_or(Ok(unnamed), |name| file.name(name))?;
        let (input, answer, mut options) = match written.has_keys_of_a_call() {
            true => call_case(&file, written)?,
            false => file.program_case(written)?,
        };
        // A corpus is there for its odd bytes.
        if problem.data.raw || written.each.is_some() {
            options.raw = if problem.data.raw { Raw::Everything } else { Raw::Corpus };
        }
        if let (CaseKind::Program(checks), false) = (&mut options.kind, problem.judging.is_interactive()) {
            checks.table =
                Some(CaseTable { file: path.into(), index, has_each: written.each.is_some() }.into());
        }
        let named =
            |value: &Option<At<Value>>| value.as_ref().map(|value| file.path_of(written, value)).transpose();
        let line = line_ends.partition_point(|&end| end < written.span().start) + 1;
        let case = Case {
            name: group.join(name).to_string_lossy().into(),
            input: named(&written.stdin_file)?.map_or(Content::Text(input), Content::File),
            answer: named(&written.stdout_file)?.map(Content::File).or(answer.map(Content::Text)),
            written_at: Some(format!("{}:{line}", path.display())),
            group: 0,
            options: Arc::new(options),
        };
        for case in file.for_each_file(written, case)? {
            if !names.insert(case.name.clone()) {
                let name = Path::new(&case.name).strip_prefix(group).unwrap_or(case.name.as_ref()).display();
                return Err(file.error(
                    written,
                    format!("there is already a case `{name}`; give this one another `name`"),
                ));
            }
            cases.push(case);
        }
    }
    Ok(cases)
}

/// A case's input, its answer and its options.
pub type Parts = (String, Option<String>, CaseOptions);

impl CasesFile<'_> {
    pub fn error<T>(&self, value: &At<T>, message: impl Display) -> Error {
        point_at(&self.path.to_string_lossy(), &self.text, value.span(), &message.to_string())
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// A number stands for the very characters that it is written with.
    pub fn text_of(&self, value: &At<Value>) -> Result<String> {
        match &**value {
            Value::String(text) => Ok(text.clone()),
            Value::Integer(_) | Value::Float(_) => Ok(self.text.get(value.span()).unwrap_or_default().into()),
            _ => {
                Err(self
                    .error(value, "write this as text in quotes; for several lines, use \"\"\" at both ends"))
            }
        }
    }

    fn name(&self, value: &At<Value>) -> Result<String> {
        let name = self.text_of(value)?;
        match name.trim().is_empty() || name.starts_with('.') || name.contains(|c: char| c == '/' || c.is_control()) {
            true => Err(self.error(value, "a name is one line with no `/` and no leading dot; a group is a folder with its own cases.toml")),
            false => Ok(name),
        }
    }

    /// With `each` it stays as written, until its placeholders are filled in.
    pub fn path_of(&self, written: &WrittenCase, value: &At<Value>) -> Result<PathBuf> {
        let given = self.text_of(value)?;
        Ok(if written.each.is_some() { given.into() } else { self.folder().join(given) })
    }

    fn for_each_file(&self, written: &WrittenCase, case: Case) -> Result<Vec<Case>> {
        let Some(pattern) = &written.each else {
            return match (&written.stdin_file, case.input.path()) {
                (Some(value), Some(path)) if !path.is_file() => {
                    Err(self.error(value, format!("there is no file {}", path.display())))
                }
                _ => Ok(vec![case]),
            };
        };
        corpus::members(self.folder(), pattern, NAME)
            .and_then(|members| members.iter().map(|member| member.case(&case, self.folder())).collect())
            .map_err(|why| self.error(pattern, why))
    }

    pub fn patterns(&self, patterns: &At<List>) -> Result<Vec<Pattern>> {
        let read = |text: &String| {
            if text.contains('\u{8}') {
                return Err("in double quotes, \\b is a backspace; put the pattern in single quotes".into());
            }
            let pattern = Pattern::new(text).map_err(|cause| {
                let cause = cause.to_string();
                let why = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
                format!("`{text}` is not a regular expression: {why}; to match one of ( ) [ ] . * + ? $ itself, put \\ before it")
            })?;
            match [&b""[..], b"\x01", b"q 7"].iter().all(|any| pattern.is_found_in(any)) {
                true => Err(format!(
                    "`{text}` is found in any output, so it would check nothing; make it more exact"
                )),
                false => Ok(pattern),
            }
        };
        patterns.0.iter().map(read).collect::<Result<_, String>>().map_err(|why| self.error(patterns, why))
    }

    /// Options with the case's files and folders. Each keeps its path, unless that leaves the folder.
    pub fn files(&self, written: &WrittenCase) -> Result<CaseOptions> {
        let Some(list) = &written.files else { return Ok(CaseOptions::default()) };
        let (mut files, mut folders) = (BTreeMap::new(), Vec::new());
        for given in &list.0 {
            let top = self.folder().join(given);
            if !top.exists() || given.is_empty() || top == self.folder() {
                return Err(self.error(
                    list,
                    format!(
                        "there is no file `{given}` in {}; paths start from that folder",
                        self.folder().display()
                    ),
                ));
            }
            let name = working_name(given).unwrap_or_else(|| file_name(&top));
            let walk = walkdir::WalkDir::new(&top).follow_links(true).into_iter();
            for entry in walk
                .filter_entry(|entry| entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy()))
            {
                let entry = entry.or_bad_file(&top)?;
                let below = entry.path().strip_prefix(&top).unwrap_or(Path::new(""));
                let Some(name) = working_name(&Path::new(&name).join(below).to_string_lossy()) else {
                    continue;
                };
                if !entry.file_type().is_file() {
                    folders.extend(entry.file_type().is_dir().then_some(name));
                } else if entry.file_name() == NAME {
                    return Err(self.error(list, "this would hand the solution a cases.toml, with its answers; name the files one by one"));
                } else if files.insert(name.clone(), entry.into_path()).is_some() {
                    return Err(
                        self.error(list, format!("two files would be called {name}; remove or rename one"))
                    );
                } else if files.len() > MOST_FILES {
                    return Err(self.error(list, format!("a case may have {MOST_FILES} files")));
                }
            }
        }
        folders.sort();
        let files = files.into_iter().map(|(name, path)| SourceFile { name, path }).collect();
        Ok(CaseOptions { files, folders, ..CaseOptions::default() })
    }
}
