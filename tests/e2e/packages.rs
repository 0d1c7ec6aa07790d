//! Kattis/ICPC packages. `scripts/compare_problemtools.py` holds the same ones against a peer.

use crate::harness::*;

fn package(name: &str) -> Space {
    Space::new().copy(&format!("tests/packages/{name}"), name)
}

fn judge(space: &Space, name: &str) -> Ran {
    space.json(&["run", "--package", name])
}

fn scores(ran: Ran) -> Vec<f64> {
    list(&ran.document()["results"]).iter().filter_map(|result| result["score"].as_f64()).collect()
}

#[test]
fn the_default_validator_and_a_derived_limit() {
    if !has(&["python3", "gcc"]) {
        return;
    }
    let space = package("halve");
    let files = || walkdir::WalkDir::new(space.path("")).into_iter().count();
    let before = files();
    let ran = judge(&space, "halve").exits(0).says("states no time limit").gives(&[
        ("accepted/lower.py", "AC"),
        ("accepted/plain.c", "AC"),
        ("wrong_answer/floor.py", "WA"),
        ("time_limit_exceeded/spin.py", "TLE"),
        ("run_time_error/crash.py", "RE"),
        ("run_time_error/greedy.py", "MLE"),
    ]);
    assert_eq!(ran.case(1)["case"], "secret/10", "a package's cases sort by bytes");
    assert_eq!(files(), before, "nothing is written into the package, or beside it");
    space.write("mine.py", "print('Half', input())");
    space.json(&["run", "--package", "halve", "--solution", "mine.py"]).exits(1).gives(&[("mine.py", "WA")]);
}

#[test]
fn custom_interactive_and_multi_pass_validation() {
    if !has(&["python3", "g++"]) {
        return;
    }
    judge(&package("split"), "split")
        .exits(0)
        .gives(&[("accepted/one", "AC"), ("wrong_answer/zero", "WA")])
        .says("bad parts");
    judge(&package("relay"), "relay")
        .exits(0)
        .gives(&[("accepted/unary.py", "AC"), ("wrong_answer/forgets.py", "WA")]);
    let verdicts = [
        ("accepted/steps.py", "AC"),
        ("wrong_answer/stubborn.py", "WA"),
        ("run_time_error/crash.py", "RE"),
        ("time_limit_exceeded/spin.py", "TLE"),
    ];
    judge(&package("guess"), "guess").exits(0).gives(&verdicts);
}

#[test]
fn scoring_in_both_formats() {
    if !has(&["python3"]) {
        return;
    }
    assert_eq!(scores(judge(&package("subtasks"), "subtasks").exits(0)), [100.0, 60.0, 60.0]);
    assert_eq!(scores(judge(&package("closest"), "closest").exits(0)), [30.0, 14.0, 0.0]);
    let space = package("groups");
    let ran = judge(&space, "groups").exits(0);
    assert_eq!(ran.result("accepted/echo.lua")["verdict"], "SKIP");
    assert_eq!(scores(ran), [100.0, 52.5, 0.3]);
    for (demand, complaint) in [
        ("score: 53", "scored 52.5"),
        ("message: other", "to say `other`"),
        ("secret/g2: {permitted: [AC]}", "WA on secret/g2/2"),
        ("required: [TLE]", "expected TLE"),
    ] {
        space.write("groups/submissions/submissions.yaml", format!("rejected/*:\n  {demand}"));
        space.run(&["run", "--package", "groups", "--time-limit", "5s"]).exits(1).says(complaint);
    }
}

const CURRENT: &str = "problem_format_version: 2025-09\n";
const SCORING: &str = "problem_format_version: 2025-09\ntype: scoring\n";

fn bare(yaml: &str) -> Space {
    Space::new().file("t/problem.yaml", yaml).file("t/submissions/accepted/cat", ECHO_SH)
}

fn tiny(yaml: &str) -> Space {
    bare(yaml).file("t/data/secret/1.in", "x").file("t/data/secret/1.ans", "X")
}

fn scoring() -> Space {
    tiny(SCORING)
}

