//! A solution passes and fails the same tests here as under the framework's own runner.
//!
//! Every test calls `same` with a number of its own. A faulty solution throws "fault N" for the numbers with one
//! bit set, so both sides name the tests that they fail, whatever they call them.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use regex::Regex;

use crate::harness::*;
use crate::suites::{SYSTEM_PYTHON, has_junit, has_pytest, is_installed};

struct Framework<'a> {
    /// What follows `kind =`.
    kind: &'a str,
    /// Its name, and its text with `MASK` for the bits at which it is faulty.
    solution: (&'a str, &'a str),
    suite: &'a [(&'a str, &'a str)],
    /// A line for the shell, in a folder with the solution and `suite/`.
    own_runner: &'a str,
    /// Matches once in its output for each test that passed.
    passed: &'a str,
    tests: usize,
    masks: &'a [u32],
}

fn faults(text: &str) -> BTreeSet<String> {
    Regex::new(r"fault \d+").unwrap().find_iter(text).map(|found| found.as_str().into()).collect()
}

fn agree(framework: &Framework) {
    let Framework { kind, solution: (name, source), .. } = *framework;
    let config = format!(
        "reference = 'model/{name}'\ntime_limit = '30s'\nsuite = {{ path = 'suite', kind = {kind} }}\n"
    );
    let space = Space::new()
        .config(&(config + SYSTEM_PYTHON))
        .file(&format!("model/{name}"), source.replace("MASK", "0"));
    framework.suite.iter().for_each(|(file, text)| space.write(&format!("suite/{file}"), text));
    for mask in framework.masks {
        let source = source.replace("MASK", &mask.to_string());
        space.write(&format!("solutions/p/m{mask}/{name}"), &source);
        space.write(&format!("own/{mask}/{name}"), &source);
        framework
            .suite
            .iter()
            .for_each(|(file, text)| space.write(&format!("own/{mask}/suite/{file}"), text));
    }
    let ran = space.judge();
    for mask in framework.masks {
        let mut own = Command::new("sh");
        own.args(["-c", &format!("exec 2>&1; {}", framework.own_runner)])
            .current_dir(space.path(&format!("own/{mask}")));
        let said = String::from_utf8(own.output().unwrap().stdout).unwrap();
        let result = ran.result(&format!("m{mask}"));
        let (passed, failed): (Vec<_>, Vec<_>) =
            list(&result["cases"]).iter().partition(|case| case["verdict"] == "AC");
        let own_passes = Regex::new(framework.passed).unwrap().find_iter(&said).count();
        assert!(!faults(&said).is_empty(), "{said}");
        assert_eq!(
            (passed.len(), passed.len() + failed.len()),
            (own_passes, framework.tests),
            "{result}\n{said}"
        );
        assert_eq!(faults(&serde_json::to_string(&failed).unwrap()), faults(&said), "{result}\n{said}");
    }
}

const PYTHON: (&str, &str) =
    ("same.py", "def same(n):\n    if n & MASK:\n        raise KeyError(f'fault {n}')\n    return n\n");

const UNITTEST: &str = r#"
import doctest, unittest
from same import same

class Contract:
    def test_inherited(self): self.assertEqual(same(self.n), self.n)

class First(Contract, unittest.TestCase):
    n = 1
    @classmethod
    def setUpClass(cls): cls.made = []
    def setUp(self): self.two = 2
    def test_fixtures(self): self.assertEqual((same(self.two), self.made), (2, []))
    def test_subtests(self):
        for n in (0, 3, 0):
            with self.subTest(n): self.assertEqual(same(n), n)
    def test_with_a_skipped_subtest(self):
        with self.subTest(): self.skipTest("later")
        self.assertEqual(same(15), 15)

class Second(Contract, unittest.TestCase):
    n = 4
    def test_cleanup(self): self.addCleanup(same, 5)

class Awaited(unittest.IsolatedAsyncioTestCase):
    async def test_awaited(self): self.assertEqual(same(6), 6)

for n in (7, 8):
    setattr(Second, f"test_made_{n}", lambda self, n=n: self.assertEqual(same(n), n))

class Given(unittest.TestCase):
    def __init__(self, n): super().__init__("check"); self.n = n
    def check(self): self.assertEqual(same(self.n), self.n)

