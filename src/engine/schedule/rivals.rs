//! Before a student loses a point, trying the other ways to read their files.

use std::collections::HashSet;

use super::entry::Entry;
use crate::build::Failure;
use crate::engine::pool::Engine;
use crate::judging::{Candidate, Worker, sample_of_cases};
use crate::model::error::{Error, Result};
use crate::model::problem::Solution;
use crate::model::reading::LARGEST_DATA;
use crate::model::source::{Purpose, Rival, RivalKind, SourceKind};
use crate::model::verdict::Verdict;
use crate::results::document::{CaseResult, SolutionResult, SourceText};
use crate::store::digest::key_of;
use crate::submission::rivals_of;
use crate::text::{count, listed, show_points};

/// A rival is judged in full only if it does better on one of this many failed cases.
const MOST_TRIED: usize = 20;
const NOT_PASSED: [Verdict; 6] =
    [Verdict::Wa, Verdict::Re, Verdict::Tle, Verdict::Mle, Verdict::Ole, Verdict::Skip];

/// `run_all` gives each entry its result.
pub fn settle(
    engine: &Engine,
    entries: &mut [Entry],
    run_all: &dyn Fn(&[Entry]) -> Result<()>,
) -> Result<()> {
    let of_students =
        Vec::from_iter((0..entries.len()).filter(|&at| entries[at].solution.submitted.is_some()));
    let promising = engine.map(&of_students, |worker, &at| {
        let (entry, mut kept) = (&entries[at], Vec::new());
        for Rival { source, kind } in all_rivals(entry) {
            let name = source.path.to_string_lossy().into_owned();
            let solution =
                Solution { student: entry.solution.student.clone(), ..Solution::new(name, source) };
            if kind == RivalKind::Twin || may_do_better(engine, worker, entry, &solution) {
                kept.push((kind, solution));
            }
        }
        Ok(kept)
    });
    let promising = match promising {
        Err(Error::Interrupted) => vec![Vec::new(); of_students.len()],
        promising => promising?,
    };
    let others = of_students.iter().zip(&promising).flat_map(|(&at, rivals)| {
        let prepared = entries[at].prepared;
        rivals.iter().map(move |rival| Entry::new(prepared, &rival.1))
    });
    let others = Vec::from_iter(others);
    if !others.is_empty() {
        run_all(&others)?;
    }
    let mut results = others.into_iter().map(|other| other.result.into_inner());
    for (&at, rivals) in of_students.iter().zip(&promising) {
        let rivals =
            rivals.iter().zip(results.by_ref()).filter_map(|(rival, result)| Some((rival.0, result?)));
        let (rivals, entry) = (Vec::from_iter(rivals), &mut entries[at]);
        if let Some(first) = entry.result.take() {
            entry.result = match engine.interrupt().is_raised() && may_have_rivals(entry, &first) {
                true => SolutionResult {
                    verdict: Verdict::Skip,
                    score: None,
                    message: "interrupted".into(),
                    ..first
                },
                false => settled(entry, first, rivals),
            }
            .into();
        }
    }
    Ok(())
}

fn may_have_rivals(entry: &Entry, first: &SolutionResult) -> bool {
    let Solution { source, rivals, submitted, .. } = entry.solution;
    let has_failed = has_lost_points(first) && (first.score.is_some() || first.passed() == 0);
    !matches!(source.kind, SourceKind::InDoubt(_))
        && (rivals.iter().any(|rival| rival.kind == RivalKind::Twin)
            || (has_failed && submitted.as_ref().is_some_and(|all| all.files.len() > 1)))
}

