//! Calls with `setup`, keyword arguments, input and effects, and calls in C.

use crate::calls::{calls, judge_all};
use crate::handout::{hand_out, same_feedback};
use crate::harness::*;

const STACK: &str = "class Stack:
    def __init__(self): self.items = []
    def push(self, item): print('pushed'); self.items.append(item)
    def pop(self): return self.items.pop()
    def __len__(self): return len(self.items)
    def order(self): return sorted(self.items)
";
const FLIP: &str = "def flip(xs, loud=False):\n    xs.reverse()\n    if loud: print('Done')\n";

#[test]
fn setup_prepares_any_expression_and_runs_warm() {
    let cases = [
        ("s.pop()", "setup = 's = Stack(); s.push(1)'\nreturns = 1\nstdout = ''"),
        ("[len(t) for t in (s, Stack())]", "setup = 's = Stack(); s.push(1)'\nreturns = '[1, 0]'"),
        ("Stack().pop()", "setup = ''\nraises = 'IndexError'"),
        ("s.pop()", "setup = 's = Stack(); s.pop()'\nraises = 'IndexError'"),
        ("list.sort(xs, reverse=True)", "setup = 'xs = [1, 2]'\narguments_after = '[[2, 1]]'"),
        ("s.pop(1)", "setup = 's = Stack()'\nraises = 'TypeError'"),
        ("s.pop()", "setup = 's = ('\nreturns = 1"),
    ];
    let ran = calls("", &cases).solution("a/stack.py", STACK).solution("a/demo.py", "print(1)").judge();
    let ran = ran.cases_are("AC AC AC RE AC WA JE");
    assert_eq!(ran.case(3)["detail"]["call"], "s = Stack(); s.pop()\ns.pop()");
    let plain = calls("", &[("f()", "returns = 1"); 7]).solution("a.py", "def f(): return 1").judge();
    let is_warm = |ran: &Ran| (0..6).any(|at| ran.case(at)["warm"] == true);
    assert_eq!(is_warm(&ran), is_warm(&plain));
}

#[test]
fn rules_reach_what_setup_uses() {
    for (method, is_broken) in [("order", true), ("pop", false)] {
        let rest = format!("setup = 's = Stack(); s.push(1); s.{method}()'\nreturns = 1");
        let space = calls("[[problems.p.rules]]\nforbid = ['sorted']", &[("1", &rest)]);
        assert_eq!(space.solution("a.py", STACK).judge().result("a.py")["deductions"].is_array(), is_broken);
    }
}

#[test]
fn input_seed_and_top_level_habits() {
    let source = "import io, random, sys
sys.stdout = io.TextIOWrapper(sys.stdout.detach(), encoding='utf-8')
def ask():
    while True:
        try: return int(input('n? '))
        except: print('again')
ask()
ask()
def roll(): return random.random()
def corners(): return {(0.1 + 0.2, 1.0), (0.3, 2.0)}
";
    let cases = [
        ("ask()", "stdin = \"x\\n4\\n\"\nreturns = 4\nstdout = 'n? again n?'"),
        ("ask()", "stdin = '4'\nmatches = ['again']"),
        ("roll()", "seed = 1\nreturns = 0.13436424411240122"),
        ("corners()", "returns = '{(0.3, 1.0), (0.3, 2.0)}'"),
        ("corners()", "returns = '{(0.3, 1.0), (0.3, 3.0)}'"),
    ];
    calls("", &cases).solution("a.py", source).judge().cases_are("AC WA AC AC WA");
}

#[test]
fn numpy_values_are_plain_ones() {
    let has_numpy = std::process::Command::new("/usr/bin/python3").args(["-c", "import numpy"]).output();
    if !has_numpy.is_ok_and(|run| run.status.success()) {
        return;
    }
    let source = "def f():\n    import numpy as np\n    return np.sum([1, 2]), np.eye(1), np.any([1]), np.random.rand()";
    let config = "time_limit = '10s'\n[languages.python]\nrun = '/usr/bin/python3 {main}'";
    let cases = [("f()", "seed = 1\nreturns = '(3, [[1.0]], True, 0.417022004702574)'")];
    calls(config, &cases).solution("a.py", source).judge().cases_are("AC");
}

#[test]
fn the_effects_of_a_reference_that_returns_nothing_are_its_result() {
    let config = "reference = 'model.py'\n[problems.p.groups.secret]\nhidden = true";
    let space = calls(config, &[("flip([1, 2])", ""), ("flip([], loud=True)", ""), ("flip([])", "seed = 1")])
        .file("testdata/p/secret/cases.toml", "[[case]]\ncall = 'flip([7, 8, 9])'")
        .file("model.py", FLIP)
        .solution("empty.py", "def flip(xs, loud=False): pass");
    space.judge().cases_are("WA WA AC WA");
    same_feedback(&space, &hand_out(&space, "secret"), &space.path("solutions/p/empty.py"));
    space.run(&["run", "-s", "model.py", "--case", "3"]).exits(0);
    let idle = calls("reference = 'model.py'", &[("flip([])", "")]).file("model.py", FLIP);
    idle.solution("a.py", FLIP).judge().exits(2).says("an empty function would pass");
}

#[test]
fn generated_calls_keep_their_effects() {
    let space =
        calls("reference = 'model.py'\nsignature = 'flip(xs: list[int]) -> None'", &[("flip([1, 2])", "")])
            .file("model.py", FLIP)
            .solution("a.py", "def flip(xs): xs.sort(reverse=True)");
    space.run(&["stress", "p", "-s", "solutions/p/a.py"]).exits(1).says("after the call");
}

