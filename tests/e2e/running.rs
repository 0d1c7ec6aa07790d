//! `run`, `solve`, `gen` and `init`, and what people see.

use std::collections::BTreeSet;
use std::fs::File;

use crate::harness::*;

#[test]
fn the_shipped_workspace_shows_every_verdict_as_expected() {
    let space = Space::new()
        .copy("judge.toml", "judge.toml")
        .copy("solutions", "solutions")
        .copy("testdata", "testdata");
    let document = space.judge().exits(0).document();
    if has(&["gcc", "g++", "javac", "python3", "node"]) {
        let verdicts: BTreeSet<_> =
            list(&document["results"]).iter().map(|result| text(&result["verdict"])).collect();
        assert_eq!(Vec::from_iter(verdicts), ["AC", "CE", "MLE", "OLE", "RE", "TLE", "WA"]);
    }
}

#[test]
fn init_writes_a_workspace_that_passes_and_overwrites_nothing() {
    let space = Space::new();
    space.run(&["init", "new"]).exits(0);
    space.run(&["-C", "new", "run"]).exits(0).says("optimal.rs");
    assert_eq!(space.read("new/.judge/.gitignore"), "*\n");
    space.run(&["init", "new"]).exits(2).says("already exists");
}

#[test]
fn the_first_failing_case_decides_and_the_rest_still_score() {
    let space = Space::ordering("load", "", &["nothing", "sleep 300 x\nwrong", "abort", "nothing"])
        .file("testdata/p/1.ans", "no");
    let result = space.judge().exits(1).cases_are("AC WA RE AC").result("load");
    assert_eq!((text(&result["verdict"]), result["score"].as_f64()), ("WA", Some(50.0)));
    for key in ["cpu_ms", "wall_ms", "memory_kib"] {
        assert!(result["cases"][1][key].as_f64().unwrap() > 0.0);
    }
    space.json(&["run", "--fail-fast", "-j4"]).exits(1).cases_are("AC WA SKIP SKIP");
    space.json(&["run", "--case", "[03]"]).exits(0).cases_are("AC AC");
}

#[test]
fn expectations_decide_the_exit_code() {
    let space = |expect: &str| {
        Space::echo()
            .solution("cat", ECHO_SH)
            .solution("no", "#!/bin/sh\necho no")
            .config(&format!("[problems.p.expect]\n{expect}"))
    };
    space("no = 'WA'").run(&["run"]).exits(0);
    space("'*' = ['RE', 'wa']\ncat = 'AC'").run(&["run"]).exits(0);
    space("no = 'TLE'").run(&["run"]).exits(1).says("expected TLE");
    space("'*' = 'WA'").run(&["run"]).exits(1).says("expected WA");
    space("noo = 'WA'").run(&["run"]).exits(1).says("did you mean `no`?");
}

#[test]
fn the_three_text_checkers_differ_only_in_spacing() {
    let space = Space::new()
        .solution("cat", ECHO_SH)
        .case("1", "a b\n", "a b\n")
        .case("2", "a b  \n\n", "a b\n")
        .case("3", "a\nb\n", "a b\n")
        .case("4", "A b\n", "a b\n");
    for (checker, verdicts) in [
        ("kind = 'tokens'", "AC AC AC WA"),
        ("kind = 'lines'", "AC AC WA WA"),
        ("kind = 'exact'", "AC WA WA WA"),
        ("ignore_case = true", "AC AC AC AC"),
    ] {
        space.write("judge.toml", format!("[defaults]\nchecker = {{ {checker} }}"));
        space.judge().cases_are(verdicts);
    }
}

#[test]
fn failures_explain_themselves() {
    if !has(&["gcc"]) {
        return;
    }
    Space::new()
        .case("1", "", "one\nYes\n")
        .config("checker = { kind = 'lines' }")
        .solution("case", "#!/bin/sh\necho one; echo YES")
        .solution("space", "#!/bin/sh\necho one Yes")
        .solution("debug", "#!/bin/sh\necho Enter n:; echo one; echo Yes")
        .solution("file.c", "#include <stdio.h>\nint main() { freopen(\"out.txt\", \"w\", stdout); puts(\"one\"); }")
        .solution("plus.c", "#include <iostream>\nint main() {}")
        .run(&["run"])
        .says("WA on 1: line 2: expected `Yes`, got `YES`\n  difference (- expected, + printed):\n  |  one\n  | -Yes\n  | +YES\n  hint: only the letter case differs")
        .says("only the whitespace differs")
        .says("among extra output")
        .says("the source opens a file")
        .says("plus.c:1:10: fatal error: iostream")
        .says("C++ in a .c file");
}

#[test]
fn a_candidates_bytes_stay_text() {
    let space = Space::echo().solution(
        "::error::\x1b[2J",
        "#!/bin/sh\nprintf '\\033]0;x\\007\\377\\302\\233##[error]\\n' | tee /dev/stderr",
    );
    for ran in [space.run(&["run", "--color", "always"]), space.judge()] {
        let all = ran.stdout + &ran.stderr;
        assert!(
            !["\x1b[2J", "\x1b]", "\x07", "\u{9b}", "##["].iter().any(|raw| all.contains(raw)),
            "{all:?}"
        );
        assert!(!all.lines().any(|line| line.trim_start().starts_with("::")), "{all}");
    }
}

#[test]
fn a_references_answers_are_cached_until_it_changes() {
    let reference = "#!/bin/sh\nod -An -N8 -tx8 /dev/urandom";
    let space = Space::new()
        .file("testdata/p/1.in", "")
        .file("model", reference)
        .config("reference = 'model'")
        .solution("cat", ECHO_SH);
    let expected = || space.judge().cases_are("WA").case(0)["message"].clone();
    let first = expected();
    assert_eq!(expected(), first);
    space.write("model", format!("{reference} # changed"));
    assert_ne!(expected(), first);
}

#[test]
fn solve_answers_standard_input() {
    let space = Space::new().file("model", "#!/bin/sh\nexec rev").config("reference = 'model'");
    let solve = |arguments: &[&str], input: &str| {
        space.write("input", input);
        Ran::from(space.command(arguments).stdin(File::open(space.path("input")).unwrap()).output().unwrap())
    };
    assert_eq!(solve(&["solve", "locker"], "111111 222222\r\n896521 183995").exits(0).stdout, "2\n12\n");
    assert_eq!(solve(&["solve", "ddr"], "0").stdout, "0\n");
    assert!(
        solve(&["solve", "ddr", "--explain"], "1 2 2 4 0")
            .stdout
            .starts_with("8\nstep 1: left foot 0 -> 1, cost 2\n")
    );
    solve(&["solve", "ddr"], "1 2").exits(2).says("do not end with 0");
    assert_eq!(solve(&["solve", "p"], "abc\n").exits(0).stdout, "cba\n");
}

#[test]
fn gen_repeats_itself_and_spares_other_peoples_files() {
    let space = Space::new().config("reference = 'builtin:locker'");
    let file = "testdata/p/generated/random-7/input.txt";
    let generate = |size: &str| space.run(&["gen", "p", "--seed", "7", "--count", "3", "--size", size]);
    generate("9").exits(0).says("edge-8").says("worst-9");
    let first = space.read(file);
    generate("20").exits(0);
    assert_ne!(space.read(file), first);
    generate("9").exits(0);
    assert_eq!(space.read(file), first);
    space.write(file, "1 2\n");
    generate("9").exits(2).says("has been edited");
    assert_eq!(space.read(file), "1 2\n");
}
