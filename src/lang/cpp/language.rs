//! How C++ programs are found, built and run.

use crate::lang::c::{HEADERS, leave_out_included, without_false_continuations};
use crate::lang::language::{Language, SharedWork, Stage};
use crate::lang::lexer::{Comments, tokens};
use crate::lang::plan::{BuildPlan, insert_flags};
use crate::lang::registry::BuiltIn;
use crate::lang::scanning::defining_main;
use crate::model::language::LanguageSettings;
use crate::model::source::SourceFile;
use crate::text::{extension, file_name};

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

    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(tree_sitter_cpp::LANGUAGE.into())
    }

    fn sample(&self) -> Option<&'static str> {
        Some("#include <cstdio>\nint main() { return std::puts(\"ok\") < 0; }\n")
    }

    fn headers(&self) -> &'static [&'static str] {
        HEADERS
    }

    fn starting_files<'a>(&self, files: &[&'a SourceFile]) -> Vec<&'a SourceFile> {
        defining_main(files)
    }

    fn clashes(&self, _: &SourceFile, starts_a_program: bool) -> bool {
        starts_a_program
    }

    fn encode(&self, source: Vec<u8>) -> Vec<u8> {
        without_false_continuations(source)
    }

    fn complete_plan(&self, plan: &mut BuildPlan, _: Option<&str>) {
        leave_out_included(plan);
    }

    fn loads_compiler_libraries(&self) -> bool {
        true
    }

    fn unit_test_marks(&self) -> &'static [&'static str] {
        &["gtest"]
    }

    fn compiles(&self, settings: &LanguageSettings, name: &str) -> bool {
        settings.has_extension_of(name) || extension(name) == "c"
    }

    fn cost(&self) -> u8 {
        1
    }

    fn shared_work(&self) -> &'static [SharedWork] {
        &[PRECOMPILED_HEADER]
    }
}

const HEADER: &str = "#include <bits/stdc++.h>";

const PRECOMPILED_HEADER: SharedWork = SharedWork {
    stage: Stage::Compile,
    helps: starts_with_the_header,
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
    let start: String = tokens(&source, Comments::Slashes).iter().take(11).map(|token| token.text).collect();
    compiler.contains("g++")
        && !compiler.contains("clang")
        && start == HEADER.replace(' ', "")
        && source.split("stdc++").next().is_some_and(|before| !before.contains('\\'))
}
