//! A session is what a person at a terminal would have seen.

use std::process::Command;

use crate::harness::{Ran, Space, has, text};
use crate::notebooks::has_module;
use crate::suites::SYSTEM_PYTHON;

const PEXPECT: &str = "import pexpect, re, sys
child, seen = pexpect.spawn(sys.argv[1], encoding='utf-8'), ''
for line in 'x', '3':
    child.expect('Age: ')
    seen += child.before + child.after
    child.sendline(line)
print(re.sub('\\x1b.*?m', '', seen + child.read()).replace('\\r', '').strip(), end='')";

#[test]
fn the_session_is_what_pexpect_saw() {
    if !has_module("pexpect") {
        return;
    }
    let programs = [
        "import sys\nprint('hello', file=sys.stderr)\nprint('there')\nwhile not input('Age: ').isdigit():\n  print('Invalid', file=sys.stderr)\n  print('\\x1b[31mAgain\\x1b[0m')\nprint('a')\nprint('b', file=sys.stderr)\nprint('c')",
        "import sys\nwhile (print('Age: ', end='', flush=True), sys.stdin.readline())[1] != '3\\n':\n  print('Invalid', file=sys.stderr)\nprint('a')",
    ];
    let steps = "{ type = 'x' }, { expect = 'Invalid' }, { expect = 'Age' }, { type = '3' }";
    let cases = format!(
        "[[case]]\ndialog = [{steps}, {{ expect = 'never' }}]\n[[case]]\ndialog = [{steps}]\nmatches = ['never']\n\
         [[case]]\nstdin = \"x\\n3\\n\"\nstdout = 'never'\n[[case]]\ndialog = [{steps}]\nmatches = ['^a$']"
    );
    for program in programs {
        let space = Space::new().config(&format!("ignore_prompts = 'inline'\n{SYSTEM_PYTHON}"));
        let space = space.file("testdata/p/cases.toml", &cases).solution("age.py", program);
        let command = format!("/usr/bin/python3 {}", space.path("solutions/p/age.py").display());
        let seen =
            Ran::from(Command::new("/usr/bin/python3").args(["-c", PEXPECT, &command]).output().unwrap())
                .exits(0);
        let ran = space.judge();
        (0..3).for_each(|case| assert_eq!(text(&ran.case(case)["detail"]["session"]), seen.stdout));
        assert_eq!(ran.case(3)["verdict"], "AC");
    }
}

#[test]
fn colour_and_a_pause_before_the_exit_cost_nothing() {
    if !has(&["python3"]) {
        return;
    }
    let sum = "import sys\nn = int(input('First: ')) + int(input('Second: '))\n";
    for cases in [
        "stdin = \"2\\n3\\n\"\nstdout = '5'",
        "dialog = [{ type = '2' }, { type = '3' }, { expect = '5' }]\nstdout = '5'",
    ] {
        let space = Space::new()
            .config("ignore_prompts = 'all'")
            .file("testdata/p/cases.toml", format!("[[case]]\n{cases}"));
        let programs = [
            ("green.py", "print(f'\\x1b[1;32m{n}\\x1b[0m')", "AC"),
            ("wide.py", "import os\nprint(n * 80 // os.get_terminal_size().columns)", "AC"),
            ("pause.py", "print(n)\ninput('Press Enter')", "AC"),
            ("unended.py", "print(n, end='', flush=True)\ninput()", "AC"),
            (
                "third.py",
                "print(n)\nint(input('Third: '))",
                if cases.starts_with("stdin") { "RE" } else { "WA" },
            ),
            ("twice.py", "print(n)\ninput()\ninput()", if cases.starts_with("stdin") { "RE" } else { "WA" }),
        ];
        let space = programs.iter().fold(space, |space, it| space.solution(it.0, format!("{sum}{}", it.1)));
        space.judge().gives(&programs.map(|it| (it.0, it.2)));
    }
}

#[test]
fn a_dialog_can_end_the_input() {
    if has(&["python3"]) {
        let cases = "[[case]]\ndialog = [{ type = 'ann' }, { eof = true }, { expect = 'Bye ann' }]";
        let space =
            Space::new().file("testdata/p/cases.toml", cases).solution("early.py", "print('Bye', input())");
        let space = space.solution("all.py", "import sys\nprint('Bye', sys.stdin.read())");
        space.judge().gives(&[("all.py", "AC"), ("early.py", "WA")]);
    }
}
