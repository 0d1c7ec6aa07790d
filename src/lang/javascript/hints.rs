//! Why JavaScript programs fail.

use super::language::JavaScript;
use crate::lang::traits::hints::{
    ENDLESS_RECURSION, HintTable, Hints, MISSING_MODULE, NO_SUCH_FILE, as_compiled, position, without_lines,
};

impl Hints for JavaScript {
    fn out_of_heap_marks(&self) -> &'static [&'static str] {
        &["JavaScript heap out of memory", "Fatal javascript OOM", "Fatal JavaScript out of memory"]
    }

    fn crash_marks(&self) -> &'static [&'static str] {
        &["Node.js v"]
    }

    fn load_failure_marks(&self) -> &'static [&'static str] {
        &["Cannot find module", "SyntaxError"]
    }

    fn file_opening_marks(&self) -> &'static [&'static str] {
        &["FileSync(\"", "FileSync('"]
    }

    fn crash_hints(&self) -> HintTable {
        &[
            (r"Cannot find (module|package) ", MISSING_MODULE),
            (
                r"ReferenceError: (prompt|alert|document|window|readline) is not defined",
                "that name is not part of Node; read the input with require('fs').readFileSync(0, 'utf8'), and print with console.log",
            ),
            (
                r"ReferenceError: require is not defined",
                "a file that uses `import` cannot also use `require`; use only one of them",
            ),
            (r"Error: ENOENT", NO_SUCH_FILE),
            (
                r"TypeError: Cannot read propert.* of undefined",
                "a value is undefined; usual causes are an index out of range, and reading more lines than the input has",
            ),
            (r"RangeError: Maximum call stack", ENDLESS_RECURSION),
        ]
    }

    fn compile_hints(&self) -> HintTable {
        &[(
            r"SyntaxError: Cannot use import statement",
            "use `require` in place of `import`, or name the file .mjs",
        )]
    }

    fn own_frames(&self, text: &str) -> String {
        // An error thrown inside Node starts with three lines that quote Node's own source.
        let mut quoted = 0;
        let is_own = |line: &&str| {
            quoted = if position(r"^node:[\w/]+:\d+$", line).is_some() { 3 } else { quoted.max(1) - 1 };
            quoted == 0
        };
        let text: String = text.split_inclusive('\n').filter(is_own).map(as_compiled).collect();
        without_lines(&text, r"^ +at (.*\()?(async )?node:|\.blocking\.cjs|^Node\.js v\d")
    }
}
