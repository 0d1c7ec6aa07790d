//! Which of a student's files are for which problem.

use std::collections::HashMap;

use globset::{GlobBuilder, GlobMatcher};

use super::download::{Submission, Upload};
use super::layout::{Course, OTHER_ARCHIVES};
use super::lms::before_resubmission;
use super::names::{listed, mentions};
use crate::model::problem::{Problem, Solution};
use crate::model::reading::{Claim, Submitted};
use crate::model::source_file::SourceFile;
use crate::results::class::Student;
use crate::submission::{self, LoadedFile, Reader};
use crate::text::file_names::tails;
use crate::text::{extension, stem};

pub struct Matcher<'a> {
    course: &'a Course<'a>,
    /// A reader for each graded problem.
    readers: Vec<Reader<'a>>,
    patterns: Vec<(&'a str, GlobMatcher)>,
}

impl<'a> Matcher<'a> {
    pub fn new(course: &'a Course<'a>, graded: &'a [Problem]) -> Self {
        let compile = |pattern: &String| GlobBuilder::new(pattern).case_insensitive(true).build().ok();
        let patterns = graded.iter().flat_map(|problem| {
            let globs = problem.submissions.patterns.iter().filter_map(compile);
            globs.map(|glob| (problem.name.as_str(), glob.compile_matcher()))
        });
        Self {
            course,
            readers: graded
                .iter()
                .map(|it| Reader::new(&it.name, &it.submissions, course.languages))
                .collect(),
            patterns: patterns.collect(),
        }
    }

    /// The problems that a file is for: by pattern, or else by the innermost part of its path that names any.
    fn problems_of(&self, name: &str) -> Vec<&'a str> {
        let by_pattern = |name: &str| -> Vec<&'a str> {
            let matching =
                self.patterns.iter().filter(|(_, glob)| tails(name).any(|tail| glob.is_match(tail)));
            matching.map(|found| found.0).collect()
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

    /// The work for each graded problem. Whatever keeps one from being found goes in the student's row.
    pub fn programs(&self, submission: &mut Submission) -> Vec<Option<Solution>> {
        let Submission { student, files: uploads, folders, .. } = submission;
        let may_be_apart = |name: &str| {
            self.course.languages.of_file(name).is_none() && crate::lang::of_header(name).is_none()
                || (self.readers.len() > 1 && self.problems_of(name).is_empty())
        };
        let current = latest(uploads, student, |name| !name.contains('/') && may_be_apart(name));
        let folders = Vec::from_iter(
            latest(folders, &mut Student::default(), |_| false).into_iter().map(|it| it.0.name),
        );
        let homes = Vec::from_iter(current.iter().map(|(_, uploaded)| self.problems_of(uploaded)));
        let recognised = |reader: &Reader| {
            let claim_of = |homes: &Vec<&str>| match homes.contains(&reader.assignment.problem) {
                true => Claim::ThisProblem,
                false if homes.is_empty() => Claim::Open,
                false => Claim::OtherProblem,
            };
            let has_own = homes.iter().any(|homes| claim_of(homes) == Claim::ThisProblem);
            let files = current.iter().zip(&homes).map(|((file, uploaded), homes)| {
                let (claim, is_named) = (claim_of(homes), student.marks.files.contains(uploaded));
                let is_for_it = self.readers.len() == 1
                    || claim == Claim::ThisProblem
                    || (!has_own && !self.is_graded(homes));
                (
                    file.clone(),
                    if is_named && self.readers.len() == 1 { Claim::ThisProblem } else { claim },
                    is_named && is_for_it,
                )
            });
            let (folders, languages) = (folders.clone(), self.course.languages.clone());
            let submitted = Submitted { files: files.collect(), folders, languages, is_unclaimed: false };
            (reader.recognised(&submitted), submitted)
        };
        let all = Vec::from_iter(self.readers.iter().map(recognised));
        if !self.readers.iter().zip(&all).any(|(reader, found)| reader.holds_work(&found.0)) {
            if student.submitted && !student.undecided {
                student.undecided = student.marks.files.is_empty();
                student.attention.push(match &uploads[..] {
                    [] => "nothing usable: the submission is empty".into(),
                    _ => format!(
                        "nothing usable: no source code in a known language among {}",
                        listed(uploads.iter().map(|upload| &upload.file.name))
                    ),
                });
            }
            return self.readers.iter().map(|_| None).collect();
        }
        let names = uploads.iter().map(|upload| &upload.file.name);
        let unopened = listed(names.filter(|name| OTHER_ARCHIVES.contains(&extension(name).as_str())));
        if !unopened.is_empty() {
            student.attention.push(format!("only zip archives are opened, and not {unopened}"));
        }
        self.readers
            .iter()
            .zip(all)
            .map(|(reader, found)| self.work(reader, found, &homes, student))
            .collect()
    }

    fn is_graded(&self, problems: &[&str]) -> bool {
        self.readers.iter().any(|reader| problems.contains(&reader.assignment.problem))
    }

