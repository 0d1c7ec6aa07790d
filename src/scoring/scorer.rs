//! From the verdicts of cases to the scores of groups and solutions.

use super::legacy;
use crate::model::group::{Group, Points, Scoring};
use crate::model::problem::Problem;
use crate::model::verdict::{Credit, Verdict};
use crate::results::document::{CaseResult, GroupResult, SolutionResult};
use crate::text::show_points;

/// What a problem's groups and cases are worth.
pub struct Scorer<'a> {
    problem: &'a Problem,
    /// For each group, its own cases.
    members: Vec<Vec<usize>>,
    /// For each group, the most that its own cases earn; `None` is unbounded.
    own_points: Vec<Option<f64>>,
}

impl<'a> Scorer<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let mut members = vec![Vec::new(); problem.groups.len()];
        for (index, case) in problem.cases.iter().enumerate() {
            members[case.group].push(index);
        }
        let groups = || problem.groups.iter().zip(&members);
        let fixed = |group: &Group| if let Points::Fixed(points) = group.points { points } else { 0.0 };
        let pool =
            (100.0 - problem.groups.iter().filter(|group| !group.bonus).map(fixed).sum::<f64>()).max(0.0);
        let pooled: usize =
            groups().filter(|(group, _)| group.points == Points::Pooled).map(|(_, own)| own.len()).sum();
        let own_points = groups()
            .map(|(group, own)| match group.points {
                _ if own.is_empty() => Some(0.0),
                Points::Fixed(points) => Some(points),
                Points::Pooled => Some(pool * own.len() as f64 / pooled as f64),
                Points::Unbounded => None,
            })
            .collect();
        Self { problem, members, own_points }
    }

    fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        (parent + 1..self.problem.groups.len())
            .filter(move |&child| self.problem.groups[child].parent == Some(parent))
    }

    /// Every case in a group or below it, in case order.
    fn cases_below(&self, group: usize) -> Vec<usize> {
        let mut cases = self.members[group].clone();
        cases.extend(self.children(group).flat_map(|child| self.cases_below(child)));
        cases.sort_unstable();
        cases
    }

    /// The most that a group earns, where that is bounded. Group 0 is the whole problem.
    pub fn points(&self, index: usize) -> Option<f64> {
        self.unrounded_points(index).map(tidy)
    }

    pub fn unrounded_points(&self, index: usize) -> Option<f64> {
        let group = &self.problem.groups[index];
        if group.legacy.is_some() {
            return legacy::best(self.problem, index);
        }
        match group.points {
            Points::Fixed(points) if group.scoring != Scoring::Each => Some(points),
            _ => self
                .children(index)
                .filter(|&child| !self.problem.groups[child].bonus)
                .map(|child| self.unrounded_points(child))
                .chain([self.own_points[index]])
                .sum(),
        }
    }

    /// What can be earned beyond the points possible.
    pub fn bonus_points(&self) -> f64 {
        self.children(0)
            .filter(|&group| self.problem.groups[group].bonus)
            .filter_map(|group| self.points(group))
            .sum()
    }

    /// Groups that reports show: those with cases of their own.
    pub fn shown_groups(&self) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(|&group| !self.members[group].is_empty())
    }

    /// The name and worth of each group that was given no points of its own.
    pub fn pooled_groups(&self) -> impl Iterator<Item = (&'a str, f64)> {
        let groups = &self.problem.groups;
        self.shown_groups().filter(|&index| groups[index].points == Points::Pooled).map(|index| {
            let name = if groups[index].name.is_empty() { "the top folder" } else { &groups[index].name };
            (name, self.own_points[index].unwrap_or(0.0))
        })
    }

    /// Fills in the scores, the groups and the verdict of a result whose cases are done.
    pub fn score(&self, result: &mut SolutionResult) {
        let mut scores = vec![0.0; self.members.len()];
        if self.problem.groups[0].legacy.is_some() {
            result.package_verdict = Some(legacy::grade(self.problem, &mut result.cases, &mut scores));
        } else {
            self.score_group(0, &mut result.cases, &mut scores);
        }
        if !result.cases.iter().all(|case| case.verdict == Verdict::Skip) {
            result.verdict = Verdict::of_solution(result.cases.iter().map(|case| case.verdict));
        }
        if matches!(result.verdict, Verdict::Ce | Verdict::Je | Verdict::Skip) {
            result.package_verdict = None;
        }
        result.score = (!matches!(result.verdict, Verdict::Je | Verdict::Skip)).then_some(tidy(scores[0]));
        let group_result = |index: usize| GroupResult {
            group: self.problem.groups[index].name.clone(),
            verdict: match result.verdict {
                Verdict::Ce => Verdict::Ce,
                _ => Verdict::of_solution(self.members[index].iter().map(|&case| result.cases[case].verdict)),
            },
            score: tidy(scores[index]),
            blocked_by: self
                .blocker(index, &result.cases)
                .map(|group| self.problem.groups[group].name.clone()),
        };
        result.groups = self.shown_groups().map(group_result).collect();
    }

    /// A required group that was not passed, directly or through another.
    fn blocker(&self, index: usize, cases: &[CaseResult]) -> Option<usize> {
        let mut required = self.problem.groups[index].requires.clone();
        let mut next = 0;
        while let Some(&group) = required.get(next) {
            if self.cases_below(group).iter().any(|&case| cases[case].verdict != Verdict::Ac) {
                return Some(group);
            }
            for &further in &self.problem.groups[group].requires {
                if !required.contains(&further) {
                    required.push(further);
                }
            }
            next += 1;
        }
        None
    }

    fn score_group(&self, index: usize, cases: &mut [CaseResult], scores: &mut [f64]) -> f64 {
        let group = &self.problem.groups[index];
        let own = &self.members[index];
        let weight = |case: usize| self.problem.cases[case].options.weight.unwrap_or(1.0);
        let shares: f64 = own.iter().map(|&case| weight(case)).sum();
        let worth = |case| {
            let is_shared = group.scoring == Scoring::Each;
            self.own_points[index].map(|points| {
                if is_shared { points * weight(case) / shares.max(f64::MIN_POSITIVE) } else { points }
            })
        };
        let mut parts: Vec<f64> = own.iter().map(|&case| score_case(&mut cases[case], worth(case))).collect();
        let own_in_full =
            parts.iter().zip(own).all(|(part, &case)| worth(case).is_none_or(|worth| *part >= worth - 1e-9));
        parts.extend(self.children(index).map(|child| self.score_group(child, cases, scores)));
        scores[index] = match group.scoring {
            _ if self.blocker(index, cases).is_some() => 0.0,
            Scoring::Each => parts.iter().sum(),
            Scoring::Min => parts.into_iter().reduce(f64::min).unwrap_or(0.0),
            Scoring::All => {
                let below = self.cases_below(index);
                let passed =
                    !below.is_empty() && below.iter().all(|&case| cases[case].verdict == Verdict::Ac);
                if passed && own_in_full { self.unrounded_points(index).unwrap_or(0.0) } else { 0.0 }
            }
        };
        scores[index]
    }
}

