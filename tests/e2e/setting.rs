//! Recipes, exported packages, folders of packages, and objectives.

use crate::harness::*;

const SAY: &str = "#!/bin/sh\necho \"$@\"\n";

fn generated(lines: &str) -> Space {
    let config = format!(
        "reference = 'solutions/p/cat'\nvalidator = 'valid'\n[problems.p.groups.a]\nvalidator_args = ['9']\ngenerate = {lines}"
    );
    Space::new()
        .config(&config)
        .file("say", SAY)
        .file("valid", "#!/bin/sh\nread n rest; [ \"$n\" -le \"$1\" ]\n")
        .solution("cat", ECHO_SH)
}

#[test]
fn recipes_make_cases_once_and_everyone_gets_the_same() {
    let space = generated("['say {1..3} \"a\" b']");
    let ran = space.json(&["run"]).exits(0).cases_are("AC AC AC");
    assert_eq!(ran.case(2)["case"], "a/say-3-a-b");
    let inputs = || {
        let files = walkdir::WalkDir::new(space.path(".judge")).sort_by_file_name().into_iter().flatten();
        Vec::from_iter(
            files
                .filter(|it| it.file_name() == "input")
                .map(|it| it.path().metadata().unwrap().modified().unwrap()),
        )
    };
    let first = inputs();
    space.run(&["check"]).exits(0);
    assert_eq!((first.len(), &first), (3, &inputs()));
    space.run(&["handout", "--out", "given"]).exits(0);
    assert_eq!(space.read("given/testdata/p/a/say-2-a-b.ans"), "2 a b\n");
    space.run(&["run", "--shard", "1/1"]).exits(0);
    space.run(&["autograder", "--out", "a.zip"]).exits(0);
    space.run(&["bless"]).exits(2);
    space.write("say", "#!/bin/sh\necho 1 $(date +%s)\n");
    space.run(&["check"]).exits(2).says("gives other bytes each time");
}

#[test]
fn a_bad_recipe_is_named_by_its_line() {
    generated("['say 10']").run(&["run"]).exits(2).says("judge.toml:6: `say 10`: invalid input");
    generated("['nothing 1']").run(&["run"]).exits(2).says("judge.toml:6");
    let failing = generated("['say 1']").file("say", "#!/bin/sh\necho sorry >&2; exit 4");
    failing.run(&["run"]).exits(2).says("judge.toml:6: `say 1` failed").says("sorry");
}

#[test]
fn each_kind_of_problem_exports_in_both_formats() {
    if !has(&["python3"]) {
        return;
    }
    let space = Space::new().copy("tests/exported", ".");
    for problem in ["batch", "subtasks", "factor", "guess"] {
        for (spec, out) in [("legacy", format!("old/{problem}")), ("2025-09", format!("new/{problem}.zip"))] {
            space.run(&["export", problem, "--spec", spec, "--out", &out]).exits(0);
        }
    }
    for contest in ["old", "new"] {
        let ran = space.json(&["run", "--package", contest]).exits(0).document();
        let of_subtasks = list(&ran["results"]).iter().filter(|it| it["problem"] == "subtasks");
        let mut scores = Vec::from_iter(of_subtasks.map(|it| it["score"].as_f64().unwrap() as u32));
        scores.sort();
        assert_eq!(scores, [0, 15, 30, 100, 100], "{contest}");
    }
    space.run(&["export", "batch", "--out", "old/batch"]).exits(2).says("already exists");
}

#[test]
fn what_a_package_cannot_hold_is_refused_by_name() {
    let space =
        Space::echo().solution("cat", ECHO_SH).config("checker = { kind = 'lines' }\ninput_file = 'in.txt'");
    space.run(&["export", "--out", "p"]).exits(2).says("`input_file`").says("the `lines` checker");
    assert!(!space.path("p").exists());
}

