//! Rules: constructs, memory checks and linters.

use crate::harness::*;

fn space(rules: &[&str]) -> Space {
    let tables: String = rules.iter().map(|rule| format!("[[problems.p.rules]]\n{rule}\n")).collect();
    Space::new()
        .config(&format!("time_limit = 5\n{tables}"))
        .file("testdata/p/cases.toml", "[[case]]\nexit = 0")
}

/// Each rule that was broken, with its line.
#[track_caller]
fn broken(ran: &Ran, solution: &str) -> String {
    let result = ran.result(solution);
    assert_eq!(result["verdict"], "AC", "{result}");
    let all = result["deductions"].as_array().cloned().unwrap_or_default();
    let each = all.iter().map(|taken| format!("{}@{}", text(&taken["rule"]), taken["line"]));
    Vec::from_iter(each).join(", ")
}

#[track_caller]
fn assert_broken(rules: &[&str], solutions: &[(&str, &str, &str)]) {
    let space = solutions.iter().fold(space(rules), |space, (name, source, _)| space.solution(name, source));
    let ran = space.judge();
    let found = Vec::from_iter(solutions.iter().map(|(name, ..)| (*name, broken(&ran, name))));
    assert_eq!(found, Vec::from_iter(solutions.iter().map(|(name, _, wanted)| (*name, wanted.to_string()))));
}

#[test]
fn a_name_counts_where_it_is_called_or_imported() {
    if !has(&["python3", "node", "gcc", "g++", "javac", "rustc"]) {
        return;
    }
    assert_broken(
        &["forbid = ['sorted', 'sort']", "forbid = 'math.sqrt'", "forbid = 'HashMap'", "forbid = 'os'"],
        &[
            (
                "clean.py",
                "# sorted(x)\ns = 'sorted(x)'\nsorted = []\nsorted.append(1)\ndef is_sorted(): pass\nis_sorted()",
                "",
            ),
            (
                "own.py",
                "def sort(a): return a\nclass S:\n  def sort(self): pass\nsort([])\ns = S()\ns.sort()",
                "",
            ),
            ("method.py", "def sort(a):\n  a.sort()\nsort([])", "forbid sorted, sort@2"),
            ("text.py", "\nprint(f'{sorted([])}')", "forbid sorted, sort@2"),
            (
                "alias.py",
                "import math as m\nimport os.path as p\nm.sqrt(4)",
                "forbid math.sqrt@3, forbid os@2",
            ),
            ("from.py", "from math import sqrt as root", "forbid math.sqrt@1"),
            (
                "a.js",
                "const {EOL: e} = require('node:os');\n[2, 1].sort();",
                "forbid sorted, sort@2, forbid os@1",
            ),
            (
                "macro.c",
                "int sort(void) { return 0; }\n#define UNUSED sorted()\nint main(void) { return sort(); }",
                "",
            ),
            (
                "a.cpp",
                "#include <algorithm>\nusing namespace std;\nvoid sort(int* a) {\nsort(a, a + 1); }\nint main() { int a[1] = {}; sort(a); }",
                "forbid sorted, sort@4",
            ),
            (
                "A.java",
                "class A { static void sort(int[] a) {\njava.util.Arrays.sort(a); }\npublic static void main(String[] x) { sort(new int[0]);\nnew java.util.HashMap<>(); } }",
                "forbid sorted, sort@2, forbid HashMap@4",
            ),
            (
                "a.rs",
                "use std::collections::{HashMap as M};\nfn main() { let mut v = vec![1]; M::<u8, u8>::new();\nprintln!(\"{:?}\", v.sort()); }",
                "forbid sorted, sort@3, forbid HashMap@1",
            ),
        ],
    );
}

