//! Rust.

use std::path::{Path, PathBuf};

use super::asking::ask_path;
use super::language::Language;
use super::plan::BuildPlan;
use super::registry::BuiltIn;
use super::scanning::defining_main;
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

    fn file_opening_marks(&self) -> &'static [&'static str] {
        &["File::open", "File::create"]
    }
}
