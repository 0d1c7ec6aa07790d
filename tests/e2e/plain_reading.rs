//! What is tried before a student loses a point, and when the teacher is asked.

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::harness::{ECHO_C, Space, has, is_root, settings, zip};
use crate::submissions::{class, graded};

const ECHO: &str = "print(input())\n";

fn two_cases(config: &str) -> Space {
    Space::new().config(config).case("1", "one\n", "one\n").case("2", "two\n", "two\n")
}

#[test]
fn the_folder_is_tried_as_it_is_and_without_its_data() {
    if !has(&["python3"]) {
        return;
    }
    let space = class(
        two_cases(""),
        &[
            (
                "a/hw.py",
                "import os\nprint(open('input.txt').read() if os.path.exists('input.txt') else input())",
            ),
            ("a/input.txt", "one"),
            ("b/hw.py", "print(open('input.txt').read())"),
            ("b/input.txt", "one"),
            ("c/hw.py", "import os\nprint('seen' if os.path.exists('state.json') else input())"),
            ("c/state.json", "{}"),
            ("d/p.py", "exec(open('real.py').read())"),
            ("d/real.py", "def unused(): pass\nif True: __builtins__.print(input())"),
            ("e/p.py", "print(input()"),
            ("e/backup/p.py", ECHO),
            ("f/p.py", "print(input()"),
            ("f/plot.py", "print('one')"),
        ],
    );
    assert_eq!(
        graded(&space, &[], &["total", "status"]),
        ["100|graded", "0|graded", "100|graded", "100|graded", "|needs attention", "0|graded"]
    );
    space.write("marks.csv", "student,file\ne,backup/p.py\n");
    assert_eq!(graded(&space, &["--marks", "marks.csv"], &["total"])[4], "100");
}

#[test]
fn a_problem_that_was_not_attempted_is_incomplete() {
    if has(&["python3"]) {
        let space =
            two_cases("").file("testdata/flip/cases.toml", "[[case]]\ncall = 'flip(1)'\nreturns = '-1'");
        let files = [
            ("a/p.py", ECHO),
            ("a/week0/hello.py", "print('hi')"),
            ("b/p.py", "def flip(n): return -n\nif __name__ == '__main__': print(input())"),
        ];
        assert_eq!(
            graded(&class(space, &files), &[], &["total", "status"]),
            ["100|incomplete", "200|graded"]
        );
    }
}

#[test]
fn versions_are_not_mixed_and_a_named_file_settles_the_row() {
    if !has(&["gcc"]) {
        return;
    }
    let driver = "#include <stdio.h>\n#include \"get.h\"\nint main(void) { for (int c; (c = get()) > 0;) putchar(c); }";
    let space = two_cases("provide = ['driver.c']").file("driver.c", driver);
    for top in ["a", "b/final", "b/other"] {
        let stdin = if top == "b/other" { "stderr" } else { "stdin" };
        for (name, text) in [
            ("get.h", "int get(void); int next(void);"),
            ("get.c", "#include \"get.h\"\nint get(void) { return next(); }"),
            (
                "util.c",
                &format!(
                    "#include <stdio.h>\n#include \"get.h\"\nint next(void) {{ return getc({stdin}); }}"
                ),
            ),
            ("get_bonus.h", "#include <stdio.h>\nint get(void); int next(FILE *);"),
            ("get_bonus.c", &format!("#include \"get_bonus.h\"\nint get(void) {{ return next({stdin}); }}")),
            ("bonus_util.c", "#include \"get_bonus.h\"\nint next(FILE *from) { return getc(from); }"),
        ] {
            space.write(&format!("in/{top}/{name}"), text);
        }
    }
    assert_eq!(graded(&space, &[], &["total"]), ["100", ""]);
    for (file, total) in [("final/get.c", "100"), ("other/get_bonus.c", "0")] {
        space.write("marks.csv", format!("student,file\nb,{file}\n"));
        assert_eq!(graded(&space, &["--marks", "marks.csv"], &["total"]), ["100", total]);
    }
}

#[test]
fn a_makefile_is_found_by_its_folder_and_may_name_an_absent_compiler() {
    if !has(&["make", "gcc"]) {
        return;
    }
    let (make, other) = ("p: main.c\n\t$(CC) -o p main.c\n", "int main(void) { return 0; }");
    let space = class(
        two_cases("build = 'make'\nrun = './p'"),
        &[
            ("a/Makefile", &format!("CC = gcc-0.1\n{make}")),
            ("a/main.c", ECHO_C),
            ("b/Makefile", &format!("-include absent.mk\n{make}")),
            ("b/main.c", "int main(void) {"),
            ("b/plot.py", "print(1)"),
            ("c/clock/Makefile", make),
            ("c/clock/main.c", other),
            ("c/p/Makefile", make),
            ("c/p/main.c", ECHO_C),
        ],
    );
    assert_eq!(graded(&space, &[], &["total", "status"]), ["|needs attention", "0|graded", "100|graded"]);
    assert!(space.read("out/gradebook.csv").contains("its build needs `gcc-0.1`"));
    space.run(&["grade", "in", "--layout", "folders", "--dry-run"]).says("provisional");
}

