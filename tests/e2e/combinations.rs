//! One assignment, set in every pair of ways, gives one class the same scores.
//!
//! The assignment is `triangle(n)`, the sum of 1 to n, and its rule forbids loops. The provided `product` and
//! the starter's `half` each have a loop, which must cost no student anything.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::harness::*;
use crate::suites::{SYSTEM_PYTHON, has_junit, has_pytest};

/// The way of judging, then one word for each of `CHOICES`. A new way needs two rows that differ in every
/// choice, and if it can be warm, `namespaces` and `warm` in one of them.
const ROWS: &[(&Way, &str)] = &[
    (&STDIN, "   provide starter rules namespaces warm"),
    (&STDIN, "   -       -       -     landlock   cold"),
    (&CASES, "   provide -       -     namespaces warm"),
    (&CASES, "   -       starter rules landlock   cold"),
    (&CASES, "   provide starter rules landlock   warm"),
    (&DIALOG, "  provide starter rules landlock   warm"),
    (&DIALOG, "  -       -       -     namespaces cold"),
    (&CALLS, "   -       starter -     namespaces warm"),
    (&CALLS, "   provide -       rules landlock   cold"),
    (&CALLS, "   provide starter rules namespaces cold"),
    (&CALLS, "   provide starter rules landlock   warm"),
    (&UNITTEST, "-       -       rules namespaces warm"),
    (&UNITTEST, "provide starter -     landlock   cold"),
    (&UNITTEST, "provide starter rules landlock   warm"),
    (&PYTEST, "  provide -       rules namespaces warm"),
    (&PYTEST, "  -       starter -     landlock   cold"),
    (&JUNIT, "   provide starter rules namespaces warm"),
    (&JUNIT, "   -       -       -     landlock   cold"),
    (&DOCTEST, " provide starter -     namespaces warm"),
    (&DOCTEST, " -       -       rules landlock   cold"),
    (&GTEST, "   provide starter rules landlock   warm"),
    (&GTEST, "   -       -       -     namespaces cold"),
    (&COMMAND, " -       starter -     namespaces cold"),
    (&COMMAND, " provide -       rules landlock   warm"),
    (&MAKE, "    provide starter rules landlock   cold"),
    (&MAKE, "    -       -       -     namespaces warm"),
];

const CHOICES: [[&str; 2]; 5] =
    [["provide", "-"], ["starter", "-"], ["rules", "-"], ["namespaces", "landlock"], ["warm", "cold"]];

/// Each n with its answer. It takes four cases to be worth a warm start.
const ANSWERS: [(u32, u32); 4] = [(1, 1), (2, 3), (3, 6), (4, 10)];

