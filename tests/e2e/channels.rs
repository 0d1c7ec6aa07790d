//! What every way of judging has in common: binary files, hidden files, and cases with no answer.

use crate::harness::{ECHO_SH, Space, has, settings};

/// Its pixels are a line end from Windows and two kinds of space.
const IMAGE: &[u8] = b"P5\n4 1\n255\n\r\n\t ";

#[test]
fn an_image_is_given_and_compared_byte_for_byte_on_every_channel() {
    let cases = [
        "files = 'a.pgm'\nargs = 'a.pgm /dev/stdout'\nstdout_file = 'a.pgm'",
        "stdin_file = 'a.pgm'\nstdout_file = 'a.pgm'",
        "files = 'a.pgm'\nargs = 'a.pgm b.pgm'\noutput_files = { 'b.pgm' = 'a.pgm' }",
        "files = 'a.pgm'\nargs = 'a.pgm b.pgm'\nlike_reference = true",
        "stdin_file = 'a.pgm'",
    ];
    let filter =
        |command: &str| format!("#!/bin/sh\nif [ $# = 0 ]; then {command}; else {command} < $1 > $2; fi\n");
    let space = Space::new()
        .config("reference = 'solutions/p/copy'")
        .file("testdata/p/a.pgm", IMAGE)
        .file("testdata/p/plain.in", IMAGE)
        .file("testdata/p/plain.ans", IMAGE)
        .file("testdata/p/cases.toml", cases.map(|keys| format!("[[case]]\n{keys}\n")).concat())
        .solution("copy", filter("cat"))
        .solution("darker", filter("tr '\\t' '\\v'"));
    let ran = space.judge().gives(&[("copy", "AC"), ("darker", "WA")]);
    for case in ran.result("darker")["cases"].as_array().unwrap() {
        assert!(case["message"].as_str().unwrap().ends_with("byte 14: expected 0x09, got 0x0b"), "{case}");
    }
}

#[test]
fn a_call_gets_its_text_files_as_a_program_does() {
    if has(&["python3"]) {
        Space::new()
            .file("testdata/p/a.txt", "\u{feff}a\r\n")
            .file("testdata/p/a.pgm", IMAGE)
            .file(
                "testdata/p/cases.toml",
                "[[case]]\ncall = 'sizes()'\nfiles = ['a.txt', 'a.pgm']\nreturns = '[2, 15]'",
            )
            .solution(
                "s.py",
                "import os\ndef sizes(): return [os.path.getsize(name) for name in ('a.txt', 'a.pgm')]",
            )
            .judge()
            .gives(&[("s.py", "AC")]);
    }
}

#[test]
fn hidden_files_count_but_for_what_a_runtime_leaves() {
    let write = "mkdir -p .config/todo; echo 1 > .config/todo/list";
    let script = |lines: &str| format!("#!/bin/sh\n{lines}; echo done\n");
    let space = Space::new()
        .config("reference = 'solutions/p/right'")
        .file("testdata/p/cases.toml", "[[case]]\nlike_reference = true")
        .solution("right", script(write))
        .solution("runtime", script(&format!("{write}; mkdir __pycache__; : > __pycache__/a.pyc")))
        .solution("lazy", script(":"))
        .solution("litter", script(&format!("{write}; : > .lock")));
    space.judge().gives(&[("right", "AC"), ("runtime", "AC"), ("lazy", "WA"), ("litter", "WA")]);
    space.write("testdata/p/cases.toml", "[[case]]\nstdin = ''");
    space.run(&["run"]).exits(2).says("writes .config/todo/list, which this case would not check");
}

#[test]
fn a_checker_needs_an_answer_only_if_it_reads_one() {
    for &setting in settings() {
        let space = Space::new()
            .under(setting)
            .config("checker = { kind = 'testlib', path = 'check' }\ngenerator = 'gen'")
            .file("gen", "#!/bin/sh\necho $1\n")
            .file("check", "#!/bin/sh\nexec 3< $3; cmp -s $1 $2\n")
            .file("testdata/p/1.in", "5\n")
            .file("testdata/p/cases.toml", "[[case]]\nname = 'written'\nstdin = '6'")
            .solution("cat", ECHO_SH)
            .solution("five", "#!/bin/sh\necho 5\n");
        space.judge().gives(&[("cat", "AC"), ("five", "WA")]);
        space.run(&["stress", "p", "-s", "cat", "--runs", "5"]).exits(0);
        space.run(&["stress", "p", "-s", "five", "--runs", "5", "--save"]).exits(1).says("WA");
        space.run(&["bless", "-s", "cat"]).exits(0).says("Changed 0");
        space.write("check", "#!/bin/sh\n[ \"$(cat $2)\" = \"$(cat $3)\" ]\n");
        space.run(&["run"]).exits(2).says("no answer, and check reads one");
        space.run(&["stress", "p", "-s", "cat", "--runs", "5"]).exits(2).says("--reference");
        space.run(&["bless", "-s", "cat"]).exits(0).says("Changed 3");
        space.run(&["run", "-s", "cat"]).exits(0);
    }
}

