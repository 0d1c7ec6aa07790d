//! A check that checked nothing says so.

use crate::harness::{ECHO_SH, Space};

fn generating(generator: &str, reference: &str) -> Space {
    Space::echo()
        .config("generator = 'gen'\nreference = 'ref'")
        .solution("cat", ECHO_SH)
        .file("gen", format!("#!/bin/sh\n{generator}\n"))
        .file("ref", format!("#!/bin/sh\n{reference}\n"))
}

const COMMANDS: [&[&str]; 3] =
    [&["stress", "-s", "cat", "--runs", "40"], &["gen", "--answers"], &["scale", "--sizes", "2,3"]];

#[test]
fn a_generator_that_repeats_one_input_is_pointed_out() {
    for (command, code) in COMMANDS.into_iter().zip([0, 0, 2]) {
        generating("echo 1", "cat").run(command).exits(code).says("the same input every time");
        assert!(!generating("echo $1 $2", "cat").run(command).exits(0).stderr.contains("same input"));
    }
}

#[test]
fn a_failing_reference_or_generator_comes_with_its_seed_and_size() {
    for command in COMMANDS {
        generating("echo size is $2", "read a b size; [ $size != 3 ] && echo $a $b $size")
            .run(command)
            .exits(2)
            .says("from seed ")
            .says("and size 3:")
            .says("size is 3");
        generating("[ $2 != 3 ] && echo $2", "cat")
            .run(command)
            .exits(2)
            .says("given seed ")
            .says("and size 3.");
    }
}

#[test]
fn runs_that_share_no_case_are_not_compared() {
    let space = Space::echo().case("2", "b\n", "b\n").solution("cat", ECHO_SH);
    space.run(&["run", "--case", "1", "--report", "json=old.json"]).exits(0);
    space.run(&["run", "--case", "2", "--report", "json=new.json"]).exits(0);
    space.run(&["compare", "old.json", "new.json"]).exits(2).says("no case in common");
    space.run(&["run", "--case", "2", "--baseline", "old.json"]).exits(2).says("no case in common");
}

#[test]
fn answers_that_no_checker_reads_get_a_warning() {
    let config = "interactor = { kind = 'testlib', path = 'talk' }";
    let space = Space::echo().config(config).file("talk", "#!/bin/sh\n").solution("cat", ECHO_SH);
    space.judge().exits(0).says("go unread");
    let ran = space.config(&format!("{config}\nchecker = {{ kind = 'tokens' }}")).judge().cases_are("WA");
    assert!(!ran.stderr.contains("go unread"));
}

#[test]
fn many_unmatched_expectations_get_few_warnings() {
    let keys: String = (0..300).map(|number| format!("'w{number}*' = 'WA'\n")).collect();
    let space =
        Space::echo().solution("cat", ECHO_SH).file("judge.toml", format!("[problems.p.expect]\n{keys}"));
    assert_eq!(space.judge().exits(0).says("300 keys").stderr.matches("matches this").count(), 5);
}
