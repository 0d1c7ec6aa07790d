//! Submissions that are alike, by winnowing (Schleimer, Wilkerson and Aiken, 2003).
//!
//! Names and literals are blanked, and comments, layout and imports dropped. Every run of `GRAM`
//! tokens is hashed, and the least hash of every `WINDOW` runs is a fingerprint.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use crate::lang;
use crate::results::class::{Passage, SimilarPair, SimilarSide};
use crate::results::document::{Document, SolutionResult, SourceText};

const GRAM: usize = 10;
const WINDOW: usize = 4;
/// A submission with fewer fingerprints of its own is too short to match in full.
const ENOUGH: f64 = 12.0;
const LEAST_SCORE: f64 = 0.25;
/// Each submission is compared with its likeliest partners only, which keeps the work linear.
const VISITS: usize = 2000;
const NEIGHBOURS: usize = 24;
const PARTNERS: usize = 12;

#[derive(Clone, Copy)]
struct Gram {
    hash: u64,
    passage: Passage,
}

/// FNV-1a, since the result must be the same on every machine.
fn hash(values: impl Iterator<Item = u64>) -> u64 {
    let mixed =
        values.fold(0xcbf2_9ce4_8422_2325, |hash: u64, value| (hash ^ value).wrapping_mul(0x100_0000_01b3));
    mixed ^ (mixed >> 29)
}

fn grams(file: usize, source: &SourceText) -> Vec<Gram> {
    let kept = lang::tokens(&source.name, &source.text)
        .into_iter()
        .filter(|token| !["{", "}", ";"].contains(&token.0));
    let blanked = Vec::from_iter(kept.map(|(text, line)| (hash(text.bytes().map(u64::from)), line)));
    let gram = |run: &[(u64, usize)]| Gram {
        hash: hash(run.iter().map(|token| token.0)),
        passage: Passage { file, first_line: run[0].1, last_line: run[GRAM - 1].1 },
    };
    blanked.windows(GRAM).map(gram).collect()
}

fn fingerprints(sources: &[SourceText], given: &HashSet<u64>) -> Vec<Gram> {
    let of_file = |(file, source)| {
        let grams = grams(file, source);
        let least = grams.windows(WINDOW).filter_map(|window| window.iter().min_by_key(|gram| gram.hash));
        Vec::from_iter(least.filter(|gram| !given.contains(&gram.hash)).copied())
    };
    sources.iter().enumerate().flat_map(of_file).collect()
}

/// Each problem's most similar pairs, the closest first.
pub fn find(document: &Document) -> Vec<SimilarPair> {
    let students = document.class.iter().flat_map(|class| &class.students);
    let teams: HashMap<&str, &str> = students.map(|student| (&*student.key, &*student.team)).collect();
    let mut pairs = Vec::new();
    for problem in &document.problems {
        let given =
            problem.starter.iter().flat_map(|source| grams(0, source)).map(|gram| gram.hash).collect();
        let mut seen = HashSet::new();
        let is_first_of_team = |result: &&SolutionResult| {
            let team = result.student_key.as_deref().and_then(|key| teams.get(key));
            team.is_some_and(|team| team.is_empty() || seen.insert(*team))
        };
        let results: Vec<_> = document
            .results
            .iter()
            .filter(|result| result.problem == problem.problem)
            .filter(is_first_of_team)
            .collect();
        // Only the hashes are kept, since places for a whole class would take most of the judge's memory.
        let prints_of = |who: usize| fingerprints(&results[who].sources, &given);
        let hashes = |who| Vec::from_iter(BTreeSet::from_iter(prints_of(who).iter().map(|gram| gram.hash)));
        let class = Comparison::new((0..results.len()).into_par_iter().map(hashes).collect());
        for (score, a, b) in class.closest() {
            let side = |own: usize, other: usize| SimilarSide {
                student_key: results[own].student_key.clone().unwrap_or_default(),
                passages: class.passages(prints_of(own), other),
            };
            pairs.push(SimilarPair {
                problem: problem.problem.clone(),
                score,
                sides: [side(a, b), side(b, a)],
            });
        }
    }
    pairs.sort_by(|a, b| b.score.total_cmp(&a.score));
    pairs
}