fn all_rivals(entry: &Entry) -> Vec<Rival> {
    let Some(first) = entry.result.get().filter(|first| may_have_rivals(entry, first)) else {
        return Vec::new();
    };
    let (mut rivals, submitted) = (entry.solution.rivals.clone(), entry.solution.submitted.as_ref());
    match submitted.filter(|_| has_lost_points(first)) {
        Some(all) => rivals.extend(rivals_of(entry.prepared.problem, all, first.passed() == 0)),
        None => rivals.retain(|rival| rival.kind == RivalKind::Twin),
    }
    if first.verdict == Verdict::Ac {
        // Another program that passes too, and keeps the rules, is another version.
        rivals.retain(|it| it.kind != RivalKind::Rearranged);
        rivals
            .iter_mut()
            .filter(|it| it.kind != RivalKind::Twin)
            .for_each(|it| it.kind = RivalKind::Doubtful);
    }
    rivals
}

fn has_lost_points(result: &SolutionResult) -> bool {
    result.verdict != Verdict::Ac || !result.deductions.is_empty()
}

/// Tries a rival on cases that the first reading failed. One that cannot be tried may do better.
fn may_do_better(engine: &Engine, worker: &mut Worker, entry: &Entry, rival: &Solution) -> bool {
    let (prepared, builder, problem) = (entry.prepared, &engine.builder, entry.prepared.problem);
    let (cases, limits) =
        (entry.result.get().map_or(&[][..], |first| &first.cases), problem.limits_for(&rival.source));
    let recipe = match builder.recipe(&rival.source, problem.compile_limits) {
        Ok(recipe) => recipe,
        Err(failure) => return !matches!(failure, Failure::Compile(_)),
    };
    let failed = Some(sample_of_cases(cases, &NOT_PASSED, MOST_TRIED)).filter(|failed| !failed.is_empty());
    let sample = failed.unwrap_or_else(|| sample_of_cases(cases, &[Verdict::Ac], 1)).into_iter();
    let tests = Vec::from_iter(sample.map(|case| (prepared.test(case), cases[case].rare.credit)));
    let Ok(key) = key_of("trial", &(&prepared.runner, &recipe.key, limits, &tests)) else { return true };
    let tried = builder.remembered(&key, || {
        let program = match engine.among_others(|| builder.build(&recipe, &mut worker.executor)) {
            Err(Failure::Compile(_)) => return Ok(false),
            built => built.map_err(|failure| failure.to_string())?,
        };
        let mut timeouts = 0;
        for (test, credit) in &tests {
            let attempt = prepared.runner.judge(worker, Candidate::new(&program, limits), test);
            let ruling = attempt.map_err(|cause| cause.to_string())?.ruling;
            timeouts += usize::from(ruling.verdict == Verdict::Tle);
            if matches!(ruling.verdict, Verdict::Ac | Verdict::Je)
                || (ruling.credit.is_some() && ruling.credit != *credit)
            {
                return Ok(true);
            } else if timeouts > MOST_TRIED / 4 {
                break;
            }
        }
        Ok(false)
    });
    tried.unwrap_or(true)
}

/// Whether a program that gives one answer to everything would have passed the same cases.
fn may_be_luck(entry: &Entry, result: &SolutionResult) -> bool {
    let passed = (0..result.cases.len()).filter(|&case| result.cases[case].verdict == Verdict::Ac);
    let answer = |case| Some(entry.prepared.test(case).answer?.head(4096).ok()?.trim_ascii().to_vec());
    matches!(entry.solution.source.purpose, Purpose::Program)
        && passed
            .take(1000)
            .map(answer)
            .collect::<Option<HashSet<_>>>()
            .is_some_and(|answers| answers.len() < 2)
}

