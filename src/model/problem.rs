//! A problem with its cases and solutions, wherever they were loaded from.

use std::collections::BTreeSet;
use std::path::{Component, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::call::CallOptions;
use super::case::{Case, CaseKind, CaseOptions, JuryOptions, Streams};
use super::expect::Expectation;
use super::group::Group;
use super::judging::{Comparison, Judging};
use super::language::Languages;
use super::limits::Limits;
use super::objective::Objective;
use super::reading::Submitted;
use super::rule::{CodeRule, Demand};
use super::source::{Origin, OwnCommands, Purpose, Rival, Source};
use super::source_file::SourceFile;
use crate::text::units::Bytes;

#[derive(Clone, Debug)]
pub struct Problem {
    pub name: String,
    pub data: DataFolder,
    pub limits: Limits,
    pub compile_limits: Limits,
    pub timing: TimePolicy,
    pub judging: Judging,
    pub streams: Streams,
    /// The most times that a checker may have a solution run on one case.
    pub passes: u32,
    pub rules: Vec<CodeRule>,
    pub reference: Option<Reference>,
    pub objective: Option<Objective>,
    pub statement: Option<PathBuf>,
    pub jury: Jury,
    /// The first is the root; a parent comes before its children.
    pub groups: Vec<Group>,
    pub cases: Vec<Case>,
    pub solutions: Vec<Solution>,
    pub submissions: SubmissionRules,
}

/// The folder that holds a problem's cases, and how it is read.
#[derive(Clone, Debug, Default)]
pub struct DataFolder {
    pub path: PathBuf,
    /// It holds other things too, and its subfolders hold no cases.
    pub is_shared: bool,
    /// It was named or found with no workspace, so other tools may have named its files.
    pub is_informal: bool,
    /// Test files reach programs byte for byte.
    pub raw: bool,
    /// For the cases that name none of their own.
    pub database: Option<SourceFile>,
    pub split: Option<super::case::Pattern>,
    /// Files that were found and not used, with the reason.
    pub passed_over: Vec<(PathBuf, String)>,
}

impl DataFolder {
    pub fn pass_over(&mut self, path: impl Into<PathBuf>, why: impl ToString) {
        self.passed_over.push((path.into(), why.to_string()));
    }
}

/// How the time limit follows from a problem's solutions.
#[derive(Clone, Copy, Debug)]
pub struct TimePolicy {
    /// Where the limit has yet to be derived: the step that it is rounded up to.
    pub derived_in_steps_of: Option<Duration>,
    /// The factors by which accepted solutions should be inside the limit, and slow ones past it.
    pub accepted: f64,
    pub too_slow: f64,
}

/// A problem's own programs, besides its reference and checkers.
#[derive(Clone, Debug)]
pub struct Jury {
    pub generator: Option<Source>,
    pub validators: Vec<Validator>,
    /// These hold for the reference and the checkers too.
    pub limits: Limits,
    /// What some solution expects the validator to say.
    pub sought_messages: BTreeSet<String>,
}

impl Problem {
    pub fn new(name: String, path: PathBuf) -> Self {
        Self {
            name,
            data: DataFolder { path, ..DataFolder::default() },
            limits: Limits::DEFAULT,
            compile_limits: Limits::COMPILE,
            timing: TimePolicy { derived_in_steps_of: None, accepted: 2.0, too_slow: 1.5 },
            judging: Judging::Diff(Comparison::default()),
            streams: Streams::default(),
            passes: 1,
            rules: Vec::new(),
            reference: None,
            objective: None,
            statement: None,
            jury: Jury {
                generator: None,
                validators: Vec::new(),
                limits: Limits::HELPER,
                sought_messages: BTreeSet::new(),
            },
            groups: vec![Group::root()],
            cases: Vec::new(),
            solutions: Vec::new(),
            submissions: SubmissionRules::default(),
        }
    }

    pub fn takes_tests(&self) -> bool {
        matches!(self.submissions.purpose, Purpose::Tests(_))
    }

    /// The reference, unless it is built in.
    pub fn reference_source(&self) -> Option<&Source> {
        if let Some(Reference::Program(source)) = &self.reference { Some(source) } else { None }
    }

    /// The same problem, with the reference as its only solution.
    pub fn for_its_reference(&self) -> Option<Self> {
        let solutions = vec![Solution::new(
            "reference".into(),
            self.reference_source().filter(|_| !self.takes_tests())?.clone(),
        )];
        Some(Self { solutions, ..self.clone() })
    }

    pub fn builtin(&self) -> Option<&str> {
        match &self.reference {
            Some(Reference::Builtin(name)) => Some(name),
            _ => None,
        }
    }

    /// The options for an input that is none of the cases: those of the last, which in a package
    /// belongs to the most general group.
    pub fn general_options(&self) -> CaseOptions {
        let last = self.cases.last().map(|case| CaseOptions::clone(&case.options)).unwrap_or_default();
        let kind = match self.judging {
            Judging::Calls(_) => CaseKind::Call(CallOptions::default()),
            _ => CaseKind::default(),
        };
        let jury = JuryOptions { group_validator_args: Vec::new(), ..last.jury };
        CaseOptions { kind, files: Vec::new(), folders: Vec::new(), generation: None, jury, ..last }
    }

    /// The workspace's files that the rules' commands name.
    pub fn linter_files(&self) -> impl Iterator<Item = &SourceFile> {
        self.rules
            .iter()
            .flat_map(|rule| if let Demand::Command(linter) = &rule.demand { &linter.files[..] } else { &[] })
    }

    /// Its reference, checkers, generator and validators.
    fn own_programs(&self) -> impl Iterator<Item = &Source> {
        let programs = self.judging.programs().into_iter().map(|program| &program.source);
        programs
            .chain(self.reference_source())
            .chain(&self.jury.generator)
            .chain(self.cases.iter().filter_map(|case| Some(&*case.options.generation.as_ref()?.program)))
            .chain(self.jury.validators.iter().map(|validator| &validator.source))
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.own_programs().chain(self.solutions.iter().map(|solution| &solution.source))
    }

    /// The files and folders that the problem is made of, apart from its solutions.
    pub fn own_paths(&self) -> Vec<PathBuf> {
        let files = self
            .own_programs()
            .flat_map(|source| &source.files)
            .chain(&self.submissions.provided)
            .chain(self.linter_files())
            .chain(&self.data.database)
            .map(|file| &file.path);
        let of_cases = self
            .cases
            .iter()
            .filter(|case| case.written_at.is_some())
            .flat_map(Case::paths)
            .filter(|path| path.components().any(|part| part == Component::ParentDir));
        let own =
            files.chain(&self.submissions.starter).chain(&self.submissions.handout_files).cloned().chain([
                if self.data.is_shared { self.data.path.join("cases.toml") } else { self.data.path.clone() },
            ]);
        let all = own.chain(of_cases.map(PathBuf::from)).chain(self.statement.clone());
        // Where every case is generated, there is no folder of them.
        all.filter(|path| *path != self.data.path || path.exists()).collect()
    }

    /// Whether students learn only the verdict of a case.
    pub fn hides(&self, case: &Case) -> bool {
        case.options.hidden.unwrap_or(self.groups[case.group].hidden)
    }

    /// Whether students may have a case. A test's file goes whole or not at all.
    pub fn hands_out(&self, case: &Case) -> bool {
        !self.hides(case) && !case.options.unit_test().is_some_and(|test| test.is_in_withheld_file)
    }

    pub fn limits_for(&self, source: &Source) -> Limits {
        self.limits.with_time_factor(source.language().map_or(1.0, |language| language.time_factor))
    }
}

/// How what people hand in is found and completed.
#[derive(Clone, Debug, Default)]
pub struct SubmissionRules {
    /// Globs that pick this problem's files out of a student's.
    pub patterns: Vec<String>,
    /// Code that everyone was given.
    pub starter: Vec<PathBuf>,
    /// Files laid over a submission's own, by language; `None` is for all other languages.
    pub includes: Vec<(Option<String>, Vec<SourceFile>)>,
    /// The only languages allowed, where there is such a list.
    pub languages: Option<Vec<String>>,
    pub code_limit: Option<Bytes>,
    /// Of the included files.
    pub origin: Arc<Origin>,
    /// Laid over each solution's own files. Each is named by its place in the project.
    pub provided: Vec<SourceFile>,
    pub commands: OwnCommands,
    pub purpose: Purpose,
    /// A solution whose toolchain is missing is SKIP instead of JE.
    pub skip_missing_toolchain: bool,
    /// Files and folders for a handout, beyond what visible tests are seen to need.
    pub handout_files: Vec<PathBuf>,
    /// Replaces the workspace's languages for this problem's solutions.
    pub own_languages: Option<Languages>,
}

impl SubmissionRules {
    pub fn languages_or<'a>(&'a self, general: &'a Languages) -> &'a Languages {
        self.own_languages.as_ref().unwrap_or(general)
    }
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a problem has one")]
pub enum Reference {
    Builtin(String),
    Program(Source),
}

#[derive(Clone, Debug)]
pub struct Validator {
    pub source: Source,
    /// Exit code 42 always means valid; in a package, 0 does not.
    pub zero_is_valid: bool,
}

#[derive(Clone, Debug)]
pub struct Solution {
    pub name: String,
    pub source: Source,
    /// The readings of a student's files that tie with `source`.
    pub rivals: Vec<Rival>,
    pub submitted: Option<Submitted>,
    pub expect: Expectation,
    /// The cases that it is known to fail. Where there are any, it must pass all others.
    pub known_failures: BTreeSet<String>,
    /// Who handed it in: their name, and the key that tells namesakes apart.
    pub student: Option<(String, String)>,
}

impl Solution {
    /// One that is expected to be accepted.
    pub fn new(name: String, source: Source) -> Self {
        Self {
            name,
            source,
            rivals: Vec::new(),
            submitted: None,
            expect: Expectation::accepted(),
            known_failures: BTreeSet::new(),
            student: None,
        }
    }
}
