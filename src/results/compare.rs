//! What differs between two results documents, beyond noise.

use std::collections::{HashMap, HashSet};

use super::change::{Change, ChangeKind};
use super::counts::{ComparedTotal, Count, CountComparison};
use super::document::{CaseResult, Document, SolutionResult};
use super::duel::Duel;
use crate::model::objective::Objective;
use crate::model::verdict::{Credit, Verdict};
use crate::text::units::{Bytes, show_growth, show_instructions, show_millis};
use crate::text::{count, listed, show_points};

/// The least ratio that is a change: halfway to twofold. A machine drifts by more than any one run shows.
pub const LEAST_RATIO: f64 = std::f64::consts::SQRT_2;
/// With single runs there is no measure of noise.
const UNMEASURED_RATIO: f64 = 1.6;
const LEAST_MEMORY_KIB: u64 = 4 << 10;

fn change(
    result: &SolutionResult,
    case: Option<&CaseResult>,
    kind: ChangeKind,
    old: String,
    new: String,
) -> Change {
    Change {
        problem: result.problem.clone(),
        solution: result.label(),
        case: case.map(|case| case.case.clone()),
        cases: Vec::new(),
        kind,
        regression: kind.is_regression(),
        old,
        new,
    }
}

/// The changes, and the counts where either run has them. `None` where the two have no solution in common.
pub fn between(old: &Document, new: &Document) -> Option<(Vec<Change>, Option<CountComparison>)> {
    let key = |document: &Document, result: &SolutionResult| {
        // One solution against one other is a comparison whatever they are called.
        let is_duel = old.results.len() == 1 && new.results.len() == 1 && document.class.is_none();
        let name = result.student_key.as_ref().unwrap_or(&result.solution);
        (result.problem.clone(), (!is_duel).then(|| name.clone()))
    };
    let mut earlier: HashMap<_, _> = old.results.iter().map(|result| (key(old, result), result)).collect();
    let mut changes = Vec::new();
    let notes = Vec::from_iter(why_incomparable(old, new));
    let counts_decide = notes.is_empty() && new.count_method.is_some();
    let mut counts = CountComparison { totals: Vec::new(), notes };
    for result in &new.results {
        match earlier.remove(&key(new, result)) {
            Some(before) => {
                let is_only_unselected = |change: &Change| match change.kind {
                    ChangeKind::Gone => new.selected.cases,
                    kind => kind == ChangeKind::Added && old.selected.cases,
                };
                changes.extend(of_verdicts(before, result).into_iter().filter(|it| !is_only_unselected(it)));
                let objective = new.problem(&result.problem).and_then(|problem| problem.objective);
                changes.extend(objective.and_then(|objective| of_values(objective, before, result)));
                changes.extend(of_costs(before, result, counts_decide.then_some(&mut counts)));
            }
            None if was_left_out(old, result) => {}
            None => changes.push(change(
                result,
                None,
                ChangeKind::Added,
                String::new(),
                result.verdict.to_string(),
            )),
        }
    }
    let gone = old
        .results
        .iter()
        .filter(|result| earlier.contains_key(&key(old, result)) && !was_left_out(new, result));
    changes.extend(
        gone.map(|result| change(result, None, ChangeKind::Gone, result.verdict.to_string(), String::new())),
    );
    let counts = Some(counts).filter(|counts| !counts.totals.is_empty() || !counts.notes.is_empty());
    (earlier.len() < old.results.len()).then_some((changes, counts))
}

fn was_left_out(document: &Document, result: &SolutionResult) -> bool {
    document.selected.solutions || (document.selected.problems && document.problem(&result.problem).is_none())
}

pub fn share_a_case(old: &Document, new: &Document) -> bool {
    fn names(document: &Document) -> HashSet<(&str, &str)> {
        document
            .results
            .iter()
            .flat_map(|result| result.cases.iter().map(|case| (&*result.problem, &*case.case)))
            .collect()
    }
    !names(old).is_disjoint(&names(new))
}

