//! A deduction needs proof: rules charge only code that is compiled and can run.

use crate::frameworks::has_header;
use crate::harness::{Space, has};
use crate::submissions::{Files, class};

const SUM: &str = "[[case]]\nstdin = '3'\nstdout = '6'";
const C_SUM: &str = "#include <stdio.h>\nint sum(int n) { return n ? n + sum(n - 1) : 0; }\n";
const C_MAIN: &str = "int main(void) { int n; scanf(\"%d\", &n);\nBODY\nprintf(\"%d\\n\", sum(n)); }\n";
const LOOP: &str = "for (int i = 0; i < 1; i++) n += i;";

#[track_caller]
fn totals(keys: &str, rule: &str, course: Files, files: Files) -> Vec<String> {
    let space = Space::new().config(&format!("{keys}\n[[problems.p.rules]]\n{rule}\npenalty = 40"));
    let space = class(course.iter().fold(space, |space, (name, text)| space.file(name, text)), files);
    let ran = space.run(&["grade", "in", "--layout", "folders", "--out", "out"]);
    eprintln!("{ran:?}\n{}", space.read("out/gradebook.csv"));
    crate::harness::columns(&space.read("out/gradebook.csv"), &["total"])
}

fn c_program(body: &str) -> String {
    C_SUM.to_owned() + &C_MAIN.replace("BODY", &body.replace("LOOP", LOOP))
}

#[test]
fn the_preprocessor_says_which_lines_are_live() {
    if has(&["gcc"]) {
        let files = [
            ("a/s.c", &*c_program("#ifdef VERBOSE\nLOOP\n#endif")),
            ("b/s.c", &c_program("#include \"on.h\"\n#ifdef LOCAL_SUM\nLOOP\n#endif")),
            ("b/on.h", "#define LOCAL_SUM"),
            ("c/s.c", &c_program("#if __STDC__ && \\\n 0 /* no\n */\nLOOP\n#elif 1\n#else\nLOOP\n#endif")),
            ("d/s.c", &c_program("/*\n#if 0\n#endif\n*/\nLOOP")),
        ];
        assert_eq!(
            totals("", "forbid = ['loops']", &[("testdata/p/cases.toml", SUM)], &files),
            ["100", "60", "100", "60"]
        );
    }
}

#[test]
fn a_build_says_which_files_and_flags_count() {
    if !has(&["gcc", "make"]) {
        return;
    }
    let (plain, guarded, looping) =
        (c_program(""), c_program("#ifdef FAST\nLOOP\n#endif"), c_program("LOOP"));
    let files = [
        ("a/Makefile", "ifdef BENCH\nS = iter.c\nelse\nS = rec.c\nendif\np: $(S)\n\tcc -o p $(S)"),
        ("a/iter.c", &looping),
        ("a/rec.c", &plain),
        ("a/backup/rec.c", &looping),
        ("b/Makefile", "CFLAGS = -DFAST\np: p.c"),
        ("b/p.c", &guarded),
        ("c/Makefile", "all: p bench\n\twc *.c"),
        ("c/p.c", &guarded),
        ("c/bench.c", &looping),
    ];
    let keys = "build = 'make'\nrun = './p'";
    assert_eq!(
        totals(keys, "forbid = ['loops']", &[("testdata/p/cases.toml", SUM)], &files),
        ["100", "60", "100"]
    );
}

#[test]
fn recursion_that_cannot_be_seen_is_doubt() {
    if !has(&["gcc", "javac"]) {
        return;
    }
    let main = C_MAIN.replace("BODY", "");
    let pointer = "#include <stdio.h>\nint apply(int (*f)(int), int n) { return f(n); }\nint sum(int n) { return n ? n + apply(sum, n - 1) : 0; }\n";
    let lambda = "public class Main { static java.util.function.IntUnaryOperator sum = n -> n == 0 ? 0 : n + Main.sum.applyAsInt(n - 1);
        public static void main(String[] a) { System.out.println(sum.applyAsInt(3)); } }";
    let files = [
        ("a/s.c", &*(pointer.to_owned() + &main)),
        ("b/Main.java", lambda),
        ("c/s.c", &c_program("").replace("sum", "count_operators")),
        ("d/s.c", "int puts(const char *); int main(void) { puts(\"6\"); }"),
    ];
    assert_eq!(
        totals("", "require = ['recursion']", &[("testdata/p/cases.toml", SUM)], &files),
        ["", "", "100", "60"]
    );
}

