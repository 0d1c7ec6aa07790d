//! Reading source text, in ways that several languages share.

use crate::model::source::SourceFile;
use crate::text::units::Bytes;
use crate::text::{decode, read_bounded, stem};

/// All the files of one program together.
pub const LARGEST_SOURCE: Bytes = Bytes::mib(16);

/// An unreadable file is reported when it is built.
pub fn read(file: &SourceFile) -> String {
    decode(&read_bounded(&file.path, LARGEST_SOURCE).unwrap_or_default())
}

pub fn is_called_main(name: &str) -> bool {
    ["main", "__main__"].contains(&stem(name).to_lowercase().as_str())
}

pub fn as_text(bytes: &[u8]) -> Vec<u8> {
    decode(bytes).replace("\r\n", "\n").into_bytes()
}
