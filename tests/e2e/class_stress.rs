//! `judge stress --class`.

use serde_json::Value;

use crate::harness::*;

/// A program that prints its input, but for `fault`.
fn echo(fault: &str) -> String {
    format!("#!/bin/sh\nread n\n{fault}\necho $n\n")
}

fn course(students: &[(&str, &str)]) -> Space {
    let space = Space::new().config("generator = 'gen'\nreference = 'model'").case("one", "1\n", "1\n");
    let space = space.file("gen", "#!/bin/sh\necho $2").file("model", echo(""));
    for (name, fault) in students {
        space.write(&format!("class/{name}/p.sh"), echo(fault));
    }
    space
}

fn fields(rows: &Value, keys: &[&str]) -> Vec<String> {
    let word = |value: &Value| value.as_str().map_or(value.to_string(), |text| text.trim().into());
    list(rows).iter().map(|row| Vec::from_iter(keys.iter().map(|key| word(&row[key]))).join(" ")).collect()
}

const STRESS: [&str; 8] = ["stress", "p", "--class", "class", "--runs", "40", "--shrink-for", "1h"];

#[test]
fn wrong_submissions_with_full_marks_are_caught_by_few_saved_cases() {
    let space = course(&[
        ("alfa", ""),
        ("bravo", "[ $n -lt 3 ] || n=0"),
        ("charlie", "[ $n -lt 7 ] || exit 1"),
        ("delta", "n=0"),
        ("echo", ": right too"),
    ]);
    let found = space.json(&STRESS).exits(1).document();
    assert_eq!(fields(&found["finds"], &["student", "verdict", "input"]), ["bravo WA 3", "charlie RE 7"]);
    assert_eq!([&found["submissions"], &found["full_marks"]], [5, 4]);
    assert!(!space.path("testdata/p/stress").exists());

    let saving = space.run(&[&STRESS[..], &["--save"]].concat()).exits(1);
    saving.says("2 scores would change").says("bravo: 100 -> 50").says("charlie: 100 -> 50");
    assert_eq!(space.path("testdata/p/stress").read_dir().unwrap().count(), 1);
    space.run(&STRESS).exits(0).says("2 of 5 submissions passed every case");
}

#[test]
fn a_reference_that_most_contradict_blames_nobody() {
    let fault = "[ $n -lt 4 ] || n=0";
    let space = course(&[("alfa", ""), ("bravo", ": right"), ("charlie", fault)]).file("model", echo(fault));
    let found = space.json(&[&STRESS[..], &["--save"]].concat()).exits(1).document();
    let doubt = Value::from([found["reference_in_doubt"].clone()]);
    assert_eq!(fields(&doubt, &["input", "expected", "actual", "contradicting"]), ["4 0 4 2"]);
    assert!(list(&found["finds"]).is_empty() && !space.path("testdata/p/stress").exists());
    space.run(&STRESS).exits(1).says("The reference may be wrong");
}

#[test]
fn a_failure_that_does_not_repeat_is_no_find_and_each_input_is_answered_once() {
    // Only without a sandbox can a program remember that it has run.
    let space = course(&[("alfa", "")]);
    let [mark, log] = ["mark", "log"].map(|name| space.path(name).display().to_string());
    space.write("class/bravo/p.sh", echo(&format!("[ $n = 1 ] || [ -e {mark} ] || {{ : > {mark}; n=0; }}")));
    space.write("model", echo(&format!("echo $n >> {log}")));
    let found = space.json(&[&STRESS[..], &["--sandbox", "none"]].concat()).exits(0).document();
    assert_eq!(fields(&found["unconfirmed"], &["student"]), ["bravo"]);
    assert_eq!(found["inputs"], space.read("log").lines().count());
}
