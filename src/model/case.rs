//! One case: what a solution is given, and what must come of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::call::CallOptions;
use super::judging::{Comparison, Scores};
pub use super::pattern::Pattern;
use super::setting::Setting;
use super::source::Source;
use super::source_file::SourceFile;
use super::suite::{ChosenTest, Suite, UnitTest};

/// What a case's database is called in the working folder, or else the script that makes it.
pub const DATABASE: &str = "database.db";
pub const DATABASE_SCRIPT: &str = "database.sql";

/// Turns what a query printed into rows. With `has_check`, they are only those of the case's own statements.
pub type AsRows = fn(printed: &[u8], has_check: bool) -> Vec<u8>;

#[derive(Clone, Debug, Serialize)]
pub struct Case {
    #[serde(skip)]
    pub name: String,
    pub input: Content,
    pub answer: Option<Content>,
    /// The file and line of a case that has no file of its own.
    #[serde(skip)]
    pub written_at: Option<String>,
    /// An index into the problem's groups.
    #[serde(skip)]
    pub group: usize,
    pub options: Arc<CaseOptions>,
}

impl Case {
    pub fn of_unit_test(suite: &Suite, test: &UnitTest, withheld: &BTreeSet<String>) -> Self {
        let nothing = BTreeSet::new();
        let options = CaseOptions {
            files: suite.files_for(&test.file, if test.hidden { &nothing } else { withheld }),
            hidden: test.hidden.then_some(true),
            raw: Raw::WorkingFolder,
            kind: CaseKind::UnitTest(ChosenTest {
                test: test.clone(),
                is_in_withheld_file: withheld.contains(&test.file),
            }),
            ..CaseOptions::default()
        };
        Self {
            name: test.case_name(),
            input: Content::Text(String::new()),
            answer: Some(Content::Text(String::new())),
            written_at: suite.path_of(&test.file).map(|path| path.display().to_string()),
            group: 0,
            options: Arc::new(options),
        }
    }

    /// Where to look, for a message.
    pub fn place(&self) -> String {
        let file = || self.input.path().map(|path| path.display().to_string());
        self.written_at.clone().or_else(file).unwrap_or_else(|| self.name.clone())
    }

    /// Whether its files are passed on byte for byte, in a problem that does so or not.
    pub fn is_raw(&self, in_problem: bool) -> bool {
        in_problem || matches!(self.options.raw, Raw::Corpus | Raw::Everything)
    }

    /// The case itself, and then each of its steps.
    pub fn with_steps(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.options.steps())
    }

    fn expected_paths(&self) -> impl Iterator<Item = &Path> {
        let files = self.options.checks().into_iter().flat_map(|checks| &checks.output_files);
        self.answer.iter().filter_map(Content::path).chain(files.map(|file| file.path.as_path()))
    }

    /// A file of expected results that a cases.toml names, and that has yet to be written.
    pub fn missing_golden_file(&self) -> Option<&Path> {
        self.with_steps().flat_map(Self::expected_paths).find(|path| !path.exists())
    }

    /// Where the answer belongs, for a case whose input is a file.
    pub fn usual_answer_path(&self) -> Option<PathBuf> {
        let input = self.input.path().filter(|_| self.options.generation.is_none())?;
        let has_own_folder = input.file_name()?.eq_ignore_ascii_case("input.txt");
        Some(if has_own_folder { input.with_file_name("expected.txt") } else { input.with_extension("ans") })
    }

    /// The files that it gives a solution.
    pub fn given_paths(&self) -> impl Iterator<Item = &Path> {
        self.with_steps().flat_map(|case| {
            case.input.path().into_iter().chain(case.options.files.iter().map(|file| file.path.as_path()))
        })
    }

    /// Every file that judging it reads.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let stand_in = self.options.stand_in().into_iter().flat_map(|source| &source.files);
        let expected = self.with_steps().flat_map(Self::expected_paths);
        expected.chain(self.given_paths()).chain(stand_in.map(|file| file.path.as_path()))
    }
}

#[derive(Clone, Debug)]
pub enum Content {
    File(PathBuf),
    Text(String),
}

/// A file by what it holds.
impl Serialize for Content {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::File(path) => SourceFile { name: String::new(), path: path.clone() }.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
        }
    }
}

impl Content {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Text(_) => None,
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::File(path) => path.metadata().map_or(0, |file| file.len()),
            Self::Text(text) => text.len() as u64,
        }
    }
}

/// What a group or a single case may set.
#[derive(Clone, Debug, Default, Serialize)]
pub struct CaseOptions {
    pub kind: CaseKind,
    pub solution_args: Vec<String>,
    /// Copied into the solution's working folder.
    pub files: Vec<SourceFile>,
    pub folders: Vec<String>,
    pub raw: Raw,
    pub jury: JuryOptions,
    /// Replaces the group's setting. It decides who sees a result, and not the result.
    #[serde(skip)]
    pub hidden: Option<bool>,
    /// Its share of its group's points, against 1 for a case that states none.
    #[serde(skip)]
    pub weight: Option<f64>,
    /// Where its input comes from, which is then a file of the cache.
    #[serde(skip)]
    pub generation: Option<Box<Generation>>,
}

/// One run of a generator.
#[derive(Clone, Debug)]
pub struct Generation {
    pub program: Arc<Source>,
    pub arguments: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub enum CaseKind {
    /// A run of the whole program.
    Program(Checks),
    /// The case's input is a call, and its answer is how that ends.
    Call(CallOptions),
    UnitTest(ChosenTest),
    /// A faulty stand-in for the reference, on which one of the solution's own tests must fail.
    Fault(Box<Source>),
}

impl Default for CaseKind {
    fn default() -> Self {
        Self::Program(Checks::default())
    }
}

/// Which of a case's files are taken byte for byte, even where they are text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Raw {
    #[default]
    Nothing,
    WorkingFolder,
    /// Every file keeps its bytes, and the checker still forgives spacing.
    Corpus,
    Everything,
}

