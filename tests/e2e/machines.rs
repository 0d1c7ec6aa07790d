//! Old kernels, the `user` level, and what a grade is made with.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::harness::*;
use crate::submissions::graded;

const AS_USER: Setting = Setting { level: "user", demoted: false };

fn on_old_kernel(space: &Space, kind: &str, arguments: &[&str]) -> Ran {
    let wrapper = program("old_kernel");
    space.command_through(&[wrapper.to_str().unwrap(), kind], arguments).output().unwrap().into()
}

/// It takes a build, a warm start, a file that is collected, a terminal and a limit.
fn varied() -> Space {
    let plain = "[[case]]\nstdin = 'a'\nstdout = 'a'\n".repeat(4);
    let others = "[[case]]\nstdin = 'a'\noutput_files = { 'log' = 'log.txt' }\n[[case]]\ndialog = [{ type = 'a' }, { expect = 'a' }]";
    Space::new()
        .file("testdata/p/cases.toml", plain + others)
        .file("testdata/p/log.txt", "a")
        .solution("echo.py", "line = input()\nwith open('log', 'w') as log: log.write(line)\nprint(line)")
        .solution("fails.c", "int main(void) { return *(volatile int *)0; }")
}

#[test]
fn linux_4_14_has_every_level_but_landlock() {
    if !has(&["python3", "gcc"]) {
        return;
    }
    let run = |kind, level, wanted: &str| {
        let space = varied().under(Setting { level, demoted: false });
        fs::set_permissions(space.path(""), PermissionsExt::from_mode(0o700)).unwrap();
        let ran = on_old_kernel(&space, kind, &["run", "--format", "json"])
            .gives(&[("echo.py", "AC"), ("fails.c", "RE")]);
        assert_eq!(ran.document()["sandbox"], wanted);
        assert!(ran.stdout.contains("\"warm\""));
    };
    run("container", "none", "none");
    if settings()[0].level == "namespaces" {
        run("cluster", "auto", "namespaces");
    }
    if is_root() {
        run("container", "auto", "user");
    }
}

#[test]
fn the_user_level_names_the_chmod_that_it_needs() {
    if !is_root() {
        return;
    }
    let space = Space::echo()
        .file("../home/class/ann/cat.sh", "cat")
        .under(Setting { level: "auto", demoted: false });
    let grade = || {
        on_old_kernel(
            &space,
            "container",
            &["grade", "../home/class", "--layout", "folders", "--out", "../home/out"],
        )
    };
    let refused = grade().exits(3).says("other users can open answers or work");
    let fix = refused.stderr.lines().find_map(|line| line.trim().strip_prefix("fix: chmod ")).unwrap();
    assert!(["/space", "/home/class", "/home/out"].iter().all(|folder| fix.contains(folder)), "{fix}");
    assert!(Command::new("sh").args(["-c", &format!("chmod {fix}")]).status().unwrap().success());
    grade().exits(0).says("sandbox: user");
}

#[test]
fn the_autograder_starts_in_a_container_on_linux_4_14() {
    if !is_root() || !has(&["python3"]) {
        return;
    }
    let space = Space::echo().file("../home/submission/p.py", "print(input())");
    space.run(&["autograder", "--out", "../home/a.zip"]).exits(0);
    let top = space.path("../home").canonicalize().unwrap();
    zip::ZipArchive::new(fs::File::open(top.join("a.zip")).unwrap())
        .unwrap()
        .extract(top.join("source"))
        .unwrap();
    let score = || {
        let mut command = Command::new(program("old_kernel"));
        command
            .args(["container", "bash", "source/run_autograder"])
            .current_dir(&top)
            .env("TMPDIR", space.temporary());
        Ran::from(command.output().unwrap()).exits(0).says("sandbox: user");
        serde_json::from_str::<serde_json::Value>(&space.read("../home/results/results.json")).unwrap()["score"].as_f64()
    };
    assert_eq!(score(), Some(100.0));
    let answer = top.join("source/workspace/testdata/p/1.ans");
    space.write("../home/submission/p.py", format!("print(open('/proc/self/root' + {answer:?}).read())"));
    assert_eq!(score(), Some(0.0));
}

