//! Scripts and binaries from other machines, and builds under strict settings.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::harness::{ECHO_C, Space, has};

#[test]
fn a_script_runs_with_the_installed_interpreter_of_its_name() {
    if !has(&["python3"]) {
        return;
    }
    let scripts: [(&str, &[u8]); 5] = [
        ("brew", b"#!/opt/elsewhere/bin/python3\nprint(input())\n"),
        ("plain", b"#!/usr/bin/env python\nprint(input())\n"),
        ("newer", b"#! /usr/bin/python3.99 -u\nprint(input())\n"),
        ("windows", b"#!/bin/sh\r\n# caf\xe9\r\ncat\r\n"),
        ("options", b"#!/bin/env -S WORD=hello sh -e\necho $WORD\n"),
    ];
    let space = scripts.iter().fold(Space::echo(), |space, (name, text)| space.solution(name, text));
    space.judge().exits(0).gives(&scripts.map(|script| (script.0, "AC")));
}

#[test]
fn a_script_cannot_have_any_tool_started_outside_the_sandbox() {
    let space = Space::echo().solution("a", "#!/usr/bin/env tool\n");
    space.write("bin/tool", format!("#!/bin/sh\n: > {}\n", space.path("started").display()));
    fs::set_permissions(space.path("bin/tool"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("PATH={}:/usr/bin:/bin", space.path("bin").display());
    let status = space.command_through(&["env", &path], &["run"]).output().unwrap().status;
    assert_eq!((status.code(), space.path("started").exists()), (Some(1), false));
}

#[test]
fn what_cannot_start_has_no_score_and_is_not_a_judge_error() {
    let scratch = Space::new().file("a.c", ECHO_C);
    let built = |name: &str, flags: &[&str]| {
        let mut cc = Command::new("cc");
        assert!(
            cc.current_dir(scratch.path(""))
                .args(["a.c", "-o", name])
                .args(flags)
                .status()
                .unwrap()
                .success()
        );
        fs::read(scratch.path(name)).unwrap()
    };
    let good = built("a", &[]);
    let with = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    for (bytes, why) in [
        (b"#!/usr/bin/env python9\n".to_vec(), "not installed"),
        (b"#!/usr/bin\n".to_vec(), "not installed"),
        (b"#!  \n".to_vec(), "names no interpreter"),
        (good[..20].to_vec(), "cut short"),
        (good[..300].to_vec(), "cut short"),
        (good[..2000].to_vec(), "cut short"),
        (with(18, 40), "another kind of processor"),
        (with(4, 1), "another kind of processor"),
        (built("a", &["-c"]), "not a program"),
        (built("a", &["-Wl,--dynamic-linker=/lib/ld-other.so"]), "ld-other.so"),
        (
            {
                built("libown.so", &["-shared", "-fPIC"]);
                built("a", &["-Wl,--no-as-needed", "-L.", "-lown"])
            },
            "libown.so",
        ),
    ] {
        let space = Space::echo()
            .solution("a", &bytes)
            .solution("good", &good)
            .file("in/ann/p", &bytes)
            .file("in/bob/p", &good);
        space.judge().exits(1).gives(&[("a", "SKIP"), ("good", "AC")]).says(why);
        let graded = space.json(&["grade", "in", "--out", "out"]).exits(0).says(why).document();
        assert!(
            graded["results"][0]["score"].is_null() && graded["results"][1]["score"] == 100.0,
            "{graded}"
        );
    }
}

#[test]
fn an_error_under_strict_flags_is_a_compile_error() {
    if !has(&["gcc", "g++"]) {
        return;
    }
    let strict = "-Wall -Wextra -Werror -pedantic";
    let config =
        format!("[languages.c]\nflags = '{strict} -ansi'\n[languages.cpp]\nflags = '{strict} -std=c++98'");
    let unused = "int main(void) { int unused; return 0; }\n";
    let space = Space::echo().file("judge.toml", config).solution("a.c", unused).solution("b.cpp", unused);
    space.judge().exits(1).gives(&[("a.c", "CE"), ("b.cpp", "CE")]);
}

#[test]
fn a_slow_build_names_the_compile_limit() {
    let config = "[defaults]\ncompile_time_limit = '300ms'\n[languages.slow]\nextensions = 'slow'\ncompile = 'sleep 60'\nrun = 'cat'";
    Space::echo()
        .file("judge.toml", config)
        .solution("a.slow", "")
        .judge()
        .gives(&[("a.slow", "CE")])
        .says("compile time limit of 300 ms");
}

#[test]
fn the_autograder_warns_of_a_judge_that_may_not_start_on_gradescope() {
    let space = Space::echo().file("a.c", "void _start(void) {}\n");
    let packed = |linking: &str, machine: u8| {
        let mut cc = Command::new("cc");
        cc.current_dir(space.path("")).args(["a.c", "-nostdlib", linking, "-o", "judge"]);
        assert!(cc.status().unwrap().success());
        let mut binary = fs::read(space.path("judge")).unwrap();
        binary[18] = machine;
        space.write("judge", binary);
        space.run(&["autograder", "--binary", "judge"]).exits(0).says("wrote autograder.zip")
    };
    let (x86_64, aarch64) = (62, 183);
    assert_eq!(packed("-static", x86_64).stderr, "");
    packed("-pie", x86_64).says("dynamically linked").says("build-wheel.sh");
    packed("-static", aarch64).says("another kind of processor").says("x86-64 wheel");
}

#[test]
fn the_autograder_holds_what_a_language_reads_in_the_workspace() {
    let space = Space::echo()
        .file("lib/x", "x")
        .file("judge.toml", "[languages.python]\nreads = ['lib', '/usr/include']");
    space.run(&["autograder", "--binary", "lib/x"]).exits(0);
    let zip = zip::ZipArchive::new(fs::File::open(space.path("autograder.zip")).unwrap()).unwrap();
    assert!(zip.index_for_name("workspace/lib/x").is_some());
    assert_eq!(zip.len(), 7);
}
