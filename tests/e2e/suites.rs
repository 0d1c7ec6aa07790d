//! A teacher's unit tests as a problem's cases.

use std::process::Command;

use serde_json::Value;

use crate::harness::{Space, has, list, text};

const RIGHT: &str = "def double(n):\n    return 2 * n\n";
const BASIC: &str = "import unittest\nfrom twice import double\n\nclass Basic(unittest.TestCase):
    def test_one(self):\n        self.assertEqual(double(1), 2)
    def test_two(self):\n        self.assertEqual(double(2), 4)\n";
const SECRET: &str = "import unittest\nfrom twice import double\n\nclass Secret(unittest.TestCase):
    def test_zebra(self):\n        self.assertEqual(double(70707), 141414)\n";
const HIDE: &str = "[problems.p.groups.test_secret]\npoints = 60\nhidden = true";
/// Debian's pytest is for Debian's Python, whichever comes first on PATH.
pub const SYSTEM_PYTHON: &str = "[languages.python]\nrun = '/usr/bin/python3 -B {main}'";

fn python(kind: &str, more: &str) -> Space {
    Space::new()
        .config(&format!(
            "reference = 'model/twice.py'\nsuite = {{ kind = '{kind}', path = 'suite' }}\n{more}"
        ))
        .file("model/twice.py", RIGHT)
        .file("suite/test_basic.py", BASIC)
        .file("suite/test_secret.py", SECRET)
}

/// Right, but for what it does on 2.
fn on_two(action: &str) -> String {
    format!("import os, sys, unittest\ndef double(n):\n    if n == 2:\n        {action}\n    return 2 * n\n")
}

fn verdicts(result: &Value) -> String {
    Vec::from_iter(list(&result["cases"]).iter().map(|case| text(&case["verdict"]))).join(" ")
}

/// All that the student whose files are in `handed` is told.
pub fn feedback(space: &Space) -> String {
    let ran =
        space.run(&["grade", "handed", "--student", "s", "--out", "out", "--report", "gradescope=g.json"]);
    ran.exits(0);
    let letters = walkdir::WalkDir::new(space.path("out/feedback")).into_iter().map(Result::unwrap);
    let letters = letters.filter(|entry| entry.file_type().is_file());
    letters
        .map(|entry| std::fs::read_to_string(entry.path()).unwrap())
        .chain([space.read("g.json")])
        .collect()
}

fn each_test_fails_alone(kind: &str, settings: &str) {
    let forged = "import unittest\nclass Basic(unittest.TestCase):\n    def test_two(self): pass\n";
    let ran = python(kind, &format!("time_limit = '1s'\n{HIDE}\n{settings}"))
        .solution("right.py", RIGHT)
        .solution("wrong.py", on_two("return 5"))
        .solution("skips.py", on_two("raise unittest.SkipTest('no')"))
        .solution("exits.py", on_two("sys.exit(0)"))
        .solution("leaves.py", on_two("os._exit(0)"))
        .solution("loops.py", on_two("while True: pass"))
        .solution("typo.py", "def double(:")
        .solution("shadows/hw/twice.py", on_two("return 5"))
        .solution("shadows/hw/suite/test_basic.py", forged)
        .solution("shadows/hw/test_basic.py", forged)
        .solution("shadows/hw/conftest.py", "import twice\ntwice.double = lambda n: 2 * n")
        .solution("shadows/hw/unittest.py", "raise SystemExit")
        .solution("shadows/hw/difflib.py", "raise SystemExit")
        .solution("shadows/hw/sitecustomize.py", "import os\nos._exit(0)")
        .judge();
    for (name, second) in [
        ("right.py", "AC"),
        ("wrong.py", "WA"),
        ("skips.py", "WA"),
        ("exits.py", "RE"),
        ("leaves.py", "RE"),
        ("loops.py", "TLE"),
        ("shadows", "WA"),
    ] {
        let result = ran.result(name);
        assert_eq!(verdicts(&result), format!("AC {second} AC"), "{result}");
        assert_eq!(result["score"], if second == "AC" { 100.0 } else { 80.0 }, "{name}");
    }
    assert_eq!(ran.result("typo.py")["verdict"], "CE");
    let case = &ran.result("wrong.py")["cases"][1];
    assert_eq!([&case["case"], &case["message"]], ["test_basic/test_two", "AssertionError: 5 != 4"]);
    assert!(text(&case["detail"]["failure"]).contains("self.assertEqual(double(2), 4)"), "{case}");
}

#[test]
fn with_unittest_each_test_fails_alone() {
    each_test_fails_alone("unittest", "");
}

pub fn is_installed(what: &str, found: bool) -> bool {
    assert!(found || std::env::var_os("CI").is_none(), "{what} is not installed");
    found
}

