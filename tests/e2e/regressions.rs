//! `judge compare`, `--baseline` and `--watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::Signal;

use crate::harness::*;

#[test]
fn verdicts_and_cases_are_compared() {
    let space =
        Space::echo().case("old", "a", "a").solution("a", ECHO_SH).solution("b", "#!/bin/sh\necho no");
    space.run(&["run", "--report", "json=old.json"]).exits(1);
    space.run(&["compare", "old.json", "old.json"]).exits(0).says("No change");
    ["in", "ans"].iter().for_each(|end| {
        std::fs::rename(
            space.path(&format!("testdata/p/old.{end}")),
            space.path(&format!("testdata/p/new.{end}")),
        )
        .unwrap()
    });
    let space = space.solution("b", ECHO_SH);
    space
        .run(&["run", "--baseline", "old.json"])
        .exits(0)
        .says("0 regressions")
        .says("better")
        .says("added")
        .says("gone");
    let space = space.config("expect.a = 'RE'").solution("a", "#!/bin/sh\nexit 1");
    space.run(&["run", "--baseline", "old.json", "--report", "json=new.json"]).exits(1);
    let changes = space.json(&["compare", "old.json", "new.json"]).exits(1).document();
    assert_eq!(
        ["solution", "kind", "old", "new"].map(|key| text(&changes["changes"][0][key])),
        ["a", "worse", "AC", "RE"]
    );
    space.write("other.json", space.read("old.json").replace("\"p\"", "\"q\""));
    space.run(&["compare", "other.json", "new.json"]).exits(2).says("no solution in common");
    space.run(&["compare", "judge.toml", "new.json"]).exits(2).says("not a results document");
}

#[test]
fn twice_the_time_or_memory_is_a_regression() {
    // The program spins until its own CPU clock says so, however fast the machine is.
    let space = Space::ordering("load", "", &["spin 100", "touch 20000"]);
    space.run(&["run", "--repeat", "3", "--report", "json=old.json"]).exits(0);
    let same = space.json(&["run", "--baseline", "old.json"]).exits(0);
    assert_eq!(list(&same.case(0)["cpu_samples_ms"]).len(), 3);
    space.write("testdata/p/0.in", "spin 260\n");
    space.write("testdata/p/1.in", "touch 44000\n");
    let ran = space.run(&["run", "--baseline", "old.json"]).exits(1);
    let first = ran.stdout.lines().next().unwrap();
    assert!(first.contains("slower on 0") && first.contains("more memory on 1"), "{ran:?}");
}

#[test]
fn only_shared_cases_count_and_a_regression_comes_first() {
    let space =
        Space::new().config("").case("1", "a", "a").case("2", "b", "b").solution("a", "#!/bin/sh\necho a");
    space.run(&["run", "--report", "json=old.json"]).exits(1);
    let fewer =
        space.run(&["run", "--case", "1", "--baseline", "old.json", "--report", "json=few.json"]).exits(0);
    assert!(!fewer.stdout.contains("better"), "{fewer:?}");
    space.run(&["compare", "few.json", "old.json"]).exits(0).says("No change");
    let space = space.solution("a", "#!/bin/sh\necho b");
    let reports = ["--report", "json=new.json", "--report", "markdown=new.md"];
    let ran = space.run(&[&["run", "--baseline", "old.json"][..], &reports].concat()).exits(1);
    for report in [ran.stdout, space.read("new.md"), space.run(&["compare", "old.json", "new.json"]).stdout] {
        assert!(report.lines().next().unwrap().contains("Regression in p/a: worse on 1."), "{report}");
    }
}

#[test]
fn watching_judges_what_a_save_affects() {
    let space =
        Space::echo().solution("a", ECHO_SH).solution("b", ECHO_SH).solution("c", "#!/bin/sh\necho no");
    let mut judge = space
        .command(&["run", "--watch", "-j1"])
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(judge.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap)
        .filter(|line| !line.is_empty());
    let mut round =
        |end: &str| Vec::from_iter(lines.by_ref().take_while(|line| !line.contains(end))).join(", ");
    assert_eq!(round("Watching"), "AC   p/a, AC   p/b, WA   p/c");
    space.write("solutions/p/b", "#!/bin/sh\ncat");
    assert_eq!(round("Watching"), "AC   p/b");
    space.write("testdata/p/1.ans", "no");
    assert_eq!(round("Watching"), "AC   p/c, WA   p/a, WA   p/b", "the last failure goes first");
    space.write("judge.toml", "mistake = 1");
    round("^^^");
    space.write("judge.toml", "");
    assert_eq!(round("Watching").matches("p/").count(), 3);
    signal(judge.id(), Signal::INT);
    assert_eq!(judge.wait().unwrap().code(), Some(130));
}

#[test]
fn a_machine_that_changes_speed_neither_hides_twice_the_work_nor_blames_the_same() {
    let spin =
        |seconds: f64| format!("import time\nwhile time.process_time() < {seconds}: pass\nprint('a')\n");
    let space = Space::new().config("").case("1", "a", "a").file("a.py", spin(0.15));
    let mut old = space.json(&["run", "-s", "a.py", "--repeat", "2"]).exits(0).document();
    let mut against = |ms: u32, source: String| {
        let case = &mut old["results"][0]["cases"][0];
        (case["cpu_ms"], case["cpu_samples_ms"]) = (ms.into(), [ms, ms].into());
        space.write("old.json", old.to_string());
        space.write("renamed.py", source);
        space.run(&["run", "-s", "renamed.py", "--baseline", "old.json"])
    };
    against(290, spin(0.3)).exits(1).says("slower");
    for ms in [80, 290] {
        against(ms, spin(0.15) + "# A comment.\n").exits(0).says("No change");
    }
    std::fs::remove_dir_all(space.path(".judge")).unwrap();
    assert!(against(290, spin(0.3)).exits(0).stderr.contains("its stored times are used"));
}
