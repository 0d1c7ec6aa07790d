//! Why Python programs fail.

use crate::lang::traits::hints::{
    DIVISION_BY_ZERO, Hints, MISSING_MODULE, NO_SUCH_FILE, OUT_OF_RANGE, PAST_THE_END, TOO_LARGE_A_REQUEST,
};

pub const HINTS: Hints = Hints {
    crash_marks: &["Traceback (most recent call last)"],
    load_failure_marks: &["ModuleNotFoundError", "ImportError", "SyntaxError", "IndentationError"],
    file_opening_marks: &["open(\"", "open('"],
    crash_hints: &[
        (
            r"^RecursionError",
            "Python stops at 1,000 nested calls; check the base case, or raise that with sys.setrecursionlimit",
        ),
        (r"^MemoryError", TOO_LARGE_A_REQUEST),
        (r"^EOFError", PAST_THE_END),
        (r"^ModuleNotFoundError", MISSING_MODULE),
        (r"^FileNotFoundError", NO_SUCH_FILE),
        (
            r"^ValueError: (invalid literal for int|could not convert string to float).*: '[-\d.]+ +[-\d]",
            "the line holds several numbers; split it first, as in a, b = map(int, input().split())",
        ),
        (
            r"^ValueError: invalid literal for int.*: ''$",
            "int() got empty text, from a blank line or from reading past the end of the input",
        ),
        (
            r"^ValueError: (not enough|too many) values to unpack",
            "the number of names on the left of = is not the number of values; if they come from the input, compare with its lines",
        ),
        (r"^IndexError: \w+ (assignment )?index out of range", OUT_OF_RANGE),
        (r"^ZeroDivisionError", DIVISION_BY_ZERO),
        (r"^NameError: name '(raw_input|xrange)'", "this is Python 2; in Python 3, write input and range"),
        (
            r"^TypeError: (can only concatenate str|unsupported operand.*'str')",
            "text and a number were mixed; input() gives text, so convert it with int() or float()",
        ),
    ],
    compile_hints: &[
        (r"Missing parentheses in call to 'print'", "this is Python 2; in Python 3, write print(...)"),
        (r"^(TabError|IndentationError)", "indent each block by the same amount, with spaces only"),
        (
            r"^SyntaxError: invalid (non-printable )?character",
            "the line holds a character that is not code, such as a curly quote or a no-break space; type it again",
        ),
    ],
    own_frames,
    setup_fault: super::notebook::setup_fault,
    ..Hints::NONE
};

fn own_frames(text: &str) -> String {
    let (mut has_begun, mut is_foreign) = (false, false);
    let is_own = |line: &&str| {
        if let Some(file) = line.strip_prefix("  File \"") {
            // Once the program has begun, `<string>` is its own `eval`.
            is_foreign = file.starts_with('/')
                || file.contains("judge_notebook.py")
                || file.contains("judge_kernel.py")
                || file.starts_with("<frozen")
                || (file.starts_with('<') && !has_begun);
            has_begun |= !is_foreign;
        } else if !line.starts_with("    ") {
            is_foreign = false;
        }
        !is_foreign && !line.starts_with("Fontconfig error")
    };
    text.split_inclusive('\n').filter(is_own).collect()
}
