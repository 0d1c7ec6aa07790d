//! C#, on Mono.

use std::path::PathBuf;

use super::traits::hints::Hints;
use super::traits::language::{Conventions, Language};
use crate::model::language::LanguageSettings;
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::BuildPlan;

pub const CSHARP: Language = Language {
    defaults: || {
        LanguageSettings::built_in(
            "csharp",
            "cs",
            "mcs -optimize+ -debug -warn:0 -langversion:latest -codepage:utf8 -define:ONLINE_JUDGE \
             -r:System.Numerics -out:{dir}/main.exe {sources}",
            "mono --debug {dir}/main.exe",
            "apt install mono-mcs libmono-system-numerics4.0-cil",
        )
    },
    sample: Some("class P { static void Main() { System.Console.WriteLine(\"ok\"); } }"),
    language_of: |name, _, own| (!is_generated(name)).then(|| own.into()),
    compiles: |settings, name| settings.has_extension_of(name) && !is_generated(name),
    complete_plan,
    // The sandbox refuses to set a thread's priority, and Mono would log that to standard output.
    environment: &[
        "MONO_LOG_DEST=/dev/null",
        "MONO_DISABLE_SHARED_AREA=1",
        "MONO_DEBUG=no-gdb-backtrace",
        "LANG=C.UTF-8",
    ],
    cost: 3,
    conventions: Conventions {
        unit_test_marks: &["using NUnit", "using Xunit", "VisualStudio.TestTools"],
        start_pattern: Some(r"(?m)^[^/\n]*\b(void|int|Task|Task<int>)\s+Main\s*\("),
        builds_every_source: true,
        ..Conventions::NONE
    },
    tools: ToolOwner {
        owns_tool: |name| ["mcs", "mono"].contains(&name),
        // Mono finds its native libraries through the configuration there.
        tool_reads: || Vec::from_iter(Some(PathBuf::from("/etc/mono")).filter(|folder| folder.exists())),
        ..ToolOwner::NONE
    },
    hints: Hints {
        crash_hints: &[
            (
                r"System\.IndexOutOfRangeException",
                "an index is outside its array; the last one is `Length - 1`",
            ),
            (
                r"System\.FormatException",
                "text that is not one number was parsed as one; split a line that holds several",
            ),
        ],
        out_of_heap_marks: &["System.OutOfMemoryException"],
        crash_marks: &["[ERROR] FATAL UNHANDLED EXCEPTION"],
        file_opening_marks: &["new StreamReader(\"", "File.ReadAll"],
        ..Hints::NONE
    },
    ..Language::PLAIN
};

fn complete_plan(plan: &mut BuildPlan) {
    if !plan.files.iter().any(|file| file.text().contains("Main")) {
        plan.diagnosis.likely_cause =
            Some("Mono has no top-level statements; put them in a class, in `static void Main()`".into());
    }
}

/// What `dotnet build` writes is for a newer compiler.
fn is_generated(name: &str) -> bool {
    name.split('/').any(|part| part == "obj")
}
