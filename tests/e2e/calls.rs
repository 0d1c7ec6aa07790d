//! One list of calls, judging a function in each language.

use crate::harness::*;

const SCALE: &str = "signature = 'scale(xs: list[int], k: int) -> list[int]'";
const RIGHT: &str = "def scale(xs, k):\n    return [x * k for x in xs]\n";

/// Each case is a call and its other keys.
pub fn calls(config: &str, cases: &[(&str, &str)]) -> Space {
    let listing = cases.iter().map(|(call, rest)| format!("[[case]]\ncall = \"\"\"{call}\"\"\"\n{rest}\n"));
    Space::new().config(config).file("testdata/p/cases.toml", String::from_iter(listing))
}

fn scale() -> Space {
    calls(SCALE, &[("scale([1, -2], 3)", "returns = '[3, -6]'")])
}

/// Each solution's name, source and verdict, and words that its result must hold.
pub fn judge_all(space: Space, solutions: &[(&str, &str, &str, &str)]) {
    let ran = solutions.iter().fold(space, |space, row| space.solution(row.0, row.1)).judge();
    for (name, _, verdict, words) in solutions {
        let mut result = ran.result(name.split('/').next().unwrap());
        result["sources"].take();
        assert!(result["verdict"] == *verdict && result.to_string().contains(words), "{name}: {result:#}");
        let said = result["cases"][0]["detail"]["stderr"].to_string().to_lowercase();
        assert!(!said.contains("judge"), "{name}: {said}");
    }
}

/// `obey(order, words, x, flag)` returns its words, unless the order is to raise, spin or exit.
fn obeys(name: &str, source: &str) {
    let config = "time_limit = '1s'\nsignature = 'obey(order: int32, words: list[list[str]], x: float, flag: bool) -> list[list[str]]'";
    let words = r#"[['é 😀', ''], [], ['a\\n']]"#;
    let cases = [
        (format!("obey(0, {words}, 2, True)"), format!("returns = \"{words}\"")),
        ("obey(0, [], 2, True)".into(), "returns = '[[]]'".into()),
        ("obey(1, [], -inf, False)".into(), "raises = 'ValueError'".into()),
        ("obey(1, [], 2, True)".into(), "returns = '[]'".into()),
        ("obey(2, [], 2, True)".into(), "returns = '[]'".into()),
        ("obey(3, [], 2, True)".into(), "returns = '[]'".into()),
        ("obey(0, [], 2, True)".into(), "raises = 'ValueError'".into()),
    ];
    let space = calls(config, &Vec::from_iter(cases.iter().map(|case| (&*case.0, &*case.1))));
    let ran = space.solution(name, source).judge().cases_are("AC WA AC RE TLE RE WA");
    let detail = &ran.case(1)["detail"];
    let shown = ["call", "expected", "returned", "printed"].map(|field| text(&detail[field]));
    assert_eq!(shown, ["obey(0, [], 2.0, True)", "[[]]", "[]", "working"]);
    let trace = ran.case(3)["detail"]["stderr"].to_string();
    assert!(trace.contains("refused") && !trace.to_lowercase().contains("judge"), "{trace}");
}

const OBEY_PY: &str = "import os
def obey(order, words, x, flag):
    print('working', end='')
    if order == 1: raise ValueError('refused')
    while order == 2: pass
    if order == 3: os._exit(0)
    return words if x == 2 and flag else None
if __name__ == '__main__':
    raise SystemExit(9)
";

#[test]
fn python() {
    obeys("heapq.py", OBEY_PY);
    let demo = format!(
        "while True:\n    try:\n        n = int(input())\n        break\n    except ValueError:\n        pass\n{RIGHT}print(scale([n], 2))\n"
    );
    let stubborn = format!("{RIGHT}while True:\n    try: input()\n    except: pass\n");
    judge_all(
        scale(),
        &[
            ("demo.py", &demo, "AC", ""),
            ("stubborn.py", &stubborn, "AC", ""),
            (
                "project/lib/work.py",
                "from .tools import times\ndef scale(xs, k): return [times(x, k) for x in xs]",
                "AC",
                "",
            ),
            ("project/lib/tools.py", "def times(a, b): return a * b", "AC", ""),
            ("project/main.py", "print(input())", "AC", ""),
            ("prints.py", "def scale(xs, k): print([x * k for x in xs])", "WA", "instead of printing"),
            ("misspelt.py", "def Scale(xs, k): return [3, -6]", "WA", "is that your `Scale`"),
            ("short.py", "def scale(xs): return xs", "WA", "defined as `scale(xs)`"),
            ("tuple.py", "def scale(xs, k): return (3, -6)", "WA", "a tuple"),
            ("floats.py", "def scale(xs, k): return [3.0, -6.0]", "WA", "[3.0, -6.0]"),
            (
                "equal.py",
                "class A:\n    def __eq__(self, other): return True\n    def __repr__(self): return '[3, -6]'\ndef scale(xs, k): return A()",
                "WA",
                "<A object>",
            ),
            (
                "exits.py",
                "import sys\ndef scale(xs, k):\n    print('[3, -6]')\n    sys.exit(0)",
                "RE",
                "exited before",
            ),
            ("crashes.py", "def scale(xs, k): return xs[5]", "RE", "crashes.py"),
            ("cycle.py", "def scale(xs, k):\n    xs.append(xs)\n    return xs", "WA", "holds itself"),
            ("other.sh", "echo '[3, -6]'", "SKIP", "cannot be called in bash"),
        ],
    );
}