fn group(space: Space, name: &str, yaml: &str) -> Space {
    let file = |file: &str| format!("t/data/secret/{name}/{file}");
    space.file(&file("test_group.yaml"), yaml).file(&file("1.in"), name).file(&file("1.ans"), name)
}

#[test]
fn time_limits_come_from_the_package_or_from_domjudge() {
    let limit = |space: Space| judge(&space, "t").exits(0).document()["problems"][0]["time_limit_ms"].clone();
    assert_eq!(limit(tiny("# nothing")), 1000.0);
    assert_eq!(limit(tiny("limits: {time_limit: 4}").file("t/.timelimit", "3")), 4000.0);
    assert_eq!(limit(tiny("").file("t/domjudge-problem.ini", "name = x\r\ntimelimit='2.5'\r\n")), 2500.0);
    assert_eq!(limit(tiny("").file("t/.timelimit", "0.5\n")), 500.0);
    judge(&tiny("").file("t/.timelimit", "1").file("t/domjudge-problem.ini", "timelimit=2"), "t")
        .exits(2)
        .says("different time limits");
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (space, name) in [
        (tiny("problem_format_version: 2031-01"), "2031-01"),
        (tiny("name: x\nlimtis: {}"), "limtis"),
        (tiny(&format!("{CURRENT}type: submit-answer")), "submit-answer"),
        (tiny(CURRENT).file("t/static_validator/v.py", ""), "static_validator"),
        (tiny(CURRENT).file("t/data/secret/testdata.yaml", ""), "another problem_format_version"),
        (
            tiny(CURRENT).file(
                "t/data/secret/test_group.yaml",
                "output_validator_args: [float_tolerance, 1, float_tolerance, 2]",
            ),
            "already set",
        ),
        (tiny("").file("t/data/testdata.yaml", "grading: custom"), "custom grader"),
        (tiny("validator_flags: fuzzy"), "fuzzy"),
        (tiny("validation: custom"), "needs an output validator"),
        (
            tiny("limits: {time_limit: 1}").file("t/domjudge-problem.ini", "special_compare = x"),
            "special_compare",
        ),
        (scoring().file("t/data/secret/test_group.yaml", "accept_score: 3"), "`accept_score` belongs to"),
        (group(scoring(), "a", "max_score: 30"), "secret/1 is in no group"),
        (group(group(bare(SCORING), "a", "max_score: 60"), "b", "max_score: 70"), "its groups are worth 130"),
    ] {
        judge(&space, "t").exits(2).says(name);
    }
    tiny("")
        .file("t/input_validators/v.ctd", "EOF")
        .run(&["check", "--package", "t"])
        .exits(2)
        .says("checktestdata");
    let space = tiny("").file("outside", "X");
    std::os::unix::fs::symlink(space.path("outside"), space.path("t/data/secret/2.in")).unwrap();
    judge(&space, "t").exits(2).says("outside the package");
}

#[test]
fn a_zipped_package_works_with_every_command() {
    let files = [
        ("t/problem.yaml", ""),
        ("t/data/secret/1.in", "x"),
        ("t/data/secret/1.ans", "x"),
        ("t/submissions/accepted/cat", ECHO_SH),
        ("__MACOSX/._t", ""),
    ];
    let space = Space::new().file("t.kpp", zip(&files)).file("bad.zip", zip(&[("../problem.yaml", "")]));
    for command in ["run", "check", "list"] {
        space.run(&[command, "--package", "t.kpp"]).exits(0).says("accepted/cat");
    }
    judge(&space, "bad.zip").exits(2).says("outside its folder");
    assert_eq!(std::fs::read_dir(space.temporary()).unwrap().count(), 0);
}

