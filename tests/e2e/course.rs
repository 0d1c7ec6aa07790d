//! Deadlines in Git, students' own tests, lateness and regrades.

use std::process::Command;

use crate::harness::*;
use crate::suites::{SYSTEM_PYTHON, has_pytest};

const RIGHT: &str = "#!/bin/sh\ncat\n";
const WRONG: &str = "#!/bin/sh\necho no\n";

fn git(space: &Space, clone: &str, date: &str, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=S", "-c", "user.email=s@example.org"]).args(arguments);
    let ran = git.current_dir(space.path(clone)).env("GIT_COMMITTER_DATE", date).env("GIT_AUTHOR_DATE", date);
    Ran::from(ran.output().unwrap()).exits(0).stdout.trim().into()
}

/// Each clone starts from the same starter. Days are of October 2026, at noon.
fn clones(students: &[(&str, &[(u32, &str)])]) -> Space {
    let config = "[grade]\ngit = 'due'\ndue = '2026-10-05 23:59 UTC'\nmarks = 'marks.csv'";
    let space = Space::echo().file("judge.toml", config).file("marks.csv", "id,extension\n");
    for (name, commits) in students {
        let clone = format!("hw-submissions/hw-{name}");
        for (day, text) in [(1, "#!/bin/sh\n")].iter().chain(*commits) {
            let date = format!("2026-10-{day:02}T12:00:00Z");
            space.write(
                &format!("{clone}/p.sh"),
                format!("{text}{}", if *day > 1 { format!("# {name}") } else { String::new() }),
            );
            for arguments in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "Work"]] {
                git(&space, &clone, &date, arguments);
            }
        }
    }
    space
}

#[test]
fn the_commit_is_the_one_that_git_names() {
    if !has(&["git"]) {
        return;
    }
    let space = clones(&[
        ("ann", &[(4, RIGHT), (7, WRONG)]),
        ("bo", &[(4, WRONG), (7, RIGHT)]),
        ("cy", &[(7, RIGHT)]),
    ]);
    let ann = "hw-submissions/hw-ann";
    git(&space, ann, "", &["gc", "-q"]);
    let wanted = git(&space, ann, "", &["rev-list", "-1", "--before=2026-10-05T23:59:59Z", "HEAD"]);
    git(&space, ann, "", &["config", "core.fsmonitor", "touch ran"]);
    space.write(&format!("{ann}/p.sh"), "not committed");
    let graded = |flags: &[&str], wanted: &[&str]| {
        space.run(&[&["grade", "hw-submissions", "--out", "out"], flags].concat()).exits(0);
        columns(&space.read("out/gradebook.csv"), wanted)
    };
    assert_eq!(graded(&[], &["total"]), ["100", "0", ""]);
    assert_eq!(graded(&[], &["student"]), ["ann", "bo", "cy"]);
    assert_eq!(graded(&[], &["commit"])[0], wanted);
    assert!(graded(&[], &["notes"])[2].contains("only the first commit or the starter is in time"));
    assert_eq!(graded(&["--grace", "2d"], &["total"]), ["0", "100", "100"]);
    assert_eq!(graded(&["--git", "latest", "--late", "5/day"], &["total"]), ["0", "90", "90"]);
    assert_eq!(graded(&["--git", "latest", "--late", "1%/hour"], &["total"]), ["0", "63", "63"]);
    assert_eq!(graded(&["--git", "latest", "--late", "20% once"], &["total"]), ["0", "80", "80"]);
    assert!(
        space.read("out/feedback/bo.txt").contains("Late penalty: -20 (late by 1 day 12 hours, at 20% once)")
    );
    space.write("marks.csv", "id,extension,file\nbo,2,p.sh\n");
    assert_eq!(graded(&["--late", "5/day"], &["total"]), ["100", "100", ""]);
    let bot =
        ["commit", "--allow-empty", "-qm", "Badge", "--author", "github-classroom[bot] <bot@example.org>"];
    git(&space, "hw-submissions/hw-cy", "2026-10-09T12:00:00Z", &bot);
    assert_eq!(graded(&["--git", "latest", "--late", "5/day"], &["total"])[2], "90");
    assert_eq!(space.read(&format!("{ann}/p.sh")), "not committed");
    assert!(!space.path(&format!("{ann}/ran")).exists());
    space
        .run(&["grade", "hw-submissions", "--out", "out", "--late", "20%"])
        .exits(2)
        .says("`20%/day` or `20% once`");
}

#[test]
fn a_regrade_lists_only_those_whose_total_changed() {
    let space = Space::echo().file("in/ann/p.sh", RIGHT).file("in/bo/p.sh", WRONG);
    space.run(&["grade", "in", "--out", "out"]).exits(0);
    assert!(!space.path("out/changed.csv").exists());
    space.write("in/bo/p.sh", RIGHT);
    space.run(&["grade", "in", "--out", "out"]).exits(0);
    assert_eq!(space.read("out/changed.csv"), "student,id,email,before,total\nbo,bo,,0,100\n");
    let zip =
        String::from_utf8_lossy(&std::fs::read(space.path("out/feedback-changed.zip")).unwrap()).into_owned();
    assert!(zip.contains("Its total before was 0.") && !zip.contains("Student: ann"), "{zip}");
    space.run(&["grade", "in/bo", "--student", "bo", "--out", "out"]).exits(2).says("holds a class's grades");
}

