//! The shape of `judge.toml`. Its comments become the JSON Schema.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use super::advice::with_advice;
use super::expect::ExpectConfig;
use super::setting::{WrittenEnv, WrittenMasks};
use super::values::{Amount, At, Factor, List, Size, Text, Time, Words, point_at};
use crate::model::case::Prompts;
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::judging::CheckerKind;
use crate::model::objective::Objective;
use crate::model::suite::{Isolate, SuiteKind};
use crate::text::read_text;

pub const FILE: &str = "judge.toml";
const VERSION: u32 = 1;

/// The configuration of a judge workspace.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// The version of this format. The default is 1.
    #[allow(dead_code, reason = "checked before the rest is read")]
    schema: Option<u32>,
    /// This is a student's workspace: results are in plain words, and the judge works from below solutions/.
    #[serde(default)]
    pub handout: bool,
    /// Settings for every problem.
    #[serde(default)]
    pub defaults: ProblemConfig,
    #[serde(default)]
    pub problems: BTreeMap<String, ProblemConfig>,
    /// Changes to built-in languages, and new ones.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, LanguageConfig>")]
    pub languages: BTreeMap<At<String>, LanguageConfig>,
    #[serde(default)]
    pub cache: CacheConfig,
    /// Defaults for the flags of `judge grade`.
    #[serde(default)]
    pub grade: GradeConfig,
    #[serde(skip)]
    text: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProblemConfig {
    /// CPU time for one case.
    pub time_limit: Option<Time>,
    /// Peak resident memory, plus files written.
    pub memory_limit: Option<Size>,
    pub output_limit: Option<Size>,
    pub compile_time_limit: Option<Time>,
    /// CPU time for one run of a checker, interactor, validator, generator or reference.
    pub jury_time_limit: Option<Time>,
    /// Pass test files on byte for byte.
    pub raw: Option<bool>,
    /// What a solution gets when its language is not installed.
    pub missing_toolchain: Option<MissingToolchain>,
    /// The function that the cases call, such as "scale(xs: list[int], k: int) -> list[int]".
    pub signature: Option<At<String>>,
    /// "builtin:ddr", "builtin:locker", "command:NAME" or a solution's path.
    pub reference: Option<At<String>>,
    /// Installed or ready-built programs, each of which is a solution.
    #[schemars(with = "Option<BTreeMap<String, Words>>")]
    pub commands: Option<BTreeMap<At<String>, At<Words>>>,
    /// For a solution's name, globs of the cases that it is known to fail.
    #[schemars(with = "Option<BTreeMap<String, List>>")]
    pub known_failures: Option<BTreeMap<At<String>, At<List>>>,
    /// Called as: generator SEED SIZE.
    pub generator: Option<At<String>>,
    /// Reads an input; exit code 0 or 42 means valid.
    pub validator: Option<At<String>>,
    pub checker: Option<At<CheckerConfig>>,
    pub interactor: Option<At<CheckerConfig>>,
    /// What a solution loses points for, whatever its verdict.
    pub rules: Option<Vec<At<RuleConfig>>>,
    /// Unit tests, each of which is a case.
    pub suite: Option<At<SuiteConfig>>,
    /// Where answers are better or worse: whether the checker's value should be low or high.
    pub objective: Option<At<Objective>>,
    /// A .md or .tex file, for `judge export`.
    pub statement: Option<At<String>>,
    /// Students hand in tests, which are judged by the faults that they catch.
    pub student_tests: Option<At<StudentTestsConfig>>,
    /// Run on a terminal, and do not judge what asks for input.
    pub ignore_prompts: Option<At<Prompts>>,
    /// Environment variables for each run of a solution or the reference.
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    pub env: Option<WrittenEnv>,
    /// Pairs of a pattern and its replacement, applied in order to all that a program prints or writes.
    pub masks: Option<WrittenMasks>,
    /// The file in which a solution finds each case's input, in place of standard input.
    pub input_file: Option<At<String>>,
    /// The file that is judged in place of standard output.
    pub output_file: Option<At<String>>,
    /// For a solution's name or a glob, the verdicts that it may get, or its score and groups. The default is AC.
    #[schemars(with = "Option<BTreeMap<String, ExpectConfig>>")]
    pub expect: Option<BTreeMap<At<String>, ExpectConfig>>,
    /// By folder below the problem's test data.
    #[schemars(with = "Option<BTreeMap<String, GroupConfig>>")]
    pub groups: Option<BTreeMap<At<String>, GroupConfig>>,
    /// Globs that pick this problem's files out of a student's.
    pub files: Option<At<List>>,
    /// An SQLite database, or a .sql script that makes one. Each case gets a fresh copy.
    pub database: Option<At<String>>,
    /// A pattern for the lines that start the parts of an SQL worksheet. Its group is a case's `part`.
    pub split: Option<At<String>>,
    /// Files or folders of code that every student was given.
    pub starter: Option<At<List>>,
    /// Files, or folders of them, copied over each solution's own before the build.
    pub provide: Option<At<List>>,
    /// Files or folders for a handout, beyond what visible tests are seen to need.
    pub handout_files: Option<At<List>>,
    /// A shell command, such as "make", that builds a solution in its own folder.
    pub build: Option<At<Text>>,
    /// The command that starts a solution, such as "./shell".
    pub run: Option<At<Words>>,
    /// Laid over [languages], for this problem's solutions only.
    #[schemars(with = "Option<BTreeMap<String, LanguageConfig>>")]
    pub languages: Option<BTreeMap<At<String>, LanguageConfig>>,
}