#[test]
fn a_java_method_counts_if_it_is_called_or_overrides() {
    if !has(&["javac"]) {
        return;
    }
    let java = |name: &str| {
        format!(
            "import java.util.Stack;\npublic class Least implements Comparable<Least> {{
            public int {name}(Least other) {{ for (;;) return 0; }}
            public int {}(Least other) {{ return 0; }}
            static int least(int a, int b) {{ new Least(); return a < b ? a : b; }}
            public static void main(String[] args) {{ new Stack<Integer>().push(least(1, 2)); }} }}",
            if name == "compareTo" { "firstTry" } else { "compareTo" }
        )
    };
    let (keys, cases) =
        ("signature = 'least(a: int32, b: int32) -> int32'", "[[case]]\ncall = 'least(4, 2)'\nreturns = '2'");
    let files = [("a/Least.java", &*java("firstTry")), ("b/Least.java", &java("compareTo"))];
    assert_eq!(
        totals(keys, "forbid = ['loops', 'java.util.Stack']", &[("testdata/p/cases.toml", cases)], &files),
        ["100", "60"]
    );
}

#[test]
fn replaced_code_and_self_checks_count_for_nothing() {
    if !has(&["python3", "node"]) {
        return;
    }
    let (slow, plain) = (
        "class Bag:\n  def least(self, xs): return sorted(xs)[0]\n",
        "class Bag:\n  def least(self, xs): return min(xs)\n",
    );
    let files = [
        ("a/bag.py", &*format!("{slow}{plain}")),
        ("b/bag.py", &format!("{plain}{slow}")),
        (
            "c/bag.py",
            &format!(
                "import heapq\n{plain}b = Bag()\nleast = sorted([b])\nif __name__ == '__main__': heapq.heapify([])\n"
            ),
        ),
        ("d/bag.py", &format!("import heapq\n{plain}")),
    ];
    let cases = "[[case]]\nsetup = 'b = Bag()'\ncall = 'b.least([2, 1])'\nreturns = '1'";
    assert_eq!(
        totals("", "forbid = ['sorted', 'heapq']", &[("testdata/p/cases.toml", cases)], &files),
        ["100", "60", "100", "60"]
    );
    let twice = [(
        "a/s.js",
        "function sum(n) { for (;;) return 0 }\nfunction sum(n) { return 6 }\nconsole.log(sum(3))",
    )];
    assert_eq!(totals("", "forbid = ['loops']", &[("testdata/p/cases.toml", SUM)], &twice), ["100"]);
}

#[test]
fn a_run_shows_whether_a_suite_starts_main() {
    if !has(&["python3"]) {
        return;
    }
    let model = "def total(n): return 6\ndef main():\n  print(total(3))\nif __name__ == '__main__': main()\n";
    let (keys, work) = (
        "reference = 'sums.py'\nsuite = { kind = 'unittest', path = 'suite' }",
        model.replace("  print", "  for _ in [1]: print"),
    );
    for (line, total) in [
        ("assert sums.total(3) == 6  # with no subprocess, runpy or main", "100"),
        ("assert sums.total(3) == 6 or sums.main()", "100"),
        ("sums.main()", "60"),
        ("runpy.run_module('sums', run_name='__main__')", "60"),
        ("subprocess.run([sys.executable, 'sums.py'], check=True)", "60"),
    ] {
        let tests = format!(
            "import runpy, subprocess, sys, unittest, sums\nclass T(unittest.TestCase):\n  def test_it(self):\n    {line}\n"
        );
        let course = [("sums.py", model), ("suite/test_it.py", &tests)];
        assert_eq!(totals(keys, "forbid = ['loops']", &course, &[("a/sums.py", &work)]), [total], "{line}");
    }
}

