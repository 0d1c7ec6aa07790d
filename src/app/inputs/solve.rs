//! The reference's answer to one input.

use std::io::Read;

use crate::app::context::Context;
use crate::app::problem_set::{ProblemSet, require_inputs};
use crate::builtin;
use crate::engine::TestData;
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::limits::Limits;
use crate::run::Data;

/// Returns the answer, and with `explain` an optimal plan.
pub fn solve(
    context: &Context,
    problem: Option<&String>,
    explain: bool,
    source: &mut dyn Read,
) -> Result<(Vec<u8>, Option<String>)> {
    let set = ProblemSet::open(context)?;
    let problem = set.definition(problem)?;
    require_inputs(&problem)?;
    let builtin = problem.builtin().and_then(builtin::find);
    if problem.reference.is_none() {
        refuse!("{} has no reference; set `reference` in [problems.{0}]", problem.name);
    } else if explain && builtin.is_none() {
        refuse!("only a built-in reference can explain its answer");
    }
    let (mut input, limit) = (Vec::new(), Limits::HELPER.output);
    if source.take(limit.0 + 1).read_to_end(&mut input).or_bad_file("standard input".as_ref())? as u64
        > limit.0
    {
        refuse!("standard input is larger than {limit}");
    }
    if !problem.data.raw {
        input = Data::as_if_saved(&input).or_bad_file("standard input".as_ref())?;
    }
    let invalid = |cause: String| Error::Usage(format!("invalid input: {cause}"));
    Ok(match builtin {
        Some(builtin) => {
            let answer = builtin.solve(&input).map_err(|cause| invalid(cause.to_string()))?;
            (answer.into_bytes(), explain.then(|| builtin.explain(&input).unwrap_or_default()))
        }
        None => {
            let engine = set.engine(std::slice::from_ref(&problem), &[])?;
            let (data, input) = (TestData::new(&engine, &problem), Data::Memory(&input));
            let options = problem.general_options();
            let answer = engine.on_one(|worker| match data.why_invalid(worker, input, &options)? {
                Some(cause) => Err(invalid(cause)),
                None => data.answer(worker, input),
            })?;
            (answer.data().head(u64::MAX).or_judge("reading the answer")?, None)
        }
    })
}
