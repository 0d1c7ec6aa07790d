//! What differs between two results documents, beyond noise.

use std::collections::{HashMap, HashSet};

use super::change::{Change, ChangeKind};
use super::document::{CaseResult, Document, SolutionResult};
use crate::model::verdict::Verdict;
use crate::text::show_points;
use crate::text::units::{Bytes, show_millis};

/// Halfway to twofold, as ratios go. A machine drifts between runs by more than any one run shows.
const LEAST_RATIO: f64 = std::f64::consts::SQRT_2;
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
    let regression = matches!(kind, ChangeKind::Worse | ChangeKind::Slower | ChangeKind::MoreMemory);
    Change {
        problem: result.problem.clone(),
        solution: result.label(),
        case: case.map(|case| case.case.clone()),
        kind,
        regression,
        old,
        new,
    }
}

/// `None` where the two have no solution in common.
pub fn between(old: &Document, new: &Document) -> Option<Vec<Change>> {
    let key = |document: &Document, result: &SolutionResult| {
        // One solution against one other is a comparison whatever they are called.
        let is_duel = old.results.len() == 1 && new.results.len() == 1 && document.class.is_none();
        let name = result.student_key.as_ref().unwrap_or(&result.solution);
        (result.problem.clone(), (!is_duel).then(|| name.clone()))
    };
    let mut earlier: HashMap<_, _> = old.results.iter().map(|result| (key(old, result), result)).collect();
    let mut changes = Vec::new();
    for result in &new.results {
        match earlier.remove(&key(new, result)) {
            Some(before) => {
                changes.extend(of_verdicts(before, result).into_iter().chain(of_costs(before, result)))
            }
            None => changes.push(change(
                result,
                None,
                ChangeKind::Added,
                String::new(),
                result.verdict.to_string(),
            )),
        }
    }
    let gone = old.results.iter().filter(|result| earlier.contains_key(&key(old, result)));
    changes.extend(
        gone.map(|result| change(result, None, ChangeKind::Gone, result.verdict.to_string(), String::new())),
    );
    (earlier.len() < old.results.len()).then_some(changes)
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
    // Partial credit can fall while every verdict stays.
    let by_score = match (old.score, new.score) {
        (Some(before), Some(after))
            if changes.is_empty() && paired(old, new).iter().all(|pair| pair.1.verdict != Verdict::Skip) =>
        {
            Some(if after < before { ChangeKind::Worse } else { ChangeKind::Better })
                .filter(|_| after != before)
        }
        _ => None,
    };
    let show = |result: &SolutionResult| {
        format!("{} {}", result.verdict, result.score.map(show_points).unwrap_or_default()).trim().into()
    };
    let whole = direction(old.verdict, new.verdict)
        .or(by_score)
        .map(|kind| change(new, None, kind, show(old), show(new)));
    whole.into_iter().chain(changes).collect()
}

/// Only cases that passed both times are compared, since a failure ends a run early.
fn of_costs(old: &SolutionResult, new: &SolutionResult) -> Vec<Change> {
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
        let is_repeated = pairs.iter().flatten().all(|case| !case.cpu_samples_ms.is_empty());
        let ratio = if is_repeated { LEAST_RATIO } else { UNMEASURED_RATIO };
        // One case among many gets as many chances to be unlucky, so it must show more.
        let (margin, least_ms) =
            if case.is_some() { (1.3, 50.0) } else { (1.0, 5.0 + pairs.len() as f64 / 2.0) };
        // The median keeps one lucky run from setting a standard that the same program rarely meets.
        let beyond_noise = (best[quick] * ratio).max(median[quick]) * margin;
        (best[slow] > beyond_noise && best[slow] - best[quick] > least_ms)
            .then(|| change(new, case, kind, show_millis(best[0]), show_millis(best[1])))
    };
    let mut changes = Vec::from_iter(timing(&pairs, None));
    if changes.is_empty() {
        changes.extend(pairs.iter().filter_map(|pair| timing(&[*pair], Some(pair[1]))));
    }
    let [before, after] =
        [0, 1].map(|side| pairs.iter().map(|pair| pair[side].memory_kib).max().unwrap_or(0));
    if before.abs_diff(after) > LEAST_MEMORY_KIB
        && before.max(after) as f64 > before.min(after) as f64 * LEAST_RATIO
    {
        let [was, is] = [before, after].map(|kib| Bytes(kib.saturating_mul(1024)).to_string());
        changes.push(change(
            new,
            None,
            if after > before { ChangeKind::MoreMemory } else { ChangeKind::LessMemory },
            was,
            is,
        ));
    }
    changes
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn timed(cases: impl IntoIterator<Item = [f64; 5]>) -> SolutionResult {
        let case = |(number, mut samples): (usize, [f64; 5])| {
            samples.sort_by(f64::total_cmp);
            CaseResult {
                case: number.to_string(),
                verdict: Verdict::Ac,
                cpu_ms: samples[2],
                cpu_samples_ms: samples.into(),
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
}
