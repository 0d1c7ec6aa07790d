//! What was said in an interactive run.

use crate::text::excerpt;

/// The first and the last lines of a conversation.
#[derive(Default)]
pub struct Transcript {
    /// The speaker, how many bytes they had said before the line, and the line.
    lines: Vec<(usize, u64, Vec<u8>)>,
    /// How many lines stand before the gap, if there is one.
    head: Option<usize>,
}

impl Transcript {
    const EACH_END: usize = 10;
    const WIDTH: usize = 100;

    /// Passes over the middle of a flood, since the solution's clock runs while the judge is busy.
    pub fn record(&mut self, speaker: usize, said: u64, bytes: &[u8]) {
        let head = memchr::memchr_iter(b'\n', bytes).nth(Self::EACH_END).map_or(bytes.len(), |at| at + 1);
        let (head, rest) = bytes.split_at(head);
        let tail = memchr::memrchr_iter(b'\n', rest).nth(Self::EACH_END).map_or(0, |at| at + 1);
        let mut at = 0;
        for piece in [head, &rest[tail..]].iter().flat_map(|part| part.split_inclusive(|&byte| byte == b'\n'))
        {
            if at == head.len() {
                at += tail;
            }
            match self.lines.last_mut() {
                Some((last, _, line)) if *last == speaker && !line.ends_with(b"\n") => line.extend(piece),
                _ => self.lines.push((speaker, said + at as u64, piece.to_vec())),
            }
            at += piece.len();
            if let Some((.., line)) = self.lines.last_mut().filter(|(.., line)| line.len() > Self::WIDTH + 2)
            {
                line.drain(Self::WIDTH + 1..line.len() - 1);
            }
            if self.lines.len() > 2 * Self::EACH_END {
                self.lines.remove(Self::EACH_END);
                self.head = Some(Self::EACH_END);
            }
        }
    }

    /// Drops the interactor's lines that start beyond the bytes that the solution read.
    pub fn keep_received(&mut self, received: u64) {
        let is_received = |(speaker, start, _): &(usize, u64, Vec<u8>)| *speaker == 0 || *start < received;
        self.head =
            self.head.map(|head| self.lines.iter().take(head).filter(|line| is_received(line)).count());
        self.lines.retain(is_received);
    }

    pub fn text(&self) -> String {
        let line = |(index, (speaker, _, line)): (usize, &(usize, u64, Vec<u8>))| {
            let gap = if self.head == Some(index) { "…\n" } else { "" };
            format!("{gap}{} {}\n", [">", "<"][*speaker], excerpt(line, Self::WIDTH, 1))
        };
        self.lines.iter().enumerate().map(line).collect()
    }
}
