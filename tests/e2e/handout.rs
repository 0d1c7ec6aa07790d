//! `judge handout`: the grader's verdicts and words, and none of its secrets.

use serde_json::{Value, json};

use crate::harness::{ECHO_SH, Space, has, list};

/// In every name and byte that students must not get.
const SECRET: &str = "cipher";
const REFERENCE: &str = "#!/bin/sh\n# cipher\ncat \"$@\"\n";

/// The handout as a workspace of its own, with no trace of `secret`.
#[track_caller]
pub fn hand_out(teacher: &Space, secret: &str) -> Space {
    let student = Space::new();
    teacher.run(&["handout", "--out", student.path("").to_str().unwrap()]).exits(0);
    for entry in walkdir::WalkDir::new(student.path("")).min_depth(1).into_iter().map(Result::unwrap) {
        let content =
            if entry.file_type().is_dir() { Vec::new() } else { std::fs::read(entry.path()).unwrap() };
        let name = entry.path().strip_prefix(student.path("")).unwrap().display();
        let all = format!("{name}\n{}", String::from_utf8_lossy(&content));
        assert!(!entry.path_is_symlink() && !all.to_lowercase().contains(secret), "{all}");
    }
    student
}

/// Both give a solution the same verdicts, points and words on the visible cases. Returns those verdicts.
#[track_caller]
pub fn same_feedback(teacher: &Space, student: &Space, solution: &std::path::Path) -> String {
    let [graded, tried] = [teacher, student].map(|space| {
        let ran = space.json(&["run", "--solution", solution.to_str().unwrap()]);
        let document = ran.document();
        let visible = list(&document["results"][0]["cases"]).iter().filter(|case| case["hidden"] != true);
        let said = |case: &Value| {
            json!(["verdict", "case", "group", "message", "score", "detail"].map(|key| &case[key]))
        };
        Vec::from_iter(visible.map(said))
    });
    assert_eq!(graded, tried);
    Vec::from_iter(tried.iter().map(|case| case[0].as_str().unwrap())).join(" ")
}

#[test]
fn a_handout_judges_alike_and_holds_no_secret() {
    let config = "
        # cipher
        grade.assignment = 'cipher'
        [defaults]
        time_limit = '3s'
        generator = 'cipher/gen'
        groups.cipher.hidden = true
        [problems.cipher]
        [problems.p]
        reference = 'cipher/model'  # cipher
        validator = 'cipher/valid'
        starter = 'cipher/start.py'
        checker = { kind = 'lines', ignore_case = true }
        expect.cipher = 'WA'
        groups.cipher = { points = 50, hidden = true }
        groups.open = { points = 30 }
        groups.'open/cipher-too'.hidden = true
        groups.later = { points = 10, scoring = 'all', requires = ['open'] }";
    let listing = "
        [[case]]  # cipher
        stdin = 1.50
        stdout = 1.50
        [[case]]
        name = 'cipher-too'
        stdin = 'cipher'
        [[case]]
        args = ['poem.txt', 'shared.txt', 'data/a.txt']
        files = ['poem.txt', '../cipher/shared.txt', 'data']
        [[case]]
        args = ['absent']
        exit = 1
        [[case]]
        files = 'poem.txt'
        output_files = { 'poem.txt' = '../cipher/shared.txt' }";
    let teacher = Space::new()
        .file("judge.toml", config)
        .file("cipher/model", REFERENCE)
        .file("cipher/gen", REFERENCE)
        .file("cipher/valid", "#!/bin/sh\n# cipher\n")
        .file("cipher/start.py", "pass\n")
        .solution("cipher", REFERENCE)
        .case("cipher/1", SECRET, SECRET)
        .case("top", "a\n", "A\n")
        .file("testdata/p/later/1.in", "computed\n")
        .file("testdata/p/later/2/input.txt", "too\n")
        .file("testdata/p/open/cases.toml", listing)
        .file("testdata/p/open/poem.txt", "'rose\"\"\" \\\n")
        .file("testdata/p/open/data/a.txt", "a\n")
        .file("testdata/p/open/notes.txt", SECRET)
        .file("testdata/p/cipher/shared.txt", "both\n")
        .file("mine", "#!/bin/sh\necho 1.50\n");
    let student = Space::new();
    teacher
        .run(&["handout", "-p", "p", "--out", student.path("").to_str().unwrap()])
        .exits(0)
        .says("left out 2 hidden cases");
    teacher.write("judge.toml", config.replace("[problems.cipher]", ""));
    assert_eq!(student.read("judge.toml"), hand_out(&teacher, SECRET).read("judge.toml"));
    assert_eq!(same_feedback(&teacher, &student, &teacher.path("cipher/model")), "AC AC AC AC AC WA AC");
    assert_eq!(same_feedback(&teacher, &student, &teacher.path("mine")), "WA WA AC WA WA WA WA");
    assert_eq!(student.read("starter/start.py"), "pass\n");
    assert!(student.read("README.md").contains("solutions/p/"));
    student.run(&["run"]).exits(2).says("put one in solutions/");
    assert_eq!(student.solution("mine", ECHO_SH).judge().document()["problems"][0]["time_limit_ms"], 3000.0);
}

