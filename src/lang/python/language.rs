//! How Python programs are found, built and run.

use std::path::PathBuf;

use super::calls::{self, PythonCalls};
use super::hints::HINTS;
use super::project::{complete, outline, select_fork};
use super::{GRAMMAR, warm};
use crate::lang::traits::language::{Conventions, FastStart, Instruments, Language};
use crate::model::language::LanguageSettings;
use crate::text::as_text;
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::owner::{SharedWork, Stage};
use crate::toolchain::plan::BuildPlan;
use crate::toolchain::plan::OUTPUT;
use crate::toolchain::tool::ask_path;

pub const PYTHON: Language = Language {
    defaults: || LanguageSettings {
        package_code: Some("python3"),
        ..settings("python", "py py3 ipynb", "python3")
    },
    grammar: Some(GRAMMAR),
    complete_plan,
    call_driver: Some(&PythonCalls),
    sample: Some("print('ok')"),
    encode: |source| if declares_encoding(&source) { source } else { as_text(&source) },
    // The same input must give the same verdict, in whatever order a set is walked.
    // Integers of any length may be printed.
    // A thread for each core would make NumPy's time and memory depend on the machine.
    environment: &[
        "PYTHONHASHSEED=0",
        "PYTHONINTMAXSTRDIGITS=0",
        "OMP_NUM_THREADS=1",
        "OPENBLAS_NUM_THREADS=1",
    ],
    conventions: Conventions {
        project_files: &["pyproject.toml", "setup.cfg"],
        input_marks: &["input(", "stdin", "open(0"],
        unit_test_marks: &["unittest", "pytest", "def test_"],
        computed_load_marks: &["sys.path", "importlib", "__import__"],
        is_script: true,
        often_data: &["ipynb"],
        ..Conventions::NONE
    },
    outline,
    tools: ToolOwner {
        owns_tool: |name| name.starts_with("python") || name.starts_with("pypy"),
        locate_tool: |_, found| ask_path(found, &["-I", "-S", "-c", "import sys; print(sys.executable)"]),
        // Debian's Matplotlib does not load without its settings.
        tool_reads: || Vec::from_iter(Some(PathBuf::from("/etc/matplotlibrc")).filter(|file| file.exists())),
        ..ToolOwner::NONE
    },
    fast_start: FastStart {
        can_run_warm: true,
        shares_a_process: false,
        warm_plan: |plan, _| warm::plan(plan),
        shared_work: &[CALLS_SYNTAX_SERVER, SYNTAX_SERVER],
    },
    instruments: Instruments { count_tolerance: Ok(0.01), ..Instruments::NONE },
    hints: HINTS,
    ..Language::PLAIN
};

pub const PYPY: Language = Language {
    defaults: || settings("pypy", "pypy", "pypy3"),
    fast_start: FastStart { can_run_warm: false, shares_a_process: false, ..PYTHON.fast_start },
    instruments: Instruments {
        count_tolerance: Err("PyPy compiles as it runs, and it is not known how steady its counts are"),
        ..Instruments::NONE
    },
    ..PYTHON
};

fn settings(name: &str, extensions: &str, tool: &str) -> LanguageSettings {
    let (compile, run) = (format!("{tool} {SYNTAX_CHECK}"), format!("{tool} -B {{main}}"));
    LanguageSettings::built_in(name, extensions, &compile, &run, &format!("apt install {tool}"))
}

fn complete_plan(plan: &mut BuildPlan) {
    complete(plan);
    select_fork(plan);
}

/// Compiles without importing anything, so that a syntax error is CE and costs little to find.
const SYNTAX_CHECK: &str = "-I -S -c 'import sys; sys.tracebacklimit = 0; \
                            [compile(open(f, \"rb\").read(), f, \"exec\") for f in sys.argv[1:]]' {sources}";

/// One interpreter checks a whole class. What it does not pass without a warning goes to the plain command.
const SYNTAX_SERVER: SharedWork = SharedWork {
    stage: Stage::SharedCompiler,
    helps: is_plain_check,
    is_most_of_a_build: false,
    source: include_str!("warm/judge_syntax.py"),
    command: |plan| {
        Some(["/bin/sh", "-c", "cp \"$0\" \"$1\"/server.py", &plan.main, OUTPUT].map(String::from).into())
    },
    made: "server.py",
    kept: "server.py",
    apply: |command, folder| {
        // A suite's first step only saves time in runs that are not warm.
        let python = command.iter().rposition(|word| word == "-I").map_or(0, |at| at.saturating_sub(1));
        let flags = ["-I", "-S", "-W", "error", &format!("{folder}/server.py")].map(String::from);
        *command = [command[python].clone()].into_iter().chain(flags).collect();
    },
};

/// The code that it has made is kept, which spares each call a compilation.
const CALLS_SYNTAX_SERVER: SharedWork = SharedWork {
    helps: |plan| is_plain_check(plan) && calls::makes_calls(plan),
    apply: |command, folder| {
        (SYNTAX_SERVER.apply)(command, folder);
        command.push(".call/compiled".into());
    },
    ..SYNTAX_SERVER
};

fn is_plain_check(plan: &BuildPlan) -> bool {
    let mut usual = shlex::split(SYNTAX_CHECK).unwrap_or_default();
    usual.pop();
    plan.compile.get(1..) == Some(&[usual, plan.sources.clone()].concat())
        && plan.sources.iter().all(|name| plan.file(name).is_some() && !name.starts_with('-'))
}

fn declares_encoding(source: &[u8]) -> bool {
    let mut first_lines =
        source.split(|&byte| byte == b'\n').take(2).map(|line| String::from_utf8_lossy(line).to_lowercase());
    first_lines.any(|line| {
        line.starts_with('#')
            && (line.contains("coding:") || line.contains("coding="))
            && !line.contains("utf")
    })
}
