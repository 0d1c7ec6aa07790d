//! Bad configuration and bad test data are exit 2, with the place and the fix.

use crate::harness::*;

#[test]
fn errors_in_judge_toml_point_at_the_mistake() {
    let mistakes = [
        ("time_limt = '1s'", "judge.toml:2:1: unknown key `time_limt`; did you mean `time_limit`?"),
        ("time_limit = 'fast'", "judge.toml:2:14: `fast` is not a time"),
        ("memory_limit = 256", "needs a unit"),
        ("time_limit = “1s”", "curly quotes"),
        ("reference = 'builtin:dance'", "builtin:ddr and builtin:locker"),
        ("reference = 'nowhere.c'", "judge.toml:2:13: nowhere.c: No such file"),
        ("checker = { kind = 'flaot' }", "did you mean `float`?"),
        ("checker = { tolerance = 0.1 }", "needs kind = \"float\""),
        ("checker = { kind = 'testlib' }", "add path"),
        ("expect = { cat = 'WRONG' }", "not a verdict"),
        ("expect = { greedy.py = 'WA' }", "needs quotes"),
        ("groups = { large = { points = 5 } }", "has no cases"),
        ("[languages.pyton]\ntime_factor = 2", "did you mean `python`?"),
        ("[languages.c]\nrun = '{program}'", "unknown placeholder"),
    ];
    for (config, message) in mistakes {
        Space::echo().solution("cat", ECHO_SH).config(config).run(&["run"]).exits(2).says(message);
    }
    Space::echo().file("judge.toml", "schema = 2\nfuture = 1").run(&["run"]).exits(2).says("upgrade");
}

#[test]
fn bad_test_data_is_never_a_pass() {
    let ddr = || Space::new().config("reference = 'builtin:ddr'").solution("nine", "#!/bin/sh\necho 9");
    ddr()
        .case("a", "1 2 2 4 0", "9")
        .run(&["run"])
        .exits(2)
        .says("testdata/p/a.ans: disagrees with the reference");
    ddr().case("a", "1\n7 0", "9").run(&["run"]).exits(2).says("testdata/p/a.in: invalid input: line 2");
    ddr().run(&["run"]).exits(2).says("has no cases");
    let plain = || Space::echo().solution("cat", ECHO_SH);
    plain().file("testdata/p/2.in", "").run(&["run"]).exits(2).says("2.in: no answer");
    plain().file("testdata/p/2/expected.txt", "").run(&["run"]).exits(2).says("has no input");
    plain().file("testdata/p/1.out", "").run(&["run"]).exits(2).says("the same case");
    plain()
        .file("testdata/p/2.in", "")
        .file("crash", "#!/bin/sh\nexit 5")
        .config("reference = 'crash'")
        .run(&["run"])
        .exits(2)
        .says("exited with code 5");
    plain().run(&["run", "--case", "nope"]).exits(2).says("no case matches");
    plain().run(&["run", "q"]).exits(2).says("no problem `q`");
    Space::echo().run(&["run"]).exits(2).says("no solutions");
    Space::new().run(&["run"]).exits(2).says("judge init");
}

#[test]
fn files_saved_on_windows_read_as_plain_text() {
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let space = Space::new()
        .file("judge.toml", utf16("[problems.p]\r\nchecker = { kind = 'exact' }\r\n"))
        .file("testdata/p/a/Input.txt", utf16("é 1\r\n2\r\n"))
        .file("testdata/p/a/expected.txt", "é 1\n2\n")
        .case("b", "é 1\n2\n", "\u{feff}é 1\r\n2\r\n")
        .solution("cat", ECHO_SH);
    space.judge().cases_are("AC AC");
    assert_eq!(space.read("testdata/p/b.ans"), "\u{feff}é 1\r\n2\r\n");
    space.config("raw = true\nchecker = { kind = 'exact' }").judge().cases_are("WA WA");
}
