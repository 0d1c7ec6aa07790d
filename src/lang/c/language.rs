//! How C programs are found, built and run.

use super::calls::CCalls;
use super::project::{HEADERS, find_headers, outline};
use crate::lang::registry::BuiltIn;
use crate::lang::traits::call_driver::CallDriver;
use crate::lang::traits::conventions::Conventions;
use crate::lang::traits::language::Language;
use crate::lang::traits::optional::{Instruments, TreeReader};
use crate::model::language::LanguageSettings;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Grammar, Syntax};
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::BuildPlan;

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

    fn grammar(&self) -> Option<Grammar> {
        Some(tree_sitter_c::LANGUAGE.into())
    }

    fn complete_plan(&self, plan: &mut BuildPlan) {
        find_headers(plan, self.grammar());
    }

    fn call_driver(&self) -> Option<&'static dyn CallDriver> {
        Some(&CCalls)
    }

    fn sample(&self) -> Option<&'static str> {
        Some("#include <stdio.h>\nint main(void) { return puts(\"ok\") < 0; }\n")
    }

    /// `.C` is C++ by Unix custom and C as Windows saves it, so the text decides.
    fn language_of(&self, name: &str, text: &str, own: &str) -> Option<String> {
        Some(if name.ends_with(".C") && looks_like_cpp(text) { "cpp" } else { own }.into())
    }

    fn encode(&self, source: Vec<u8>) -> Vec<u8> {
        without_false_continuations(source)
    }

    fn cost(&self) -> u8 {
        0
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            headers: HEADERS,
            project_files: &["Makefile", "CMakeLists.txt"],
            input_marks: &["scanf", "getchar", "stdin", "gets("],
            ..Conventions::NONE
        }
    }

    fn tools(&self) -> &dyn ToolOwner {
        self
    }

    fn instruments(&self) -> &dyn Instruments {
        self
    }

    fn tree_reader(&self) -> &dyn TreeReader {
        self
    }
}

impl ToolOwner for C {
    fn loads_compiler_libraries(&self) -> bool {
        true
    }
}

impl Instruments for C {
    fn memcheck_flags(&self) -> &'static [&'static str] {
        &["-O0", "-gdwarf-4", "-Wno-error"]
    }

    fn debug_flags(&self) -> [&'static str; 2] {
        DEBUG_FLAGS
    }

    fn count_tolerance(&self) -> Result<f64, &'static str> {
        Ok(0.01)
    }
}

impl TreeReader for C {
    fn outline(&self, name: &str, syntax: &Syntax) -> Outline {
        outline(name, syntax)
    }
}

pub const DEBUG_FLAGS: [&str; 2] =
    ["-g", "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"];

pub fn looks_like_cpp(source: &str) -> bool {
    ["<iostream>", "<bits/stdc++.h>", "<cstdio>", "<vector>", "using namespace", "std::"]
        .iter()
        .any(|mark| source.contains(mark))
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