#[test]
fn links_may_stay_inside_and_a_lone_students_folders_are_parts() {
    let space = class(two_cases(""), &[("ann/one/p.sh", "cat data/empty -"), ("ann/two/real/empty", "")]);
    symlink("../two/real", space.path("in/ann/one/data")).unwrap();
    symlink("..", space.path("in/ann/one/loop")).unwrap();
    assert_eq!(graded(&space, &[], &["student", "total"]), ["ann|100"]);
    space
        .write("in/bo.zip", zip(&[("p.sh", "cat data/empty -"), ("data/empty", "-> ../none"), ("none", "")]));
    space.write("in/cy/notes.txt", "");
    symlink("../ann/one/p.sh", space.path("in/cy/p.sh")).unwrap();
    assert_eq!(graded(&space, &[], &["total"]), ["100", "100", ""]);
}

#[test]
fn a_folder_that_cannot_be_read_is_not_empty() {
    for &setting in settings().iter().filter(|setting| setting.demoted || !is_root()).take(1) {
        let space = class(two_cases("").under(setting), &[("ann/p.sh", "cat"), ("bo/p.sh", "cat")]);
        std::fs::set_permissions(space.path("in/bo"), PermissionsExt::from_mode(0o000)).unwrap();
        let notes = graded(&space, &[], &["notes"]);
        std::fs::set_permissions(space.path("in/bo"), PermissionsExt::from_mode(0o755)).unwrap();
        assert!(notes[1].contains("cannot be read"), "{notes:?}");
    }
}

#[test]
fn large_data_is_copied_again_only_after_a_run_touches_it() {
    // Each run prints the time at which the copy was written.
    let script = "read how; head -c 1 d/big; echo; ls -A . d; stat -c %y d/big >&2
        case $how in write) echo x > d/big;; move) mv d e; ln -s e d;; lock) chmod 0 d;; litter) : > d/new;; esac; exit 1";
    let case =
        |how| format!("[[case]]\nstdin = '{how}'\nexit = 1\nstdout = '7 .: d d: big'\nstderr = 'shown'\n");
    for &setting in settings() {
        let ways = ["read", "litter", "read", "write", "read", "move", "read", "lock", "read"];
        let space = Space::new().under(setting).file("testdata/p/cases.toml", ways.map(case).concat());
        let space = space.solution("s/p.sh", script).solution("s/d/big", vec![b'7'; 4 << 20]);
        let result = space.json(&["run", "-j1"]).result("s");
        let cases = result["cases"].as_array().unwrap();
        for case in cases {
            assert!(case["message"].as_str().unwrap().starts_with("standard error"), "{setting:?}: {case}");
        }
        let written = Vec::from_iter(cases.iter().map(|case| &case["detail"]["stderr"]));
        assert!(
            written[..4].iter().all(|time| *time == written[0]) && written[4] != written[0],
            "{written:?}"
        );
    }
}

#[test]
fn data_past_the_limit_is_named() {
    let space = class(two_cases(""), &[("ann/p.sh", "cat"), ("bo/p.sh", "head -c 1 video")]);
    for student in ["ann", "bo"] {
        std::fs::File::create(space.path(&format!("in/{student}/video")))
            .unwrap()
            .set_len(129 << 20)
            .unwrap();
    }
    assert_eq!(graded(&space, &[], &["total"]), ["100", ""]);
    assert_eq!(space.read("out/gradebook.csv").matches("128 MiB").count(), 2);
}

#[test]
fn a_build_finds_hidden_files_and_a_terminal_type_and_its_error_is_shown() {
    if !has(&["make", "cc"]) {
        return;
    }
    let files = [
        (".notes", "of the teacher"),
        ("a/Makefile", "p:\n\ttest -n \"$$TERM\"\n\tcc -o p `cat .sources`\n"),
        ("a/.sources", "main.c"),
        ("a/main.c", ECHO_C),
        ("b/Makefile", "p:\n\tseq 2000\n\tcc -o p main.c\n"),
        ("b/main.c", "int main(void) { return nowhere; }"),
    ];
    let space = class(two_cases("build = 'make'\nrun = './p'"), &files);
    assert_eq!(graded(&space, &[], &["total"]), ["100", "0"]);
    assert!(space.read("out/feedback/b.txt").contains("undeclared"));
}