#[test]
fn loops_recursion_goto_and_globals() {
    if !has(&["python3", "node", "gcc", "javac", "rustc"]) {
        return;
    }
    assert_broken(
        &["forbid = 'loops'", "require = 'recursion'", "forbid = 'goto'", "forbid = 'globals'"],
        &[
            ("mutual.py", "def a(n): return n and b(n - 1)\ndef b(n): return a(n)\nx = a(2)", ""),
            (
                "tree.py",
                "class N:\n  def add(self, n):\n    self.left = N()\n    n and self.left.add(n - 1)\nN().add(1)",
                "",
            ),
            ("unused.py", "def f(n):\n  for _ in n: f(n)", "require recursion@null"),
            (
                "wrapper.py",
                "class S:\n  def __init__(self): self.items = []\n  def pop(self): return self.items.pop()\ns = S()\ns.items.append(1)\ns.pop()",
                "require recursion@null",
            ),
            (
                "all.py",
                "def f():\n  global n\n  return [i for i in 'for']\nf()",
                "forbid loops@3, require recursion@null, forbid globals@2",
            ),
            ("a.js", "let n = 0;\nconst f = k => {\nn++; return k && f(k - 1); }; f(1);", "forbid globals@3"),
            (
                "fine.c",
                "const int N = 1;\nint *f(int);\nint g(int n) { return n ? g(n - 1) : 0; }\nint main(void) { return g(N); }",
                "",
            ),
            (
                "all.c",
                "#define REP(i) for (int i = 0; i < 1; i++)\nint n;\nint main(void) { REP(k) { n++; }\ngoto end; end: return 0; }",
                "forbid loops@1, require recursion@null, forbid goto@4, forbid globals@2",
            ),
            (
                "A.java",
                "class A { static final int K = 1;\nstatic int n;\nstatic int f() { return f(1); } static int f(int k) { return k; }\npublic static void main(String[] x) {} }",
                "require recursion@null, forbid globals@2",
            ),
            (
                "a.rs",
                "fn f(n: u8) -> String { if n == 0 { String::new() } else { format!(\"{}\", f(n - 1)) } }\nfn main() { f(1); loop { break } }",
                "forbid loops@2",
            ),
        ],
    );
}

#[test]
fn a_rule_costs_its_penalty_once_and_what_cannot_be_checked_has_no_score() {
    if !has(&["python3", "node"]) {
        return;
    }
    let rules = "starter = 'starter.py'\n[[problems.p.rules]]\nforbid = ['loops', 'sort']\npenalty = '25%'\n[[problems.p.rules]]\nmemcheck = true";
    let space = space(&[])
        .config(rules)
        .file("starter.py", "for line in []: pass\n")
        .file("in/a/s.py", "for line in []: pass\nwhile False: pass\nwhile 0: pass")
        .file("in/b/main.py", "for line in []: pass\nprint()")
        .file("in/b/main copy.py", "while False: pass")
        .file("in/c/s.sh", "true")
        .file("in/d/s.js", "class S {\nsort(other) { other.sort(); } }\nnew S().sort([]);");
    let ran = space.run(&["grade", "in", "--layout", "folders", "--out", "out"]).exits(3);
    ran.says("1 student broke `forbid loops, sort`")
        .says("rules cannot read the language of s.sh")
        .says("s.js:2 may or may not use `sort`");
    assert_eq!(columns(&space.read("out/gradebook.csv"), &["total"]), ["75", "100", "", ""]);
    let letter = space.read("out/feedback/a.txt");
    assert!(letter.contains("-25 for the rule `forbid loops, sort`: s.py:2: it uses a loop"), "{letter}");
    assert!(letter.contains("`memcheck` was not applied"), "{letter}");
}

#[test]
fn memcheck_finds_what_the_cases_do_not() {
    if !has(&["gcc", "valgrind"]) {
        return;
    }
    let program = |body: &str| {
        format!("#include <stdlib.h>\nint main(void) {{ int *p = malloc(4);\n{body}\nreturn 0; }}")
    };
    for setting in settings() {
        let space = space(&["memcheck = true\npenalty = 20"])
            .under(*setting)
            .solution("clean.c", program("free(p);"))
            .solution("leak.c", program("p = 0;"))
            .solution("past.c", program("p[1] = 1; free(p);"));
        let ran = space.judge();
        assert_eq!(
            ["clean.c", "leak.c", "past.c"].map(|name| broken(&ran, name)),
            ["", "memcheck@2", "memcheck@3"]
        );
        assert_eq!(ran.result("leak.c")["score"], 80.0);
    }
}