#[test]
fn checkers_provided_files_and_libraries_go_along() {
    if !has(&["cc"]) {
        return;
    }
    let teacher = Space::echo()
        .config("provide = 'cipher/word.h'\nchecker = { kind = 'testlib', path = 'cipher/same' }\nlanguages.c.reads = 'lib'")
        .file("cipher/word.h", "#define WORD \"hello\"\n")
        .file("cipher/same", "#!/bin/sh\ncmp -s \"$2\" \"$3\" || { echo differs >&2; exit 1; }\n")
        .file("lib/notes", "")
        .file("right.c", "#include <stdio.h>\n#include \"word.h\"\nint main(void) { puts(WORD); }\n")
        .file("wrong", "#!/bin/sh\n");
    let student = hand_out(&teacher, SECRET);
    assert_eq!(same_feedback(&teacher, &student, &teacher.path("right.c")), "AC");
    assert_eq!(same_feedback(&teacher, &student, &teacher.path("wrong")), "WA");
}

#[test]
fn a_secret_among_the_given_files_stops_it() {
    for (key, said) in [
        ("starter = 'model'", "is part of the reference"),
        ("provide = 'model/answer'", "is part of the reference"),
        ("starter = 'copy'", "is a copy of the reference"),
        ("starter = 'link'", "is part of the reference"),
        ("starter = 'solutions'", "is one of your solutions"),
        ("starter = 'judge.toml'", "is your judge.toml"),
        ("provide = 'testdata/p/h'", "is part of a hidden case"),
        ("languages.c.reads = 'testdata'", "is part of a hidden case"),
        ("groups.1.hidden = true", "every case of p is hidden"),
    ] {
        let teacher = Space::echo()
            .config(&format!("reference = 'model/answer'\ngroups.h.hidden = true\n{key}"))
            .case("h/1", SECRET, SECRET)
            .file("model/answer", REFERENCE)
            .file("copy", REFERENCE)
            .solution("other", ECHO_SH);
        std::os::unix::fs::symlink("model/answer", teacher.path("link")).unwrap();
        teacher.run(&["handout", "--out", "out"]).exits(2).says(said);
        assert!(!teacher.path("out").exists());
    }
}

#[test]
fn nothing_is_overwritten() {
    let teacher = Space::echo().file("used/notes", "mine");
    for out in ["used", "used/notes", "."] {
        teacher.run(&["handout", "--out", out]).exits(2).says("already exists");
    }
    assert_eq!(teacher.path("used").read_dir().unwrap().count(), 1);
    teacher.run(&["handout", "--out", "new/deeper"]).exits(0).says("no case is hidden");
    assert_eq!(teacher.read("new/deeper/testdata/p/1.ans"), "hello\n");
}

#[test]
fn calls_get_what_the_reference_returns() {
    if !has(&["python3"]) {
        return;
    }
    let calls = [
        "call = 'f(3)'",
        "call = 'f(4)'",
        "call = 'f(-1)'\nraises = 'ValueError'",
        "call = 'f(1)'\nreturns = 1.50",
    ];
    let teacher = Space::new()
        .config("reference = 'cipher.py'\ngroups.cipher.hidden = true")
        .file("cipher.py", "def f(n):  # cipher\n    if n < 0: raise ValueError\n    return 1.5 if n == 1 else (1 / n, {'a\\n': None})\n")
        .file("testdata/p/cases.toml", calls.map(|case| format!("[[case]]\n{case}\n")).concat())
        .file("testdata/p/cipher/cases.toml", "[[case]]\ncall = 'f(2)'\n")
        .file("mine.py", "def f(n): return 1.5\n");
    let student = hand_out(&teacher, SECRET);
    assert_eq!(same_feedback(&teacher, &student, &teacher.path("cipher.py")), "AC AC AC AC");
    assert_eq!(same_feedback(&teacher, &student, &teacher.path("mine.py")), "WA WA WA AC");
}

#[test]
fn of_a_suite_only_the_files_with_no_hidden_test_go() {
    if !has(&["python3"]) {
        return;
    }
    let tests = |names: &[&str]| {
        let methods = names.iter().map(|name| {
            format!(
                "    def test_{name}(self): self.assertEqual(word.WORD, open('checks/word.txt').read())\n"
            )
        });
        format!("import unittest, word\nclass T(unittest.TestCase):\n{}", String::from_iter(methods))
    };
    let teacher = Space::new()
        .config("suite = { kind = 'unittest', path = 'cipher/checks', tests = ['open.py', 'cipher.py'] }\nreference = 'cipher/word.py'\ngroups.cipher.hidden = true")
        .file("cipher/word.py", "WORD = 'hello'  # cipher\n")
        .file("cipher/checks/open.py", tests(&["one", "two"]))
        .file("cipher/checks/word.txt", "hello")
        .file("cipher/checks/cipher.py", tests(&["cipher"]))
        .file("cipher/checks/cipher/data.txt", SECRET)
        .file("mine/word.py", "WORD = 'bye'\n");
    let student = hand_out(&teacher, SECRET);
    assert_eq!(same_feedback(&teacher, &student, &teacher.path("cipher/word.py")), "AC AC");
    assert_eq!(same_feedback(&teacher, &student, &teacher.path("mine/word.py")), "WA WA");
    teacher.write("judge.toml", teacher.read("judge.toml") + "starter = 'cipher/checks'\n");
    teacher.run(&["handout", "--out", "out"]).exits(2).says("is part of a hidden case");
}
