//! How Go programs are found, built and run.

use std::path::Path;

use super::GRAMMAR;
use super::hints::HINTS;
use super::project::{complete, outline};
use crate::lang::traits::language::{Conventions, FastStart, Language};
use crate::model::language::LanguageSettings;
use crate::text::file_name;
use crate::toolchain::owner::{SharedWork, Stage, ToolOwner};
use crate::toolchain::plan::{BuildFile, BuildPlan, OUTPUT};
use crate::toolchain::tool::ask_path;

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

const CACHE: &str = "go-build";

/// Every version of Go has these. They bring in the runtime, which is most of the work.
const TYPICAL_IMPORTS: &str = r#"package main
import (
    _ "bufio"
    _ "bytes"
    _ "container/heap"
    _ "container/list"
    _ "fmt"
    _ "io/ioutil"
    _ "log"
    _ "math"
    _ "math/rand"
    _ "os"
    _ "sort"
    _ "strconv"
    _ "strings"
    _ "time"
)
func main() {}
"#;

/// Go must be able to write to its cache, so each build gets one of its own, filled with links.
const LINK_AND_BUILD: &str = r#"export GOCACHE="$HOME/.go-build"; cp -Rs "$0/." "$GOCACHE" && exec "$@""#;

pub const STANDARD_LIBRARY: SharedWork = SharedWork {
    stage: Stage::Compile,
    helps: is_go_build,
    is_most_of_a_build: true,
    source: TYPICAL_IMPORTS,
    command: |plan| {
        let script = format!(r#"GOCACHE="$HOME/{OUTPUT}/{CACHE}" exec "$@""#);
        Some([shell(&script, "sh"), plan.compile.clone()].concat())
    },
    made: CACHE,
    kept: CACHE,
    apply: |command, folder| drop(command.splice(..0, shell(LINK_AND_BUILD, &format!("{folder}/{CACHE}")))),
};

fn is_go_build(plan: &BuildPlan) -> bool {
    matches!(&plan.compile[..], [tool, verb, ..] if file_name(tool.as_ref()) == "go" && verb == "build")
}

fn shell(script: &str, name: &str) -> Vec<String> {
    ["/bin/sh", "-c", script, name].map(String::from).into()
}
