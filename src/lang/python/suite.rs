//! Running unittest, pytest and doctest. The solution and the tests are both in the working folder.

use super::project::select_fork;
use crate::lang::traits::suite_driver::SuiteDriver;
use crate::model::language::LanguageSettings;
use crate::model::suite::{SuiteKind, SuiteTarget};
use crate::text::file_names::without_extension;
use crate::text::{as_text, extension, stem};
use crate::toolchain::plan::{BuildFile, BuildPlan, Failure, OUTPUT, Oldest};

pub struct PythonDriver(pub SuiteKind);

/// A spawned process imports the script again.
const SCRIPT: (&str, &str) =
    ("judge_start.py", "if __name__ == '__main__':\n    __import__('judge_suite').main()\n");
const MODULES: [(&str, &str); 9] = [
    ("judge_outcome.py", include_str!("suite/judge_outcome.py")),
    ("judge_gradescope.py", include_str!("suite/judge_gradescope.py")),
    ("judge_solution.py", include_str!("suite/judge_solution.py")),
    ("judge_apart.py", include_str!("suite/judge_apart.py")),
    ("judge_suite.py", include_str!("suite/judge_suite.py")),
    ("judge_unittest.py", include_str!("suite/judge_unittest.py")),
    ("judge_doctest.py", include_str!("suite/judge_doctest.py")),
    ("judge_pytest.py", include_str!("suite/judge_pytest.py")),
    // Only loaded when it is needed.
    ("judge_call_errors.py", include_str!("judge_call_errors.py")),
];

/// Compiling the driver at every start would cost a quarter of a small suite's time. The flags say that
/// the compiled file needs no check against its source.
const PRECOMPILE: &str = "import marshal, os, sys, _frozen_importlib_external as e; out = sys.argv[1] + '/__pycache__'; os.mkdir(out)
for name in os.listdir('.driver'):
    code = compile(open('.driver/' + name, 'rb').read(), name, 'exec')
    with open(f'{out}/{name[:-3]}.{sys.implementation.cache_tag}.pyc', 'wb') as f: f.write(e.MAGIC_NUMBER + b'\\1' + bytes(11) + marshal.dumps(code))";

/// For the plan of a suite, what its driver loads before it reads its request, each after what it imports.
pub fn driver_modules(plan: &BuildPlan) -> Option<Vec<(&'static str, &'static str)>> {
    let framework = plan.run.iter().rev().nth(1).filter(|_| plan.main == SCRIPT.0)?;
    let is_unused = |name: &str| {
        ["judge_doctest.py", "judge_pytest.py"].contains(&name) && !name.contains(framework.as_str())
    };
    Some(MODULES[..8].iter().copied().filter(|module| !is_unused(module.0)).collect())
}

impl SuiteDriver for PythonDriver {
    fn language(&self) -> &'static str {
        "python"
    }

    fn packages(&self) -> &'static [&'static str] {
        if self.0 == SuiteKind::Pytest { &["python3", "python3-pytest"] } else { &["python3"] }
    }

    fn may_hold_tests(&self, name: &str, _: &[&str]) -> bool {
        let (own, kind) = (stem(name).to_lowercase(), extension(name));
        match self.0 {
            SuiteKind::Doctest => {
                ["py", "txt", "rst", "md", "doctest"].contains(&kind.as_str()) && !own.starts_with("__")
            }
            _ => {
                kind == "py"
                    && own != "conftest"
                    && (own.starts_with("test") || own.ends_with("test") || own.ends_with("tests"))
            }
        }
    }

    fn test_files_are(&self) -> &'static str {
        if self.0 == SuiteKind::Doctest {
            "Python or text files with >>> examples"
        } else {
            "named like test_stack.py or stack_test.py"
        }
    }

    fn plan(
        &self,
        settings: &LanguageSettings,
        given: BuildPlan,
        target: &SuiteTarget,
    ) -> Result<BuildPlan, Failure> {
        let mut data = given.files;
        let is_marked = |file: &&mut BuildFile| {
            extension(&file.name) == "py" && encoding_rs::Encoding::for_bom(&file.bytes).is_some()
        };
        data.iter_mut().filter(is_marked).for_each(|file| file.bytes = as_text(&file.bytes));
        // The first would make the suite part of the solution's package.
        data.retain(|file| !["__init__.py", "conftest.py"].contains(&file.name.as_str()));
        if self.0 == SuiteKind::Pytest {
            // pytest looks upwards for its settings, and must stop before it finds the student's.
            data.retain(|file| !["pytest.ini", "pytest.toml", ".pytest.toml"].contains(&file.name.as_str()));
            data.push(BuildFile { name: "pytest.ini".into(), bytes: "[pytest]\n".into() });
        }
        let expected = Vec::from_iter(target.expected.iter().filter(|name| extension(name) == "py"));
        let module = |file: &&String| {
            let name = without_extension(file).trim_end_matches("/__init__").replace('/', ".");
            target
                .defines
                .get(*file)
                .into_iter()
                .flatten()
                .fold(name, |module, defined| module + ":" + defined)
        };
        // Among several modules, one that is broken fails only the tests that import it.
        let only = data.iter().find(|file| expected == [&file.name]).cloned();
        let file = |folder: &str, (name, text): (&str, &str)| BuildFile {
            name: format!("{folder}{name}"),
            bytes: text.into(),
        };
        let is_python = settings.compile.first().is_some_and(|tool| stem(tool).starts_with("py"));
        let framework = format!("{:?}", self.0).to_lowercase();
        let mut plan = BuildPlan {
            compile: settings.compile.clone(),
            run: [
                settings.run.clone(),
                vec![framework, Vec::from_iter(expected.iter().map(module)).join("/")],
            ]
            .concat(),
            main: SCRIPT.0.into(),
            sources: only.iter().map(|file| file.name.clone()).collect(),
            files: only.into_iter().chain(MODULES.map(|module| file(".driver/", module))).collect(),
            data,
            ..BuildPlan::default()
        };
        plan.product.resources = MODULES.into_iter().chain([SCRIPT]).map(|module| file("", module)).collect();
        plan.launch.oldest = Oldest::new("python", "3.8", "running a suite");
        match plan.compile.iter().position(|word| word == "-c").filter(|_| is_python) {
            Some(_) => {
                plan.launch.first_step = ["-I", "-S", "-c", PRECOMPILE, OUTPUT].map(String::from).into()
            }
            None if plan.sources.is_empty() => plan.compile.clear(),
            None => {}
        }
        select_fork(&mut plan);
        Ok(plan)
    }
}
