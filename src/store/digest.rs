//! Content hashes, which name everything that is stored.

use std::io::{
    Read, {self},
};

use serde::Serialize;

/// Raise this only with a fix that makes stored builds or results wrong: it has them all run again.
const REVISION: u32 = 1;

#[derive(Clone, Default)]
pub struct Digest(blake3::Hasher);

impl Digest {
    pub fn of(purpose: &str) -> Self {
        Self::default().value(&(purpose, REVISION))
    }

    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
        self
    }

    pub fn value(self, value: &impl Serialize) -> Self {
        self.bytes(&serde_json::to_vec(value).unwrap_or_default())
    }

    pub fn stream(self, reader: impl Read) -> io::Result<Self> {
        Ok(self.bytes(blake3::Hasher::new().update_reader(reader)?.finalize().as_bytes()))
    }

    pub fn finish(&self) -> String {
        self.0.finalize().to_hex()[..32].to_owned()
    }
}
