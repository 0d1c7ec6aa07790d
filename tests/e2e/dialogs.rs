//! Programs on a terminal: `dialog` and `ignore_prompts`.

use crate::harness::*;

const DIALOG: &str = r"[[case]]
dialog = [{ expect = '(?i)height' }, { type = -1 }, { waits = true }, { type = '3' }, { expect = '\b6\b' }]";

/// Each asks until the height is positive, and prints twice that. Some sleep first, which is no wait for input.
const ASKERS: [(&str, &str, &str); 8] = [
    (
        "python3",
        "a.py",
        "import time\nn = 0\nwhile n < 1:\n    time.sleep(0.3)\n    n = int(input('Height 1-8: '))\nprint(2 * n)",
    ),
    (
        "python3",
        "edits.py",
        "import readline\nn = 0\nwhile n < 1: n = int(input('Height 1-8: '))\nprint(2 * n)",
    ),
    (
        "gcc",
        "a.c",
        "#include <stdio.h>\n#include <unistd.h>\nint main(void) { int n = 0;\nwhile (n < 1) { usleep(300000); printf(\"Height 1-8: \"); if (scanf(\"%d\", &n) < 1) return 1; }\nprintf(\"%d\\n\", 2 * n); }",
    ),
    (
        "javac",
        "A.java",
        "class A { public static void main(String[] x) { var in = new java.util.Scanner(System.in); int n = 0;\nwhile (n < 1) { System.out.print(\"Height 1-8: \"); n = in.nextInt(); }\nSystem.out.println(2 * n); } }",
    ),
    (
        "node",
        "a.js",
        "const io = require('readline').createInterface({ input: process.stdin, output: process.stdout });\nconst ask = () => io.question('Height 1-8: ', n => n < 1 ? ask() : (console.log(2 * n), io.close()));\nask();",
    ),
    ("ruby", "a.rb", "n = 0\nwhile n < 1\n  print 'Height 1-8: '\n  n = gets.to_i\nend\nputs 2 * n"),
    (
        "bash",
        "a.sh",
        "n=0\nwhile [ $n -lt 1 ]; do sleep 0.3; read -p 'Height 1-8: ' n; done\necho $((2 * n))",
    ),
    (
        "go",
        "a.go",
        "package main\nimport \"fmt\"\nfunc main() { n := 0\nfor n < 1 { fmt.Print(\"Height 1-8: \"); fmt.Scan(&n) }\nfmt.Println(2 * n) }",
    ),
];

#[test]
fn every_language_talks_at_both_levels() {
    let askers = Vec::from_iter(ASKERS.iter().filter(|asker| has(&[asker.0])));
    for setting in settings() {
        let space = Space::new()
            .under(*setting)
            .config("time_limit = 10\nignore_prompts = 'inline'")
            .file("testdata/p/cases.toml", DIALOG)
            .case("typed", "0\n4\n", "8\n");
        let ran = askers.iter().fold(space, |space, (_, name, source)| space.solution(name, source)).judge();
        ran.gives(&Vec::from_iter(askers.iter().map(|asker| (asker.1, "AC"))));
    }
}

#[test]
fn a_program_is_told_that_it_asks_too_often_or_too_seldom() {
    if !has(&["python3"]) {
        return;
    }
    let ran = Space::new()
        .config("time_limit = 60")
        .file("testdata/p/cases.toml", DIALOG)
        .solution("once.py", "print(2 * int(input('Height: ')))")
        .solution("always.py", "while True: print(2 * int(input('Height: ')))")
        .solution("mute.py", "input()")
        .solution("crashes.py", "input('Height: ')\n1 / 0")
        .judge()
        .gives(&[("once.py", "WA"), ("always.py", "WA"), ("mute.py", "WA"), ("crashes.py", "RE")]);
    let case = |name: &str| ran.result(name)["cases"][0].clone();
    assert!(text(&case("once.py")["message"]).contains("too seldom: after `-1` was typed"));
    assert!(text(&case("always.py")["message"]).contains("too often"));
    assert_eq!(case("always.py")["detail"]["session"], "Height: -1\n-2\nHeight: 3\n6\nHeight:");
    assert!(text(&case("mute.py")["message"]).starts_with("at the start"));
}

#[test]
fn prompts_are_ignored_in_the_reference_too() {
    if !has(&["python3", "node"]) {
        return;
    }
    let judged = |prompts: &str| {
        Space::new()
            .config(&format!("time_limit = 10\nreference = 'model.py'\nignore_prompts = '{prompts}'\nchecker = {{ kind = 'numbers' }}"))
            .file("model.py", "print('Enter 2 numbers: ', end='')\nprint(int(input()) + int(input()))")
            .file("testdata/p/a.in", "1\n2")
            .solution("lines.py", "print('Number 1?')\na = int(input())\nprint('Number 2?')\nprint('Sum:', a + int(input()))")
            .solution("whole.py", "import sys\nprint(sum(map(int, sys.stdin)))")
            .solution("file.js", "const [a, b] = require('fs').readFileSync('/dev/stdin', 'utf8').split('\\n');\nconsole.log(+a + +b);")
            .judge()
    };
    judged("inline").gives(&[("lines.py", "WA"), ("whole.py", "AC"), ("file.js", "AC")]);
    judged("all").gives(&[("lines.py", "AC"), ("whole.py", "AC"), ("file.js", "AC")]);
}

#[test]
fn verdicts_hold_with_eight_times_more_work_than_cores() {
    if !has(&["gcc"]) {
        return;
    }
    let busy = "#include <stdio.h>\nint main(void) { int n = 0;
while (n < 1) { for (volatile int i = 0; i < 5000000; i++); printf(\"Height: \"); scanf(\"%d\", &n); }\nprintf(\"%d\\n\", 2 * n); }";
    let jobs = (8 * std::thread::available_parallelism().unwrap().get()).min(64);
    let space = Space::new()
        .file("testdata/p/cases.toml", format!("{DIALOG}\n").repeat(2 * jobs))
        .solution("right.c", busy)
        .solution("more.c", busy.replace("n < 1", "n < 4"));
    let ran = space.json(&["run", "-j", &jobs.to_string()]);
    for (name, verdict) in [("right.c", "AC"), ("more.c", "WA")] {
        assert!(
            list(&ran.result(name)["cases"]).iter().all(|case| case["verdict"] == verdict),
            "{}",
            ran.result(name)
        );
    }
}

#[test]
fn mistakes_in_a_dialog_are_pointed_at() {
    for (case, said) in [
        ("dialog = [{ type = 'a', expect = 'b' }]", "a step has one of"),
        ("dialog = [{ waits = true }]\nstdin = 'a'", "types the input"),
        ("dialog = [{ type = 'a' }]", "would check nothing"),
    ] {
        Space::echo()
            .file("testdata/p/cases.toml", format!("[[case]]\n{case}"))
            .run(&["run"])
            .exits(2)
            .says("cases.toml:")
            .says(said);
    }
}
