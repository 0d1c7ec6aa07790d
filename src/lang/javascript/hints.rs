//! Why JavaScript programs fail.

use crate::lang::traits::hints::{
    ENDLESS_RECURSION, Hints, MISSING_MODULE, NO_SUCH_FILE, as_compiled, position, without_lines,
};

pub const HINTS: Hints = Hints {
    out_of_heap_marks: &[
        "JavaScript heap out of memory",
        "Fatal javascript OOM",
        "Fatal JavaScript out of memory",
    ],
    crash_marks: &["Node.js v"],
    load_failure_marks: &["Cannot find module", "SyntaxError"],
    file_opening_marks: &["FileSync(\"", "FileSync('"],
    crash_hints: &[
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
    ],
    compile_hints: &[(
        r"SyntaxError: Cannot use import statement",
        "use `require` in place of `import`, or name the file .mjs",
    )],
    own_frames,
    ..Hints::NONE
};

fn own_frames(text: &str) -> String {
    // An error thrown inside Node starts with three lines that quote Node's own source.
    let mut quoted = 0;
    let is_own = |line: &&str| {
        quoted = if position(r"^node:[\w/]+:\d+$", line).is_some() { 3 } else { quoted.max(1) - 1 };
        quoted == 0
    };
    let text: String = text.split_inclusive('\n').filter(is_own).map(as_compiled).collect();
    without_lines(&text, r"^ +at (.*\()?(async )?node:|\.blocking\.cjs|^Node\.js v\d")
}