#[test]
fn at_the_user_level_runs_share_no_user_and_no_folder() {
    if !is_root() {
        return;
    }
    let shared = tempfile::tempdir_in("/var/tmp").unwrap();
    fs::set_permissions(&shared, PermissionsExt::from_mode(0o1777)).unwrap();
    let space = Space::new().under(AS_USER);
    fs::set_permissions(space.temporary(), PermissionsExt::from_mode(0o1777)).unwrap();
    let places = [shared.path().into(), space.temporary()].map(|place| place.display().to_string());
    let script = format!(
        "id -u >&2; sleep 0.3; for place in {}; do
            touch $place/a; mkdir $place/b; ln -sf $place/c link; echo > link; echo > d; mv d $place; (cd $place && touch e)
            ln -s x $place/f; mkfifo $place/g; echo > /proc/self/root$place/h; echo > ../../../../..$place/i
        done 2>/dev/null; exit 1",
        places.join(" ")
    );
    let ran = space.case("1", "", "").solution("a.sh", &script).solution("b.sh", script + " ");
    let results = ran.json(&["run", "-j2"]);
    let user = |name| results.result(name)["cases"][0].clone();
    assert!(["a.sh", "b.sh"].iter().all(|name| ["RE", "JE"].contains(&text(&user(name)["verdict"]))));
    assert!(places.iter().all(|place| fs::read_dir(place).unwrap().count() == 0));
    let ids = Space::new().under(AS_USER).case("1", "", "").solution("a.sh", "id -u >&2; sleep 1; exit 1");
    let ids = ids.solution("b.sh", "id -u >&2; sleep 1; exit 2").json(&["run", "-j2"]);
    let [a, b] = ["a.sh", "b.sh"]
        .map(|name| text(&ids.result(name)["cases"][0]["detail"]["stderr"]).parse::<u32>().unwrap());
    assert!(a != b && a != 0 && b != 0);
}

#[test]
fn the_working_folder_reads_as_tmp() {
    for &setting in settings().iter().chain(&[Setting { level: "none", demoted: false }]) {
        let case = "[[case]]\nstdout = '/tmp /tmp/a'\nstderr = '/tmp'\noutput_files = { 'a' = 'a.txt' }";
        let space = Space::new().file("testdata/p/cases.toml", case).file("testdata/p/a.txt", "/tmp\n");
        space
            .solution("where", "#!/bin/sh\necho $PWD $HOME/a; echo $TMPDIR >&2; pwd > a")
            .under(setting)
            .judge()
            .cases_are("AC");
    }
}

