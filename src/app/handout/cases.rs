//! The visible cases of a handout, each with its answer.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use toml::{Spanned, Value};

use super::files::{HandoutFiles, Layout};
use crate::model::call::CallAnswer;
use crate::model::case::Case;
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::problem::Problem;
use crate::run::Data;
use crate::text::read_text;

/// A case, with the reference's answer where it has none of its own.
pub type Answered<'a> = (&'a Case, Option<Data<'a>>);

#[derive(Deserialize)]
struct Listing {
    case: Vec<BTreeMap<String, Spanned<Value>>>,
}

pub fn add(files: &mut HandoutFiles, problem: &Problem, layout: Layout, cases: &[Answered]) -> Result<()> {
    let top = Path::new("testdata").join(&problem.name);
    let place = |path: &Path| top.join(path.strip_prefix(&problem.data.path).unwrap_or(path));
    let mut folders = BTreeSet::new();
    for (case, computed) in cases {
        let table = case.options.table();
        let names_files = case.answer.iter().chain([&case.input]).any(|content| content.path().is_some());
        if table.is_some_and(|table| table.has_each || names_files || case.options.is_like_reference()) {
            refuse!(
                "{}: a handout cannot hold `each`, `stdin_file`, `stdout_file` or `like_reference`; state `stdin` and `stdout`, or hide the group",
                case.place()
            );
        }
        if case.options.steps().iter().skip(1).any(|step| !step.options.files.is_empty())
            || case.paths().any(|path| {
                case.options.files.iter().all(|file| file.path != path) && !case.options.steps().is_empty()
            })
        {
            refuse!(
                "{}: in a handout, a step cannot name files; put `files` beside `steps` and state `stdin` and `stdout`, or hide the group",
                case.place()
            );
        }
        if let Some(input) = case.input.path().filter(|_| case.options.generation.is_some()) {
            files.write(top.join(format!("{}.in", case.name)), bytes_of(Data::Raw(input))?)?;
            computed
                .iter()
                .try_for_each(|it| files.write(top.join(format!("{}.ans", case.name)), bytes_of(*it)?))?;
            continue;
        }
        let Some(answer_path) = case.usual_answer_path() else {
            folders.insert(Path::new(&case.name).parent().unwrap_or(Path::new("")));
            continue;
        };
        case.paths().try_for_each(|path| files.copy(place(path), path))?;
        if let Some(answer) = computed {
            files.write(place(&answer_path), bytes_of(*answer)?)?;
        }
    }
    let by_name = cases.iter().map(|case| (Path::new(&case.0.name), case)).collect();
    let mut listings = Listings { files, problem, layout, top: &top, by_name, moved: Vec::new() };
    folders.into_iter().try_for_each(|folder| listings.add(folder))
}

fn bytes_of(answer: Data) -> Result<Vec<u8>> {
    answer.head(u64::MAX).or_judge("reading the reference's answer")
}

/// Writes each `cases.toml` afresh from its visible cases, so no comment survives.
struct Listings<'a> {
    files: &'a mut HandoutFiles,
    problem: &'a Problem,
    layout: Layout<'a>,
    top: &'a Path,
    by_name: HashMap<&'a Path, &'a Answered<'a>>,
    /// The files that came from outside their case's folder.
    moved: Vec<PathBuf>,
}

impl Listings<'_> {
    fn add(&mut self, folder: &Path) -> Result<()> {
        let source = self.problem.data.path.join(folder);
        let mut written = Vec::new();
        for entry in source.read_dir().or_bad_file(&source)?.flatten() {
            if !entry.file_name().eq_ignore_ascii_case("cases.toml") {
                continue;
            }
            let path = entry.path();
            let text = read_text(&path).or_bad_file(&path)?.replace("\r\n", "\n");
            for (number, keys) in (1..).zip(toml::from_str::<Listing>(&text).or_bad_file(&path)?.case) {
                let mut keys = Vec::from_iter(keys);
                keys.sort_by_key(|(_, value)| value.span().start);
                // A number stands for the very characters that it is written with.
                let keys = keys.into_iter().map(|(key, value)| match value.get_ref() {
                    Value::Integer(_) | Value::Float(_) if key != "exit" => (key, text[value.span()].into()),
                    _ => (key, value.into_inner()),
                });
                written.extend(self.case(folder, number, keys.collect())?);
            }
        }
        self.files.write(self.top.join(folder).join("cases.toml"), written.join("\n"))
    }

    /// `None` for a hidden case.
    fn case(
        &mut self,
        folder: &Path,
        number: usize,
        mut keys: Vec<(String, Value)>,
    ) -> Result<Option<String>> {
        let name = keys.iter().find(|key| key.0 == "name").and_then(|key| key.1.as_str());
        let name = name.map_or(number.to_string(), String::from);
        let Some(&(case, computed)) = self.by_name.get(folder.join(&name).as_path()) else { return Ok(None) };
        let steps = keys.iter().filter(|key| key.0 == "steps").filter_map(|key| key.1.as_array()).flatten();
        if steps.filter_map(Value::as_table).flat_map(|step| step.values()).any(Value::is_float) {
            refuse!(
                "{}: a handout would change how a step's number is written; put it in quotes",
                case.place()
            );
        }
        keys.retain(|key| key.0 != "name");
        keys.insert(0, ("name".into(), name.into()));
        for (key, value) in &mut keys {
            let paths = match (key.as_str(), value) {
                ("files", Value::Array(paths)) => paths.iter_mut().collect(),
                ("files" | "database", path) => vec![path],
                ("output_files", Value::Table(paths)) => paths.iter_mut().map(|pair| pair.1).collect(),
                _ => Vec::new(),
            };
            for path in paths {
                let given = path.as_str().map_or(path.to_string(), String::from);
                *path = self.file(folder, Path::new(&given))?.to_string_lossy().as_ref().into();
            }
        }
        if let Some(answer) = computed {
            let Ok(text) = String::from_utf8(bytes_of(*answer)?) else {
                refuse!(
                    "{}: the reference's answer is not UTF-8, so a cases.toml cannot hold it",
                    case.place()
                )
            };
            if case.options.call().is_some() {
                let answer: CallAnswer = text.parse().map_err(Error::Judge)?;
                keys.extend(answer.keys().map(|(key, text)| (key.into(), text.into())));
            } else {
                keys.push(("stdout".into(), text.into()));
            }
        }
        let lines: String = keys.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        Ok(Some(format!("[[case]]\n{lines}")))
    }

    /// Copies what a case names, and returns its path from the case's folder in the handout.
    fn file(&mut self, folder: &Path, given: &Path) -> Result<PathBuf> {
        let from = self.problem.data.path.join(folder).join(given);
        if given.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return self.files.copy_all(&self.top.join(folder).join(given), &from).map(|()| given.into());
        }
        // Only its last name counts, and the rest of its path may name a hidden group.
        let number = self.moved.iter().position(|other| *other == from).unwrap_or_else(|| {
            self.moved.push(from.clone());
            self.moved.len() - 1
        });
        let place = Path::new(&self.layout.folder("files"))
            .join((number + 1).to_string())
            .join(from.file_name().unwrap_or_default());
        self.files.copy_all(&place, &from)?;
        Ok(self.top.join(folder).components().map(|_| "..").collect::<PathBuf>().join(place))
    }
}
