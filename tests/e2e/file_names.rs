//! No file's name costs a grade: seeded changes that mean nothing to a program leave its score as it was.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::harness::{Space, has};
use crate::submissions::{Files, graded};

const STUDENTS: usize = 10;
/// `HELPER` and `DATA` are names. `LIMIT` is 9 in right work, and 3 in work that fails the last case.
struct Kind<'a> {
    config: &'a str,
    course: Files<'a>,
    work: Files<'a>,
}

const NO_LOOPS: &str = "[[problems.p.rules]]\nforbid = ['loops']\npenalty = 10\n";
const PROGRAM: Files = &[(
    "testdata/p/cases.toml",
    "[[case]]\nstdin = '1'\nstdout = '2'\n[[case]]\nstdin = '2'\nstdout = '4'\n[[case]]\nstdin = '5'\nstdout = '10'",
)];
const CALLS: Files = &[(
    "testdata/p/cases.toml",
    "[[case]]\ncall = 'twice(1)'\nreturns = '2'\n[[case]]\ncall = 'twice(2)'\nreturns = '4'\n[[case]]\ncall = 'twice(5)'\nreturns = '10'",
)];
const DATA: (&str, &str) = ("DATA", "2\n");
const PYTHON_HELPER: (&str, &str) = ("HELPER.py", "def factor():\n    return int(open('DATA').read())\n");
const MODULE: &str = "from HELPER import factor\ndef twice(n):\n    return min(n, LIMIT) * factor()\n";
const C_FILES: [(&str, &str); 3] = [
    (
        "hw.c",
        "#include <stdio.h>\nint factor(void);\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", (n < LIMIT ? n : LIMIT) * factor()); }\n",
    ),
    ("HELPER.c", "#include <stdio.h>\nint factor(void) { return fgetc(fopen(\"DATA\", \"r\")) - '0'; }\n"),
    DATA,
];
const SCRATCH: [(&str, &str); 7] = [
    ("scratch.py", "for word in ['try', 'this']:\n    print(word)\n"),
    ("main.py", "while input():\n    print('again')\n    break\n"),
    ("try.c", "#include <stdio.h>\nint main(void) { for (;;) return !puts(\"trial\"); }\n"),
    ("notes/a.js", "for (const word of ['x']) console.log(word)\n"),
    ("go.sh", "echo trial\n"),
    ("load.sql", "CREATE TABLE trial(x);\n"),
    (
        "Untitled.ipynb",
        r#"{"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", "source": "print('trial')"}]}"#,
    ),
];

fn commented(name: &str, text: &str) -> String {
    let words = "for while test main input.txt import unittest list.c old";
    match name.rsplit('.').next() {
        Some("py" | "Makefile") => format!("# {words}\n{text}"),
        Some("c") => format!("/* {words} */\n{text}"),
        Some("sql") if text.contains(';') => format!("-- {words}\n{text}"),
        _ => text.into(),
    }
}

