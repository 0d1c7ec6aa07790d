//! Cutting two long texts so that both show where they differ.

use super::excerpt;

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