struct Way {
    name: &'static str,
    language: &'static Language,
    /// Keys of the problem.
    config: &'static str,
    /// The file with the cases: its path, its start, the text for each case, and its end. In that text,
    /// `<n>` and `<answer>` are filled in. Without it, the cases are files of input and answers.
    cases: Option<[&'static str; 4]>,
    /// What follows the functions in a solution's source.
    main: &'static str,
    /// Other files of each solution, and of the starter.
    beside: &'static [(&'static str, &'static str)],
    can_be_warm: bool,
    is_installed: fn() -> bool,
}

const STDIN: Way = Way {
    name: "standard input",
    language: &PYTHON,
    config: "",
    cases: None,
    main: "print(triangle(int(input())))\n",
    beside: &[],
    can_be_warm: true,
    is_installed: || has(&["/usr/bin/python3"]),
};

const CASES: Way = Way {
    name: "cases.toml",
    cases: Some(["testdata/p/cases.toml", "", "[[case]]\nargs = ['<n>']\nstdout = '<answer>'\n", ""]),
    main: "import sys\nprint(triangle(int(sys.argv[1])))\n",
    ..STDIN
};

const DIALOG: Way = Way {
    name: "dialog",
    cases: Some([
        "testdata/p/cases.toml",
        "",
        "[[case]]\ndialog = [{ type = <n> }, { expect = '^<answer>$' }]\n",
        "",
    ]),
    can_be_warm: false,
    ..STDIN
};

const CALLS: Way = Way {
    name: "calls",
    config: "signature = 'triangle(n: int) -> int'",
    cases: Some([
        "testdata/p/cases.toml",
        "",
        "[[case]]\ncall = 'triangle(<n>)'\nreturns = '<answer>'\n",
        "",
    ]),
    main: "",
    ..STDIN
};

const UNITTEST: Way = Way {
    name: "unittest",
    config: "reference = 'model/shapes.py'\nsuite = { kind = 'unittest', path = 'suite' }",
    cases: Some([
        "suite/test_shapes.py",
        "import unittest\nfrom shapes import triangle\nclass Shapes(unittest.TestCase):\n",
        "    def test_<n>(self):\n        self.assertEqual(triangle(<n>), <answer>)\n",
        "",
    ]),
    ..CALLS
};

const PYTEST: Way = Way {
    name: "pytest",
    config: "reference = 'model/shapes.py'\nsuite = { kind = 'pytest', path = 'suite' }",
    cases: Some([
        "suite/test_shapes.py",
        "from shapes import triangle\n",
        "def test_<n>():\n    assert triangle(<n>) == <answer>\n",
        "",
    ]),
    is_installed: has_pytest,
    ..CALLS
};

const JUNIT: Way = Way {
    name: "junit",
    language: &JAVA,
    config: "reference = 'model/Shapes.java'\nsuite = { kind = 'junit', path = 'suite' }",
    cases: Some([
        "suite/ShapesTest.java",
        "import org.junit.jupiter.api.*;\nclass ShapesTest {\n",
        "    @Test void of<n>() { Assertions.assertEquals(<answer>, Shapes.triangle(<n>)); }\n",
        "}\n",
    ]),
    main: "}\n",
    beside: &[],
    can_be_warm: true,
    is_installed: has_junit,
};

const DOCTEST: Way = Way {
    name: "doctest",
    config: "reference = 'model/shapes.py'\nsuite = { kind = 'doctest', path = 'suite' }",
    cases: Some([
        "suite/test_shapes.py",
        "from shapes import triangle\n",
        "def of_<n>():\n    '>>> triangle(<n>)\\n<answer>'\n",
        "",
    ]),
    ..CALLS
};

const GTEST: Way = Way {
    name: "gtest",
    language: &Language {
        triangle: "int triangle(int n) {\n    return <value>;\n}\n",
        looping_triangle: "int triangle(int n) {
    int total = <value>;\n    while (n > 0)\n        n--;\n    return total;\n}\n",
        ..C
    },
    config: "reference = 'model/shapes.c'\nsuite = { kind = 'gtest', path = 'suite' }",
    cases: Some([
        "suite/shapes_test.cpp",
        "#include <gtest/gtest.h>\nextern \"C\" int triangle(int);\n",
        "TEST(Shapes, Of<n>) { EXPECT_EQ(triangle(<n>), <answer>); }\n",
        "",
    ]),
    main: "",
    beside: &[],
    can_be_warm: false,
    is_installed: || crate::frameworks::has_header("gtest/gtest.h"),
};

const COMMAND: Way = Way {
    name: "command",
    config: r#"reference = 'model/shapes.py'
        suite = { kind = 'command', path = 'suite', command = '/usr/bin/python3 "$1" "$2" > report.xml' }"#,
    cases: Some([
        "suite/test_shapes.py",
        r#"import sys
sys.path.insert(0, ".")
from shapes import triangle
def check(n, answer):
    if sys.argv[1] in ("", str(n)):
        print(f'<testcase name="{n}">' + "<failure/>" * (triangle(n) != answer) + "</testcase>")
print("<testsuite>")
"#,
        "check(<n>, <answer>)\n",
        "print('</testsuite>')\n",
    ]),
    can_be_warm: false,
    ..CALLS
};

const MAKE: Way = Way {
    name: "make",
    language: &C,
    config: "build = 'make'\nrun = './shapes'",
    cases: None,
    main: "int main(void) {\n    int n;\n    scanf(\"%d\", &n);\n    printf(\"%d\\n\", triangle(n));\n}\n",
    beside: &[("Makefile", "shapes: $(wildcard *.c)\n\t$(CC) -o $@ $^\n")],
    can_be_warm: false,
    is_installed: || has(&["make", "cc"]),
};

