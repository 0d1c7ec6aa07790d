//! The bytes that go into a run and come out of it. Saved text becomes plain UTF-8 with LF, whatever saved it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, Write};
use std::path::Path;

use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};
use serde::Serialize;

use crate::model::case::Content;
use crate::store::digest::Digest;
use crate::text::{TEXT_SAMPLE, is_text, without_bom};

#[derive(Clone, Copy)]
pub enum Data<'a> {
    /// As a person saved it.
    Saved(&'a Path),
    /// To be passed on byte for byte.
    Raw(&'a Path),
    Memory(&'a [u8]),
    /// A nameless file of the judge's own.
    Open(&'a File),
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
            Self::Memory(_) | Self::Open(_) => None,
        }
    }

    /// What [`Self::Saved`] would give of a file that holds these bytes.
    pub fn as_if_saved(bytes: &[u8]) -> io::Result<Vec<u8>> {
        let mut converted = Vec::new();
        classified(bytes, true)?.0.read_to_end(&mut converted).map(|_| converted)
    }

    pub fn open(self) -> io::Result<Box<dyn Read + 'a>> {
        if matches!(self, Self::Saved(_)) { Ok(self.open_and_classify()?.0) } else { self.open_as_stored() }
    }

    /// Also tells whether it is text.
    pub fn open_and_classify(self) -> io::Result<(Box<dyn Read + 'a>, bool)> {
        classified(self.open_as_stored()?, matches!(self, Self::Saved(_)))
    }

    fn open_as_stored(self) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Saved(path) | Self::Raw(path) => Box::new(
                File::open(path).map_err(|cause| io::Error::other(format!("{}: {cause}", path.display())))?,
            ),
            Self::Memory(bytes) => Box::new(bytes),
            Self::Open(mut file) => Box::new(file.rewind().map(|()| file)?),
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
            Self::Open(file) => file.metadata()?.len(),
        })
    }

    /// A copy that a program can read, seek, map and open again, and that nothing can change.
    pub(super) fn sealed(self, buffer: &mut [u8]) -> io::Result<File> {
        if let Self::Open(mut file) = self {
            return file.rewind().and_then(|()| file.try_clone());
        }
        let mut copy = memory_file()?;
        let (mut source, mut filled) = (self.open()?, 0);
        while let count @ 1.. = source.read(&mut buffer[filled..])? {
            filled += count;
            if filled == buffer.len() {
                copy.write_all(&buffer[..std::mem::take(&mut filled)])?;
            }
        }
        copy.write_all(&buffer[..filled])?;
        seal(copy)
    }
}

fn classified<'a>(mut source: impl Read + 'a, converts: bool) -> io::Result<(Box<dyn Read + 'a>, bool)> {
    let mut start = Vec::with_capacity(8 << 10);
    let has_more = (&mut source).take(TEXT_SAMPLE as u64).read_to_end(&mut start)? == TEXT_SAMPLE;
    let is_text = is_text(&start);
    let is_plain = !has_more && start.is_ascii() && !start.contains(&b'\r');
    let whole = Cursor::new(start).chain(source.take(if has_more { u64::MAX } else { 0 }));
    if converts && is_text && !is_plain {
        return Ok((Box::new(as_plain_text(whole)), true));
    }
    Ok((Box::new(whole), is_text))
}

/// A stream that is taken for text, as UTF-8 with LF.
pub fn as_plain_text(source: impl Read) -> impl Read {
    LineFeeds { source: BufReader::new(without_bom(source)) }
}

fn memory_file() -> io::Result<File> {
    Ok(memfd_create("judge", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

fn seal(mut file: File) -> io::Result<File> {
    fcntl_add_seals(&file, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL)?;
    file.rewind().map(|()| file)
}

/// What a program printed or wrote. Most of a large one stays out of the judge's own memory.
#[derive(Default)]
pub struct Output {
    /// All of it, unless it is large.
    pub start: Vec<u8>,
    large: Option<File>,
}

impl Output {
    const LARGE: u64 = 1 << 20;

    pub fn read(mut source: impl Read) -> io::Result<Self> {
        let mut start = Vec::new();
        if (&mut source).take(Self::LARGE).read_to_end(&mut start)? < Self::LARGE as usize {
            return Ok(start.into());
        }
        let mut file = memory_file()?;
        io::copy(&mut (&start[..]).chain(source), &mut file)?;
        Ok(Self { start, large: Some(seal(file)?) })
    }

    pub fn data(&self) -> Data<'_> {
        self.large.as_ref().map_or(Data::Memory(&self.start), Data::Open)
    }

    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        if self.large.is_none() {
            Ok(self.start[..].into())
        } else {
            self.data().head(u64::MAX).map(Cow::Owned)
        }
    }
}

impl From<Vec<u8>> for Output {
    fn from(start: Vec<u8>) -> Self {
        Self { start, large: None }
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

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn windows_text_reads_as_plain_text_however_it_is_cut() {
        let mut random = ChaCha8Rng::seed_from_u64(2);
        for round in 0..3000 {
            // Some have a character or a line end across the end of the sample.
            let padding = if round % 100 < 4 {
                (TEXT_SAMPLE >> (round % 4 / 2)) - random.random_range(1..9)
            } else {
                0
            };
            let end = (0..random.random_range(1..12))
                .map(|_| ['\r', '\n', 'a', '가', '😀'][random.random_range(0..5)]);
            let text = "x".repeat(padding) + &String::from_iter(end);
            let marked = format!("\u{feff}{text}");
            let saved: Vec<u8> = match round % 4 {
                0 => text.clone().into_bytes(),
                1 => marked.into_bytes(),
                2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            };
            let (mut plain, mut source) = (Vec::new(), classified(&saved[..], true).unwrap().0);
            let mut piece = vec![0; random.random_range(1..9)];
            while let count @ 1.. = source.read(&mut piece).unwrap() {
                plain.extend(&piece[..count]);
            }
            assert_eq!(String::from_utf8(plain).unwrap(), text.replace("\r\n", "\n"));
        }
    }

    #[test]
    fn only_text_is_converted() {
        let binary: [&[u8]; 7] = [
            b"P5\n4 1\n255\nd\r\n\xc8\r\n",
            b"P6 # made by hand\n1 1 255\nd\r\n",
            b"%PDF-1.4\r\n",
            b"\x89PNG\r\n\x1a\n\0\0\0\r",
            b"\xff\xfe\x01\0\r\0\n\0",
            b"\xff\xfe\r\0\n\0\x10\xdc\x41\0",
            b"\x9c\r\n\xe1\n\xfa",
        ];
        binary.into_iter().for_each(|bytes| assert_eq!(Data::as_if_saved(bytes).unwrap(), bytes));
        let text: [(&[u8], &[u8]); 5] = [
            (b"caf\xe9\r\nb\n", b"caf\xe9\nb\n"),
            (b"P2\r\n1 1\r\n9\r\n3\r\n", b"P2\n1 1\n9\n3\n"),
            (b"P4 10 3\r\nis a shelf\r\n", b"P4 10 3\nis a shelf\n"),
            (b"P5 finishes first\r\n", b"P5 finishes first\n"),
            (b"\x1b[1m\t\x07a\r\nb\n", b"\x1b[1m\t\x07a\nb\n"),
        ];
        text.into_iter().for_each(|(saved, plain)| assert_eq!(Data::as_if_saved(saved).unwrap(), plain));
    }
}
