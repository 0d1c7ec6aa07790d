//! Haskell, with GHC.

use std::path::PathBuf;

use super::traits::hints::Hints;
use super::traits::language::{Conventions, Language};
use crate::model::language::LanguageSettings;
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::BuildPlan;

pub const HASKELL: Language = Language {
    defaults: || {
        LanguageSettings::built_in(
            "haskell",
            "hs",
            "ghc -O2 -v0 -w -rtsopts=ignoreAll -outputdir .objects -o {exe} {sources}",
            "{exe}",
            "apt install ghc",
        )
    },
    sample: Some("main = putStrLn \"ok\""),
    complete_plan,
    // Its programs take the encoding of their input and output from the locale.
    environment: &["LANG=C.UTF-8"],
    cost: 3,
    conventions: Conventions {
        unit_test_marks: &["import Test."],
        start_pattern: Some(r"(?m)^main\s*(::|=)"),
        ..Conventions::NONE
    },
    tools: ToolOwner {
        owns_tool: |name| name == "ghc",
        // Debian keeps the list of installed libraries there.
        tool_reads: || Vec::from_iter(Some(PathBuf::from("/var/lib/ghc")).filter(|folder| folder.exists())),
        ..ToolOwner::NONE
    },
    hints: Hints {
        crash_hints: &[
            (
                "Prelude.read: no parse",
                "`read` was given text that is not one value of its type; split a line with `words` first",
            ),
            ("hGetLine: end of file", "it read a line after the input had ended"),
        ],
        out_of_heap_marks: &["program: out of memory", "program: Out of memory", "program: Heap exhausted"],
        file_opening_marks: &["readFile \""],
        ..Hints::NONE
    },
    ..Language::PLAIN
};

fn complete_plan(plan: &mut BuildPlan) {
    // GHC links a program only from a module called `Main`.
    let main = plan.files.iter().find(|file| file.name == plan.main);
    if let Some(module) = main.and_then(|file| module_name(&file.text())).filter(|name| name != "Main") {
        plan.add_source(".start.hs", &format!("import {module} (main)\n"));
    }
}

fn module_name(source: &str) -> Option<String> {
    let rest = source.lines().find_map(|line| line.strip_prefix("module "))?.trim_start();
    let name = rest.split(|c: char| !c.is_alphanumeric() && !"._'".contains(c)).next()?;
    name.starts_with(char::is_uppercase).then(|| name.into())
}
