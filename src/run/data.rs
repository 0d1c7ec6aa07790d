//! Test data as programs and checkers get it: plain UTF-8 with LF, whatever saved it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;

use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};
use serde::Serialize;

use crate::model::case::Content;
use crate::store::digest::Digest;
use crate::text::without_bom;

#[derive(Clone, Copy)]
pub enum Data<'a> {
    /// As a person saved it.
    Saved(&'a Path),
    /// To be passed on byte for byte.
    Raw(&'a Path),
    Memory(&'a [u8]),
}

impl<'a> Data<'a> {
    pub fn file(path: &'a Path, raw: bool) -> Self {
        if raw { Self::Raw(path) } else { Self::Saved(path) }
    }

    pub fn of(content: &'a Content, raw: bool) -> Self {
        match content {
            Content::File(path) => Self::file(path, raw),
            Content::Text(text) => Self::Memory(text.as_bytes()),
        }
    }

    pub fn path(self) -> Option<&'a Path> {
        match self {
            Self::Saved(path) | Self::Raw(path) => Some(path),
            Self::Memory(_) => None,
        }
    }

    /// The same, from any stream.
    pub fn normalise(source: impl Read) -> impl Read {
        LineFeeds { source: BufReader::new(without_bom(BufReader::new(source))) }
    }

    pub fn open(self) -> io::Result<Box<dyn Read + 'a>> {
        let open = |path: &Path| {
            File::open(path).map_err(|cause| io::Error::other(format!("{}: {cause}", path.display())))
        };
        Ok(match self {
            Self::Saved(path) => Box::new(Self::normalise(open(path)?)),
            Self::Raw(path) => Box::new(open(path)?),
            Self::Memory(bytes) => Box::new(bytes),
        })
    }

    pub fn head(self, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()?.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// No less than its size once opened. UTF-16 can grow by half.
    pub fn size_at_most(self) -> io::Result<u64> {
        Ok(match self {
            Self::Saved(path) | Self::Raw(path) => path.metadata()?.len() * 3 / 2,
            Self::Memory(bytes) => bytes.len() as u64,
        })
    }

    /// A copy that a program can read, seek, map and open again, and that nothing can change.
    pub fn sealed(self, buffer: &mut [u8]) -> io::Result<File> {
        let mut copy = File::from(memfd_create("judge", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
        let (mut source, mut filled) = (self.open()?, 0);
        while let count @ 1.. = source.read(&mut buffer[filled..])? {
            filled += count;
            if filled == buffer.len() {
                copy.write_all(&buffer[..std::mem::take(&mut filled)])?;
            }
        }
        copy.write_all(&buffer[..filled])?;
        fcntl_add_seals(&copy, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL)?;
        copy.rewind()?;
        Ok(copy)
    }
}

/// By its content.
impl Serialize for Data<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let content = self.open().and_then(|content| Digest::default().stream(content));
        content.map_err(serde::ser::Error::custom)?.finish().serialize(serializer)
    }
}

/// Turns CRLF into LF.
struct LineFeeds<R> {
    source: R,
}

impl<R: BufRead> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        let Some(first) = memchr::memchr(b'\r', &buffer[..count]) else { return Ok(count) };
        let mut kept = first;
        for index in first..count - 1 {
            buffer[kept] = buffer[index];
            kept += usize::from(buffer[index] != b'\r' || buffer[index + 1] != b'\n');
        }
        buffer[kept] = buffer[count - 1];
        if buffer[kept] == b'\r' && self.source.fill_buf()?.starts_with(b"\n") {
            buffer[kept] = b'\n';
            self.source.consume(1);
        }
        Ok(kept + 1)
    }
}
