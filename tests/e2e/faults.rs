//! Faults of the judge's own give a right result or a clear error, never a wrong verdict.

use std::fs;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use rustix::process::Signal;

use crate::harness::*;

/// Starts a judge, and returns once its second case is running, with that candidate's name.
fn start_sleeper(setting: Setting, millis: u32) -> (Space, Child, String) {
    static NUMBER: AtomicU32 = AtomicU32::new(0);
    let name = format!("z{}-{}", std::process::id(), NUMBER.fetch_add(1, Ordering::Relaxed));
    let space =
        Space::ordering("load", "time_limit = '100s'", &["nothing", &format!("sleep {millis} {name}")])
            .under(setting);
    let judge = space
        .command(&["run", "-j1", "--format", "json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("the candidate starts", || !processes_named(&name).is_empty());
    (space, judge, name)
}

fn is_clean(space: &Space, name: &str) -> bool {
    processes_named(name).is_empty() && fs::read_dir(space.temporary()).unwrap().next().is_none()
}

#[test]
fn ctrl_c_prints_what_finished_and_leaves_nothing() {
    for &setting in settings() {
        let (space, judge, name) = start_sleeper(setting, 100_000);
        signal(judge.id(), Signal::INT);
        let ran = Ran::from(judge.wait_with_output().unwrap())
            .exits(130)
            .cases_are("AC SKIP")
            .gives(&[("load", "SKIP")]);
        assert_eq!(ran.document()["interrupted"], true);
        assert!(is_clean(&space, &name));
    }
}

#[test]
fn nothing_survives_kill_9() {
    for &setting in settings() {
        let (space, mut judge, name) = start_sleeper(setting, 1_000_000);
        judge.kill().and_then(|()| judge.wait()).unwrap();
        eventually("the sandbox clears itself away", || is_clean(&space, &name));
        space.json(&["run", "--case", "0"]).exits(0);
    }
}

#[test]
fn a_dead_helper_is_replaced_and_its_case_retried() {
    let parent = |pid: u32| -> u32 {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        status.lines().find_map(|line| line.strip_prefix("PPid:")).unwrap().trim().parse().unwrap()
    };
    for (index, &setting) in settings().iter().enumerate() {
        let (space, judge, name) = start_sleeper(setting, 2000);
        let runner = parent(processes_named(&name)[0] as u32);
        assert_eq!(parent(parent(runner)), judge.id());
        signal(if index % 3 == 0 { parent(runner) } else { runner }, Signal::KILL);
        Ran::from(judge.wait_with_output().unwrap()).exits(0).cases_are("AC AC");
        eventually("the old sandbox is gone", || is_clean(&space, &name));
    }
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let space = Space::new()
        .config("reference = 'solutions/p/cat'")
        .file("testdata/p/1.in", "hello\n")
        .solution("cat", ECHO_SH)
        .solution("no", "#!/bin/sh\necho no");
    let verdicts = [("cat", "AC"), ("no", "WA")];
    space.judge().gives(&verdicts);
    for (damaged, content) in [("answer", "no\n"), ("no", ECHO_SH), ("entry.json", "{")] {
        let files = walkdir::WalkDir::new(space.path(".judge"))
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_name() == damaged);
        assert!(files.map(|file| fs::write(file.path(), content).unwrap()).count() > 0);
        space.judge().gives(&verdicts);
    }
}

#[test]
fn a_closed_pipe_keeps_the_exit_code_and_a_full_disk_is_an_error() {
    let space = Space::echo().solution("no", "#!/bin/sh\necho no");
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    assert_eq!(space.command(&["run"]).stdout(closed()).stderr(closed()).status().unwrap().code(), Some(1));
    Ran::from(space.command(&["run"]).stdout(fs::File::create("/dev/full").unwrap()).output().unwrap())
        .exits(3)
        .says("No space left");
}

#[test]
fn a_full_disk_is_never_a_verdict() {
    let Some(&setting) = settings()
        .iter()
        .find(|setting| setting.level == "namespaces" && is_root() && has(&["unshare", "gcc"]))
    else {
        return;
    };
    let space = Space::echo().solution("echo.c", ECHO_C).file(".judge/.gitignore", "*").under(setting);
    // A tiny disk in a mount namespace of the test's own.
    for (folder, level) in [(".judge", "namespaces"), ("../tmp", "landlock")] {
        let script = format!("mount -t tmpfs -o size=12k none {folder} && exec \"$@\"");
        let ran = Ran::from(
            space
                .command_through(&["unshare", "-m", "sh", "-c", &script, "sh"], &["run", "--sandbox", level])
                .output()
                .unwrap(),
        );
        let ran = ran.exits(3).says("space");
        assert!(!ran.stdout.contains("CE"), "{ran:?}");
    }
}

#[test]
fn two_judges_share_a_workspace() {
    let space = (0..20).fold(Space::echo().config("[problems.p.expect]\n'*' = 'AC'"), |space, number| {
        space.solution(&format!("cat{number}"), format!("{ECHO_SH}# {number}"))
    });
    let judges: Vec<_> = (0..3)
        .map(|_| space.command(&["run"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
        .collect();
    for judge in judges {
        Ran::from(judge.wait_with_output().unwrap()).exits(0).says("20 as expected");
    }
}
