//! Why C++ programs fail.

use super::language::Cpp;
use crate::lang::c::C;
use crate::lang::traits::hints::{HintTable, Hints, OUT_OF_RANGE, TOO_LARGE_A_REQUEST, Warnings};

impl Hints for Cpp {
    fn warnings(&self) -> Option<Warnings> {
        C.warnings()
    }

    fn file_opening_marks(&self) -> &'static [&'static str] {
        &["open(\"", "fstream"]
    }

    fn crash_hints(&self) -> HintTable {
        &[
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
            (
                r"double free|free\(\): invalid|malloc\(\): |corrupted (top size|size|double-linked)",
                "it damaged the heap: it wrote outside a block of memory, or freed one twice",
            ),
            (
                r"stack smashing detected|buffer overflow detected",
                "it wrote past the end of an array; make the array larger, with room for the \\0 that ends a string",
            ),
        ]
    }

    fn compile_hints(&self) -> HintTable {
        &[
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
            (
                r"error: (conio|windows|stdafx|pch)\.h: No such",
                "that header exists only on Windows or in Visual Studio; remove it, and calls such as getch() and system(\"pause\")",
            ),
            (
                r"error: \S+: No such file or directory",
                "a header is not here, and nothing can be installed from the network; check its spelling and letter case, and hand in all of your own files",
            ),
            (r"undefined reference to .main'", "the program has no `int main()`; check its spelling"),
            (
                r"undefined reference to .(scanf|printf|strcpy|gets|fopen)_s'|error: '(scanf|printf|strcpy|gets|fopen)_s' was not",
                "functions that end in _s belong to Visual Studio; use scanf, printf and the like",
            ),
            (
                r"undefined reference to ",
                "a function is used but defined nowhere; check its spelling, and hand in the file that defines it",
            ),
            (
                r"error: stray .\\[23]|error: extended character",
                "the line holds a character that is not code, such as a curly quote, a no-break space or a letter in a file that is not UTF-8; type it again, and save the file as UTF-8",
            ),
            (
                r"error: expected (',' or )?';'",
                "a `;` is missing, often at the end of the line before the one named",
            ),
        ]
    }
}