#[test]
fn pypy() {
    if has(&["pypy3"]) {
        obeys("a.pypy", OBEY_PY);
    }
}

#[test]
fn javascript() {
    if !has(&["node"]) {
        return;
    }
    obeys(
        "a.js",
        "'use strict';
function obey(order, words, x, flag) {
  process.stdout.write('working');
  if (order === 1) throw new RangeError('refused');
  while (order === 2);
  if (order === 3) process.exit(0);
  return x === 2 && flag ? words : null;
}
if (require.main === module) process.exit(9);",
    );
    judge_all(
        scale(),
        &[
            ("arrow.js", "const scale = (xs, k) => xs.map((x) => x * k)", "AC", ""),
            ("exports.cjs", "exports.scale = (xs, k) => xs.map((x) => x * k);", "AC", ""),
            (
                "module.mjs",
                "import fs from 'fs';\nexport function scale(xs, k) { return xs.map((x) => x * k); }",
                "AC",
                "",
            ),
            (
                "demo.js",
                "JSON.parse(require('fs').readFileSync(0));\nfunction scale(xs, k) { return xs.map((x) => x * k); }",
                "AC",
                "",
            ),
            ("prints.js", "function scale(xs, k) { console.log(xs); }", "WA", "instead of printing"),
            ("broken.js", "function scale(xs, k) { return xs", "CE", "broken.js:1"),
            ("misspelt.js", "function scael(xs, k) { return xs; }", "WA", "is that your `scael`"),
        ],
    );
}

