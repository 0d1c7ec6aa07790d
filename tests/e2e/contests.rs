//! Subtasks, and what `judge check` says of wrong solutions.

use crate::harness::*;

fn subtasks(config: &str) -> Space {
    Space::new()
        .config(&format!("groups.small.points = 30\ngroups.large.points = 70\n{config}"))
        .case("small/1", "5\n", "5\n")
        .case("large/1", "5000\n", "5000\n")
        .solution("partial", "#!/bin/sh\necho 5")
}

#[test]
fn a_score_and_the_verdicts_of_groups_can_be_expected() {
    let run = |expected: &str| subtasks(&format!("expect.partial = {expected}")).run(&["run"]);
    run("{ score = 30, groups = { small = 'AC', large = ['WA', 'TLE'] } }").exits(0);
    run("{ score = 40 }").exits(1).says("scored 30, expected 40");
    run("{ score = 30, verdict = 'TLE' }").exits(1).says("expected TLE");
    run("{ groups.large = 'AC' }").exits(1).says("expected AC in large, got WA on large/1");
    run("{ groups.small = 'WA' }").exits(1).says("expected WA in small, got AC");
    run("{ groups.smal = 'AC' }").exits(2).says("judge.toml:").says("`small`");
    run("{ points = 30 }").exits(2).says("verdict, score or groups");
    run("{}").exits(2).says("name a verdict");
    let space = subtasks("expect.partial = { score = 30, groups.large = 'WA' }");
    space.run(&["run", "--case", "small/1"]).exits(0);
    space.run(&["check"]).exits(0).says("only the case large/1 catches partial");
}

#[test]
fn a_groups_validator_arguments_catch_a_case_in_the_wrong_subtask() {
    let arguments = "groups.small.validator_args = ['1000']\nexpect.partial = 'WA'";
    subtasks(arguments).run(&["check"]).exits(2).says("set `validator`");
    let space = subtasks(&format!("{arguments}\nvalidator = 'valid'\ngenerator = 'make'"))
        .file("valid", "#!/bin/sh\nread n; [ $n -le ${1:-9999} ]")
        .file("make", "#!/bin/sh\necho 2000");
    space.run(&["check"]).exits(0);
    space.write("testdata/p/small/1.in", "1001\n");
    space.run(&["check"]).exits(2).says("small/1.in: invalid input: valid 1000 rejects it");
    space.run(&["gen", "--count", "1"]).exits(0);
}

#[test]
fn a_deadlock_is_no_part_of_the_time_margin() {
    let space = Space::echo()
        .config("time_limit = '200ms'\nexpect.waits = 'TLE'")
        .solution("right", ECHO_SH)
        .solution("waits", "#!/bin/sh\nsleep 60");
    let ran = space.run(&["check"]).exits(0).says("waits runs out of time by waiting on 1");
    assert!(!ran.stdout.contains("fastest too slow"), "{ran:?}");
}

#[test]
fn a_packages_validator_that_exits_with_0_is_told_of_42() {
    Space::new()
        .file("p/problem.yaml", "name: P\n")
        .file("p/data/secret/1.in", "1\n")
        .file("p/data/secret/1.ans", "1\n")
        .file("p/input_validators/v.py", "pass\n")
        .file("p/submissions/accepted/a.py", "print(1)\n")
        .run(&["run", "--package", "p", "--time-limit", "2s"])
        .exits(2)
        .says("accepts with 42");
}
