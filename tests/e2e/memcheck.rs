//! What valgrind's errors cost, and how they are told.

use crate::harness::*;

/// Each solution has a name, the body of its `main` from line 4, and the line and words of its error.
type Checked<'a> = (&'a str, &'a str, Option<(u32, &'a str)>);

fn assert_told(level: &str, solutions: &[Checked]) {
    let mut space = Space::new()
        .config(&format!("[[problems.p.rules]]\nmemcheck = {level}"))
        .file("testdata/p/cases.toml", "[[case]]\nexit = 0");
    for (name, body, _) in solutions {
        let header = if name.ends_with(".c") { "unistd.h" } else { "iostream" };
        let start = format!("#include <stdlib.h>\n#include <{header}>\nint *kept; int main(void) {{");
        space = space.solution(name, format!("{start}\n{body}\nreturn 0; }}"));
    }
    let ran = space.judge();
    for (name, _, error) in solutions {
        let result = ran.result(name);
        let taken = &result["deductions"][0];
        match error {
            None => assert_eq!(result["score"], 100.0, "{result}"),
            Some((line, words)) => {
                assert!(taken["line"] == *line && text(&taken["message"]).contains(words), "{result}")
            }
        }
    }
}

#[test]
fn each_sort_of_error_has_its_own_words() {
    if !has(&["gcc", "g++", "valgrind"]) {
        return;
    }
    assert_told(
        "true",
        &[
            ("kept.c", "kept = malloc(4);", None),
            ("branch.c", "int n;\nif (n == 7) sleep(0);", Some((5, "never set"))),
            ("call.c", "char b[2];\nif (write(2, b, 2) < 0) return 0;", Some((5, "gives the system"))),
            ("freed.c", "kept = malloc(4); free(kept);\n*kept = 1;", Some((5, "after freeing"))),
            ("past.c", "kept = malloc(4);\nkept[1] = 1;", Some((5, "out of bounds"))),
            ("pair.cpp", "kept = new int[2];\ndelete kept;", Some((5, "wrong way"))),
        ],
    );
}

#[test]
fn strict_charges_for_any_block_but_a_librarys() {
    Space::echo()
        .config("[[problems.p.rules]]\nmemcheck = 'yes'")
        .run(&["run"])
        .exits(2)
        .says("true or \"strict\"");
    if !has(&["gcc", "g++", "valgrind"]) {
        return;
    }
    assert_told(
        "'strict'",
        &[
            ("kept.c", "kept = malloc(4);", Some((4, "still not freed"))),
            ("fast.cpp", "std::ios::sync_with_stdio(false); std::cerr << 1;", None),
        ],
    );
}