struct Comparison {
    /// Each submission's fingerprints, in order.
    prints: Vec<Vec<u64>>,
    /// Each fingerprint with each of its holders, in order.
    holdings: Vec<(u64, usize)>,
}

impl Comparison {
    fn new(prints: Vec<Vec<u64>>) -> Self {
        let mut holdings = Vec::with_capacity(prints.iter().map(Vec::len).sum());
        holdings.extend(
            prints.iter().enumerate().flat_map(|(who, own)| own.iter().map(move |&print| (print, who))),
        );
        holdings.sort_unstable();
        let (size, mut class) = (prints.len(), Self { prints: Vec::new(), holdings });
        // What most of a class shares is boilerplate; in a very small class it may be a ring of copies.
        let is_telling = |print: &u64| {
            Some(class.holders(*print).len())
                .is_some_and(|holders| holders * 2 <= size || holders < size.clamp(3, 5))
        };
        class.prints = prints.into_iter().map(|own| own.into_iter().filter(is_telling).collect()).collect();
        class
    }

    fn holders(&self, print: u64) -> &[(u64, usize)] {
        let from = &self.holdings[self.holdings.partition_point(|held| held.0 < print)..];
        &from[..from.partition_point(|held| held.0 == print)]
    }

    fn has(&self, who: usize, print: u64) -> bool {
        self.prints[who].binary_search(&print).is_ok()
    }

    /// The rarer a fingerprint, the more it says.
    fn weight(&self, holders: usize) -> f64 {
        (1.0 + self.prints.len() as f64 / holders.max(2) as f64).ln()
    }

    /// Those who share the most of someone's rarest fingerprints.
    fn partners(&self, who: usize) -> impl Iterator<Item = usize> {
        let mut lists = Vec::from_iter(self.prints[who].iter().map(|&print| self.holders(print)));
        lists.sort_by_key(|list| list.len());
        let nearest = lists.iter().flat_map(|list| {
            let after = list.partition_point(|held| held.1 <= who);
            list[after..].iter().chain(&list[..after - 1]).take(NEIGHBOURS)
        });
        let mut shared = BTreeMap::<usize, usize>::new();
        nearest.take(VISITS).for_each(|&(_, other)| *shared.entry(other).or_default() += 1);
        let mut ranked = Vec::from_iter(shared);
        ranked.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        ranked.into_iter().take(PARTNERS).map(|partner| partner.0)
    }

    /// A score is the shared part of the smaller submission, so that padding a copy does not help.
    fn closest(&self) -> Vec<(f64, usize, usize)> {
        let everyone = 0..self.prints.len();
        let weigh =
            |own: &Vec<u64>| own.iter().map(|&print| self.weight(self.holders(print).len())).collect();
        let weights: Vec<Vec<f64>> = self.prints.iter().map(weigh).collect();
        let totals: Vec<f64> = weights.iter().map(|own| own.iter().sum()).collect();
        let pairs: BTreeSet<_> =
            everyone.flat_map(|a| self.partners(a).map(move |b| (a.min(b), a.max(b)))).collect();
        let score = |(a, b): (usize, usize)| {
            let shared = self.prints[a]
                .iter()
                .zip(&weights[a])
                .filter(|print| self.has(b, *print.0))
                .map(|print| print.1);
            let score = shared.sum::<f64>() / totals[a].min(totals[b]).max(ENOUGH * self.weight(2));
            ((score * 1000.0).round() / 1000.0, a, b)
        };
        let mut scored: Vec<_> = pairs.into_iter().map(score).filter(|pair| pair.0 >= LEAST_SCORE).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.truncate(self.prints.len().max(100));
        scored
    }

    /// The lines of one submission that another shares.
    fn passages(&self, own: Vec<Gram>, other: usize) -> Vec<Passage> {
        let mut passages =
            Vec::from_iter(own.iter().filter(|gram| self.has(other, gram.hash)).map(|gram| gram.passage));
        passages.sort_unstable();
        passages.dedup_by(|next, last| {
            let touches = next.file == last.file && next.first_line <= last.last_line + 1;
            last.last_line = if touches { last.last_line.max(next.last_line) } else { last.last_line };
            touches
        });
        passages
    }
}