#[test]
fn an_unwritten_rust_function_raises_no_expected_error() {
    if has(&["rustc"]) {
        let function = |body: &str| format!("fn half(n: i64) -> i64 {{ {body} }}");
        Space::new()
            .config("signature = 'half(n: int) -> int'")
            .file("testdata/p/cases.toml", "[[case]]\ncall = 'half(3)'\nraises = 'ValueError'")
            .solution("todo.rs", function("todo!()"))
            .solution("later.rs", function("unimplemented!(\"halve {}\", n)"))
            .solution("odd.rs", function("panic!(\"not implemented for odd numbers\")"))
            .judge()
            .gives(&[("todo.rs", "WA"), ("later.rs", "WA"), ("odd.rs", "AC")]);
    }
}

#[test]
fn doctor_gives_a_sample_its_files() {
    if has(&["sqlite3"]) {
        let report = Space::new().json(&["doctor"]).document();
        let sql = report["toolchains"].as_array().unwrap().iter().find(|it| it["language"] == "sql").unwrap();
        assert_eq!(sql["ok"], true, "{sql}");
    }
}

#[test]
fn a_checker_that_goes_by_the_answers_size_needs_one() {
    let space = Space::new()
        .config("checker = { kind = 'testlib', path = 'check' }")
        .file("check", "#!/bin/sh\n[ $(stat -c %s $2) = $(stat -c %s $3) ]\n")
        .file("testdata/p/1.in", "25\n")
        .solution("cat", ECHO_SH);
    space.run(&["run"]).exits(2).says("no answer, and check reads one");
}

#[test]
fn a_corpus_forgives_the_spacing_of_written_files() {
    Space::new()
        .file("testdata/p/corpus/a.txt", "one")
        .file("testdata/p/want", "one\r\n")
        .file(
            "testdata/p/cases.toml",
            "[[case]]\neach = 'corpus/*'\nargs = '{file}'\noutput_files = { out = 'want' }",
        )
        .solution("copy", "#!/bin/sh\ncp $1 out\n")
        .judge()
        .gives(&[("copy", "AC")]);
}

#[test]
fn hidden_files_and_odd_names_are_given_and_compared() {
    let writes = |text: &str| format!("#!/bin/sh\necho {text} > \"$(printf '\\351')\"; ls -A d\n");
    let cases = "[[case]]\nfiles = 'd'\nstdout = '.rc'\n[[case]]\nfiles = 'd'\nlike_reference = true";
    let space = Space::new()
        .config("reference = 'solutions/p/right'")
        .file("testdata/p/d/.rc", "")
        .file("testdata/p/d/.DS_Store", "")
        .file("testdata/p/cases.toml", cases)
        .solution("right", writes("1"))
        .solution("wrong", writes("2"));
    space.judge().gives(&[("right", "AC"), ("wrong", "WA")]);
    space.write("testdata/p/cases.toml", "[[case]]\nfiles = 'd'\nstdout = '.rc'");
    space.run(&["handout", "-o", "given"]).exits(0);
    assert!(space.path("given/testdata/p/d/.rc").exists());
}

#[test]
fn a_cases_empty_folders_are_given() {
    let space = Space::new()
        .file("testdata/p/d/out/.gitkeep", "")
        .file("testdata/p/cases.toml", "[[case]]\nfiles = 'd'\nstdout = 'ok'")
        .solution("write", "#!/bin/sh\necho ok > d/out/x && cat d/out/x\n");
    space.judge().gives(&[("write", "AC")]);
    space.run(&["handout", "-o", "given"]).exits(0);
    assert!(space.path("given/testdata/p/d/out").is_dir());
}

#[test]
fn what_java_keeps_in_its_home_is_not_compared() {
    if has(&["javac"]) {
        let java = "class A { public static void main(String[] a) throws Exception {
            java.util.prefs.Preferences.userRoot().flush(); System.out.println(1); } }";
        Space::new()
            .config("reference = 'solutions/p/A.java'")
            .file("testdata/p/cases.toml", "[[case]]\nlike_reference = true")
            .solution("A.java", java)
            .solution("one", "#!/bin/sh\necho 1\n")
            .judge()
            .gives(&[("A.java", "AC"), ("one", "AC")]);
    }
}
