//! Which of a student's files are for which problem.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};

use super::intake::Upload;
use super::layout::{Course, before_resubmission};
use super::names::mentions;
use crate::model::class::Student;
use crate::model::problem::{Problem, Source, SourceFile, SourceKind};
use crate::sources::entry::stem;
use crate::sources::{self, Trouble};

pub struct Matcher<'a> {
    course: &'a Course<'a>,
    graded: &'a [Problem],
    patterns: Vec<(&'a str, GlobMatcher)>,
}

/// A few names, for a message.
fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let names: Vec<&str> = names.map(String::as_str).collect();
    let more = if names.len() > 5 { format!(" and {} more", names.len() - 5) } else { String::new() };
    names[..names.len().min(5)].join(", ") + &more
}

impl<'a> Matcher<'a> {
    pub fn new(course: &'a Course<'a>, graded: &'a [Problem]) -> Self {
        let compile = |pattern: &String| GlobBuilder::new(pattern).case_insensitive(true).build().ok();
        let patterns = graded.iter().flat_map(|problem| {
            let globs = problem.submissions.patterns.iter().filter_map(compile);
            globs.map(|glob| (problem.name.as_str(), glob.compile_matcher()))
        });
        Self { course, graded, patterns: patterns.collect() }
    }

    /// By pattern, or else by the innermost part of its path that names any problem.
    fn problems_of(&self, name: &str) -> Vec<&'a str> {
        let by_pattern = |name: &str| -> Vec<&'a str> {
            let tails =
                || [0].into_iter().chain(name.match_indices('/').map(|(at, _)| at + 1)).map(|at| &name[at..]);
            self.patterns
                .iter()
                .filter(|(_, glob)| tails().any(|tail| glob.is_match(tail)))
                .map(|found| found.0)
                .collect()
        };
        let by_name = |part: &str| -> Vec<&'a str> {
            let named: Vec<&'a str> = self
                .course
                .problems
                .iter()
                .map(String::as_str)
                .filter(|problem| mentions(&stem(part), problem))
                .collect();
            // `sum2.py` is for `sum2`, though it mentions `sum` too.
            let is_outdone =
                |problem: &&str| named.iter().any(|other| other != problem && mentions(other, problem));
            named.iter().copied().filter(|problem| !is_outdone(problem)).collect()
        };
        let by_patterns = [by_pattern(name), by_pattern(&before_resubmission(name))];
        by_patterns
            .into_iter()
            .chain(name.rsplit('/').map(by_name))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    fn is_code(&self, file: &SourceFile) -> bool {
        self.course.languages.of_file(&file.name).is_some()
    }

    /// The program for each graded problem. Whatever keeps one from being found goes in the student's row.
    pub fn programs(&self, student: &mut Student, uploads: &[Upload]) -> Vec<Option<Source>> {
        let has_code = uploads.iter().any(|upload| self.is_code(&upload.file));
        let is_program = |upload: &Upload| {
            if has_code { self.is_code(&upload.file) } else { sources::is_executable(&upload.file.path) }
        };
        if !uploads.iter().any(is_program) {
            if student.submitted && !student.undecided {
                student.undecided = true;
                student.attention.push(match uploads {
                    [] => "nothing usable: the submission is empty".into(),
                    _ => format!(
                        "nothing usable: no source code in a known language among {}",
                        listed(uploads.iter().map(|upload| &upload.file.name))
                    ),
                });
            }
            return vec![None; self.graded.len()];
        }
        let homes: Vec<Vec<&str>> =
            uploads.iter().map(|upload| self.problems_of(&upload.file.name)).collect();
        let pick = |wanted: &dyn Fn(&[&str]) -> bool| -> Vec<&Upload> {
            uploads.iter().zip(&homes).filter(|(_, homes)| wanted(homes)).map(|found| found.0).collect()
        };
        let shared = pick(&|homes| homes.is_empty());
        let program = |problem: &Problem| {
            let own = pick(&|homes| homes.contains(&problem.name.as_str()));
            let takes_any = self.graded.len() == 1 && problem.submissions.patterns.is_empty();
            let is_found =
                own.iter().chain(shared.iter().filter(|_| takes_any)).any(|upload| is_program(upload));
            let why = match is_found.then(|| self.assemble(&own, &shared, has_code, student)) {
                Some(Ok(source)) => return Some(sources::complete(source, &problem.submissions)),
                Some(Err(trouble)) => format!("ambiguous: the submission {trouble}"),
                None => {
                    // With only one problem, a file named for another may be misnamed.
                    let strays = if self.graded.len() == 1 { pick(&|_| true) } else { shared.clone() };
                    let doubtful: Vec<_> = own
                        .into_iter()
                        .chain(strays.into_iter().filter(|upload| is_program(upload)))
                        .collect();
                    if doubtful.is_empty() {
                        student.attention.push(format!("{}: nothing was handed in for it", problem.name));
                        return None;
                    }
                    format!(
                        "no program is named for it; found {}",
                        listed(doubtful.iter().map(|upload| &upload.file.name))
                    )
                }
            };
            student.attention.push(format!("{}: {why}", problem.name));
            student.undecided = true;
            None
        };
        self.graded.iter().map(program).collect()
    }

    /// A program that starts in one of the problem's `own` files outranks any other.
    fn assemble(
        &self,
        own: &[&Upload],
        shared: &[&Upload],
        has_code: bool,
        student: &mut Student,
    ) -> Result<Source, Trouble> {
        let (mut files, own_names) = latest(own, shared, student);
        if !has_code {
            files.retain(|file| sources::is_executable(&file.path));
            if files.iter().any(|file| own_names.contains(&file.name)) {
                files.retain(|file| own_names.contains(&file.name));
            }
            return match &files[..] {
                [only] => Ok(Source {
                    path: only.name.clone().into(),
                    kind: SourceKind::Executable,
                    files,
                    entry: None,
                    constants: Arc::default(),
                }),
                _ => Err(Trouble::Several(files.into_iter().map(|file| file.name).collect())),
            };
        }
        let starts = sources::starting_names(&files, self.course.languages);
        if starts.iter().any(|start| own_names.contains(start)) {
            files.retain(|file| own_names.contains(&file.name) || !starts.contains(&file.name));
        }
        let mut source = sources::assemble(Path::new(""), files, self.course.languages)?;
        source.path = source.entry.clone().unwrap_or_default().into();
        Ok(source)
    }
}

