//! The list of languages, and finding one by a name, a file, a tool or a kind of suite.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use std::collections::HashSet;

use super::traits::hints::Hints;
use super::traits::language::{Conventions, Language};
use super::traits::suite_driver::SuiteDriver;
use super::{bash, c, cpp, csharp, go, haskell, java, javascript, kotlin, ocaml, python, ruby, rust, sql};
use crate::model::case::{DATABASE, DATABASE_SCRIPT};
use crate::model::language::{LanguageSettings, Languages};
use crate::model::problem::Problem;
use crate::model::suite::SuiteKind;
use crate::text::{extension, file_name, stem};
use crate::toolchain::owner::ToolOwner;

/// In the order of their names, which is the order in which they are listed and tried.
static BUILT_IN: &[Language] = &[
    bash::BASH,
    c::C,
    cpp::CPP,
    csharp::CSHARP,
    go::GO,
    haskell::HASKELL,
    java::JAVA,
    javascript::JAVASCRIPT,
    kotlin::KOTLIN,
    ocaml::OCAML,
    python::PYPY,
    python::PYTHON,
    ruby::RUBY,
    rust::RUST,
    sql::SQL,
];

/// A language that `judge.toml` defines, or a program that comes ready to run. It may run on any other
/// language's runtime.
static CONFIGURED: Language = Language {
    encode: |source| source,
    file_stem: |file, _| stem(&file.name),
    conventions: Conventions { builds_every_source: true, ..Conventions::NONE },
    tools: ToolOwner { loads_compiler_libraries: true, ..ToolOwner::NONE },
    hints: Hints {
        other_crash_hint: |stderr| BUILT_IN.iter().find_map(|language| language.hints.crash_hint(stderr)),
        ..Hints::NONE
    },
    ..Language::PLAIN
};

static WITH_DEFAULTS: LazyLock<Vec<(Arc<LanguageSettings>, &Language)>> =
    LazyLock::new(|| BUILT_IN.iter().map(|language| (Arc::new((language.defaults)()), language)).collect());

pub fn built_in() -> Languages {
    Languages(WITH_DEFAULTS.iter().map(|entry| Arc::clone(&entry.0)).collect())
}

pub fn unknown() -> &'static Language {
    &CONFIGURED
}

pub fn of(settings: &LanguageSettings) -> &'static Language {
    let found = WITH_DEFAULTS.iter().find(|entry| settings.is_built_in && entry.0.name == settings.name);
    found.map_or(unknown(), |entry| entry.1)
}

pub fn owner_of_tool(command: &str) -> &'static ToolOwner {
    let name = file_name(command.as_ref());
    let mut owners = BUILT_IN.iter().map(|language| &language.tools);
    owners.find(|tools| (tools.owns_tool)(&name)).unwrap_or(&ToolOwner::NONE)
}

/// The driver for each kind of suite. A command needs none.
pub fn suite_driver(kind: SuiteKind) -> Option<&'static dyn SuiteDriver> {
    Some(match kind {
        SuiteKind::Unittest => &python::PythonDriver(SuiteKind::Unittest),
        SuiteKind::Pytest => &python::PythonDriver(SuiteKind::Pytest),
        SuiteKind::Doctest => &python::PythonDriver(SuiteKind::Doctest),
        SuiteKind::Junit => &java::JunitDriver,
        SuiteKind::Gtest => &cpp::CppDriver::Gtest,
        SuiteKind::Catch2 => &cpp::CppDriver::Catch2,
        SuiteKind::Command => return None,
    })
}

/// One kind of mark of every language, for text whose language is not known.
pub fn marks(of: fn(&Language) -> &'static [&'static str]) -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().flat_map(of).copied()
}

/// Whether a table with `extensions` and `run` defines this language afresh. A workspace may have
/// defined any but these before it was built in, and must go on working.
pub fn can_be_replaced(name: &str) -> bool {
    !["c", "cpp", "rust", "java", "python", "pypy", "javascript", "go", "kotlin"].contains(&name)
}

pub fn of_file(file: &str) -> Option<&'static Language> {
    WITH_DEFAULTS.iter().find(|entry| entry.0.has_extension_of(file)).map(|entry| entry.1)
}

/// The last language with such headers has the widest grammar: that of C++ reads a header of C too.
pub fn of_header(file: &str) -> Option<&'static Language> {
    let kind = extension(file);
    BUILT_IN.iter().rfind(|language| language.conventions.headers.contains(&kind.as_str()))
}

/// Whether a file is evidently a program, of a kind that is not built in.
pub fn is_unsupported_code(path: &Path) -> bool {
    let known = "pas php pl scala swift ts lua d zig nim jl exe";
    known.split(' ').any(|kind| kind == extension(path))
}

/// Debian's packages for a problem that is evidently solved in SQL, or in a notebook.
pub fn packages_for_sources(problem: &Problem) -> impl Iterator<Item = &'static str> {
    let reference =
        problem.reference_source().into_iter().flat_map(|it| &it.files).map(|file| file.path.clone());
    let starter = problem.submissions.starter.iter().flat_map(walkdir::WalkDir::new).flatten();
    let kinds =
        HashSet::<String>::from_iter(reference.chain(starter.map(|it| it.into_path())).map(extension));
    let mut files = problem.cases.iter().flat_map(|case| &case.options.files);
    let has_sql =
        kinds.contains("sql") || files.any(|file| [DATABASE, DATABASE_SCRIPT].contains(&file.name.as_str()));
    // Any student may hand in a notebook for a problem in Python.
    let has_python = kinds.is_empty() || kinds.contains("py") || kinds.contains("ipynb");
    [(has_sql, "sqlite3"), (has_python, "python3-ipython")].into_iter().filter(|it| it.0).map(|it| it.1)
}