def load_tests(loader, tests, pattern):
    tests.addTests([Given(9), Given(10), unittest.FunctionTestCase(lambda: same(11))])
    return tests
"#;

const UNITTEST_STYLES: Framework = Framework {
    kind: "'unittest'",
    solution: PYTHON,
    suite: &[("test_styles.py", UNITTEST)],
    own_runner: "PYTHONPATH=. /usr/bin/python3 -m unittest discover -v -s suite",
    passed: r"(?m)\.\.\. ok$",
    tests: 12,
    masks: &[1, 2, 4, 8],
};

#[test]
fn unittest() {
    agree(&UNITTEST_STYLES);
}

#[test]
fn unittest_with_tests_that_build_on_each_other() {
    let steps = "import unittest\nfrom same import same\nseen = []\nclass Steps(unittest.TestCase):
    def test_1(self): seen.append(1); same(1)
    def test_2(self): seen.append(2); same(2)
    def test_3(self): self.assertEqual(seen, [1, 2])\n";
    let suite = &[("test_styles.py", UNITTEST), ("test_steps.py", steps)];
    agree(&Framework { kind: "'unittest', isolate = 'file'", suite, tests: 15, ..UNITTEST_STYLES });
}

#[test]
fn pytest() {
    let tests = r#"
import random, pytest
from same import same

class Contract:
    def test_inherited(self): assert same(self.n) == self.n
class TestFirst(Contract):
    n = 1
    class TestNested:
        def test_inherited(self): assert same(2) == 2
class TestSecond(Contract):
    n = 3

def test_fixture(given): assert same(given) == given
@pytest.mark.parametrize("n", [6, 7], ids=["twin", "twin"])
def test_namesakes(n): assert same(n) == n
@pytest.mark.parametrize("n, chance", [(8, random.random()), (9, random.random())])
def test_ids_by_chance(n, chance): assert same(n) == n
def check_by_the_settings(): same(12)
def test_teardown(request): request.addfinalizer(lambda: None); same(10)
def test_output(capsys, tmp_path):
    print(same(11))
    (tmp_path / "said").write_text(capsys.readouterr().out)
    assert (tmp_path / "said").read_text() == "11\n"
"#;
    let fixtures = "import pytest\n@pytest.fixture(params=[4, 5], scope='module')\ndef given(request):\n    yield request.param\n";
    if has_pytest() {
        agree(&Framework {
            kind: "'pytest'",
            suite: &[
                ("test_styles.py", tests),
                ("conftest.py", fixtures),
                ("pyproject.toml", "[tool.ruff]"),
                ("setup.cfg", "[tool:pytest]\naddopts = --ff\npython_functions = test_* check_*"),
            ],
            own_runner: "/usr/bin/python3 -m pytest -v suite",
            passed: " PASSED",
            masks: &[1, 6],
            ..UNITTEST_STYLES
        });
    }
}

#[test]
fn doctest() {
    let module = "'''\n>>> same(1)\n1\n'''\nfrom same import same\ndef two():\n    '''\n    >>> n = same(2)\n    >>> n\n    2\n    '''
class Four:\n    def method(self):\n        '''\n        >>> [same(4), 0]  # doctest: +ELLIPSIS\n        [4, ...]\n        '''\n";
    agree(&Framework {
        kind: "'doctest'",
        suite: &[
            ("test_examples.py", module),
            ("test_story.txt", ">>> from same import same\n>>> same(3)\n3\n"),
        ],
        own_runner: "for file in suite/*; do PYTHONPATH=. /usr/bin/python3 -m doctest -v $file; done",
        passed: r"(?m)^ +\d+ tests in test_",
        tests: 4,
        masks: &[1, 6],
        ..UNITTEST_STYLES
    });
}

