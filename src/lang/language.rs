//! What the judge asks of a language. The defaults suit a scripting language.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::call_driver::CallDriver;
use super::hints::Hints;
use super::outline::Outline;
use super::plan::{BuildFile, BuildPlan};
use super::scanning::as_text;
use super::syntax::Syntax;
use super::vocabulary::Vocabulary;
use crate::model::language::LanguageSettings;
use crate::model::source::SourceFile;
use crate::model::warm::WarmPlan;
use crate::text::stem;

pub trait Language: Hints + Sync {
    fn defaults(&self) -> LanguageSettings;

    /// A program that prints `ok`. If it fails, the toolchain is at fault and not a candidate.
    fn sample(&self) -> Option<&'static str>;

    // Finding a program.

    /// Answers every question about its sources.
    fn grammar(&self) -> Option<tree_sitter::Language> {
        None
    }

    /// Without it, rules cannot read its sources.
    fn vocabulary(&self) -> Option<&'static Vocabulary> {
        None
    }

    /// Flags with which valgrind sees every allocation and its line. None where memory is managed.
    fn memcheck_flags(&self) -> &'static [&'static str] {
        &[]
    }

    /// The share by which the same work's count of instructions may differ, as `docs/regressions.md`
    /// measures it. The error says why its instructions are not counted.
    fn count_tolerance(&self) -> Result<f64, &'static str> {
        Err("it is not known how steady this language's counts are")
    }

    /// The language of a file with one of this language's extensions. `None` where it is no program.
    fn language_of(&self, _file: &SourceFile, own: &str) -> Option<String> {
        Some(own.into())
    }

    /// The language that a legacy package means by this file, where that is not this one.
    fn legacy_package_code(&self, _file: &SourceFile) -> Option<&'static str> {
        None
    }

    /// Its files often lie beside other programs, so they make a program only where there is no other,
    /// and one with a `#!` line stays an executable.
    fn is_auxiliary(&self) -> bool {
        false
    }

    /// The extensions of files that its sources include.
    fn headers(&self) -> &'static [&'static str] {
        &[]
    }

    /// For a language with a grammar.
    fn outline(&self, _name: &str, _syntax: &Syntax) -> Outline {
        Outline::default()
    }

    /// For one without: a pattern that finds an entry point. Otherwise a file starts a program unless another names it.
    fn start_pattern(&self) -> Option<&'static str> {
        None
    }

    /// Whether two files with a `main` cannot be in one program.
    fn links_one_main(&self) -> bool {
        true
    }

    /// Whether files that the entry point does not lead to are left out of `{sources}`.
    fn builds_only_what_is_reached(&self) -> bool {
        false
    }

    /// The files in which its own tools describe a project.
    fn project_files(&self) -> &'static [&'static str] {
        &[]
    }

    /// Text that shows a source to read standard input.
    fn input_marks(&self) -> &'static [&'static str] {
        &[]
    }

    /// Text that shows a file to be a unit test.
    fn unit_test_marks(&self) -> &'static [&'static str] {
        &[]
    }

    // Building it.

    fn compiles(&self, settings: &LanguageSettings, name: &str) -> bool {
        settings.has_extension_of(name)
    }

    /// Most toolchains refuse a whole file for one comment in a legacy encoding.
    fn encode(&self, source: Vec<u8>) -> Vec<u8> {
        as_text(&source)
    }

    /// The name to build a source under, without its extension. Every lone source gets the same, so that
    /// copies share a build and `heapq.py` hides no module.
    fn file_stem(&self, file: &BuildFile, is_alone: bool) -> String {
        if is_alone { "main".into() } else { stem(&file.name) }
    }

    /// Changes the plan before the placeholders in its commands are filled in.
    fn complete_plan(&self, _plan: &mut BuildPlan) {}

    /// `None` where its functions cannot be called.
    fn call_driver(&self) -> Option<&'static dyn CallDriver> {
        None
    }

    fn environment(&self) -> &'static [&'static str] {
        &[]
    }

    /// A rough rank of how long its solutions take, from 0 to 4, so that slow ones start first.
    fn cost(&self) -> u8 {
        2
    }

    fn shared_work(&self) -> &'static [SharedWork] {
        &[]
    }

    /// `None` unless a warm run is sure to behave as a cold one. `built` holds what the build made.
    fn warm_plan(&self, _plan: &BuildPlan, _built: &Path) -> Option<WarmPlan> {
        None
    }

    // Its toolchain. These are asked of the language that owns a tool, whichever language uses it.

    fn owns_tool(&self, _name: &str) -> bool {
        false
    }

    /// The real program behind what may be a version manager's shim.
    fn locate_tool(&self, _name: &str, found: &Path) -> Option<PathBuf> {
        Some(found.into())
    }

    fn version_flag(&self) -> &'static str {
        "--version"
    }

    /// What its tools read outside their prefix.
    fn tool_reads(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Changes a plan whose `run` command starts with one of its tools, once the compiler is found.
    fn adapt_runtime(&self, _plan: &mut BuildPlan) {}

    /// A tool that its compiler starts.
    fn compiler_needs<'a>(&self, _plan: &'a BuildPlan) -> Option<&'a str> {
        None
    }

    /// Whether its programs may load libraries that came with the compiler.
    fn loads_compiler_libraries(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Stage {
    Compile,
    Run,
}

/// A file or folder that speeds up many builds or runs. It is made by building `source`, never a candidate's code.
pub struct SharedWork {
    pub stage: Stage,
    pub helps: fn(&BuildPlan) -> bool,
    /// A build without it does the same work itself. So a single one repays the making, and all wait for it.
    pub is_most_of_a_build: bool,
    pub source: &'static str,
    /// The command that makes it, from the plan of `source`.
    pub command: fn(&BuildPlan) -> Option<Vec<String>>,
    /// Its name as that command leaves it, and as it is kept.
    pub made: &'static str,
    pub kept: &'static str,
    /// Makes a command use it, given the folder that it is kept in.
    pub apply: fn(&mut Vec<String>, &str),
}
