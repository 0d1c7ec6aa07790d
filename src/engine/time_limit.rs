//! What a problem's solutions say about its time limit.

use std::time::Duration;

use super::plan::Plan;
use super::pool::Engine;
use crate::model::error::{Error, Result, refuse};
use crate::model::expect;
use crate::model::expect::Timing::{MustExceed, MustFit};
use crate::model::problem::{Problem, Solution};
use crate::model::verdict::Verdict;
use crate::results::check::{Timed, Timing};
use crate::results::document::SolutionResult;
use crate::text::listed;
use crate::text::units::{millis, show_millis};

/// While a limit is being derived, no solution that must fit may take longer.
const LONGEST: Duration = Duration::from_secs(60);

/// A solution and its slowest case's time, divided by its language's factor.
type TimeBounds = Vec<(String, Duration)>;

impl Engine {
    /// Times the solutions that have a given bearing on the limit, under the limit `allowed`.
    fn time_solutions(
        &self,
        problem: &Problem,
        timing: expect::Timing,
        allowed: Duration,
    ) -> Result<TimeBounds> {
        let mut trial = problem.clone();
        trial.limits.cpu = allowed;
        trial.solutions.retain(|solution| solution.expect.timing == timing);
        let plan = Plan::default();
        let document = self.judge(std::slice::from_ref(&trial), &plan, &|_| {})?;
        self.interrupt().check()?;
        let mut bounds = Vec::new();
        for result in document.results {
            if result.verdict == Verdict::Je {
                let cause = result.deciding_case().map_or(&result.message, |case| &case.message);
                return Err(Error::Judge(format!("cannot time {}: {cause}", result.solution)));
            } else if !matches!(result.verdict, Verdict::Ce | Verdict::Skip) {
                let timed_out = result.cases.iter().any(|case| case.verdict == Verdict::Tle);
                let share =
                    (result.slowest_ms() / result.time_limit_ms).max(if timed_out { 1.0 } else { 0.0 });
                bounds.push((result.solution, allowed.mul_f64(share)));
            }
        }
        bounds.sort_by_key(|bound| bound.1);
        Ok(bounds)
    }

    /// Sets the limit of a package that states none.
    pub fn derive_time_limit(&self, problem: &mut Problem) -> Result<()> {
        let Some(step) = problem.timing.derived_in_steps_of.take() else { return Ok(()) };
        let mut bounds = self.time_solutions(problem, MustFit, LONGEST)?;
        for part in problem.solutions.iter().filter_map(|solution| part_that_must_fit(problem, solution)) {
            bounds.extend(self.time_solutions(&part, MustFit, LONGEST)?);
        }
        let Some((name, slowest)) = bounds.into_iter().max_by_key(|bound| bound.1) else {
            refuse!(
                "{} states no time limit, and has no accepted submission that runs here to derive one from; pass --time-limit",
                problem.name
            )
        };
        if slowest >= LONGEST {
            refuse!(
                "cannot derive a time limit for {}: {name} does not finish in {} s; pass --time-limit",
                problem.name,
                LONGEST.as_secs()
            );
        }
        let steps = slowest.mul_f64(problem.timing.accepted).div_duration_f64(step).ceil().max(1.0);
        problem.limits.cpu = step.mul_f64(steps);
        Ok(())
    }

    /// The room between the accepted solutions, the time limit and those that are too slow.
    pub(super) fn time_margins(
        &self,
        problem: &Problem,
        results: &[SolutionResult],
        warnings: &mut Vec<String>,
    ) -> Result<Option<Timing>> {
        let (limit, margins) = (millis(problem.limits.cpu), problem.timing);
        let computing = without_waiting_solutions(problem, results, warnings);
        let accepted = results
            .iter()
            .zip(&problem.solutions)
            .filter(|(result, solution)| result.verdict == Verdict::Ac && solution.expect.timing == MustFit);
        let timed = accepted.map(|(result, _)| Timed {
            solution: result.solution.clone(),
            cpu_ms: result.slowest_ms() / result.time_limit_ms * limit,
            at_least: false,
        });
        let Some(slowest) = timed.max_by(|a, b| a.cpu_ms.total_cmp(&b.cpu_ms)) else { return Ok(None) };
        let allowed = problem.limits.cpu.mul_f64(margins.too_slow);
        let fastest = self.time_solutions(&computing, MustExceed, allowed)?.into_iter().next();
        let fastest = fastest.map(|(solution, time)| Timed {
            solution,
            cpu_ms: millis(time),
            at_least: time >= allowed.mul_f64(1.7),
        });
        let suggested = rounded_up(slowest.cpu_ms * margins.accepted);
        if slowest.cpu_ms * margins.accepted > limit {
            let time = show_millis(slowest.cpu_ms);
            warnings.push(format!(
                "{} takes {time}, which leaves less than {} times that within the limit",
                slowest.solution, margins.accepted
            ));
        }
        if let Some(fastest) = fastest
            .as_ref()
            .filter(|fastest| fastest.cpu_ms < limit.max(suggested) * margins.too_slow && !fastest.at_least)
        {
            warnings.push(format!(
                "{} takes only {}, and may pass on a faster machine; add a larger case",
                fastest.solution,
                show_millis(fastest.cpu_ms)
            ));
        }
        let margin = fastest
            .as_ref()
            .map(|fastest| (fastest.cpu_ms / slowest.cpu_ms.max(0.001) * 10.0).round() / 10.0);
        Ok(Some(Timing {
            time_limit_ms: limit,
            slowest_accepted: slowest,
            fastest_too_slow: fastest,
            margin,
            suggested_time_limit_ms: suggested,
        }))
    }
}

/// The problem cut down to a solution that may be too slow, and the cases where it may not.
fn part_that_must_fit(problem: &Problem, solution: &Solution) -> Option<Problem> {
    let rules =
        Vec::from_iter(solution.expect.rules.iter().filter(|rule| rule.scope.is_some() && rule.must_fit()));
    if rules.is_empty() || solution.expect.timing == MustFit {
        return None;
    }
    let mut part = Problem { solutions: vec![solution.clone()], ..problem.clone() };
    part.solutions[0].expect.timing = MustFit;
    part.cases.retain(|case| rules.iter().any(|rule| rule.covers(&case.name)));
    Some(part).filter(|part| !part.cases.is_empty())
}

/// To a limit that a person would write.
fn rounded_up(millis: f64) -> f64 {
    [100.0, 200.0, 300.0, 500.0, 1000.0, 1500.0]
        .into_iter()
        .find(|step| millis <= *step)
        .unwrap_or((millis / 1000.0).ceil() * 1000.0)
}

/// A deadlock is TLE under any limit, so it says nothing about this one.
fn without_waiting_solutions(
    problem: &Problem,
    results: &[SolutionResult],
    warnings: &mut Vec<String>,
) -> Problem {
    let mut computing = problem.clone();
    for (result, solution) in results.iter().zip(&problem.solutions) {
        let waited = result
            .cases
            .iter()
            .filter(|case| case.verdict == Verdict::Tle && case.cpu_ms < result.time_limit_ms);
        let waited = Vec::from_iter(waited.map(|case| &case.case));
        if solution.expect.timing == MustExceed && !waited.is_empty() {
            computing.solutions.retain(|other| other.name != solution.name);
            warnings.push(format!(
                "{} runs out of time by waiting on {}, so it is left out of the time margin",
                solution.name,
                listed(waited.iter())
            ));
        }
    }
    computing
}
