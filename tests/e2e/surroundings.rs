//! The grader's machine and hands never become a verdict: pauses, `ulimit`, the level and the order.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::Signal;

use crate::harness::*;

#[derive(Clone, Copy, Debug)]
enum Target {
    Judge,
    Program,
    RunnerAndProgram,
}

/// Returns the judge, and the id of a process called `name` once that runs.
fn judge_until_it_starts(space: &Space, name: &str) -> (Child, u32) {
    let mut command = space.command(&["run", "--format", "json"]);
    let judge = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut program = None;
    eventually("the program starts", || {
        program = processes_named(name).pop();
        program.is_some()
    });
    (judge, program.unwrap() as u32)
}

/// Stops the target for longer than the wall limit.
fn judge_with_pause(space: &Space, name: &str, target: Target) -> Ran {
    let (judge, program) = judge_until_it_starts(space, name);
    let status = fs::read_to_string(format!("/proc/{program}/status")).unwrap();
    let runner = status.lines().find_map(|line| line.strip_prefix("PPid:")).unwrap().trim().parse().unwrap();
    let stopped = match target {
        Target::Judge => vec![judge.id()],
        Target::Program => vec![program],
        Target::RunnerAndProgram => vec![runner, program],
    };
    stopped.iter().for_each(|&pid| signal(pid, Signal::STOP));
    std::thread::sleep(Duration::from_millis(2500));
    // A program that met its wall limit meanwhile is gone.
    let is_there = |pid: &&u32| **pid != program || processes_named(name).contains(&(program as i32));
    stopped.iter().rev().filter(is_there).for_each(|&pid| signal(pid, Signal::CONT));
    judge.wait_with_output().unwrap().into()
}

#[test]
fn a_pause_is_never_a_time_limit() {
    std::thread::scope(|scope| {
        for (number, &setting) in settings().iter().enumerate() {
            for target in [Target::Judge, Target::Program, Target::RunnerAndProgram] {
                scope.spawn(move || {
                    let name = format!("p{}-{number}{}", std::process::id(), target as u8);
                    let order = format!("sleep-then-fill-errors 700 {name}");
                    let space = Space::ordering("load", "time_limit = '300ms'", &[&order]).under(setting);
                    judge_with_pause(&space, &name, target).cases_are("AC");
                });
            }
        }
    });
}

/// A solution whose compiler is a process called `name` for a while.
fn slowly_compiled(name: &str) -> Space {
    let script = "sleep 0.7; head -c 1000000 /dev/zero >&2";
    let config = format!(
        "compile_time_limit = '2s'\n[languages.x]\nextensions = 'x'\nrun = 'cat'\n\
         compile = ['sh', '-c', 'cp /bin/sh {name} && exec ./{name} -c \"{script}; :\"']"
    );
    Space::echo().config(&config).solution("a.x", "x")
}

#[test]
fn a_pause_is_never_a_compile_timeout() {
    for target in [Target::Judge, Target::Program] {
        let name = format!("c{}-{}", std::process::id(), target as u8);
        judge_with_pause(&slowly_compiled(&name), &name, target).cases_are("AC");
    }
}

#[test]
fn a_signal_from_outside_is_never_a_verdict() {
    for (number, sent) in [Signal::TERM, Signal::KILL].into_iter().enumerate() {
        let [run, build] = ["r", "b"].map(|kind| format!("{kind}{}-{number}", std::process::id()));
        let running = Space::ordering("load", "", &[&format!("sleep-then-fill-errors 700 {run}")]);
        for (space, name) in [(running, &run), (slowly_compiled(&build), &build)] {
            let (judge, program) = judge_until_it_starts(&space, name);
            signal(program, sent);
            Ran::from(judge.wait_with_output().unwrap()).cases_are("AC");
        }
    }
    let own = Space::echo().solution("kills", "#!/bin/sh\nkill $$").solution("exits", "#!/bin/sh\nexit 143");
    own.judge().gives(&[("kills", "RE"), ("exits", "RE")]).says("SIGTERM");
}

