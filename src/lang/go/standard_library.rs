//! A build cache of the commonly imported packages. Go 1.20 and later ship them only as source.

use crate::text::file_name;
use crate::toolchain::plan::{BuildPlan, OUTPUT};
use crate::toolchain::shared_work::{SharedWork, Stage};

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
