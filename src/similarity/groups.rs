//! Who shares so much that is rare in their class that chance is a poor explanation.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::comparison::{Link, is_most};
use super::traits::Trait;
use crate::results::similar::{RareTrait, Reason, TraitKind};

/// A trait is rare if at most a tenth of the class has it, within these bounds.
const RARE: (usize, usize) = (4, 40);
/// Added to what a pair could share, so that a few rare traits are never enough.
const DOUBT: f64 = 20.0;
const LEAST_STRENGTH: f64 = 0.34;
const EXAMPLES: usize = 3;
const EXAMPLE_CHARACTERS: usize = 80;

/// A statement has many fingerprints, and a comment is one trait.
fn worth(kind: TraitKind) -> f64 {
    match kind {
        TraitKind::Code => 1.0,
        TraitKind::Layout | TraitKind::Name => 4.0,
        TraitKind::Text | TraitKind::Comment | TraitKind::WrongOutput => 8.0,
    }
}

#[derive(Default)]
pub struct Rarities {
    /// Who has each rare trait.
    holders: HashMap<u64, (TraitKind, Vec<usize>)>,
    /// Each submission's rare traits.
    own: Vec<Vec<u64>>,
}

impl Rarities {
    /// Takes in the next submission.
    pub fn add(&mut self, traits: &[Trait]) {
        for found in traits {
            let holders = &mut self.holders.entry(found.hash).or_insert((found.kind, Vec::new())).1;
            // One more than the most shows that it is not rare.
            if holders.len() <= RARE.1 {
                holders.push(self.own.len());
            }
        }
        self.own.push(traits.iter().map(|found| found.hash).collect());
    }

    /// Drops the common traits. Call it once every submission is added.
    /// What all of the few who use some language share may be that language's own.
    pub fn keep_the_rare(&mut self, is_minority: bool) {
        let (size, holders) = (self.own.len(), &mut self.holders);
        let most = (size / 10).clamp(RARE.0, RARE.1).min(size.saturating_sub(is_minority.into()));
        holders.retain(|_, (_, who)| who.len() <= most && !is_most(who.len(), size));
        self.own.iter_mut().for_each(|own| own.retain(|hash| holders.contains_key(hash)));
    }

    /// Each rare trait's weight and holders.
    fn weighed(&self, who: usize) -> impl Iterator<Item = (f64, &[usize])> {
        let held = self.own[who].iter().filter_map(|hash| self.holders.get(hash));
        held.map(|(kind, holders)| (worth(*kind) / (holders.len().max(2) - 1) as f64, &holders[..]))
    }

    /// The links of the first `students` submissions, the strongest first.
    fn links(&self, students: usize) -> Vec<Link> {
        let totals =
            Vec::from_iter((0..self.own.len()).map(|who| self.weighed(who).map(|it| it.0).sum::<f64>()));
        let of_student = |a: usize| {
            let mut shared = BTreeMap::<usize, f64>::new();
            for (weight, holders) in self.weighed(a) {
                holders.iter().filter(|&&b| b > a).for_each(|&b| *shared.entry(b).or_default() += weight);
            }
            let link = |(b, shared): (usize, f64)| (shared / (totals[a].min(totals[b]) + DOUBT), a, b);
            Vec::from_iter(shared.into_iter().map(link).filter(|link| link.0 >= LEAST_STRENGTH))
        };
        let mut links: Vec<_> = (0..students).into_par_iter().flat_map_iter(of_student).collect();
        links.sort_by(|a, b| b.0.total_cmp(&a.0));
        links
    }

    /// For each group, the fewest and strongest links that join it.
    pub fn groups(&self, students: usize) -> Vec<Vec<Link>> {
        let (mut group_of, mut joining) = (Vec::from_iter(0..self.own.len()), Vec::new());
        for link in self.links(students) {
            let (kept, joined) = (group_of[link.1], group_of[link.2]);
            if kept != joined {
                group_of.iter_mut().filter(|group| **group == joined).for_each(|group| *group = kept);
                joining.push(link);
            }
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        joining.into_iter().for_each(|link| groups.entry(group_of[link.1]).or_default().push(link));
        groups.into_values().collect()
    }

    pub fn reasons<'a>(
        &self,
        links: &[Link],
        traits_of: impl Fn(usize) -> Vec<Trait<'a>>,
        has_line: impl Fn(usize, &str) -> bool,
    ) -> Vec<Reason> {
        let (members, mut seen) = (members(links), HashSet::new());
        let mut shown = BTreeMap::<TraitKind, BTreeMap<&str, usize>>::new();
        let mut quotable = HashSet::new();
        for &(_, a, b) in links {
            for found in traits_of(a) {
                let Some((_, holders)) = self.holders.get(&found.hash) else { continue };
                if holders.contains(&b) && seen.insert(found.hash) {
                    let others = holders.iter().filter(|who| !members.contains(who)).count();
                    let least = shown.entry(found.kind).or_default().entry(found.example).or_insert(others);
                    *least = others.min(*least);
                    if !matches!(found.kind, TraitKind::Code | TraitKind::Layout)
                        || has_line(b, found.example)
                    {
                        quotable.insert(found.example);
                    }
                }
            }
        }
        let reason = |(kind, examples): (_, BTreeMap<&str, usize>)| {
            let mut examples = Vec::from_iter(examples);
            examples.sort_by_key(|(text, others)| (*others, std::cmp::Reverse(text.trim().len())));
            let example = |&(text, others): &(&str, usize)| {
                let mut characters = text.trim().chars();
                let start = String::from_iter(characters.by_ref().take(EXAMPLE_CHARACTERS));
                RareTrait { text: start + characters.next().map_or("", |_| "…"), others }
            };
            Reason {
                kind,
                count: examples.len(),
                examples: examples
                    .iter()
                    .filter(|it| quotable.contains(it.0))
                    .take(EXAMPLES)
                    .map(example)
                    .collect(),
            }
        };
        shown.into_iter().map(reason).collect()
    }
}

pub fn members(links: &[Link]) -> BTreeSet<usize> {
    links.iter().flat_map(|link| [link.1, link.2]).collect()
}
