//! Kotlin.

use std::path::{Path, PathBuf};

use super::java::{JVM, Java};
use super::registry::BuiltIn;
use super::traits::hints::{HintTable, Hints};
use super::traits::language::Language;
use crate::lang::traits::conventions::Conventions;
use crate::model::language::LanguageSettings;
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::BuildPlan;

pub struct Kotlin;
inventory::submit!(BuiltIn(&Kotlin));

impl Language for Kotlin {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings::built_in(
            "kotlin",
            "kt",
            "kotlinc {sources} -include-runtime -d {dir}/main.jar",
            &format!("{JVM} -jar {{dir}}/main.jar"),
            "apt install kotlin",
        )
    }

    fn sample(&self) -> Option<&'static str> {
        Some("fun main(args: Array<String>) { if (args.size == 0) println(\"ok\") }")
    }

    fn cost(&self) -> u8 {
        4
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            start_pattern: Some(r"(?m)^[^/*\n]*\bfun\s+main\s*\("),
            builds_every_source: true,
            ..Conventions::NONE
        }
    }

    fn tools(&self) -> &dyn ToolOwner {
        self
    }
}

impl ToolOwner for Kotlin {
    fn owns_tool(&self, name: &str) -> bool {
        name == "kotlinc"
    }

    /// conda's `kotlinc` is a line for an activated shell, which passes on to the real one.
    fn locate_tool(&self, name: &str, found: &Path) -> Option<PathBuf> {
        let real = found.with_file_name("../libexec/kotlin/bin").join(name);
        Some(if real.is_file() { real } else { found.into() })
    }

    fn version_flag(&self) -> &'static str {
        "-version"
    }

    fn compiler_needs<'a>(&self, plan: &'a BuildPlan) -> Option<&'a str> {
        plan.run.first().map(String::as_str).filter(|runtime| !runtime.starts_with("{dir}"))
    }
}

impl Hints for Kotlin {
    fn crash_hints(&self) -> HintTable {
        Java.crash_hints()
    }

    fn own_frames(&self, text: &str) -> String {
        Java.own_frames(text)
    }

    fn out_of_heap_marks(&self) -> &'static [&'static str] {
        Java.out_of_heap_marks()
    }

    fn file_opening_marks(&self) -> &'static [&'static str] {
        Java.file_opening_marks()
    }
}