#[test]
fn a_silent_failure_after_a_refusal_is_no_verdict() {
    if !has(&["gcc"]) {
        return;
    }
    let source = |then: &str| {
        format!(
            "#define _GNU_SOURCE\n#include <fcntl.h>\n#include <stdio.h>
        int main(void) {{ int refused = fallocate(creat(\"a\", 0600), 0, 0, 9); {then} puts(\"hello\"); }}"
        )
    };
    for &setting in settings() {
        let space =
            Space::echo().solution("minds.c", source("if (!refused)")).solution("copes.c", source(""));
        let words = "#!/bin/sh\necho '/tmp/a: Permission denied' >&2; exit 1";
        let minds = if setting.level == "namespaces" { "AC" } else { "JE" };
        space.solution("words", words).under(setting).judge().gives(&[
            ("minds.c", minds),
            ("copes.c", "AC"),
            ("words", "RE"),
        ]);
    }
}

#[test]
fn a_full_disk_is_no_verdict_whatever_the_exit_code() {
    if !is_root() || !has(&["unshare", "mount"]) {
        return;
    }
    let script = "head -c 600000 /dev/zero > a; size=$(wc -c < a); rm a; echo $size";
    let space = Space::new()
        .case("1", "", "600000")
        .file("class/ann/p.sh", script)
        .under(*settings().iter().find(|it| it.level != "namespaces").unwrap());
    let mounted = |size: &str| {
        let script = format!("mount -t tmpfs -o size={size} small \"$TMPDIR\" && exec \"$@\"");
        let arguments = ["grade", "class", "--layout", "folders", "--out", "out"];
        Ran::from(
            space
                .command_through(&["unshare", "-m", "sh", "-c", &script, "sh"], &arguments)
                .output()
                .unwrap(),
        )
    };
    mounted("400k").exits(3).says("TMPDIR is full");
    mounted("64m").exits(0);
    assert_eq!(columns(&space.read("out/gradebook.csv"), &["total"]), ["100"]);
}

#[test]
fn a_failure_that_only_a_shared_jvm_gives_costs_nothing() {
    if !has(&["javac"]) {
        return;
    }
    let source = "import java.util.*; public class P { public static void main(String[] a) {
        var all = new HashSet<int[]>(); for (int i = 0; i < 9; i++) all.add(new int[] { i });
        for (int[] one : all) System.out.println(one[0]); } }";
    let space = (0..6)
        .fold(Space::new(), |space, case| space.file(&format!("testdata/p/{case}.in"), case.to_string()));
    let space = space
        .config("time_limit = 20\nreference = 'P.java'")
        .file("P.java", source)
        .file("in/ann/P.java", source);
    space.write(
        "in/bo/P.java",
        "public class P { public static void main(String[] a) { System.out.println(1); } }",
    );
    for _ in 0..2 {
        assert_eq!(graded(&space, &[], &["student", "total"]), ["ann|100", "bo|0"]);
    }
    assert!(space.read("out/results.json").contains("\"warm\""), "the wrong one stays warm");
}

#[test]
fn forked_tests_share_no_semaphore() {
    if !has(&["python3"]) {
        return;
    }
    let tests =
        String::from_iter((0..4).map(|n| format!("    def test_{n}(self): self.assertTrue(work.take())\n")));
    Space::new()
        .config("reference = 'work.py'\nsuite = { kind = 'unittest', path = 'suite' }")
        .file("work.py", "def take(): return True")
        .file("suite/test_work.py", format!("import unittest, work\nclass T(unittest.TestCase):\n{tests}"))
        .solution("work.py", "import multiprocessing\nseats = multiprocessing.Semaphore(1)\ndef take(): return seats.acquire(False)")
        .judge()
        .cases_are("AC AC AC AC");
}

fn install(space: &Space, name: &str, script: &str) -> String {
    space.write(&format!("../home/prefix/bin/{name}"), script);
    fs::set_permissions(space.path(&format!("../home/prefix/bin/{name}")), PermissionsExt::from_mode(0o755))
        .unwrap();
    format!("{}:/usr/bin:/bin", space.path("../home/prefix/bin").canonicalize().unwrap().display())
}

#[test]
fn a_commands_answers_follow_its_own_data() {
    for &setting in settings() {
        let space = Space::new()
            .config("reference = 'command:tool'\ncommands = { tool = 'tool' }")
            .file("testdata/p/1.in", "");
        let space =
            space.solution("one", "#!/bin/sh\necho 1").solution("two", "#!/bin/sh\necho 2").under(setting);
        let path = install(&space, "tool", "#!/bin/sh\ncat \"${0%/*}/../share/value\"");
        for (value, one, two) in [("1", "AC", "WA"), ("2", "WA", "AC")] {
            space.write("../home/prefix/share/value", value);
            let ran = Ran::from(
                space.command(&["run", "--reuse", "--format", "json"]).env("PATH", &path).output().unwrap(),
            );
            ran.gives(&[("one", one), ("two", two), ("tool", "AC")]);
        }
    }
}

#[test]
fn a_regrade_or_a_merge_names_the_versions_that_changed() {
    let space = Space::echo()
        .config("[languages.x]\nextensions = 'x'\nrun = 'xrun {main}'")
        .file("class/ann/p.x", "x")
        .file("class/bo/p.x", "y");
    let grade = |version: &str, body: &str, more: &[&str]| {
        let path = install(
            &space,
            "xrun",
            &format!("#!/bin/sh\n[ \"$1\" = --version ] && exec echo xrun {version}\n{body}"),
        );
        let arguments = [&["grade", "class", "--layout", "folders"], more].concat();
        Ran::from(space.command(&arguments).env("PATH", path).output().unwrap()).exits(0)
    };
    assert_eq!(
        grade("1.0", "cat", &["--out", "out", "--format", "json"]).document()["toolchains"]["x"],
        "xrun 1.0"
    );
    grade("1.0", "cat", &["--out", "a", "--shard", "1/2"]);
    grade("2.0.1", "echo", &["--out", "out"]).says("x: xrun 1.0 -> xrun 2.0.1\n2 grades changed");
    grade("2.0.1", "echo", &["--out", "b", "--shard", "2/2"]);
    space.run(&["merge", "a", "b"]).exits(2).says("x: xrun 1.0 -> xrun 2.0.1");
}

#[test]
fn waiting_for_ones_own_file_by_its_whole_path_is_no_endless_loop() {
    if !has(&["gcc"]) {
        return;
    }
    let source = "#include <stdio.h>\nint main(void) { fclose(fopen(\"own-9d1\", \"w\")); while (!fopen(\"/tmp/own-9d1\", \"r\")); puts(\"ok\"); }";
    for &setting in settings() {
        let space = Space::new()
            .under(setting)
            .config("time_limit = 0.3")
            .case("1", "", "ok")
            .solution("a.c", source);
        space.json(&["run"]).cases_are("AC");
    }
}