#[test]
fn a_score_that_the_package_does_not_allow_is_je() {
    let validator = "#!/bin/sh\necho 70 > $3/score.txt; exit 42";
    let space = group(bare(SCORING), "a", "max_score: 100")
        .file("t/data/sample/1.in", "x")
        .file("t/data/sample/1.ans", "x")
        .file("t/output_validator/run", validator);
    space.json(&["run", "--package", "t", "--time-limit", "5s"]).exits(3).cases_are("AC JE");
    let space = tiny("type: scoring\nvalidation: custom score\nlimits: {time_limit: 5}")
        .file("t/data/secret/2.in", "x")
        .file("t/data/secret/2.ans", "x")
        .file("t/data/testdata.yaml", "range: 0 100")
        .file("t/output_validators/README.md", "")
        .file("t/output_validators/v/run", validator);
    judge(&space, "t").exits(3).says("its range ends at 100");
}

#[test]
fn programs_get_arguments_constants_and_files_as_they_are_written() {
    if !has(&["python3"]) {
        return;
    }
    let words = "n on 007 1.10 1e3 1234567890123456789012";
    let solution =
        "import sys\nprint(*sys.argv[1:], '{{big}}', open('table.txt').read(), open('own.txt').read())";
    let settings = "constants:\n  big: 1e9 # why\nlimits: {time_limit: 5.00}\nallow_file_writing: yes";
    let space = Space::new()
        .file("t/problem.yaml", format!("{CURRENT}{settings}"))
        .file("t/data/secret/test_group.yaml", format!("args: [{}]", words.replace(' ', ", ")))
        .file("t/data/secret/1.in", "x")
        .file("t/data/secret/1.ans", format!("{words} 1e9 shared mine"))
        .file("t/data/secret/1.files/own.txt", "mine")
        .file("t/include/default/table.txt", "shared")
        .file("t/input_validators/v/run", "#!/bin/sh\n[ $1 = n ] && cat own.txt rules.txt && exit 42")
        .file("t/input_validators/v/rules.txt", "")
        .file("t/submissions/accepted/a.py", solution)
        .file("mine.py", solution);
    assert_eq!(judge(&space, "t").exits(0).document()["problems"][0]["time_limit_ms"], 5000.0);
    space.json(&["run", "--package", "t", "--solution", "mine.py"]).cases_are("WA").says("{{big}}");
}

#[test]
fn demands_on_part_of_a_submission() {
    let slow_on_b = "#!/bin/sh\nread word; while [ $word = b ]; do :; done; echo $word";
    let space = group(group(bare(SCORING), "a", "max_score: 40.0"), "b", "max_score: 60")
        .file("t/submissions/rejected/slow", slow_on_b);
    std::fs::remove_dir_all(space.path("t/submissions/accepted")).unwrap();
    let demand = |demands: &str| {
        space.write("t/submissions/submissions.yaml", format!("rejected/*:\n  {demands}"));
        space.run(&["run", "--package", "t", "--time-limit", "200ms"])
    };
    demand("secret: {score: 40}").exits(0);
    demand("secret: {score: 41}").exits(1).says("scored 40");
    demand("secret/a: {use_for_time_limit: upper}").exits(1).says("expected TLE");
    demand("secret/c: {permitted: [AC]}").says("`secret/c` matches no case");
    demand("secret/a: {use_for_time_limit: lower}").exits(0);
    assert_eq!(judge(&space, "t").exits(0).document()["problems"][0]["time_limit_ms"], 1000.0);
}

#[test]
fn a_message_is_found_anywhere_in_what_the_validator_says() {
    let validator = "#!/bin/sh\n(seq 5000; echo needle) > $3/judgemessage.txt; exit 42";
    let space = tiny(CURRENT)
        .file("t/output_validator/run", validator)
        .file("t/submissions/submissions.yaml", "accepted/*: {message: needle}");
    judge(&space, "t").exits(0);
}

