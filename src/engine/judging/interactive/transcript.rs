//! What was said in an interactive run.

use crate::text::excerpt;

/// The first and the last lines of a conversation.
#[derive(Default)]
pub struct Transcript {
    lines: Vec<(usize, Vec<u8>)>,
    was_cut: bool,
}

impl Transcript {
    const EACH_END: usize = 10;
    const WIDTH: usize = 100;

    /// Passes over the middle of a flood, since the solution's clock runs while the judge is busy.
    pub fn record(&mut self, speaker: usize, bytes: &[u8]) {
        let head = memchr::memchr_iter(b'\n', bytes).nth(Self::EACH_END).map_or(bytes.len(), |at| at + 1);
        let (head, rest) = bytes.split_at(head);
        let tail = memchr::memrchr_iter(b'\n', rest).nth(Self::EACH_END).map_or(0, |at| at + 1);
        for piece in [head, &rest[tail..]].iter().flat_map(|part| part.split_inclusive(|&byte| byte == b'\n'))
        {
            match self.lines.last_mut() {
                Some((last, line)) if *last == speaker && !line.ends_with(b"\n") => line.extend(piece),
                _ => self.lines.push((speaker, piece.to_vec())),
            }
            if let Some((_, line)) = self.lines.last_mut().filter(|(_, line)| line.len() > Self::WIDTH + 2) {
                line.drain(Self::WIDTH + 1..line.len() - 1);
            }
            if self.lines.len() > 2 * Self::EACH_END {
                self.lines.remove(Self::EACH_END);
                self.was_cut = true;
            }
        }
    }

    pub fn text(&self) -> String {
        let line = |(index, (speaker, line)): (usize, &(usize, Vec<u8>))| {
            let gap = if self.was_cut && index == Self::EACH_END { "…\n" } else { "" };
            format!("{gap}{} {}\n", [">", "<"][*speaker], excerpt(line, Self::WIDTH, 1))
        };
        self.lines.iter().enumerate().map(line).collect()
    }
}
