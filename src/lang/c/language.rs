//! How C programs are found, built and run.

use std::collections::HashSet;

use crate::lang::language::Language;
use crate::lang::lexer::{Comments, tokens};
use crate::lang::plan::BuildPlan;
use crate::lang::registry::BuiltIn;
use crate::lang::scanning::{defining_main, read};
use crate::model::language::LanguageSettings;
use crate::model::source::SourceFile;
use crate::text::file_name;

pub struct C;
inventory::submit!(BuiltIn(&C));

impl Language for C {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings::built_in(
            "c",
            "c",
            "gcc -O2 -std=gnu17 -pipe -DONLINE_JUDGE -o {exe} {sources} -lm -pthread",
            "{exe}",
            "apt install gcc",
        )
    }

    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(tree_sitter_c::LANGUAGE.into())
    }

    fn sample(&self) -> Option<&'static str> {
        Some("#include <stdio.h>\nint main(void) { return puts(\"ok\") < 0; }\n")
    }

    /// `.C` is C++ by Unix custom and C as Windows saves it, so the text decides.
    fn language_of(&self, file: &SourceFile, own: &str) -> Option<String> {
        Some(if file.name.ends_with(".C") && looks_like_cpp(&read(file)) { "cpp" } else { own }.into())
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

    fn cost(&self) -> u8 {
        0
    }
}

pub const HEADERS: &[&str] = &["h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc", "tpp"];

pub fn looks_like_cpp(source: &str) -> bool {
    ["<iostream>", "<bits/stdc++.h>", "<cstdio>", "<vector>", "using namespace", "std::"]
        .iter()
        .any(|mark| source.contains(mark))
}

/// The last part of each path in a C or C++ `#include "path"`.
fn included_names(source: &str) -> Vec<String> {
    let tokens = tokens(source, Comments::Slashes);
    let paths = tokens.windows(3).filter(|three| three[0].text == "#" && three[1].text == "include");
    paths.filter_map(|three| three[2].text.trim_matches('"').rsplit('/').next()).map(str::to_owned).collect()
}

/// A source that another includes would be defined twice if it were also compiled alone.
pub fn leave_out_included(plan: &mut BuildPlan) {
    if plan.files.len() > 1 {
        let included =
            HashSet::<String>::from_iter(plan.files.iter().flat_map(|file| included_names(&file.text())));
        plan.sources.retain(|name| *name == plan.main || !included.contains(&file_name(name.as_ref())));
    }
}

/// In Shift JIS, Big5 and GBK a character can end in the byte of a backslash. Last in a `//` comment,
/// it would silently make the next line a comment too.
pub fn without_false_continuations(mut bytes: Vec<u8>) -> Vec<u8> {
    for line in bytes.split_mut(|&byte| byte == b'\n') {
        let length = line.trim_ascii_end().len();
        if matches!(line[..length], [.., 0x81..=0xfe, b'\\'])
            && str::from_utf8(line).is_err()
            && line.windows(2).any(|two| two == b"//")
        {
            line[length - 1] = b'?';
        }
    }
    bytes
}
