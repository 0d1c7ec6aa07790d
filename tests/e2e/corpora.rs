//! Commands, corpora, known failures and `judge bless`.

use crate::harness::{Space, settings};

const LIKE: &str = "[[case]]\neach = 'corpus/**/*.txt'\nargs = ['{file}']\nlike_reference = true\n";

/// The first script is the reference.
fn scripts(scripts: &[(&str, &str)], cases: &str) -> Space {
    let lines: String = scripts.iter().map(|(name, _)| format!("{name} = 'sh bin/{name}'\n")).collect();
    let config =
        format!("[problems.p]\nreference = 'command:{}'\n[problems.p.commands]\n{lines}", scripts[0].0);
    let space = Space::new().file("judge.toml", config).file("testdata/p/cases.toml", cases);
    let space =
        space.file("testdata/p/corpus/a.txt", "a\r\n").file("testdata/p/corpus/deep/{stem} b.txt", "b\n");
    scripts.iter().fold(space, |space, (name, text)| space.file(&format!("bin/{name}"), text))
}

#[test]
fn the_manuals_example_passes() {
    let space = Space::new().copy("docs/agreement", "");
    space.judge().exits(0).gives(&[("wc", "AC"), ("awk", "WA")]);
    space.run(&["bless", "--dry-run"]).exits(0).says("Would change 0");
}

#[test]
fn output_exit_code_and_files_must_be_the_references() {
    for &setting in settings() {
        let all = [
            ("old", "cat \"$1\"; echo x > out; exit 1"),
            ("same", "echo x > out; cat < \"$1\"; echo noise >&2; exit 1"),
            ("code", "cat \"$1\"; echo x > out"),
            ("silent", "echo x > out; exit 1"),
            ("content", "cat \"$1\"; echo y > out; exit 1"),
            ("link", "cat \"$1\"; echo x > .x; ln -s .x out; exit 1"),
            ("extra", "cat \"$1\"; echo x | tee out > more; exit 1"),
            ("edits", "cat \"$1\"; echo x | tee out > \"$1\"; exit 1"),
            ("removes", "cat \"$1\"; echo x > out; rm \"$1\"; exit 1"),
            ("killed", "cat \"$1\"; echo x > out; kill -SEGV $$"),
        ];
        let verdict = |name| match name {
            "old" | "same" => "AC",
            "killed" => "RE",
            _ => "WA",
        };
        scripts(&all, LIKE)
            .under(setting)
            .judge()
            .exits(1)
            .gives(&all.map(|(name, _)| (name, verdict(name))));
    }
}

#[test]
fn a_corpus_is_passed_on_byte_for_byte_and_bad_data_is_refused() {
    let cases =
        "[[case]]\neach = 'corpus/a.*'\nstdin_file = '{file}'\nargs = '{dir}/{stem}.txt'\nstdout = '3 3'";
    scripts(&[("old", "wc -c; wc -c < $1")], cases).judge().exits(0);
    scripts(&[("old", "")], &LIKE.replace("txt", "json")).run(&["run"]).exits(2).says("no file matches");
    scripts(&[("old", "kill -SEGV $$")], LIKE).run(&["run"]).exits(2).says("SIGSEGV");
    scripts(&[("old", "")], &format!("{LIKE}stdout = ''")).run(&["run"]).exits(2).says("like_reference");
    scripts(&[("old", "echo $$ $(od -N8 /dev/urandom)")], LIKE)
        .run(&["check"])
        .exits(2)
        .says("reference fails");
}

#[test]
fn standard_error_is_checked_where_it_is_stated() {
    let cases = "[[case]]\nstderr = 'usage'\nexit = 2\n[[case]]\nstderr_matches = '^usage$'\nexit = 2\n";
    scripts(&[("a", "echo usage >&2; exit 2")], cases).judge().cases_are("AC AC");
    scripts(&[("a", "echo usage; exit 2")], cases).judge().cases_are("WA WA");
    scripts(&[("a", "(seq 9999; echo usage; seq 9999) >&2; exit 2")], cases).judge().cases_are("WA JE");
}

#[test]
fn a_known_failure_must_fail_and_hides_no_other() {
    let with = |script, known: &str| {
        let space = scripts(&[("old", "cat \"$1\""), ("new", script)], LIKE);
        space.write("judge.toml", space.read("judge.toml") + "[problems.p.known_failures]\nnew = " + known);
        space.run(&["run", "--fail-fast"])
    };
    with("echo b", "'corpus/a*'").exits(0);
    with("echo c", "'corpus/a*'").exits(1).says("newly fails: corpus/deep/");
    with("cat \"$1\"", "'corpus/deep'").exits(1).says("remove from known_failures");
    with("echo b", "'corpus/z*'").exits(2).says("no case matches");
}

#[test]
fn bless_writes_only_what_a_good_run_made() {
    let cases = "# kept\n[[case]]\nargs = 'cases'\nstdout = 'old' # too\nstderr = ''\n\
                 [[case]]\neach = 'corpus/a.txt'\nargs = '{stem}'\nstdout_file = '{dir}/{stem}.out'\n";
    let all = [
        ("old", "echo new $1; echo note >&2"),
        ("killed", "echo bad; kill -ABRT $$"),
        ("fails", "echo bad; exit 1"),
    ];
    let space = scripts(&all, cases);
    space.run(&["run", "-s", "old"]).exits(2).says("judge bless p");
    space.run(&["bless", "--dry-run"]).exits(0).says("+new a");
    space.run(&["bless", "-s", "killed"]).exits(1).says("SIGABRT");
    space.run(&["bless", "-s", "fails"]).exits(1).says("exit = 1");
    assert_eq!(space.read("testdata/p/cases.toml"), cases);
    assert!(!space.path("testdata/p/corpus/a.out").exists());
    space.run(&["bless"]).exits(0).says("Changed 3");
    let after = space.read("testdata/p/cases.toml");
    assert!(after.starts_with("# kept\n") && after.contains(" # too\n"), "{after}");
    space.run(&["run", "-s", "old"]).exits(0);
    let space = scripts(&all, cases);
    space.write("testdata/p/cases.toml", "[[case]]\neach = 'corpus/**/*.txt'\nargs = '{file}'\nstdout = ''");
    space.run(&["bless"]).exits(2).says("share an expected result");
}
