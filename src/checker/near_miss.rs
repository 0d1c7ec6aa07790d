//! Hints for a wrong output that looks right, or nearly so.

use unicode_normalization::UnicodeNormalization;

use super::window::{is_space, words};
use crate::text::is_invisible;

/// Cyrillic, Greek and typographic characters, and in the same order the plain ones that they resemble.
const LOOK_ALIKES: [(&str, &str); 3] = [
    ("АВЕКМНОРСТХУЅІЈаеорсухѕіј", "ABEKMHOPCTXYSIJaeopcyxsij"),
    ("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧον", "ABEZHIKMNOPTYXov"),
    ("‐‑–—−‘’“”×", "-----''\"\"x"),
];

/// From the first two words that differ.
pub fn of_words(expected: &str, printed: &str) -> Option<String> {
    let shared = expected.chars().zip(printed.chars()).take_while(|(one, other)| one == other).count();
    let (wanted, got) = (expected.chars().nth(shared), printed.chars().nth(shared));
    let is_negative_zero = |signed: &str, plain: &str| {
        signed.strip_prefix('-') == Some(plain)
            && plain.starts_with('0')
            && plain.trim_matches(['0', '.']).is_empty()
    };
    if let Some(c) = got.filter(|&c| is_invisible(c)) {
        Some(format!(
            "the output has {}, which cannot be seen; it often comes with pasted text, so type that text again",
            named(c)
        ))
    } else if let Some(c) = wanted.filter(|&c| is_invisible(c)) {
        Some(format!("the answer has {}, which cannot be seen", named(c)))
    } else if let Some((wanted, got)) = wanted.zip(got).filter(|_| plain(expected) == plain(printed)) {
        Some(format!(
            "the words only look alike: the output has {} where the answer has {}",
            named(got),
            named(wanted)
        ))
    } else if is_negative_zero(printed, expected) {
        Some("it printed a negative zero, which comes from rounding a tiny negative number or negating 0.0; print 0 in that case".into())
    } else if expected != printed && !expected.is_empty() && without_zeros(expected) == without_zeros(printed)
    {
        Some("the number is right, but it has another number of decimals than the answer".into())
    } else {
        None
    }
}

pub fn of_outputs(answer: &[u8], output: &[u8]) -> Option<&'static str> {
    let squeezed = |bytes: &[u8]| {
        String::from_utf8_lossy(bytes).replace(|c: char| c.is_ascii() && is_space(c as u8), "")
    };
    let (wanted, got) = (squeezed(answer), squeezed(output));
    let mut printed = words(output);
    let follows_a_prompt = |word: &[u8], wanted: &[u8]| {
        word.strip_suffix(wanted).is_some_and(|before| matches!(before, [] | [.., b':' | b'?' | b'>' | b'=']))
    };
    if words(answer).flatten().eq(words(output).flatten()) {
        (answer != output).then_some("only the whitespace differs")
    } else if wanted != got && wanted.to_lowercase() == got.to_lowercase() {
        Some("only the letter case differs")
    } else if !wanted.is_empty()
        && words(answer).all(|wanted| printed.any(|word| follows_a_prompt(word, wanted)))
    {
        Some(
            "the answer is there among extra output; remove prompts and debug output, or send them to standard error",
        )
    } else {
        None
    }
}

fn named(c: char) -> String {
    let name = match c {
        '\u{a0}' | '\u{202f}' => "a no-break space".into(),
        '\u{200b}' => "a zero-width space".into(),
        '\u{feff}' => "a byte order mark".into(),
        _ if is_invisible(c) => "a special character".into(),
        '\u{370}'..='\u{3ff}' => format!("the Greek `{c}`"),
        '\u{400}'..='\u{4ff}' => format!("the Cyrillic `{c}`"),
        _ => format!("`{c}`"),
    };
    format!("{name} (U+{:04X})", u32::from(c))
}

fn plain(word: &str) -> String {
    let resembled = |c| {
        LOOK_ALIKES.iter().flat_map(|(odd, plain)| odd.chars().zip(plain.chars())).find(|pair| pair.0 == c)
    };
    word.nfkd().map(|c| resembled(c).map_or(c, |pair| pair.1)).collect()
}

/// A decimal number without the zeros at its end.
fn without_zeros(word: &str) -> &str {
    let is_decimal = word.contains('.')
        && word.ends_with('0')
        && !word.contains(['e', 'E'])
        && word.parse::<f64>().is_ok();
    if is_decimal { word.trim_end_matches('0').trim_end_matches('.') } else { word }
}
