//! Cutting free text, such as `Total: $1,234.50.`, into words, numbers and signs.

use std::io;

use super::window::Window;

/// A longer word or number is read as several.
const LONGEST: usize = 32 << 10;
const MINUSES: [&str; 2] = ["-", "−"];
const CURRENCIES: [&str; 5] = ["$", "€", "£", "¥", "₹"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number,
    Word,
    LineEnd,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Commas {
    /// `1,234` is one number.
    GroupDigits,
    Separate,
}

/// Moves to the next piece, and gives its kind and its bytes.
pub fn next<'w>(window: &'w mut Window, commas: Commas) -> io::Result<Option<(Kind, &'w [u8])>> {
    loop {
        let (behind, ahead) = window.around(LONGEST)?;
        match first_char(ahead) {
            None => return Ok(None),
            Some((c, length)) if c != '\n' && c.is_whitespace() => window.advance(length),
            Some((c, length)) => {
                let (kind, length) = match number_length(behind, ahead, commas) {
                    Some(length) if is_ordinal(&ahead[length..]) => (Kind::Word, length + 2),
                    Some(length) => (Kind::Number, length),
                    None if c == '\n' => (Kind::LineEnd, 1),
                    None if is_times(behind, ahead) || !is_letter(c) => (Kind::Other, length),
                    None => (Kind::Word, word_length(ahead)),
                };
                return Ok(Some((kind, &window.ahead(length)?[..length])));
            }
        }
    }
}

/// A number as a program would parse it: no commas, no currency, and a plain minus.
pub fn plain_number(written: &[u8]) -> Vec<u8> {
    let sign = prefix_length(written, &MINUSES);
    let rest = written[sign..].iter().filter(|byte| byte.is_ascii_digit() || b".eE+-".contains(byte));
    (sign > 0).then_some(b'-').into_iter().chain(rest.copied()).collect()
}

fn first_char(bytes: &[u8]) -> Option<(char, usize)> {
    let chunk = bytes[..bytes.len().min(4)].utf8_chunks().next()?;
    Some(chunk.valid().chars().next().map_or((char::REPLACEMENT_CHARACTER, 1), |c| (c, c.len_utf8())))
}

fn last_char(bytes: &[u8]) -> Option<char> {
    let chunk = bytes[bytes.len().saturating_sub(4)..].utf8_chunks().last()?;
    chunk.valid().chars().last().filter(|_| chunk.invalid().is_empty())
}

/// Thai, Chinese and the like put no spaces around words or numbers, so each character stands alone.
fn is_letter(c: char) -> bool {
    c.is_alphabetic() && !matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..)
}

fn word_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    loop {
        match first_char(&bytes[length..]) {
            Some((c, more)) if is_letter(c) || c.is_ascii_digit() => length += more,
            Some(('_' | '^', _)) if digits(bytes, length + 1) > 0 => length += 1,
            _ => return length,
        }
    }
}

/// The `x` of `3x4`.
fn is_times(behind: &[u8], ahead: &[u8]) -> bool {
    matches!((behind, ahead), ([.., b'0'..=b'9'], [b'x' | b'X', b'0'..=b'9', ..]))
}

fn is_ordinal(after: &[u8]) -> bool {
    prefix_length(after, &["st", "nd", "rd", "th"]) > 0 && !after.get(2).is_some_and(u8::is_ascii_alphabetic)
}

fn prefix_length(bytes: &[u8], prefixes: &[&str]) -> usize {
    prefixes.iter().find(|prefix| bytes.starts_with(prefix.as_bytes())).map_or(0, |prefix| prefix.len())
}

fn digits(bytes: &[u8], from: usize) -> usize {
    bytes.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count()
}

fn number_length(behind: &[u8], ahead: &[u8], commas: Commas) -> Option<usize> {
    let follows = |signs: &str| {
        last_char(behind).is_some_and(|c| c.is_ascii_digit() || is_letter(c) || signs.contains(c))
    };
    let digits_after = |at: usize, sign| if ahead.get(at) == Some(&sign) { digits(ahead, at + 1) } else { 0 };
    let mut start = prefix_length(ahead, &MINUSES);
    if start > 0 {
        if follows("-)") {
            return None;
        }
        start += prefix_length(&ahead[start..], &CURRENCIES);
    }
    let whole = digits(ahead, start);
    if whole == 0 && (digits_after(start, b'.') == 0 || (start == 0 && follows("."))) {
        return None;
    }
    let mut end = start + whole;
    let is_in_a_list = matches!(behind, [.., b'0'..=b'9', b',']);
    if commas == Commas::GroupDigits && (1..=3).contains(&whole) && ahead[start] != b'0' && !is_in_a_list {
        let mut grouped = end;
        while digits_after(grouped, b',') == 3 {
            grouped += 4;
        }
        if digits_after(grouped, b',') == 0 {
            end = grouped;
        }
    }
    if let fraction @ 1.. = digits_after(end, b'.') {
        end += 1 + fraction;
    }
    if let Some(b'e' | b'E') = ahead.get(end) {
        let power = end + 1 + prefix_length(&ahead[end + 1..], &["+", "-"]);
        if let length @ 1..=4 = digits(ahead, power) {
            end = power + length;
        }
    }
    Some(end)
}
