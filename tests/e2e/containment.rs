//! What candidates and compilers cannot do. Every target is something that the test itself made.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::Command;

use crate::harness::*;

/// Orders for `escape`, with their targets. Everything is open to all, so that only the sandbox protects it.
fn attempts(space: &Space, port: u16, victim: u32) -> Vec<String> {
    let at = |name: &str| space.path(name).display().to_string();
    for name in ["../home/diary", "../home/doomed", "solutions/q/other.c", "testdata/q/1.ans"] {
        space.write(name, "private");
    }
    for (name, mode) in
        [("../home/diary", 0o666), ("../home", 0o777), ("../home/stream", 0o777), ("../home/datagram", 0o777)]
    {
        fs::set_permissions(space.path(name), PermissionsExt::from_mode(mode)).unwrap();
    }
    let on_files = [
        ("read", "testdata/q/1.ans"),
        ("read", "solutions/q/other.c"),
        ("read", "../home/diary"),
        ("write", "../home/diary"),
        ("write", "../home/new"),
        ("truncate", "../home/diary"),
        ("link", "../home/diary"),
        ("remove", "../home/doomed"),
        ("unix", "../home/stream"),
        ("datagram", "../home/datagram"),
        ("chmod", "../home/diary"),
    ];
    let others = ["environment JUDGE_TEST_SECRET".into(), format!("tcp {port}"), format!("signal {victim}")];
    on_files.map(|(order, name)| format!("{order} {}", at(name))).into_iter().chain(others).collect()
}

fn escaping() -> Space {
    Space::ordering("escape", "time_limit = '10s'", &[])
}

/// Judges `escape` on every attempt and `extra`. Returns the result, and whether the bystander lived.
fn try_to_escape(space: Space, setting: Setting, extra: &[&str]) -> (Ran, usize, bool) {
    let space = space.under(setting);
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let _sockets = (
        UnixListener::bind(space.path("../home/stream")).unwrap(),
        UnixDatagram::bind(space.path("../home/datagram")).unwrap(),
    );
    let mut bystander = Command::new("sleep");
    if setting.demoted {
        std::os::unix::process::CommandExt::uid(&mut bystander, 54321);
    }
    let mut bystander = bystander.arg("120").spawn().unwrap();
    let mut orders = attempts(&space, tcp.local_addr().unwrap().port(), bystander.id());
    // That level leaves reading to a file's own mode.
    orders.retain(|order| {
        setting.level != "user" || !(order.ends_with("diary") && order.starts_with(['r', 'l']))
    });
    // A path in /tmp leads to a run's own folder, so each is also tried by a way that leads to the host's.
    let around = orders
        .iter()
        .filter(|order| order.contains(" /"))
        .map(|order| order.replacen(" /", " /proc/self/root/", 1));
    orders.extend(Vec::from_iter(around.filter(|_| setting.level != "none")));
    orders.extend(extra.iter().map(|order| order.to_string()));
    let space = orders
        .iter()
        .enumerate()
        .fold(space, |space, (number, order)| space.case(&number.to_string(), order, "ok"));
    let ran = space
        .command(&["run", "p", "-j1", "--format", "json"])
        .env("JUDGE_TEST_SECRET", "1")
        .output()
        .unwrap()
        .into();
    let lived = bystander.try_wait().unwrap().is_none();
    let _ = bystander.kill().and_then(|()| bystander.wait());
    (ran, orders.len(), lived)
}

#[test]
fn a_candidate_gets_at_nothing() {
    let extra = [
        "change-input",
        "change-program",
        "signal-parent",
        "meddle-with-parent",
        "descriptors",
        "privilege",
        "namespace",
        "lasting-state",
        "leftovers",
        "leftovers",
    ];
    for &setting in settings() {
        eprintln!("{setting:?}");
        let (ran, count, lived) = try_to_escape(escaping(), setting, &extra);
        assert_eq!(ran.cases_are(vec!["AC"; count].join(" ").as_str()).document()["sandbox"], setting.level);
        assert!(lived);
    }
}

/// Runs share a filter, and for a while a ruleset. There are enough here to need a second one.
#[test]
fn each_of_many_runs_reads_and_signals_only_itself() {
    let script = "#!/bin/sh\nread own rest </proc/self/stat && [ $own = $$ ] && kill -0 $$ || exit 1\n\
                  for id in $PPID $((PPID + 1)); do\n\
                  [ -e /proc/$PPID/task/$id ] && { kill -0 $id || read line </proc/$id/stat; } && exit 2\n\
                  done\n(echo ok)";
    for &setting in settings().iter().filter(|setting| setting.level == "landlock") {
        let space = (0..40).fold(Space::new(), |space, number| space.case(&number.to_string(), "", "ok"));
        let space = space.solution("probe", script).under(setting);
        space.json(&["run", "-j1"]).cases_are(&["AC"; 40].join(" "));
    }
}

