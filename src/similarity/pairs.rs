//! What to look at: groups, identical submissions, and pairs whose score stands out in their class.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::comparison::{Comparison, Link, is_most};
use super::groups::{Rarities, members};
use super::traits::Trait;
use super::traits::{Fingerprint, distinct, traits, wrong_outputs};
use crate::lang::{self, Language};
use crate::results::document::{CaseResult, Document, ProblemInfo, SolutionResult, SourceText};
use crate::results::similar::TraitKind;
use crate::results::similar::{EarlierWork, Passage, SimilarGroup, SimilarPair, SimilarSide};

/// In a larger group of identical submissions, each is paired with the first only.
const FULLY_PAIRED: usize = 5;
const BATCH: usize = 128;
/// A line or two has fewer fingerprints than this, and is often the same by chance.
const TOO_SHORT: usize = 30;

struct Work<'a> {
    student_key: &'a str,
    sources: &'a [SourceText],
    cases: &'a [CaseResult],
    previous: Option<&'a EarlierWork>,
}

impl Work<'_> {
    /// C and C++ are one, since a copy passes from one to the other unchanged.
    fn language_of(sources: &[SourceText]) -> String {
        let found = sources.iter().find_map(|it| lang::of_file(&it.name).or(lang::of_header(&it.name)));
        let name =
            |it: &Language| if it.conventions.headers.is_empty() { (it.defaults)().name } else { "c".into() };
        found.map(name).unwrap_or_default()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SimilarWork {
    /// The strongest first.
    pub groups: Vec<SimilarGroup>,
    /// The closest first.
    pub pairs: Vec<SimilarPair>,
    pub pairs_left_out: usize,
}

/// All that [`find`] reads of a document.
pub fn evidence(document: &Document) -> impl Iterator<Item = impl Serialize> {
    let teams =
        document.class.iter().flat_map(|class| &class.students).map(|student| (&student.key, &student.team));
    let starters = document.problems.iter().map(|problem| (&problem.problem, &problem.starter));
    let shared = (
        Vec::from_iter(teams),
        Vec::from_iter(starters),
        document.class.as_ref().map(|class| &class.previous),
    );
    let own = document
        .results
        .iter()
        .map(|result| (&result.problem, &result.student_key, &result.sources, wrong_outputs(&result.cases)));
    [(Some(shared), None)].into_iter().chain(own.map(|own| (None, Some(own))))
}

pub fn find(document: &Document) -> SimilarWork {
    let Some(class) = &document.class else { return SimilarWork::default() };
    let teams: HashMap<&str, &str> =
        class.students.iter().map(|student| (&*student.key, &*student.team)).collect();
    let mut all = SimilarWork::default();
    for problem in &document.problems {
        let mut seen = HashSet::new();
        let is_first_of_team = |result: &&SolutionResult| {
            let team = result.student_key.as_deref().and_then(|key| teams.get(key));
            team.is_some_and(|team| team.is_empty() || seen.insert(*team))
        };
        let results = document
            .results
            .iter()
            .filter(|result| result.problem == problem.problem)
            .filter(is_first_of_team);
        let current = results.map(|result| Work {
            student_key: result.student_key.as_deref().unwrap_or_default(),
            sources: &result.sources,
            cases: &result.cases,
            previous: None,
        });
        let earlier = class.previous.iter().filter(|work| work.problem == problem.problem);
        let earlier = earlier.map(|work| Work {
            student_key: "",
            sources: &work.sources,
            cases: &[],
            previous: Some(work),
        });
        let mut by_language = BTreeMap::<_, Vec<_>>::new();
        // Those who added nothing to the starter belong with those who did.
        let usual = Work::language_of(&problem.starter);
        for work in current.chain(earlier) {
            let language =
                if work.sources.is_empty() { usual.clone() } else { Work::language_of(work.sources) };
            by_language.entry(language).or_default().push(work);
        }
        let largest = by_language.values().map(Vec::len).max().unwrap_or(0);
        for works in by_language.into_values() {
            let found = of_language(problem, works.len() < largest, works);
            all.groups.extend(found.groups);
            all.pairs.extend(found.pairs);
            all.pairs_left_out += found.pairs_left_out;
        }
    }
    all.groups.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    all.pairs.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.identical.cmp(&a.identical)));
    all
}

