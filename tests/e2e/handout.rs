//! `judge handout`: the grader's verdicts and words, and none of its secrets.

use serde_json::{Value, json};

use crate::harness::{ECHO_SH, Space, has, list, settings};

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

const CALC: &str = "def twice(n):\n    return n + n  # cipher\n";
const SUITE: &str = "reference = 'model/calc.py'\ngroups.test_cipher.hidden = true\n";

fn unit_test(imports: &str, condition: &str) -> String {
    format!(
        "import unittest, {imports}\nclass T(unittest.TestCase):\n    def test_it(self): assert {condition}\n"
    )
}

/// With a visible test that is true where `condition` is, and a hidden one.
fn calc_course(keys: &str, condition: &str) -> Space {
    Space::new()
        .config(&format!("{SUITE}suite = {{ kind = 'unittest', path = 'suite' }}\n{keys}"))
        .file("model/calc.py", CALC)
        .file("suite/test_open.py", unit_test("calc, os", condition))
        .file("suite/test_cipher.py", unit_test("calc, oracle", "calc.twice(4) == oracle.CIPHER"))
        .file("suite/oracle.py", "CIPHER = 8\n")
}

fn names_below(document: &Value, folder: &str) -> String {
    let names = list(&document["files"]).iter().filter_map(|name| name.as_str()?.strip_prefix(folder));
    Vec::from_iter(names).join(" ")
}

#[test]
fn a_suite_brings_only_what_visible_tests_open() {
    if !has(&["python3"]) {
        return;
    }
    for setting in settings() {
        let teacher = calc_course("", "__import__('kit.tools').tools.WORD == open('suite/word.txt').read()")
            .file("suite/kit/__init__.py", "")
            .file("suite/kit/tools.py", "WORD = 'a'\n")
            .file("suite/word.txt", "a")
            .file("suite/notes.md", SECRET)
            .under(*setting);
        let out = teacher.temporary().join("out");
        let document = teacher.json(&["handout", "--out", out.to_str().unwrap()]).exits(0).document();
        assert_eq!(
            names_below(&document, &format!("{}/suite/", out.display())),
            "kit/__init__.py kit/tools.py test_open.py tests.json word.txt"
        );
        assert_eq!(
            document["left_out"],
            json!(["suite/notes.md", "suite/oracle.py", "suite/test_cipher.py"])
        );
        assert!(!out.join(".judge").exists());
    }
}

#[test]
fn the_proof_asks_for_a_file_that_no_test_opens() {
    if !has(&["python3"]) {
        return;
    }
    let course =
        |keys| calc_course(keys, "os.path.exists('suite/flag')").file("suite/flag", "").file("a/b.md", "b");
    let teacher = course("");
    teacher.run(&["handout", "--out", "new/out"]).exits(2).says("`handout_files`").says("test_open/test_it");
    assert!(!teacher.path("new").exists());
    let student = hand_out(&course("handout_files = ['suite/flag', 'a']"), SECRET);
    assert_eq!([student.read("suite/flag"), student.read("a/b.md")], ["", "b"]);
    for (keys, said) in [
        ("handout_files = 'suite'", "is part of a hidden case"),
        ("handout_files = 'model'", "is part of the reference"),
        ("handout_files = 'absent'", "paths start at the folder of judge.toml"),
    ] {
        course(keys).run(&["handout", "--out", "out"]).exits(2).says(said);
    }
}

#[test]
fn java_helpers_go_if_a_visible_test_reaches_them() {
    if !has(&["javac"]) || !std::path::Path::new("/usr/share/java/junit-jupiter-api.jar").exists() {
        return;
    }
    let test = |name: &str, helper: &str| {
        format!(
            "class {name} {{\n @org.junit.jupiter.api.Test void it() {{ assert Calc.one() == {helper}.N; }} }}"
        )
    };
    let teacher = Space::new()
        .config("reference = 'model/Calc.java'\nsuite = { kind = 'junit', path = 'suite' }\ngroups.CipherTest.hidden = true")
        .file("model/Calc.java", "class Calc { static int one() { return 1; } }")
        .file("suite/OpenTest.java", test("OpenTest", "Near"))
        .file("suite/CipherTest.java", test("CipherTest", "Oracle"))
        .file("suite/Near.java", "class Near { static int N = Far.N; }")
        .file("suite/Far.java", "class Far { static int N = 1; }")
        .file("suite/Oracle.java", "class Oracle { static int N = 1; }");
    let document = teacher.json(&["handout", "--out", "out"]).exits(0).document();
    assert_eq!(names_below(&document, "out/suite/"), "Far.java Near.java OpenTest.java tests.json");
}

