//! Why C++ programs fail.

use crate::lang::c::C;
use crate::lang::traits::hints::{Hints, OUT_OF_RANGE, TOO_LARGE_A_REQUEST};

pub const HINTS: Hints = Hints {
    warnings: C.hints.warnings,
    file_opening_marks: &["open(\"", "fstream"],
    crash_hints: &[
        (r"bad_alloc", TOO_LARGE_A_REQUEST),
        (
            r"what\(\): +sto(i|l|ll|d|f)$",
            "stoi or its like got text that is no number, or too large a one; an empty line left by `cin >>` before getline is a usual cause",
        ),
        (r"std::out_of_range", OUT_OF_RANGE),
        (
            r"std::length_error|bad_array_new_length",
            "a container was given a negative or huge size; check that the size was read before it is used",
        ),
    ],
    other_crash_hint: |stderr| C.hints.crash_hint(stderr),
    compile_hints: &[
        (r"error: '::main' must return 'int'", "C++ does not allow `void main`; write `int main`"),
        (
            r"error: '(print|println|expected)' is not a member of 'std'|error: (print|expected): No such|(error|note): .*(only available|available only).*(C|c|gnu)\+\+2[3b]",
            "this needs C++23, and the judge compiles with {standard}; do without it, or ask for -std=gnu++23 in the flags of [languages.cpp]",
        ),
        (
            r"error: '(std::)?(ranges|views|numbers)' has not been declared|error: '(span|format|bit_cast|popcount|midpoint|ssize|erase_if)' is not a member of 'std'|error: '.*std::.*' has no member named '(contains|starts_with|ends_with)'|error: '(concept|consteval)' does not name|(error|note): .*only available.*(C|c|gnu)\+\+2[0a]",
            "this needs C++20, and the judge compiles with {standard}; do without it, or ask for -std=gnu++20 in the flags of [languages.cpp]",
        ),
        (
            r"(error|note): .*(only available|only allowed).*(C|c|gnu)\+\+1[147]|error: .*in C\+\+98|error: 'nullptr' was not declared",
            "this needs C++17, and the judge compiles with {standard}; do without it, or ask for -std=gnu++17 in the flags of [languages.cpp]",
        ),
        (
            r"error: '(cin|cout|endl|string|vector)' (was not declared|does not name)",
            "include its header, such as <iostream>, and write std:: before the name",
        ),
    ],
    shared_compile_hints: C.hints.shared_compile_hints,
    ..Hints::NONE
};