/// The parts of a solution's source. In the two forms of `triangle`, `<value>` is what it returns.
struct Language {
    file: &'static str,
    /// The provided file, in which `product` adds to a `total = 0`.
    given: (&'static str, &'static str),
    import_given: &'static str,
    product: &'static str,
    start: &'static str,
    half: &'static str,
    /// The operator of whole division.
    divide: &'static str,
    triangle: &'static str,
    /// Its loop has the same first line as that of `half`, which is no excuse in another function.
    looping_triangle: &'static str,
}

const PYTHON: Language = Language {
    file: "shapes.py",
    given: (
        "given.py",
        "def product(a, b):\n    total = 0\n    for _ in range(b):\n        total += a\n    return total\n",
    ),
    import_given: "from given import product\n",
    product: "product(n, n + 1)",
    start: "",
    half: "def half(n):\n    count = 0\n    while n > 0:\n        n -= 2\n        count += 1\n    return count\n",
    divide: "//",
    triangle: "def triangle(n):\n    return <value>\n",
    looping_triangle: "def triangle(n):\n    total = <value>\n    while n > 0:\n        n -= 1\n    return total\n",
};

const C: Language = Language {
    file: "shapes.c",
    given: (
        "given.c",
        "int product(int a, int b) {\n    int total = 0;\n    while (b--) total += a;\n    return total;\n}\n",
    ),
    import_given: "int product(int a, int b);\n",
    product: "product(n, n + 1)",
    start: "#include <stdio.h>\n",
    half: "static int half(int n) {
    int count = 0;\n    while (n > 0)\n        { n -= 2; count++; }\n    return count;\n}\n",
    divide: "/",
    triangle: "static int triangle(int n) {\n    return <value>;\n}\n",
    looping_triangle: "static int triangle(int n) {
    int total = <value>;\n    while (n > 0)\n        n--;\n    return total;\n}\n",
};

const JAVA: Language = Language {
    file: "Shapes.java",
    given: (
        "Given.java",
        "class Given {\nstatic int product(int a, int b) {
    int total = 0;\n    while (b-- > 0) total += a;\n    return total;\n}\n}\n",
    ),
    import_given: "",
    product: "Given.product(n, n + 1)",
    start: "class Shapes {\n",
    ..C
};

struct Row {
    way: &'static Way,
    provide: bool,
    starter: bool,
    rules: bool,
    level: &'static str,
    cold: bool,
}

impl Row {
    fn new(way: &'static Way, words: &'static str) -> Self {
        let words = Vec::from_iter(words.split_whitespace());
        let [provide, starter, rules] = [0, 1, 2].map(|choice| words[choice] != "-");
        Self { way, provide, starter, rules, level: words[3], cold: words[4] == "cold" }
    }

    /// The right value, by way of the teacher's functions where there are any.
    fn formula(&self) -> String {
        let Language { product, divide, .. } = *self.way.language;
        let product = if self.provide { product } else { "n * (n + 1)" };
        if self.starter { format!("half({product})") } else { format!("{product} {divide} 2") }
    }

    fn write_solution(&self, space: &Space, folder: &str, triangle: &str, value: &str) {
        let language = self.way.language;
        let source = [
            if self.provide { language.import_given } else { "" },
            language.start,
            if self.starter { language.half } else { "" },
            &triangle.replace("<value>", value),
            self.way.main,
        ];
        for (name, text) in [&[(language.file, &*source.concat())], self.way.beside].concat() {
            space.write(&format!("{folder}/{name}"), text);
        }
    }

    fn workspace(&self) -> Space {
        let (language, right) = (self.way.language, self.formula());
        let mut space = Space::new();
        let mut config = format!("time_limit = '20s'\n{}\n", self.way.config);
        if let Some([path, start, each, end]) = self.way.cases {
            let each = ANSWERS.map(|(n, answer)| {
                each.replace("<n>", &n.to_string()).replace("<answer>", &answer.to_string())
            });
            space.write(path, [start, &each.concat(), end].concat());
        } else {
            for (n, answer) in ANSWERS {
                space = space.case(&n.to_string(), &format!("{n}\n"), &format!("{answer}\n"));
            }
        }
        self.write_solution(&space, "model", language.triangle, &right);
        self.write_solution(&space, "class/right", language.triangle, &right);
        self.write_solution(&space, "class/partly", language.triangle, &format!("{right} + n % 2"));
        self.write_solution(&space, "class/looping", language.looping_triangle, &right);
        if self.provide {
            let (name, text) = language.given;
            config += &format!("provide = ['given/{name}']\n");
            space.write(&format!("given/{name}"), text);
            // Every case fails if this copy is used.
            space.write(&format!("class/partly/{name}"), text.replace("total = 0", "total = 100"));
        }
        if self.starter {
            config += "starter = ['starter']\n";
            for folder in ["starter", "class/right/starter"] {
                self.write_solution(&space, folder, language.triangle, "0");
            }
        }
        if self.rules {
            config += "[[problems.p.rules]]\nforbid = ['loops']\npenalty = '25%'\n";
        }
        space.config(&(config + SYSTEM_PYTHON))
    }