fn hand_in(space: &Space, kind: &Kind, student: usize, random: &mut ChaCha8Rng) {
    let mut pick = |names: &[&'static str]| *names.choose(random).unwrap();
    let (helper, data) = match student {
        0 | 1 => ("helper", "factor.txt"),
        _ => (
            pick(&["test_util", "list", "old", "input", "helper_test", "backup"]),
            pick(&[
                "in_stock.csv",
                "input.txt",
                "expected.out",
                "test.in",
                "cube.obj",
                "words.a",
                "list.json",
            ]),
        ),
    };
    let (is_commented, backup) =
        (student > 1 && random.random(), (student > 1).then(|| random.random_range(0..4)));
    let filled = |text: &str, limit: &str| {
        text.replace("HELPER", helper).replace("DATA", data).replace("LIMIT", limit)
    };
    for (name, text) in kind.work {
        let (name, own) = (filled(name, ""), filled(text, ["9", "3"][student % 2]));
        space
            .write(&format!("in/s{student}/{name}"), if is_commented { commented(&name, &own) } else { own });
        if let Some(folder) = backup.and_then(|choice| ["backup", "old/v1", "first try"].get(choice)) {
            space.write(&format!("in/s{student}/{folder}/{name}"), filled(text, "1"));
        }
    }
    for (name, text) in SCRATCH.iter().filter(|_| student > 1 && random.random_ratio(1, 3)) {
        space.write(&format!("in/s{student}/{name}"), text);
    }
}

#[track_caller]
fn holds_for(kind: &Kind) {
    let space = kind
        .course
        .iter()
        .fold(Space::new().config(kind.config), |space, (name, text)| space.file(name, text));
    let seed = std::env::var("SEED").map_or(28, |seed| seed.parse().unwrap());
    let mut random = ChaCha8Rng::seed_from_u64(seed + kind.config.len() as u64 + kind.work[0].1.len() as u64);
    (0..STUDENTS).for_each(|student| hand_in(&space, kind, student, &mut random));
    let wanted = ["100", "66.67"].repeat(STUDENTS / 2);
    let story = || {
        let roles = space.run(&["grade", "in", "-p", "p", "--dry-run"]).stdout;
        space.read("out/gradebook.csv") + &roles
    };
    assert_eq!(graded(&space, &[], &["p"]), wanted, "{}", story());
    for other in ["list", "hw", "scratch"] {
        space.write(&format!("testdata/{other}/1.in"), "1");
        space.write(&format!("testdata/{other}/1.ans"), "none");
    }
    assert_eq!(graded(&space, &["-p", "p"], &["p"]), wanted, "{}", story());
}

#[test]
fn programs() {
    if has(&["python3", "gcc", "node", "sqlite3"]) {
        let script = ("hw.py", "from HELPER import factor\nprint(min(int(input()), LIMIT) * factor())\n");
        holds_for(&Kind { config: NO_LOOPS, course: PROGRAM, work: &[script, PYTHON_HELPER, DATA] });
        holds_for(&Kind { config: NO_LOOPS, course: PROGRAM, work: &C_FILES });
    }
}

#[test]
fn calls_and_notebooks() {
    if has(&["python3"]) {
        holds_for(&Kind { config: NO_LOOPS, course: CALLS, work: &[("hw.py", MODULE), PYTHON_HELPER, DATA] });
        let cells = serde_json::json!({"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", "source": MODULE}]});
        holds_for(&Kind {
            config: NO_LOOPS,
            course: CALLS,
            work: &[("hw.ipynb", &cells.to_string()), PYTHON_HELPER, DATA],
        });
    }
}

#[test]
fn suites() {
    const TESTS: &str = "import unittest\nfrom doubling import twice\nclass T(unittest.TestCase):\n  def test_1(self): assert twice(1) == 2\n  def test_2(self): assert twice(2) == 4\n  def test_5(self): assert twice(5) == 10\n";
    if has(&["python3"]) {
        holds_for(&Kind {
            config: &format!(
                "reference = 'doubling.py'\nsuite = {{ kind = 'unittest', path = 'suite' }}\n{NO_LOOPS}"
            ),
            course: &[("doubling.py", "def twice(n): return 2 * n"), ("suite/test_it.py", TESTS)],
            work: &[("doubling.py", MODULE), PYTHON_HELPER, DATA],
        });
    }
}

#[test]
fn queries() {
    let case = |n: u32| format!("[[case]]\ndatabase = '{n}.sql'\nstdout = '{}'\n", 2 * n);
    let table = |n: u32| format!("CREATE TABLE t(n); INSERT INTO t VALUES ({n});");
    if has(&["sqlite3", "python3", "gcc", "node"]) {
        holds_for(&Kind {
            config: "",
            course: &[
                ("testdata/p/cases.toml", &[1, 2, 5].map(case).concat()),
                ("testdata/p/1.sql", &table(1)),
                ("testdata/p/2.sql", &table(2)),
                ("testdata/p/5.sql", &table(5)),
            ],
            work: &[
                ("hw.sql", ".read HELPER.sql\nSELECT min(n, LIMIT) * factor FROM t, given;\n"),
                ("HELPER.sql", "CREATE TABLE given(factor);\n.import --csv DATA given\n"),
                DATA,
            ],
        });
    }
}

#[test]
fn own_builds() {
    if has(&["gcc", "make"]) {
        holds_for(&Kind {
            config: &format!("build = 'make'\nrun = './hw'\n{NO_LOOPS}"),
            course: PROGRAM,
            work: &[&C_FILES[..], &[("Makefile", "hw: hw.o HELPER.o\n")]].concat(),
        });
    }
}
