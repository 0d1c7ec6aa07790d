//! A program in each built-in language that is known to be right. If it fails, the toolchain is at
//! fault and not a candidate.

use crate::model::language::Family;

/// Its file name and text. It prints `ok`.
pub fn known_good(family: Family) -> Option<(&'static str, &'static str)> {
    Some(match family {
        Family::C => ("main.c", "#include <stdio.h>\nint main(void) { puts(\"ok\"); }"),
        Family::Cpp => ("main.cpp", "#include <cstdio>\nint main() { std::puts(\"ok\"); }"),
        Family::Rust => ("main.rs", "fn main() { println!(\"ok\"); }"),
        Family::Java => (
            "Main.java",
            "public class Main { public static void main(String[] a) { System.out.println(\"ok\"); } }",
        ),
        Family::Python => ("main.py", "print('ok')"),
        Family::JavaScript => ("main.js", "console.log('ok')"),
        Family::Go => {
            ("main.go", "package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"ok\\n\") }")
        }
        Family::Kotlin => ("main.kt", "fun main(args: Array<String>) { println(\"ok\") }"),
        Family::Other => return None,
    })
}
