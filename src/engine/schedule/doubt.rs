//! Settling by their scores which of a student's files are the work.

use crate::model::source::{Rival, RivalKind, Source, SourceKind};
use crate::model::verdict::{Cause, Verdict};
use crate::results::document::{CaseResult, SolutionResult};
use crate::text::{listed, show_points};

/// Whether a rival's score could change what the student gets.
pub fn must_run(rival: &Rival, first: &SolutionResult) -> bool {
    first.score.is_some()
        && match rival.kind {
            RivalKind::Equal => true,
            RivalKind::Apart => first.verdict != Verdict::Ac,
            RivalKind::Inner | RivalKind::Lesser => first.score == Some(0.0) && first.passed() == 0,
        }
}

/// `rivals` are those that had to run, with their results.
pub fn settle(
    source: &Source,
    mut first: SolutionResult,
    mut rivals: Vec<(RivalKind, SolutionResult)>,
    is_interrupted: bool,
) -> SolutionResult {
    if let SourceKind::InDoubt(why) = &source.kind {
        return undecided(first, why);
    } else if let Some(at) = rivals.iter().position(|rival| {
        rival.1.verdict == Verdict::Je || (is_interrupted && rival.1.verdict == Verdict::Skip)
    }) {
        return rivals.swap_remove(at).1;
    }
    let all = Vec::from_iter([&first].into_iter().chain(rivals.iter().map(|rival| &rival.1)));
    let differs = |rival: &(RivalKind, SolutionResult)| {
        rival.1.score > first.score || (rival.0 == RivalKind::Equal && rival.1.score != first.score)
    };
    let scores = listed(
        all.iter()
            .map(|it| format!("{} scores {}", it.solution, it.score.map_or("nothing".into(), show_points))),
    );
    match Vec::from_iter((0..rivals.len()).filter(|&at| differs(&rivals[at])))[..] {
        [] => {}
        [only] if rivals[only].0 == RivalKind::Inner => return rivals.swap_remove(only).1,
        _ => {
            let others = rivals.into_iter().flat_map(|rival| rival.1.sources);
            let others = Vec::from_iter(
                others.filter(|other| !first.sources.iter().any(|own| own.name == other.name)),
            );
            first.sources.extend(others);
            return undecided(first, &scores);
        }
    }
    let was_tried =
        |name: &&String| rivals.iter().any(|rival| rival.1.solution == **name && !could_not_load(&rival.1));
    let unread = source.reading.unread().map(|file| &file.original.name);
    let is_tie =
        |name: &&String| rivals.iter().any(|rival| rival.0 == RivalKind::Equal && rival.1.solution == **name);
    let unread = listed(unread.filter(|name| !was_tried(name) && !is_tie(name)));
    let is_settled = source.reading.files.iter().any(|file| file.is_chosen);
    if !is_settled && first.score == Some(0.0) && could_not_load(&first) && !unread.is_empty() {
        let why = format!("{} could not be built or imported, and {unread} was passed over", first.solution);
        return undecided(first, &why);
    } else if rivals.iter().any(|rival| rival.0 == RivalKind::Equal) {
        first.choice += ", which scores the same";
    }
    first
}

fn could_not_load(result: &SolutionResult) -> bool {
    let shows_it = |case: &CaseResult| case.cause == Some(Cause::NotLoaded);
    result.verdict == Verdict::Ce || (result.passed() == 0 && result.deciding_case().is_some_and(shows_it))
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
