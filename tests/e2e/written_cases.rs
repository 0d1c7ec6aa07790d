//! `cases.toml`, and problems whose cases go through named files.

use crate::harness::*;

const CASES: &str = "testdata/p/cases.toml";

fn space(config: &str, cases: &str) -> Space {
    Space::new().config(config).file(CASES, cases)
}

fn script(body: &str) -> String {
    format!("#!/bin/bash\n{body}\n")
}

#[test]
fn a_case_checks_what_it_states_and_nothing_else() {
    let cases = r#"
        [[case]]
        args = ["-n", "two words"]
        stdout = "2 two words"
        [[case]]
        name = "pattern"
        args = "count"
        files = ["1.in"]
        matches = ['(?i)\b3 lines\b', '^done$']
        [[case]]
        args = "fail"
        exit = "nonzero"
        [[case]]
        args = "fail"
        stdin = "7\n"
        exit = 7
        [[case]]
        args = "copy"
        files = "1.in"
        output_files = { "made/out.txt" = "want.out" }
    "#;
    let right = r#"case $1 in -n) echo $# $2;; count) echo "$(wc -l <1.in) LINES"; echo done;;
        fail) read n; echo any; exit ${n:-3};; copy) echo noise; cp 1.in made/out.txt;; esac"#;
    for setting in settings() {
        let with = |body: &str| {
            let space = space("", cases).under(*setting).solution("s.sh", script(body));
            space.file("testdata/p/1.in", "\u{feff}a\r\nb\r\nc\r\n").file("testdata/p/want.out", "a\nb\nc\n")
        };
        with(right).judge().cases_are("AC AC AC AC AC");
        with("echo 13 lines; echo done").judge().cases_are("WA WA WA WA WA");
        with("exit 1").judge().cases_are("RE RE AC WA RE");
        with("kill -SEGV $$").judge().cases_are("RE RE RE RE RE");
    }
    let astray = space("", "[[case]]\nmatches = 'usage'").solution("s.sh", script("echo usage >&2"));
    astray.run(&["run"]).exits(1).says("went to standard error");
    let failed = space("", "[[case]]\nargs = ['a b']\nexit = 2").solution("s.sh", script("true"));
    failed.run(&["run"]).exits(1).says("exited with code 0, and 2 was expected").says("'a b'");
}

#[test]
fn an_output_file_must_be_a_regular_file_that_the_run_wrote() {
    let cases = "[[case]]\nfiles = ['in.txt']\noutput_files = { 'd/out.txt' = 'in.txt' }";
    for setting in settings() {
        let bodies = [
            ("right.sh", "cp in.txt d/out.txt", "AC"),
            ("link.sh", "ln -s ../in.txt d/out.txt", "WA"),
            ("hard.sh", "ln in.txt d/out.txt; true", "WA"),
            ("through.sh", "rmdir d; mkdir e; cp in.txt e/out.txt; ln -s e d", "WA"),
            ("pipe.sh", "mkfifo d/out.txt; true", "WA"),
            ("folder.sh", "mkdir d/out.txt", "WA"),
            ("large.sh", "{ cat in.txt; head -c 70000 /dev/zero | tr '\\0' ' '; } > d/out.txt", "OLE"),
            ("shipped", "", "WA"),
        ];
        let mut space =
            space("output_limit = '64KiB'", cases).under(*setting).file("testdata/p/in.txt", "hello\n");
        for (name, body, _) in &bodies[..7] {
            space = space.solution(name, script(body));
        }
        let space =
            space.solution("shipped/main.sh", "echo 'd/out.txt'").solution("shipped/d/out.txt", "hello\n");
        space.judge().gives(&bodies.map(|(name, _, verdict)| (name, verdict)));
    }
}