    /// All that is not as it should be.
    fn faults(&self, setting: Setting) -> Vec<String> {
        let space = self.workspace().under(setting);
        let mut arguments = vec!["grade", "class", "--layout", "folders", "--out", "out"];
        arguments.extend(self.cold.then_some("--cold"));
        let ran = space.run(&arguments);
        if ran.code != 0 {
            return vec![format!("exit code {}\n{}{}", ran.code, ran.stdout, ran.stderr)];
        }
        let document: Value = serde_json::from_str(&space.read("out/results.json")).unwrap();
        assert_eq!(document["sandbox"], self.level);
        let gradebook = space.read("out/gradebook.csv");
        let is_warm = self.way.can_be_warm && !self.cold;
        let mut faults = Vec::new();
        for (student, total) in
            [("right", 100), ("partly", 50), ("looping", if self.rules { 75 } else { 100 })]
        {
            let results = list(&document["results"]);
            let result = results.iter().find(|result| result["student"] == student).unwrap_or(&Value::Null);
            let rows = columns(&gradebook, &["student", "total", "status", "notes"]);
            let row = rows.iter().find(|row| row.starts_with(student)).unwrap();
            if !row.starts_with(&format!("{student}|{total}|graded|")) {
                let why = ["verdict", "message", "deductions"].map(|key| result[key].to_string()).join(" ");
                faults.push(format!("{total} was expected, not {row} {why}"));
            } else if list(&result["cases"]).iter().any(|case| case["warm"] == true) != is_warm {
                // One warm case is enough, since a busy machine may send any run back to a cold start.
                faults.push(format!("{student} ran {}", if is_warm { "cold" } else { "warm" }));
            }
        }
        faults
    }
}

fn assert_every_pair_is_covered() {
    let rows = Vec::from_iter(
        ROWS.iter()
            .map(|(way, words)| Vec::from_iter([way.name].into_iter().chain(words.split_whitespace()))),
    );
    // A way with no row is dead code, which the compiler reports.
    let ways = BTreeSet::from_iter(ROWS.iter().map(|(way, _)| way.name));
    let choices = Vec::from_iter([ways].into_iter().chain(CHOICES.map(BTreeSet::from)));
    for second in 1..choices.len() {
        for first in 0..second {
            let all = choices[first].iter().flat_map(|a| choices[second].iter().map(move |b| (*a, *b)));
            let covered = BTreeSet::from_iter(rows.iter().map(|row| (row[first], row[second])));
            assert_eq!(covered, BTreeSet::from_iter(all), "the pairs of columns {first} and {second}");
        }
    }
    for (way, _) in ROWS.iter().filter(|(way, _)| way.can_be_warm) {
        let runs_warm = |row: &Vec<&str>| row[0] == way.name && row.ends_with(&["namespaces", "warm"]);
        assert!(rows.iter().any(runs_warm), "no row runs {} warm", way.name);
    }
}

#[test]
fn every_pair_of_choices_gives_the_same_scores() {
    assert_every_pair_is_covered();
    let mut faults = Vec::new();
    for &(way, words) in ROWS {
        let row = Row::new(way, words);
        let setting = settings().iter().find(|setting| setting.level == row.level);
        if let Some(&setting) = setting.filter(|_| (way.is_installed)()) {
            let words = Vec::from_iter(words.split_whitespace()).join(" ");
            faults.extend(row.faults(setting).iter().map(|fault| format!("{} [{words}]: {fault}", way.name)));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
