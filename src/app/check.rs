//! Checking problems before students see them.

use super::contest;
use super::context::Context;
use super::problem_set::{ProblemSet, require_cases};
use crate::model::error::Error;
use crate::model::error::Result;
use crate::results::check::ProblemCheck;

pub fn check(context: &Context, names: &[String]) -> Result<Vec<ProblemCheck>> {
    let Some(members) = contest::problems(context, names)? else { return check_set(context, names) };
    let mut checks = Vec::new();
    for name in members {
        match check_set(context, std::slice::from_ref(&name)) {
            Ok(one) => checks.extend(one),
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(error) => checks.push(ProblemCheck {
                problem: name,
                errors: vec![error.to_string()],
                has_judge_failed: matches!(error, Error::Judge(_)),
                ..ProblemCheck::default()
            }),
        }
    }
    Ok(checks)
}

fn check_set(context: &Context, names: &[String]) -> Result<Vec<ProblemCheck>> {
    let set = ProblemSet::open_for(context, names.first())?;
    let mut problems = set.problems(names)?;
    problems.iter().try_for_each(require_cases)?;
    let engine = set.engine(&problems, &[])?;
    let mut checks = Vec::new();
    for problem in &mut problems {
        set.settle_time_limit(&engine, problem)?;

        let mut check = engine.check(problem, &context.observer.progress())?;
        check.errors.extend(set.package.iter().flat_map(|package| package.warnings.clone()));
        let untested = ["invalid_input", "invalid_output", "valid_output"]
            .into_iter()
            .filter(|folder| set.is_package() && problem.data.path.join(folder).is_dir());
        check
            .warnings
            .extend(untested.map(|folder| format!("testing validators on data/{folder} is not supported")));
        checks.push(check);
    }
    Ok(checks)
}
