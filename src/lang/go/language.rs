//! How Go programs are found, built and run.

use std::path::{Path, PathBuf};

use crate::lang::asking::ask_path;
use crate::lang::language::Language;
use crate::lang::registry::BuiltIn;
use crate::lang::scanning::defining_main;
use crate::model::language::LanguageSettings;
use crate::model::source::SourceFile;

pub struct Go;
inventory::submit!(BuiltIn(&Go));

impl Language for Go {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings::built_in(
            "go",
            "go",
            "go build -tags ONLINE_JUDGE -o {exe} {sources}",
            "{exe}",
            "apt install golang-go",
        )
    }

    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(tree_sitter_go::LANGUAGE.into())
    }

    fn sample(&self) -> Option<&'static str> {
        Some("package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"ok\\n\") }")
    }

    fn starting_files<'a>(&self, files: &[&'a SourceFile]) -> Vec<&'a SourceFile> {
        defining_main(files)
    }

    fn clashes(&self, _: &SourceFile, starts_a_program: bool) -> bool {
        starts_a_program
    }

    fn unit_test_marks(&self) -> &'static [&'static str] {
        &["\"testing\""]
    }

    fn environment(&self) -> &'static [&'static str] {
        &["CGO_ENABLED=0", "GO111MODULE=off", "GOTOOLCHAIN=local"]
    }

    fn cost(&self) -> u8 {
        4
    }

    fn owns_tool(&self, name: &str) -> bool {
        name == "go"
    }

    fn locate_tool(&self, _: &str, found: &Path) -> Option<PathBuf> {
        Some(ask_path(found, &["env", "GOROOT"])?.join("bin/go"))
    }

    fn version_flag(&self) -> &'static str {
        "version"
    }
}
