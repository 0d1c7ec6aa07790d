//! A teacher's own problems: groups, generators, validators, and `judge check`.

use crate::harness::*;

#[test]
fn the_examples_in_the_docs_get_their_verdicts() {
    if !has(&["python3"]) {
        return;
    }
    let space = Space::new().copy("docs/examples", "");
    let ran = space.judge().exits(0).says("flush standard output").says("not proper factors");
    assert_eq!(
        (ran.result("loop.py")["score"].as_f64(), ran.result("rounded.py")["score"].as_f64()),
        (Some(30.0), Some(50.0))
    );
    assert_eq!(ran.result("loop.py")["time_limit_ms"], 400.0, "Python's factor is 2");
    space.run(&["gen", "mean", "--count", "3"]).exits(0);
    let first = space.read("testdata/mean/generated/seed-3/input.txt");
    space.run(&["gen", "mean", "--count", "3"]).exits(0);
    assert_eq!(space.read("testdata/mean/generated/seed-3/input.txt"), first);
    space.run(&["check", "mean"]).exits(0).says("inputs are valid");
    space.write("testdata/mean/bad.in", "3\n1 2\n");
    space.run(&["run", "mean"]).exits(2).says("bad.in: invalid input").says("expected 3 values");
}

#[test]
fn groups_share_require_and_take_all_or_nothing() {
    let score = |groups: &str| {
        let cases = [("a/1", "x"), ("a/2", "no"), ("b/1", "x"), ("b/deep/2", "x"), ("loose", "x")];
        let space = cases.iter().fold(Space::new(), |space, (name, answer)| space.case(name, "x", answer));
        space.config(&format!("[problems.p.groups]\n{groups}")).solution("cat", ECHO_SH).judge()
    };
    for (groups, expected) in [
        ("", 80.0),
        ("a.points = 40\nb.points = 50", 80.0),
        ("a = { points = 40, scoring = 'all' }\nb.points = 50", 60.0),
        ("a.points = 40\nb = { points = 50, requires = 'a' }", 30.0),
        (
            "a = { points = 10, requires = ['b'] }\nb = { points = 200, scoring = 'all' }\n'b/deep'.hidden = true",
            205.0,
        ),
    ] {
        assert_eq!(score(groups).result("cat")["score"], expected, "{groups}");
    }
    score("a.requires = 'b'\nb.requires = 'a'").exits(2).says("requiring itself");
    score("a.requires = 'c'").exits(2).says("no group `c`");
}

#[test]
fn check_finds_faults_in_the_test_data() {
    let space = Space::new()
        .file("model", ECHO_SH)
        .file("digits", "#!/bin/sh\ngrep -qx '[0-9]*'")
        .config("reference = 'model'\nvalidator = 'digits'");
    let space = space
        .case("1", "1\n", "1\n")
        .case("2", "1\r\n", "1\n")
        .case("3", "x\n", "x\n")
        .case("4", "4\n", "5\n");
    space
        .run(&["check"])
        .exits(2)
        .says("2 has the same input as 1")
        .says("3.in: invalid input")
        .says("4.ans: disagrees with the reference");
}

#[test]
fn check_reports_margins_catches_and_guessing() {
    let space = Space::new()
        .config("time_limit = '200ms'\nexpect = { yes = 'WA', slow = 'TLE' }")
        .case("1", "y", "y")
        .case("2", "y ", "y")
        .case("3", "n", "n")
        .case("4", "", "");
    let space = space
        .solution("cat", ECHO_SH)
        .solution("yes", "#!/bin/sh\necho y")
        .solution("slow", "#!/bin/sh\nwhile :; do :; done");
    let ran = space
        .json(&["check"])
        .exits(0)
        .says("an empty output would earn 25 points")
        .says("the constant output `y` would earn 50 points");
    let audit = &ran.document()["problems"][0];
    assert_eq!(audit["solutions"][2]["caught_by"], serde_json::json!(["3", "4"]));
    assert_eq!(
        (
            text(&audit["timing"]["slowest_accepted"]["solution"]),
            text(&audit["timing"]["fastest_too_slow"]["solution"])
        ),
        ("cat", "slow")
    );
    assert!(audit["timing"]["margin"].as_f64().unwrap() > 1.0);
    space
        .solution("surprise", "#!/bin/sh\nexit 1")
        .run(&["check"])
        .exits(1)
        .says("surprise got RE")
        .says("suggested:");
}

#[test]
fn three_thirds_are_100() {
    let space =
        ["a", "b", "c"].iter().fold(Space::new(), |space, group| space.case(&format!("{group}/1"), "", ""));
    let config = "groups = { a.scoring = 'all', b.scoring = 'all', c.scoring = 'all' }";
    let ran = space.config(config).solution("cat", ECHO_SH).judge().exits(0);
    assert_eq!([&ran.document()["problems"][0]["points"], &ran.result("cat")["score"]], [100.0, 100.0]);
}
