//! The lines around a difference. They are matched whole, and only then cut to be shown.

use std::io;

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::window::{Window, is_space, words};
use crate::model::judging::{Comparison, Spacing};
use crate::text::{count, revealed, spelled_out};

/// Bytes shown on each side of the difference.
pub const MARGIN: usize = 40;
/// How far past the difference lines are matched.
const BYTES_AHEAD: usize = 30 << 10;
const LINES_AHEAD: usize = 300;
/// Lines shown of each side of a change, and of what follows it.
const CHANGED_LINES: usize = 3;
const LINES_AFTER: usize = 2;

struct Line {
    /// With its line end.
    whole: Vec<u8>,
    /// Where the cursor is in it, or else its start.
    focus: usize,
}

impl Line {
    /// What the checker sees of it.
    fn key(&self, how: &Comparison) -> Vec<u8> {
        let key = match how.spacing {
            Spacing::Tokens => Vec::from_iter(words(&self.whole)).join(&b' '),
            Spacing::Lines => self.whole.trim_ascii_end().into(),
            _ => self.whole.clone(),
        };
        if how.ignore_case { key.to_ascii_lowercase() } else { key }
    }

    fn shown(&self, marks_blanks: bool) -> String {
        let text = self.whole.strip_suffix(b"\n").unwrap_or(&self.whole);
        let boundary =
            |from: usize| (from..text.len()).take(4).find(|&at| at == 0 || text[at] & 0xc0 != 0x80);
        let start = boundary(self.focus.saturating_sub(MARGIN)).unwrap_or(0);
        let end = boundary(self.focus + MARGIN).unwrap_or(text.len().min(self.focus + MARGIN + 3));
        let (cut, shown) =
            (|is_cut| if is_cut { "…" } else { "" }, revealed(&spelled_out(&text[start..end])));
        let content = shown.trim_end_matches(|c: char| c.is_ascii() && is_space(c as u8));
        let ending = match marks_blanks && end == text.len() {
            true => [&shown[content.len()..], if text.len() < self.whole.len() { "⏎" } else { "" }]
                .concat()
                .replace(' ', "·")
                .replace('\t', "→")
                .replace('\r', "␍"),
            false => shown[content.len()..].trim_end_matches('\r').into(),
        };
        format!("{}{content}{ending}{}", cut(start > 0), cut(end < text.len()))
    }
}

/// From the line before the cursor's. Also whether they reach the end of the stream.
fn lines_of(window: &mut Window) -> io::Result<(Vec<Line>, bool)> {
    let (behind, ahead) = window.around(BYTES_AHEAD)?;
    // What lies further back has matched, however it was spaced.
    let tail = |line: &[u8]| line[line.len().saturating_sub(MARGIN + 4)..].to_vec();
    let mut before = behind.rsplit(|&byte| byte == b'\n').map(tail);
    let (started, previous) = (before.next().unwrap_or_default(), before.next());
    let mut later = ahead.split_inclusive(|&byte| byte == b'\n');
    let own = Line { whole: [&started, later.next().unwrap_or_default()].concat(), focus: started.len() };
    let previous = previous.map(|line| Line { focus: line.len(), whole: [&line[..], b"\n"].concat() });
    let others = later.by_ref().take(LINES_AHEAD).map(|line| Line { whole: line.into(), focus: 0 });
    let lines =
        Vec::from_iter(previous.into_iter().chain([own]).chain(others).filter(|it| !it.whole.is_empty()));
    Ok((lines, ahead.len() < BYTES_AHEAD && later.next().is_none()))
}

/// Each line starts with `-` (the answer), `+` (the output) or a space (both).
pub fn around_cursors(how: &Comparison, answer: &mut Window, output: &mut Window) -> io::Result<String> {
    let ((old, has_all_old), (new, has_all_new)) = (lines_of(answer)?, lines_of(output)?);
    let [old_keys, new_keys] =
        [&old, &new].map(|lines| Vec::from_iter(lines.iter().map(|line| line.key(how))));
    let ops = capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys);
    let first = ops.iter().position(|op| op.tag() != DiffTag::Equal).unwrap_or(0);
    let (mut diff, mut unshown) = (String::new(), 0);
    for (index, op) in ops.iter().enumerate() {
        let (removed, added) = (&old[op.old_range()], &new[op.new_range()]);
        let mut show = |sign: char, lines: &[Line], most: usize, marks_blanks: bool| {
            diff.extend(lines.iter().take(most).map(|line| format!("{sign}{}\n", line.shown(marks_blanks))));
        };
        let is_spacing = || {
            let tokens = |keys: &[Vec<u8>]| Vec::from_iter(words(&keys.join(&b' ')).map(Vec::from));
            how.spacing == Spacing::Tokens
                && tokens(&old_keys[op.old_range()]) == tokens(&new_keys[op.new_range()])
        };
        // Where one side was cut short, the other's last lines have nothing to match.
        let is_cut_off = index + 1 == ops.len() && !(has_all_old && has_all_new);
        let size = if is_cut_off { removed.len().min(added.len()) } else { removed.len().max(added.len()) };
        match op {
            DiffOp::Equal { .. } if index <= first + 1 => show(' ', added, LINES_AFTER, false),
            DiffOp::Equal { .. } => {}
            _ if index == first => {
                let is_alike = |(a, b): (&Line, &Line)| a.whole.trim_ascii_end() == b.whole.trim_ascii_end();
                let is_blank = |line: &Line| line.whole.trim_ascii().is_empty();
                let marks_blanks = how.spacing != Spacing::Tokens
                    && (removed.iter().zip(added).take(CHANGED_LINES).any(is_alike)
                        || removed.iter().chain(added).all(is_blank));
                show('-', removed, CHANGED_LINES, marks_blanks);
                show('+', added, CHANGED_LINES, marks_blanks);
                unshown += size.saturating_sub(CHANGED_LINES);
                if removed.len().max(added.len()) > CHANGED_LINES && index + 1 < ops.len() {
                    diff += " …\n";
                }
            }
            _ if is_spacing() => {}
            _ => unshown += size,
        }
    }
    // With a tolerance or a search, lines that differ may still pass.
    if unshown > 0 && how.tolerance.is_none() && how.search.is_none() {
        let least = if has_all_old && has_all_new { "" } else { "at least " };
        diff += &format!(" … and {least}{} with a difference\n", count(unshown, "more line"));
    }
    Ok(diff)
}
