//! `stress` and `gen` for calls.

use crate::harness::*;

const MODEL: &str = "def top(xs): return max(xs)";
const FROM_ZERO: &str = "def top(xs): return max([0] + xs)";

fn space(more: &str) -> Space {
    Space::new()
        .config(&format!("signature = 'top(xs: list[int]) -> int'\nreference = 'model.py'\n{more}"))
        .file("model.py", MODEL)
        .file("testdata/p/cases.toml", "[[case]]\ncall = 'top([1, 2])'")
}

#[test]
fn calls_are_made_from_the_signature_and_shrunk_by_their_structure() {
    if !has(&["python3"]) {
        return;
    }
    let space = space("")
        .solution("zero.py", FROM_ZERO)
        .file("class/a/top.py", FROM_ZERO)
        .file("class/b/top.py", MODEL);
    // The reference raises on the empty list, which is therefore no counterexample.
    let ran = space.json(&["stress", "-s", "zero.py", "--runs", "200"]).exits(1).says("preconditions");
    assert_eq!(ran.document()["input"], "top([-1])\n");
    let ran =
        space.json(&["stress", "--class", "class", "--layout", "folders", "--runs", "40", "--save"]).exits(1);
    assert_eq!(list(&ran.document()["finds"]).len(), 1);
    space.judge().gives(&[("zero.py", "WA")]);
}

#[test]
fn a_generator_prints_one_call() {
    if !has(&["python3"]) {
        return;
    }
    let space = space("generator = 'gen.py'")
        .solution("right.py", MODEL)
        .file("gen.py", "import sys\nprint(f'top([{sys.argv[1]}, 2])')");
    space.run(&["gen", "p", "--count", "3", "--answers"]).exits(0);
    assert_eq!(
        space.read("testdata/p/generated/seed-3/cases.toml"),
        "[[case]]\ncall = \"top([3, 2])\"\nreturns = \"3\"\n"
    );
    space.judge().cases_are("AC AC AC AC");
    space.write("gen.py", "print('1 2')");
    space.run(&["gen", "p"]).exits(2).says("must print one call");
}
