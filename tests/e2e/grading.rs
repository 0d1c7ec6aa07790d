//! What `judge grade` writes, keeps and gives away.

use std::process::{Command, Stdio};

use rustix::process::Signal;
use serde_json::Value;

use crate::harness::*;

const GRADE: [&str; 4] = ["grade", "in", "--out", "out"];
const TELLTALE: &str =
    "#!/bin/sh\nread word\necho said-$word\necho moaned-$word >&2\n[ $word != cipher2 ] || exit 77\n";

fn with_secrets() -> Space {
    let space = Space::new()
        .config("groups.private = { points = 60, hidden = true }")
        .case("open/1", "plain\n", "plain\n");
    space.case("private/ciphername", "cipher1\n", "cipher1\n").case("private/2", "cipher2\n", "cipher2\n")
}

#[test]
fn feedback_teaches_and_does_not_leak() {
    let space = with_secrets().file("in/alfa", TELLTALE).file("in/bravo", ECHO_SH);
    space.run(&GRADE).exits(0);
    let letter = space.read("out/feedback/alfa.txt");
    for shown in [
        "Total: 0 / 100",
        "| plain",
        "+said-plain",
        "moaned-plain",
        "Run-time error: hidden case 1\n",
        "Wrong answer: hidden case 2\n",
    ] {
        assert!(letter.contains(shown), "{shown}\n{letter}");
    }
    assert!(!letter.contains("cipher") && !letter.contains("77"), "{letter}");
    assert!(space.read("out/report.html").contains("said-cipher1"), "staff see everything");

    space.run(&["report", "out/results.json", "--out", "again"]).exits(0);
    for name in
        ["results.json", "gradebook.csv", "canvas.csv", "moodle.csv", "report.html", "feedback/alfa.txt"]
    {
        assert_eq!(space.read(&format!("again/{name}")), space.read(&format!("out/{name}")), "{name}");
    }
}

#[test]
fn a_built_in_problem_shows_the_optimal_plan() {
    let space = Space::new()
        .config("reference = 'builtin:ddr'")
        .file("testdata/p/1.in", "1 2 0\n")
        .file("in/alfa", ECHO_SH);
    space.run(&GRADE).exits(0);
    assert!(space.read("out/feedback/alfa.txt").contains("an optimal plan"));
}

#[test]
fn a_judge_error_is_a_blank_and_never_a_zero() {
    let space = Space::echo().config(
        "missing_toolchain = 'skip'\n[languages.odd]\nextensions = ['odd']\nrun = 'no-such-tool {main}'",
    );
    let space = space.file("in/alfa.odd", "").file("in/bravo", ECHO_SH);
    space.run(&[&GRADE[..], &["--report", "gradescope=g.json"]].concat()).exits(3).says("no-such-tool");
    assert_eq!(
        columns(&space.read("out/gradebook.csv"), &["p", "total", "status"]),
        ["||judge error", "100|100|graded"]
    );
    assert_eq!(columns(&space.read("out/canvas.csv"), &["p"]), ["100", "100"]);
    assert_eq!(columns(&space.read("out/moodle.csv"), &["Grade"]), ["100"]);
    assert!(!space.read("g.json").contains("score\""));
}

#[test]
fn only_what_changed_is_run_again() {
    let space =
        Space::echo().case("2", "a\n", "typo\n").file("in/alfa", ECHO_SH).file("in/bravo.sh", "echo hello");
    space.run(&GRADE).exits(0).says("ran 4 cases");
    let first = space.read("out/results.json");
    space.run(&GRADE).exits(0).says("ran 0 cases").says("No grade changed");
    assert_eq!(space.read("out/results.json"), first);
    space.write("testdata/p/2.ans", "a\n");
    space.run(&GRADE).exits(0).says("ran 2 cases").says("1 grade changed:\n  alfa: 50 -> 100");
    std::fs::rename(space.path("in/bravo.sh"), space.path("in/echo.sh")).unwrap();
    space.write("in/golf", "#!/bin/sh\nexit 1");
    space.run(&GRADE).exits(0).says("ran 2 cases").says("golf: new, 0").says("bravo: 50 -> no longer");
    assert!(!space.path("out/feedback/bravo.txt").exists());
    space.run(&[&GRADE[..], &["--rerun"]].concat()).exits(0).says("ran 6 cases");
    for setting in ["time_limit = 2", "time_limit = 2\nchecker.kind = 'exact'"] {
        space.write("judge.toml", format!("[problems.p]\n{setting}"));
        space.run(&GRADE).exits(0).says("ran 6 cases");
    }
}