/// What a case tells the problem's checker and validators.
#[derive(Clone, Debug, Default, Serialize)]
pub struct JuryOptions {
    pub checker_args: Vec<String>,
    /// Each for the validator of that name, or for all.
    pub validator_args: Vec<(Option<String>, Vec<String>)>,
    /// The bounds of a subtask. They hold for no input outside it, and change no result.
    #[serde(skip)]
    pub group_validator_args: Vec<String>,
    /// A package's flags for its default validator, which replace the problem's comparison.
    pub comparison: Option<Comparison>,
    /// Replaces what the validator's protocol says.
    pub scores: Option<Scores>,
}

impl CaseOptions {
    pub fn checks(&self) -> Option<&Checks> {
        if let CaseKind::Program(checks) = &self.kind { Some(checks) } else { None }
    }

    pub fn call(&self) -> Option<&CallOptions> {
        if let CaseKind::Call(call) = &self.kind { Some(call) } else { None }
    }

    pub fn unit_test(&self) -> Option<&ChosenTest> {
        if let CaseKind::UnitTest(chosen) = &self.kind { Some(chosen) } else { None }
    }

    pub fn stand_in(&self) -> Option<&Source> {
        if let CaseKind::Fault(source) = &self.kind { Some(source) } else { None }
    }

    /// The `[[case]]` of a program's case that was written in a cases.toml.
    pub fn table(&self) -> Option<&Arc<CaseTable>> {
        self.checks()?.table.as_ref()
    }

    pub fn steps(&self) -> &[Case] {
        self.checks().map_or(&[], |checks| &checks.steps)
    }

    /// The line for the shell that runs in place of the solution.
    pub fn shell(&self) -> Option<&str> {
        self.checks()?.shell.as_deref()
    }

    pub fn is_unanswered(&self) -> bool {
        self.checks().is_some_and(|checks| checks.is_unanswered)
    }

    pub fn part(&self) -> Option<&Part> {
        self.checks()?.part.as_ref()
    }

    pub fn is_like_reference(&self) -> bool {
        self.checks().is_some_and(|checks| checks.like_reference)
    }

    pub fn compares_output(&self) -> bool {
        self.checks().is_none_or(|checks| !checks.has_no_answer)
    }
}

/// What a program's case asks for besides its answer. The default asks for nothing more.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Checks {
    /// The other checks are all that the case asks for.
    pub has_no_answer: bool,
    /// Each must be found in the output.
    pub patterns: Vec<Pattern>,
    /// The name that the solution writes, and the file with what it must hold.
    pub output_files: Vec<SourceFile>,
    pub exit: Option<ExpectedExit>,
    /// The answer is all that the reference did: its output, its exit code and its files.
    pub like_reference: bool,
    pub stderr: Option<String>,
    pub stderr_patterns: Vec<Pattern>,
    pub dialog: Vec<Step>,
    pub part: Option<Part>,
    /// Laid over the problem's.
    pub setting: Setting,
    pub shell: Option<String>,
    /// These run in turn, in one working folder, in place of the case itself.
    pub steps: Vec<Case>,
    /// An input whose output is only shown.
    pub is_unanswered: bool,
    #[serde(skip)]
    pub table: Option<Arc<CaseTable>>,
}

impl Checks {
    /// Whether the case asks for anything but its answer. A dialog that only types asks for nothing.
    pub fn states_more(&self) -> bool {
        !self.patterns.is_empty()
            || !self.output_files.is_empty()
            || self.dialog.iter().any(|step| !matches!(step, Step::Type(_) | Step::EndInput))
            || !self.steps.is_empty()
            || self.exit.is_some()
            || self.stderr.is_some()
            || !self.stderr_patterns.is_empty()
    }
}

/// The part of a worksheet that a case runs. A line that `split` matches starts the part that its group names.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    pub name: String,
    pub split: Pattern,
}

#[derive(Clone, Debug, Serialize)]
pub enum Step {
    /// In what was printed since the last step.
    Expect(Pattern),
    Type(String),
    EndInput,
    Waits,
}

/// What a program prints while it asks for input, and is not judged by.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Prompts {
    /// The unfinished line at which it waits.
    Inline,
    /// Everything before the last line is typed.
    All,
}

/// The `[[case]]` that a case comes from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CaseTable {
    pub file: PathBuf,
    pub index: usize,
    pub step: Option<usize>,
    pub has_each: bool,
    /// The keys whose values each file of the corpus states for itself.
    pub read_from_files: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum ExpectedExit {
    Code(i32),
    Nonzero,
}

impl ExpectedExit {
    pub fn why_not(self, code: i32) -> Option<String> {
        match self {
            Self::Code(wanted) if wanted != code => {
                Some(format!("exited with code {code}, and {wanted} was expected"))
            }
            Self::Nonzero if code == 0 => Some("exited with code 0, and another code was expected".into()),
            _ => None,
        }
    }
}

/// How every case of a problem reaches a program, and takes its output.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Streams {
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// With it, both are a terminal.
    pub ignore_prompts: Option<Prompts>,
    pub setting: Setting,
}

impl Streams {
    pub fn are_files(&self) -> bool {
        self.input_file.is_some() || self.output_file.is_some()
    }
}