#[test]
fn a_program_that_stops_itself_is_out_of_time() {
    let ran = Space::ordering("load", "time_limit = '100ms'", &["stop-self", "sleep 60000"]).judge();
    assert_eq!(ran.cases_are("TLE TLE").case(0)["reruns"], 1);
}

fn judge_under(space: &Space, ulimit: &str) -> Ran {
    let script = format!("ulimit {ulimit} && exec \"$@\"");
    let wrapper = ["bash", "-c", &script, "bash"];
    space.command_through(&wrapper, &["run", "-j1", "--format", "json"]).output().unwrap().into()
}

#[test]
fn an_inherited_limit_is_lifted_or_named() {
    let limits = [
        ("-s 8192", "recurse 40000"),
        ("-v 4000000", "reserve 8000000"),
        ("-d 1000000", "reserve 8000000"),
        ("-f 4000", "write 20000"),
        ("-n 200", "open 500"),
        ("-u 100", "fork-or-fail 150"),
        ("-t 1", "spin 1200"),
    ];
    // Root may be able to lift a hard limit too.
    for &setting in settings().iter().filter(|setting| setting.demoted || !is_root()) {
        // An ordinary user's own session may have more processes than that.
        for (limit, order) in limits.into_iter().filter(|limit| is_root() || !limit.0.starts_with("-u")) {
            let space = Space::ordering("load", "time_limit = '5s'", &["nothing", order]);
            let space = space.under(setting).with_a_user_of_its_own();
            judge_under(&space, &format!("-S {limit}")).cases_are("AC AC");
            let ran = judge_under(&space, limit).exits(3).cases_are("AC JE");
            assert!(text(&ran.case(1)["message"]).contains(&format!("`ulimit {}`", &limit[..2])), "{ran:?}");
        }
    }
}

#[test]
fn a_build_that_fails_under_an_inherited_limit_is_not_remembered() {
    let Some(&setting) = settings().iter().find(|setting| setting.demoted || !is_root()) else { return };
    let config = "[languages.x]\nextensions = 'x'\nrun = 'cat'\ncompile = 'truncate -s 20M large'";
    let space = Space::echo().config(config).solution("a.x", "x").under(setting);
    judge_under(&space, "-f 4000").gives(&[("a.x", "JE")]).says("ulimit -f");
    space.judge().gives(&[("a.x", "AC")]);
}

#[test]
fn tests_that_share_a_process_each_have_their_time() {
    if !has(&["python3"]) {
        return;
    }
    let slow = "import time\ndef work():\n    end = time.process_time() + 0.2\n    while time.process_time() < end: pass";
    let tests =
        String::from_iter((0..30).map(|number| format!("    def test_{number}(self): work.work()\n")));
    let suite = "suite = { kind = 'unittest', path = 'suite', isolate = 'file' }";
    // The last is `landlock`, where a process has a limit of its own, and a user who cannot lift one.
    let space = Space::new()
        .config(&format!("time_limit = '500ms'\nreference = 'work.py'\n{suite}"))
        .file("work.py", "def work(): pass")
        .file("suite/test_work.py", format!("import unittest, work\nclass T(unittest.TestCase):\n{tests}"))
        .solution("work.py", slow)
        .under(*settings().last().unwrap());
    space.judge().gives(&[("work.py", "AC")]);
    judge_under(&space, "-t 2").gives(&[("work.py", "JE")]);
}

#[test]
fn a_program_starts_with_no_signal_blocked() {
    if !has(&["python3"]) {
        return;
    }
    let c = "#include <signal.h>
        int main(void) { sigset_t set; sigprocmask(SIG_BLOCK, 0, &set); return sigismember(&set, SIGCHLD); }";
    let python = "import signal\nexit(len(signal.pthread_sigmask(signal.SIG_BLOCK, [])))";
    for &setting in settings() {
        // Enough cases for a warm start.
        (0..4)
            .fold(Space::new().under(setting), |space, case| space.case(&case.to_string(), "", ""))
            .solution("mask.c", c)
            .solution("mask.py", python)
            .judge()
            .gives(&[("mask.c", "AC"), ("mask.py", "AC")]);
    }
}