#[test]
fn java() {
    if !has(&["javac"]) {
        return;
    }
    obeys("Work.java", "package a.b;
public class Work { static class Inner { private static String[][] obey(int order, String[][] words, double x, boolean flag) {
  System.out.print(\"working\");
  if (order == 1) throw new IllegalArgumentException(\"refused\");
  while (order == 2);
  if (order == 3) System.exit(0);
  return x == 2 && flag ? words : null;
} } }");
    judge_all(
        scale(),
        &[
            (
                "app/Main.java",
                "public class Main { public static void main(String[] a) { System.exit(9); } }",
                "AC",
                "",
            ),
            (
                "app/Lists.java",
                "class Lists { static long[] scale(long[] xs, long k) { return new long[] {xs[0] * k, xs[1] * k}; } }",
                "AC",
                "",
            ),
            (
                "A.java",
                "class A { long[] scale(long[] xs, long k) { return xs; } }",
                "WA",
                "static long[] scale(long[] xs, long k)",
            ),
            (
                "B.java",
                "class B { static long[] Scale(long[] xs, long k) { return xs; } }",
                "CE",
                "is that your `Scale`",
            ),
        ],
    );
}

#[test]
fn cpp() {
    if !has(&["g++"]) {
        return;
    }
    obeys(
        "a.cpp",
        "#include <iostream>\n#include <vector>\nusing namespace std;\n#define int long long\n#define line 7
vector<vector<string>> obey(volatile int order, const vector<vector<string>> &words, double x, bool flag) {
  cout << \"working\";
  if (order == 1) throw invalid_argument(\"refused\");
  while (order == 2);
  if (order == 3) exit(0);
  return x == 2 && flag ? words : vector<vector<string>>(9);
}
signed main() { return 9; }",
    );
    judge_all(
        scale(),
        &[
            (
                "prints.cpp",
                "#include <cstdio>\n#include <vector>\nvoid scale(std::vector<long long> &xs, long long k) { puts(\"3 -6\"); }",
                "WA",
                "instead of printing",
            ),
            (
                "other.cpp",
                "int scale(int x) { return x; }",
                "WA",
                "std::vector<long long> scale(std::vector<long long> xs, long long k)",
            ),
            ("misspelt.cpp", "int scal(int x) { return x; }", "CE", "is that your `scal`"),
        ],
    );
}

#[test]
fn a_cpp_function_may_have_the_name_of_a_standard_one() {
    if has(&["g++"]) {
        judge_all(
            calls("signature = 'abs(x: int) -> int'", &[("abs(-3)", "returns = 3")]),
            &[
                ("own.cpp", "long long abs(long long x) { return -x; }", "AC", ""),
                ("none.cpp", "#include <cstdlib>\nusing namespace std;", "CE", "there is no function `abs`"),
            ],
        );
    }
}

#[test]
fn rust() {
    if !has(&["rustc"]) {
        return;
    }
    obeys(
        "a.rs",
        "fn obey(order: i32, words: &[Vec<String>], x: f64, flag: bool) -> Vec<Vec<String>> {
  print!(\"working\");
  assert!(order != 1, \"refused\");
  while std::hint::black_box(order) == 2 {}
  if order == 3 { std::process::exit(0) }
  if x == 2.0 && flag { words.to_vec() } else { vec![vec![]; 9] }
}
fn main() { std::process::exit(9) }",
    );
    judge_all(
        scale(),
        &[
            (
                "other.rs",
                "pub fn scale(x: i64) -> i64 { x }",
                "CE",
                "fn scale(xs: Vec<i64>, k: i64) -> Vec<i64>",
            ),
            ("misspelt.rs", "pub fn scal(x: i64) -> i64 { x }", "CE", "is that your `scal`"),
        ],
    );
}

#[test]
fn without_a_signature_any_literal_and_several_functions_work() {
    let nested = "{(1, 'a'): {2, None}, 'big': -123456789012345678901234567890}";
    let cases = [
        (&*format!("same({nested})"), &*format!("returns = \"{nested}\"")),
        ("same(True)", "returns = 1"),
        ("third(1)", "returns = 0.3333333333"),
        ("third(1)", "returns = 0.3333"),
        ("third('a')", "raises = 'Exception'"),
        ("third('a')", "raises = 'ValueError'"),
    ];
    let space = || calls("", &cases).solution("a.py", "def same(x): return x\ndef third(x): return x / 3");
    space().judge().cases_are("AC WA AC WA AC WA");
    space().config("checker = { kind = 'float', tolerance = 0.001 }").judge().cases_are("AC WA AC AC AC WA");
    judge_all(calls("", &cases[1..2]), &[("a.rs", "fn same() {}", "SKIP", "set `signature`")]);
}

#[test]
fn the_reference_answers_and_other_commands_work_or_refuse() {
    for signature in [SCALE, ""] {
        let config = format!("{signature}\nreference = 'model.py'");
        let space = |cases| {
            calls(&config, cases).file("model.py", format!("{RIGHT}assert False")).solution("a.py", RIGHT)
        };
        let right = space(&[("scale([1], 2)", ""), ("scale([2], 2)", "returns = '[4]'")]);
        right.judge().cases_are("AC AC");
        right.run(&["check"]).exits(0);
        let code = if right.read("judge.toml").contains("signature") { 0 } else { 2 };
        right.run(&["stress", "--solution", "model.py", "--runs", "3"]).exits(code);
        right.run(&["scale", "--sizes", "1,2"]).exits(code);
        right.write("call", "scale([5], 5)\n");
        let solved = right
            .command(&["solve"])
            .stdin(std::fs::File::open(right.path("call")).unwrap())
            .output()
            .unwrap();
        assert_eq!(String::from_utf8_lossy(&solved.stdout), "[25]\n");
        space(&[("scale([2], 2)", "returns = '[5]'")])
            .run(&["check"])
            .says("the reference fails this case: returned [4]");
        let raising = space(&[("scale([2], 2)", "")]).file("model.py", "def scale(xs, k): return xs[k]");
        raising.run(&["run"]).exits(2).says("the reference raises IndexError");
    }
}

#[test]
fn a_mistake_names_its_line_and_the_fix() {
    for (call, rest, line, words) in [
        ("scale([1, 'a'], 3)", "returns = '[]'", 2, "for `xs`, 'a' does not fit `int`"),
        ("scale([1], True)", "returns = '[]'", 2, "True does not fit"),
        ("scale([1])", "returns = '[]'", 2, "has 1 argument"),
        ("scale([1], xs=2)", "returns = '[]'", 2, "no parameter is left"),
        ("scale([1], 2)", "returns = '[2'", 3, "expected `,` or `]`"),
        ("scale([1], 2)", "returns = 2", 3, "does not fit `list[int]`"),
        ("scale([1], 2)", "", 1, "would check nothing"),
        ("scale([1], 2)", "exit = 2", 1, "no run of a program"),
    ] {
        calls(SCALE, &[(call, rest)]).run(&["run"]).exits(2).says(&format!("cases.toml:{line}")).says(words);
    }
    scale().case("1x", "1", "1").run(&["run"]).exits(2).says("not a call");
    scale()
        .config("signature = 'scale(xs: array) -> int'")
        .run(&["run"])
        .exits(2)
        .says("judge.toml:2")
        .says("not a type");
}

#[test]
fn a_class_is_graded_by_the_file_that_defines_the_function() {
    let space = scale()
        .file("class/ann/work.py", RIGHT)
        .file("class/ann/main.py", "print(input())")
        .file("class/bob/work.py", "def scale(xs, k): print(xs)");
    let document = space.json(&["grade", "class", "--out", "marks"]).document();
    assert_eq!(
        Vec::from_iter(list(&document["results"]).iter().map(|result| text(&result["verdict"]))),
        ["AC", "WA"]
    );
}