#[test]
fn a_killed_grading_resumes() {
    let space = (0..8).fold(Space::echo(), |space, number| {
        space.file(&format!("in/s{number}"), format!("#!/bin/sh\nsleep 0.3{number}\ncat"))
    });
    let mut judge = space.command(&[&GRADE[..], &["-j1"]].concat()).stderr(Stdio::piped()).spawn().unwrap();
    let progress = std::io::BufReader::new(judge.stderr.take().unwrap());
    assert!(std::io::BufRead::lines(progress).nth(1).is_some());
    signal(judge.id(), Signal::KILL);
    judge.wait().unwrap();
    assert!(!space.path("out/gradebook.csv").exists());
    let again = space.run(&GRADE).exits(0);
    assert!((1..=6).any(|left| again.stderr.contains(&format!("ran {left} case"))), "{again:?}");
    assert_eq!(columns(&space.read("out/gradebook.csv"), &["total"]), ["100"; 8]);
}

/// Every name changed, comments dropped and added, and the layout redone.
fn disguised(source: &str, names: &[&str]) -> String {
    let code = source.lines().map(str::trim).filter(|line| !line.starts_with("//") && !line.is_empty());
    let mut text = String::from("// my own work\n");
    for line in code {
        for piece in line.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
            text += &names
                .iter()
                .position(|name| *name == word)
                .map_or(piece.into(), |number| piece.replacen(word, &format!("v{number}"), 1));
        }
        text += if line.starts_with('#') || line.contains("//") { "\n" } else { " /* step */ " };
    }
    text + "\nint unused(int x) { while (x > 3) x = x % 2 ? 3 * x + 1 : x / 2; return x; }\n"
}

#[test]
fn disguised_copies_rank_above_independent_solutions() {
    let read = |path: &str| std::fs::read_to_string(repository().join(path)).unwrap();
    let original = read("docs/class/submissions/sampledelta_1004_5004_ddr.c");
    let starter = read("solutions/locker/modular/lock.c");
    // The sources are only compared, so no compiler is needed.
    let space = Space::echo().config("starter = 'given.c'\n[languages.c]\ncompile = []\nrun = 'cat'\n[languages.cpp]\ncompile = []\nrun = 'cat'").file("given.c", &starter);
    let others = [
        "solutions/ddr/memo.cpp",
        "solutions/ddr/try_both_feet.c",
        "solutions/ddr/debug_loop.cpp",
        "docs/class/submissions/samplefoxtrot_1006_5006_ddr.c",
        "solutions/locker/map_memo.cpp",
    ];
    let boilerplate = read("solutions/locker/modular/main.c");
    for (number, path) in others.iter().enumerate() {
        space.write(
            &format!("in/own{number}.c"),
            format!("{}{boilerplate}{}", if number < 2 { &starter } else { "" }, read(path)),
        );
    }
    space.write("in/source.c", &original);
    space.write(
        "in/thief.c",
        disguised(&original, &["effort", "now", "next", "relax", "cell", "value", "pad", "l", "r", "least"]),
    );
    let document = space.json(&GRADE).exits(0).document();
    let pairs = list(&document["class"]["similar"]);
    assert_eq!([0, 1].map(|side| text(&pairs[0]["sides"][side]["student_key"])), ["source", "thief"]);
    assert!(
        pairs[0]["score"].as_f64() > Some(0.9)
            && pairs[1..].iter().all(|pair| pair["score"].as_f64() < Some(0.5)),
        "{pairs:#?}"
    );
    assert_eq!(
        columns(&space.read("out/gradebook.csv"), &["total"]),
        ["100"; 7],
        "similarity costs no points"
    );
}

#[test]
fn the_autograder_runs_in_gradescopes_layout() {
    let space = with_secrets().solution("model", ECHO_SH);
    space.run(&["autograder", "--problem", "p"]).exits(0);
    let mut archive =
        zip::ZipArchive::new(std::fs::File::open(space.path("autograder.zip")).unwrap()).unwrap();
    archive.extract(space.path("autograder/source")).unwrap();
    assert!(!space.path("autograder/source/workspace/solutions").exists());
    assert!(
        Command::new("bash")
            .arg("-n")
            .arg(space.path("autograder/source/setup.sh"))
            .status()
            .unwrap()
            .success()
    );
    std::fs::rename(space.path("autograder/source/run_autograder"), space.path("autograder/run_autograder"))
        .unwrap();
    let grade = |submission: &str| -> Value {
        space.write("autograder/submission/mine", submission);
        let output = Command::new("bash")
            .args(["-c", "./run_autograder"])
            .current_dir(space.path("autograder"))
            .output()
            .unwrap();
        Ran::from(output).exits(0);
        serde_json::from_str(&space.read("autograder/results/results.json")).unwrap()
    };
    let right = grade(ECHO_SH);
    assert_eq!(
        [&right["score"], &right["tests"][0]["max_score"], &right["tests"][1]["score"]],
        [100.0, 40.0, 60.0]
    );
    let wrong = grade(TELLTALE);
    assert_eq!((wrong["score"].as_f64(), text(&wrong["tests"][1]["status"])), (Some(0.0), "failed"));
    assert!(wrong.to_string().contains("said-plain") && !wrong.to_string().contains("cipher"), "{wrong}");
    let essay = grade("an essay");
    assert!(text(&essay["output"]).contains("nothing usable") && essay["score"].is_null());
}