#[test]
fn named_files_take_the_place_of_input_and_output() {
    let space = Space::new()
        .config("input_file = 'e.in'\noutput_file = 'e.out'\nreference = 'model.sh'")
        .file("model.sh", script("cp e.in e.out"))
        .file("testdata/p/1.in", "hello\n")
        .file(CASES, "[[case]]\nname = 'more'\nstdin = 'again'")
        .solution("files.sh", script("cat e.in > e.out; echo debugging"))
        .solution("streams.sh", script("cat"))
        .solution("misnamed.sh", script("cp e.in E.out"));
    space.judge().gives(&[("files.sh", "AC"), ("streams.sh", "WA"), ("misnamed.sh", "WA")]);
    space.run(&["run"]).says("e.out was not written").says("it wrote E.out");
}

#[test]
fn a_case_without_a_result_asks_the_reference_and_is_judged_again_when_it_changes() {
    let space = space("reference = 'model.sh'", "[[case]]\nargs = ['x']\nfiles = ['f']")
        .file("testdata/p/f", "1\n")
        .file("model.sh", script("echo $1; cat f"))
        .solution("s.sh", script("echo x 1"));
    space.judge().cases_are("AC");
    space.write("testdata/p/f", "2\n");
    space.judge().cases_are("WA");
    for (model, said) in
        [("true", "prints nothing"), ("echo 1; touch made", "writes made"), ("exit 4", "`exit = 4`")]
    {
        space.write("model.sh", script(model));
        space.run(&["run"]).exits(2).says("cases.toml:1").says(said);
    }
    space.write(CASES, "[[case]]\nexit = 5");
    space.run(&["check"]).says("the reference fails this case: exited with code 4");
}

#[test]
fn a_mistake_names_its_line_and_the_fix() {
    for (case, said) in [
        ("stdin = '1'", "would check nothing"),
        ("matches = []", "would check nothing"),
        ("matches = ['.*']", "found in any output"),
        ("matches = ['f(x']", "unclosed group"),
        ("matches = [\"\\bx\"]", "single quotes"),
        ("matches = [\"\\d\"]", "single quotes"),
        ("stdot = '1'", "`stdout`"),
        ("stdout = ['1']", "in quotes"),
        ("exit = 256", "from 0 to 255"),
        ("output_files = { out.txt = 'cases.toml' }", "needs quotes"),
        ("output_files = { '../o' = 'cases.toml' }", "within the working folder"),
        ("output_files = { o = 'done' }", "there is no file"),
        ("exit = 0\nfiles = ['gone']", "there is no file"),
        ("exit = 0\nfiles = ['cases.toml']", "with its answers"),
        ("exit = 0\nname = '1'", "already a case"),
        ("exit = 0\nname = 'a/b'", "a group is a folder"),
    ] {
        let space =
            space("", &format!("[[case]]\nexit = 0\n[[case]]\n{case}\n")).solution("s.sh", script("true"));
        let ran = space.run(&["run"]).exits(2).says(said);
        assert!((3..=5).any(|line| ran.stderr.contains(&format!("cases.toml:{line}:"))), "{}", ran.stderr);
    }
    space("", "[case]\nexit = 0").run(&["run"]).exits(2).says("[[case]]");
}

#[test]
fn a_folder_is_its_cases_group_and_may_hide_them() {
    let space = space("[problems.p.groups.secret]\npoints = 70\nhidden = true", "[[case]]\nstdout = 1.50")
        .file("testdata/p/secret/cases.toml", "\u{feff}[[case]]\r\nargs = 'sesame'\r\nmatches = 'sesame'\r\n")
        .file("in/student/s.sh", "echo 1.50");
    space.run(&["grade", "in", "--layout", "folders", "--out", "out"]).exits(0);
    assert_eq!(columns(&space.read("out/gradebook.csv"), &["total"]), ["30"]);
    for entry in std::fs::read_dir(space.path("out/feedback")).unwrap() {
        assert!(!std::fs::read_to_string(entry.unwrap().path()).unwrap().contains("sesame"));
    }
}