    /// `homes` has the problems that each file is named for.
    fn work(
        &self,
        reader: &Reader,
        (mut files, mut submitted): (Vec<LoadedFile>, Submitted),
        homes: &[Vec<&str>],
        student: &mut Student,
    ) -> Option<Solution> {
        let (problem, rules) = (reader.assignment.problem, reader.assignment.rules);
        let has_source = files.iter().any(LoadedFile::is_source);
        let is_program = |file: &LoadedFile| {
            reader.holds_work(std::slice::from_ref(file)) && (file.is_source() || !has_source)
        };
        let best = files.iter().filter(|file| is_program(file)).map(|file| file.claim).max();
        let unusable =
            listed(files.iter().filter(|file| file.claim == Claim::ThisProblem).map(|file| file.name()));
        let is_only = self.readers.len() == 1 && rules.patterns.is_empty();
        submitted.is_unclaimed = best < Some(if is_only { Claim::Open } else { Claim::ThisProblem });
        // A file with another problem's name may be misnamed, or hold the functions of both.
        let has_others = files.iter().any(|file| file.claim == Claim::OtherProblem);
        let is_served = !has_others
            || best == Some(Claim::ThisProblem)
            || files
                .iter()
                .any(|it| it.claim >= Claim::Open && is_program(it) && reader.may_serve(it) != Some(false));
        for (at, file) in files.iter_mut().enumerate() {
            let may_serve = || {
                reader.may_serve(file).unwrap_or_else(|| {
                    // Only its folder names the other problem.
                    !self.is_graded(&homes[at]) || self.problems_of(&file.own_name()).is_empty()
                })
            };
            if file.claim == Claim::OtherProblem && (file.is_chosen || (!is_served && may_serve())) {
                (file.claim, submitted.files[at].1) = (Claim::Open, Claim::Open);
            }
        }
        let is_found = files.iter().any(|file| file.claim >= Claim::Open && is_program(file));
        // What is named for the problem may be the work, in a form that cannot be judged.
        let is_in_doubt =
            submitted.is_unclaimed && !unusable.is_empty() && !files.iter().any(|file| file.is_chosen);
        if let Some(Ok(work)) = (is_found && !is_in_doubt).then(|| reader.read(&files, &submitted.folders)) {
            let source = submission::complete(work.source, rules);
            return Some(Solution {
                rivals: work.rivals,
                submitted: Some(submitted),
                student: Some((student.name.clone(), student.key.clone())),
                ..Solution::new(source.path.to_string_lossy().into_owned(), source)
            });
        }
        student.undecided |= is_in_doubt || (!unusable.is_empty() && student.marks.files.is_empty());
        student.attention.push(match unusable.is_empty() {
            true => format!("{problem}: nothing was handed in for it"),
            false => format!("{problem}: no source code in a known language among {unusable}"),
        });
        None
    }
}

/// The last version of each Canvas upload, under its first name and under the one that it came with.
/// A version that the marks name takes its place.
/// Canvas numbers a second upload of a name, and so do people: a file that `may_be_apart` also keeps its own name.
fn latest(
    uploads: &[Upload],
    student: &mut Student,
    may_be_apart: impl Fn(&str) -> bool,
) -> Vec<(SourceFile, String)> {
    let original = |upload: &Upload| match &upload.from {
        (0, name) => name.clone(),
        (_, name) => before_resubmission(name),
    };
    let mut last: HashMap<String, (bool, &(u64, String))> = HashMap::new();
    for upload in uploads {
        let own = (student.marks.files.contains(&upload.file.name), &upload.from);
        let known = last.entry(original(upload)).or_insert(own);
        *known = own.max(*known);
    }
    let is_numbered = |upload: &Upload| original(upload) != upload.from.1;
    let is_apart = |upload: &Upload| {
        let mut alike =
            uploads.iter().filter(|other| other.from != upload.from && original(other) == original(upload));
        is_numbered(upload)
            && may_be_apart(&upload.file.name)
            && alike.clone().next().is_some()
            && alike.all(is_numbered)
    };
    let apart = uploads.iter().filter(|upload| upload.from.0 > 0 && is_apart(upload));
    let apart = Vec::from_iter(apart.map(|upload| (upload.file.clone(), upload.file.name.clone())));
    let current = |upload: &Upload| {
        let (name, (_, uploaded)) = (original(upload), &upload.from);
        let (is_chosen, judged) = last[&name];
        if is_apart(upload) && (*judged != upload.from || crate::lang::of_file(&name).is_some()) {
            return None;
        } else if *judged != upload.from {
            let note = format!(
                "{} was judged, and not {}{uploaded}",
                judged.1,
                if is_chosen { "" } else { "the earlier " }
            );
            student.attention.extend(Some(note).filter(|note| !student.attention.contains(note)));
            return None;
        }
        let below = upload.file.name.strip_prefix(uploaded.as_str());
        let name = below.map_or(upload.file.name.clone(), |below| name + below);
        Some((SourceFile { name, path: upload.file.path.clone() }, upload.file.name.clone()))
    };
    uploads.iter().filter_map(current).chain(apart).collect()
}