/// The class comes before the earlier work.
fn of_language<'a>(problem: &ProblemInfo, is_minority: bool, works: Vec<Work<'a>>) -> SimilarWork {
    let (given_traits, given) = traits(&problem.starter, &[]);
    let given_traits = HashSet::<_>::from_iter(given_traits.iter().map(|found| found.hash));
    let given = HashSet::<_>::from_iter(given.iter().map(|print| print.hash));
    let read = |work: &Work<'a>| {
        let (mut traits, mut prints) = traits(work.sources, work.cases);
        traits.retain(|found| !given_traits.contains(&found.hash));
        prints.retain(|print| !given.contains(&print.hash));
        (traits, prints)
    };
    let hashed = |work: &Work<'a>| {
        let (traits, prints) = read(work);
        (traits, distinct(&prints))
    };
    // Hashes and places for a whole class would take most of the judge's memory, so they come in batches.
    let all_read = works
        .chunks(BATCH)
        .flat_map(|batch| batch.iter().zip(batch.par_iter().map(hashed).collect::<Vec<_>>()));
    // Those who added little to the starter are not compared, but belong to the class.
    let class_size = works.partition_point(|work| work.previous.is_none());
    let (mut works, mut rarities) = (Vec::new(), Rarities::default());
    let comparison = Comparison::new(all_read.filter(|(_, (_, hashes))| hashes.len() >= TOO_SHORT).map(
        |(work, (traits, hashes))| {
            works.push(work);
            rarities.add(&traits);
            hashes
        },
    ));
    rarities.keep_the_rare(is_minority);
    let students = works.partition_point(|work| work.previous.is_none());
    let starter = lines(&problem.starter);
    let texts = Vec::from_iter(works.iter().map(|work| &lines(work.sources) - &starter));
    let (alike, pairs_left_out) = comparison.standing_out(students, |a, b| texts[a] == texts[b]);
    let pair = |(score, a, b): Link| {
        let [(of_first, first), (of_second, second)] = [a, b].map(|who| read(works[who]));
        let side = |who: usize, mut passages: Vec<Passage>, traits: [&Vec<Trait>; 2]| {
            add_comments(&mut passages, works[who].sources, traits);
            SimilarSide { student_key: works[who].student_key.into(), passages }
        };
        SimilarPair {
            problem: problem.problem.clone(),
            score,
            sides: [
                side(a, passages(&first, &second), [&of_first, &of_second]),
                side(b, passages(&second, &first), [&of_second, &of_first]),
            ],
            identical: texts[a] == texts[b],
            previous: works[b].previous.cloned(),
        }
    };
    let group = |links: Vec<Link>| SimilarGroup {
        problem: problem.problem.clone(),
        strength: links.first().map_or(0.0, |link| (link.0 * 1000.0).round() / 1000.0),
        students: members(&links).range(..students).map(|&who| works[who].student_key.into()).collect(),
        compared: works.len(),
        reasons: rarities.reasons(
            &links,
            |who| read(works[who]).0,
            |who, line| texts[who].iter().flatten().any(|own| own.trim() == line.trim()),
        ),
        links: links.iter().map(|&(_, a, b)| pair((comparison.score(a, b), a, b))).collect(),
    };
    SimilarWork {
        groups: rarities.groups(students).into_par_iter().map(group).collect(),
        pairs: [identical(&texts, students, class_size), alike].concat().into_par_iter().map(pair).collect(),
        pairs_left_out,
    }
}

/// Files whatever their names and order, without blank lines and spaces at the ends of lines.
type Lines<'a> = BTreeSet<Vec<&'a str>>;

fn lines(sources: &[SourceText]) -> Lines<'_> {
    sources
        .iter()
        .map(|source| source.text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect())
        .collect()
}

fn identical(texts: &[Lines], students: usize, class_size: usize) -> Vec<Link> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    texts.iter().enumerate().for_each(|(who, text)| groups.entry(text).or_default().push(who));
    let mut pairs = Vec::new();
    for group in groups.values() {
        let in_class = group.partition_point(|&who| who < students);
        if !is_most(in_class, class_size) {
            let firsts = if group.len() <= FULLY_PAIRED { in_class } else { in_class.min(1) };
            pairs
                .extend((0..firsts).flat_map(|at| group[at + 1..].iter().map(move |&b| (1.0, group[at], b))));
        }
    }
    pairs.sort_by_key(|pair| (pair.1, pair.2));
    pairs
}

/// The lines of one submission of which the other has most fingerprints.
fn passages(own: &[Fingerprint], other: &[Fingerprint]) -> Vec<Passage> {
    let theirs: HashSet<_> = other.iter().map(|print| print.hash).collect();
    let mut votes = BTreeMap::<Passage, isize>::new();
    for print in own {
        *votes.entry(print.passage).or_default() += if theirs.contains(&print.hash) { 1 } else { -2 };
    }
    let mut passages = Vec::from_iter(votes.into_iter().filter(|vote| vote.1 > 0).map(|vote| vote.0));
    passages.dedup_by(|next, last| {
        let touches = next.file == last.file && next.first_line <= last.last_line + 1;
        last.last_line = if touches { last.last_line.max(next.last_line) } else { last.last_line };
        touches
    });
    passages
}

/// Adds the lines of the comments that the other submission has too.
fn add_comments(passages: &mut Vec<Passage>, sources: &[SourceText], [own, other]: [&Vec<Trait>; 2]) {
    let is_comment = |found: &&Trait| found.kind == TraitKind::Comment;
    let theirs = HashSet::<_>::from_iter(other.iter().filter(is_comment).map(|found| found.hash));
    let shared =
        Vec::from_iter(own.iter().filter(|found| theirs.contains(&found.hash)).map(|it| it.example.trim()));
    for (file, source) in sources.iter().enumerate().filter(|_| !shared.is_empty()) {
        for (text, line) in source.text.lines().zip(1..) {
            let covers = |it: &Passage| it.file == file && (it.first_line..=it.last_line).contains(&line);
            if shared.iter().any(|comment| text.contains(comment)) && !passages.iter().any(covers) {
                passages.push(Passage { file, first_line: line, last_line: line });
            }
        }
    }
    passages.sort();
}