/// Forks under a fast timer. No fork fails on an ordinary system.
const FORKS_UNDER_SIGNALS: &str = r#"
import os, signal
def failed_forks(forks=100, interrupts=True):
    signal.signal(signal.SIGALRM, lambda *_: None)
    signal.siginterrupt(signal.SIGALRM, interrupts)
    signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
    failed = 0
    while forks and failed < 3:
        forks -= 1
        try: os.waitpid(os.fork() or os._exit(0), 0)
        except InterruptedError: failed += 1
    signal.setitimer(signal.ITIMER_REAL, 0)
    return failed
"#;

#[test]
fn a_signal_never_fails_a_fork() {
    if !has(&["python3"]) {
        return;
    }
    let then = |rest: &str| format!("{FORKS_UNDER_SIGNALS}{rest}\n");
    for &setting in settings().iter().filter(|setting| !setting.demoted) {
        let space = |config: &str| Space::new().config(&format!("time_limit = 20\n{config}")).under(setting);
        // Enough cases for a warm start.
        let program = (0..4).fold(space(""), |space, case| space.case(&case.to_string(), "", "0\n"));
        program
            .solution("interrupted.py", then("print(failed_forks())"))
            .solution(
                "threaded.py",
                then("import threading\nthreading.Thread(target=int).start()\nprint(failed_forks())"),
            )
            .solution("restarted.py", then("print(failed_forks(10, interrupts=False))"))
            .solution(
                "wrong.py",
                "import os, sys\nos.system('true')\nsys.stderr.write('sh: 1: Cannot fork\\n')",
            )
            .judge()
            .gives(&[
                ("interrupted.py", "AC"),
                ("threaded.py", "AC"),
                ("restarted.py", "AC"),
                ("wrong.py", "WA"),
            ]);
        space("checker = { kind = 'kattis', path = 'check.py' }")
            .file("check.py", then("exit(43 if failed_forks() else 42)"))
            .case("1", "", "")
            .solution("cat", ECHO_SH)
            .judge()
            .cases_are("AC");
        let tests = "import unittest, work\nclass T(unittest.TestCase):
    def test_forks(self): self.assertEqual(work.failed_forks(), 0)
    def test_imports(self): self.assertTrue(work.failed_forks)\n";
        for isolate in ["test", "file"] {
            let suite = format!("suite = {{ kind = 'unittest', path = 'suite', isolate = '{isolate}' }}");
            space(&format!("reference = 'work.py'\n{suite}"))
                .file("work.py", "def failed_forks(): return 0")
                .file("suite/test_work.py", tests)
                .solution("work.py", FORKS_UNDER_SIGNALS)
                .judge()
                .cases_are("AC AC");
        }
    }
}

#[test]
fn one_languages_reads_are_hidden_from_the_next() {
    // The jail mounts what is below /tmp in another way.
    for place in ["/tmp", "/var/tmp"] {
        let library = tempfile::tempdir_in(place).unwrap();
        let file = library.path().join("x");
        fs::write(&file, "hello\n").unwrap();
        let language =
            |name: &str| format!("[languages.{name}]\nextensions = '{name}'\nrun = 'sh {{main}}'\n");
        let config = format!("{}{}reads = {file:?}", language("bb"), language("aa"));
        for &setting in settings().iter().filter(|setting| setting.level != "user") {
            let names = ["1.aa", "2.bb", "3.aa", "4.bb"];
            let add = |space: Space, name: &&str| space.solution(name, format!("cat {file:?} 2>&1 # {name}"));
            let space = names.iter().fold(Space::echo().config(&config), add).under(setting);
            fs::set_permissions(library.path(), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
            space.json(&["run", "-j1"]).gives(&[
                ("1.aa", "AC"),
                ("2.bb", "RE"),
                ("3.aa", "AC"),
                ("4.bb", "RE"),
            ]);
        }
    }
}

#[test]
fn a_workspace_path_that_is_not_utf8_is_refused() {
    let space = Space::echo().solution("cat", ECHO_SH);
    let odd = space.temporary().join(OsStr::from_bytes(b"x\xffy"));
    fs::rename(space.path(""), &odd).unwrap();
    Ran::from(space.command(&["run"]).current_dir(odd).output().unwrap()).exits(2).says("is not UTF-8");
}
