//! The default grader of legacy Kattis packages.

use crate::model::group::{ScoreMode, VerdictMode};
use crate::model::problem::Problem;
use crate::model::verdict::{Credit, Verdict};
use crate::results::document::CaseResult;

impl ScoreMode {
    fn combine(self, scores: impl ExactSizeIterator<Item = f64>) -> f64 {
        let count = scores.len().max(1) as f64;
        match self {
            Self::Sum => scores.sum(),
            Self::Average => scores.sum::<f64>() / count,
            Self::Min => scores.reduce(f64::min).unwrap_or(0.0),
            Self::Max => scores.reduce(f64::max).unwrap_or(0.0),
        }
    }
}

/// A case's group, and then each group above it.
fn ancestors(problem: &Problem, case: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(problem.cases[case].group), |&group| problem.groups[group].parent)
}

enum Member {
    Case(usize),
    Group(usize),
}

/// A group's cases and subgroups that count, in the order of their first cases.
fn members(problem: &Problem, index: usize) -> Vec<Member> {
    let ignore_sample = index == 0 && problem.groups[0].legacy.is_some_and(|rules| rules.ignore_sample);
    let mut members = Vec::new();
    for (number, case) in problem.cases.iter().enumerate() {
        let mut ancestors = ancestors(problem, number);
        if case.group == index {
            members.push(Member::Case(number));
        } else if let Some(child) = ancestors.find(|&group| problem.groups[group].parent == Some(index))
            && !matches!(members.last(), Some(Member::Group(last)) if *last == child)
            && !(ignore_sample && problem.groups[child].name == "sample")
        {
            members.push(Member::Group(child));
        }
    }
    members
}

/// The top of a group's range, or else what passing all its cases earns.
pub fn best(problem: &Problem, index: usize) -> Option<f64> {
    let rules = problem.groups[index].legacy?;
    if rules.range.1.is_finite() && index == 0 {
        return Some(rules.range.1);
    }
    let part = |member: &Member| match *member {
        Member::Case(_) => Some(rules.accept_score),
        Member::Group(child) => best(problem, child),
    };
    let parts: Vec<f64> = members(problem, index).iter().map(part).collect::<Option<_>>()?;
    Some(rules.score.combine(parts.into_iter()))
}

/// Scores every case and group, and returns the root's verdict.
pub fn grade(problem: &Problem, cases: &mut [CaseResult], scores: &mut [f64]) -> Verdict {
    let verdict = grade_group(problem, 0, cases, scores);
    if verdict != Verdict::Ac {
        scores[0] = 0.0;
    }
    verdict
}

fn grade_group(problem: &Problem, index: usize, cases: &mut [CaseResult], scores: &mut [f64]) -> Verdict {
    let Some(rules) = problem.groups[index].legacy else { return Verdict::Je };
    let mut parts = Vec::new();
    for member in members(problem, index) {
        let (verdict, score) = match member {
            Member::Group(child) => (grade_group(problem, child, cases, scores), scores[child]),
            Member::Case(number) => {
                let case = &mut cases[number];
                case.score = match (case.verdict, case.rare.credit) {
                    (Verdict::Ac, Some(Credit::Points(points))) => points,
                    (Verdict::Ac, _) => rules.accept_score,
                    _ => rules.reject_score,
                };
                (case.verdict, case.score)
            }
        };
        parts.push((verdict, score));
        if verdict != Verdict::Ac && rules.stop_at_rejection {
            break;
        }
    }
    scores[index] = rules.score.combine(parts.iter().map(|part| part.1));
    if scores[index] > rules.range.1 + 1e-6
        && let Some(case) = cases.iter_mut().rfind(|case| case.case.starts_with(&problem.groups[index].name))
    {
        let (score, most) = (scores[index], rules.range.1);
        case.verdict = Verdict::Je;
        case.message =
            format!("data/{} scores {score}, and its range ends at {most}", problem.groups[index].name);
    }
    let got = |verdict: &Verdict| parts.iter().any(|part| part.0 == *verdict);
    let worst_first =
        [Verdict::Je, Verdict::Re, Verdict::Mle, Verdict::Tle, Verdict::Ole, Verdict::Wa, Verdict::Skip];
    let error = match rules.verdict {
        _ if rules.accept_if_any_accepted && got(&Verdict::Ac) => None,
        VerdictMode::AlwaysAccept => None,
        VerdictMode::FirstError => parts.iter().map(|part| part.0).find(|verdict| *verdict != Verdict::Ac),
        VerdictMode::WorstError => worst_first.into_iter().find(got),
    };
    error.unwrap_or(Verdict::Ac)
}

