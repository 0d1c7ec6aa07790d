//! Small pieces of messages.

use super::excerpt;

/// "; did you mean `x`?" where one of `known` is close to `typed`.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored = known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed.to_lowercase(), &name.to_lowercase()), name));
    let best = scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, name)| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// "1 case", "2 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A score without trailing zeros.
pub fn show_points(points: f64) -> String {
    ((points * 100.0).round() / 100.0 + 0.0).to_string()
}

/// Fills in a package's `{{name}}` placeholders.
pub fn with_constants(text: &str, constants: &[(String, String)]) -> String {
    constants
        .iter()
        .fold(text.to_owned(), |text, (name, value)| text.replace(&format!("{{{{{name}}}}}"), value))
}

/// A few names, for a message.
pub fn listed(names: impl Iterator<Item = impl AsRef<str>>) -> String {
    let names = Vec::from_iter(names);
    let more = if names.len() > 5 { format!(" and {} more", names.len() - 5) } else { String::new() };
    Vec::from_iter(names.iter().take(5).map(AsRef::as_ref)).join(", ") + &more
}

/// An offset in each. Spacing counts only where nothing else differs.
pub fn where_texts_differ(a: &str, b: &str) -> [usize; 2] {
    let first = |is_seen: fn(&(usize, u8)) -> bool| {
        let [mut left, mut right] = [a, b].map(|text| text.bytes().enumerate().filter(is_seen));
        loop {
            match (left.next(), right.next()) {
                (None, None) => return None,
                (Some(x), Some(y)) if x.1 == y.1 => {}
                (x, y) => return Some([x.map_or(a.len(), |x| x.0), y.map_or(b.len(), |y| y.0)]),
            }
        }
    };
    first(|(_, byte)| !byte.is_ascii_whitespace()).or_else(|| first(|_| true)).unwrap_or([0; 2])
}

/// As [`excerpt`], but it drops the start where that would leave no room for the offset `at`.
pub fn excerpt_around(text: &str, at: usize, max_bytes: usize, max_lines: usize) -> String {
    let bytes = text.as_bytes();
    let before = &bytes[..at.min(bytes.len())];
    let line_ends = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes.trim_ascii_end()).count();
    let fits = |bytes: &[u8], most| bytes.len() <= most && line_ends(bytes) + 1 < max_lines.max(2);
    if fits(bytes, max_bytes) || fits(before, max_bytes * 2 / 3) {
        return excerpt(bytes, max_bytes, max_lines);
    }
    let by_lines = memchr::memrchr_iter(b'\n', before).nth(max_lines / 3).map_or(0, |end| end + 1);
    let start = by_lines.max(before.len().saturating_sub(max_bytes / 3));
    let start = (start..bytes.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(bytes.len());
    format!("… {}", excerpt(&bytes[start..], max_bytes, max_lines))
}
