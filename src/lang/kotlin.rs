//! Kotlin.

use std::path::{Path, PathBuf};

use super::java::{JAVA, JVM};
use super::traits::hints::Hints;
use super::traits::language::{Conventions, Language};
use crate::model::language::LanguageSettings;
use crate::toolchain::owner::ToolOwner;

pub const KOTLIN: Language = Language {
    defaults: || {
        LanguageSettings::built_in(
            "kotlin",
            "kt",
            "kotlinc {sources} -include-runtime -d {dir}/main.jar",
            &format!("{JVM} -jar {{dir}}/main.jar"),
            "apt install kotlin",
        )
    },
    sample: Some("fun main(args: Array<String>) { if (args.size == 0) println(\"ok\") }"),
    cost: 4,
    conventions: Conventions {
        start_pattern: Some(r"(?m)^[^/*\n]*\bfun\s+main\s*\("),
        builds_every_source: true,
        ..Conventions::NONE
    },
    tools: ToolOwner {
        owns_tool: |name| name == "kotlinc",
        locate_tool,
        version_flag: "-version",
        compiler_needs: |plan| {
            plan.run.first().map(String::as_str).filter(|runtime| !runtime.starts_with("{dir}"))
        },
        ..ToolOwner::NONE
    },
    hints: Hints {
        crash_hints: JAVA.hints.crash_hints,
        own_frames: JAVA.hints.own_frames,
        out_of_heap_marks: JAVA.hints.out_of_heap_marks,
        file_opening_marks: JAVA.hints.file_opening_marks,
        ..Hints::NONE
    },
    ..Language::PLAIN
};

/// conda's `kotlinc` is a line for an activated shell, which passes on to the real one.
fn locate_tool(name: &str, found: &Path) -> Option<PathBuf> {
    let real = found.with_file_name("../libexec/kotlin/bin").join(name);
    Some(if real.is_file() { real } else { found.into() })
}
