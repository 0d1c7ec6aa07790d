//! How Python programs are found, built and run.

use std::path::{Path, PathBuf};

use super::calls::PythonCalls;
use super::project::{complete, outline};
use super::vocabulary::VOCABULARY;
use super::warm;
use crate::lang::asking::ask_path;
use crate::lang::call_driver::CallDriver;
use crate::lang::language::Language;
use crate::lang::outline::Outline;
use crate::lang::plan::BuildPlan;
use crate::lang::registry::BuiltIn;
use crate::lang::scanning::{as_text, read};
use crate::lang::syntax::Syntax;
use crate::lang::vocabulary::Vocabulary;
use crate::model::language::LanguageSettings;
use crate::model::source::SourceFile;
use crate::model::warm::WarmPlan;

pub struct Python {
    name: &'static str,
    extensions: &'static str,
    tool: &'static str,
}
inventory::submit!(BuiltIn(&Python { name: "python", extensions: "py py3", tool: "python3" }));
inventory::submit!(BuiltIn(&Python { name: "pypy", extensions: "pypy", tool: "pypy3" }));

impl Language for Python {
    fn defaults(&self) -> LanguageSettings {
        let Self { name, extensions, tool } = self;
        let (compile, run) = (format!("{tool} {SYNTAX_CHECK}"), format!("{tool} -B {{main}}"));
        let settings =
            LanguageSettings::built_in(name, extensions, &compile, &run, &format!("apt install {tool}"));
        LanguageSettings { package_code: (*name == "python").then_some("python3"), ..settings }
    }

    fn vocabulary(&self) -> Option<&'static Vocabulary> {
        Some(&VOCABULARY)
    }

    fn count_tolerance(&self) -> Result<f64, &'static str> {
        if self.name == "python" {
            Ok(0.01)
        } else {
            Err("PyPy compiles as it runs, and it is not known how steady its counts are")
        }
    }

    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(tree_sitter_python::LANGUAGE.into())
    }

    fn outline(&self, name: &str, syntax: &Syntax) -> Outline {
        outline(name, syntax)
    }

    fn builds_only_what_is_reached(&self) -> bool {
        true
    }

    fn project_files(&self) -> &'static [&'static str] {
        &["pyproject.toml", "setup.cfg"]
    }

    fn input_marks(&self) -> &'static [&'static str] {
        &["input(", "stdin", "open(0"]
    }

    fn complete_plan(&self, plan: &mut BuildPlan) {
        complete(plan, self.grammar());
    }

    fn call_driver(&self) -> Option<&'static dyn CallDriver> {
        Some(&PythonCalls)
    }

    fn sample(&self) -> Option<&'static str> {
        Some("print('ok')")
    }

    fn legacy_package_code(&self, file: &SourceFile) -> Option<&'static str> {
        let is_old = |line: &str| line.starts_with("#!") && line.contains("python2");
        read(file).lines().next().is_some_and(is_old).then_some("python2")
    }

    fn unit_test_marks(&self) -> &'static [&'static str] {
        &["unittest", "pytest", "def test_"]
    }

    fn encode(&self, source: Vec<u8>) -> Vec<u8> {
        if declares_encoding(&source) { source } else { as_text(&source) }
    }

    /// The same input must give the same verdict, in whatever order a set is walked.
    /// Integers of any length may be printed.
    fn environment(&self) -> &'static [&'static str] {
        &["PYTHONHASHSEED=0", "PYTHONINTMAXSTRDIGITS=0"]
    }

    fn warm_plan(&self, plan: &BuildPlan, _: &Path) -> Option<WarmPlan> {
        warm::plan(plan, self.grammar())
    }

    fn owns_tool(&self, name: &str) -> bool {
        name.starts_with("python") || name.starts_with("pypy")
    }

    fn locate_tool(&self, _: &str, found: &Path) -> Option<PathBuf> {
        ask_path(found, &["-I", "-S", "-c", "import sys; print(sys.executable)"])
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