/// A score that the case cannot have is the checker's fault.
fn score_case(case: &mut CaseResult, worth: Option<f64>) -> f64 {
    let score = match (case.rare.credit, worth) {
        _ if worth == Some(0.0) => Ok(0.0),
        (Some(Credit::Points(points)), Some(worth)) if points > worth + 1e-6 => {
            Err(format!("the checker gave {points} points for a case worth {}", show_points(worth)))
        }
        (Some(Credit::Points(points)), _) => Ok(points),
        (Some(Credit::Fraction(share)), Some(worth)) => Ok(share * worth),
        _ if case.verdict != Verdict::Ac => Ok(0.0),
        (_, Some(worth)) => Ok(worth),
        (_, None) => Err("the validator wrote no score.txt for a case with an unbounded score".into()),
    };
    let score = score.unwrap_or_else(|fault| {
        (case.verdict, case.message) = (Verdict::Je, fault);
        0.0
    });
    case.score = tidy(score);
    case.rare.change(|it| it.points = worth.filter(|_| it.visibility.is_some()).map(tidy));
    score
}

/// Removes the dust of adding up shares, so that three thirds are 100.
pub fn tidy(score: f64) -> f64 {
    (score * 1e6).round() / 1e6 + 0.0
}

/// Each broken rule in turn takes its points, or as many as are left, and then says what it took.
pub fn take_deductions(result: &mut SolutionResult) {
    let Some(score) = &mut result.score else { return };
    for deduction in &mut result.deductions {
        deduction.points = deduction.points.min(score.max(0.0));
        *score = tidy(*score - deduction.points);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::Points::{Fixed, Pooled, Unbounded};
    use super::Scoring::{All, Each, Min};
    use super::*;
    use crate::scoring::fixtures::{judged, problem};

    /// Groups `g1`, `g2` and so on, with the number of their cases.
    fn grouped(groups: &[(Points, Scoring, usize)]) -> Problem {
        let group = |(&(points, scoring, cases), number)| {
            (Group { points, scoring, ..Group::new(format!("g{number}"), 0) }, cases)
        };
        problem([(Group::root(), 0)].into_iter().chain(groups.iter().zip(1..).map(group)).collect())
    }

    /// `credit` is for the first case.
    fn scored(problem: &Problem, verdicts: &str, credit: Option<Credit>) -> SolutionResult {
        let mut result = judged(problem, verdicts);
        result.cases[0].rare.change(|it| it.credit = credit);
        Scorer::new(problem).score(&mut result);
        result
    }

    #[test]
    fn cases_share_their_groups_points_or_what_is_left_of_100() {
        for (groups, verdicts, score, possible) in [
            (&[(Pooled, Each, 4)][..], "AC WA AC AC", 75.0, 100.0),
            (&[(Pooled, Each, 3)], "AC AC AC", 100.0, 100.0),
            (&[(Fixed(30.0), Each, 2), (Fixed(70.0), All, 2)], "AC WA AC TLE", 15.0, 100.0),
            (&[(Fixed(30.0), Each, 2), (Fixed(70.0), All, 2)], "RE WA AC AC", 70.0, 100.0),
            (&[(Fixed(60.0), Each, 1), (Pooled, Each, 1), (Pooled, Each, 3)], "WA AC AC WA WA", 20.0, 100.0),
            (&[(Fixed(120.0), Each, 1), (Pooled, Each, 1)], "WA AC", 0.0, 120.0),
            (&[(Fixed(8.0), Min, 2), (Fixed(2.0), Min, 2)], "AC AC AC WA", 8.0, 10.0),
        ] {
            let problem = grouped(groups);
            let found = (scored(&problem, verdicts, None).score, Scorer::new(&problem).points(0));
            assert_eq!(found, (Some(score), Some(possible)), "{groups:?} {verdicts}");
        }
    }

    #[test]
    fn partial_credit_follows_the_groups_scoring_and_too_much_is_the_judges_fault() {
        for (points, scoring, verdicts, credit, score) in [
            (Fixed(40.0), Each, "WA AC", Credit::Fraction(0.25), Some(25.0)),
            (Fixed(40.0), Min, "AC AC", Credit::Fraction(0.25), Some(10.0)),
            (Fixed(40.0), All, "AC AC", Credit::Fraction(0.25), Some(0.0)),
            (Fixed(40.0), All, "AC AC", Credit::Fraction(1.0), Some(40.0)),
            (Fixed(40.0), Each, "AC WA", Credit::Points(20.0), Some(20.0)),
            (Fixed(40.0), Each, "AC WA", Credit::Points(21.0), None),
            (Unbounded, Each, "AC WA", Credit::Points(500.0), Some(500.0)),
            (Unbounded, Each, "AC AC", Credit::Points(500.0), None),
        ] {
            let result = scored(&grouped(&[(points, scoring, 2)]), verdicts, Some(credit));
            let found = (result.score, result.verdict == Verdict::Je);
            assert_eq!(found, (score, score.is_none()), "{points:?} {scoring:?} {verdicts} {credit:?}");
        }
    }

    #[test]
    fn weights_divide_a_groups_points() {
        let mut problem = grouped(&[(Fixed(20.0), Each, 3)]);
        for (case, weight) in problem.cases.iter_mut().zip([3.0, 1.0, 0.0]) {
            Arc::make_mut(&mut case.options).weight = Some(weight);
        }
        let scores =
            ["AC WA WA", "WA AC WA", "WA WA AC"].map(|verdicts| scored(&problem, verdicts, None).score);
        assert_eq!(scores, [15.0, 5.0, 0.0].map(Some));
    }

    #[test]
    fn a_group_earns_nothing_until_those_that_it_requires_are_passed() {
        let mut problem = grouped(&[(Fixed(20.0), Each, 2), (Fixed(30.0), Each, 1), (Fixed(50.0), Each, 1)]);
        (problem.groups[2].requires, problem.groups[3].requires) = (vec![1], vec![2]);
        for (verdicts, score, blockers) in [
            ("AC AC AC AC", 100.0, [None, None, None]),
            ("AC AC WA AC", 20.0, [None, None, Some("g2")]),
            ("AC WA AC AC", 10.0, [None, Some("g1"), Some("g1")]),
        ] {
            let result = scored(&problem, verdicts, None);
            assert_eq!(result.score, Some(score), "{verdicts}");
            assert_eq!(
                Vec::from_iter(result.groups.iter().map(|group| group.blocked_by.as_deref())),
                blockers
            );
        }
    }

    #[test]
    fn a_compile_error_earns_0_and_what_was_not_judged_has_no_score() {
        let problem = grouped(&[(Pooled, Each, 2)]);
        for (before, verdicts, expected) in [
            (Verdict::Ce, "SKIP SKIP", (Verdict::Ce, Some(0.0))),
            (Verdict::Skip, "SKIP SKIP", (Verdict::Skip, None)),
            (Verdict::Skip, "AC JE", (Verdict::Je, None)),
            (Verdict::Skip, "TLE WA", (Verdict::Tle, Some(0.0))),
        ] {
            let mut result = SolutionResult { verdict: before, ..judged(&problem, verdicts) };
            Scorer::new(&problem).score(&mut result);
            assert_eq!((result.verdict, result.score), expected, "{verdicts}");
        }
    }

    #[test]
    fn each_case_passed_raises_the_score_or_leaves_it_from_0_to_the_points_possible() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..500 {
            let groups = Vec::from_iter((0..random.random_range(1..5)).map(|_| {
                let points = [Pooled, Fixed(random.random_range(0..70).into())][random.random_range(0..2)];
                (points, [Each, All, Min][random.random_range(0..3)], random.random_range(1..4))
            }));
            let mut problem = grouped(&groups);
            for group in 2..problem.groups.len() {
                problem.groups[group].requires = (1..group).filter(|_| random.random_bool(0.3)).collect();
            }
            for case in &mut problem.cases {
                Arc::make_mut(&mut case.options).weight = Some(random.random_range(1..4).into());
            }
            let mut verdicts = vec!["WA"; problem.cases.len()];
            let mut failing = Vec::from_iter(0..verdicts.len());
            let mut scores = vec![scored(&problem, &verdicts.join(" "), None).score];
            while !failing.is_empty() {
                verdicts[failing.swap_remove(random.random_range(0..failing.len()))] = "AC";
                scores.push(scored(&problem, &verdicts.join(" "), None).score);
            }
            assert!(scores.is_sorted(), "{groups:?}: {scores:?}");
            let ends = (scores[0], scores[verdicts.len()]);
            assert_eq!(ends, (Some(0.0), Scorer::new(&problem).points(0)), "{groups:?}");
        }
    }
}
