//! How Go programs are found, built and run.

use std::path::{Path, PathBuf};

use super::project::{complete, outline};
use super::standard_library::STANDARD_LIBRARY;
use crate::lang::registry::BuiltIn;
use crate::lang::traits::conventions::Conventions;
use crate::lang::traits::language::Language;
use crate::lang::traits::optional::{FastStart, TreeReader};
use crate::model::language::LanguageSettings;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Grammar, Syntax};
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::{BuildFile, BuildPlan};
use crate::toolchain::probe::ask_path;
use crate::toolchain::shared_work::SharedWork;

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

    fn grammar(&self) -> Option<Grammar> {
        Some(tree_sitter_go::LANGUAGE.into())
    }

    fn complete_plan(&self, plan: &mut BuildPlan) {
        complete(plan, self.grammar());
    }

    fn sample(&self) -> Option<&'static str> {
        Some("package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"ok\\n\") }")
    }

    fn environment(&self) -> &'static [&'static str] {
        &["CGO_ENABLED=0", "GO111MODULE=off", "GOTOOLCHAIN=local"]
    }

    fn cost(&self) -> u8 {
        4
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            project_files: &["go.mod"],
            input_marks: &["Stdin", "fmt.Scan"],
            unit_test_marks: &["\"testing\""],
            links_one_main: false,
            ..Conventions::NONE
        }
    }

    fn tools(&self) -> &dyn ToolOwner {
        self
    }

    fn fast_start(&self) -> &dyn FastStart {
        self
    }

    fn tree_reader(&self) -> &dyn TreeReader {
        self
    }
}

impl ToolOwner for Go {
    fn owns_tool(&self, name: &str) -> bool {
        name == "go"
    }

    fn locate_tool(&self, _: &str, found: &Path) -> Option<PathBuf> {
        Some(ask_path(found, &["env", "GOROOT"])?.join("bin/go"))
    }

    /// Go ignores a module at the top of TMPDIR.
    fn prepare_own_build(&self, files: &mut Vec<BuildFile>) -> Option<&'static str> {
        files
            .iter()
            .any(|file| Path::new(&file.name).ends_with("go.mod"))
            .then_some(r#"mkdir -p .cache; export GO111MODULE=on GOPROXY=off TMPDIR="$HOME/.cache""#)
    }

    fn version_flag(&self) -> &'static str {
        "version"
    }
}

impl FastStart for Go {
    fn shared_work(&self) -> &'static [SharedWork] {
        &[STANDARD_LIBRARY]
    }
}

impl TreeReader for Go {
    fn outline(&self, name: &str, syntax: &Syntax) -> Outline {
        outline(name, syntax)
    }
}
