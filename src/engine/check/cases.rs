//! Faults in the cases: an answer that the reference does not give, or an input that repeats.

use std::collections::HashMap;

use crate::engine::TestData;
use crate::engine::data::test_data::Answer;
use crate::judging::{Candidate, CaseRunner, Test, Worker};
use crate::model::case::Case;
use crate::model::error::{Blame, Error, Result};
use crate::model::verdict::Verdict;
use crate::results::check::ProblemCheck;
use crate::store::digest::key_of;

/// Prepares a case, and holds its answer file against the reference.
pub(super) fn examine(
    data: &TestData,
    runner: &CaseRunner,
    worker: &mut Worker,
    case: &Case,
) -> Result<Option<Answer>> {
    let computed = data.prepare(worker, case)?;
    let is_written = case.options.table().is_some() || case.options.call().is_some();
    if (is_written || data.problem.streams.are_files())
        && let Some(program) = data.reference_program(worker)?
    {
        let who = Candidate::new(&program, data.problem.jury.limits);
        let test = Test::of_case(data.problem, case, computed.as_ref().map(Answer::data));
        let ruling = runner.judge(worker, who, &test).or_judge("running the reference")?.ruling;
        return match ruling.verdict {
            Verdict::Ac => Ok(computed),
            Verdict::Je => Err(Error::Judge(ruling.message)),
            _ => Err(Error::Usage(format!(
                "{}: the reference fails this case: {}",
                case.place(),
                ruling.message
            ))),
        };
    }
    let is_plain =
        data.problem.passes == 1 && case.options.files.is_empty() && case.options.solution_args.is_empty();
    if let Some(file) =
        case.answer.as_ref().filter(|_| data.can_answer() && data.builtin.is_none() && is_plain)
    {
        let test = Test::of_case(data.problem, case, None);
        let reference = data.answer(worker, test.input)?;
        let ruling = runner.check_output(worker, &test, reference.data()).or_judge("checking an answer")?;
        match ruling.verdict {
            Verdict::Ac => {}
            Verdict::Je => return Err(Error::Judge(ruling.message)),
            _ => {
                return Err(Error::Usage(format!(
                    "{}: disagrees with the reference, whose output gets: {}",
                    file.path().map_or(case.place(), |path| path.display().to_string()),
                    ruling.message
                )));
            }
        }
    }
    Ok(computed)
}

/// A repeat in another group may be meant, as when one subtask includes another.
pub(super) fn find_duplicates(data: &TestData, check: &mut ProblemCheck) -> Result<()> {
    let problem = data.problem;
    let digests = data.engine.map(&problem.cases, |_, case| {
        key_of("input", &(Test::of_case(problem, case, None).input, &case.options))
            .or_bad_file(case.place().as_ref())
    })?;
    let (mut anywhere, mut in_group) = (HashMap::new(), HashMap::new());
    for (case, digest) in problem.cases.iter().zip(&digests) {
        let message = |first: &str| format!("duplicate cases: {} has the same input as {first}", case.name);
        match (
            *in_group.entry((digest, case.group)).or_insert(&case.name),
            *anywhere.entry(digest).or_insert(&case.name),
        ) {
            (first, _) if *first != case.name => check.errors.push(message(first)),
            (_, first) if *first != case.name && !case.input.path().is_some_and(|path| path.is_symlink()) => {
                check.warnings.push(message(first))
            }
            _ => {}
        }
    }
    Ok(())
}
