//! Reading many failures, cutting one down, and accepting those that are known.

use std::process::Stdio;

use crate::browser::Browser;
use crate::harness::*;

/// Of 30 cases, 8 are wrong and 2 crash.
fn failing() -> Space {
    let tool = "#!/bin/sh\nread n; case $n in 1[0-7]) echo first;; 2[89]) echo \"no room for $n\" >&2; exit 9;; esac; seq $n 30";
    let space = Space::new()
        .config("reference = 'command:seq'\ncommands.seq = \"sh -c 'read n; echo counting >&2; seq $n 30'\"");
    (1..=30).for_each(|number| space.write(&format!("testdata/p/all/file {number}"), format!("{number}\n")));
    space.solution("tool", tool).file(
        "testdata/p/cases.toml",
        "[[case]]\neach = 'all/*'\nstdin_file = '{file}'\nlike_reference = true",
    )
}

#[test]
fn every_failure_is_named_under_its_cause_and_known_ones_stand_apart() {
    let space = failing();
    let ran = space.run(&["run"]).exits(1).says("2 cases fail in this way: all/file 28, all/file 29");
    assert!(ran.stdout.find("8 cases fail").unwrap() < ran.stdout.find("2 cases fail").unwrap(), "{ran:?}");
    ran.says("| +first\n  |  10\n  |  11\n  hint");

    let known =
        "known_failures.tool = [\n  'all/file 2[89]', # crashes\n  'all/file 1', # fixed\n  'gone',\n]\n";
    space.write("judge.toml", space.read("judge.toml") + known);
    space.run(&["bless", "--known-failures"]).exits(0);
    let config = space.read("judge.toml");
    assert!(config.contains("'all/file 2[89]', # crashes") && !config.contains("# fixed"), "{config}");
    assert!(
        !config.contains("gone") && !config.contains("file 28") && config.contains("file 17"),
        "{config}"
    );
    space.run(&["run"]).exits(0).says("10 known failures: all/file 10,");
    space.run(&["bless", "--known-failures"]).exits(0).says("Changed 0");
}