fn direction(old: Verdict, new: Verdict) -> Option<ChangeKind> {
    match (old, new) {
        _ if old == new => None,
        (Verdict::Je | Verdict::Skip, _) | (_, Verdict::Je | Verdict::Skip) => Some(ChangeKind::Changed),
        (Verdict::Ac, _) | (_, Verdict::Ce) => Some(ChangeKind::Worse),
        (_, Verdict::Ac) | (Verdict::Ce, _) => Some(ChangeKind::Better),
        _ => Some(ChangeKind::Changed),
    }
}

/// Each of `new`'s cases, with the same case in `old`.
fn paired<'a>(
    old: &'a SolutionResult,
    new: &'a SolutionResult,
) -> Vec<(Option<&'a CaseResult>, &'a CaseResult)> {
    let earlier: HashMap<_, _> = old.cases.iter().map(|case| (&case.case, case)).collect();
    new.cases.iter().map(|case| (earlier.get(&case.case).copied(), case)).collect()
}

fn of_verdicts(old: &SolutionResult, new: &SolutionResult) -> Vec<Change> {
    let mut changes = Vec::new();
    for (before, case) in paired(old, new) {
        let kind = match before {
            None => Some(ChangeKind::Added),
            Some(before) if [before.verdict, case.verdict].contains(&Verdict::Skip) => None,
            Some(before) => direction(before.verdict, case.verdict),
        };
        let was = before.map(|before| before.verdict.to_string()).unwrap_or_default();
        changes.extend(kind.map(|kind| change(new, Some(case), kind, was, case.verdict.to_string())));
    }
    let gone = paired(new, old).into_iter().filter(|pair| pair.0.is_none());
    changes.extend(
        gone.map(|(_, case)| {
            change(new, Some(case), ChangeKind::Gone, case.verdict.to_string(), String::new())
        }),
    );
    // A change in the whole that its cases already show would be counted twice.
    let whole = of_whole(old, new).filter(|whole| changes.iter().all(|change| change.kind != whole.kind));
    whole.into_iter().chain(changes).collect()
}

/// The change in a solution as a whole, by the cases that both runs judged, so that leaving one out is none.
fn of_whole(old: &SolutionResult, new: &SolutionResult) -> Option<Change> {
    let was_run = |case: &CaseResult| case.verdict != Verdict::Skip;
    let shared = paired(old, new).into_iter().filter_map(|(before, case)| Some([before?, case]));
    let shared = Vec::from_iter(shared.filter(|pair| pair.iter().all(|case| was_run(case))));
    let has_all_cases = [old, new].iter().all(|result| result.cases.len() == shared.len());
    let is_whole = has_all_cases || [old, new].iter().any(|result| !result.cases.iter().any(was_run));
    let verdicts = match is_whole {
        true => [old.verdict, new.verdict],
        false => [0, 1].map(|side| Verdict::of_solution(shared.iter().map(|pair| pair[side].verdict))),
    };
    // Partial credit can fall while every verdict stays.
    let verdicts_stay = shared.iter().all(|[before, after]| before.verdict == after.verdict);
    let of_case = |[before, after]: &[&CaseResult; 2]| {
        direction(before.verdict, after.verdict).or_else(|| by_checker(before, after))
    };
    let by_credit = || match (old.score, new.score) {
        (Some(before), Some(after)) if has_all_cases => by_score(before, after),
        // What a case is worth depends on the others, but the checker's word on it does not.
        _ => shared.iter().filter_map(of_case).max_by_key(|kind| kind.is_regression()),
    };
    // A score by `objective` also moves with the other solutions, so the values are compared instead.
    let has_values = new.cases.iter().any(|case| case.rare.value.is_some());
    let kind = direction(verdicts[0], verdicts[1])
        .or_else(|| by_credit().filter(|_| verdicts_stay && !has_values))?;
    let [was, is] = [0, 1].map(|side| {
        let score = [old, new][side].score.filter(|_| is_whole).map(show_points).unwrap_or_default();
        format!("{} {score}", verdicts[side]).trim().to_owned()
    });
    let cases = shared.iter().filter(|pair| of_case(pair) == Some(kind)).map(|pair| pair[1].case.clone());
    Some(Change { cases: cases.collect(), ..change(new, None, kind, was, is) })
}

