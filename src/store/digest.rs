//! Content hashes, which name everything that is stored.

use std::io::{self, Read};

use serde::Serialize;

/// Raise this only with a fix that makes stored builds or results wrong: it has them all run again.
const REVISION: u32 = 7;

/// The key of something stored: a digest of all that it was made from.
pub fn key_of(purpose: &str, made_from: &impl Serialize) -> io::Result<String> {
    Ok(Digest::default().value(&(purpose, REVISION, made_from))?.finish())
}

#[derive(Clone, Default)]
pub struct Digest(blake3::Hasher);

impl Digest {
    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
        self
    }

    pub fn value(self, value: &impl Serialize) -> io::Result<Self> {
        Ok(self.bytes(&serde_json::to_vec(value)?))
    }

    pub fn stream(self, reader: impl Read) -> io::Result<Self> {
        Ok(self.bytes(blake3::Hasher::new().update_reader(reader)?.finalize().as_bytes()))
    }

    pub fn finish(&self) -> String {
        self.0.finalize().to_hex()[..32].to_owned()
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    #[test]
    fn a_value_that_cannot_be_written_has_no_key() {
        let path = std::path::Path::new(std::ffi::OsStr::from_bytes(b"\xff"));
        assert!(super::key_of("test", &path).is_err());
    }
}
