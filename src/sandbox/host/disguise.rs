//! Makes a sandbox's real folders read as they do at the `namespaces` level, in whatever a program prints or writes.

use std::io::{self, Read};
use std::path::Path;

use memchr::memmem;

use crate::sandbox::confinement::jail::{PROGRAM, WORK};

/// Each real path is longer than what stands for it.
#[derive(Clone, Default)]
pub struct Disguise(Vec<(Vec<u8>, &'static str)>);

impl Disguise {
    pub fn of(base: &Path) -> Self {
        let real = |name: &str| base.join(name).into_os_string().into_encoded_bytes();
        Self(vec![(real("work"), WORK), (real("program"), PROGRAM)])
    }

    /// Changes the bytes from `start` on.
    pub fn apply(&self, bytes: &mut Vec<u8>, start: usize) {
        for (real, shown) in &self.0 {
            let (mut changed, mut next) = (Vec::new(), start);
            for found in memmem::find_iter(&bytes[start..], real) {
                changed.extend(bytes[next..start + found].iter().chain(shown.as_bytes()));
                next = start + found + real.len();
            }
            bytes.splice(start..next, changed);
        }
    }

    /// How many of the last bytes may be the start of a real path.
    fn unfinished(&self, bytes: &[u8]) -> usize {
        let longest = |real: &Vec<u8>| (1..real.len()).rev().find(|&length| bytes.ends_with(&real[..length]));
        self.0.iter().filter_map(|path| longest(&path.0)).max().unwrap_or(0)
    }
}

/// A stream's bytes that have been read and not yet passed on.
#[derive(Default)]
pub struct Disguising {
    pub disguise: Disguise,
    held: Vec<u8>,
    /// How many of them are final.
    ready: usize,
}

impl Disguising {
    pub fn new(disguise: Disguise) -> Self {
        Self { disguise, ..Self::default() }
    }

    pub fn read(
        &mut self,
        buffer: &mut [u8],
        mut source: impl FnMut(&mut [u8]) -> io::Result<usize>,
    ) -> io::Result<usize> {
        while self.ready == 0 {
            let count = source(buffer)?;
            let (new, paths) = (&buffer[..count], &self.disguise.0);
            let is_plain = paths.iter().all(|path| memmem::find(new, &path.0).is_none());
            if self.held.is_empty() && is_plain && self.disguise.unfinished(new) == 0 {
                return Ok(count);
            }
            self.held.extend(new);
            self.disguise.apply(&mut self.held, 0);
            self.ready = self.held.len() - if count == 0 { 0 } else { self.disguise.unfinished(&self.held) };
        }
        let count = self.ready.min(buffer.len());
        buffer[..count].copy_from_slice(&self.held[..count]);
        self.held.drain(..count);
        self.ready -= count;
        Ok(count)
    }

    pub fn reading<R: Read>(self, source: R) -> Disguised<R> {
        Disguised(self, source)
    }
}

pub struct Disguised<R>(Disguising, R);

impl<R: Read> Read for Disguised<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer, |buffer| self.1.read(buffer))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_found_wherever_the_stream_is_cut() {
        let text = "/t /t/j/work/a/t/j/t/j/program /t/j/work/t/j/wor";
        for size in 1..=text.len() {
            let mut stream = Disguising::new(Disguise::of("/t/j".as_ref())).reading(text.as_bytes());
            let (mut all, mut buffer) = (Vec::new(), vec![0; size]);
            while let count @ 1.. = stream.read(&mut buffer).unwrap() {
                all.extend_from_slice(&buffer[..count]);
            }
            assert_eq!(str::from_utf8(&all), Ok("/t /tmp/a/t/j/program /tmp/t/j/wor"));
        }
    }
}