fn settled(entry: &Entry, first: SolutionResult, rivals: Vec<(RivalKind, SolutionResult)>) -> SolutionResult {
    let (source, submitted) = (&entry.solution.source, entry.solution.submitted.as_ref());
    if let SourceKind::InDoubt(why) = &source.kind {
        return undecided(first, why);
    }
    let is_lucky = |result: &SolutionResult| result.verdict != Verdict::Ac && may_be_luck(entry, result);
    let may_be_used = |(kind, result): &&(RivalKind, SolutionResult)| match kind {
        RivalKind::Rearranged => true,
        RivalKind::Unrelated => !is_lucky(result),
        RivalKind::Unlikely => !may_be_luck(entry, result),
        _ => false,
    };
    // A result with no score may have any.
    let worth =
        |it: &SolutionResult| (it.score.unwrap_or(if it.passed() > 0 { f64::MAX } else { 0.0 }), it.passed());
    let mut best = (RivalKind::Rearranged, &first);
    for (kind, result) in rivals.iter().filter(may_be_used) {
        best = if worth(result) > worth(best.1) { (*kind, result) } else { best };
    }
    let matters = |(kind, result): &&(RivalKind, SolutionResult)| match kind {
        RivalKind::Twin if best.0 == RivalKind::Rearranged => result.score != best.1.score,
        RivalKind::Unrelated if result.score.is_none() => best.1.passed() == 0,
        RivalKind::Unlikely | RivalKind::Outranked if is_lucky(result) => false,
        _ => worth(result).0 > worth(best.1).0,
    };
    let (open, mut best) =
        (Vec::from_iter(rivals.iter().filter(matters).map(|rival| &rival.1)), best.1.clone());
    let is_settled = source.reading.files.iter().any(|file| file.is_chosen);
    let is_unclaimed = submitted.is_some_and(|all| all.is_unclaimed);
    let is_one_of_many = is_unclaimed || entry.solution.rivals.len() > 1;
    if let Some(failed) = open.iter().find(|rival| rival.verdict == Verdict::Je) {
        return (*failed).clone();
    } else if best.verdict == Verdict::Je {
        return best;
    } else if !open.is_empty() {
        let told = |it: &SolutionResult| match it.score {
            Some(score) => format!("{} scores {}", it.solution, show_points(score)),
            None => {
                format!("{} {}", it.solution, it.message.lines().next().unwrap_or_default()).trim().into()
            }
        };
        let scores = listed([&best].into_iter().chain(open.iter().copied()).map(told));
        let is_new = |other: &&SourceText| !best.sources.iter().any(|own| own.name == other.name);
        best.sources
            .extend(Vec::from_iter(open.iter().flat_map(|rival| &rival.sources).filter(is_new).cloned()));
        return undecided(best, &scores);
    } else if !is_settled && best.verdict != Verdict::Ac && !source.reading.too_large.is_empty() {
        let names = listed(source.reading.too_large.iter());
        return undecided(
            best,
            &format!("it fails without {names}, which passes the limit of {LARGEST_DATA} for data"),
        );
    } else if !is_settled && is_one_of_many && best.passed() > 0 && is_lucky(&best) {
        let why = format!(
            "no file is named for it, and {} may pass {} by luck",
            best.solution,
            count(best.passed(), "case")
        );
        return undecided(best, &why);
    }
    best.unattempted =
        best.score == Some(0.0) && best.passed() == 0 && (is_unclaimed || source.reading.is_no_attempt);
    if best.unattempted && is_unclaimed {
        best.choice = format!("no file is named for it; {} was tried, and passes no case", best.solution);
    } else if let Some(twin) = rivals.iter().find(|it| it.0 == RivalKind::Twin && it.1.score == best.score) {
        best.choice =
            format!("{} was judged, and not {}, which scores the same", best.solution, twin.1.solution);
    }
    best
}

/// With no verdict or score, so that nothing in it reads as a grade.
fn undecided(result: SolutionResult, why: &str) -> SolutionResult {
    let evidence = if result.verdict == Verdict::Ce { result.message.as_str() } else { "" };
    let message = format!(
        "{why}; hand in only what is meant, or have staff name it under `file` in the marks\n{evidence}"
    );
    let not_run = |case: CaseResult| CaseResult {
        case: case.case,
        group: case.group,
        hidden: case.hidden,
        ..CaseResult::default()
    };
    SolutionResult {
        verdict: Verdict::Skip,
        score: None,
        message: message.trim_end().into(),
        cases: result.cases.into_iter().map(not_run).collect(),
        groups: Vec::new(),
        deductions: Vec::new(),
        unstable: Vec::new(),
        hint: String::new(),
        choice: String::new(),
        ..result
    }
}
