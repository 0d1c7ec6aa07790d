//! From bytes to text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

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