#[test]
fn effects_in_other_languages() {
    if !has(&["g++", "javac", "node", "rustc"]) {
        return;
    }
    judge_all(
        calls(
            "signature = 'add(xs: list[int], k: int, j: int) -> int'",
            &[("add([1], j=3, k=2)", "stdin = '5'\nstdout = 'ok'\narguments_after = '[[13]]'")],
        ),
        &[
            (
                "a.cpp",
                "#include <iostream>\n#include <vector>\nint add(std::vector<long long> &xs, int k, int j) { std::ios::sync_with_stdio(false); int n; std::cin >> n; xs[0] = n * k + j; std::cout << \"ok\"; return 0; }",
                "AC",
                "",
            ),
            (
                "A.java",
                "class A { static long add(long[] xs, long k, long j) { xs[0] = new java.util.Scanner(System.in).nextInt() * k + j; System.out.print(\"ok\"); return 0; } }",
                "AC",
                "",
            ),
            ("a.js", "function add() {}", "JE", "`stdin`, which cannot work"),
            ("a.rs", "fn add(_: Vec<i64>, k: i64, _: i64) -> i64 { k }", "JE", "`arguments_after`"),
            ("a.c", "int add(int *xs) { return 0; }", "SKIP", "no counterpart"),
        ],
    );
    let cases = [("flip([1, 2])", "arguments_after = '[[2, 1]]'"), ("flip(-1)", "raises = 'ValueError'")];
    let source = "function flip(xs) { if (xs < 0) return 1 + flip(xs - 1); xs.reverse(); }";
    calls("memory_limit = '2GiB'\ntime_limit = '10s'", &cases)
        .solution("a.js", source)
        .judge()
        .cases_are("AC WA");
}

#[test]
fn c() {
    if !has(&["gcc"]) {
        return;
    }
    judge_all(
        calls(
            "signature = 'pick(s: str, n: int, x: float, b: bool) -> str'",
            &[("pick('aé z', 1, -inf, True)", "returns = \"'é z'\"")],
        ),
        &[
            (
                "right.c",
                "const char *pick(const char *s, int n, double x, int b) { return b && x < -1e308 ? s + n : 0; }\nint main(void) { return 9; }",
                "AC",
                "",
            ),
            ("null.c", "char *pick(char *s, long n, float x, _Bool b) { return 0; }", "WA", "returned None"),
            (
                "other.c",
                "int pick(int s, int n, int x, int b) { return 0; }",
                "CE",
                "char *pick(char *s, long long n",
            ),
            ("misspelt.c", "int pik(void) { return 0; }", "CE", "is that your `pik`"),
        ],
    );
    let source = "#include <stdio.h>\nvoid mark(char *s) { if (scanf(\"%c\", s)) printf(\"ok\"); }";
    calls(
        "signature = 'mark(s: str) -> None'",
        &[("mark('ab')", "stdin = 'x'\nstdout = 'ok'\narguments_after = \"['xb']\"")],
    )
    .solution("a.c", source)
    .judge()
    .cases_are("AC");
    calls(
        "signature = 'odd(n: int) -> bool'",
        &[("odd(-3)", "returns = true"), ("odd(2)", "returns = true")],
    )
    .solution("a.c", "int odd(int n) { return n % 2; }")
    .judge()
    .cases_are("AC WA");
}

#[test]
fn the_strings_of_a_c_call_are_no_leak() {
    if !has(&["gcc", "valgrind"]) {
        return;
    }
    let config = "signature = 'f(s: str) -> str'\n[[problems.p.rules]]\nmemcheck = 'strict'";
    let bodies =
        [("new.c", "return strdup(s);"), ("same.c", "return s;"), ("leaks.c", "return strdup(strdup(s));")];
    let ran = bodies
        .iter()
        .fold(calls(config, &[("f('ab')", "returns = \"'ab'\"")]), |space, (name, body)| {
            space.solution(name, format!("#include <string.h>\nchar *f(char *s) {{ {body} }}"))
        })
        .judge();
    assert_eq!(bodies.map(|(name, _)| ran.result(name)["score"].as_f64()), [100.0, 100.0, 0.0].map(Some));
}

#[test]
fn mistaken_keys_are_refused() {
    for (call, rest, words) in [
        ("f([1, 2])", "arguments_after = '[2, 1]'", "an item for each"),
        ("f(a=1, 2)", "returns = 1", "keyword arguments last"),
        ("f()", "returns = 1\nseed = -1", "`seed` is a whole number"),
        ("f()", "stdin = 'a'", "would check nothing"),
    ] {
        calls("", &[(call, rest)]).run(&["run"]).exits(2).says("cases.toml:").says(words);
    }
}

#[test]
fn top_level_code_may_keep_input_or_close_it_and_a_literal_is_interned() {
    if !has(&["python3"]) {
        return;
    }
    let works = [
        "def f(word, read=input): return read()",
        "data = open(0).read()\ndef f(word): return input()",
        "import sys\nwith sys.stdin as file: file.read()\ndef f(word): return input()",
        "import io, sys\nsys.stdin = io.TextIOWrapper(sys.stdin.detach())\ndef f(word): return input()",
        "import sys\nraw = sys.stdin.detach()\ndef f(word): return raw.readline().decode().strip()",
        "WORD = 'add_1'\ndef f(word): return word is WORD and input()",
    ];
    let case = "[[case]]\ncall = 'f(\"add_1\")'\nstdin = \"y\\n\"\nreturns = '\"y\"'\n";
    let space = Space::new().config("").file("testdata/p/cases.toml", case.repeat(4));
    let space =
        works.iter().zip(0..).fold(space, |space, (work, at)| space.solution(&format!("s{at}.py"), work));
    space.run(&["run"]).exits(0);
    space.run(&["run", "--cold"]).exits(0);
}
