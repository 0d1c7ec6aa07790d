//! Explaining the first difference between an output and an answer.

use std::io;

use unicode_normalization::UnicodeNormalization;

use super::lines::{self, MARGIN};
use super::window::{Window, is_space, words};
use crate::model::judging::{Comparison, Spacing};
use crate::text::{excerpt, is_invisible, revealed};

#[derive(Debug)]
pub struct Difference {
    pub message: String,
    pub diff: String,
    pub hint: String,
}

impl Difference {
    pub(super) fn plain(message: &str) -> Self {
        Self { message: revealed(message), diff: String::new(), hint: String::new() }
    }

    /// With the lines around both cursors.
    pub(super) fn new(
        how: &Comparison,
        message: &str,
        answer: &mut Window,
        output: &mut Window,
    ) -> io::Result<Self> {
        Ok(Self { diff: lines::around_cursors(how, answer, output)?, ..Self::plain(message) })
    }

    /// Both cursors are at the difference.
    pub(super) fn at(how: &Comparison, answer: &mut Window, output: &mut Window) -> io::Result<Self> {
        if how.spacing == Spacing::Binary {
            return Self::in_bytes(answer, output);
        }
        let at = place(how, output);
        // A stream with no final line end stops just after its last token, which has already matched.
        let between_tokens = answer.at_token_start() || output.at_token_start();
        let next = |window: &mut Window| match window.peek()? {
            None if between_tokens => Ok(None),
            _ => token_at(window, how.spacing),
        };
        let (expected, actual) = (next(answer)?, next(output)?);
        let message = match (expected, actual) {
            (Some(expected), None) if output.behind().is_empty() => format!("no output; expected {expected}"),
            (Some(expected), None) => format!("{at}: expected {expected}, but the output ended"),
            (None, Some(actual)) => format!("{at}: expected the end of the output, got {actual}"),
            (Some(expected), Some(actual)) if expected != actual => {
                format!("{at}: expected {expected}, got {actual}")
            }
            (Some(token), _) if token.to_lowercase().contains("nan") => {
                format!("{at}: {token} never passes")
            }
            _ => match where_tokens_part(answer, output)? {
                Some([expected, actual]) => format!("{at}: expected {expected}, got {actual}"),
                None => format!("{at}: the spacing differs"),
            },
        };
        let of_words = hint_on_words(&word_at(answer)?, &word_at(output)?);
        let difference = Self::new(how, &message, answer, output)?;
        let of_whole =
            answer.whole()?.zip(output.whole()?).and_then(|(answer, output)| hint_on_outputs(answer, output));
        let hint = of_words.or(of_whole.map(String::from)).unwrap_or_default();
        Ok(Self { hint, ..difference })
    }

    fn in_bytes(answer: &mut Window, output: &mut Window) -> io::Result<Self> {
        let [expected, actual] = [answer.peek()?, output.peek()?]
            .map(|byte| byte.map_or("the end".into(), |byte| format!("{byte:#04x}")));
        Ok(Self::plain(&format!("byte {}: expected {expected}, got {actual}", output.offset() + 1)))
    }
}

/// For two tokens that are shown alike: each from the first byte that differs, if any does.
fn where_tokens_part(answer: &mut Window, output: &mut Window) -> io::Result<Option<[String; 2]>> {
    let rest = |window: &mut Window| {
        io::Result::Ok(Vec::from_iter(
            window.ahead(4 << 10)?.iter().copied().take_while(|&byte| !is_space(byte)),
        ))
    };
    let (expected, actual) = (rest(answer)?, rest(output)?);
    let shared = expected.iter().zip(&actual).take_while(|(a, b)| a == b).count();
    let shown = |token: &[u8]| {
        format!("`…{}`", token[shared.saturating_sub(4)..token.len().min(shared + MARGIN)].escape_ascii())
    };
    Ok((expected != actual).then(|| [shown(&expected), shown(&actual)]))
}

/// An output as the lines of a difference, where none of it is set against an answer.
pub fn as_added_lines(output: &[u8], max_bytes: usize, max_lines: usize) -> String {
    revealed(&excerpt(output, max_bytes, max_lines)).lines().flat_map(|line| ["+", line, "\n"]).collect()
}

/// Where the cursor is in the output. What `extract` captures has a line for each match.
pub(super) fn place(how: &Comparison, output: &Window) -> String {
    format!("{} {}", if how.extract.is_some() { "result" } else { "line" }, output.line())
}

/// The token at the cursor in backquotes, or the whitespace there by name.
fn token_at(window: &mut Window, spacing: Spacing) -> io::Result<Option<String>> {
    let start = window.behind().iter().rev().take(MARGIN + 1).take_while(|&&byte| !is_space(byte)).count();
    let mut token = window.behind()[window.behind().len() - start..].to_vec();
    let ahead = window.ahead(MARGIN + 1)?;
    match ahead.first() {
        Some(b'\n') if spacing != Spacing::Tokens => return Ok(Some("a line end".into())),
        Some(b' ') if spacing != Spacing::Tokens => return Ok(Some("a space".into())),
        Some(&byte) if spacing != Spacing::Tokens && is_space(byte) => {
            return Ok(Some(format!("`{}`", byte.escape_ascii())));
        }
        None if spacing != Spacing::Tokens => return Ok(None),
        _ => token.extend(ahead.iter().take(MARGIN + 1).take_while(|&&byte| !is_space(byte))),
    }
    let cut = if start > MARGIN { "…" } else { "" };
    Ok((!token.is_empty()).then(|| format!("`{cut}{}`", excerpt(&token, start + MARGIN, 1))))
}

/// The word that the cursor is in or just after, cut short.
fn word_at(window: &mut Window) -> io::Result<String> {
    let is_in_word = |byte: &&u8| !is_space(**byte);
    let start = window.behind().iter().rev().take(MARGIN).take_while(is_in_word).count();
    let mut word = window.behind()[window.behind().len() - start..].to_vec();
    word.extend(window.ahead(MARGIN)?.iter().take(MARGIN).take_while(is_in_word));
    Ok(String::from_utf8_lossy(&word).into())
}

/// Cyrillic, Greek and typographic characters, and in the same order the plain ones that they resemble.
const LOOK_ALIKES: [(&str, &str); 3] = [
    ("АВЕКМНОРСТХУЅІЈаеорсухѕіј", "ABEKMHOPCTXYSIJaeopcyxsij"),
    ("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧον", "ABEZHIKMNOPTYXov"),
    ("‐‑–—−‘’“”×", "-----''\"\"x"),
];

/// From the first two words that differ.
fn hint_on_words(expected: &str, printed: &str) -> Option<String> {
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

fn hint_on_outputs(answer: &[u8], output: &[u8]) -> Option<&'static str> {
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