#[test]
fn a_linter_is_charged_for_only_when_it_works() {
    let with = |command: &str| {
        space(&[&format!("command = '{command} {{sources}}'\npenalty = 5")])
            .file("lint.sh", "! grep -Hn TODO \"$@\"\n")
            .file("mode.sh", "! [ -x \"$1\" ]\n")
            .file("broken.sh", "echo no such module; exit 1\n")
            .solution("done.sh", "true")
            .solution("todo.sh", "true\n# TODO")
    };
    with("sh lint.sh").run(&["run", "--report", "markdown=-"]).says("p/todo.sh: -5 for");
    let ran = with("sh lint.sh").judge();
    assert_eq!(["done.sh", "todo.sh"].map(|name| broken(&ran, name)), ["", "command sh lint.sh {sources}@2"]);
    assert_eq!(broken(&with("sh mode.sh").judge(), "done.sh"), "");
    with("sh broken.sh").run(&["run"]).exits(3).says("on an empty file");
    with("no-such-linter").run(&["run"]).exits(3).says("`no-such-linter` is not installed");
}

#[test]
fn mistakes_in_rules_and_in_the_reference_are_found() {
    for (rule, said) in [
        ("penalty = 5", "a rule has one of"),
        ("forbid = 'recursive'", "write \"recursion\""),
        ("command = 'ruff {sources}'\nwithin = 'f'", "`within` names"),
        ("forbid = 'sorted, sort'", "not one name"),
        ("forbid = 'x'\npenalty = -5", "no minus sign"),
        ("command = 'ruff check'", "{sources}"),
    ] {
        space(&[rule]).run(&["run"]).exits(2).says("judge.toml:").says(said);
    }
    if has(&["python3"]) {
        let space = space(&[])
            .config("reference = 'model.py'\n[[problems.p.rules]]\nforbid = 'sorted'")
            .file("model.py", "sorted([])");
        let ran = space
            .solution("s.py", "")
            .run(&["check"])
            .says("the reference breaks the rule `forbid sorted`: model.py:1");
        ran.exits(2);
    }
}

#[test]
fn python_names_are_found_in_every_ordinary_way_and_only_there() {
    if !has(&["python3"]) {
        return;
    }
    let (sum, root) = ("forbid sum, list, sort@", "forbid math.sqrt@");
    let at = |rule: &str, line: usize| format!("{rule}{line}");
    assert_broken(
        &["forbid = ['sum', 'list', 'sort']", "forbid = 'math.sqrt'", "forbid = 'recursion'"],
        &[
            ("value.py", "total = sum\ntotal([])", &at(sum, 1)),
            ("shadowing.py", "sum = sum([])", &at(sum, 1)),
            ("late.py", "def f(): return sum([])\nsum = f()", &at(sum, 1)),
            ("nested.py", "def g():\n  def sum(): pass\ng()\nsum([])", &at(sum, 4)),
            ("builtins_.py", "import builtins\nbuiltins.sum([])", &at(sum, 2)),
            ("lookup.py", "getattr([], 'sort')()", &at(sum, 1)),
            ("unknown.py", "class S:\n  def sort(self, other): other.sort()\nS().sort([])", &at(sum, 2)),
            ("carriage.py", "# sum\rsum([])\r", &at(sum, 2)),
            ("wildcard.py", "from math import *\nsqrt(1)", &at(root, 2)),
            ("dynamic.py", "m = __import__('math')\nm.sqrt(1)", &at(root, 2)),
            (
                "decorated.py",
                "import functools\n@functools.cache\ndef f(n): return n and f(n - 1)\nf(1)",
                "forbid recursion@3",
            ),
            ("mapped.py", "def f(x): return [*map(f, x)]\nf([[]])", "forbid recursion@1"),
            (
                "operator_.py",
                "class N:\n  def __init__(self, rest): self.rest = rest\n  def __len__(self): return 1 + len(self.rest)\nlen(N(N([])))",
                "forbid recursion@3",
            ),
            ("own.py", "class S:\n  def sort(self): pass\nfor s in [S()]: s.sort()", ""),
            (
                "local.py",
                "def f(list: list, sum=0) -> list:\n  return [sum for sum in list]\nf([])\nisinstance(1, list)",
                "",
            ),
            (
                "parent.py",
                "class A(Exception):\n  def __init__(self): super().__init__()\nclass B(A):\n  def __init__(self): super().__init__()\nB()",
                "",
            ),
            (
                "wrapper.py",
                "class S:\n  items = [1]\n  def pop(self): return self.items.pop()\nS().pop()",
                "",
            ),
            ("draft.py", "def old(n): return old(sum(n))", ""),
        ],
    );
}