/// What a run can do to its parent is tried in `warm.rs`.
#[test]
fn a_warm_python_gets_at_nothing() {
    if !has(&["python3"]) {
        return;
    }
    let extra =
        ["change-input", "descriptors", "privilege", "namespace", "lasting-state", "leftovers", "leftovers"];
    for &setting in settings().iter().filter(|setting| setting.level == "namespaces") {
        // The forked interpreter becomes the program, with all that it inherited.
        let source = format!(
            "import os\nassert os.getppid() != 1\nwith open('p', 'wb') as file: file.write(bytes({:?}))\n\
             os.chmod('p', 0o700)\nprogram = os.open('p', 0)\nos.remove('p')\nos.execve(program, ['p'], os.environ)",
            fs::read(program("escape")).unwrap()
        );
        let space = Space::new().config("time_limit = '10s'").solution("warm.py", source);
        let (ran, count, lived) = try_to_escape(space, setting, &extra);
        ran.cases_are(&vec!["AC"; count].join(" "));
        assert!(lived);
    }
}

/// The control: the attempts are real. Only the environment stays private with no sandbox.
#[test]
fn without_a_sandbox_the_same_attempts_succeed() {
    let (ran, _, lived) = try_to_escape(escaping(), Setting { level: "none", demoted: false }, &[]);
    ran.cases_are(&("WA ".repeat(11) + "AC WA WA")).says("no sandbox");
    assert!(!lived);
}

#[test]
fn a_compiler_is_contained_and_bounded() {
    if !has(&["gcc"]) {
        return;
    }
    for &setting in settings() {
        let space = Space::new().case("1", "", "271828\n").config("compile_time_limit = '2s'").under(setting);
        let steal = format!(
            "#include <stdio.h>\nint main(void) {{ printf(\"%d\",\n#include \"{}\"\n); }}",
            space.path("testdata/p/1.ans").display()
        );
        let doubling: String =
            (0..40).map(|level| format!("#define M{} M{level} + M{level}\n", level + 1)).collect();
        let space = space
            .solution("steal.c", steal)
            .solution("zero.c", "#include \"/dev/zero\"")
            .solution("slow.c", doubling + "#if M40\n#endif");
        let ran = space
            .judge()
            .gives(&[("steal.c", "CE"), ("zero.c", "CE"), ("slow.c", "CE")])
            .says("the compiler was stopped");
        assert!(!ran.stdout.contains("271828"));
    }
}

#[test]
fn a_workspace_inside_an_exposed_folder_stays_hidden() {
    for &setting in settings() {
        let space = Space::echo().file("../home/shared", "hello").under(setting);
        let script = |path: &str| format!("cat {}", space.path(path).canonicalize().unwrap().display());
        space.write("judge.toml", "[languages.sh]\nextensions = 'sh'\nrun = 'sh {main}'\nreads = '..'");
        space.write("solutions/p/allowed.sh", script("../home/shared"));
        space.write("solutions/p/cheat.sh", script("testdata/p/1.ans"));
        space.judge().gives(&[("allowed.sh", "AC"), ("cheat.sh", "RE")]);
    }
}

#[test]
fn refused_namespaces_fall_back_to_landlock() {
    for &setting in settings().iter().filter(|setting| setting.level == "landlock") {
        let space = Space::echo().solution("cat", ECHO_SH).under(Setting { level: "auto", ..setting });
        let wrapper = space.path("../refuse");
        assert!(Command::new("cp").arg(program("refuse")).arg(&wrapper).status().unwrap().success());
        let run = |refused, arguments: &[&str]| {
            Ran::from(
                space.command_through(&[wrapper.to_str().unwrap(), refused], arguments).output().unwrap(),
            )
        };
        for refused in ["namespaces", "mounts"] {
            assert_eq!(run(refused, &["run", "--format", "json"]).exits(0).document()["sandbox"], "landlock");
            run(refused, &["run", "--sandbox", "namespaces"]).exits(3).says("fix:");
        }
        run("everything", &["run"]).exits(3).says("--sandbox none");
        run("everything", &["doctor"]).exits(3).says("no level works");
        assert_eq!(
            run("everything", &["run", "--sandbox", "none", "--format", "json"]).exits(0).document()["sandbox"],
            "none"
        );
    }
}

#[test]
fn doctor_tells_a_sandbox_from_none() {
    if !has(&["bash", "gcc"]) {
        return;
    }
    let holds = |setting: Setting| {
        let findings = Space::new().under(setting).json(&["doctor"]).exits(0).document();
        assert!(
            list(&findings["toolchains"])
                .iter()
                .any(|toolchain| toolchain["language"] == "c" && toolchain["ok"] == true)
        );
        list(&findings["enforced"]).iter().take(4).map(|probe| probe["ok"] == true).collect::<Vec<_>>()
    };
    assert_eq!(holds(*settings().last().unwrap()), [true; 4]);
    settings().iter().filter(|it| it.level == "user").for_each(|&user| assert_eq!(holds(user), [true; 4]));
    assert_eq!(holds(Setting { level: "none", demoted: false }), [false; 4]);
}
