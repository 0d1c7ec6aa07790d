//! Text from people and programs: decoding it, ordering it and making it safe to show.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::limits::Bytes;

/// Drops a byte-order mark and turns marked UTF-16 into UTF-8. Other bytes pass unchanged.
pub fn without_bom(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// A whole file, unless it is larger than `limit`.
pub fn read_bounded(path: &Path, limit: Bytes) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit.0 + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit.0 {
        return Err(io::Error::other(format!("larger than the limit of {limit}")));
    }
    Ok(bytes)
}

/// A configuration file.
pub fn read_text(path: &Path) -> io::Result<String> {
    read_bounded(path, Bytes::mib(16)).map(|bytes| decode(&bytes))
}

/// 2 before 10, folder by folder.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    let mut parts = a.split('/').zip(b.split('/')).filter(|(a, b)| a != b);
    parts.next().map_or(Ordering::Equal, |(a, b)| alphanumeric_sort::compare_str(a, b)).then_with(|| a.cmp(b))
}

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

/// The start of some bytes as text, marked where it was cut.
pub fn excerpt(bytes: &[u8], max_bytes: usize, max_lines: usize) -> String {
    let bytes = bytes.trim_ascii_end();
    let line_cut = memchr::memchr_iter(b'\n', bytes).nth(max_lines - 1).unwrap_or(bytes.len());
    let cut = line_cut.min(max_bytes);
    let mark = if cut < bytes.len() { " …" } else { "" };
    format!("{}{mark}", String::from_utf8_lossy(&bytes[..cut]))
}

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

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// In lower case; empty where there is none.
pub fn extension(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a file or folder is left by a desktop, an editor or a build tool.
pub fn is_clutter(name: &str) -> bool {
    const NAMES: [&str; 6] =
        ["__MACOSX", "__pycache__", "node_modules", "CMakeFiles", "Thumbs.db", "desktop.ini"];
    name.starts_with('.')
        || name.starts_with("cmake-build-")
        || name.ends_with('~')
        || name.ends_with(":Zone.Identifier")
        || name.ends_with(".dSYM")
        || NAMES.contains(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_sort_naturally_and_folders_stay_together() {
        let mut names = ["a-b/1", "a/10", "a/2", "10", "2", "a"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, ["2", "10", "a", "a/2", "a/10", "a-b/1"]);
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\r\u{9b}\u{202e}é\n"), "a\\u{1b}[2J\\r\\u{9b}\\u{202e}é\n");
    }
}
