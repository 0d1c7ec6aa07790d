//! The lines of a solution that can run.

use std::collections::HashMap;

use super::facts::{FileLine, Link, Part};

pub struct Reach {
    /// Each line of a part, by the innermost one: its size, and whether it is live.
    lines: HashMap<FileLine, (usize, bool)>,
    /// Whether the lines that are in no part are live.
    has_top: bool,
}

impl Reach {
    /// What is reached from `starts`, or from the functions named in `within` if there are any.
    /// With `takes_doubt`, also by calls that no run has shown.
    pub fn new(parts: &[Part], starts: &[usize], within: &[String], takes_doubt: bool) -> Self {
        let mut is_live = live(parts, starts.into(), &[], |link| takes_doubt || link != Link::MayCall);
        if !within.is_empty() {
            let named = (0..parts.len()).filter(|&at| within.contains(&parts[at].name));
            is_live = live(parts, named.collect(), &is_live, |link| {
                link == Link::Uses || (takes_doubt && link == Link::MayCall)
            });
        }
        let mut lines = HashMap::new();
        for (part, &is_live) in parts.iter().zip(&is_live).filter(|found| found.0.lines.0 > 0) {
            let size = part.lines.1.saturating_sub(part.lines.0);
            for line in part.lines.0..=part.lines.1 {
                let known = lines.entry((part.file, line)).or_insert((size, is_live));
                if size < known.0 || (size == known.0 && is_live) {
                    *known = (size, is_live);
                }
            }
        }
        Self { lines, has_top: within.is_empty() }
    }

    pub fn holds(&self, place: FileLine) -> bool {
        self.lines.get(&place).map_or(self.has_top, |known| known.1)
    }
}

/// A method waits for its class, unless that is live `elsewhere`.
fn live(
    parts: &[Part],
    mut pending: Vec<usize>,
    elsewhere: &[bool],
    follows: impl Fn(Link) -> bool,
) -> Vec<bool> {
    let (mut is_live, mut waiting) = (vec![false; parts.len()], HashMap::<_, Vec<_>>::new());
    while let Some(at) = pending.pop() {
        let Some(part) = parts.get(at).filter(|_| !is_live[at]) else { continue };
        match part
            .needs
            .filter(|&class| is_live.get(class) == Some(&false) && elsewhere.get(class) != Some(&true))
        {
            Some(class) => waiting.entry(class).or_default().push(at),
            None => {
                is_live[at] = true;
                pending.extend(part.links.iter().filter(|link| follows(link.1)).map(|link| link.0));
                pending.extend(waiting.remove(&at).into_iter().flatten());
            }
        }
    }
    is_live
}
