//! The lines of a solution that can run.

use std::collections::HashMap;

use crate::model::facts::{Part, Place};

pub struct Reach {
    is_live: Vec<bool>,
    /// Each line of a part, by the innermost one: its size, and whether it is live.
    lines: HashMap<Place, (usize, bool)>,
    /// Whether lines in no part are.
    has_top: bool,
}

impl Reach {
    /// Of a whole run, in which the parts that `is_called` accepts are called from outside.
    pub fn of_run(parts: &[Part], is_called: impl Fn(&Part) -> bool) -> Self {
        Self::from(parts, |part| part.is_start || is_called(part), Vec::new())
    }

    /// Of these functions, and what they lead to.
    pub fn within(&self, parts: &[Part], names: &[String]) -> Self {
        Self::from(parts, |part| names.contains(&part.name), self.is_live.clone())
    }

    fn from(parts: &[Part], is_start: impl Fn(&Part) -> bool, in_run: Vec<bool>) -> Self {
        let (mut is_live, mut waiting) = (vec![false; parts.len()], HashMap::<_, Vec<_>>::new());
        let mut pending = Vec::from_iter((0..parts.len()).filter(|&at| is_start(&parts[at])));
        while let Some(at) = pending.pop() {
            let Some(part) = parts.get(at).filter(|_| !is_live[at]) else { continue };
            match part
                .needs
                .filter(|&class| is_live.get(class) == Some(&false) && in_run.get(class) != Some(&true))
            {
                Some(class) => waiting.entry(class).or_default().push(at),
                None => {
                    is_live[at] = true;
                    pending.extend(
                        part.leads_to.iter().copied().chain(waiting.remove(&at).into_iter().flatten()),
                    );
                }
            }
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
        Self { is_live, lines, has_top: in_run.is_empty() }
    }

    pub fn holds(&self, place: Place) -> bool {
        self.lines.get(&place).map_or(self.has_top, |known| known.1)
    }
}
