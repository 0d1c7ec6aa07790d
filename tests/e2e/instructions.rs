//! `judge run --instructions`.

use serde_json::Value;

use crate::browser::Browser;
use crate::harness::*;

/// Reads an order and a number, and prints `ok`.
const WORK: &str = r#"#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
long n;
void *touch(void *unused) {
    size_t page = getpagesize();
    volatile char *pages = mmap(0, n * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)pages, n * page, MADV_NOHUGEPAGE);
    for (long i = 0; i < n; i++) pages[i * page] = 1;
    return unused;
}
int main(void) {
    char order;
    pthread_t thread;
    if (scanf("%c %ld", &order, &n) != 2) return 1;
    if (order == 'l') for (volatile long i = 0; i < n; i++);
    if (order == 't') pthread_create(&thread, 0, touch, 0), pthread_join(thread, 0);
    if (order == 'f') fork() ? wait(0) : (touch(0), _exit(0), 0);
    puts(order == 'v' && getenv("LD_PRELOAD") ? "under valgrind" : "ok");
}
"#;

fn working(orders: &[&str]) -> Space {
    let case = |space: Space, (number, order): (usize, &&str)| space.case(&number.to_string(), order, "ok\n");
    orders.iter().enumerate().fold(Space::new().solution("work.c", WORK), case)
}

