//! Why Rust programs fail.

use crate::lang::traits::hints::{
    DIVISION_BY_ZERO, ENDLESS_RECURSION, Hints, MISSING_MODULE, NO_SUCH_FILE, OUT_OF_RANGE,
    TOO_LARGE_A_REQUEST, without_lines,
};

pub const HINTS: Hints = Hints {
    file_opening_marks: &["File::open", "File::create"],
    crash_hints: &[
        (
            r"ParseIntError \{ kind: Empty",
            "it parsed empty text as a number; it may have read past the end of the input",
        ),
        (
            r"Parse(Int|Float)Error",
            "text that is no number was parsed; trim() the line, and split it if it holds several numbers",
        ),
        (r"index out of bounds", OUT_OF_RANGE),
        (r"attempt to (divide by zero|calculate the remainder with a divisor of zero)", DIVISION_BY_ZERO),
        (
            r"Option::unwrap\(\)",
            "unwrap() found nothing; if it follows next() on the input, the program read more than there is",
        ),
        (r"kind: NotFound", NO_SUCH_FILE),
        (r"has overflowed its stack", ENDLESS_RECURSION),
        (r"^memory allocation of", TOO_LARGE_A_REQUEST),
    ],
    compile_hints: &[
        (
            r"undeclared crate|unlinked crate|can't find crate|missing crate|file not found for module",
            MISSING_MODULE,
        ),
        (
            r"^error.*(Rust 2024|edition 2024)",
            "this needs the 2024 edition, and the judge compiles with {standard}; do without it, or hand in a Cargo.toml with edition = \"2024\"",
        ),
        (r"^error\[E0658\]", "this needs a later or a nightly Rust than the one in use; do without it"),
    ],
    own_frames: |text| without_lines(text, "^note: run with `RUST_BACKTRACE"),
    ..Hints::NONE
};