#[test]
fn compilers_tell_recursion_from_its_likes() {
    if !has(&["g++", "javac"]) {
        return;
    }
    let cpp = |body: &str| format!("#include <functional>\n#include <memory>\n#include <vector>\n{body}");
    let java = |members: &str, main: &str| {
        format!(
            "import java.util.*;\nclass A {{\n{members}\npublic static void main(String[] x) {{ {main} }} }}"
        )
    };
    let lacks = "require recursion@null";
    assert_broken(
        &["require = 'recursion'", "forbid = ['java.util.HashMap', 'qsort', 'globals']"],
        &[
            (
                "owner.cpp",
                &cpp(
                    "struct N { std::unique_ptr<N> next; std::vector<int> v;\nint size() { return v.size(); } };\nint main() { return N().size(); }",
                ),
                lacks,
            ),
            (
                "virtual.cpp",
                &cpp(
                    "struct P { virtual int t() { return 0; } };\nstruct Q : P { P* n = new P;\nint t() { return n->t(); } };\nint main() { return Q().t(); }",
                ),
                "",
            ),
            (
                "lambda.cpp",
                &cpp(
                    "int main() {\nstd::function<int(int)> f = [&](int k) {\nreturn k ? f(k - 1) : 0; };\nreturn f(1); }",
                ),
                "",
            ),
            (
                "global.cpp",
                &cpp(
                    "const int N = 1;\nstd::vector<int> v(N);\nint f(int n) { return n ? f(n - 1) : 0; }\nint main() { return f(1); }",
                ),
                "forbid java.util.HashMap, qsort, globals@5",
            ),
            (
                "value.c",
                "#include <stdlib.h>\nint f(int n) { return f(n); }\nint main(void) {\nvoid *p = qsort; return !p; }",
                "require recursion@null, forbid java.util.HashMap, qsort, globals@4",
            ),
            (
                "Wraps.java",
                &java(
                    "List<Integer> all = new ArrayList<>();\nint size() { switch (all.size()) { case 1: case 2: case 3: return 1; } return 0; }",
                    "new A().size();",
                ),
                lacks,
            ),
            (
                "Tree.java",
                &java(
                    "List<A> kids = new ArrayList<>();\nint size() { return kids.stream().mapToInt(A::size).sum(); }",
                    "new A().size(); new HashMap<>();",
                ),
                "forbid java.util.HashMap, qsort, globals@5",
            ),
        ],
    );
}

#[test]
fn a_to_string_that_appends_the_next_node_is_left_to_the_teacher() {
    if !has(&["javac"]) {
        return;
    }
    let node = |text: &str| {
        format!(
            "class A {{ A next; Object value; A next() {{ return next; }}
            public String toString() {{ return {text}; }}
            public static void main(String[] x) {{ String.valueOf(new A()); }} }}"
        )
    };
    for (rule, plain) in [("require = 'recursion'", "require recursion@null"), ("forbid = 'recursion'", "")] {
        let ran = space(&[rule])
            .solution("plus.java", node("value + \" \" + next"))
            .solution("builder.java", node("new StringBuilder().append(next()).toString()"))
            .solution("plain.java", node("next == null ? \"\" + value : \"\" + next.value"))
            .judge()
            .gives(&[("plus.java", "JE"), ("builder.java", "JE"), ("plain.java", "AC")]);
        assert!(
            text(&ran.result("plus.java")["message"]).contains("plus.java:2 may or may not use recursion")
        );
        assert_eq!(broken(&ran, "plain.java"), plain);
    }
}