#[test]
fn a_broken_package_stops_no_other_and_decides_the_exit_code() {
    let package = |space: Space, name: &str| {
        space
            .file(&format!("c/{name}/problem.yaml"), "ans_is_output: false\nlimits: {time_limit: 2}")
            .file(&format!("c/{name}/data/secret/1.in"), "1")
            .file(&format!("c/{name}/data/secret/1.ans"), "1")
            .file(&format!("c/{name}/submissions/accepted/test-cat.sh"), "cat")
            .file(&format!("c/{name}/submissions/wrong_answer/a+b.sh"), SAY)
    };
    let space = package(package(Space::new(), "a"), "b").file("c/shared/2.in", "2");
    for end in ["in", "ans"] {
        std::os::unix::fs::symlink("../../../shared/2.in", space.path(&format!("c/b/data/secret/2.{end}")))
            .unwrap();
    }
    let ran = space.run(&["run", "--package", "c"]).exits(0).says("4 solutions: 4 as expected");
    assert!(!ran.stdout.contains("difference"), "{ran:?}");
    space.run(&["debug", "b", "--package", "c", "-s", "wrong_answer/a+b.sh"]).says("WA");
    space.write("c/a/generators/generators.yaml", "data: {secret: {data: [{x: g.py}, {y: {in: '1'}}]}}");
    space
        .run(&["run", "--package", "c"])
        .exits(2)
        .says("run `bt generate`")
        .says("2 as expected; 1 package broken: a");
    space.run(&["run", "--package", "c", "--report", "junit=-"]).exits(2).says("errors=\"1\"");
    let ran = space.run(&["check", "--package", "c"]).exits(2);
    assert_eq!(ran.stdout.lines().last(), Some("2 problems: 1 ok, 1 with errors"));
}

fn heuristics(settings: &str) -> Space {
    let times = |factor: u32| format!("#!/bin/sh\nread n; echo $((n * {factor}))");
    let space = Space::new()
        .config(&format!("objective = 'min'\nchecker = {{ kind = 'testlib', path = 'value' }}\n{settings}"))
        .file("value", "#!/bin/sh\nread v < \"$2\" || exit 1; echo \"points $v\" >&2; exit 7")
        .solution("good", times(2))
        .solution("poor", times(4))
        .file("model", times(1));
    (0..6).fold(space, |space, number| space.file(&format!("testdata/p/{number}.in"), format!("{number}\n")))
}

#[test]
fn values_are_scored_against_the_best_and_compared_as_a_whole() {
    let space = heuristics("");
    let ran = space.json(&["run", "--report", "json=old.json"]).exits(0);
    assert_eq!(
        (&ran.result("good")["score"], &ran.result("poor")["cases"][3]["value"]),
        (&100.0.into(), &12.0.into())
    );
    assert_eq!(ran.result("poor")["score"], 58.333333);
    space.run(&["run"]).says("poor against good: 0 wins, 1 tie, 5 losses; mean ratio 2.0000");
    space.run(&["grade", "solutions/p", "--out", "out"]).exits(2).says("set its `reference`");
    space.write("solutions/p/good", "#!/bin/sh\nread n; echo $((n == 5 ? 11 : n * 2))");
    space.run(&["run", "--baseline", "old.json"]).exits(0).says("0 wins, 5 ties, 1 loss");
    space.write("solutions/p/good", "#!/bin/sh\nread n; echo $((n * 3))");
    space.run(&["run", "--baseline", "old.json"]).exits(1).says("Regression in p/good");
    for value in ["-1", "nan", "inf", ""] {
        space.write("solutions/p/good", format!("#!/bin/sh\necho {value}"));
        space.json(&["run", "-s", "good"]).exits(3).gives(&[("good", "JE")]);
    }
    let space = heuristics("reference = 'model'").file("in/ann/p.sh", "#!/bin/sh\nread n; echo $((n * 2))");
    for _ in 0..2 {
        space.run(&["grade", "in", "--out", "out"]).exits(0);
        assert_eq!(columns(&space.read("out/gradebook.csv"), &["total"]), ["58.33"]);
    }
    if has(&["chromium"]) {
        let mut page = crate::browser::Browser::open(&space.path("out/report.html"));
        assert_eq!(page.texts(".ratios .series-0").len(), 6);
    }
}
