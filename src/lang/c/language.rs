//! How C programs are found, built and run.

use super::GRAMMAR;
use super::calls::CCalls;
use super::hints::HINTS;
use super::project::{HEADERS, find_headers, outline};
use crate::lang::traits::language::{Conventions, Instruments, Language};
use crate::model::language::LanguageSettings;
use crate::toolchain::owner::ToolOwner;

pub const C: Language = Language {
    defaults: || {
        LanguageSettings::built_in(
            "c",
            "c",
            "gcc -O2 -std=gnu17 -pipe -DONLINE_JUDGE -o {exe} {sources} -lm -pthread",
            "{exe}",
            "apt install gcc",
        )
    },
    grammar: Some(GRAMMAR),
    complete_plan: |plan| find_headers(plan, GRAMMAR),
    call_driver: Some(&CCalls),
    sample: Some("#include <stdio.h>\nint main(void) { return puts(\"ok\") < 0; }\n"),
    // `.C` is C++ by Unix custom and C as Windows saves it, so the text decides.
    language_of: |name, text, own| {
        Some(if name.ends_with(".C") && looks_like_cpp(text) { "cpp" } else { own }.into())
    },
    encode: without_false_continuations,
    cost: 0,
    conventions: Conventions {
        headers: HEADERS,
        project_files: &["Makefile", "CMakeLists.txt"],
        input_marks: &["scanf", "getchar", "stdin", "gets("],
        ..Conventions::NONE
    },
    outline,
    tools: ToolOwner { loads_compiler_libraries: true, ..ToolOwner::NONE },
    instruments: Instruments {
        memcheck_flags: &["-O0", "-gdwarf-4", "-Wno-error"],
        debug_flags: [
            "-g",
            "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS",
        ],
        count_tolerance: Ok(0.01),
    },
    hints: HINTS,
    ..Language::PLAIN
};

fn looks_like_cpp(source: &str) -> bool {
    ["<iostream>", "<bits/stdc++.h>", "<cstdio>", "<vector>", "using namespace", "std::"]
        .iter()
        .any(|mark| source.contains(mark))
}

/// In Shift JIS, Big5 and GBK a character can end in the byte of a backslash. Last in a `//` comment,
/// it would silently make the next line a comment too.
fn without_false_continuations(mut bytes: Vec<u8>) -> Vec<u8> {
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