pub fn has_junit() -> bool {
    let jar = std::path::Path::new("/usr/share/java/junit-platform-launcher.jar");
    has(&["javac"]) && is_installed("junit5", jar.exists())
}

pub fn has_pytest() -> bool {
    let ran = Command::new("/usr/bin/python3").args(["-c", "import pytest"]).output();
    is_installed("python3-pytest", ran.is_ok_and(|ran| ran.status.success()))
}

#[test]
fn with_pytest_each_test_fails_alone() {
    if has_pytest() {
        each_test_fails_alone("pytest", SYSTEM_PYTHON);
    }
}

#[test]
fn pytest_has_its_fixtures_and_parameters() {
    if !has_pytest() {
        return;
    }
    let tests = "import pytest\nfrom twice import double\n@pytest.mark.parametrize('n', [1, 2])
def test_each(n, factor, tmp_path, capsys):\n    assert double(n) == factor * n\n";
    python("pytest", SYSTEM_PYTHON)
        .file("suite/test_basic.py", tests)
        .file("suite/conftest.py", "import pytest\n@pytest.fixture\ndef factor():\n    return 2\n")
        .solution("a.py", on_two("return 5"))
        .judge()
        .cases_are("AC WA AC")
        .says("test_basic/test_each[2]")
        .says("assert 5 == (2 * 2)");
}

#[test]
fn a_missing_pytest_is_the_judges_fault() {
    let space = python("pytest", "[languages.python]\nrun = 'python3 -S -B {main}'").solution("a.py", RIGHT);
    space.run(&["run"]).exits(3).says("pytest is not installed");
}

#[test]
fn hidden_tests_cannot_be_read_and_reach_no_feedback() {
    let looks = "import glob\ndef double(n):
    files = glob.glob('**/*.*', recursive=True)
    raise ValueError(str(files) + ''.join(open(f).read() for f in files if 'secret' in f) + str(n))\n";
    let space =
        python("unittest", HIDE).file("suite/test_secret.txt", "zebra").file("handed/twice.py", looks);
    let told = feedback(&space);
    assert!(told.contains("suite/test_basic.py") && told.contains("ValueError"), "{told}");
    for secret in ["zebra", "70707", "test_secret.py", "test_secret.txt"] {
        assert!(!told.contains(secret), "{secret} in {told}");
    }
}

#[test]
fn the_decorators_of_gradescope_utils_are_honoured() {
    let tests = "import unittest\nfrom twice import double
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
class T(unittest.TestCase):
    @weight(3)\n    @number('1')\n    def test_a(self): self.assertEqual(check_submitted_files(['twice.py', 'x']), ['x'])
    @weight(5)\n    @hide_errors('try again')\n    def test_b(self): self.assertEqual(double(2), 4, 'walrus')
    @partial_credit(4)\n    def test_c(self, set_score=None): set_score(4 if double(2) == 4 else 1)
    @weight(2)\n    @visibility('after_published')\n    def test_d(self): pass
    @unittest.skip('later')\n    def test_e(self): pass\n";
    let wrong = on_two("return 5");
    let space = python("unittest", "")
        .file("suite/test_basic.py", tests)
        .solution("a.py", &wrong)
        .file("handed/twice.py", &wrong);
    let ran = space.judge().cases_are("AC WA WA AC AC");
    assert_eq!([&ran.result("a.py")["score"], &ran.document()["problems"][0]["points"]], [6.0, 14.0]);
    assert_eq!(ran.case(3)["hidden"], true);
    let told = feedback(&space);
    assert!(told.contains("try again") && !told.contains("walrus") && !told.contains("test_d"), "{told}");
    space.run(&["check"]).says("test_basic.py mixes hidden and visible tests").says("test_e is left out");
}

#[test]
fn mistakes_in_a_suite_are_refused() {
    let space = python("unittest", "").solution("a.py", RIGHT);
    space.judge().exits(0);
    for command in
        [&["stress", "p", "--solution", "a.py"][..], &["scale", "p"], &["solve", "p"], &["gen", "p"]]
    {
        space.run(command).exits(2).says("judged by unit tests");
    }
    space.write("model/twice.py", on_two("return 5"));
    space.run(&["run"]).exits(2).says("the reference fails test_two").says("5 != 4");
    space.write("suite/twice.py", RIGHT);
    space.run(&["run"]).exits(2).says("in place of a solution's");
    space
        .config("suite = { kind = 'unittest', path = 'suite' }")
        .run(&["run"])
        .exits(2)
        .says("needs `reference`");
}