#[test]
fn keywords_imports_names_and_scopes() {
    if !has(&["python3", "node", "gcc", "javac", "rustc"]) {
        return;
    }
    assert_broken(
        &[
            "name = 'Plain'\nforbid = ['while', 'break', 'lambda']\nwithin = 'order'",
            "name = 'Few'\nallow_imports = ['math', 'stdio.h', 'java.util.List', 'std::io']",
        ],
        &[
            ("fine.py", "import math\ndef order(): 'while'\nwhile order(): break", ""),
            (
                "helper.py",
                "import os.path\ndef help():\n  while 0: pass\ndef order(): help()",
                "Plain@3, Few@1",
            ),
            (
                "a.c",
                "#include <stdio.h>\n#include <string.h>\nvoid order(void) {\nfor (;;) break; }\nint main(void) { while (0); }",
                "Plain@4, Few@2",
            ),
            ("a.js", "require('fs');\nfunction order() {\nreturn [].map(x => x); }", "Plain@3, Few@1"),
            ("a.rs", "use std::io::Read;\nfn order() {\nwhile false {} }\nfn main() {}", "Plain@3"),
            (
                "A.java",
                "import java.util.*;\nclass A { static void order() { List.of(); }\npublic static void main(String[] x) { order(); System.out.print(1);\nnew TreeSet<>(); } }",
                "Few@4",
            ),
        ],
    );
    let space = space(&["forbid = ['goto', 'while']"]).solution("s.py", "");
    let ran = space.run(&["check"]).says("`goto`, which can never match in python");
    assert!(!(ran.stdout + &ran.stderr).contains("`while`"));
}

#[test]
fn a_namesake_or_an_unused_method_is_not_reached() {
    if !has(&["python3", "node", "g++", "javac"]) {
        return;
    }
    assert_broken(
        &["forbid = 'loops'\nwithin = 'f'", "forbid = ['recursion', 'list.count']"],
        &[
            (
                "a.py",
                "data = [n for n in '1']\nclass S:\n  def add(self):\n    while 0: pass\n  def __str__(self):\n    while 0: pass\ndef f(seen): seen.add(data[0]); S(); 'a'.count('a')\nf(set())",
                "",
            ),
            (
                "b.py",
                "class S:\n  def add(self):\n    while 0: pass\ndef f(seen): seen.add(); [1].count(1)\nf(S())",
                "forbid loops within f@3, forbid recursion, list.count@4",
            ),
            (
                "a.cpp",
                "#include <vector>\nint size() { for (;;); }\nint sum() { for (;;); }\nint f() {\n#if 0\nfor (;;);\n#endif\nint sum = std::vector<int>().size();\nreturn sum; }\nint main() { return f(); }",
                "",
            ),
            (
                "A.java",
                "class A {\nstatic void g(int n) { while (n > 0); }\nstatic void g() {\n}\nstatic void f() { g(); }\npublic static void main(String[] x) { f(); } }",
                "",
            ),
            ("a.js", "function f(x) {\nx.forEach(f); }\nf([]);", "forbid recursion, list.count@2"),
        ],
    );
}

#[test]
fn only_what_the_calls_reach_counts() {
    if !has(&["python3"]) {
        return;
    }
    let rules = "starter = 'order.py'\n[[problems.p.rules]]\nforbid = ['sorted', 'loops']";
    let ran = Space::new().config(rules)
        .file("order.py", "def order(xs):\n    for x in xs: pass\n")
        .file("testdata/p/cases.toml", "[[case]]\ncall = 'order([1])'\nreturns = '[1]'")
        .solution("checks.py", "def order(xs): return xs\ndef test(): assert order([]) == sorted([])\ntest()\nif __name__ == '__main__': sorted([])")
        .solution("comments.py", "def order(xs):\n    for x in xs: pass  # given\n    return xs")
        .solution("alias.py", "order = sorted")
        .solution("table.py", "T = []\nfor n in [1]: T.append(n)\ndef order(xs): return T")
        .judge();
    let found = ["checks.py", "comments.py", "alias.py", "table.py"].map(|name| broken(&ran, name));
    assert_eq!(found, ["", "", "forbid sorted, loops@1", "forbid sorted, loops@2"]);
}