#[test]
fn ctrl_c_shows_what_had_failed() {
    let tool = "#!/bin/sh\nread n; [ $n = 2 ] && ln -s /bin/sleep waits-for-ctrl-c && ./waits-for-ctrl-c 60; echo 404";
    let space = Space::new()
        .config("time_limit = 60")
        .case("1", "1\n", "1")
        .case("2", "2\n", "2")
        .solution("tool", tool);
    let judge = space.command(&["run", "-j1"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the second case", || !processes_named("waits-for-ctrl-").is_empty());
    signal(judge.id(), rustix::process::Signal::INT);
    Ran::from(judge.wait_with_output().unwrap()).exits(130).says("WA on 1").says("404");
}

#[test]
fn on_a_terminal_tables_fit_and_the_bar_counts_failures() {
    let space = failing().solution(&"long name ".repeat(9), "#!/bin/sh\nsleep 0.05; read n; seq $n 29");
    let script = "import os, pty, sys\nsys.exit(pty.spawn(['sh', '-c', 'stty cols 90 rows 40; exec \"$@\"', 'sh', *sys.argv[1:]]) >> 8)";
    let mut command = space.command_through(&["python3", "-c", script], &["run", "--color", "never"]);
    let ran = Ran::from(command.env("TERM", "xterm").output().unwrap()).exits(1).says(" failed  ");
    let table = ran.stdout.split_once("p: 30 cases").unwrap().1;
    assert!(table.lines().all(|line| line.trim_end().chars().count() <= 90), "{table}");
}

#[test]
fn a_megabyte_shrinks_to_its_one_bad_line() {
    let big =
        String::from_iter((0..50_000).map(|n| {
            if n == 31_337 { "a bad line here\n".into() } else { format!("an ordinary line {n}\n") }
        }));
    let space = Space::new().config(
        "reference = 'command:cat'\ncommands = { cat = 'cat', drops = 'sed /bad/d', dies = 'sed /bad/q5' }",
    );
    let space = space.file("testdata/p/all/big", &big).file("new", &big).file("fine", "x\n");
    let space = space
        .file("testdata/p/cases.toml", "[[case]]\neach = 'all/*'\nargs = '{file}'\nlike_reference = true");
    for (file, solution) in [("testdata/p/all/big", "drops"), ("new", "dies")] {
        let found = space.json(&["shrink", file, "-s", solution]).exits(1).document();
        assert!(found["input"] == "a bad line here\n" && found["runs"].as_u64().unwrap() < 100, "{found}");
    }
    space.run(&["shrink", "new", "-s", "drops", "--out", "small"]).exits(1);
    assert_eq!((space.read("small").as_str(), space.read("new")), ("a bad line here\n", big));
    space.run(&["shrink", "fine", "-s", "drops"]).exits(0).says("nothing to shrink");
    let space = Space::echo().solution("mute", "#!/bin/sh\n");
    space.run(&["shrink", "testdata/p/1.in", "-s", "mute"]).exits(2).says("without a reference");
}

#[test]
fn bisect_skips_only_what_cannot_be_judged() {
    for (source, code) in [(ECHO_C, 0), ("int main(void) {}", 1), ("int main(", 125)] {
        Space::echo().solution("a.c", source).run(&["run", "--bisect"]).exits(code);
    }
    Space::echo().config("commands.a = './unbuilt'").run(&["run", "--bisect"]).exits(125);
}

#[test]
fn what_was_not_selected_is_not_gone() {
    let space = Space::echo().case("2", "x", "x").solution("a", ECHO_SH).solution("b", ECHO_SH);
    space.run(&["run", "--report", "json=old.json"]).exits(0);
    space.run(&["run", "-s", "a", "--case", "2", "--report", "json=new.json"]).exits(0);
    space.run(&["compare", "old.json", "new.json"]).exits(0).says("No change");
    std::fs::remove_file(space.path("solutions/p/b")).unwrap();
    space.run(&["run", "p", "--baseline", "old.json"]).says("gone");
}

#[test]
fn samples_are_found_under_other_tools_names() {
    for names in [
        ["tests/01", "tests/01.a"],
        ["a_input0.txt", "a_output0.txt"],
        ["in/x.txt", "out/x.txt"],
        ["test/in/1.in", "test/out/1.out"],
    ] {
        let space = Space::new().file("a.py", "print(input())").file("b_input0.txt", "of another problem");
        space.file(names[0], "7").file(names[1], "7").json(&["run", "a.py"]).cases_are("AC");
    }
    let space = Space::new().file("a.py", "print(input())").file("mine.in", "777");
    space.run(&["run", "a.py"]).exits(2).says("| 777").says("no input has an answer");
    space.run(&["debug", "a.py"]).exits(0).says("777");
    let polygon = Space::new().file("a.py", "print(input())").file("tests/01", "7").file("tests/01.a", "7");
    let polygon = polygon.file("tests/02", "888");
    polygon.run(&["run", "a.py"]).exits(0).says("| 888");
    polygon.file("samples/1.in", "1").run(&["run", "a.py"]).exits(2).says("both hold cases");
}

#[test]
fn the_page_finds_a_case_and_says_how_to_repeat_it() {
    if !has(&["chromium"]) {
        return;
    }
    let space = failing();
    space.run(&["run", "-s", "seq", "--report", "json=old.json"]).exits(0);
    space.run(&["run", "-s", "tool", "--baseline", "old.json", "--report", "html=page.html"]).exits(1);
    let mut page = Browser::open(&space.path("page.html"));
    page.shows(".cases label", "10 of 30 cases");
    page.focus("input[type=search]");
    page.type_text("file 28");
    assert_eq!(page.texts(".cases .link"), ["all/file 28"]);
    page.click(".cases .link", "28");
    page.reload();
    page.shows("dialog details[open]", "judge debug p --solution solutions/p/tool --case 'all/file 28'");
    page.shows("dialog details[open]", "The reference is command:seq");
    page.shows("dialog details[open]", "counting");
    page.close_dialog();
    page.click("#changes .link", "all/file 12");
    page.shows("dialog details[open]", "first");

    space.write("gen.sh", "#!/bin/sh\necho $2");
    let long = "a-name-that-goes-on-and-on-".repeat(4);
    space.write(&long, "#!/bin/sh\nread n; [ $n -gt 500 ] && while :; do :; done; seq $n 30");
    let scale =
        ["scale", "p", "-s", &long, "--generator", "gen.sh", "--max-size", "2000", "--time-limit", "0.2"];
    space.run(&[&scale[..], &["--report", "html=scale.html"]].concat()).exits(0);
    page.resize(375, 700);
    page.visit(&space.path("scale.html"), "");
    page.shows("#scaling tbody", "TLE at");
    page.holds("document.querySelector('.killed') !== null && document.documentElement.scrollWidth <= 375");
    page.holds("[...document.querySelectorAll('#scaling .tick')].every(tick => tick.getBoundingClientRect().height >= 10)");
    assert!(page.troubles().is_empty(), "{:?}", page.troubles());
}

#[test]
fn a_difference_shows_blanks_that_count_and_counts_the_rest() {
    let space = Space::new().config("checker = { kind = 'exact' }").solution("cat", ECHO_SH);
    let ran = space
        .case("1", "a \nb\n", "a\nb\n")
        .case("2", "a", "a\n")
        .case("3", "x\nb\nc\nd\ny\nf\nz\n", "a\nb\nc\nd\ne\nf\ng\n")
        .judge();
    let diffs = ["-a⏎\n+a·⏎\n b\n", "-a⏎\n+a\n", "-a\n+x\n b\n c\n … and 2 more lines with a difference\n"];
    assert_eq!([0, 1, 2].map(|case| ran.case(case)["detail"]["diff"].clone()), diffs);
}
