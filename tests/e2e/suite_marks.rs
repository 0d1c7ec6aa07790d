//! What a suite gives for unfinished work, for Gradescope, and for a teacher's mistakes.

use serde_json::Value;

use crate::harness::*;
use crate::suites::{feedback, has_junit};

const MODEL: &str = "def add(a, b): return a + b\ndef sub(a, b): return a - b\n";

fn unittest(start: &str, tests: &str) -> Space {
    Space::new()
        .config("reference = 'model/calc.py'\nsuite = { kind = 'unittest', path = 'suite' }")
        .file("model/calc.py", MODEL)
        .file(
            "suite/test_calc.py",
            format!(
                "import unittest\nfrom calc import add, sub\n{start}\nclass T(unittest.TestCase):\n{tests}"
            ),
        )
}

#[test]
fn unfinished_python_earns_its_part() {
    let tests = "  def test_add(self): self.assertEqual(add(1, 2), 3)
  def test_raises(self): self.assertRaises(Exception, sub, 1, None)\n  def test_sub(self): self.assertEqual(sub(1, 2), -1)";
    let space = unittest("", tests)
        .file("handed/calc.py", "n = input()\ndef add(a, b): return a + b\nimport unittest\nunittest.main()");
    space
        .json(&["run", "-s", "handed"])
        .cases_are("AC RE RE")
        .says("does not define `sub`")
        .says("self.assertEqual(sub(1, 2), -1)");
    space.write("handed/calc.py", "import sys\ndef add(a, b): sys.exit(1)\ndef sub(a, b): return add(a, -b)");
    assert!(feedback(&space).contains("sys.exit(1) at calc.py:2"));
}

#[test]
fn unfinished_java_earns_its_part() {
    if !has_junit() {
        return;
    }
    let add = "static int add(int a) {\nif (a < 0) System.exit(1);\nreturn a + 1; }";
    Space::new()
        .config("reference = 'model/Calc.java'\ntime_limit = 30\nsuite = { kind = 'junit', path = 'suite' }")
        .file("model/Calc.java", "class Calc { static int add(int a) { return a + 1; } static void more() {} }")
        .file("suite/CalcTest.java", "import org.junit.jupiter.api.*;\n@TestMethodOrder(MethodOrderer.MethodName.class) class CalcTest {
@Test void a() { Calc.add(1); }\n@Test void b() { Calc.more(); }\n@Test void c() { Calc.add(-1); }\n}")
        .solution("Calc.java", format!("class Calc {{ {add} }}"))
        .judge()
        .cases_are("AC WA RE")
        .says("System.exit at Calc.java:2");
}

#[test]
fn a_suite_for_gradescope_runs_as_it_is() {
    let tests = "  @partial_credit(10)\n  def test_extra(self, set_score=None): set_score(12)
  @weight(5)\n  @visibility('after_published')\n  def test_path(self): self.assertIn('add', open('/autograder/submission/calc.py').read())";
    for setting in settings() {
        let space = unittest("from gradescope_utils.autograder_utils.decorators import *", tests)
            .under(*setting)
            .file("handed/calc.py", MODEL);
        feedback(&space);
        let results: Value = serde_json::from_str(&space.read("g.json")).unwrap();
        assert_eq!(results["score"], 17.0, "{results}");
        assert!(
            list(&results["tests"]).iter().any(|test| test["visibility"] == "after_published"),
            "{results}"
        );
    }
}

#[test]
fn check_finds_a_test_that_fails_by_chance() {
    // Of its 13 runs, all pass once in 600,000 times.
    let space = unittest("import os", "  def test_coin(self): self.assertLess(os.urandom(1)[0], 92)")
        .solution("calc.py", MODEL);
    space.run(&["check"]).exits(2).says("test_coin");
}

#[test]
fn a_command_builds_and_lists_its_tests() {
    if !has(&["cc"]) {
        return;
    }
    let tests = "#include <stdio.h>\nint twice(int);\nint main(int count, char **words) {
if (words[1][0] == '-') return puts(\"1\\n2\") < 0;\nint n = words[1][0] - '0';\nreturn twice(n) != 2 * n; }";
    Space::new()
        .config(r#"reference = 'model/twice.c'
suite = { kind = 'command', path = 'suite', build = 'cc -o tests "$1" twice.c', list = './tests --list', command = './tests "$2"' }"#)
        .file("model/twice.c", "int twice(int n) { return 2 * n; }")
        .file("suite/test_twice.c", tests)
        .solution("twice.c", "int twice(int n) { return n * n; }")
        .judge()
        .cases_are("WA AC");
}
