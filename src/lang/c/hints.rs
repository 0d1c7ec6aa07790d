//! Why C programs fail.

use crate::lang::traits::hints::{Hints, Mistake, Symptom, Warnings};
use crate::syntax::tree::Syntax;

pub const HINTS: Hints = Hints {
    warnings: Some(Warnings {
        compilers: &["gcc", "g++", "cc", "c++", "clang", "clang++"],
        flags: "-Wformat -Wuninitialized -Wreturn-type -Wparentheses -Warray-bounds -Wsequence-point -Wempty-body -Waddress",
        telling: "assignment (used )?as|comparisons like|\\[-W(format|(maybe-|sometimes-)?uninitialized|return-|array-bounds|\
                sequence-point|empty-body|address|int-conversion|incompatible-pointer|implicit-function|div-by-zero|\
                overflow|stringop-over|aggressive-loop|sizeof-array|free-nonheap)",
    }),
    file_opening_marks: &["open(\""],
    crash_hints: &[
        (
            r"double free|free\(\): invalid|malloc\(\): |corrupted (top size|size|double-linked)",
            "it damaged the heap: it wrote outside a block of memory, or freed one twice",
        ),
        (
            r"stack smashing detected|buffer overflow detected",
            "it wrote past the end of an array; make the array larger, with room for the \\0 that ends a string",
        ),
    ],
    compile_hints: &[
        (
            r"error: (iostream|bits/stdc\+\+\.h|cstdio|cstdlib|cmath|vector|string|algorithm): No such|error: unknown type name .using.",
            "this is C++ in a .c file; rename it to .cpp",
        ),
        (
            r"error: (unknown type name 'bool'|'(true|false)' undeclared)",
            "add #include <stdbool.h>; with {standard}, bool, true and false need it",
        ),
        (
            r"error: ('nullptr' undeclared|'constexpr' undeclared|unknown type name 'constexpr')",
            "this needs C23, and the judge compiles with {standard}; do without it, or ask for -std=gnu2x in the flags of [languages.c]",
        ),
        (
            r"error: .*only allowed in C99|error: ISO C90",
            "this needs C99, and the judge compiles with {standard}; do without it, or ask for -std=gnu99 in the flags of [languages.c]",
        ),
    ],
    shared_compile_hints: &[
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
    ],
    mistakes,
    ..Hints::NONE
};

fn mistakes(sources: &[Syntax]) -> Vec<Mistake> {
    let hint = "`void main` leaves the exit code to chance, and it must be 0; write `int main` and end it with `return 0;`";
    Vec::from_iter(
        sources.iter().any(has_void_main).then_some(Mistake { symptom: Symptom::SilentExit, hint }),
    )
}

fn has_void_main(source: &Syntax) -> bool {
    source.of_kind(&["function_definition"]).any(|function| {
        source.field(function, "type") == "void"
            && function
                .child_by_field_name("declarator")
                .is_some_and(|named| source.field(named, "declarator") == "main")
    })
}