#[test]
fn a_handout_for_github_has_a_workflow() {
    let space = Space::echo();
    space.run(&["handout", "--github", "--out", "given"]).exits(0);
    assert!(space.read("given/.github/workflows/judge.yml").contains("on: [push"));
}

#[test]
fn students_tests_earn_what_they_catch_and_learn_nothing_more() {
    if !has(&["python3"]) {
        return;
    }
    let test = |body: &str| format!("import unittest, leap\nclass T(unittest.TestCase):\n{body}");
    let century = " def test_century(self): self.assertFalse(leap.is_leap(1900))\n";
    let prying = " def test_pry(self): self.fail(open(leap.__file__).read())\n\
        setattr(T, 'test_' + open(leap.__file__).read().split()[-7], T.test_pry)\nprint(open(leap.__file__).read())";
    for &setting in settings().iter().filter(|it| !it.demoted) {
        let space = Space::new()
            .under(setting)
            .copy("templates/student-tests", ".")
            .file("in/ann/test_leap.py", test(&format!("{century}{prying}")))
            .file("in/bo/test_leap.py", test(century))
            .file("in/bo/leap.py", "def is_leap(year): return False")
            .file("in/cy/test_leap.py", test(" def test_all(self): self.fail()"))
            .file("in/di/test_leap.py", "def (")
            .file("in/ed/hw/src/leap.py", "def is_leap(year): return False")
            .file("in/ed/hw/util.py", "YEAR = int(open('year.txt').read())")
            .file("in/ed/hw/year.txt", "1900")
            .file(
                "in/ed/hw/tests/test_leap.py",
                test(&century.replace("1900", "YEAR"))
                    .replace(", leap", "\nfrom src import leap\nfrom util import YEAR")
                    + "unittest.main()",
            );
        space.run(&["grade", "in", "--out", "out"]).exits(0);
        assert_eq!(columns(&space.read("out/gradebook.csv"), &["total"]), ["50", "50", "0", "0", "50"]);
        let feedback = space.read("out/feedback/ann.txt");
        assert!(
            feedback.contains("no-century: this fault is not caught") && feedback.contains("test_pry"),
            "{feedback}"
        );
        assert!(!feedback.contains("year") && !feedback.contains("test_0"), "{feedback}");
        space.write("bugs/broken.py", "def (");
        space.run(&["check"]).exits(2).says("bugs/broken.py");
    }
}

#[test]
fn students_tests_in_compiled_languages() {
    let java = "import org.junit.jupiter.api.*;\nclass LeapTest {\n@Test void a() { Assertions.assertFalse(Leap.is(1900)); }\n\
        @Test void b() { Assertions.fail(); } }";
    let cpp = "#include <gtest/gtest.h>\n#include \"leap.h\"\nTEST(L, a) { EXPECT_FALSE(is(1900)); }\nTEST(L, b) { FAIL(); }";
    for (kind, tool, file, form, tests) in [
        (
            "junit",
            "javac",
            "Leap.java",
            "class Leap { static boolean is(int y) { return @; } }",
            ("LeapTest.java", java),
        ),
        ("gtest", "g++", "leap.cpp", "bool is(int y) { return @; }", ("leap_test.cpp", cpp)),
    ] {
        if !has(&[tool]) {
            continue;
        }
        let space = Space::new()
            .config(&format!("reference = 'model'\nstudent_tests = {{ kind = '{kind}', catch = 'bugs/*' }}"))
            .file(&format!("model/{file}"), form.replace('@', "y % 4 == 0 && y % 100 != 0"))
            .file(&format!("bugs/a/{file}"), form.replace('@', "y % 4 == 0"))
            .file(&format!("bugs/b/{file}"), form.replace('@', "false"))
            .solution(tests.0, tests.1);
        let space = if kind == "gtest" { space.file("model/leap.h", "bool is(int y);") } else { space };
        space.json(&["run"]).cases_are("AC WA");
    }
}

#[test]
fn a_test_that_does_not_exist_on_a_stand_in_catches_nothing() {
    if !has(&["python3"]) {
        return;
    }
    let tests = "import unittest\nfrom leap import LEAP\nclass T(unittest.TestCase):\n def test_a(self): pass\n if LEAP:\n  def test_b(self): pass\n";
    let space = Space::new()
        .config("reference = 'leap.py'\nstudent_tests = { kind = 'unittest', catch = 'bugs/*' }")
        .file("leap.py", "LEAP = True")
        .file("bugs/never.py", "LEAP = False")
        .solution("test_leap.py", tests);
    for run in [&["run"][..], &["run", "--cold"]] {
        space.json(run).cases_are("WA");
    }
}

#[test]
fn a_parameter_that_fails_on_the_reference_catches_nothing_in_another_place() {
    if !has_pytest() {
        return;
    }
    let tests = "import pytest\nfrom data import ITEMS\n@pytest.mark.parametrize('x', ITEMS)\ndef test_p(x): assert x > 0 and x != 2\n";
    let config = "reference = 'data.py'\nstudent_tests = { kind = 'pytest', catch = 'bugs/*' }\n";
    Space::new()
        .config(&format!("{config}{SYSTEM_PYTHON}"))
        .file("data.py", "ITEMS = [1, 2, 3]")
        .file("bugs/moved.py", "ITEMS = [2, 3, 4]")
        .file("bugs/negative.py", "ITEMS = [-1, 2, 3]")
        .solution("test_data.py", tests)
        .json(&["run"])
        .cases_are("WA AC");
}
