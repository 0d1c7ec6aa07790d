//! How C++ programs are found, built and run.

use super::GRAMMAR;
use super::calls::CppCalls;
use super::hints::HINTS;
use crate::lang::c::{C, HEADERS, find_headers};
use crate::lang::traits::language::{Conventions, FastStart, Language};
use crate::model::language::LanguageSettings;
use crate::syntax::tree::{Syntax, children};
use crate::text::{extension, file_name};
use crate::toolchain::owner::{SharedWork, Stage};
use crate::toolchain::plan::{BuildPlan, insert_flags};

pub const CPP: Language = Language {
    defaults: || {
        LanguageSettings::built_in(
            "cpp",
            "cpp cc cxx c++",
            "g++ -O2 -std=gnu++17 -pipe -DONLINE_JUDGE -pthread -o {exe} {sources}",
            "{exe}",
            "apt install g++",
        )
    },
    grammar: Some(GRAMMAR),
    complete_plan: |plan| find_headers(plan, GRAMMAR),
    call_driver: Some(&CppCalls),
    sample: Some("#include <cstdio>\nint main() { return std::puts(\"ok\") < 0; }\n"),
    encode: C.encode,
    compiles: |settings, name| settings.has_extension_of(name) || extension(name) == "c",
    cost: 1,
    conventions: Conventions {
        headers: HEADERS,
        input_marks: &["cin", "scanf", "getchar", "stdin"],
        unit_test_marks: &["gtest"],
        ..Conventions::NONE
    },
    outline: C.outline,
    tools: C.tools,
    fast_start: FastStart { shared_work: &[PRECOMPILED_HEADER], ..FastStart::NONE },
    instruments: C.instruments,
    hints: HINTS,
    ..Language::PLAIN
};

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
        && GRAMMAR.parse(&source).and_then(first) == Some(true)
        && source.split("stdc++").next().is_some_and(|before| !before.contains('\\'))
}
