//! Why Go programs fail.

use crate::lang::traits::hints::{
    DIVISION_BY_ZERO, ENDLESS_RECURSION, Hints, MISSING_MODULE, NO_SUCH_FILE, OUT_OF_RANGE, PAST_THE_END,
    as_compiled, without_lines,
};

pub const HINTS: Hints = Hints {
    crash_marks: &["panic: "],
    crash_hints: &[
        (r"^panic: .*(index|slice bounds) out of range", OUT_OF_RANGE),
        (r"^panic: .*divide by zero", DIVISION_BY_ZERO),
        (r"^panic: (unexpected )?EOF", PAST_THE_END),
        (r"^panic: open .*no such file", NO_SUCH_FILE),
        (
            r"^panic: assignment to entry in nil map",
            "a map must be made with make() before anything is put in it",
        ),
        (r"^fatal error: stack overflow", ENDLESS_RECURSION),
    ],
    compile_hints: &[
        (r"no required module provides|cannot find package|is not in (GOROOT|std)", MISSING_MODULE),
        (
            r"declared (and|but) not used|imported and not used",
            "Go refuses a variable or an import that is never used; remove it",
        ),
        (
            r"requires go1\.\d+ or later",
            "this needs a later version of Go than the one in use; see the `go` line of go.mod, or do without it",
        ),
    ],
    own_frames,
    ..Hints::NONE
};

/// A trace names each source by where it was compiled.
fn own_frames(text: &str) -> String {
    let line =
        |line: &str| line.strip_prefix('\t').map_or(line.into(), |path| format!("\t{}", as_compiled(path)));
    without_lines(text, "^# command-line-arguments").split_inclusive('\n').map(line).collect()
}