/// The last version of each Canvas upload, under its first name. Also the names of those from `own`.
fn latest(own: &[&Upload], shared: &[&Upload], student: &mut Student) -> (Vec<SourceFile>, Vec<String>) {
    let original = |upload: &Upload| match &upload.from {
        (0, name) => name.clone(),
        (_, name) => before_resubmission(name),
    };
    let mut last: HashMap<String, &(u64, String)> = HashMap::new();
    for upload in own.iter().chain(shared) {
        let known = last.entry(original(upload)).or_insert(&upload.from);
        *known = (*known).max(&upload.from);
    }
    let mut current = |upload: &&Upload| {
        let (name, (_, uploaded)) = (original(upload), &upload.from);
        if *last[&name] != upload.from {
            let note = format!("{} was judged, and not the earlier {uploaded}", last[&name].1);
            student.attention.extend(Some(note).filter(|note| !student.attention.contains(note)));
            return None;
        }
        let below = upload.file.name.strip_prefix(uploaded.as_str());
        let name = below.map_or(upload.file.name.clone(), |below| name + below);
        Some(SourceFile { name, path: upload.file.path.clone() })
    };
    let mut files: Vec<SourceFile> = own.iter().filter_map(&mut current).collect();
    let own_names = files.iter().map(|file| file.name.clone()).collect();
    files.extend(shared.iter().filter_map(current));
    (files, own_names)
}
