//! A cursor on a stream of any length, in fixed memory.

use std::io::{self, Read};

/// What stays readable behind the cursor, for showing a difference.
const HISTORY: usize = 1 << 10;

#[inline]
pub fn is_space(byte: u8) -> bool {
    // Looking it up is faster than two comparisons where every token of a long output is visited.
    static SPACES: [bool; 256] = {
        let mut table = [false; 256];
        (table[9], table[10], table[11], table[12], table[13], table[32]) =
            (true, true, true, true, true, true);
        table
    };
    SPACES[usize::from(byte)]
}

pub fn words(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&byte| is_space(byte)).filter(|word| !word.is_empty())
}

pub struct Window<'a> {
    source: &'a mut dyn Read,
    buffer: &'a mut [u8],
    cursor: usize,
    end: usize,
    ended: bool,
    /// What has left the buffer.
    lines_dropped: usize,
    bytes_dropped: usize,
}

impl<'a> Window<'a> {
    pub fn new(source: &'a mut dyn Read, buffer: &'a mut [u8]) -> Self {
        Self { source, buffer, cursor: 0, end: 0, ended: false, lines_dropped: 0, bytes_dropped: 0 }
    }

    /// The bytes from the cursor on: at least `wanted`, unless the stream ends first.
    #[inline]
    pub fn ahead(&mut self, wanted: usize) -> io::Result<&[u8]> {
        if self.end - self.cursor < wanted {
            self.refill(wanted)?;
        }
        Ok(&self.buffer[self.cursor..self.end])
    }

    fn refill(&mut self, wanted: usize) -> io::Result<()> {
        while !self.ended && self.end - self.cursor < wanted {
            if self.end > self.buffer.len() / 2 && self.cursor > HISTORY {
                let dropped = self.cursor - HISTORY;
                self.bytes_dropped += dropped;
                self.lines_dropped += memchr::memchr_iter(b'\n', &self.buffer[..dropped]).count();
                self.buffer.copy_within(dropped..self.end, 0);
                (self.cursor, self.end) = (HISTORY, self.end - dropped);
            }
            let count = self.source.read(&mut self.buffer[self.end..])?;
            self.end += count;
            self.ended = count == 0;
        }
        Ok(())
    }

    /// What is behind the cursor, and `wanted` bytes from it on, unless the stream ends first.
    pub fn around(&mut self, wanted: usize) -> io::Result<(&[u8], &[u8])> {
        let length = self.ahead(wanted)?.len().min(wanted);
        Ok((self.behind(), &self.buffer[self.cursor..self.cursor + length]))
    }

    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.ahead(1)?.first().copied())
    }

    pub fn advance(&mut self, count: usize) {
        self.cursor += count;
    }

    pub fn skip_while(&mut self, skipped: impl Fn(u8) -> bool) -> io::Result<()> {
        while self.peek()?.is_some_and(&skipped) {
            self.cursor += 1;
        }
        Ok(())
    }

    pub fn behind(&self) -> &[u8] {
        &self.buffer[self.cursor.saturating_sub(HISTORY)..self.cursor]
    }

    pub fn at_token_start(&self) -> bool {
        self.behind().last().is_none_or(|&byte| is_space(byte))
    }

    /// The cursor's line, from 1.
    pub fn line(&self) -> usize {
        1 + self.lines_dropped + memchr::memchr_iter(b'\n', &self.buffer[..self.cursor]).count()
    }

    pub fn offset(&self) -> usize {
        self.bytes_dropped + self.cursor
    }

    /// The whole stream, if it is short.
    pub fn whole(&mut self) -> io::Result<Option<&[u8]>> {
        self.ahead(self.buffer.len() / 8)?;
        let is_short = self.ended && self.bytes_dropped == 0 && self.end < self.buffer.len() / 8;
        Ok(is_short.then_some(&self.buffer[..self.end]))
    }
}