#[test]
fn memcheck_watches_suites_and_large_frames_or_says_that_it_cannot() {
    if !has(&["valgrind", "g++", "make"]) || !has_header("gtest/gtest.h") {
        return;
    }
    let leaky = "struct Box { int *p = new int(3);\n};";
    let right = leaky.replace("};", "~Box() { delete p; } };");
    for (kind, tests) in [
        (
            "gtest",
            "#include <gtest/gtest.h>\n#include \"box.h\"\nTEST(Box, Holds) { EXPECT_EQ(*Box().p, 3); }",
        ),
        (
            "catch2",
            "#include \"catch.hpp\"\n#include \"box.h\"\nTEST_CASE(\"holds\") { REQUIRE(*Box().p == 3); }",
        ),
    ] {
        let keys = format!("reference = 'box.h'\nsuite = {{ kind = '{kind}', path = 'suite' }}");
        let course = [("box.h", &*right), ("suite/box_test.cpp", tests)];
        assert_eq!(
            totals(&keys, "memcheck = true", &course, &[("a/box.hpp", &right), ("b/box.h", leaky)]),
            ["100", "60"]
        );
    }
    let (leak, frame) =
        (c_program("__builtin_malloc(5);"), c_program("int big[1000001] = {0}; n += big[n];"));
    let files = [
        ("a/Makefile", "p: p.c"),
        ("a/p.c", &frame),
        ("b/Makefile", "CFLAGS = -fsanitize=address\np: p.c"),
        ("b/p.c", &leak),
        ("c/Makefile", "CFLAGS = -static\np: p.c"),
        ("c/p.c", &leak),
    ];
    assert_eq!(
        totals("build = 'make'\nrun = './p'", "memcheck = true", &[("testdata/p/cases.toml", SUM)], &files),
        ["100", "", ""]
    );
}

#[test]
fn only_the_function_that_is_called_counts() {
    if !has(&["python3", "javac", "make"]) {
        return;
    }
    let (looping, plain) = ("def f():\n  for _ in 'a': return 6\n", "def f(): return 6\n");
    let files = [
        ("a/p.py", &*format!("import helper\n{plain}")),
        ("a/helper.py", looping),
        ("b/p.py", &format!("{looping}def g(): return 6\nf = g")),
        ("c/p.py", &format!("{plain}from helper import f")),
        ("c/helper.py", looping),
    ];
    let cases = [("testdata/p/cases.toml", "[[case]]\ncall = 'f()'\nreturns = '6'")];
    assert_eq!(totals("", "forbid = ['loops']", &cases, &files), ["100", "100", "60"]);
    let files = [
        ("a/Makefile", "all:\n\tjavac *.java"),
        (
            "a/Main.java",
            "class Main { public static void main(String[] a) { System.out.println(Sum.of()); } }",
        ),
        (
            "a/Sum.java",
            "class Sum {\nstatic int of() { return 6; }\npublic static void main(String[] a) { for (;;) {} }\n}",
        ),
        ("a/Old.java", "class Old { static int of() { for (;;) return 6; } }"),
    ];
    for keys in ["", "build = 'make'\nrun = 'java Main'"] {
        assert_eq!(totals(keys, "forbid = ['loops']", &[("testdata/p/cases.toml", SUM)], &files), ["100"]);
    }
}

#[test]
fn a_definition_that_ran_counts_though_it_is_replaced_later() {
    if has(&["python3"]) {
        let files = [("a/p.py", "def f(): return sum([6])\nx = f()\ndef f(): return 0")];
        let cases = [("testdata/p/cases.toml", "[[case]]\ncall = 'x'\nreturns = '6'")];
        assert_eq!(totals("", "forbid = ['sum']", &cases, &files), ["60"]);
    }
}

#[test]
fn what_a_javascript_helper_only_exports_or_tries_counts_for_nothing() {
    if has(&["node"]) {
        let helper = "function six() { return 6 }\nfunction old() { for (;;); }\nmodule.exports = { six, old }\nif (require.main === module) {\nfor (;;);\n}";
        let files = [("a/p.js", "console.log(require('./util').six())"), ("a/util.js", helper)];
        assert_eq!(totals("", "forbid = ['loops']", &[("testdata/p/cases.toml", SUM)], &files), ["100"]);
    }
}

#[test]
fn rules_read_a_module_that_a_notebook_writes() {
    if crate::notebooks::has_module("IPython") {
        let cells =
            crate::notebooks::notebook(&["%%writefile h.py\ndef f(): return sum([6])", "from h import f"]);
        let (keys, cases) = (
            format!("time_limit = '9s'\n{}", crate::suites::SYSTEM_PYTHON),
            "[[case]]\ncall = 'f()'\nreturns = '6'",
        );
        assert_eq!(
            totals(&keys, "forbid = ['sum']", &[("testdata/p/cases.toml", cases)], &[("a/p.ipynb", &cells)]),
            ["60"]
        );
    }
}
