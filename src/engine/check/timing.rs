//! The room between the accepted solutions, the time limit and those that are too slow.

use crate::engine::Engine;
use crate::model::error::Result;
use crate::model::expect;
use crate::model::problem::Problem;
use crate::model::verdict::Verdict;
use crate::results::check::{Timed, Timing};
use crate::results::document::SolutionResult;
use crate::text::listed;
use crate::text::units::{millis, show_millis};

impl Engine {
    pub(super) fn time_margins(
        &self,
        problem: &Problem,
        results: &[SolutionResult],
        warnings: &mut Vec<String>,
    ) -> Result<Option<Timing>> {
        let (limit, margins) = (millis(problem.limits.cpu), problem.timing);
        let computing = without_waiting_solutions(problem, results, warnings);
        let accepted = results.iter().zip(&problem.solutions).filter(|(result, solution)| {
            result.verdict == Verdict::Ac && solution.expect.timing == expect::Timing::MustFit
        });
        let timed = accepted.map(|(result, _)| Timed {
            solution: result.solution.clone(),
            cpu_ms: result.slowest_ms() / result.time_limit_ms * limit,
            at_least: false,
        });
        let Some(slowest) = timed.max_by(|a, b| a.cpu_ms.total_cmp(&b.cpu_ms)) else { return Ok(None) };
        let allowed = problem.limits.cpu.mul_f64(margins.too_slow);
        let fastest =
            self.time_solutions(&computing, expect::Timing::MustExceed, allowed)?.into_iter().next();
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
        if solution.expect.timing == expect::Timing::MustExceed && !waited.is_empty() {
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
