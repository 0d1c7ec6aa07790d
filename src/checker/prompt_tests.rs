//! The checkers for output with prompts, on what students print and on seeded random text.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Comparer;
use crate::model::judging::{Comparison, Extract, Search};

fn passes(search: Search, answer: &str, output: &str) -> bool {
    let how = Comparison { search: Some(search), ..Comparison::default() };
    Comparer::default()
        .first_difference(&how, &mut answer.as_bytes(), &mut output.as_bytes())
        .unwrap()
        .is_none()
}

#[test]
fn numbers_are_read_as_people_write_them() {
    for (output, right, wrong) in [
        ("Enter a number: Total: 12.", "12", "12 0"),
        ("$1,234.50", "1234.5", "1234"),
        ("-$1,234,567", "-1234567", "1234567"),
        ("100,200,300", "100 200 300", "100 200"),
        ("1,2,300", "1 2 300", "1 2300"),
        ("3-5", "3 5", "3 -5"),
        ("3 -5", "3 -5", "3 5"),
        ("x = −5", "-5", "5"),
        ("----5----", "5", "-5"),
        ("x2 num_1 is 7cm^2", "7", "2 7"),
        ("Your 1st and 22nd: 4things", "4", "1 22 4"),
        ("3x4=12", "3 4 12", "3 12"),
        ("1e3 2.5E-1 4em", "1000 .25 4", "1 3 .25 4"),
        ("5.0 007 -0.00", "5 7 0", "50 7 0"),
        ("wait...5 or .5", "5 0.5", "0.5 0.5"),
        ("合计12元", "12", "1"),
        (
            "123456789012345678901234567890",
            "123456789012345678901234567890.0",
            "123456789012345678901234567891",
        ),
    ] {
        assert!(passes(Search::Numbers, right, output), "{output} is {right}");
        assert!(!passes(Search::Numbers, wrong, output), "{output} is not {wrong}");
    }
}

#[test]
fn contains_takes_whole_words_and_numbers() {
    for output in ["13", "31", "-3", "3.5", "0.3", "3,000", "x3", ""] {
        assert!(!passes(Search::Lines, "3\n", output), "{output}");
    }
    for output in ["n? 3", "It is 3.", "(3)", "3cm", "2-3"] {
        assert!(passes(Search::Lines, "3\n", output), "{output}");
    }
    assert!(!passes(Search::Lines, "valid", "invalid"));
    assert!(passes(Search::Lines, "Sum: 5\r\n\r\nBye", "a? b? Sum:5 Bye!"));
    let all = |label: &str| (0..100).map(|number| format!("{label} {number}\n")).collect::<String>();
    assert!(!passes(Search::Lines, "3", &all("")) && !passes(Search::Lines, "Sum: 3", &all("Sum:")));
    assert!(passes(Search::Lines, "Sum: 3", &(all("row") + "Sum: 3")));
}

#[test]
fn wording_never_changes_the_numbers() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for trial in 0..300 {
        let count = if trial < 3 { 60_000 } else { random.random_range(1..6) };
        let mut numbers: Vec<i32> = (0..count).map(|_| random.random_range(-2000..2000)).collect();
        let mut output = String::new();
        for number in &numbers {
            let before = ["Enter x1: ", "\n", " é = ", "2nd (", " $", ", "].choose(&mut random).unwrap();
            let after = ["", ".", ".00", "e0", "kg", "%"].choose(&mut random).unwrap();
            output += &format!(" {before}{number}{after}");
        }
        let answer = |numbers: &[i32]| format!("{numbers:?}");
        assert!(passes(Search::Numbers, &answer(&numbers), &output), "{output}");
        let at = random.random_range(0..count);
        match trial % 3 {
            0 => numbers[at] += 1,
            1 => drop(numbers.remove(at)),
            _ => numbers.insert(at, 7),
        }
        assert!(!passes(Search::Numbers, &answer(&numbers), &output), "{output}");
    }
}

#[test]
fn contains_agrees_with_a_plain_search() {
    let (mut random, mut accepted) = (ChaCha8Rng::seed_from_u64(2), 0);
    for _ in 0..3000 {
        let mut text = |most| -> String {
            let length = random.random_range(1..most);
            (0..length).map(|_| *["a ", "a ", "a ", "b ", "b ", "\n"].choose(&mut random).unwrap()).collect()
        };
        let (answer, output) = (text(9), text(40));
        let rest = answer.lines().try_fold(output.as_str(), |rest, line| Some(rest.split_once(line)?.1));
        assert_eq!(passes(Search::Lines, &answer, &output), rest.is_some(), "{answer:?} {output:?}");
        accepted += usize::from(rest.is_some());
    }
    assert!((500..2500).contains(&accepted), "{accepted}");
}

#[test]
fn any_bytes_match_themselves() {
    let (mut random, mut comparer) = (ChaCha8Rng::seed_from_u64(3), Comparer::default());
    for trial in 0..6000 {
        let text: Vec<u8> = (0..30)
            .map(|_| *b"0019,,..--+eEx_^$st \n\xe2\x88\x92\xff".choose(&mut random).unwrap())
            .collect();
        let how = Comparison {
            search: Some([Search::Numbers, Search::Lines][trial % 2]),
            extract: (trial % 3 == 0).then(|| Extract::new(r"(\d*)(,.)?", false).unwrap()),
            ..Comparison::default()
        };
        let found = comparer.first_difference(&how, &mut &text[..], &mut &text[..]).unwrap();
        assert!(found.is_none(), "{} {found:?}", text.escape_ascii());
        if comparer.answer_fault(&how, &mut &text[..]).unwrap().is_none() {
            assert!(comparer.first_difference(&how, &mut &text[..], &mut &b""[..]).unwrap().is_some());
        }
    }
}