#[test]
fn junit() {
    let jupiter = r#"
import java.util.stream.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;

class StylesTest extends Base implements Contract {
    int three;
    @BeforeEach void prepare() { three = 3; }
    @Test void fixture() { Same.same(three); }
    @Test void fixture(TestInfo namesake) { Same.same(4); }
    @Nested class Inner { @Test void fixture() { Same.same(5); } }
    @ParameterizedTest @ValueSource(ints = {6, 7}) void given(int n) { Same.same(n); }
    @RepeatedTest(2) void again(RepetitionInfo round) { Same.same(7 + round.getCurrentRepetition()); }
    @TestFactory Stream<DynamicTest> made() {
        return Stream.of(10, 11).map(n -> DynamicTest.dynamicTest("twin", () -> Same.same(n)));
    }
}
"#;
    let vintage = r#"
import org.junit.*;
import org.junit.runners.Parameterized;

@org.junit.runner.RunWith(Parameterized.class)
public class OlderTest {
    @Parameterized.Parameters public static Object[] all() { return new Object[] {12, 13}; }
    @Parameterized.Parameter public int n;
    @Test(timeout = 20000) public void given() { Same.same(n); }
}
"#;
    let own_runner = "jars=$(ls /usr/share/java/junit*[a-z].jar /usr/share/java/junit4.jar /usr/share/java/opentest4j*[a-z].jar \
        /usr/share/java/picocli.jar /usr/share/java/apiguardian-api.jar | tr '\n' :).
        javac -cp $jars -d . Same.java suite/*.java && java -cp $jars org.junit.platform.console.ConsoleLauncher \
        --scan-classpath . --details verbose --disable-ansi-colors --details-theme ascii \
        | tee said | grep fault; seq $(grep -o '[0-9]* tests successful' said | cut -d' ' -f1) | sed 's/.*/passed/'";
    if has_junit() {
        agree(&Framework {
            kind: "'junit'",
            solution: (
                "Same.java",
                "class Same { static void same(int n) { if ((n & MASK) > 0) throw new Error(\"fault \" + n); } }",
            ),
            suite: &[
                ("StylesTest.java", jupiter),
                ("OlderTest.java", vintage),
                (
                    "Base.java",
                    "abstract class Base { @org.junit.jupiter.api.Test void inherited() { Same.same(1); } }",
                ),
                (
                    "Contract.java",
                    "interface Contract { @org.junit.jupiter.api.Test default void promised() { Same.same(2); } }",
                ),
            ],
            own_runner,
            passed: "(?m)^passed$",
            tests: 13,
            masks: &[1, 6],
        });
    }
}

