//! Notebooks, SQL, the manual's checkers, and what a beginner is told.

use serde_json::json;

use crate::handout::hand_out;
use crate::harness::{Ran, Space, has, repository};

/// After a text cell, so the first is cell 2.
fn notebook(cells: &[&str]) -> String {
    let code = cells.iter().map(|code| json!({"cell_type": "code", "source": [code], "outputs": []}));
    let text = json!({"cell_type": "markdown", "source": "# Week 1"});
    json!({"cells": Vec::from_iter([text].into_iter().chain(code))}).to_string()
}

#[test]
fn a_notebook_is_a_program() {
    if !has(&["python3"]) {
        return;
    }
    let cells =
        ["%matplotlib inline\n!pip install x", "%%bash\nls -l", "n = (int(input())\n% 4)", "%time print(n)"];
    let plots = notebook(&cells).replacen("[]", &format!("[\"{}\"]", "A".repeat(30 << 20)), 1);
    let space = Space::new()
        .case("1", "7\n", "3\n")
        .solution("plots.ipynb", plots)
        .solution("uses/hw.ipynb", notebook(&["import helper\nprint(helper.N)"]))
        .solution("uses/helper.py", "N = 3\n")
        .solution("beside/main.py", "print(3)\n")
        .solution("beside/notes.ipynb", "{")
        .solution("crash.ipynb", notebook(&["a = 1", "b = 0\na / b"]))
        .solution("typo.ipynb", notebook(&["a = = 1"]))
        .solution("page.ipynb", "<html>");
    space
        .judge()
        .gives(&[
            ("plots.ipynb", "AC"),
            ("uses", "AC"),
            ("beside", "AC"),
            ("crash.ipynb", "WA"),
            ("typo.ipynb", "WA"),
            ("page.ipynb", "SKIP"),
        ])
        .says(r#"crash.ipynb\", cell 3, line 2"#)
        .says(r#"typo.ipynb\", cell 2, line 1"#)
        .says("page.ipynb is no notebook");
}

#[test]
fn a_notebook_serves_calls_suites_and_rules() {
    if !has(&["python3"]) {
        return;
    }
    let work = notebook(&["!ls", "def least(xs):\n    return sorted(xs)[0]"]);
    let calls = Space::new()
        .config("[[problems.p.rules]]\nforbid = ['sorted']")
        .file("testdata/p/cases.toml", "[[case]]\ncall = 'least([2, 1])'\nreturns = '1'")
        .file("class/ann/hw.ipynb", &work)
        .file("class/bob/hw.ipynb", "<html>");
    calls.run(&["grade", "class", "--out", "grades"]).says("broke").says("hw.ipynb is no notebook");
    let test = "import unittest, low\nclass T(unittest.TestCase):\n    def test_a(self): low.least([1])\n    def test_b(self): low.least([])\n";
    let suite = Space::new()
        .config("reference = 'low.py'\nsuite = { kind = 'unittest', path = 'suite' }")
        .file("low.py", "def least(xs): return min(xs, default=0)\n")
        .file("suite/test_low.py", test)
        .solution("hw.ipynb", work);
    suite.judge().says("cell 3, line 2").says("\"AC\"");
}

#[test]
fn each_case_has_a_fresh_database() {
    if !has(&["sqlite3"]) {
        return;
    }
    let case = "[[case]]\nstdin = 'SELECT * FROM t;'\nstdout = \"2|NULL\\n1|a\"\n";
    let space = Space::new()
        .config("database = 't.db'\nchecker = { any_order = true }")
        .file("testdata/p/cases.toml", case.repeat(2))
        .solution("right.sql", "INSERT INTO t VALUES (2, NULL)")
        .solution("twice.sql", "INSERT INTO t VALUES (2, NULL), (2, NULL);")
        .solution("typo.sql", "INSERT INTO u VALUES (2, NULL);");
    space.judge().exits(2).says("there is no file");
    let script = "CREATE TABLE t (n, s); INSERT INTO t VALUES (1, 'a');";
    rusqlite::Connection::open(space.path("t.db")).unwrap().execute_batch(script).unwrap();
    space
        .judge()
        .gives(&[("right.sql", "AC"), ("twice.sql", "WA"), ("typo.sql", "RE")])
        .says("expected 2 rows, got 3");
    let broken = space.config("database = 'bad.sql'").file("bad.sql", "CREATE TABEL t;");
    broken.judge().gives(&[("right.sql", "JE"), ("twice.sql", "JE"), ("typo.sql", "JE")]);
}

#[test]
fn a_provided_script_stays_data() {
    if has(&["python3"]) {
        let space = Space::echo().config("provide = 'schema.sql'").file("schema.sql", "hello");
        space.solution("a.py", "print(open('schema.sql').read())").judge().gives(&[("a.py", "AC")]);
    }
}

fn printing(checker: &str, answer: &str, output: &str) -> Ran {
    let space = Space::new().config(&format!("checker = {checker}")).case("1", output, answer);
    space.solution("cat", crate::harness::ECHO_SH).judge()
}

#[test]
fn any_order_finds_a_pairing_within_the_tolerance() {
    let checker = "{ kind = 'float', absolute_tolerance = 0.1, any_order = true }";
    printing(checker, "10.0\n10.1\n", "10.0\n9.9\n").cases_are("AC");
    printing(checker, "10.0\n10.1\n", "9.9\n9.9\n").cases_are("WA");
    printing("{ any_order = true }", "a b\nc\n", "a\nb c\n").cases_are("WA");
}

#[test]
fn the_manuals_checkers_pass_a_right_solution() {
    let examples = [
        ("total", "Total: 12", "Numbers to total: 2\n", "How many? The Total: 12.\n"),
        (
            "prime",
            "7 is prime",
            "7 is not prime\n",
            "Which number shall I test for being prime? 7 is Prime.\n",
        ),
        ("mean", "mean: 3.333", "mean: 3.4\n", "Numbers for the mean: The Mean: 3.33.\n"),
        ("numbers", "5", "6\n", "First? Second? The sum is 5.\n"),
        ("contains", "Hello, Ada", "Hello, Bo\n", "Name? Hello, Ada!\n"),
        ("float", "0.3333333", "0.3\n", "0.33333333333\n"),
        ("any_order", "a|1\nb|2", "a|1\n", "b|2\na|1\n"),
        ("exact", "a\n", "a \n", "a\n"),
    ];
    let pattern =
        regex::Regex::new(r"(?m)(?:^checker = |^\| `)(\{ (?:kind|extract|any_order) .* \})(?:` \||$| +#)")
            .unwrap();
    let mut tried = 0;
    for page in walkdir::WalkDir::new(repository().join("docs")).into_iter().flatten() {
        let text = std::fs::read_to_string(page.path()).unwrap_or_default();
        for found in
            pattern.captures_iter(&text).filter(|_| page.path().extension().is_some_and(|it| it == "md"))
        {
            let (_, answer, wrong, right) =
                examples.iter().find(|it| found[1].contains(it.0)).expect(&found[1]);
            printing(&found[1], answer, right).cases_are("AC");
            printing(&found[1], answer, wrong).cases_are("WA");
            tried += 1;
        }
    }
    assert!(tried >= 8, "{tried}");
}

#[test]
fn a_failed_extract_shows_what_was_printed() {
    for output in ["Hi!\nsum: 12\n", "Hi!\ntotal: 13\n"] {
        printing(r"{ extract = 'total: (\d+)' }", "total: 12", output).says("+Hi!");
    }
}

#[test]
fn a_failure_comes_with_the_compilers_warnings() {
    if !has(&["gcc", "g++"]) {
        return;
    }
    let source = "#include <stdio.h>\nint main(void) {\n    int mark = 0;\n    scanf(\"%d\", mark);\n}\n";
    let space = Space::new().case("1", "1\n", "1\n").solution("marks.c", source).solution("more.cpp", source);
    for _built_then_cached in 0..2 {
        space.run(&["run"]).says("marks.c:4: format").says("more.cpp:4: format");
    }
}

#[test]
fn an_endless_loop_is_called_one() {
    let space =
        Space::echo().config("time_limit = '100ms'").solution("spin", "#!/bin/sh\nwhile :; do :; done\n");
    assert!(!space.run(&["run"]).says("endless loop").stdout.contains("again"));
}

#[test]
fn a_handout_speaks_plainly_from_the_solutions_folder() {
    let student = hand_out(&Space::echo(), "cipher").solution("mine", "#!/bin/sh\necho no\n");
    for words in [&["run"][..], &["-C", "solutions/p", "run"], &["-C", "solutions/p", "run", "mine"]] {
        let ran = student.run(words).exits(1).says("wrong answer").says("0 out of 100 points");
        assert!(
            !["WA", "AC", "as expected", "sandbox"].iter().any(|word| ran.stdout.contains(word)),
            "{ran:?}"
        );
    }
}
