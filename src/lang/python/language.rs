//! How Python programs are found, built and run.

use std::path::{Path, PathBuf};

use super::calls::PythonCalls;
use super::project::{complete, outline, prepared, select_fork};
use super::warm;
use crate::lang::registry::BuiltIn;
use crate::lang::traits::call_driver::CallDriver;
use crate::lang::traits::conventions::Conventions;
use crate::lang::traits::language::Language;
use crate::lang::traits::optional::{FastStart, Instruments, TreeReader};
use crate::model::language::LanguageSettings;
use crate::model::warm::WarmPlan;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Grammar, Syntax};
use crate::text::as_text;
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::BuildPlan;
use crate::toolchain::probe::ask_path;

pub struct Python {
    name: &'static str,
    extensions: &'static str,
    tool: &'static str,
}
inventory::submit!(BuiltIn(&Python { name: "python", extensions: "py py3 ipynb", tool: "python3" }));
inventory::submit!(BuiltIn(&Python { name: "pypy", extensions: "pypy", tool: "pypy3" }));

impl Language for Python {
    fn defaults(&self) -> LanguageSettings {
        let Self { name, extensions, tool } = self;
        let (compile, run) = (format!("{tool} {SYNTAX_CHECK}"), format!("{tool} -B {{main}}"));
        let settings =
            LanguageSettings::built_in(name, extensions, &compile, &run, &format!("apt install {tool}"));
        LanguageSettings { package_code: (*name == "python").then_some("python3"), ..settings }
    }

    fn grammar(&self) -> Option<Grammar> {
        Some(Grammar { tree: tree_sitter_python::LANGUAGE.into(), prepare: prepared })
    }

    fn complete_plan(&self, plan: &mut BuildPlan) {
        complete(plan, self.grammar());
        select_fork(plan);
    }

    fn call_driver(&self) -> Option<&'static dyn CallDriver> {
        Some(&PythonCalls)
    }

    fn sample(&self) -> Option<&'static str> {
        Some("print('ok')")
    }

    fn encode(&self, source: Vec<u8>) -> Vec<u8> {
        if declares_encoding(&source) { source } else { as_text(&source) }
    }

    /// The same input must give the same verdict, in whatever order a set is walked.
    /// Integers of any length may be printed.
    fn environment(&self) -> &'static [&'static str] {
        &["PYTHONHASHSEED=0", "PYTHONINTMAXSTRDIGITS=0"]
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            project_files: &["pyproject.toml", "setup.cfg"],
            input_marks: &["input(", "stdin", "open(0"],
            unit_test_marks: &["unittest", "pytest", "def test_"],
            computed_load_marks: &["sys.path", "importlib", "__import__"],
            is_script: true,
            last_resort: &["ipynb"],
            ..Conventions::NONE
        }
    }

    fn tools(&self) -> &dyn ToolOwner {
        self
    }

    fn fast_start(&self) -> &dyn FastStart {
        self
    }

    fn instruments(&self) -> &dyn Instruments {
        self
    }

    fn tree_reader(&self) -> &dyn TreeReader {
        self
    }
}

impl ToolOwner for Python {
    fn owns_tool(&self, name: &str) -> bool {
        name.starts_with("python") || name.starts_with("pypy")
    }

    fn locate_tool(&self, _: &str, found: &Path) -> Option<PathBuf> {
        ask_path(found, &["-I", "-S", "-c", "import sys; print(sys.executable)"])
    }
}

impl FastStart for Python {
    fn can_run_warm(&self) -> bool {
        self.name == "python"
    }

    fn warm_plan(&self, plan: &BuildPlan, _: &Path) -> Option<WarmPlan> {
        warm::plan(plan, self.grammar())
    }
}

impl Instruments for Python {
    fn count_tolerance(&self) -> Result<f64, &'static str> {
        if self.name == "python" {
            Ok(0.01)
        } else {
            Err("PyPy compiles as it runs, and it is not known how steady its counts are")
        }
    }
}

impl TreeReader for Python {
    fn outline(&self, name: &str, syntax: &Syntax) -> Outline {
        outline(name, syntax)
    }
}

/// Compiles without importing anything, so that a syntax error is CE and costs little to find.
const SYNTAX_CHECK: &str = "-I -S -c 'import sys; sys.tracebacklimit = 0; \
                            [compile(open(f, \"rb\").read(), f, \"exec\") for f in sys.argv[1:]]' {sources}";

fn declares_encoding(source: &[u8]) -> bool {
    let mut first_lines =
        source.split(|&byte| byte == b'\n').take(2).map(|line| String::from_utf8_lossy(line).to_lowercase());
    first_lines.any(|line| {
        line.starts_with('#')
            && (line.contains("coding:") || line.contains("coding="))
            && !line.contains("utf")
    })
}
