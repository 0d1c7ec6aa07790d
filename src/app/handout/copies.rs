//! Knowing a copy of a file, by its content or by its name.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::Regex;

use crate::model::error::{Blame, Result};

/// Files as short as `1` or `YES` are alike by chance.
const SHORTEST_TELLING: usize = 4;

static EDITOR_COPY: LazyLock<Regex> = LazyLock::new(|| {
    let by_ending = r"\.(orig|bak|backup|old|rej|save|swp)(\.\w+)?$|^#.*#$";
    let by_desktop = r"^copy of |( copy( \d+| \(\d+\))?|\([^()]*\bcopy\b[^()]*\))(\.\w+)*$";
    Regex::new(&format!("(?i){by_ending}|{by_desktop}")).expect("the pattern is valid")
});

pub fn is_editor_copy(name: &str) -> bool {
    EDITOR_COPY.is_match(name)
}

/// The same whatever the line ends, byte-order mark, UTF-16, trailing blanks and blank lines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(blake3::Hash);

impl Fingerprint {
    pub fn of_file(path: &Path) -> Result<Option<Self>> {
        File::open(path).and_then(Self::of).or_bad_file(path)
    }

    /// `None` where there is too little to tell.
    pub fn of(content: impl Read) -> io::Result<Option<Self>> {
        let mut content = BufReader::new(content);
        let unmarked = match content.fill_buf()? {
            [1..=127, 0, ..] => Some(UTF_16LE),
            [0, 1..=127, ..] => Some(UTF_16BE),
            _ => None,
        };
        let text = DecodeReaderBytesBuilder::new()
            .encoding(unmarked)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(content);
        let (mut hasher, mut size) = (blake3::Hasher::new(), 0);
        for lines in BufReader::new(text).split(b'\n') {
            for line in lines?.split(|&byte| byte == b'\r').map(<[u8]>::trim_ascii_end) {
                if !line.is_empty() {
                    hasher.update(line).update(b"\n");
                    size += line.len();
                }
            }
        }
        Ok((size >= SHORTEST_TELLING).then(|| Self(hasher.finalize())))
    }
}
