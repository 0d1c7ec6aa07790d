//! The streaming comparers against obvious definitions, on seeded random text.

use std::io::{self, Read};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Comparer;
use super::window::is_space;
use crate::model::judging::{Comparison, Spacing, Tolerance};

/// Gives its bytes a few at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(self.1);
        self.0.read(&mut buffer[..length])
    }
}

fn definition(how: &Comparison, text: &[u8]) -> Vec<Vec<u8>> {
    let text = if how.ignore_case { text.to_ascii_lowercase() } else { text.to_vec() };
    let trim = |bytes: &[u8]| {
        bytes[..bytes.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1)].to_vec()
    };
    match how.spacing {
        Spacing::Exact | Spacing::Binary => vec![text],
        Spacing::Tokens => {
            text.split(|&byte| is_space(byte)).filter(|token| !token.is_empty()).map(<[u8]>::to_vec).collect()
        }
        Spacing::Lines => trim(&text).split(|&byte| byte == b'\n').map(trim).collect(),
    }
}

const ALPHABET: &[u8] = b"ab1A\xff\0  \n\n\t\r\x0b";

#[test]
fn comparers_agree_with_their_definitions() {
    let (mut random, mut comparer, mut accepted) = (ChaCha8Rng::seed_from_u64(1), Comparer::default(), 0);
    for round in 0..60_000 {
        let answer: Vec<u8> = (0..random.random_range(0..150))
            .map(|_| ALPHABET[random.random_range(0..ALPHABET.len())])
            .collect();
        let mut output = answer.clone();
        for _ in 0..random.random_range(1..3) {
            let at = random.random_range(0..=output.len());
            let removed = at..output.len().min(at + random.random_range(0..2));
            output.splice(
                removed,
                (0..random.random_range(0..2)).map(|_| ALPHABET[random.random_range(0..ALPHABET.len())]),
            );
        }
        let spacing = [Spacing::Tokens, Spacing::Lines, Spacing::Exact][round % 3];
        // With exact integers and no other numbers here, a tolerance must change nothing.
        let tolerance = Tolerance { absolute: 0.5, relative: 0.5, exact_integers: true, reject_nan: true };
        let tolerance = (spacing != Spacing::Lines && round % 5 == 0).then_some(tolerance);
        let how = Comparison { spacing, ignore_case: round % 2 == 0, tolerance, ..Comparison::default() };
        let mut sources = [&answer, &output].map(|text| Trickle(text, random.random_range(1..200)));
        let [first, second] = &mut sources;
        let same = comparer.first_difference(&how, first, second).unwrap().is_none();
        assert_eq!(
            same,
            definition(&how, &answer) == definition(&how, &output),
            "{how:?} {answer:?} {output:?}"
        );
        accepted += usize::from(same);
    }
    assert!((10_000..50_000).contains(&accepted), "both outcomes must be common: {accepted}");
}

#[test]
fn a_difference_far_into_a_stream_has_its_line() {
    let answer: String = (0..300_000).map(|number| format!("{number}\n")).collect();
    let output = answer.replace('\n', "  \r\n").replace("\n250000 ", "\n25000 ");
    let found = Comparer::default().first_difference(
        &Comparison::default(),
        &mut answer.as_bytes(),
        &mut output.as_bytes(),
    );
    assert_eq!(found.unwrap().unwrap().message, "line 250001: expected `250000`, got `25000`");
}

#[test]
fn numbers_match_within_either_tolerance() {
    let passes = |exact_integers, answer: &str, output: &str| {
        let tolerance = Some(Tolerance { absolute: 1e-3, relative: 1e-6, exact_integers, reject_nan: true });
        let how = Comparison { tolerance, ..Comparison::default() };
        Comparer::default()
            .first_difference(&how, &mut answer.as_bytes(), &mut output.as_bytes())
            .unwrap()
            .is_none()
    };
    for (answer, output) in [("0.5", ".5009"), ("1e9", "1000000999"), ("x 2.0", "x\n2"), ("inf", "inf")] {
        assert!(passes(true, answer, output), "{answer} {output}");
    }
    for (answer, output) in [
        ("0.5", "0.502"),
        ("1e9", "1000001001"),
        ("1.0", "nan"),
        ("nan", "nan"),
        ("1.0", "inf"),
        ("1.0", "0x1"),
        ("3", "3.0"),
        ("1.0", ""),
        ("1.0", "1.0 1.0"),
    ] {
        assert!(!passes(true, answer, output), "{answer} {output}");
    }
    assert!(passes(false, "3", "3.0001"));
}
