//! How C++ programs are found, built and run.

use super::calls::CppCalls;
use crate::lang::c::{HEADERS, find_headers, outline, without_false_continuations};
use crate::lang::registry::BuiltIn;
use crate::lang::traits::call_driver::CallDriver;
use crate::lang::traits::conventions::Conventions;
use crate::lang::traits::language::Language;
use crate::lang::traits::optional::{FastStart, Instruments, TreeReader};
use crate::model::language::LanguageSettings;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Grammar, Syntax, children};
use crate::text::{extension, file_name};
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::{BuildPlan, insert_flags};
use crate::toolchain::shared_work::{SharedWork, Stage};

pub struct Cpp;
inventory::submit!(BuiltIn(&Cpp));

impl Language for Cpp {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings::built_in(
            "cpp",
            "cpp cc cxx c++",
            "g++ -O2 -std=gnu++17 -pipe -DONLINE_JUDGE -pthread -o {exe} {sources}",
            "{exe}",
            "apt install g++",
        )
    }

    fn grammar(&self) -> Option<Grammar> {
        Some(tree_sitter_cpp::LANGUAGE.into())
    }

    fn complete_plan(&self, plan: &mut BuildPlan) {
        find_headers(plan, self.grammar());
    }

    fn call_driver(&self) -> Option<&'static dyn CallDriver> {
        Some(&CppCalls)
    }

    fn sample(&self) -> Option<&'static str> {
        Some("#include <cstdio>\nint main() { return std::puts(\"ok\") < 0; }\n")
    }

    fn encode(&self, source: Vec<u8>) -> Vec<u8> {
        without_false_continuations(source)
    }

    fn compiles(&self, settings: &LanguageSettings, name: &str) -> bool {
        settings.has_extension_of(name) || extension(name) == "c"
    }

    fn cost(&self) -> u8 {
        1
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            headers: HEADERS,
            input_marks: &["cin", "scanf", "getchar", "stdin"],
            unit_test_marks: &["gtest"],
            ..Conventions::NONE
        }
    }

    fn tools(&self) -> &dyn ToolOwner {
        self
    }

    fn fast_start(&self) -> &dyn FastStart {
        self
    }

    fn instruments(&self) -> &dyn Instruments {
        self
    }

    fn tree_reader(&self) -> &dyn TreeReader {
        self
    }
}

impl ToolOwner for Cpp {
    fn loads_compiler_libraries(&self) -> bool {
        true
    }
}

impl FastStart for Cpp {
    fn shared_work(&self) -> &'static [SharedWork] {
        &[PRECOMPILED_HEADER]
    }
}

impl Instruments for Cpp {
    fn memcheck_flags(&self) -> &'static [&'static str] {
        &["-O0", "-gdwarf-4", "-Wno-error"]
    }

    fn debug_flags(&self) -> [&'static str; 2] {
        crate::lang::c::DEBUG_FLAGS
    }

    fn count_tolerance(&self) -> Result<f64, &'static str> {
        Ok(0.01)
    }
}

impl TreeReader for Cpp {
    fn outline(&self, name: &str, syntax: &Syntax) -> Outline {
        outline(name, syntax)
    }
}

const HEADER: &str = "#include <bits/stdc++.h>";

const PRECOMPILED_HEADER: SharedWork = SharedWork {
    stage: Stage::Compile,
    helps: starts_with_the_header,
    is_most_of_a_build: false,
    source: HEADER,
    command: |plan| {
        let mut command = plan.compile.clone();
        insert_flags(&mut command, ["-c", "-x", "c++-header"]);
        Some(command)
    },
    made: "program",
    kept: "bits/stdc++.h.gch",
    apply: |command, folder| command.push(format!("-I{folder}")),
};

/// Only a header that comes first means the same precompiled; anything before it could change it.
fn starts_with_the_header(plan: &BuildPlan) -> bool {
    let (Some(compiler), [file]) = (plan.compile.first(), &plan.files[..]) else { return false };
    let (compiler, source) = (file_name(compiler.as_ref()), file.text());
    let first = |syntax: Syntax| {
        children(syntax.root())
            .into_iter()
            .find(|node| node.kind() != "comment")
            .map(|node| syntax.field(node, "path") == "<bits/stdc++.h>")
    };
    compiler.contains("g++")
        && !compiler.contains("clang")
        && source.contains("stdc++")
        && Syntax::parse(Cpp.grammar(), &source).and_then(first) == Some(true)
        && source.split("stdc++").next().is_some_and(|before| !before.contains('\\'))
}
