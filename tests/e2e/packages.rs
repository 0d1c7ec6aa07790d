//! Kattis/ICPC packages. `scripts/compare_problemtools.py` holds the same ones against a peer.

use crate::harness::*;

fn package(name: &str) -> Space {
    Space::new().copy(&format!("tests/packages/{name}"), name)
}

fn judge(space: &Space, name: &str) -> Ran {
    space.json(&["run", "--package", name])
}

fn scores(ran: Ran) -> Vec<f64> {
    list(&ran.document()["results"]).iter().filter_map(|result| result["score"].as_f64()).collect()
}

#[test]
fn the_default_validator_and_a_derived_limit() {
    if !has(&["python3", "gcc"]) {
        return;
    }
    let space = package("halve");
    let files = || walkdir::WalkDir::new(space.path("")).into_iter().count();
    let before = files();
    let ran = judge(&space, "halve").exits(0).says("states no time limit").gives(&[
        ("accepted/lower.py", "AC"),
        ("accepted/plain.c", "AC"),
        ("wrong_answer/floor.py", "WA"),
        ("time_limit_exceeded/spin.py", "TLE"),
        ("run_time_error/crash.py", "RE"),
        ("run_time_error/greedy.py", "MLE"),
    ]);
    assert_eq!(ran.case(1)["case"], "secret/10", "a package's cases sort by bytes");
    assert_eq!(files(), before, "nothing is written into the package, or beside it");
    space.write("mine.py", "print('Half', input())");
    space.json(&["run", "--package", "halve", "--solution", "mine.py"]).exits(1).gives(&[("mine.py", "WA")]);
}

#[test]
fn custom_interactive_and_multi_pass_validation() {
    if !has(&["python3", "g++"]) {
        return;
    }
    judge(&package("split"), "split")
        .exits(0)
        .gives(&[("accepted/one", "AC"), ("wrong_answer/zero", "WA")])
        .says("bad parts");
    judge(&package("relay"), "relay")
        .exits(0)
        .gives(&[("accepted/unary.py", "AC"), ("wrong_answer/forgets.py", "WA")]);
    let verdicts = [
        ("accepted/steps.py", "AC"),
        ("wrong_answer/stubborn.py", "WA"),
        ("run_time_error/crash.py", "RE"),
        ("time_limit_exceeded/spin.py", "TLE"),
    ];
    judge(&package("guess"), "guess").exits(0).gives(&verdicts);
}

#[test]
fn scoring_in_both_formats() {
    if !has(&["python3"]) {
        return;
    }
    assert_eq!(scores(judge(&package("subtasks"), "subtasks").exits(0)), [100.0, 60.0, 60.0]);
    assert_eq!(scores(judge(&package("closest"), "closest").exits(0)), [30.0, 14.0, 0.0]);
    let space = package("groups");
    let ran = judge(&space, "groups").exits(0);
    assert_eq!(ran.result("accepted/echo.hs")["verdict"], "SKIP");
    assert_eq!(scores(ran), [100.0, 52.5, 0.3]);
    for (demand, complaint) in [
        ("score: 53", "scored 52.5"),
        ("message: other", "to say `other`"),
        ("secret/g2: {permitted: [AC]}", "WA on secret/g2/2"),
        ("required: [TLE]", "expected TLE"),
    ] {
        space.write("groups/submissions/submissions.yaml", format!("rejected/*:\n  {demand}"));
        space.run(&["run", "--package", "groups", "--time-limit", "5s"]).exits(1).says(complaint);
    }
}

fn tiny(yaml: &str) -> Space {
    Space::new()
        .file("t/problem.yaml", yaml)
        .file("t/data/secret/1.in", "x")
        .file("t/data/secret/1.ans", "X")
        .file("t/submissions/accepted/cat", ECHO_SH)
}

#[test]
fn time_limits_come_from_the_package_or_from_domjudge() {
    let limit = |space: Space| judge(&space, "t").exits(0).document()["problems"][0]["time_limit_ms"].clone();
    assert_eq!(limit(tiny("# nothing")), 1000.0);
    assert_eq!(limit(tiny("limits: {time_limit: 4}").file("t/.timelimit", "3")), 4000.0);
    assert_eq!(limit(tiny("").file("t/domjudge-problem.ini", "name = x\r\ntimelimit='2.5'\r\n")), 2500.0);
    assert_eq!(limit(tiny("").file("t/.timelimit", "0.5\n")), 500.0);
    judge(&tiny("").file("t/.timelimit", "1").file("t/domjudge-problem.ini", "timelimit=2"), "t")
        .exits(2)
        .says("different time limits");
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let current = "problem_format_version: 2025-09\n";
    for (space, name) in [
        (tiny("problem_format_version: 2031-01"), "2031-01"),
        (tiny("name: x\nlimtis: {}"), "limtis"),
        (tiny(&format!("{current}type: submit-answer")), "submit-answer"),
        (tiny(current).file("t/static_validator/v.py", ""), "static_validator"),
        (tiny(current).file("t/data/secret/testdata.yaml", ""), "another problem_format_version"),
        (
            tiny(current).file(
                "t/data/secret/test_group.yaml",
                "output_validator_args: [float_tolerance, 1, float_tolerance, 2]",
            ),
            "already set",
        ),
        (tiny("").file("t/data/testdata.yaml", "grading: custom"), "custom grader"),
        (tiny("validator_flags: fuzzy"), "fuzzy"),
        (tiny("validation: custom"), "needs an output validator"),
    ] {
        judge(&space, "t").exits(2).says(name);
    }
    tiny("")
        .file("t/input_validators/v.ctd", "EOF")
        .run(&["check", "--package", "t"])
        .exits(2)
        .says("checktestdata");
    let space = tiny("").file("outside", "X");
    std::os::unix::fs::symlink(space.path("outside"), space.path("t/data/secret/2.in")).unwrap();
    judge(&space, "t").exits(2).says("outside the package");
}

#[test]
fn a_zipped_package_works_with_every_command() {
    let files = [
        ("t/problem.yaml", ""),
        ("t/data/secret/1.in", "x"),
        ("t/data/secret/1.ans", "x"),
        ("t/submissions/accepted/cat", ECHO_SH),
        ("__MACOSX/._t", ""),
    ];
    let space = Space::new().file("t.kpp", zip(&files)).file("bad.zip", zip(&[("../problem.yaml", "")]));
    for command in ["run", "check", "list"] {
        space.run(&[command, "--package", "t.kpp"]).exits(0).says("accepted/cat");
    }
    judge(&space, "bad.zip").exits(2).says("outside its folder");
    assert_eq!(std::fs::read_dir(space.temporary()).unwrap().count(), 0);
}
