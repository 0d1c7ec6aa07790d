//! What the judge asks of a language whose unit tests it runs.
//!
//! A driver is given a test file and a test's id, or an empty id to list the file's tests. It writes
//! JSON to [`SUITE_RESULT`] in the working folder, which `engine/judging/suite/result.rs` reads.

use crate::model::language::LanguageSettings;
use crate::model::source::SourceFile;
use crate::model::unit_test::{SuiteKind, SuiteTarget};
use crate::toolchain::plan::{BuildFile, BuildPlan, Unplanned};

pub const SUITE_RESULT: &str = ".suite-result.json";

pub trait SuiteDriver: Sync {
    /// The name of its language.
    fn language(&self) -> &'static str;

    /// Debian's packages for the framework.
    fn packages(&self, kind: SuiteKind) -> &'static [&'static str];

    fn may_hold_tests(&self, file: &SourceFile) -> bool;

    /// For a message: how such files are told.
    fn test_files_are(&self) -> &'static str;

    /// Whether the tests find a source by its file's name, and not by what it declares.
    fn goes_by_file_name(&self) -> bool;

    /// A solution alone, of which `given` has the files, and the sources that the tests reach.
    /// The placeholders in the plan's commands are filled in afterwards.
    fn plan(
        &self,
        settings: &LanguageSettings,
        given: BuildPlan,
        target: &SuiteTarget,
    ) -> Result<BuildPlan, Unplanned>;

    /// Whether a file of the suite is built with the solution. Any other is put in the working folder.
    fn compiles(&self, _name: &str) -> bool {
        false
    }

    /// Adds those files to a solution's plan, to run the tests in one of them.
    fn add_tests(&self, _plan: &mut BuildPlan, _files: Vec<BuildFile>, _test_file: &str) {}
}
