//! Holding made-up observations against what a case expects.

use super::behaviour::Behaviour;
use super::expected::*;
use crate::checker::Comparer;
use crate::model::case::{CaseKind, Checks};
use crate::model::case::{CaseOptions, ExpectedExit, Pattern, Streams};
use crate::model::judging::{Comparison, Judging};
use crate::model::limits::Exit;
use crate::model::limits::Outcome;
use crate::run::{Data, FileState, Observation};

fn run(stdout: &[u8], stderr: &str, code: i32, files: &[(&str, &[u8])]) -> Observation {
    let file = |(name, bytes): &(&str, &[u8])| (name.to_string(), FileState::Written(bytes.to_vec().into()));
    Observation {
        outcome: Outcome { exit: Exit::Code(code), ..Outcome::default() },
        stdout: stdout.to_vec().into(),
        stderr: stderr.into(),
        files: files.iter().map(file).collect(),
        ..Observation::default()
    }
}

fn fault(checks: &Checks, answer: &[u8], reference: Option<&Behaviour>, seen: &Observation) -> String {
    let options = CaseOptions { kind: CaseKind::Program(checks.clone()), ..CaseOptions::default() };
    let problem = (&Judging::<()>::Diff(Comparison::default()), &Streams::default());
    let expected = Expected::of_program(problem, &options, Some(Data::Memory(answer)), reference);
    expected
        .first_mismatch(seen, &mut Comparer::default())
        .unwrap()
        .map_or("AC".into(), |it| it.ruling.message)
}

#[test]
fn each_channel_is_judged_in_order() {
    let checks = Checks {
        exit: Some(ExpectedExit::Code(2)),
        patterns: vec![Pattern::new("^a").unwrap()],
        stderr: Some("oh no".into()),
        ..Checks::default()
    };
    for (seen, wanted) in [
        (run(b"a  b\n", "oh no\n", 2, &[]), "AC"),
        (run(b"x", "x", 0, &[]), "exited with code 0, and 2 was expected"),
        (run(b"x", "x", 2, &[]), "nothing in the output matches the pattern ^a"),
        (run(b"a c", "x", 2, &[]), "line 1: expected `b`, got `c`"),
        (run(b"a b c", "x", 2, &[]), "line 1: expected the end of the output, got `c`"),
        (run(b"a b", "oh", 2, &[]), "standard error: line 1: expected `no`, but the output ended"),
    ] {
        assert_eq!(fault(&checks, b"a b", None, &seen), wanted);
    }
}

#[test]
fn a_message_names_the_bytes_that_differ() {
    for (answer, output, wanted) in [
        (&b"P5 2 1 255\n\t "[..], &b"P5 2 1 255\n \t"[..], "byte 12: expected 0x09, got 0x20"),
        (b"\0a", b"\0a\n", "byte 3: expected the end, got 0x0a"),
        ("caf\u{fffd}".as_bytes(), b"caf\xe9", "line 1: expected `caf\u{fffd}`, got `caf\\xe9`"),
        (b"caf\xe8", b"caf\xe9", r"line 1: expected `caf\xe8`, got `caf\xe9`"),
        (br"a\xe9", b"a\xe9", r"line 1: expected `…\\xe9`, got `…\xe9`"),
    ] {
        assert_eq!(fault(&Checks::default(), answer, None, &run(output, "", 0, &[])), wanted);
    }
}

#[test]
fn a_run_is_like_the_reference_only_with_the_same_files() {
    let reference = run(b"done", "", 1, &[(".settings", b"x = 1\n")]);
    let record = Behaviour::encode(1, &reference).unwrap();
    let kept = Behaviour::decode(&record).unwrap();
    for (seen, wanted) in [
        (reference, "AC"),
        (run(b"done", "", 0, &[]), "exited with code 0, and the reference with 1"),
        (run(b"done", "", 1, &[]), ".settings was not written, and the reference writes it"),
        (run(b"done", "", 1, &[(".settings", b"x = 2")]), ".settings: line 1: expected `1`, got `2`"),
        (
            run(b"done", "", 1, &[(".settings", b"x = 1"), ("b", b"")]),
            "b was written, and the reference does not write it",
        ),
    ] {
        assert_eq!(fault(&Checks::default(), kept.output, Some(&kept), &seen), wanted);
    }
}
