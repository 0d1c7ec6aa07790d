//! Making text from people and programs safe to show.

/// Spells out whatever a terminal, an XML parser or a CI log would act on. Keeps tabs and line ends.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        let hidden = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
        if hidden || (c.is_control() && c != '\n' && c != '\t') {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    // GitHub's runner obeys `::` at the start of a line, and `##[` anywhere.
    let defused = |line: &str| {
        if line.trim_start().starts_with("::") { line.replacen("::", "\\::", 1) } else { line.into() }
    };
    safe.replace("##[", "##\\[").split_inclusive('\n').map(defused).collect()
}

/// [`printable`], on one line.
pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n").replace('\t', "\\t")
}

/// Whether it looks like a plain space, or like nothing at all.
pub fn is_invisible(c: char) -> bool {
    !c.is_ascii() && c.is_whitespace()
        || matches!(c, '\u{ad}' | '\u{34f}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

/// Spells out invisible characters. It is for outputs only, since names in some scripts need them.
pub fn revealed(text: &str) -> String {
    text.chars().map(|c| if is_invisible(c) { c.escape_unicode().to_string() } else { c.into() }).collect()
}

/// A spreadsheet would run anything that starts like a formula.
pub fn spreadsheet_cell(value: &str) -> String {
    let value = one_line(value);
    if value.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{value}")
    } else {
        value
    }
}

/// The start of some bytes as text, marked where it was cut.
pub fn excerpt(bytes: &[u8], max_bytes: usize, max_lines: usize) -> String {
    let bytes = bytes.trim_ascii_end();
    let line_cut = memchr::memchr_iter(b'\n', bytes).nth(max_lines - 1).unwrap_or(bytes.len());
    let most = line_cut.min(max_bytes);
    let starts_character = |&at: &usize| bytes.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
    let cut = (most.saturating_sub(3)..=most).rfind(starts_character).unwrap_or(most);
    let mark = if cut < bytes.len() { " …" } else { "" };
    format!("{}{mark}", spelled_out(&bytes[..cut]))
}

/// Bytes as text. One that is not UTF-8 reads as `\xe9`, so that two different bytes never look the same.
pub fn spelled_out(bytes: &[u8]) -> String {
    bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\r\u{9b}\u{202e}é\n"), "a\\u{1b}[2J\\r\\u{9b}\\u{202e}é\n");
    }
}