const CPP: (&str, &str) = (
    "same.h",
    "#include <stdexcept>\n#include <string>
inline int same(int n) { if (n & MASK) throw std::runtime_error(\"fault \" + std::to_string(n)); return n; }\n",
);

pub fn has_header(header: &str) -> bool {
    has(&["g++"]) && is_installed(header, Path::new("/usr/include").join(header).exists())
}

#[test]
fn gtest() {
    let tests = r#"
#include <gtest/gtest.h>
#include "same.h"
TEST(One, Plain) { EXPECT_EQ(same(1), 1); }
TEST(Other, Plain) { EXPECT_EQ(same(2), 2); }
struct Fixture : testing::Test { int n; void SetUp() override { n = 3; } };
TEST_F(Fixture, Prepared) { ASSERT_EQ(same(n), 3); }
struct Given : testing::TestWithParam<int> {};
TEST_P(Given, Value) { EXPECT_EQ(same(GetParam()), GetParam()); }
INSTANTIATE_TEST_SUITE_P(Few, Given, testing::Values(5, 6));
template <class T> struct Typed : testing::Test {};
using Types = testing::Types<int, long long>;
TYPED_TEST_SUITE(Typed, Types);
TYPED_TEST(Typed, Size) { same(sizeof(TypeParam)); }
TEST(One, Death) { EXPECT_DEATH(abort(), ""); }
TEST(One, DISABLED_Off) { same(7); }
TEST(One, Filtered) { same(11); }
TEST(One, Restarted) {
    testing::GTEST_FLAG(death_test_style) = "threadsafe";
    EXPECT_EXIT(exit(3), testing::ExitedWithCode(3), "");
}
"#;
    let runner = r#"#include <gtest/gtest.h>
int main(int count, char **words) {
    testing::GTEST_FLAG(filter) = "-*.Filtered";
    testing::InitGoogleTest(&count, words);
    return RUN_ALL_TESTS();
}"#;
    if has_header("gtest/gtest.h") {
        agree(&Framework {
            kind: "'gtest'",
            solution: CPP,
            suite: &[("styles_test.cpp", tests), ("main.cpp", runner)],
            own_runner: "g++ -I. suite/*.cpp -lgtest -pthread && ./a.out",
            passed: r"\[ +OK \]",
            tests: 9,
            masks: &[9],
        });
    }
}

#[test]
fn catch2() {
    let tests = r#"
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#include "same.h"
TEST_CASE("a name, with [marks] and *") { REQUIRE(same(1) == 1); }
TEST_CASE("sections", "[tag]") { SECTION("first") { CHECK(same(2) == 2); } SECTION("second") { CHECK(same(3) == 3); } }
struct Fixture { int n = 6; };
TEST_CASE_METHOD(Fixture, "prepared") { REQUIRE(same(n) == 6); }
TEMPLATE_TEST_CASE("typed", "", int, long long) { same(sizeof(TestType)); }
TEST_CASE("generated") { same(GENERATE(0, 5)); }
SCENARIO("told") { GIVEN("ten") { THEN("it stays") { REQUIRE(same(16) == 16); } } }
TEST_CASE("hidden", "[.]") { same(7); }
int prepared = 1;
TEST_CASE("after its own main") { same(prepared); }
int main(int count, char **words) { prepared = 0; return Catch::Session().run(count, words); }
"#;
    if has_header("catch2/catch.hpp") {
        agree(&Framework {
            kind: "'catch2'",
            solution: CPP,
            suite: &[("styles_test.cpp", tests)],
            own_runner: "g++ -I. suite/*.cpp && ./a.out -r xml",
            passed: r#"<OverallResult success="true""#,
            tests: 8,
            masks: &[9],
        });
    }
}

#[test]
fn what_fails_in_an_environment_fails_the_test() {
    let tests = "#include <gtest/gtest.h>\n#include \"n.h\"\nTEST(A, B) {}
struct E : testing::Environment { void SetUp() override { ASSERT_NE(n, 1); } void TearDown() override { EXPECT_NE(n, 2); } };
auto *const e = testing::AddGlobalTestEnvironment(new E);";
    if has_header("gtest/gtest.h") {
        let space =
            Space::new().config("reference = 'model/n.h'\nsuite = { kind = 'gtest', path = 'suite' }");
        let space = space.file("suite/a_test.cpp", tests).file("model/n.h", "const int n = 0;");
        let space =
            space.solution("before/n.h", "const int n = 1;").solution("after/n.h", "const int n = 2;");
        space.judge().gives(&[("after", "WA"), ("before", "WA")]);
    }
}

#[test]
fn gradescopes_default_visibility_hides_a_test() {
    let tests =
        "import unittest, p\nclass T(unittest.TestCase):\n  def test_it(self): self.assertEqual(p.n, 4711)";
    let space = Space::new().config("reference = 'p.py'\nsuite = { kind = 'unittest', path = 'suite' }");
    let space =
        space.file("p.py", "n = 4711").file("suite/tests/test_p.py", tests).file("in/a/p.py", "n = 1");
    space.write(
        "suite/run_tests.py",
        "if __name__ == '__main__': JSONTestRunner(visibility='after_published').run(0)",
    );
    assert_eq!(crate::submissions::graded(&space, &[], &["total"]), ["0"]);
    assert!(!space.read("out/feedback/a.txt").contains("4711"));
}

#[test]
fn unittest_has_its_runners_warnings_a_kept_input_and_no_frame_of_the_judges() {
    if !has(&["python3"]) {
        return;
    }
    let tests = "import io, sys, unittest, warnings, old
from old import warn
class T(unittest.TestCase):
 def test_input(self):
  sys.stdin = io.StringIO('y')
  self.assertEqual(old.ask(), 'y')
 def test_warning(self):
  with warnings.catch_warnings(record=True) as seen: warn()
  self.assertEqual(len(seen), 1)
";
    let right = "import warnings\ndef ask(read=input): return read()\ndef warn(): warnings.warn('x', DeprecationWarning)";
    for &setting in settings() {
        let space = Space::new()
            .under(setting)
            .config("reference = 'old.py'\nsuite = { kind = 'unittest', path = 'suite' }")
            .file("suite/test_old.py", tests)
            .file("old.py", right)
            .solution("old.py", "def ask(read=input): return read()");
        let ran = space.json(&["run"]);
        assert_eq!(ran.case(0)["verdict"], "AC");
        let failure = ran.case(1)["detail"]["failure"].to_string();
        assert!(failure.contains("test_warning") && !failure.contains("judge_"), "{failure}");
    }
}
