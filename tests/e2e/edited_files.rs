//! Files that change while a class is being graded.

use std::process::Stdio;

use rustix::process::Signal;

use crate::harness::{ECHO_SH, Ran, Space, columns, eventually, processes_named};

/// Ann's first run waits to be let go. Meanwhile `file` is given each of `contents` in turn.
fn grade_while_editing(tag: &str, file: &str, contents: &[&str]) -> (Space, Ran) {
    let name = format!("{tag}{}", std::process::id());
    let waits = format!(
        "#!/bin/sh\nread word\n[ $word = wait ] && cp /bin/sleep {name} && ./{name} 100\necho $word\n"
    );
    let space = Space::new()
        .config("time_limit = '60s'")
        .case("1", "wait\n", "wait\n")
        .case("2", "b\n", "b\n")
        .file("in/ann.sh", waits)
        .file("in/bob.sh", ECHO_SH);
    let ran = grade_to_the_end(&space, tag, || {
        eventually("the first case runs", || !processes_named(&name).is_empty());
        contents.iter().for_each(|content| space.write(file, content));
    });
    (space, ran)
}

fn grade_to_the_end(space: &Space, tag: &str, meanwhile: impl Fn()) -> Ran {
    let name = format!("{tag}{}", std::process::id());
    let mut command = space.command(&["grade", "in", "--out", "out", "-j1"]);
    let mut judge = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    meanwhile();
    eventually("the judge ends", || {
        for pid in processes_named(&name).into_iter().filter_map(rustix::process::Pid::from_raw) {
            let _ = rustix::process::kill_process(pid, Signal::KILL);
        }
        judge.try_wait().unwrap().is_some()
    });
    judge.wait_with_output().unwrap().into()
}

fn scores(space: &Space) -> Vec<String> {
    columns(&space.read("out/gradebook.csv"), &["p"])
}

#[test]
fn a_verdict_from_an_edited_file_is_neither_a_score_nor_stored() {
    for (file, own, during) in [
        ("testdata/p/2.ans", "b\n", ["", ""]),
        ("testdata/p/2.in", "b\n", ["", ""]),
        ("in/bob.sh", ECHO_SH, ["100", ""]),
    ] {
        let (space, ran) = grade_while_editing("ed", file, &["#!/bin/sh\n"]);
        ran.exits(3).says(" changed while the judge was using it").says(file.rsplit('/').next().unwrap());
        assert_eq!(scores(&space), during, "{file}");
        space.write(file, own);
        grade_to_the_end(&space, "ed", || {}).exits(0);
        assert_eq!(scores(&space), ["100", "100"], "{file}");
    }
}

#[test]
fn a_file_that_is_put_back_is_used() {
    let (space, ran) = grade_while_editing("back", "testdata/p/1.ans", &["other\n", "wait\n"]);
    ran.exits(0);
    assert_eq!(scores(&space), ["100", "100"]);
}
