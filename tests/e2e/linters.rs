//! A rule's `command`.

use crate::harness::*;

const GRADE: [&str; 6] = ["grade", "in", "--layout", "folders", "--out", "out"];

fn space(command: &str, more: &str) -> Space {
    Space::new()
        .config(&format!("[[problems.p.rules]]\ncommand = '{command} {{sources}}'\npenalty = 5\n{more}"))
        .file("testdata/p/cases.toml", "[[case]]\nexit = 0")
}

fn totals(space: &Space) -> Vec<String> {
    space.run(&GRADE).exits(0);
    columns(&space.read("out/gradebook.csv"), &["total"])
}

#[test]
fn a_students_file_is_neither_imported_nor_replaced() {
    if !has(&["python3"]) {
        return;
    }
    let check = "import sys, tokenize\nif 'TODO' in open(sys.argv[1]).read(): sys.exit(sys.argv[1] + ':1: unfinished')";
    let space = space("python3 check.py", "")
        .file("check.py", check)
        .file("in/a/tokenize.py", "import sys\nsys.exit(len(sys.argv) - 1)")
        .file("in/b/check.py", "pass # TODO");
    assert_eq!(totals(&space), ["100", "95"]);
    assert!(space.read("out/feedback/b.txt").contains("| check.py:1: unfinished"));
}

#[test]
fn a_change_to_what_a_linter_reads_is_seen() {
    for setting in settings() {
        let space = space("sh tools/lint.sh", "[problems.p.languages.bash]\nreads = 'tools'")
            .under(*setting)
            .file("tools/lint.sh", ". tools/strict.sh\n")
            .file("tools/strict.sh", "echo \"$1:1: no\"; exit 1\n")
            .file("in/a/s.sh", "true");
        assert_eq!(totals(&space), ["95"]);
        space.write("tools/strict.sh", "exit 0\n");
        assert_eq!(totals(&space), ["100"]);
    }
}

#[test]
fn only_rerun_asks_a_linter_again() {
    let space = space("sh lint.sh", "")
        .file("lint.sh", "echo \"$1:1: at $(date +%N)\"; exit 1\n")
        .file("in/a/s.sh", "true");
    let said = |more: &[&str]| {
        space.run(&[&GRADE, more].concat()).exits(0);
        space.read("out/feedback/a.txt").lines().find(|line| line.contains(": at ")).unwrap().to_owned()
    };
    let first = said(&[]);
    assert_eq!(said(&[]), first);
    assert_ne!(said(&["--rerun"]), first);
}

#[test]
fn a_binary_file_arrives_whole_and_a_script_can_start_java() {
    let whole = space("sh lint.sh rules.bin", "")
        .file("lint.sh", "[ $(wc -c < $1) = 5 ]\r\n")
        .file("rules.bin", b"P\0\r\n\xff")
        .file("in/a/s.sh", "true");
    assert_eq!(totals(&whole), ["100"]);
    if has(&["java"]) {
        let space = space("sh lint.sh", "").file("lint.sh", "java -version\n").file("in/a/s.sh", "true");
        assert_eq!(totals(&space), ["100"]);
    }
}

#[test]
fn a_linter_that_breaks_costs_nothing() {
    let with = |script: &str| space("sh lint.sh", "").file("lint.sh", script).file("in/a/s.sh", "true");
    with("echo checking $1; echo no licence; exit 1").run(&GRADE).exits(3).says("on an empty file");
    with("echo checking $1; no-such-program").run(&GRADE).exits(3).says("could not start");
    if has(&["python3"]) {
        with("[ -s $1 ] || exit 0; python3 -c '1 / 0'").run(&GRADE).exits(3).says("crashed");
    }
}