impl ProblemConfig {
    pub fn or(self, defaults: Self) -> Self {
        Self {
            time_limit: self.time_limit.or(defaults.time_limit),
            memory_limit: self.memory_limit.or(defaults.memory_limit),
            output_limit: self.output_limit.or(defaults.output_limit),
            compile_time_limit: self.compile_time_limit.or(defaults.compile_time_limit),
            jury_time_limit: self.jury_time_limit.or(defaults.jury_time_limit),
            raw: self.raw.or(defaults.raw),
            missing_toolchain: self.missing_toolchain.or(defaults.missing_toolchain),
            signature: self.signature.or(defaults.signature),
            reference: self.reference.or(defaults.reference),
            commands: merged(self.commands, defaults.commands),
            known_failures: merged(self.known_failures, defaults.known_failures),
            generator: self.generator.or(defaults.generator),
            validator: self.validator.or(defaults.validator),
            checker: self.checker.or(defaults.checker),
            interactor: self.interactor.or(defaults.interactor),
            ignore_prompts: self.ignore_prompts.or(defaults.ignore_prompts),
            env: merged(self.env, defaults.env),
            masks: Some(defaults.masks.into_iter().chain(self.masks).flatten().collect()),
            input_file: self.input_file.or(defaults.input_file),
            output_file: self.output_file.or(defaults.output_file),
            suite: self.suite.or(defaults.suite),
            objective: self.objective.or(defaults.objective),
            statement: self.statement.or(defaults.statement),
            student_tests: self.student_tests.or(defaults.student_tests),
            rules: Some(defaults.rules.into_iter().chain(self.rules).flatten().collect()),
            expect: merged(self.expect, defaults.expect),
            groups: merged(self.groups, defaults.groups),
            files: self.files.or(defaults.files),
            database: self.database.or(defaults.database),
            split: self.split.or(defaults.split),
            starter: self.starter.or(defaults.starter),
            provide: self.provide.or(defaults.provide),
            handout_files: self.handout_files.or(defaults.handout_files),
            build: self.build.or(defaults.build),
            run: self.run.or(defaults.run),
            languages: self.languages,
        }
    }
}

