//! How Go programs are found, built and run.

use std::path::{Path, PathBuf};

use super::project::{complete, outline};
use super::standard_library::STANDARD_LIBRARY;
use crate::lang::asking::ask_path;
use crate::lang::language::{Language, SharedWork};
use crate::lang::outline::Outline;
use crate::lang::plan::BuildPlan;
use crate::lang::registry::BuiltIn;
use crate::lang::syntax::Syntax;
use crate::model::language::LanguageSettings;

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

    fn outline(&self, name: &str, syntax: &Syntax) -> Outline {
        outline(name, syntax)
    }

    fn builds_only_what_is_reached(&self) -> bool {
        true
    }

    fn links_one_main(&self) -> bool {
        false
    }

    fn project_files(&self) -> &'static [&'static str] {
        &["go.mod"]
    }

    fn input_marks(&self) -> &'static [&'static str] {
        &["Stdin", "fmt.Scan"]
    }

    fn complete_plan(&self, plan: &mut BuildPlan) {
        complete(plan, self.grammar());
    }

    fn sample(&self) -> Option<&'static str> {
        Some("package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"ok\\n\") }")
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

    fn shared_work(&self) -> &'static [SharedWork] {
        &[STANDARD_LIBRARY]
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
