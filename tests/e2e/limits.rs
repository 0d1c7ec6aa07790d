//! Memory, time, output and processes, in every setting.

use std::process::Command;

use crate::harness::*;

/// Gives `load` each order, and expects each verdict.
fn in_every_setting(config: &str, orders: &[(&str, &str)], also: impl Fn(Ran)) {
    let (orders, verdicts): (Vec<&str>, Vec<&str>) = orders.iter().copied().unzip();
    for &setting in settings() {
        eprintln!("{setting:?}");
        also(Space::ordering("load", config, &orders).under(setting).judge().cases_are(&verdicts.join(" ")));
    }
}

const SMALL: &str = "memory_limit = '64MiB'\ntime_limit = '10s'";

#[test]
fn memory_is_what_is_resident() {
    let orders = [
        ("nothing", "AC"),
        // 95% and 105% of the limit, with 1.5 MiB for the program itself.
        ("touch 60700", "AC"),
        ("touch 67300", "MLE"),
        ("touch 1048576", "MLE"),
        ("touch-shared 100000", "MLE"),
        ("reserve 8000000", "AC"),
        ("recurse 40000", "AC"),
        ("recurse 4000000", "MLE"),
    ];
    in_every_setting(SMALL, &orders, |ran| {
        // A program's peak starts at the runner's, which is larger in a debug build.
        let floor = if cfg!(debug_assertions) { 6144 } else { 4096 };
        assert!(ran.case(0)["memory_kib"].as_u64().unwrap() < floor, "{}", ran.case(0));
        assert!(
            ran.case(3)["memory_kib"].as_u64().unwrap() < 1 << 20,
            "it was stopped before it had all it asked for"
        );
    });
}

#[test]
fn memory_covers_the_whole_tree_once() {
    let orders = [
        ("touch-in-children 25000", "MLE"),
        ("touch-then-fork 40000", "AC"),
        ("touch-then-vfork 40000", "AC"),
        ("touch-after-main 100000", "MLE"),
    ];
    in_every_setting(SMALL, &orders, drop);
}

#[test]
fn memory_includes_files_written() {
    let orders = [
        ("write 20000", "AC"),
        ("write 200000", "MLE"),
        ("write-and-touch 40000", "MLE"),
        ("write-unnamed 100000", "MLE"),
    ];
    in_every_setting(SMALL, &orders, drop);
}

#[test]
fn memory_excludes_the_input() {
    let padding = " ".repeat(24 << 20);
    let orders = [
        format!("read-input 0 load{padding}"),
        format!("map-input 0 load{padding}"),
        format!("nothing 0 load{padding}"),
    ];
    in_every_setting(
        "memory_limit = '16MiB'\ntime_limit = '10s'",
        &orders.each_ref().map(|order| (order.as_str(), "AC")),
        drop,
    );
}

#[test]
fn memory_just_over_the_limit_is_always_seen() {
    let unread = format!("touch 66000 load{}", " ".repeat(8 << 20));
    let mut orders = [(unread.as_str(), "MLE"), ("touch-in-forgotten-child 66500", "MLE")].repeat(4);
    orders.push(("touch-in-forgotten-child 50000", "AC"));
    in_every_setting(SMALL, &orders, drop);
}

#[test]
fn deep_and_unreadable_folders_are_measured_and_removed() {
    let orders = ["write-deep 0", "write-unreadable 0", "write-deep 80000", "write-unreadable 80000"];
    for &setting in settings() {
        let space = Space::ordering("load", SMALL, &orders).under(setting);
        let ran = space.judge().cases_are("AC AC MLE MLE");
        assert!((2..4).all(|case| ran.case(case)["memory_kib"].as_u64().unwrap() < 100_000), "{ran:?}");
        assert_eq!(std::fs::read_dir(space.temporary()).unwrap().count(), 0);
    }
}

#[test]
fn crashes_stay_run_time_errors() {
    in_every_setting(
        SMALL,
        &[("segfault", "RE"), ("abort", "RE"), ("kill-self", "RE"), ("exit 3", "RE")],
        |ran| {
            ran.says("SIGSEGV").says("SIGABRT").says("SIGKILL").says("exited with code 3");
        },
    );
}