fn merged<K: Ord, V>(
    own: Option<BTreeMap<K, V>>,
    defaults: Option<BTreeMap<K, V>>,
) -> Option<BTreeMap<K, V>> {
    Some(defaults.into_iter().chain(own).flatten().collect())
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MissingToolchain {
    Error,
    Skip,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { kind = \"lines\" }")]
pub struct CheckerConfig {
    #[serde(default)]
    pub kind: CheckerKind,
    pub ignore_case: Option<bool>,
    /// The lines may come in any order.
    pub any_order: Option<bool>,
    /// A regular expression. Only what it captures in the answer and in the output is compared.
    pub extract: Option<At<String>>,
    /// float and numbers: sets both tolerances. Meeting either is enough.
    pub tolerance: Option<Amount>,
    pub absolute_tolerance: Option<Amount>,
    pub relative_tolerance: Option<Amount>,
    /// float and numbers: what the answer writes as an integer gets no tolerance. The default is true.
    pub exact_integers: Option<bool>,
    /// testlib and kattis: the program's source.
    pub path: Option<At<String>>,
    /// kattis: extra arguments.
    pub args: Option<Words>,
    /// testlib: the value of quitp that earns all of a case. The default is 1.
    pub full_points: Option<Factor>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupConfig {
    pub points: Option<Amount>,
    /// Its points are earned, but are no part of the points possible.
    #[serde(default)]
    pub bonus: bool,
    pub scoring: Option<ScoringConfig>,
    /// Groups that must be passed in full before this one earns anything.
    pub requires: Option<At<List>>,
    /// Students learn the verdict and nothing else.
    #[serde(default)]
    pub hidden: bool,
    /// Given to the validator for this group's cases, such as ["--max-n", "1000"].
    pub validator_args: Option<At<Words>>,
    /// Lines that each name a generator and its arguments. `{1..5}` makes five cases.
    #[serde(default)]
    pub generate: Vec<At<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub enum MemcheckConfig {
    #[default]
    Off,
    On,
    Strict,
}

impl TryFrom<toml::Value> for MemcheckConfig {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        match (value.as_bool(), value.as_str()) {
            (Some(is_on), _) => Ok(if is_on { Self::On } else { Self::Off }),
            (_, Some("strict")) => Ok(Self::Strict),
            _ => Err("write true or \"strict\""),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ScoringConfig {
    /// The cases share the points.
    Each,
    /// All or nothing.
    All,
    /// The worst case's share of the points.
    Min,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LanguageConfig {
    pub extensions: Option<List>,
    pub compile: Option<Words>,
    /// Added to the end of the compile command.
    pub flags: Option<Words>,
    pub run: Option<Words>,
    /// Folders that the toolchain must be able to read, beyond its own.
    pub reads: Option<At<List>>,
    /// A Python virtual environment, whose interpreter and packages are used.
    pub venv: Option<At<String>>,
    pub time_factor: Option<Factor>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CacheConfig {
    pub max_size: Option<Size>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GradeConfig {
    pub roster: Option<String>,
    /// CSVs, and files saved from the staff page. A name may have a `*`.
    pub marks: Option<At<List>>,
    /// The parts that staff mark in the page.
    pub rubric: Vec<RubricConfig>,
    /// The assignment's title in Canvas.
    pub assignment: Option<String>,
    /// canvas, moodle, blackboard, d2l, gradescope, folders, files or sections.
    pub layout: Option<At<Text>>,
    /// For a folder of Git clones: "due" judges the last commit in time, and "latest" the newest.
    pub git: Option<At<Text>>,
    /// The new names of students, parts and items that saved marks know by an old one.
    pub renamed: BTreeMap<String, String>,
    /// Students, parts and items whose saved marks are left out.
    pub dropped: Vec<String>,
    /// Such as "10%/day", "5/hour" or "20% once".
    pub late: Option<At<Text>>,
    /// The most that lateness costs, such as "50%".
    pub late_cap: Option<At<Text>>,
    /// What the penalty is a share of: the points "possible", which is the default, or those "earned".
    pub late_of: Option<At<Text>>,
    /// How late work may be at no cost, such as "15m".
    pub grace: Option<At<Text>>,
    /// Such as "2026-10-05 23:59".
    pub due: Option<At<Text>>,
    /// Folders or zips of earlier work, compared for similarity and never graded.
    pub previous: Option<At<List>>,
    pub rescale: bool,
    pub strict: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RubricConfig {
    pub name: At<String>,
    /// What the part earns with no item ticked.
    pub points: At<f64>,
    /// What each item takes away, as a number that is 0 or less.
    #[serde(default)]
    pub items: BTreeMap<String, At<f64>>,
}

impl Config {
    /// Without the file, everything has its default.
    pub fn read(root: &Path) -> Result<Self> {
        let path = &root.join(FILE);
        if path.symlink_metadata().is_err() {
            return Ok(Self::default());
        }
        let text = read_text(path).or_bad_file(path)?;
        let table = toml::from_str::<toml::Table>(&text).unwrap_or_default();
        if let Some(version) = table
            .get("schema")
            .and_then(toml::Value::as_integer)
            .filter(|version| *version != i64::from(VERSION))
        {
            refuse!(
                "{FILE} has schema = {version}, and this judge reads schema {VERSION}; upgrade the judge"
            );
        }
        match toml::from_str(&text) {
            Ok(config) => Ok(Self { text, ..config }),
            Err(error) => {
                Err(point_at(FILE, &text, error.span().unwrap_or(0..0), &with_advice(&text, &error)))
            }
        }
    }

    pub fn error<T>(&self, value: &At<T>, message: impl Display) -> Error {
        if value.is_on_command_line() {
            return Error::Usage(message.to_string());
        }
        self.error_at(value.span(), message)
    }

    pub fn line_of<T>(&self, value: &At<T>) -> usize {
        self.text.get(..value.span().start).map_or(0, |before| before.matches('\n').count() + 1)
    }

    pub fn error_at(&self, place: Range<usize>, message: impl Display) -> Error {
        point_at(FILE, &self.text, place, &message.to_string())
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleConfig {
    /// What students read. The default is made from the rule.
    pub name: Option<String>,
    /// The only modules, headers or packages that may be imported from outside the submission.
    pub allow_imports: Option<At<List>>,
    /// The rule is only about these functions, and those that they reach.
    pub within: Option<At<List>>,
    /// Names that may not be used; keywords such as "while"; or "loops", "recursion", "globals", "comprehensions".
    pub forbid: Option<At<List>>,
    /// The same, each of which must be used.
    pub require: Option<At<List>>,
    /// No leaks, unset values, or reads and writes out of bounds, in C and C++. "strict": every block is freed, too.
    #[serde(default)]
    #[schemars(with = "serde_json::Value", extend("enum" = [true, false, "strict"]))]
    pub memcheck: MemcheckConfig,
    /// A linter, such as "ruff check {sources}". An exit code other than 0 breaks the rule.
    pub command: Option<At<Words>>,
    /// A share of the points possible, such as "50%", or a number of points. The default is "100%".
    #[schemars(with = "Option<serde_json::Value>")]
    pub penalty: Option<At<Text>>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { kind = \"unittest\", path = \"suite\" }")]
pub struct SuiteConfig {
    pub kind: SuiteKind,
    /// The folder of the tests.
    pub path: At<String>,
    /// Globs for the files in it that hold tests, where the framework's usual names will not do.
    pub tests: Option<At<List>>,
    /// command: a line for the shell. "$1" is a test file, and "$2" a test's name, or empty for all.
    pub command: Option<String>,
    /// command: a line for the shell that builds the tests of the file "$1" with a solution.
    pub build: Option<String>,
    /// command: a line for the shell that prints the name of each test in "$1". With it and no `report`, the exit code is the verdict.
    pub list: Option<String>,
    #[serde(default)]
    pub isolate: Isolate,
    /// command: the JUnit XML file that it writes, or a folder of them. The default is "report.xml".
    pub report: Option<At<String>>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { kind = \"pytest\", catch = \"bugs/*\" }")]
pub struct StudentTestsConfig {
    pub kind: SuiteKind,
    /// A glob for the faulty stand-ins for the reference. Each file or folder is a case.
    pub catch: At<String>,
}