fn of_values(objective: Objective, old: &SolutionResult, new: &SolutionResult) -> Option<Change> {
    let duel = Duel::of(objective, old, new);
    let (kind, [was, is]) =
        (duel.outcome()?, duel.totals.map(|total| format!("in total {}", show_points(total))));
    let whole = change(new, None, kind, was, format!("{is}: {duel}"));
    Some(Change { cases: if kind == ChangeKind::Better { duel.won } else { duel.lost }, ..whole })
}

fn by_checker(before: &CaseResult, after: &CaseResult) -> Option<ChangeKind> {
    let credit = |case: &CaseResult| {
        case.rare.credit.unwrap_or(Credit::Fraction(f64::from(case.verdict == Verdict::Ac)))
    };
    match (credit(before), credit(after)) {
        (Credit::Fraction(was), Credit::Fraction(is)) | (Credit::Points(was), Credit::Points(is)) => {
            by_score(was, is)
        }
        _ => by_score(before.score, after.score),
    }
}

fn by_score(before: f64, after: f64) -> Option<ChangeKind> {
    (after != before).then_some(if after < before { ChangeKind::Worse } else { ChangeKind::Better })
}

/// Only cases that passed both times are compared, since a failure ends a run early.
/// With `counts`, a case that was counted both times is compared by that, and not by its time.
fn of_costs(old: &SolutionResult, new: &SolutionResult, counts: Option<&mut CountComparison>) -> Vec<Change> {
    let passed = |(before, case): (Option<_>, _)| {
        Some([before?, case])
            .filter(|both: &[&CaseResult; 2]| both.iter().all(|case| case.verdict == Verdict::Ac))
    };
    let pairs: Vec<[&CaseResult; 2]> = paired(old, new).into_iter().filter_map(passed).collect();
    let timing = |pairs: &[[&CaseResult; 2]], case: Option<&CaseResult>| {
        let totals = |of: fn(&CaseResult) -> f64| {
            [0, 1].map(|side| pairs.iter().map(|pair| of(pair[side])).sum::<f64>())
        };
        let (best, median) = (totals(CaseResult::best_ms), totals(|case| case.cpu_ms));
        let (kind, quick, slow) =
            if best[1] > best[0] { (ChangeKind::Slower, 0, 1) } else { (ChangeKind::Faster, 1, 0) };
        let is_repeated = pairs.iter().flatten().all(|case| !case.rare.cpu_samples_ms.is_empty());
        let ratio = if is_repeated { LEAST_RATIO } else { UNMEASURED_RATIO };
        // One case among many gets as many chances to be unlucky, so it must show more.
        let (margin, least_ms) =
            if case.is_some() { (1.3, 50.0) } else { (1.0, 5.0 + pairs.len() as f64 / 2.0) };
        // The median keeps one lucky run from setting a standard that the same program rarely meets.
        let beyond_noise = (best[quick] * ratio).max(median[quick]) * margin;
        (best[slow] > beyond_noise && best[slow] - best[quick] > least_ms)
            .then(|| change(new, case, kind, show_millis(best[0]), show_millis(best[1])))
    };
    let (counted, timed): (Vec<_>, Vec<_>) = pairs
        .iter()
        .partition(|pair| counts.is_some() && pair.iter().all(|case| case.rare.instructions.is_some()));
    let mut changes = in_total_or_by_case(&timed, (CaseResult::best_ms, show_millis), timing);
    if let Some(counts) = counts {
        changes.extend(of_counts(old, new, &counted, counts));
        counts.notes.extend((!timed.is_empty()).then(|| {
            let cases = count(timed.len(), "case");
            format!("Time decides for {cases} of {}, for want of a count in both runs.", new.full_label())
        }));
    }
    changes.extend(of_memory(new, &pairs));
    changes
}

fn of_memory(new: &SolutionResult, pairs: &[[&CaseResult; 2]]) -> Option<Change> {
    let peaks = [0, 1].map(|side| pairs.iter().map(|pair| pair[side].memory_kib).max().unwrap_or(0));
    let (kind, small, large) =
        if peaks[1] > peaks[0] { (ChangeKind::MoreMemory, 0, 1) } else { (ChangeKind::LessMemory, 1, 0) };
    let is_beyond_noise = |kib: u64| {
        kib.saturating_sub(peaks[small]) > LEAST_MEMORY_KIB && kib as f64 > peaks[small] as f64 * LEAST_RATIO
    };
    let cases = pairs.iter().filter(|pair| is_beyond_noise(pair[large].memory_kib));
    let cases = Vec::from_iter(cases.map(|pair| pair[1].case.clone()));
    let [was, is] = peaks.map(|kib| {
        format!("{}{}", if pairs.len() > 1 { "at most " } else { "" }, Bytes(kib.saturating_mul(1024)))
    });
    (!cases.is_empty()).then(|| Change { cases, ..change(new, None, kind, was, is) })
}

