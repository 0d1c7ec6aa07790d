//! What the judge asks of a language whose unit tests it runs. `judging/suite/protocol.rs` describes what its
//! driver reads and writes.

use crate::model::language::LanguageSettings;
use crate::model::suite::SuiteTarget;
use crate::toolchain::plan::{BuildFile, BuildPlan, Failure};

pub trait SuiteDriver: Sync {
    /// The name of the suite's language.
    fn language(&self) -> &'static str;

    /// Debian's packages for the framework.
    fn packages(&self) -> &'static [&'static str];

    /// Whether to ask the framework for the tests in this one of a suite's files.
    fn may_hold_tests(&self, name: &str, all: &[&str]) -> bool;

    /// What the files that may hold tests are, in words for a message.
    fn test_files_are(&self) -> &'static str;

    /// Whether the tests find a source by its file's name, and not by what it declares.
    fn goes_by_file_name(&self) -> bool {
        true
    }

    /// Whether one start of the driver can give each of many tests a fresh state.
    fn runs_tests_apart(&self) -> bool {
        true
    }

    /// A solution alone, of which `given` has the files, and the sources that the tests reach.
    /// The placeholders in the plan's commands are filled in afterwards.
    fn plan(
        &self,
        settings: &LanguageSettings,
        given: BuildPlan,
        target: &SuiteTarget,
    ) -> Result<BuildPlan, Failure>;

    /// Whether a file of the suite is built with the solution. Any other is put in the working folder.
    fn compiles(&self, _name: &str) -> bool {
        false
    }

    /// A build of the framework's own code, which serves every solution. `compile` is the language's command.
    fn support(&self, _compile: &[String], _files: &[BuildFile]) -> Option<BuildPlan> {
        None
    }

    /// Adds the suite's compiled files to a solution's plan, to run the tests in one of them.
    fn add_tests(&self, _plan: &mut BuildPlan, _tests: TestFiles) {}

    /// Takes out of the suite's files what a compiler's message is about, so that only the tests that need it fail.
    /// Returns whether anything changed.
    fn do_without(&self, _files: &mut [BuildFile], _message: &str) -> bool {
        false
    }
}

pub struct TestFiles<'a> {
    pub files: Vec<BuildFile>,
    pub chosen: &'a str,
    /// The language's command, with its placeholders.
    pub compile: Vec<String>,
    /// The folder of what [`SuiteDriver::support`] made.
    pub support: Option<&'a str>,
}
