//! Files on the command line, `judge debug` and `--reuse`.

use std::process::Command;

use crate::harness::*;

const ADD: &str = "print(sum(map(int, input().split())))";

fn names(space: &Space) -> Vec<String> {
    let files = walkdir::WalkDir::new(space.path("")).sort_by_file_name().into_iter();
    files.map(|entry| entry.unwrap().path().display().to_string()).collect()
}

/// Runs the command that a failure ends with.
fn repeated(space: &Space, ran: &Ran) -> Ran {
    let line = ran.stdout.split_once("Repeat with: judge ").unwrap().1.lines().next().unwrap();
    space.run(&Vec::from_iter(shlex::split(line).unwrap().iter().map(String::as_str)))
}

#[test]
fn a_file_is_judged_with_what_it_reaches_and_nothing_is_written_beside_it() {
    if !has(&["g++", "python3"]) {
        return;
    }
    let space = Space::new()
        .file("fast.cpp", "#include <iostream>\n#include \"lib/add.h\"\nint main() { int a, b; std::cin >> a >> b; std::cout << add(a, b); }")
        .file("lib/add.h", "int add(int, int);")
        .file("lib/add.cpp", "int add(int a, int b) { return a + b; }")
        .file("add.cpp", "int add(int, int) { return 0; }\nint main() {}")
        .file("near.py", "import part\nprint(part.total + 1e-9)")
        .file("part.py", "total = sum(map(int, input().split()))")
        .file("samples/big 1.in", "1 2\n")
        .file("samples/big 1.out", "3\n");
    let before = names(&space);
    let ran = space.run(&["run", "fast.cpp", "near.py"]).exits(1).says("1 as expected, 1 not");
    repeated(&space, &ran).exits(1).says("3.000000001").says("WA on big 1");
    space.run(&["run", "near.py", "--checker", "{ kind = 'float', exact_integers = false }"]).exits(0);
    space.run(&["run", "near.py", "--checker", "flaot"]).exits(2).says("float");
    space.run(&["run", "near.py", "--memory-limit", "1MiB"]).exits(1).says("MLE");
    space.run(&["run", "gone.py"]).exits(2).says("gone.py");
    assert_eq!(names(&space), before);
}

#[test]
fn cases_may_lie_beside_the_file_and_stress_needs_no_workspace() {
    if !has(&["python3"]) {
        return;
    }
    let space = Space::new()
        .file("naive.py", ADD)
        .file("a.out", "left by a compiler")
        .file("other/1.in", "no case")
        .file("fast.py", "a, b = map(int, input().split())\nprint(a | b)")
        .file("gen.py", "import sys\nprint(sys.argv[2], sys.argv[2])");
    space.run(&["run", "fast.py"]).exits(2).says("--cases");
    let ran = space
        .run(&["stress", "fast.py", "--reference", "naive.py", "--generator", "gen.py", "--save"])
        .exits(1);
    repeated(&space, &ran).exits(1).says("| 1 1");
    space.run(&["run", "fast.py"]).exits(1).says("1 case");
    space.run(&["run", "naive.py"]).exits(0);
}

#[test]
fn debug_shows_everything_and_leaves_a_script() {
    if !has(&["gcc"]) {
        return;
    }
    let source = "#include <stdio.h>\n#include <stdlib.h>\nint main(void) { int n, *p = malloc(8); scanf(\"%d\", &n);
for (int i = 0; i < 9000; i++) fprintf(stderr, \"note %d\\n\", i);\np[n] = n; printf(\"%d\\n\", p[n]); free(p); }";
    let space = Space::new().case("a", "1\n", "1\n").case("b", "2\n", "2\n").solution("past.c", source);
    space.run(&["debug", "p", "--case", "b", "--out", "kept"]).exits(0).says("note 4500\n");
    let again = Command::new(space.path("kept/run.sh")).output().unwrap();
    assert_eq!(again.stdout, b"2\n");
    space.run(&["debug", "p", "--out", "kept"]).exits(2).says("not empty");
    space.run(&["debug", "p", "-s", "past.c", "--sanitize"]).exits(1).says("RE on b").says("past.c:5");
}

#[test]
fn reuse_runs_only_what_changed() {
    if !has(&["python3"]) {
        return;
    }
    let space = Space::new()
        .config("[languages.python]\nreads = 'lib'")
        .file("lib/README.md", "one")
        .case("a", "1\n", "1\n")
        .solution("s.py", ADD);
    let wall = || space.json(&["run", "--reuse"]).case(0)["wall_ms"].clone();
    let first = wall();
    space.write("lib/README.md", "another");
    assert_eq!(wall(), first);
    space.write("lib/module.py", "");
    assert_ne!(wall(), first);
}
