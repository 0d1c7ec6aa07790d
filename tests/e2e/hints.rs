//! What a beginner is told about a failure.

use crate::harness::{Ran, Space, has, settings, text};

fn adding() -> Space {
    Space::new().case("1", "2 3\n", "5\n")
}

/// The compiler's message or standard error, and the hint.
fn told(ran: &Ran, name: &str) -> (String, String) {
    let result = ran.result(name);
    let (holder, key) = if result["verdict"] == "CE" {
        (&result, "message")
    } else {
        (&result["cases"][0]["detail"], "stderr")
    };
    let field = |key: &str| holder[key].as_str().unwrap_or_default().to_owned();
    (field(key), field("hint"))
}

/// Each row is a file, its source, its verdict, and part of its hint, or nothing where it must have none.
fn judged(rows: &[(&str, &[u8], &str, &str)]) -> Ran {
    let ran = rows.iter().fold(adding(), |space, row| space.solution(row.0, row.1)).judge();
    let is_wrong = |(name, _, verdict, part): &&(&str, &[u8], &str, &str)| {
        let hint = told(&ran, name).1;
        ran.result(name)["verdict"] != *verdict || !hint.contains(part) || hint.is_empty() != part.is_empty()
    };
    let wrong: Vec<_> = rows.iter().filter(is_wrong).map(|row| ran.result(row.0).to_string()).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    ran
}

#[test]
fn c_and_cpp_mistakes_are_named() {
    if !has(&["gcc", "g++"]) {
        return;
    }
    let noisy =
        format!("int main() {{\n{}first;\n{}}}", "{ char c = 999; }\n".repeat(150), "1 = 2;\n".repeat(150));
    let ran = judged(&[
        ("void.c", b"#include <stdio.h>\nvoid main() { printf(\"%d\\n\", 5); }", "RE", "`void main`"),
        ("comment.c", b"/* void main() { fopen(\"a\"); } */ int main() { return 1; }", "RE", ""),
        (
            "load.c",
            b"char a[1L << 42]; int main(int n, char **v) { a[n] = 1; return a[2]; }",
            "MLE",
            "global arrays",
        ),
        (
            "link.c",
            b"char a[1L << 32], b[1L << 32]; int main(int n, char **v) { return a[n] + b[n]; }",
            "MLE",
            "global arrays",
        ),
        (
            "null.c",
            b"char a[1 << 29]; int main(int n, char **v) { return a[n] + *(volatile int *)0; }",
            "RE",
            "",
        ),
        (
            "new.cpp",
            b"#include <algorithm>\nint main() { int a[2]; std::ranges::sort(a); }",
            "CE",
            "with -std=gnu++17; do without it, or ask for -std=gnu++20",
        ),
        ("noisy.c", noisy.as_bytes(), "CE", ""),
    ]);
    assert!(told(&ran, "noisy.c").0.starts_with("noisy.c:152:1: error"), "{ran:?}");
}

#[test]
fn java_mistakes_are_named() {
    if !has(&["javac"]) {
        return;
    }
    let class = |members: &[u8], body: &[u8]| {
        [
            b"import java.util.*; public class Main { ",
            members,
            b"\npublic static void main(String[] a) { ",
            body,
            b" } }",
        ]
        .concat()
    };
    let read = b"static int read() { return new Scanner(System.in).nextInt(); }";
    let ran = judged(&[
        ("Two.java", &class(read, b"read(); read();"), "RE", "make one `Scanner`"),
        (
            "End.java",
            &class(b"", b"Scanner s = new Scanner(System.in); for (;;) s.nextInt();"),
            "RE",
            "past the end",
        ),
        ("Name.java", &class(b"int gr\xf6\xdfe;", b""), "CE", "not UTF-8"),
        ("Comment.java", &class(b"// gr\xf6\xdfe", b"System.out.println(5);"), "AC", ""),
    ]);
    assert!(told(&ran, "End.java").0.ends_with("Main.main(End.java:2)"), "{ran:?}");
}

#[test]
fn script_mistakes_are_named_without_the_judges_frames() {
    if !has(&["python3", "node"]) {
        return;
    }
    let ran = judged(&[
        ("end.py", b"input(); input()", "RE", "past the end"),
        ("module.py", b"import no_such_module", "RE", "from the network"),
        ("split.py", b"int(input())", "RE", "split it"),
        ("old.py", b"print 5", "CE", "Python 2"),
        ("other.py", b"import json; json.loads('{')", "RE", ""),
        ("module.js", b"require('no-such-module')", "RE", "from the network"),
        ("syntax.js", b"let = = 1", "CE", ""),
    ]);
    for name in ["end.py", "old.py", "other.py", "module.js", "syntax.js"] {
        let said = told(&ran, name).0;
        let foreign = ["/program", "/lib/", "/tmp", "node:", "blocking", "<string>", "main."];
        assert!(said.contains(name) && !foreign.iter().any(|part| said.contains(part)), "{said}");
    }
}

#[test]
fn rust_and_go_mistakes_are_named() {
    if !has(&["rustc", "go"]) {
        return;
    }
    let ran = judged(&[
        ("crate.rs", b"use rand::Rng; fn main() {}", "CE", "from the network"),
        ("parse.rs", b"fn main() { \"5\\n\".parse::<u8>().unwrap(); }", "RE", "trim()"),
        ("index.go", b"package main\nvar a []int\nfunc main() { a[1] = 1 }", "RE", "out of range"),
    ]);
    assert!(told(&ran, "index.go").0.contains("\tindex.go:3"), "{ran:?}");
}

#[test]
fn copies_keep_their_own_names_when_results_are_recalled() {
    if !has(&["python3"]) {
        return;
    }
    for &setting in settings().iter().filter(|setting| !setting.demoted) {
        let space =
            adding().under(setting).file("s/ann/first.py", "\n1 / 0").file("s/bo/second.py", "\n1 / 0");
        for _ in 0..2 {
            let document = space.json(&["grade", "s", "-p", "p", "--out", "out"]).document();
            for (index, name) in ["first.py", "second.py"].iter().enumerate() {
                let said = text(&document["results"][index]["cases"][0]["detail"]["stderr"]);
                assert!(said.contains(&format!("File \"{name}\", line 2")), "{said}");
            }
        }
    }
}

#[test]
fn differences_that_cannot_be_seen_are_shown() {
    for (answer, printed, told) in [
        ("5", "5\u{a0}", "got `5\\u{a0}`"),
        ("1 2", "1\u{a0}2", "a no-break space (U+00A0)"),
        ("5", "\u{200b}5", "a zero-width space"),
        ("YES", "Y\u{415}S", "the Cyrillic `\u{415}` (U+0415) where the answer has `E`"),
        ("0.00", "-0.00", "negative zero"),
        ("50", "50.0", "number of decimals"),
        ("Été", "été", "only the letter case"),
        ("5", "Sum:5", "remove prompts"),
    ] {
        Space::new()
            .case("1", printed, answer)
            .solution("cat", "#!/bin/sh\ncat")
            .run(&["run"])
            .exits(1)
            .says(told);
    }
    for (answer, printed) in [("5", "-5"), ("5", "50"), ("5", "15"), ("é", "e")] {
        let ran =
            Space::new().case("1", printed, answer).solution("cat", "#!/bin/sh\ncat").run(&["run"]).exits(1);
        assert!(!ran.stdout.contains("hint"), "{ran:?}");
    }
}