/// What a case costs, and how that is written.
type Cost = (fn(&CaseResult) -> f64, fn(f64) -> String);

/// A change in the total names the case whose `cost` moved most, and any others that show it alone.
fn in_total_or_by_case(
    pairs: &[[&CaseResult; 2]],
    (cost, show): Cost,
    compare: impl Fn(&[[&CaseResult; 2]], Option<&CaseResult>) -> Option<Change>,
) -> Vec<Change> {
    let alone = |pair: &[&CaseResult; 2]| compare(&[*pair], Some(pair[1]));
    let Some(in_total) = compare(pairs, None) else { return pairs.iter().filter_map(alone).collect() };
    let moved = |[before, after]: &[&CaseResult; 2]| {
        if in_total.regression { cost(after) - cost(before) } else { cost(before) - cost(after) }
    };
    let mut ranked = pairs.to_vec();
    ranked.sort_by(|a, b| moved(b).total_cmp(&moved(a)));
    let telling = ranked
        .iter()
        .enumerate()
        .filter(|(rank, pair)| *rank == 0 || alone(pair).is_some_and(|change| change.kind == in_total.kind));
    let telling = Vec::from_iter(telling.map(|(_, pair)| pair));
    let [old, new] = [(0, &in_total.old), (1, &in_total.new)].map(|(side, total)| match pairs {
        [_] => total.clone(),
        _ => format!("{}; in total {total}", listed(telling.iter().map(|pair| show(cost(pair[side]))))),
    });
    vec![Change { cases: telling.iter().map(|pair| pair[1].case.clone()).collect(), old, new, ..in_total }]
}

fn of_counts(
    old: &SolutionResult,
    new: &SolutionResult,
    pairs: &[[&CaseResult; 2]],
    comparison: &mut CountComparison,
) -> Vec<Change> {
    let tolerance = [old, new].iter().filter_map(|result| result.count_tolerance).fold(0.0, f64::max);
    let counts_of = |pairs: &[[&CaseResult; 2]]| {
        Vec::from_iter(pairs.iter().filter_map(|[before, after]| Some([before.count()?, after.count()?])))
    };
    let least = |counts: &[_]| total_counts(counts).map(|total| total.least);
    if !pairs.is_empty() {
        let ([before, after], problem) = (least(&counts_of(pairs)), new.problem.clone());
        let total =
            ComparedTotal { problem, solution: new.label(), cases: pairs.len(), old: before, new: after };
        comparison.totals.push(total);
    }
    let instructions = |case: &CaseResult| case.rare.instructions.unwrap_or(0) as f64;
    in_total_or_by_case(pairs, (instructions, |count| show_instructions(count as u64)), |pairs, case| {
        let counts = counts_of(pairs);
        let (kind, [before, after]) = (direction_of_counts(&counts, tolerance)?, least(&counts));
        let grown = format!("{} ({})", show_instructions(after), show_growth(before, after));
        Some(change(new, case, kind, show_instructions(before), grown))
    })
}

/// The instructions that each case may differ by. A tiny one is nearly all start-up, which a longer path
/// or one more `printf` changes.
const LEAST_DIFFERENCE: f64 = 10_000.0;

/// Whether the total of some cases, each counted before and after, has changed beyond noise.
fn direction_of_counts(cases: &[[Count; 2]], tolerance: f64) -> Option<ChangeKind> {
    let [old, new] = total_counts(cases);
    let (kind, small, large) = match new.least > old.least {
        true => (ChangeKind::MoreInstructions, old, new),
        false => (ChangeKind::FewerInstructions, new, old),
    };
    // A program that draws random numbers strays further than its few counts show.
    let spread = (old.most - old.least) as f64 + (new.most - new.least) as f64;
    let noise = (small.most as f64 * tolerance).max(LEAST_DIFFERENCE * cases.len() as f64) + spread;
    (large.least.saturating_sub(small.most) as f64 > noise).then_some(kind)
}

