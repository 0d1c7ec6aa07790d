//! Output with prompts: the `numbers` and `contains` checkers, and `extract`.

use crate::harness::{Space, text};

fn printing(checker: &str, answer: &str, outputs: &[&str]) -> Space {
    let space = Space::new().config(&format!("checker = {checker}")).solution("cat", "#!/bin/sh\nexec cat\n");
    outputs
        .iter()
        .enumerate()
        .fold(space, |space, (number, output)| space.case(&number.to_string(), output, answer))
}

/// Each output fails with its message, or passes if that is empty.
#[track_caller]
fn messages(checker: &str, answer: &str, expected: &[(&str, &str)]) {
    let ran = printing(checker, answer, &Vec::from_iter(expected.iter().map(|pair| pair.0))).judge();
    for (index, (output, message)) in expected.iter().enumerate() {
        let case = ran.case(index);
        let verdict = if message.is_empty() { "AC" } else { "WA" };
        assert_eq!(
            (text(&case["verdict"]), case["message"].as_str().unwrap_or("")),
            (verdict, *message),
            "{output:.80}"
        );
    }
}

fn every_number(label: &str) -> String {
    (0..1000).map(|number| format!("{label}{number}\n")).collect()
}

#[test]
fn numbers_ignores_words_and_nothing_else() {
    messages(
        "{ kind = 'numbers', tolerance = 0.01, relative_tolerance = 0 }",
        "Count 12, sum 1234.5\n",
        &[
            ("1st price? 2nd price? 12.0 items cost $1,234.504.", ""),
            ("12.001 1234.5", "line 1: expected the number 12, got 12.001"),
            ("Enter 2 prices: 12 1234.5", "line 1: expected the number 12, got 2"),
            ("12\n1234.5\n7", "line 3: expected no more numbers, got 7"),
            ("12", "expected one more number, 1234.5, but the output ended"),
            ("twelve", "the output has no number; expected 12"),
            ("", "no output; expected the number 12"),
            (&every_number(""), "line 1: expected the number 12, got 0"),
        ],
    );
    printing("{ kind = 'numbers' }", "12", &["Enter 2 prices: 12"])
        .judge()
        .says("every number in the output counts");
    printing("{ kind = 'numbers' }", "12", &["Total12"]).judge().says("print a space before the number");
}

#[test]
fn contains_finds_lines_in_order() {
    messages(
        "{ kind = 'contains', ignore_case = true }",
        "Total: 3\n\nBye\n",
        &[
            ("Enter 2 numbers: total:3. bye!", ""),
            ("Total: 31\nBye", "the output does not have `Total: 3`"),
            ("Bye\nTotal: 3", "the output does not have `Bye` after `Total: 3`"),
            ("", "no output; expected `Total: 3`"),
            (
                &(every_number("Total: ") + "Bye"),
                "the output offers more than 20 other numbers as its result; print only the right one",
            ),
        ],
    );
}

#[test]
fn extract_compares_captures() {
    messages(
        r"{ kind = 'float', extract = 'total: (\S+)$', ignore_case = true }",
        "n? total: 2.5\n",
        &[
            ("Enter 3 numbers: Total: 2.50\r\nbye 4", ""),
            ("\n\ntotal: 3", "result 1: expected `2.5`, got `3`"),
            ("total: 2.5\ntotal: 3", "result 2: expected the end of the output, got `3`"),
            ("2.5", "the output has nothing of the form `total: 2.5`"),
            ("", "the output has nothing of the form `total: 2.5`"),
            (&format!("total: 2.5\n{}", "x".repeat(2 << 20)), "a line of the output is longer than 1 MiB"),
        ],
    );
    printing("{ extract = '(' }", "1", &["1"])
        .judge()
        .exits(2)
        .says("judge.toml:2")
        .says("not a regular expression");
}

#[test]
fn an_answer_that_checks_nothing_is_refused() {
    for (checker, answer, said) in [
        ("{ kind = 'numbers' }", "none", "has no number"),
        ("{ kind = 'contains' }", " ", "is empty"),
        (r"{ extract = 'total: (\d+)' }", "12", "has nothing that extract"),
        (r"{ kind = 'numbers', extract = 'total: (.*)' }", "total: none 1st", "has no number"),
    ] {
        let space = printing(checker, answer, &[answer]);
        space.judge().exits(2).says(&format!("testdata/p/0.ans: the answer {said}"));
        std::fs::remove_file(space.path("testdata/p/0.ans")).unwrap();
        let space = space.config(&format!("checker = {checker}\nreference = 'solutions/p/cat'"));
        space.judge().exits(2).says(&format!("testdata/p/0.in: the reference's answer {said}"));
    }
}

#[test]
fn check_tries_printing_every_number() {
    let check =
        |kind: &str| printing(&format!("{{ kind = '{kind}' }}"), "7", &["7"]).run(&["check"]).exits(0);
    let contains = check("contains").says("printing every number from 0 to 20 would earn 100 points");
    assert!(!contains.stdout.contains("to 1000") && !contains.stdout.contains("an empty output"));
    assert!(!check("numbers").stdout.contains("printing every number"));
}
