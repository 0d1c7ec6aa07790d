//! Scores of pairs, and which of them stand out, in work that grows with the class and not with its square.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::traits::hash;

/// A submission that weighs less than this many of the rarest fingerprints cannot match in full.
const ENOUGH: f64 = 4.0;
/// Each submission is scored against its likeliest partners only.
const VISITS: usize = 3000;
const NEIGHBOURS: usize = 64;
const CANDIDATES: usize = 24;
/// A student's two closest partners are listed, and those that are about as close as the first.
const PARTNERS: usize = 2;
const ABOUT: f64 = 0.03;
const MOST_PARTNERS: usize = 12;
/// A problem has at most this many pairs, or as many as it has students.
const MOST_PAIRS: usize = 400;
/// A stub, with fewer fingerprints than this, lies within most programs of several times its size.
const STUB: usize = 100;
/// The pairs that are drawn to learn the class's spread.
const SAMPLE: usize = 1000;
/// Whatever lies this far on the way from the score of unrelated work to 1 stands out.
const STANDS_OUT: f64 = 0.75;
const LEAST_SCORE: f64 = 0.5;
/// A smaller class has no spread to speak of.
const SMALL_CLASS: usize = 5;

/// A score or a strength, and the two submissions that it joins, the lower first.
pub type Link = (f64, usize, usize);

/// What most of a class shares is boilerplate; in a very small class it may be a ring of copies.
pub fn is_most(holders: usize, size: usize) -> bool {
    holders * 2 > size && holders >= size.clamp(3, SMALL_CLASS)
}

/// The rarer a fingerprint, the more it says. One that everybody has says nothing.
fn weight(holders: usize, size: usize) -> f64 {
    let fading = if is_most(holders, size) { 2.0 * (size - holders) as f64 / size as f64 } else { 1.0 };
    fading * (1.0 + size as f64 / holders.max(2) as f64).ln()
}

pub struct Comparison {
    /// Each submission's fingerprints in order, as indices into `holders` and `weights`.
    prints: Vec<Vec<u32>>,
    holders: Vec<Vec<u32>>,
    weights: Vec<f64>,
    totals: Vec<f64>,
}

impl Comparison {
    /// Builds the comparison from each submission's distinct hashes.
    pub fn new(hashes: impl IntoIterator<Item = Vec<u64>>) -> Self {
        let (mut indices, mut holders, mut prints) = (HashMap::new(), Vec::<Vec<u32>>::new(), Vec::new());
        for (own, who) in hashes.into_iter().zip(0..) {
            let mut own = Vec::from_iter(own.into_iter().map(|hash| {
                let index = *indices.entry(hash).or_insert(holders.len());
                holders.resize(indices.len(), Vec::new());
                holders[index].push(who);
                index as u32
            }));
            own.sort_unstable();
            prints.push(own);
        }
        let weights = Vec::from_iter(holders.iter().map(|holders| weight(holders.len(), prints.len())));
        let totals =
            prints.iter().map(|own| own.iter().map(|&print| weights[print as usize]).sum()).collect();
        Self { prints, holders, weights, totals }
    }

    /// A part of the smaller submission, so that padding a copy does not help.
    fn share(&self, shared: f64, a: usize, b: usize) -> f64 {
        shared / self.totals[a].min(self.totals[b]).max(ENOUGH * weight(2, self.prints.len().max(2)))
    }

    pub fn score(&self, a: usize, b: usize) -> f64 {
        let (theirs, mut at, mut shared) = (&self.prints[b], 0, 0.0);
        for &print in &self.prints[a] {
            while at < theirs.len() && theirs[at] < print {
                at += 1;
            }
            if theirs.get(at) == Some(&print) {
                shared += self.weights[print as usize];
            }
        }
        (self.share(shared, a, b) * 1000.0).round() / 1000.0
    }

    /// Copies are padded more often than cut, so among equal partners the shortest is the likeliest source.
    fn rank(&self, partners: &mut [(f64, usize)]) {
        partners
            .sort_by(|a, b| b.0.total_cmp(&a.0).then(self.prints[a.1].len().cmp(&self.prints[b.1].len())));
    }

    /// The submissions that share the most of `who`'s rarest fingerprints.
    fn candidates(&self, who: usize) -> Vec<usize> {
        let mut own = Vec::from_iter(self.prints[who].iter().map(|&print| print as usize));
        own.sort_by_key(|&print| self.holders[print].len());
        let nearest = own.into_iter().flat_map(|print| {
            let list = &self.holders[print];
            let after = list.partition_point(|&other| other as usize <= who);
            list[after..]
                .iter()
                .chain(&list[..after - 1])
                .take(NEIGHBOURS)
                .map(move |&other| (other as usize, print))
        });
        let mut shared = BTreeMap::<usize, f64>::new();
        nearest
            .take(VISITS)
            .for_each(|(other, print)| *shared.entry(other).or_default() += self.weights[print]);
        let mut ranked =
            Vec::from_iter(shared.into_iter().map(|(other, sum)| (self.share(sum, who, other), other)));
        self.rank(&mut ranked);
        ranked.into_iter().take(CANDIDATES).map(|candidate| candidate.1).collect()
    }

    /// Tukey's outer fence. Many copies push that out of reach, so it has a bound that rests on the lower quartile.
    fn least_score(&self) -> f64 {
        let size = self.prints.len();
        if size < SMALL_CLASS {
            return (LEAST_SCORE + STANDS_OUT) / 2.0;
        }
        let drawn = |draw: usize| {
            let [a, step] = [0, 1].map(|part| (hash([draw as u64, part, 0]) >> 32) as usize);
            self.score(a % size, (a % size + 1 + step % (size - 1)) % size)
        };
        let mut scores = Vec::from_iter((0..SAMPLE).map(drawn));
        scores.sort_by(f64::total_cmp);
        let (lower, upper) = (scores[SAMPLE / 4], scores[SAMPLE * 3 / 4]);
        (upper + 3.0 * (upper - lower)).min(lower + (1.0 - lower) * STANDS_OUT).max(LEAST_SCORE)
    }

    fn is_stub_in_program(&self, a: usize, b: usize) -> bool {
        let (a, b) = (self.prints[a].len(), self.prints[b].len());
        a.min(b) < STUB && a.min(b) * 4 < a.max(b)
    }

    /// The closest partners of the first `students` submissions, the closest first, apart from the `settled` pairs.
    /// Also returns how many were too many to list.
    pub fn standing_out(
        &self,
        students: usize,
        settled: impl Fn(usize, usize) -> bool + Sync,
    ) -> (Vec<Link>, usize) {
        let least = self.least_score();
        let closest_first = |a: &Link, b: &Link| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2)));
        let of_student = |a: usize| {
            let others =
                self.candidates(a).into_iter().filter(|&b| !settled(a, b) && !self.is_stub_in_program(a, b));
            let mut own =
                Vec::from_iter(others.map(|b| (self.score(a, b), b)).filter(|pair| pair.0 >= least));
            self.rank(&mut own);
            let close = own.iter().take_while(|pair| pair.0 >= own[0].0 - ABOUT).count();
            own.into_iter()
                .take(close.clamp(PARTNERS, MOST_PARTNERS))
                .map(move |(score, b)| (score, a.min(b), a.max(b)))
        };
        let mut pairs: Vec<_> = (0..students).into_par_iter().flat_map_iter(of_student).collect();
        pairs.sort_by(closest_first);
        pairs.dedup();
        let found = pairs.len();
        pairs.truncate(students.max(MOST_PAIRS));
        let left_out = found - pairs.len();
        (pairs, left_out)
    }
}
