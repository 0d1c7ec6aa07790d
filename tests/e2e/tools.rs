//! Command-line tools: variables, masks, steps, shell lines, and results that a test file states.

use crate::harness::*;

const CASES: &str = "testdata/p/cases.toml";
const TODO: &str = "import sys\nif sys.argv[1] == 'add': print(sys.argv[2], file=open('list', 'a'))\nelse: print(open('list').read(), end='')\n";
const SESSION: &str = r#"[[case]]
steps = [
  { args = ["add", "milk"] },
  { shell = 'mkdir -p a/b; ln -s ../../list a/b/link; touch -d 2001-02-03 list; chmod 640 list; mkfifo pipe' },
  { args = ["list"], stdout = "milk" }, # kept
  { shell = 'cat a/b/link; date -r list +%F; stat -c %a list; test -p pipe', stdout = "milk 2001-02-03 640" },
  { shell = 'timeout 9 "$SOLUTION" "$1" | wc -l', args = "list", stdout = "1" },
]
"#;

#[test]
fn steps_share_a_folder_at_every_level_and_the_first_failure_ends_them() {
    for &setting in settings() {
        let space = Space::new().file(CASES, SESSION).solution("todo.py", TODO).under(setting);
        let space = space.solution("twice.py", TODO.replace("argv[2]", "argv[2] * 2"));
        let ran = space.judge().gives(&[("todo.py", "AC"), ("twice.py", "WA")]);
        assert_eq!(
            ran.result("twice.py")["cases"][0]["message"],
            "step 3: line 1: expected `milk`, got `milkmilk`"
        );
    }
}

#[test]
fn a_steps_file_is_never_written_through_a_link_that_the_program_left() {
    let space = Space::new().solution("cat", ECHO_SH).file("outside", "old").file("testdata/p/given", "new");
    let steps = format!(
        "{{ shell = 'ln -s {} given' }}, {{ files = 'given', shell = 'cat given', stdout = 'new' }}",
        space.path("outside").display()
    );
    let space = space.file(CASES, format!("[[case]]\nsteps = [{steps}]"));
    space.judge().cases_are("AC");
    assert_eq!(space.read("outside"), "old");
}

#[test]
fn steps_work_with_bless_the_reference_debug_and_a_handout() {
    let space = Space::new().config("reference = 'solutions/p/todo.py'").solution("todo.py", TODO);
    let space = space.file(CASES, SESSION.replace("stdout = \"milk\"", "stdout = \"\""));
    space.run(&["debug", "p", "--out", "scene"]).exits(1).says("step 3");
    assert_eq!(space.read("scene/work/list"), "milk\n");
    space.run(&["bless"]).exits(0).says("Changed 1 expected");
    assert!(space.read(CASES).contains("# kept"));
    space.run(&["check"]).exits(0);
    space.run(&["handout", "--out", "given"]).exits(0);
    space.run(&["-C", "given", "run", "p", "-s", "../solutions/p/todo.py"]).exits(0);

    space.write(CASES, "[[case]]\nlike_reference = true\nsteps = [{ args = 'add tea' }, { args = 'add jam' }, { args = 'list' }]");
    let space = space.solution("forgets.py", TODO.replace("'a')", "'w')"));
    let ran = space.judge().gives(&[("todo.py", "AC"), ("forgets.py", "WA")]);
    assert!(text(&ran.case(0)["message"]).starts_with("step 2: list: "), "{ran:?}");
}

#[test]
fn variables_and_masks_hold_warm_and_cold() {
    let source = "import os, sys, time\nsaid = f\"{os.environ['A']} {os.environ['B']} {time.time_ns()}ns\"\nprint(said); print(said, file=sys.stderr); open('log', 'w').write(said)";
    let plain = "[[case]]\nstdout = '1 2 $T ns'\nstderr = '1 2 $T ns'\noutput_files = { log = 'want' }\n";
    let own = "[[case]]\nenv = { B = 'own' }\nmasks = [['(o)wn', '$1$1']]\nstdout = '1 oo $T ns'\n";
    let space = Space::new()
        .config("env = { A = 1, B = '2' }\nmasks = [['\\d+(ns)', '$T $1']]")
        .solution("a.py", source);
    let space = space.file(CASES, plain.repeat(5) + own).file("testdata/p/want", "1 2 $T ns");
    let ran = space.json(&["run", "-j1"]).cases_are("AC AC AC AC AC AC");
    assert_eq!(ran.case(4)["warm"], true);
    space.json(&["run", "--cold"]).cases_are("AC AC AC AC AC AC");
    space.json(&["run", "--reuse"]).exits(0);
    space.config("env = { A = 9, B = '2' }").json(&["run", "--reuse"]).cases_are("WA WA WA WA WA WA");
}