/// `judge run --instructions` on a machine with these `counters`; see `tests/programs/counters.c`.
fn command(space: &Space, counters: &str, more: &[&str]) -> std::process::Command {
    space.write("counters", std::fs::read(program("counters")).unwrap());
    let wrapper = space.path("counters");
    std::fs::set_permissions(&wrapper, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    space
        .command_through(&[wrapper.to_str().unwrap(), counters], &[&["run", "--instructions"], more].concat())
}

fn count(space: &Space, counters: &str, more: &[&str]) -> Ran {
    command(space, counters, more).output().unwrap().into()
}

fn instructions(ran: &Ran, case: usize) -> Option<u64> {
    ran.case(case)["instructions"].as_u64()
}

#[test]
fn three_percent_more_work_is_a_regression_in_every_report() {
    if !has(&["valgrind"]) {
        return;
    }
    let space = working(&["l 1000000"]);
    count(&space, "none", &["--report", "json=old.json"]).exits(0).says("counted with cachegrind");
    count(&space, "none", &["--baseline", "old.json"]).exits(0).says("+0.00%").says("No change");
    space.write("testdata/p/0.in", "l 1030000");
    let reports = ["json=new.json", "markdown=new.md", "junit=new.xml", "html=new.html"];
    let arguments = [vec!["--baseline", "old.json"], reports.map(|report| ["--report", report]).concat()];
    let ran = count(&space, "none", &arguments.concat()).exits(1).says("more instructions");
    let compared = space.json(&["compare", "old.json", "new.json"]).exits(1).document();
    let [old, new] =
        ["old", "new"].map(|side| compared["compared_counts"]["totals"][0][side].as_u64().unwrap());
    assert!(new > old && (new - old) % 30_000 == 0, "each turn of the loop is counted exactly: {old}, {new}");
    let shown = format!("{},{:03},{:03}", new / 1_000_000, new / 1000 % 1000, new % 1000);
    ran.says(&shown);
    space.run(&["compare", "new.json", "old.json"]).exits(0).says("fewer instructions").says(&shown);
    for file in ["new.md", "new.xml", "new.html"] {
        assert!(
            [&shown, "more instructions", "cachegrind"].iter().all(|part| space.read(file).contains(part)),
            "{file}"
        );
    }
    if has(&["chromium"]) {
        let mut page = Browser::open(&space.path("new.html"));
        assert_eq!(page.texts("#instructions td")[..2], ["p/work.c", &shown]);
        assert!(page.texts("#changes td").contains(&shown));
    }

    // Time is no longer asked, unless the methods differ or a run has no counts.
    let mut slow: Value = serde_json::from_str(&space.read("old.json")).unwrap();
    slow["results"][0]["cases"][0]["cpu_ms"] = 9000.into();
    space.write("slow.json", slow.to_string());
    space.run(&["compare", "old.json", "slow.json"]).exits(0);
    space.write("slow.json", space.read("slow.json").replace("cachegrind", "hardware"));
    space.run(&["compare", "old.json", "slow.json"]).exits(1).says("slower").says("not comparable");
    space.run(&["run", "--baseline", "slow.json"]).says("only the earlier run has counts");
}

#[test]
fn what_cannot_be_counted_has_a_reason_and_keeps_its_verdict() {
    if !has(&["valgrind"]) {
        return;
    }
    let space = working(&["l 1", "f 1", "v 1"]).solution("script", "#!/bin/sh\necho ok");
    let ran =
        count(&space, "none", &["--format", "json"]).exits(0).gives(&[("work.c", "AC"), ("script", "AC")]);
    let counted = |name| {
        Vec::from_iter(list(&ran.result(name)["cases"]).iter().map(|case| case.get("instructions").is_some()))
    };
    assert_eq!([counted("work.c"), counted("script")], [[true, false, false], [false; 3]]);
    ran.says("starts other processes").says("counted got WA").says("how steady");

    let space = working(&["l 1", ""]);
    let ran =
        count(&space, "none", &["--format", "json"]).exits(1).cases_are("AC RE").says("1 case (not passed)");
    assert!(instructions(&ran, 0).is_some() && instructions(&ran, 1).is_none());
}

#[test]
fn without_counters_or_valgrind_nothing_is_counted() {
    let space = Space::echo().solution("cat", ECHO_SH);
    let ran: Ran = command(&space, "none", &["--format", "json"])
        .env("PATH", space.temporary())
        .output()
        .unwrap()
        .into();
    let ran = ran.exits(0).cases_are("AC").says("apt install valgrind").says("not_counted");
    assert!(instructions(&ran, 0).is_none() && ran.document().get("count_method").is_none());
}

#[test]
fn python_calls_are_counted_and_shards_must_count_alike() {
    if !has(&["valgrind", "python3"]) {
        return;
    }
    let space = Space::new()
        .file("testdata/p/cases.toml", "[[case]]\ncall = 'total(1000)'\nreturns = '499500'\n")
        .solution("total.py", "def total(n):\n    return sum(range(n))\n");
    let ran =
        count(&space, "none", &["--shard", "1/2", "--format", "json", "--report", "json=1.json"]).exits(0);
    assert!(instructions(&ran, 0).is_some(), "{ran:?}");
    count(&space, "none", &["--shard", "2/2", "--report", "json=2.json"]).exits(0);
    assert_eq!(instructions(&space.json(&["merge", "1.json", "2.json"]).exits(0), 0), instructions(&ran, 0));
    space.write("2.json", space.read("2.json").replace("cachegrind", "hardware"));
    space.run(&["merge", "1.json", "2.json"]).exits(2).says("ways of counting");
}

#[test]
fn a_hardware_counter_follows_threads_and_children_and_nothing_else() {
    for &setting in settings() {
        let space = working(&["t 3000", "f 5000", "l 1"]).under(setting);
        let ran = count(&space, "faults", &["-j1", "--repeat", "2", "--format", "json"]);
        if ran.code == 77 && std::env::var_os("CI").is_none() {
            return eprintln!("skipped: perf_event_open is not allowed here");
        }
        let ran = ran.exits(0);
        assert_eq!(ran.document()["count_method"], "hardware", "{setting:?}");
        for (case, touched) in [3000, 5000, 0].into_iter().enumerate() {
            let faults = instructions(&ran, case).unwrap_or(0);
            assert!((touched + 1..touched + 150).contains(&faults), "{setting:?}: {ran:?}");
        }
    }
}
