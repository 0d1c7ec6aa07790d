//! Running unittest and pytest. The solution and the tests are both in the working folder.

use std::collections::BTreeSet;

use crate::lang::traits::suite_driver::SuiteDriver;
use crate::model::language::LanguageSettings;
use crate::model::source::SourceFile;
use crate::model::unit_test::{SuiteKind, SuiteTarget};
use crate::text::{extension, stem};
use crate::toolchain::plan::{BuildFile, BuildPlan, Unplanned};

pub struct PythonDriver;

/// The script is short, since it alone is compiled again for a warm run. Each module imports only those before it.
pub const DRIVER: [(&str, &str); 6] = [
    ("judge_start.py", "import judge_suite\njudge_suite.main()\n"),
    ("judge_outcome.py", include_str!("suite/judge_outcome.py")),
    ("judge_gradescope.py", include_str!("suite/judge_gradescope.py")),
    ("judge_suite.py", include_str!("suite/judge_suite.py")),
    ("judge_unittest.py", include_str!("suite/judge_unittest.py")),
    ("judge_pytest.py", include_str!("suite/judge_pytest.py")),
];

impl SuiteDriver for PythonDriver {
    fn language(&self) -> &'static str {
        "python"
    }

    fn packages(&self, kind: SuiteKind) -> &'static [&'static str] {
        if kind == SuiteKind::Pytest { &["python3", "python3-pytest"] } else { &["python3"] }
    }

    fn may_hold_tests(&self, file: &SourceFile) -> bool {
        let name = stem(&file.name).to_lowercase();
        extension(&file.name) == "py"
            && name != "conftest"
            && (name.starts_with("test") || name.ends_with("test") || name.ends_with("tests"))
    }

    fn test_files_are(&self) -> &'static str {
        "named like test_stack.py or stack_test.py"
    }

    fn goes_by_file_name(&self) -> bool {
        true
    }

    fn plan(
        &self,
        settings: &LanguageSettings,
        given: BuildPlan,
        target: &SuiteTarget,
    ) -> Result<BuildPlan, Unplanned> {
        let mut files = given.files;
        // The first would make the suite part of the solution's package.
        files.retain(|file| !["__init__.py", "conftest.py"].contains(&file.name.as_str()));
        let expected = Vec::from_iter(target.expected.iter().filter(|name| extension(name) == "py"));
        let modules = BTreeSet::from_iter(
            expected.iter().filter_map(|name| name.trim_end_matches(".py").split('/').next()),
        );
        // Among several modules, one that is broken fails only the tests that import it.
        let only = files.iter().find(|file| expected == [&file.name]).cloned();
        let framework = if target.kind == SuiteKind::Pytest { "pytest" } else { "unittest" };
        Ok(BuildPlan {
            compile: if only.is_some() { settings.compile.clone() } else { Vec::new() },
            run: [settings.run.clone(), vec![framework.into(), Vec::from_iter(modules).join("/")]].concat(),
            main: DRIVER[0].0.into(),
            sources: only.iter().map(|file| file.name.clone()).collect(),
            files: Vec::from_iter(only),
            resources: DRIVER.map(|(name, text)| BuildFile { name: name.into(), bytes: text.into() }).into(),
            data: files,
            ..BuildPlan::default()
        })
    }
}