fn total_counts(cases: &[[Count; 2]]) -> [Count; 2] {
    [0, 1].map(|side| cases.iter().map(|case| case[side]).fold(Count::default(), Count::plus))
}

/// Why time decides throughout, although a run has counts.
fn why_incomparable(old: &Document, new: &Document) -> Option<String> {
    let why = match (old.count_method, new.count_method) {
        (before, after) if before == after => return None,
        (Some(before), Some(after)) => {
            format!(
                "the earlier run counted with {before} and this one with {after}, which are not comparable"
            )
        }
        (None, _) => "the earlier run has no counts; make it again with --instructions".into(),
        (_, None) => "only the earlier run has counts; they come from --instructions".into(),
    };
    Some(format!("Time decides, since {why}."))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::results::document::RareFields;

    fn of_costs(old: &SolutionResult, new: &SolutionResult) -> Vec<Change> {
        super::of_costs(old, new, None)
    }

    fn timed(cases: impl IntoIterator<Item = [f64; 5]>) -> SolutionResult {
        let case = |(number, mut samples): (usize, [f64; 5])| {
            samples.sort_by(f64::total_cmp);
            CaseResult {
                case: number.to_string(),
                verdict: Verdict::Ac,
                cpu_ms: samples[2],
                rare: RareFields { cpu_samples_ms: samples.into(), ..RareFields::default() }.into(),
                ..CaseResult::default()
            }
        };
        SolutionResult {
            cases: cases.into_iter().enumerate().map(case).collect(),
            ..SolutionResult::default()
        }
    }

    #[test]
    fn noise_raises_no_alarm_and_twofold_always_does() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for trial in 0..2000 {
            let mut run = |factor: f64| {
                let drift = factor * random.random_range(0.93..1.07);
                timed((0..=trial % 9).map(|_| {
                    let mut samples = [100.0 * drift; 5].map(|time| time * random.random_range(0.9..1.1));
                    // A busy neighbour takes up to four of the five runs.
                    let (disturbed, slowdown) = (random.random_range(0..5), random.random_range(1.0..1.3));
                    samples[..disturbed].iter_mut().for_each(|time| *time *= slowdown);
                    samples[0] *= random.random_range(1.0..3.0);
                    samples
                }))
            };
            let (old, same, slow) = (run(1.0), run(1.0), run(2.0));
            assert!(of_costs(&old, &same).is_empty(), "{trial}");
            assert!(of_costs(&old, &slow)[0].regression && !of_costs(&slow, &old)[0].regression, "{trial}");
        }
    }

    #[test]
    fn a_machine_with_two_speeds_raises_no_alarm() {
        let quiet = timed([[325.0, 330.0, 328.0, 340.0, 333.0]]);
        let mostly_busy = timed([[615.0, 662.0, 640.0, 341.0, 638.0]]);
        let busy = timed([[629.0, 604.0, 585.0, 578.0, 590.0]]);
        assert!(of_costs(&quiet, &mostly_busy).is_empty());
        assert!(of_costs(&mostly_busy, &busy).is_empty());
        assert!(of_costs(&mostly_busy, &timed([[670.0, 680.0, 675.0, 690.0, 1200.0]]))[0].regression);
    }

    #[test]
    fn a_change_must_pass_the_tolerance_the_floor_and_the_spread() {
        let exact = |old, new| direction_of_counts(&[[old, new].map(Count::exactly)], 0.01);
        assert_eq!(exact(10_000_000, 10_110_000), Some(ChangeKind::MoreInstructions));
        assert_eq!(exact(10_110_000, 10_000_000), Some(ChangeKind::FewerInstructions));
        assert_eq!(exact(10_000_000, 10_090_000), None);
        assert_eq!(exact(150_000, 159_000), None);
        let unsteady = Count { least: 10_300_000, most: 10_600_000 };
        assert_eq!(direction_of_counts(&[[Count::exactly(10_000_000), unsteady]], 0.01), None);
        assert!(direction_of_counts(&[[Count::exactly(9_000_000), unsteady]], 0.01).is_some());
    }
}