#[test]
fn a_files_name_stays_text_in_a_shell_line() {
    let line = r#"shell = """cat {file} "{file}" '{file}' >/dev/null && echo "$("$SOLUTION" < {file})"; test ! -e hit""""#;
    let cases = format!("[[case]]\neach = 'all/*'\n{line}\nstdout_file = '{{file}}'");
    let names = ["a b", "$(touch hit)", "';touch hit;'", "\"`touch hit`", "*", "{file}"];
    let space = Space::new().solution("cat", ECHO_SH).file(CASES, cases);
    names.iter().for_each(|name| space.write(&format!("testdata/p/all/{name}"), format!("in {name}")));
    space.judge().cases_are("AC AC AC AC AC AC");
}

#[test]
fn a_test_file_states_its_own_results() {
    let cases = "[[case]]\neach = 't/**'\nexcept = ['t/slow']\nargs = '{file}'\nstdout_from = '# out: (.*)'\nstderr_from = '# err: (.*)'\nexit_from = { 'z fails' = 70, 'fails' = 3 }";
    let space = Space::new().config("commands.sh = 'sh'\nchecker = { kind = 'exact' }").file(CASES, cases);
    for (name, script) in [
        ("1", "echo a # out: a\r\necho b # out: b\r\n"),
        ("2", "echo no >&2; exit 70 # err: no\n# z fails"),
        ("3", "echo unasked"),
        ("4", "true # fails"),
        ("slow/5", "sleep 99"),
    ] {
        space.write(&format!("testdata/p/t/{name}"), script);
    }
    space.judge().cases_are("AC AC WA WA");
    space.run(&["bless", "-s", "sh"]).exits(2);
    assert_eq!(space.read(CASES), cases);
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    for (keys, said) in [
        ("masks = [['(', 'x']]", "cases.toml:3:10: `(` is not a regular"),
        ("masks = ['a', 'b']", "each mask is a pattern and its replacement"),
        ("masks = [['a*', 'b']]", "matches even where there is nothing"),
        ("masks = [['a', '$5']]", "no group 5"),
        ("each = '*.t'\nstdout_from = 'x'", "put brackets around"),
        ("each = '*.t'\nstdout_from = '('", "cases.toml:4:"),
        ("stdout_from = '(x)'", "files of an `each`"),
        ("each = '*.t'\nexcept = 'b.t'", "names none of the files"),
        ("steps = [{ args = 'a' }]", "put the rest in a step"),
    ] {
        let space = Space::new().solution("cat", ECHO_SH).file("testdata/p/a.t", "");
        space.file(CASES, format!("[[case]]\nexit = 0\n{keys}")).run(&["run"]).exits(2).says(said);
    }
    Space::echo().config("commands.a = 'A=b cat'").run(&["run"]).exits(2).says("env = { A = \"b\" }");
    Space::echo()
        .config("signature = 'f() -> int'\nenv = { A = 'b' }")
        .run(&["run"])
        .exits(2)
        .says("judge.toml:3:");
}

#[test]
fn json_is_compared_by_value() {
    let space = Space::new().config("checker = { kind = 'json' }").solution("cat", ECHO_SH);
    let space =
        space.case("1", "{\"b\": 1.0, \"a\": []}", "{\"a\":[],\"b\":1}").case("2", "[1, 3]", "[1, 2]");
    let ran = space.case("3", &"[".repeat(1 << 20), "[]").judge().cases_are("AC WA WA");
    assert_eq!(ran.case(1)["message"], "at [1]: expected `2`, got `3`");
}

#[test]
fn a_crash_in_a_shell_line_is_no_refusal() {
    let cases = "[[case]]\nshell = '\"$SOLUTION\"; exit $?'\nexit = 'nonzero'";
    let space = Space::new().config("").file("testdata/p/cases.toml", cases);
    let space = space.solution("crash", "#!/bin/sh\nkill -ABRT $$").solution("refuse", "#!/bin/sh\nexit 2");
    space.json(&["run"]).gives(&[("crash", "RE"), ("refuse", "AC")]);
}
