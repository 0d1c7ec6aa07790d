//! C#, on Mono.

use std::path::PathBuf;

use super::registry::BuiltIn;
use super::traits::hints::{HintTable, Hints};
use super::traits::language::Language;
use crate::lang::traits::conventions::Conventions;
use crate::model::language::LanguageSettings;
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::BuildPlan;

pub struct CSharp;
inventory::submit!(BuiltIn(&CSharp));

impl Language for CSharp {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings::built_in(
            "csharp",
            "cs",
            "mcs -optimize+ -debug -warn:0 -langversion:latest -codepage:utf8 -define:ONLINE_JUDGE \
             -r:System.Numerics -out:{dir}/main.exe {sources}",
            "mono --debug {dir}/main.exe",
            "apt install mono-mcs libmono-system-numerics4.0-cil",
        )
    }

    fn sample(&self) -> Option<&'static str> {
        Some("class P { static void Main() { System.Console.WriteLine(\"ok\"); } }")
    }

    fn language_of(&self, name: &str, _: &str, own: &str) -> Option<String> {
        (!is_generated(name)).then(|| own.into())
    }

    fn compiles(&self, settings: &LanguageSettings, name: &str) -> bool {
        settings.has_extension_of(name) && !is_generated(name)
    }

    fn complete_plan(&self, plan: &mut BuildPlan) {
        if !plan.files.iter().any(|file| file.text().contains("Main")) {
            plan.likely_cause =
                Some("Mono has no top-level statements; put them in a class, in `static void Main()`".into());
        }
    }

    /// The sandbox refuses to set a thread's priority, and Mono would log that to standard output.
    fn environment(&self) -> &'static [&'static str] {
        &[
            "MONO_LOG_DEST=/dev/null",
            "MONO_DISABLE_SHARED_AREA=1",
            "MONO_DEBUG=no-gdb-backtrace",
            "LANG=C.UTF-8",
        ]
    }

    fn cost(&self) -> u8 {
        3
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            unit_test_marks: &["using NUnit", "using Xunit", "VisualStudio.TestTools"],
            start_pattern: Some(r"(?m)^[^/\n]*\b(void|int|Task|Task<int>)\s+Main\s*\("),
            builds_every_source: true,
            ..Conventions::NONE
        }
    }

    fn tools(&self) -> &dyn ToolOwner {
        self
    }
}

impl ToolOwner for CSharp {
    fn owns_tool(&self, name: &str) -> bool {
        ["mcs", "mono"].contains(&name)
    }

    /// Mono finds its native libraries through the configuration there.
    fn tool_reads(&self) -> Vec<PathBuf> {
        Vec::from_iter(Some(PathBuf::from("/etc/mono")).filter(|folder| folder.exists()))
    }
}

/// What `dotnet build` writes is for a newer compiler.
fn is_generated(name: &str) -> bool {
    name.split('/').any(|part| part == "obj")
}

impl Hints for CSharp {
    fn crash_hints(&self) -> HintTable {
        &[
            (
                r"System\.IndexOutOfRangeException",
                "an index is outside its array; the last one is `Length - 1`",
            ),
            (
                r"System\.FormatException",
                "text that is not one number was parsed as one; split a line that holds several",
            ),
        ]
    }

    fn out_of_heap_marks(&self) -> &'static [&'static str] {
        &["System.OutOfMemoryException"]
    }

    fn crash_marks(&self) -> &'static [&'static str] {
        &["[ERROR] FATAL UNHANDLED EXCEPTION"]
    }

    fn file_opening_marks(&self) -> &'static [&'static str] {
        &["new StreamReader(\"", "File.ReadAll"]
    }
}
