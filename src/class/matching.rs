//! Which of a student's files are for which problem.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};

use super::layout::{Course, OTHER_ARCHIVES};
use super::lms::before_resubmission;
use super::names::{listed, mentions};
use super::submission::Upload;
use super::tests_and_starter::TestsAndStarter;
use crate::model::language::Languages;
use crate::model::problem::Problem;
use crate::model::source::{Purpose, Source, SourceFile, SourceKind};
use crate::results::class::Student;
use crate::submission::{self, Trouble};
use crate::syntax::source_text::is_called_main;
use crate::text::{extension, stem};

pub struct Matcher<'a> {
    course: &'a Course<'a>,
    graded: &'a [Problem],
    /// For each graded problem.
    tests_and_starter: Vec<TestsAndStarter>,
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
            graded,
            tests_and_starter: graded.iter().map(TestsAndStarter::of).collect(),
            patterns: patterns.collect(),
        }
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
        self.languages().any(|languages| submission::is_code(file, languages))
    }

    fn languages(&self) -> impl Iterator<Item = &Languages> {
        self.graded.iter().map(|problem| problem.submissions.languages_or(self.course.languages))
    }

    /// The program for each graded problem. Whatever keeps one from being found goes in the student's row.
    pub fn programs(&self, student: &mut Student, uploads: &[Upload]) -> Vec<Option<Source>> {
        let all = Vec::from_iter(uploads.iter().map(|upload| upload.file.clone()));
        let has_code = self.languages().any(|languages| !submission::code_files(&all, languages).is_empty());
        let is_program = |upload: &Upload| {
            if has_code { self.is_code(&upload.file) } else { submission::is_executable(&upload.file.path) }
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
        let names = uploads.iter().map(|upload| &upload.file.name);
        let unopened = listed(names.filter(|name| OTHER_ARCHIVES.contains(&extension(name).as_str())));
        if !unopened.is_empty() {
            student.attention.push(format!("only zip archives are opened, and not {unopened}"));
        }
        let homes: Vec<Vec<&str>> =
            uploads.iter().map(|upload| self.problems_of(&upload.file.name)).collect();
        let pick = |wanted: &dyn Fn(&[&str]) -> bool| -> Vec<&Upload> {
            uploads.iter().zip(&homes).filter(|(_, homes)| wanted(homes)).map(|found| found.0).collect()
        };
        let shared = pick(&|homes| homes.is_empty());
        let program = |(problem, tests_and_starter): (&Problem, &TestsAndStarter)| {
            let own = pick(&|homes| homes.contains(&problem.name.as_str()));
            let takes_any = self.graded.len() == 1 && problem.submissions.patterns.is_empty();
            let is_found =
                own.iter().chain(shared.iter().filter(|_| takes_any)).any(|upload| is_program(upload));
            let assemble = || {
                let (files, own_names) = latest(&own, &shared, student);
                if has_code || problem.submissions.commands.build.is_some() {
                    self.arranged(problem, files, &own_names, tests_and_starter)
                } else {
                    executable(files, &own_names)
                }
            };
            let why = match is_found.then(assemble) {
                Some(Ok((mut source, passed_over))) => {
                    if !passed_over.is_empty() {
                        let (judged, others) = (source.path.display(), listed(passed_over.iter()));
                        student
                            .attention
                            .push(format!("{}: {judged} was judged, and not {others}", problem.name));
                    }
                    let others = pick(&|homes| !homes.is_empty() && !homes.contains(&problem.name.as_str()));
                    if problem.submissions.commands.build.is_none() {
                        submission::borrow(&mut source, latest(&others, &[], &mut Student::default()).0);
                    }
                    return Some(submission::complete(source, &problem.submissions));
                }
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
                    let names = listed(doubtful.iter().map(|upload| &upload.file.name));
                    match doubtful.into_iter().any(is_program) {
                        true => format!("no program is named for it; found {names}"),
                        false => format!("no source code in a known language among {names}"),
                    }
                }
            };
            student.attention.push(format!("{}: {why}", problem.name));
            student.undecided = true;
            None
        };
        self.graded.iter().zip(&self.tests_and_starter).map(program).collect()
    }

    /// With the problem's `provide`, `build` and `run`.
    fn arranged(
        &self,
        problem: &Problem,
        files: Vec<SourceFile>,
        own_names: &[String],
        tests_and_starter: &TestsAndStarter,
    ) -> Choice {
        let (rules, mut passed_over) = (&problem.submissions, Vec::new());
        let languages = rules.languages_or(self.course.languages);
        let shown = files
            .iter()
            .find(|file| submission::is_makefile(&file.name))
            .or(files.iter().find(|file| self.is_code(file)))
            .or(files.first());
        let shown = shown.map(|file| file.name.clone()).unwrap_or_default();
        let source = submission::arrange(Path::new(&shown), files, rules, languages, |files| {
            let (source, others) = self.source(files, own_names, tests_and_starter, languages)?;
            passed_over = others;
            Ok(source)
        })?;
        Ok((source, passed_over))
    }

    /// A program that starts in one of the problem's own files outranks any other.
    fn source(
        &self,
        mut files: Vec<SourceFile>,
        own_names: &[String],
        tests_and_starter: &TestsAndStarter,
        languages: &Languages,
    ) -> Choice {
        let has_more = files.iter().any(|file| self.is_code(file) && !tests_and_starter.is_unit_test(file));
        let tests =
            Vec::from_iter(files.extract_if(.., |file| has_more && tests_and_starter.is_unit_test(file)));
        let (all, starts) = (files.clone(), submission::starting_names(&files, languages));
        if starts.iter().any(|start| own_names.contains(start)) {
            files.retain(|file| own_names.contains(&file.name) || !starts.contains(&file.name));
        }
        let mut source = submission::assemble_one(Path::new(""), files, languages)?;
        let entry = source.entry.clone().unwrap_or_default();
        source.path = entry.clone().into();
        let (chosen, others): (Vec<_>, Vec<_>) =
            all.iter().filter(|file| self.is_code(file)).partition(|file| file.name == entry);
        let others: Vec<_> = others.into_iter().filter(|file| !tests_and_starter.is_starter(file)).collect();
        let is_rival = |file: &&SourceFile| starts.contains(&file.name);
        let names = |files: Vec<&SourceFile>| files.into_iter().map(|file| file.name.clone()).collect();
        // A test imports the real program, which then seems to start nothing.
        let is_doubtful = chosen.iter().any(|file| {
            (tests_and_starter.is_named_as_test(file) && !others.is_empty())
                || (tests_and_starter.is_starter(file) && others.iter().any(is_rival))
        });
        // Where the choice has no telling name, what seemed a test may have been the program.
        let is_evident = own_names.contains(&entry) || is_called_main(&entry);
        let tests = tests.iter().filter(|_| !is_evident);
        match is_doubtful {
            true => Err(Trouble::Several(names([chosen, others].concat()))),
            false => Ok((source, names(others.into_iter().filter(is_rival).chain(tests).collect()))),
        }
    }
}

/// A program, and the names of those that it was preferred to.
type Choice = Result<(Source, Vec<String>), Trouble>;

fn executable(mut files: Vec<SourceFile>, own_names: &[String]) -> Choice {
    files.retain(|file| submission::is_executable(&file.path));
    let has_own = files.iter().any(|file| own_names.contains(&file.name));
    let others = files.extract_if(.., |file| has_own && !own_names.contains(&file.name));
    let others = others.map(|file| file.name).collect();
    let [only] = &files[..] else {
        return Err(Trouble::Several(files.into_iter().map(|file| file.name).collect()));
    };
    let (path, kind) = (only.name.clone().into(), SourceKind::Executable);
    Ok((Source { path, kind, files, entry: None, origin: Arc::default(), purpose: Purpose::Program }, others))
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
