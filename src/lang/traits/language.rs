//! What the judge asks of a language. Each language states how it differs from [`Language::PLAIN`].

use std::path::Path;

use super::call_driver::CallDriver;
use super::hints::Hints;
use crate::model::case::AsRows;
use crate::model::language::LanguageSettings;
use crate::model::warm::WarmPlan;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Grammar, Syntax};
use crate::text::{as_text, stem};
use crate::toolchain::owner::{SharedWork, ToolOwner};
use crate::toolchain::plan::{BuildFile, BuildPlan};

pub struct Language {
    pub defaults: fn() -> LanguageSettings,
    /// A program that prints `ok`. If it fails, the toolchain is at fault and not a candidate.
    pub sample: Option<&'static str>,
    pub conventions: Conventions,
    /// The grammar answers every question about the language's sources.
    pub grammar: Option<Grammar>,
    /// A file's outline from its name and its tree, for a language with a grammar.
    pub outline: fn(&str, &Syntax) -> Outline,
    /// The language of a file with one of this language's extensions. `None` where it is no program.
    pub language_of: fn(name: &str, text: &str, own: &str) -> Option<String>,
    pub compiles: fn(&LanguageSettings, name: &str) -> bool,
    /// Re-encodes a source, since most toolchains refuse a whole file for one comment in a legacy encoding.
    pub encode: fn(Vec<u8>) -> Vec<u8>,
    /// The name to build a source under, without its extension. Every lone source gets the same, so that
    /// copies share a build and `heapq.py` hides no module.
    pub file_stem: fn(&BuildFile, is_alone: bool) -> String,
    /// Changes the plan before the placeholders in its commands are filled in.
    pub complete_plan: fn(&mut BuildPlan),
    /// `None` where the language's functions cannot be called.
    pub call_driver: Option<&'static dyn CallDriver>,
    /// For a query language: its output as rows, which are compared as a table.
    pub as_rows: Option<AsRows>,
    pub environment: &'static [&'static str],
    /// A rough rank of how long its solutions take, from 0 to 4, so that slow ones start first.
    pub cost: u8,
    pub tools: ToolOwner,
    pub fast_start: FastStart,
    pub instruments: Instruments,
    pub hints: Hints,
}

impl Language {
    /// What suits a scripting language.
    pub const PLAIN: Self = Self {
        defaults: || LanguageSettings { time_factor: 1.0, ..LanguageSettings::default() },
        sample: None,
        conventions: Conventions::NONE,
        grammar: None,
        outline: |_, _| Outline::default(),
        language_of: |_, _, own| Some(own.into()),
        compiles: |settings, name| settings.has_extension_of(name),
        encode: |source| as_text(&source),
        file_stem: |file, is_alone| if is_alone { "main".into() } else { stem(&file.name) },
        complete_plan: |_| {},
        call_driver: None,
        as_rows: None,
        environment: &[],
        cost: 2,
        tools: ToolOwner::NONE,
        fast_start: FastStart::NONE,
        instruments: Instruments::NONE,
        hints: Hints::NONE,
    };
}

/// How a language's files are told apart.
pub struct Conventions {
    /// The extensions of files that its sources include.
    pub headers: &'static [&'static str],
    /// The files in which its own tools describe a project.
    pub project_files: &'static [&'static str],
    /// Text that shows a source to read standard input.
    pub input_marks: &'static [&'static str],
    /// Text that shows a source to use a test framework.
    pub unit_test_marks: &'static [&'static str],
    /// Text that shows a source to load others by a path that no import shows.
    pub computed_load_marks: &'static [&'static str],
    /// Without a grammar, what finds an entry point. Otherwise a file starts a program unless another names it.
    pub start_pattern: Option<&'static str>,
    /// Two files with a `main` cannot be in one program.
    pub links_one_main: bool,
    /// A source runs as it is, and finds others by their paths.
    pub is_script: bool,
    /// A source may be needed though nothing names it.
    pub builds_every_source: bool,
    /// The language's files often lie beside other programs, so they make one only where there is no other,
    /// and one with a `#!` line stays an executable.
    pub is_auxiliary: bool,
    /// A source finds the others in the working folder.
    pub loads_from_working_folder: bool,
    /// The extensions of files that are data when the course gives them, or when another program names them.
    pub often_data: &'static [&'static str],
}

impl Conventions {
    pub const NONE: Self = Self {
        headers: &[],
        project_files: &[],
        input_marks: &[],
        unit_test_marks: &[],
        computed_load_marks: &[],
        start_pattern: None,
        links_one_main: true,
        is_script: false,
        builds_every_source: false,
        is_auxiliary: false,
        loads_from_working_folder: false,
        often_data: &[],
    };
}

/// Ways to start sooner.
pub struct FastStart {
    pub shared_work: &'static [SharedWork],
    pub can_run_warm: bool,
    /// Warm runs take turns in one process, which cannot be made equal to a fresh one.
    pub shares_a_process: bool,
    /// `None` unless a warm run is sure to behave as a cold one. `built` holds what the build made.
    pub warm_plan: fn(&BuildPlan, built: &Path) -> Option<WarmPlan>,
}

impl FastStart {
    pub const NONE: Self =
        Self { shared_work: &[], can_run_warm: false, shares_a_process: false, warm_plan: |_, _| None };
}

/// Running under valgrind or a counter.
pub struct Instruments {
    /// Flags with which valgrind sees every allocation and its line. None where memory is managed.
    pub memcheck_flags: &'static [&'static str],
    /// Flags for line numbers, and those that add the language's run-time checks.
    pub debug_flags: [&'static str; 2],
    /// The share by which the same work's count of instructions may differ, as `docs/testing/regressions.md`
    /// measures it. The error says why the language's instructions are not counted.
    pub count_tolerance: Result<f64, &'static str>,
}

impl Instruments {
    pub const NONE: Self = Self {
        memcheck_flags: &[],
        debug_flags: ["", ""],
        count_tolerance: Err("it is not known how steady this language's counts are"),
    };
}
