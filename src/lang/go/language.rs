//! How Go programs are found, built and run.

use std::path::Path;

use super::GRAMMAR;
use super::hints::HINTS;
use super::project::{complete, outline};
use super::standard_library::STANDARD_LIBRARY;
use crate::lang::traits::language::{Conventions, FastStart, Language};
use crate::model::language::LanguageSettings;
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::BuildFile;
use crate::toolchain::probe::ask_path;

pub const GO: Language = Language {
    defaults: || {
        LanguageSettings::built_in(
            "go",
            "go",
            "go build -tags ONLINE_JUDGE -o {exe} {sources}",
            "{exe}",
            "apt install golang-go",
        )
    },
    grammar: Some(GRAMMAR),
    complete_plan: complete,
    sample: Some("package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"ok\\n\") }"),
    environment: &["CGO_ENABLED=0", "GO111MODULE=off", "GOTOOLCHAIN=local"],
    cost: 4,
    conventions: Conventions {
        project_files: &["go.mod"],
        input_marks: &["Stdin", "fmt.Scan"],
        unit_test_marks: &["\"testing\""],
        links_one_main: false,
        ..Conventions::NONE
    },
    outline,
    tools: ToolOwner {
        owns_tool: |name| name == "go",
        locate_tool: |_, found| Some(ask_path(found, &["env", "GOROOT"])?.join("bin/go")),
        prepare_own_build: |files| module_exports(files),
        version_flag: "version",
        ..ToolOwner::NONE
    },
    fast_start: FastStart { shared_work: &[STANDARD_LIBRARY], ..FastStart::NONE },
    hints: HINTS,
    ..Language::PLAIN
};

/// Go ignores a module at the top of TMPDIR.
fn module_exports(files: &[BuildFile]) -> Option<&'static str> {
    files
        .iter()
        .any(|file| Path::new(&file.name).ends_with("go.mod"))
        .then_some(r#"mkdir -p .cache; export GO111MODULE=on GOPROXY=off TMPDIR="$HOME/.cache""#)
}