/// The next case that still matters after one has been rejected, given `on_reject: break`.
pub fn resumes_at(problem: &Problem, rejected: usize) -> usize {
    let mut abandoned = None;
    for group in ancestors(problem, rejected) {
        let Some(rules) = problem.groups[group].legacy else { break };
        if rules.stop_at_rejection {
            abandoned = Some(group);
        }
        let is_ignored = problem.groups[group].name == "sample"
            && problem.groups[0].legacy.is_some_and(|root| root.ignore_sample);
        if rules.accept_if_any_accepted || rules.verdict == VerdictMode::AlwaysAccept || is_ignored {
            break;
        }
    }
    let is_abandoned = |case: &usize| {
        abandoned.is_some_and(|abandoned| ancestors(problem, *case).any(|group| group == abandoned))
    };
    rejected + 1 + (rejected + 1..problem.cases.len()).take_while(is_abandoned).count()
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;
    use crate::model::group::{Group, LegacyGrading};
    use crate::scoring::fixtures::{judged, problem};

    /// The format's defaults, but for `on_reject: continue` and `accept_score: 10`.
    const GO_ON: LegacyGrading = LegacyGrading {
        stop_at_rejection: false,
        accept_score: 10.0,
        reject_score: 0.0,
        range: (f64::NEG_INFINITY, f64::INFINITY),
        verdict: VerdictMode::WorstError,
        score: ScoreMode::Sum,
        ignore_sample: false,
        accept_if_any_accepted: false,
    };
    const BREAK: LegacyGrading = LegacyGrading { stop_at_rejection: true, ..GO_ON };
    const ANY: LegacyGrading = LegacyGrading { accept_if_any_accepted: true, ..GO_ON };

    /// One sample, then three secret cases.
    fn package(root: LegacyGrading, secret: LegacyGrading) -> Problem {
        let group = |name: &str, rules| Group { legacy: Some(rules), ..Group::new(name.into(), 0) };
        let root = Group { legacy: Some(root), ..Group::root() };
        problem(vec![(root, 0), (group("sample", GO_ON), 1), (group("secret", secret), 3)])
    }

    fn graded(problem: &Problem, cases: &mut [CaseResult]) -> (Verdict, f64) {
        let mut scores = [0.0; 3];
        (grade(problem, cases, &mut scores), scores[0])
    }

    #[test]
    fn the_graders_flags_decide_the_verdict_and_the_score() {
        let root = LegacyGrading { ignore_sample: true, ..GO_ON };
        let always = LegacyGrading { verdict: VerdictMode::AlwaysAccept, ..GO_ON };
        for (secret, verdicts, expected) in [
            (GO_ON, "WA AC AC AC", (Ac, 30.0)),
            (GO_ON, "AC AC WA TLE", (Tle, 0.0)),
            (GO_ON, "AC TLE RE WA", (Re, 0.0)),
            (BREAK, "AC AC WA TLE", (Wa, 0.0)),
            (LegacyGrading { verdict: VerdictMode::FirstError, ..GO_ON }, "AC AC WA TLE", (Wa, 0.0)),
            (ANY, "AC AC WA AC", (Ac, 20.0)),
            (ANY, "AC WA WA WA", (Wa, 0.0)),
            (LegacyGrading { stop_at_rejection: true, ..ANY }, "AC AC WA AC", (Ac, 10.0)),
            (LegacyGrading { reject_score: -1.0, ..always }, "AC WA WA WA", (Ac, -3.0)),
            (LegacyGrading { score: ScoreMode::Min, ..always }, "AC AC WA AC", (Ac, 0.0)),
            (LegacyGrading { score: ScoreMode::Max, ..always }, "AC AC WA AC", (Ac, 10.0)),
            (
                LegacyGrading { score: ScoreMode::Average, reject_score: 1.0, ..always },
                "AC AC WA AC",
                (Ac, 7.0),
            ),
        ] {
            let problem = package(root, secret);
            assert_eq!(
                graded(&problem, &mut judged(&problem, verdicts).cases),
                expected,
                "{secret:?} {verdicts}"
            );
        }
    }

    #[test]
    fn a_validators_score_counts_and_one_beyond_the_range_is_the_judges_fault() {
        let problem = package(GO_ON, LegacyGrading { range: (0.0, 50.0), ..GO_ON });
        let mut cases = judged(&problem, "AC AC AC AC").cases;
        cases[1].rare.change(|it| it.credit = Some(Credit::Points(30.0)));
        assert_eq!(graded(&problem, &mut cases), (Ac, 60.0));
        assert!(cases.iter().all(|case| case.verdict == Ac));
        cases[1].rare.change(|it| it.credit = Some(Credit::Points(31.0)));
        graded(&problem, &mut cases);
        assert!(
            cases.iter().any(|case| case.verdict == Je && case.message.contains("data/secret scores 51"))
        );
    }

    #[test]
    fn the_best_score_is_the_top_of_the_range_or_what_every_case_earns() {
        for (root, secret, expected) in [
            (GO_ON, GO_ON, 40.0),
            (LegacyGrading { ignore_sample: true, ..GO_ON }, GO_ON, 30.0),
            (GO_ON, LegacyGrading { score: ScoreMode::Min, ..GO_ON }, 20.0),
            (LegacyGrading { range: (0.0, 100.0), ..GO_ON }, GO_ON, 100.0),
        ] {
            assert_eq!(best(&package(root, secret), 0), Some(expected), "{root:?} {secret:?}");
        }
    }

    #[test]
    fn a_rejection_skips_only_the_cases_that_no_longer_count() {
        for (root, secret, rejected, next) in [
            (GO_ON, GO_ON, 1, 2),
            (GO_ON, BREAK, 1, 4),
            (GO_ON, BREAK, 0, 1),
            (BREAK, GO_ON, 0, 4),
            (LegacyGrading { ignore_sample: true, ..BREAK }, GO_ON, 0, 1),
            (BREAK, ANY, 1, 2),
        ] {
            assert_eq!(resumes_at(&package(root, secret), rejected), next, "{root:?} {secret:?} {rejected}");
        }
    }
}