#[test]
fn several_problems_keep_their_files_apart() {
    if !has(&["python3"]) {
        return;
    }
    let mut config = String::from("[defaults]\nreference = 'model/calc.py'\n");
    let teacher = Space::new().file("model/calc.py", CALC);
    for name in ["a", "b", "cipher"] {
        config += &format!(
            "[problems.{name}]\nstarter = '{name}/calc.py'\nprovide = '{name}/given.py'\n\
             suite = {{ kind = 'unittest', path = 'suite', tests = 'test_{name}.py' }}\n"
        );
        teacher.write(&format!("{name}/calc.py"), format!("def twice(n): pass  # {name}\n"));
        teacher.write(&format!("{name}/given.py"), format!("NAME = '{name}'\n"));
        let condition = format!("calc.twice(given.NAME) == '{name}{name}'");
        teacher.write(&format!("suite/test_{name}.py"), unit_test("calc, given", &condition));
    }
    teacher.write("judge.toml", config + "groups.test_cipher.hidden = true\n");
    let document = teacher.json(&["handout", "-p", "a", "-p", "b", "--out", "out"]).exits(0).document();
    assert_eq!(
        names_below(&document, "out/suites/"),
        "a/suite/test_a.py a/suite/tests.json b/suite/test_b.py b/suite/tests.json"
    );
    assert_eq!([&document["visible_cases"], &document["hidden_cases"]], [2, 0]);
    let student = hand_out(&teacher, SECRET);
    assert_eq!(student.read("judge.toml"), teacher.read("out/judge.toml"));
    student.write("solutions/a/right.py", CALC);
    student.write("solutions/b/calc.py", student.read("starter/b/calc.py"));
    student.judge().gives(&[("right.py", "AC"), ("calc.py", "WA")]);
    assert!(student.read("README.md").contains("`provided/b/`"));
    assert!(student.read("README.md").contains("On macOS or Windows"));
    assert!(student.read(".devcontainer/Dockerfile").contains("python3-venv"));
    let container: Value = serde_json::from_str(&student.read(".devcontainer/devcontainer.json")).unwrap();
    assert_eq!(container["build"]["dockerfile"], "Dockerfile");
}

#[test]
fn several_problems_keep_their_checkers_and_case_files() {
    let teacher = Space::new().file(
        "judge.toml",
        "defaults.checker = { kind = 'testlib', path = 'p/check' }\nproblems.q.checker = { kind = 'testlib', path = 'q/check' }",
    );
    for name in ["p", "q"] {
        teacher.write(&format!("{name}/check"), format!("#!/bin/sh\ngrep -q {name} \"$2\"\n"));
        teacher.write(&format!("{name}/word"), name);
        let listing = format!("[[case]]\nfiles = '../../{name}/word'\nstdout = ''\n");
        teacher.write(&format!("testdata/{name}/cases.toml"), listing);
    }
    let student = hand_out(&teacher, SECRET);
    for name in ["p", "q"] {
        student.write(&format!("solutions/{name}/{name}"), "#!/bin/sh\ncat word\n");
    }
    student.judge().exits(0).gives(&[("p", "AC"), ("q", "AC")]);
}

#[test]
fn secrets_of_other_problems_are_known_in_any_form() {
    let course = || {
        Space::echo()
            .config("starter = 'start'\n[problems.q]\nreference = 'model'\ngroups.h.hidden = true")
            .file("start/notes", "hello\n")
            .file("model", REFERENCE)
            .file("solutions/q/other", ECHO_SH)
            .file("testdata/q/h/1.in", "cipher\ntext\n")
            .file("testdata/q/h/1.ans", "hello\n")
    };
    let stops = |teacher: Space, said: &str| {
        teacher.run(&["handout", "-p", "p", "--out", "out"]).exits(2).says("start/x is").says(said);
        assert!(!teacher.path("out").exists());
    };
    for (text, said) in [(REFERENCE, "a copy of the reference"), ("cipher\ntext\n", "a hidden case of q")] {
        let marked = format!("\u{feff}{text}");
        let forms: [Vec<u8>; 6] = [
            text.replace('\n', " \t\r\n").into(),
            text.trim_end().replace('\n', "\r").into(),
            marked.clone().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ];
        forms.into_iter().for_each(|form| stops(course().file("start/x", form), said));
    }
    for (target, said) in [
        ("../model", "the reference of q"),
        ("../solutions/q/other", "one of your solutions"),
        ("../testdata/q/h/1.ans", "a hidden case of q"),
    ] {
        let teacher = course();
        std::os::unix::fs::symlink(target, teacher.path("start/x")).unwrap();
        stops(teacher, said);
    }
    // A hidden answer that a visible case shares is no secret.
    assert_eq!(hand_out(&course(), SECRET).read("starter/notes"), "hello\n");
}

#[test]
fn editors_copies_stay_behind() {
    let teacher = Space::echo().config("starter = 'start'\nprovide = 'given'\nlanguages.c.reads = 'lib'");
    for folder in ["start", "given", "lib"] {
        for name in
            ["a.py.orig", "a.bak", "#a.py#", "a copy 2.py", "a - Copy.py", "a (copy).py", "a.old/a.py"]
        {
            teacher.write(&format!("{folder}/{name}"), SECRET);
        }
        teacher.write(&format!("{folder}/deep_copy.txt"), "kept");
    }
    let student = hand_out(&teacher, SECRET);
    for folder in ["starter", "provided", "lib"] {
        assert_eq!(student.read(&format!("{folder}/deep_copy.txt")), "kept");
    }
    teacher.run(&["handout", "--out", "out"]).exits(0).says("  lib/a.bak");
}

#[test]
fn a_copy_of_a_hidden_test_is_not_taken_for_a_visible_one() {
    if !has(&["python3"]) {
        return;
    }
    for (name, edit, said) in [
        ("suite/test_more.py", "", "is a copy of suite/test_cipher.py"),
        ("suite/test_cipher copy.py", "# earlier\n", "looks like an editor's copy"),
    ] {
        let teacher = calc_course("", "True");
        teacher.write(name, teacher.read("suite/test_cipher.py") + edit);
        teacher.run(&["handout", "--out", "out"]).exits(2).says(said);
    }
}
