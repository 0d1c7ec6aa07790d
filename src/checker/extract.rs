//! `extract`: reading only what a pattern captures.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use regex::bytes::Regex;

use super::difference::as_added_lines;
use crate::text::excerpt;
use crate::text::units::Bytes;

pub const LONGEST_LINE: Bytes = Bytes::mib(1);
/// Bytes of the source that are kept, to be shown.
const KEPT: usize = 2000;

/// A line for each match in the source, with its groups between spaces.
pub struct Captured<'a> {
    pattern: &'a Regex,
    source: BufReader<&'a mut dyn Read>,
    line: Vec<u8>,
    start: Vec<u8>,
    ready: Cursor<Vec<u8>>,
    /// The whole of the first match, cut short.
    pub first: Option<String>,
    /// Reading has stopped at a line that is too long.
    pub overflowed: bool,
}

impl<'a> Captured<'a> {
    pub fn new(pattern: &'a Regex, source: &'a mut dyn Read) -> Self {
        let source = BufReader::new(source);
        Self {
            pattern,
            source,
            line: Vec::new(),
            start: Vec::new(),
            ready: Cursor::default(),
            first: None,
            overflowed: false,
        }
    }

    /// The start of the whole source, as the lines of a difference.
    pub fn as_printed(&mut self) -> io::Result<String> {
        (&mut self.source).take((KEPT - self.start.len()) as u64).read_to_end(&mut self.start)?;
        Ok(as_added_lines(&self.start, KEPT / 2, 20))
    }

    /// False at the end.
    fn search_next_line(&mut self) -> io::Result<bool> {
        self.line.clear();
        let length = (&mut self.source).take(LONGEST_LINE.0 + 1).read_until(b'\n', &mut self.line)?;
        self.start.extend(self.line.iter().take(KEPT - self.start.len()));
        self.overflowed |= length as u64 > LONGEST_LINE.0;
        if length == 0 || self.overflowed {
            return Ok(false);
        }
        let line = self.line.strip_suffix(b"\n").unwrap_or(&self.line);
        let mut ready = Vec::new();
        for found in self.pattern.captures_iter(line.strip_suffix(b"\r").unwrap_or(line)) {
            let groups = found.iter().skip(usize::from(found.len() > 1)).flatten();
            let groups: Vec<_> =
                groups.map(|group| group.as_bytes()).filter(|text| !text.is_empty()).collect();
            if !groups.is_empty() {
                self.first.get_or_insert_with(|| excerpt(&found[0], 80, 1));
                ready.extend(groups.join(&b' '));
                ready.push(b'\n');
            }
        }
        self.ready = Cursor::new(ready);
        Ok(true)
    }
}

impl Read for Captured<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.fill_buf()?.is_empty() && self.search_next_line()? {}
        self.ready.read(buffer)
    }
}
