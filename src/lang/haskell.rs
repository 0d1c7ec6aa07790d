//! Haskell, with GHC.

use std::path::PathBuf;

use super::registry::BuiltIn;
use super::traits::hints::{HintTable, Hints};
use super::traits::language::Language;
use crate::lang::traits::conventions::Conventions;
use crate::model::language::LanguageSettings;
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::{BuildFile, BuildPlan};

pub struct Haskell;
inventory::submit!(BuiltIn(&Haskell));

impl Language for Haskell {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings::built_in(
            "haskell",
            "hs",
            "ghc -O2 -v0 -w -rtsopts=ignoreAll -outputdir .objects -o {exe} {sources}",
            "{exe}",
            "apt install ghc",
        )
    }

    fn sample(&self) -> Option<&'static str> {
        Some("main = putStrLn \"ok\"")
    }

    fn complete_plan(&self, plan: &mut BuildPlan) {
        // GHC links a program only from a module called `Main`.
        let main = plan.files.iter().find(|file| file.name == plan.main);
        if let Some(module) = main.and_then(|file| module_name(&file.text())).filter(|name| name != "Main") {
            let (name, text) = (".start.hs".to_owned(), format!("import {module} (main)\n"));
            plan.sources.push(name.clone());
            plan.files.push(BuildFile { name, bytes: text.into() });
        }
    }

    /// Its programs take the encoding of their input and output from the locale.
    fn environment(&self) -> &'static [&'static str] {
        &["LANG=C.UTF-8"]
    }

    fn cost(&self) -> u8 {
        3
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            unit_test_marks: &["import Test."],
            start_pattern: Some(r"(?m)^main\s*(::|=)"),
            ..Conventions::NONE
        }
    }

    fn tools(&self) -> &dyn ToolOwner {
        self
    }
}

impl ToolOwner for Haskell {
    fn owns_tool(&self, name: &str) -> bool {
        name == "ghc"
    }

    /// Debian keeps the list of installed libraries there.
    fn tool_reads(&self) -> Vec<PathBuf> {
        Vec::from_iter(Some(PathBuf::from("/var/lib/ghc")).filter(|folder| folder.exists()))
    }
}

fn module_name(source: &str) -> Option<String> {
    let rest = source.lines().find_map(|line| line.strip_prefix("module "))?.trim_start();
    let name = rest.split(|c: char| !c.is_alphanumeric() && !"._'".contains(c)).next()?;
    name.starts_with(char::is_uppercase).then(|| name.into())
}

impl Hints for Haskell {
    fn crash_hints(&self) -> HintTable {
        &[
            (
                "Prelude.read: no parse",
                "`read` was given text that is not one value of its type; split a line with `words` first",
            ),
            ("hGetLine: end of file", "it read a line after the input had ended"),
        ]
    }

    fn out_of_heap_marks(&self) -> &'static [&'static str] {
        &["program: out of memory", "program: Out of memory", "program: Heap exhausted"]
    }

    fn file_opening_marks(&self) -> &'static [&'static str] {
        &["readFile \""]
    }
}
