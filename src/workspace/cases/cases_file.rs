//! Reading a `cases.toml`.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toml::Value;

use super::corpus::{self, working_name};
use super::written::WrittenCase;
use crate::model::case::{Case, CaseKind, CaseOptions, CaseTable, Content, Pattern, Raw};
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::problem::Problem;
use crate::model::source_file::SourceFile;
use crate::text::{file_name, is_litter, read_text};
use crate::workspace::config::advice::with_advice;
use crate::workspace::config::values::{At, List, point_at};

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

pub struct CasesFile<'a> {
    pub problem: &'a Problem,
    path: &'a Path,
    text: String,
    line_ends: Vec<usize>,
}

/// The cases of one file, in its own order.
pub fn read(
    problem: &Problem,
    path: &Path,
    call_case: fn(&CasesFile, &At<WrittenCase>) -> Result<Parts>,
) -> Result<Vec<Case>> {
    let text = read_text(path).or_bad_file(path)?.replace("\r\n", "\n");
    let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let file = CasesFile { problem, path, text, line_ends };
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
    let mut names = HashSet::new();
    let mut cases = Vec::new();
    for (index, written) in listing.case.iter().enumerate() {
        let unnamed = if written.each.is_some() { String::new() } else { (index + 1).to_string() };
        let name = written.name.as_ref().map_or(Ok(unnamed), |name| file.name(name))?;
        let table = CaseTable {
            file: path.into(),
            index,
            step: None,
            has_each: written.each.is_some(),
            read_from_files: Vec::new(),
        };
        let parts = match &written.steps {
            _ if written.has_keys_of_a_call() => call_case(&file, written)?,
            Some(steps) => file.case_of_steps(written, steps, &table)?,
            None => file.program_case(written, &table)?,
        };
        let case =
            Case { name: group.join(name).to_string_lossy().into(), ..file.case(written, parts, table)? };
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
        self.error_at(value.span(), message)
    }

    pub fn error_at(&self, place: Range<usize>, message: impl Display) -> Error {
        point_at(&self.path.to_string_lossy(), &self.text, place, &message.to_string())
    }

    /// A case or a step, with no name yet.
    pub fn case(
        &self,
        written: &At<WrittenCase>,
        (input, answer, mut options): Parts,
        table: CaseTable,
    ) -> Result<Case> {
        // A corpus is there for its odd bytes.
        if self.problem.data.raw || table.has_each {
            options.raw = if self.problem.data.raw { Raw::Everything } else { Raw::Corpus };
        }
        let named =
            |value: &Option<At<Value>>| value.as_ref().map(|value| self.path_of(&table, value)).transpose();
        let (input_file, answer_file) = (named(&written.stdin_file)?, named(&written.stdout_file)?);
        if let Some((value, path)) = written.stdin_file.as_ref().zip(input_file.as_ref())
            && !table.has_each
            && !path.is_file()
        {
            return Err(self.error(value, format!("there is no file {}", path.display())));
        }
        if let (CaseKind::Program(checks), false) = (&mut options.kind, self.problem.judging.is_interactive())
        {
            checks.table = Some(CaseTable { read_from_files: written.read_from_files(), ..table }.into());
        }
        let line = self.line_ends.partition_point(|&end| end < written.span().start) + 1;
        Ok(Case {
            name: String::new(),
            input: input_file.map_or(Content::Text(input), Content::File),
            answer: answer_file.map(Content::File).or(answer.map(Content::Text)),
            written_at: Some(format!("{}:{line}", self.path.display())),
            group: 0,
            options: Arc::new(options),
        })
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
    pub fn path_of(&self, table: &CaseTable, value: &At<Value>) -> Result<PathBuf> {
        let given = self.text_of(value)?;
        Ok(if table.has_each { given.into() } else { self.folder().join(given) })
    }

    fn for_each_file(&self, written: &WrittenCase, case: Case) -> Result<Vec<Case>> {
        let Some(pattern) = &written.each else {
            return match &written.except {
                Some(except) => {
                    Err(self.error(except, "`except` leaves files out of an `each`; add one, or remove this"))
                }
                None => Ok(vec![case]),
            };
        };
        let mut members =
            corpus::members(self.folder(), pattern, NAME).map_err(|why| self.error(pattern, why))?;
        if let Some(except) = &written.except {
            corpus::leave_out(&mut members, &except.0).map_err(|why| self.error(except, why))?;
        }
        let runs = [written]
            .into_iter()
            .chain(written.steps.iter().flat_map(|steps| steps.iter().map(|step| &**step)));
        let within = runs.map(|run| self.expectations_within(run)).collect::<Result<Vec<_>>>()?;
        let cases = members.iter().map(|member| member.case(&case, &within, self.folder()));
        cases.collect::<Result<_, _>>().map_err(|why| self.error(pattern, why))
    }

    pub fn patterns(&self, patterns: &At<List>) -> Result<Vec<Pattern>> {
        let read = |text: &String| {
            let pattern = Pattern::read(text)?;
            match pattern.is_found_everywhere() {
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