#[test]
fn empty_and_hidden_folders_are_there_and_a_scratch_file_is_not_taken_for_the_work() {
    if !has(&["python3"]) {
        return;
    }
    let files = [
        ("a/p.py", "open('logs/run.txt', 'w')\nprint(input())"),
        ("a/logs/.gitkeep", ""),
        ("b/p.py", "open('.data/t.txt')\nprint(input())"),
        ("b/.data/t.txt", "1"),
    ];
    assert_eq!(graded(&class(two_cases(""), &files), &[], &["total"]), ["100", "100"]);
    let calls = Space::new().file("testdata/p/cases.toml", "[[case]]\ncall = 'f()'\nreturns = '1'");
    let files = [("a/p.py", "def g(): return 2"), ("a/scratch.py", "def f(): return 1")];
    assert_eq!(graded(&class(calls, &files), &[], &["status"]), ["needs attention"]);
}

#[test]
fn a_relative_path_is_tried_as_its_author_meant_it() {
    if !has(&["python3"]) {
        return;
    }
    let files = [
        ("a/p.py", "import sys\nsys.path.append('lib')\nfrom ops import f\nf()"),
        ("a/lib/ops.py", "def f(): print(input())"),
        ("b/src/p.py", "open('../data/z.txt')\nprint(input())"),
        ("b/data/z.txt", "1"),
    ];
    assert_eq!(graded(&class(two_cases(""), &files), &[], &["total"]), ["100", "100"]);
}

#[test]
fn a_checker_is_not_taken_for_the_work_and_a_helper_may_have_a_standard_name() {
    if !has(&["python3"]) {
        return;
    }
    let calls = Space::new().file("testdata/p/cases.toml", "[[case]]\ncall = 'f()'\nreturns = '1'");
    let files = [("a/hw.py", "def f(): return 2"), ("a/check.py", "import hw\ndef f(): return 1")];
    assert_eq!(graded(&class(calls, &files), &[], &["status"]), ["needs attention"]);
    let suite = Space::new()
        .config("reference = 'p.py'\nsuite = { kind = 'unittest', path = 'suite' }")
        .file("p.py", "def f(): return 1")
        .file(
            "suite/test_p.py",
            "import unittest, p\nclass T(unittest.TestCase):\n  def test_f(self): assert p.f() == 1",
        );
    let files = [
        ("a/p.py", "from queue import one\ndef f(): return one"),
        ("a/queue.py", "one = 1"),
        ("aa/p.py", "import queue, random\ndef f(): return queue.Queue() * random.choice([1])"),
        ("aa/queue.py", "def Queue(): return 1"),
        ("aa/random.py", "print('scratch')"),
        (
            "b/p.py",
            "def ask(): return int(input())\nwhile True:\n  try: ask(); break\n  except: print('again')\ndef f(): return 1",
        ),
    ];
    let wide = Vec::from_iter("\u{feff}def f(): return 1".encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(graded(&class(suite.file("in/c/p.py", wide), &files), &[], &["total"]), ["100"; 4]);
}

#[test]
fn numbered_data_and_a_virtual_environment_cost_nothing() {
    if !has(&["python3"]) {
        return;
    }
    let space =
        class(two_cases(""), &[("a/p.py", ECHO), ("a/venv/pyvenv.cfg", ""), ("a/venv/bin/activate", "")]);
    symlink("/usr/bin/python3", space.path("in/a/venv/bin/python3")).unwrap();
    assert_eq!(graded(&space, &[], &["total"]), ["100"]);
    let program = "open('data-1.txt'), open('data-2.txt')\nprint(input())";
    space.write(
        "canvas.zip",
        zip(&[("alfa_1_7_p.py", program), ("alfa_1_8_data-1.txt", "1"), ("alfa_1_9_data-2.txt", "2")]),
    );
    space.run(&["grade", "canvas.zip", "--layout", "canvas", "--out", "canvas"]).exits(0);
    assert_eq!(crate::harness::columns(&space.read("canvas/gradebook.csv"), &["total"]), ["100"]);
}

#[test]
fn a_driver_finds_a_renamed_file_by_what_it_imports() {
    if has(&["python3"]) {
        let space = two_cases("provide = 'driver.py'").file("driver.py", "from hw import echo\necho()");
        let files = [("a/Copy of hw (1).py", "def echo(): print(input())")];
        assert_eq!(graded(&class(space, &files), &[], &["total"]), ["100"]);
    }
}
