//! From bytes to text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::bytes::Regex;

use super::units::Bytes;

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

/// As UTF-8 with LF.
pub fn as_text(bytes: &[u8]) -> Vec<u8> {
    decode(bytes).replace("\r\n", "\n").into_bytes()
}

/// How much of a file [`is_text`] needs.
pub const TEXT_SAMPLE: usize = 64 << 10;

/// Whether a file that begins with `start` is text. Only text has its line ends changed, or its spacing forgiven.
pub fn is_text(start: &[u8]) -> bool {
    let start = &start[..start.len().min(TEXT_SAMPLE)];
    let is_control = |byte: u8| matches!(byte, 0..=6 | 0x0e..=0x19 | 0x1c..=0x1f);
    let has_control = |bytes: &[u8]| bytes.iter().fold(false, |found, &byte| found | is_control(byte));
    if encoding_rs::Encoding::for_bom(start).is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8) {
        // The sample's end may cut a character in two.
        let text = decode(start);
        return !has_control(text.as_bytes()) && !text.trim_end_matches('\u{fffd}').contains('\u{fffd}');
    } else if has_control(start) || has_header_of_binary_format(start) {
        return false;
    }
    // Text in an older encoding is mostly ASCII or keeps to one kind of line end. Chance bytes do neither.
    let has_one_line_end = || {
        let [returns, feeds] = [b'\r', b'\n'].map(|end| memchr::memchr_iter(end, start).count());
        let pairs = memchr::memmem::find_iter(start, b"\r\n").count();
        returns == 0 || (pairs == feeds && pairs + usize::from(start.len() == TEXT_SAMPLE) >= returns)
    };
    !str::from_utf8(start).is_err_and(|error| error.error_len().is_some() || start.len() < TEXT_SAMPLE)
        || has_one_line_end()
        || start.iter().filter(|byte| !byte.is_ascii()).count() * 4 < start.len()
}

/// A Netpbm image or a PDF may be printable from end to end.
fn has_header_of_binary_format(start: &[u8]) -> bool {
    static NETPBM: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let number = r"(?:\s|#[^\n]*\n)+(\d{1,9})";
        Regex::new(&format!(r"(?-u)^(?:P4{number}{number}|P[56]{number}{number}{number})\s")).ok()
    });
    let [b'P', kind @ b'4'..=b'6', ..] = *start else {
        return start.starts_with(b"%PDF-") || start.starts_with(b"P7\nWIDTH");
    };
    let Some(header) = NETPBM.as_ref().and_then(|header| header.captures(start)) else { return false };
    let numbers =
        header.iter().skip(1).flatten().filter_map(|it| decode(it.as_bytes()).parse::<usize>().ok());
    let size = match Vec::from_iter(numbers)[..] {
        [width, height] => width.div_ceil(8) * height,
        [width, height, most] => {
            width * height * if kind == b'6' { 3 } else { 1 } * if most > 255 { 2 } else { 1 }
        }
        _ => return false,
    };
    // Text may start like an image, but is not as long as that header says, give or take line ends.
    match start.get(header[0].len() + size..) {
        Some(rest) => rest.len() <= 3 || matches!(rest.trim_ascii_start(), [b'P', b'4'..=b'6', ..]),
        None => start.len() == TEXT_SAMPLE,
    }
}
