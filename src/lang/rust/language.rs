//! How Rust programs are found, built and run.

use std::path::{Path, PathBuf};

use crate::lang::asking::ask_path;
use crate::lang::language::Language;
use crate::lang::plan::BuildPlan;
use crate::lang::registry::BuiltIn;
use crate::lang::scanning::defining_main;
use crate::model::language::LanguageSettings;
use crate::model::source::SourceFile;

pub struct Rust;
inventory::submit!(BuiltIn(&Rust));

impl Language for Rust {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings::built_in(
            "rust",
            "rs",
            "rustc -O --edition 2021 --crate-name main -C strip=debuginfo --cfg ONLINE_JUDGE -o {exe} {main}",
            "{exe}",
            "rustup toolchain install stable",
        )
    }

    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(tree_sitter_rust::LANGUAGE.into())
    }

    fn sample(&self) -> Option<&'static str> {
        Some("//! Prints ok.\nfn main() { println!(\"ok\"); }\n")
    }

    fn starting_files<'a>(&self, files: &[&'a SourceFile]) -> Vec<&'a SourceFile> {
        defining_main(files)
    }

    fn cost(&self) -> u8 {
        1
    }

    fn owns_tool(&self, name: &str) -> bool {
        name == "rustc"
    }

    fn locate_tool(&self, _: &str, found: &Path) -> Option<PathBuf> {
        Some(ask_path(found, &["--print", "sysroot"])?.join("bin/rustc"))
    }

    fn compiler_needs<'a>(&self, _: &'a BuildPlan) -> Option<&'a str> {
        Some("cc")
    }
}
