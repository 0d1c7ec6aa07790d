//! `--shard`, `judge merge` and `--slurm`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use rustix::process::Signal;
use serde_json::Value;

use crate::harness::*;

/// A document without what no two runs share.
fn timeless(mut document: Value) -> Value {
    for result in document["results"].as_array_mut().unwrap() {
        for case in result["cases"].as_array_mut().unwrap() {
            ["cpu_ms", "wall_ms", "memory_kib", "warm"].iter().for_each(|key| case[key] = Value::Null);
        }
    }
    document
}

#[test]
fn merged_shards_are_the_one_run() {
    let space =
        Space::echo().solution("a", ECHO_SH).solution("b", "#!/bin/sh\nexit 1").solution("c", ECHO_SH);
    let shard = |shard: &str, name: &str| {
        space.run(&["run", "--shard", shard, "--report", &format!("json={name}")]).code
    };
    assert_eq!(
        [("1/4", "1"), ("2/4", "2"), ("3/4", "3"), ("4/4", "4")].map(|(part, name)| shard(part, name)),
        [0, 1, 0, 0]
    );
    let merged = space.json(&["merge", "3", "1", "4", "2"]).exits(1);
    assert_eq!(timeless(merged.document()), timeless(space.judge().document()));
    space.run(&["merge", "1", "2", "4"]).exits(2).says("shard 3/4 is missing");
    space.run(&["merge", "1", "2", "3", "4", "2"]).exits(2).says("shard 2/4 is given twice");
    for (file, content, complaint) in [
        ("solutions/p/c", "#!/bin/sh", "solutions"),
        ("testdata/p/1.ans", "other", "test data"),
        ("judge.toml", "defaults.time_limit = 3", "limits"),
    ] {
        let before = std::fs::read(space.path(file)).unwrap_or_default();
        space.write(file, content);
        shard("4/4", "odd");
        space.run(&["merge", "1", "2", "3", "odd"]).exits(2).says(complaint);
        space.write(file, before);
    }
}

#[test]
fn a_class_in_shards_keeps_its_similar_pairs() {
    if !has(&["python3", "gcc"]) {
        return;
    }
    let space = Space::new().copy("docs/class/submissions", "in").copy("testdata/ddr/edge", "testdata/ddr");
    let whole = space.json(&["grade", "in", "--out", "whole"]).exits(0).document();
    for index in 1..=3 {
        space
            .run(&["grade", "in", "--shard", &format!("{index}/3"), "--out", &format!("part{index}")])
            .exits(0);
    }
    assert!(!space.path("part1/gradebook.csv").exists(), "a part must not be taken for the whole");
    let merged =
        space.json(&["merge", "part1", "part2/results.json", "part3", "--out", "merged"]).exits(0).document();
    assert_eq!(list(&merged["class"]["similar"]).len(), 1);
    assert_eq!(timeless(merged), timeless(whole));
    assert_eq!(space.read("merged/gradebook.csv"), space.read("whole/gradebook.csv"));
}

fn slurm(command: &[&str]) -> String {
    Ran::from(Command::new(command[0]).args(&command[1..]).output().unwrap()).exits(0).stdout
}

fn sleepy_class(seconds: u32) -> Space {
    let space = Space::echo().config("time_limit = 60").file("in/wrong", "#!/bin/sh\necho no");
    (0..3).fold(space, |space, number| {
        space.file(&format!("in/s{number}"), format!("#!/bin/sh\nsleep {seconds}.{number}\ncat"))
    })
}

#[test]
#[ignore = "needs Slurm; scripts/test-with-slurm.sh starts one"]
fn slurm_resubmits_a_shard_that_is_killed_midway() {
    let space = sleepy_class(2);
    let grade = ["grade", "in", "--out", "out 1", "--slurm", "2", "--", "--job-name=killed"];
    let judge = space.command(&grade).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("shard 1 is half done", || {
        std::fs::read_to_string(space.path("out 1/shards/1.log")).is_ok_and(|log| log.contains("AC"))
    });
    let job = slurm(&["squeue", "--noheader", "--name=killed", "--format=%F"]);
    slurm(&["scancel", "--full", "--signal=KILL", &format!("{}_1", job.lines().next().unwrap())]);
    Ran::from(judge.wait_with_output().unwrap()).exits(0).says("shard 1 was lost").says("2 of 2 shards done");
    let log = space.read("out 1/shards/1.log");
    assert!(log.contains("ran 1 case, and reused 1"), "{log}");
    assert_eq!(columns(&space.read("out 1/gradebook.csv"), &["total"]), ["100", "100", "100", "0"]);
    let merged = space.read("out 1/results.json");
    space.run(&grade[..4]).exits(0).says("ran 0 cases");
    assert_eq!(space.read("out 1/results.json"), merged);
}

#[test]
#[ignore = "needs Slurm; scripts/test-with-slurm.sh starts one"]
fn slurm_jobs_end_with_ctrl_c() {
    let space = sleepy_class(100);
    space
        .run(&["grade", "in", "--out", "out", "--slurm", "2", "--", "--partition=none"])
        .exits(2)
        .says("invalid partition");
    let mut judge = space
        .command(&["grade", "in", "--out", "out", "--slurm", "3", "--", "--job-name=stopped"])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(judge.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("running") && !line.contains(" 0 running")));
    signal(judge.id(), Signal::INT);
    assert!(lines.any(|line| line.contains("cancelled job")));
    assert_eq!(judge.wait().unwrap().code(), Some(130));
    let live = ["squeue", "--noheader", "--name=stopped", "--states=PENDING,RUNNING"];
    assert_eq!(slurm(&live), "");
}
