//! What a problem's solutions say about its time limit.

use std::time::Duration;

use super::plan::Plan;
use super::pool::Engine;
use crate::model::error::{Error, Result, refuse};
use crate::model::expect::Timing;
use crate::model::problem::{Problem, Solution};
use crate::model::verdict::Verdict;

/// While a limit is being derived, no solution that must fit may take longer.
const LONGEST: Duration = Duration::from_secs(60);

/// A solution and its slowest case's time, divided by its language's factor.
type TimeBounds = Vec<(String, Duration)>;

impl Engine {
    /// Times the solutions that have a given bearing on the limit, under the limit `allowed`.
    pub fn time_solutions(&self, problem: &Problem, timing: Timing, allowed: Duration) -> Result<TimeBounds> {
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
        let mut bounds = self.time_solutions(problem, Timing::MustFit, LONGEST)?;
        for part in problem.solutions.iter().filter_map(|solution| part_that_must_fit(problem, solution)) {
            bounds.extend(self.time_solutions(&part, Timing::MustFit, LONGEST)?);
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
}

/// The problem cut down to a solution that may be too slow, and the cases where it may not.
fn part_that_must_fit(problem: &Problem, solution: &Solution) -> Option<Problem> {
    let rules =
        Vec::from_iter(solution.expect.rules.iter().filter(|rule| rule.scope.is_some() && rule.must_fit()));
    if rules.is_empty() || solution.expect.timing == Timing::MustFit {
        return None;
    }
    let mut part = Problem { solutions: vec![solution.clone()], ..problem.clone() };
    part.solutions[0].expect.timing = Timing::MustFit;
    part.cases.retain(|case| rules.iter().any(|rule| rule.covers(&case.name)));
    Some(part).filter(|part| !part.cases.is_empty())
}