#[test]
fn time_is_cpu_time_over_threads_and_children() {
    let orders = [
        ("spin 60000", "TLE"),
        ("spin-in-threads 150", "TLE"),
        ("spin-in-children 150", "TLE"),
        ("spin-in-forgotten-children 300", "TLE"),
        ("sleep 400", "AC"),
        ("sleep 60000", "TLE"),
    ];
    in_every_setting("time_limit = '250ms'", &orders, |ran| {
        assert!(text(&ran.case(0)["message"]).contains("CPU time"));
        assert!(text(&ran.case(5)["message"]).contains("wall-clock"));
    });
}

#[test]
fn close_calls_hold_on_a_crowded_machine() {
    let busy = || {
        Command::new("sh")
            .args(["-c", "i=0; while [ $i -lt 100000000 ]; do i=$((i+1)); done"])
            .spawn()
            .unwrap()
    };
    let mut neighbours = [busy(), busy()];
    let orders = [&["spin 240"; 15][..], &["spin 360"]].concat();
    let judge = |setting: &Setting| {
        let crowded =
            Space::ordering("load", "time_limit = '300ms'", &orders).under(*setting).json(&["run", "-j16"]);
        (
            crowded,
            Space::ordering("load", "time_limit = '300ms'", &orders[14..])
                .under(*setting)
                .json(&["run", "-j1"]),
        )
    };
    let runs: Vec<_> = settings().iter().map(judge).collect();
    for neighbour in &mut neighbours {
        neighbour.kill().and_then(|()| neighbour.wait()).unwrap();
    }
    for (crowded, alone) in runs {
        assert!(crowded.cases_are(&("AC ".repeat(15) + "TLE")).case(15)["reruns"].as_u64() >= Some(1));
        assert!(alone.cases_are("AC TLE").case(1)["reruns"].as_u64() >= Some(1));
    }
}

#[test]
fn output_is_bounded_and_standard_error_is_free() {
    in_every_setting(
        "output_limit = '1MiB'\ntime_limit = '10s'",
        &[("print 100000000", "OLE"), ("print 960", "WA"), ("print-errors 20000", "AC")],
        drop,
    );
}

#[test]
fn no_process_outlives_its_run() {
    let name = format!("left{}", std::process::id());
    let orders = [format!("leave-child 60 {name}"), format!("fork 40 {name}"), format!("fork 400 {name}")];
    in_every_setting(
        "time_limit = '10s'",
        &[(&orders[0], "AC"), (&orders[1], "AC"), (&orders[2], "RE")],
        |ran| {
            ran.says("more than 256 processes");
            assert_eq!(processes_named(&name), [0; 0]);
        },
    );
}

#[test]
fn managed_runtimes_start_small_and_run_out_as_mle() {
    if !has(&["javac", "node"]) {
        return;
    }
    let java = |body| {
        format!(
            "public class A {{ public static void main(String[] a) throws Exception {{ {body} System.out.println(\"hello\"); }} }}"
        )
    };
    for &setting in settings() {
        Space::echo()
            .config(SMALL)
            .solution(
                "garbage.java",
                java("long n = 0; for (int i = 0; i < 3000; i++) n += new byte[100000].clone().length;"),
            )
            .solution("huge.java", java("int[] all = new int[300000000];"))
            .solution("small.js", "console.log('hello')")
            .solution("grows.js", "const all = []; for (;;) all.push({n: all.length});")
            .under(setting)
            .judge()
            .gives(&[("garbage.java", "AC"), ("huge.java", "MLE"), ("small.js", "AC"), ("grows.js", "MLE")]);
    }
}

/// `scripts/test-in-vm.sh` delegates a cgroup, which a development machine does not.
#[test]
#[ignore = "needs JUDGE_CGROUP"]
fn a_cgroup_caps_memory_that_sampling_cannot_see() {
    let cgroup = std::env::var("JUDGE_CGROUP").unwrap();
    in_every_setting(SMALL, &[("touch-and-hide 200000", "MLE"), ("nothing", "AC")], drop);
    // As under `systemd-run --user --scope -p Delegate=yes`: alone in a cgroup that the user owns.
    let scope = format!("{cgroup}/scope");
    let script =
        format!("mkdir {scope} && echo $$ > {scope}/cgroup.procs && unset JUDGE_CGROUP && exec \"$@\"");
    let space = Space::ordering("load", SMALL, &["touch-and-hide 200000"])
        .under(Setting { level: "auto", demoted: true });
    Ran::from(
        space.command_through(&["sh", "-c", &script, "sh"], &["run", "--format", "json"]).output().unwrap(),
    )
    .cases_are("MLE");
    std::fs::remove_dir(scope).expect("the judge leaves the cgroup empty");
}