#[test]
fn the_drafts_scoring_key_in_either_file() {
    for file in ["testdata.yaml", "test_group.yaml"] {
        let draft = |version: &str| {
            let groups = [
                ("a", "score: 30, aggregation: sum", "y"),
                ("b", "score: 50, aggregation: pass-fail", "y"),
                ("c", "score: 15, require_pass: secret/b", "x"),
                ("d", "score: 5, aggregation: min", "x"),
            ];
            let yaml = format!("problem_format_version: {version}\ntype: scoring\nlimits: {{time_limit: 5}}");
            groups.iter().fold(bare(&yaml), |space, (group, scoring, answer)| {
                let at = |name: &str| format!("t/data/secret/{group}/{name}");
                let space = space.file(&at(file), format!("scoring: {{{scoring}}}"));
                space
                    .file(&at("1.in"), "x")
                    .file(&at("1.ans"), "x")
                    .file(&at("2.in"), "x")
                    .file(&at("2.ans"), answer)
            })
        };
        assert_eq!(scores(judge(&draft("2023-07-draft"), "t")), [20.0]);
        judge(&draft("2025-09"), "t").exits(2).says("problem_format_version");
    }
}

#[test]
fn names_that_the_format_forbids_are_ignored_with_a_warning() {
    let space = tiny(CURRENT)
        .file("t/data/secret/1 (copy).in", "x")
        .file("t/data/secret/old cases/testdata.yaml", "")
        .file("t/submissions/accepted/cat copy", ECHO_SH)
        .file("t/submissions/accepted/two/a (1).sh", "exit 1")
        .file("t/submissions/accepted/two/b.sh", "cat");
    judge(&space, "t").exits(0).says("1 (copy).in: ignored").gives(&[
        ("accepted/cat", "AC"),
        ("accepted/cat copy", "AC"),
        ("accepted/two", "AC"),
    ]);
    let files = [
        ("A b/problem.yaml", ""),
        ("A b/data/secret/1.in", "x"),
        ("A b/data/secret/1.ans", "-> 1.in"),
        ("A b/submissions/accepted/cat", ECHO_SH),
    ];
    judge(&Space::new().file("t.zip", zip(&files)), "t.zip").exits(0).cases_are("AC");
}

#[test]
fn an_entry_point_is_a_file_a_module_or_a_class() {
    if !has(&["python3", "javac"]) {
        return;
    }
    let main =
        |word: &str| format!("public static void main(String[] a) {{ System.out.println(\"{word}\"); }}");
    let (right, wrong) = (main("x"), main("no"));
    let mut space = tiny(&format!("{CURRENT}limits: {{time_limit: 10}}"));
    let mut yaml = String::new();
    for (folder, entry, file, text) in [
        ("class", "Add", "Add.java", format!("public class Add {{ {right} }}")),
        ("second", "B", "A.java", format!("public class A {{ {wrong} }} class B {{ {right} }}")),
        (
            "nested",
            "p.q.A.B",
            "p/q/A.java",
            format!("package p.q; public class A {{ {wrong} static class B {{ {right} }} }}"),
        ),
        ("file", "add.py", "add.py", "print('x')".into()),
        ("module", "tools.add", "tools/add.py", "print('x')".into()),
    ] {
        let (decoy, its_text) = match file.ends_with(".py") {
            true => ("main.py", "print('no')".into()),
            false => ("Main.java", format!("public class Main {{ {wrong} }}")),
        };
        let at = |name: &str| format!("t/submissions/accepted/{folder}/{name}");
        space = space.file(&at(file), text).file(&at(decoy), its_text);
        yaml += &format!("accepted/{folder}: {{entrypoint: {entry}}}\n");
    }
    space.write("t/submissions/submissions.yaml", &yaml);
    assert_eq!(list(&judge(&space, "t").exits(0).document()["results"]).len(), 6);
    space.write("t/submissions/submissions.yaml", yaml.replace("add.py", "absent.py"));
    judge(&space, "t").exits(1).says("absent.py");
}

#[test]
fn an_output_validator_finds_included_data_unless_it_differs_by_language() {
    let validator =
        "#!/bin/sh\n[ $(cat table.txt own.txt) = sharedmine -a ! -e varies.txt ] && exit 42; exit 43";
    let space = tiny(CURRENT)
        .file("t/output_validator/run", validator)
        .file("t/output_validator/own.txt", "mine")
        .file("t/include/default/own.txt", "theirs")
        .file("t/include/default/table.txt", "shared")
        .file("t/include/default/varies.txt", "1")
        .file("t/include/c/varies.txt", "2");
    judge(&space, "t").exits(0).cases_are("AC");
}
