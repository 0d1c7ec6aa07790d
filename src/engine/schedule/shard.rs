//! What tells that shards are parts of one job. The digests are the same on every machine.

use std::io;

use super::prepared::PreparedProblem;
use crate::engine::plan::{Plan, Shard};
use crate::model::error::{Error, Result};
use crate::results::document::ShardInfo;
use crate::store::digest::key_of;

pub fn describe_shard(shard: Shard, plan: &Plan, problems: &[PreparedProblem]) -> Result<ShardInfo> {
    let tests = problems.iter().map(|PreparedProblem { problem, test_keys, .. }| {
        let cases =
            Vec::from_iter(problem.cases.iter().map(|case| (&case.name, case.group, case.options.hidden)));
        let limits = (problem.limits, problem.helper_limits, problem.compile_limits);
        let judging = (&problem.judging, problem.passes, problem.builtin(), &problem.rules);
        (&problem.name, limits, judging, cases, format!("{:?}", problem.groups), test_keys)
    });
    let solutions = problems.iter().flat_map(|prepared| &prepared.problem.solutions);
    let solutions = Vec::from_iter(
        solutions
            .map(|solution| (&solution.name, &solution.student, &solution.expect.label, &solution.source)),
    );
    let unreadable = |cause: io::Error| Error::Usage(cause.to_string());
    let job = (env!("CARGO_PKG_VERSION"), plan.fail_fast, plan.repeats, Vec::from_iter(tests));
    Ok(ShardInfo {
        index: shard.index,
        count: shard.count,
        tests: key_of("job", &job).map_err(unreadable)?,
        solutions: key_of("solutions", &solutions).map_err(unreadable)?,
        positions: (shard.index - 1..solutions.len()).step_by(shard.count).collect(),
    })
}