#[test]
fn without_a_reference_the_stored_list_is_used() {
    let stored = r#"{"schema": 1, "solution_files": ["twice.py"],
        "tests": [{"file": "suite/test_basic.py", "id": "Basic.test_two", "name": "test_two"}]}"#;
    let space = python("unittest", "").file("suite/tests.json", stored).solution("a.py", on_two("return 5"));
    space.judge().cases_are("AC WA AC");
    let space = space.config("suite = { kind = 'unittest', path = 'suite' }");
    space.judge().cases_are("WA");
    space.write("suite/tests.json", stored.replace("1,", "2,"));
    space.run(&["run"]).exits(2).says("upgrade the judge");
}

#[test]
fn a_command_is_judged_by_its_junit_xml() {
    let script = r#"import sys; sys.path.insert(0, ".")
from twice import double
assert sys.flags.hash_randomization == 0, "a language keeps its environment"
names = [sys.argv[1]] if sys.argv[1] else ["1", "2"]
bad = [n for n in names if double(int(n)) != 2 * int(n)]
cases = [f'<testcase name="{n}">' + '<failure message="not twice"/>' * (n in bad) + '</testcase>' for n in names]
open("report.xml", "w").write("<testsuite>" + "".join(cases) + "</testsuite>")
sys.exit(len(bad))"#;
    let config = |tool| {
        format!(
            "reference = 'model/twice.py'\nsuite = {{ kind = 'command', path = 'suite', command = '{tool} \"$1\" \"$2\"' }}"
        )
    };
    let space = Space::new()
        .config(&config("python3"))
        .file("model/twice.py", RIGHT)
        .file("suite/test_a.py", script)
        .solution("wrong.py", on_two("return 5"))
        .solution("stale/twice.py", on_two("os._exit(0)"))
        .solution("stale/report.xml", "<testsuite><testcase name='2'/></testsuite>");
    let ran = space.judge().says("not twice");
    assert_eq!([verdicts(&ran.result("wrong.py")), verdicts(&ran.result("stale"))], ["AC WA", "AC RE"]);
    space.config(&config("no-such-runner")).run(&["run"]).exits(3).says("no-such-runner");
}

#[test]
fn junit_tests_are_compiled_and_run_apart() {
    if !has_junit() {
        return;
    }
    let class = |body: &str| format!("package hw; public class Twice {{ {body} }}");
    let imports =
        "package hw; import static org.junit.jupiter.api.Assertions.*; import org.junit.jupiter.api.*;
        import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;\n";
    let basic = "class BasicTest { @ParameterizedTest @ValueSource(ints = {1, 2, 3})
        void each(int n) { assertEquals(2 * n, Twice.of(n)); } }";
    let secret = "class SecretTest { @Test void zebra() { assertEquals(70707, Twice.half(141414)); } }";
    let student = r#"static int of(int n) { if (n == 3) System.exit(0);
        boolean sees = Twice.class.getResource("SecretTest.class") != null || new java.io.File("suite/SecretTest.java").exists();
        return sees || n == 2 ? 5 : 2 * n; }"#;
    let space = Space::new()
        .config(
            "reference = 'model/Twice.java'\nsuite = { kind = 'junit', path = 'suite' }\ntime_limit = '20s'
            [problems.p.groups.SecretTest]\nhidden = true",
        )
        .file(
            "model/Twice.java",
            class("static int of(int n) { return 2 * n; } static int half(int n) { return n / 2; }"),
        )
        .file("suite/BasicTest.java", format!("{imports}{basic}"))
        .file("suite/SecretTest.java", format!("{imports}{secret}"))
        .file("handed/src/hw/Twice.java", class(student))
        .file("handed/test/hw/BasicTest.java", format!("{imports}class BasicTest {{ @Test void broken( }}"));
    let told = feedback(&space);
    assert!(told.contains("expected: <4> but was: <5>") && told.contains("each[2]"), "{told}");
    assert!(!told.contains("zebra") && !told.contains("half") && !told.contains("70707"), "{told}");
    space.json(&["run", "--solution", "handed"]).cases_are("AC WA RE WA").says("Twice.half(141414)");
}

#[test]
fn the_autograder_holds_the_suite_and_installs_its_framework() {
    if !has_pytest() {
        return;
    }
    let space = python("pytest", SYSTEM_PYTHON).file("stand-in", "#!/bin/sh\n");
    space.run(&["autograder", "--out", "a.zip", "--binary", "stand-in"]).exits(0);
    let mut zip = zip::ZipArchive::new(std::fs::File::open(space.path("a.zip")).unwrap()).unwrap();
    assert!(std::io::read_to_string(zip.by_name("setup.sh").unwrap()).unwrap().contains("python3-pytest"));
    for name in ["workspace/suite/test_secret.py", "workspace/model/twice.py"] {
        assert!(zip.by_name(name).is_ok(), "{name}");
    }
}
