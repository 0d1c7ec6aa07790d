//! What the reference does on a case with `like_reference`.

use std::sync::atomic::Ordering::Relaxed;

use super::test_data::{Answer, TestData};
use crate::judging::attempt::{Test, memory_file};
use crate::judging::machine::Worker;
use crate::judging::program::behaviour;
use crate::judging::program::behaviour::{Behaviour, FORMAT};
use crate::model::case::Case;
use crate::model::error::{Blame, Error, Result, refuse};
use crate::scoring::exit_code_or_fault;
use crate::store::stamps::Stamps;
use crate::text::excerpt;

impl TestData<'_> {
    /// Storing an answer costs about as much as a small run, so those that fit stay in memory.
    pub(super) fn behaviour(&self, worker: &mut Worker, case: &Case) -> Result<Answer> {
        let (problem, cache) = (self.problem, &self.engine.builder.cache);
        let Some(reference) = &self.reference else { refuse!("{} has no reference", problem.name) };
        let (test, named, limits) =
            (Test::of_case(problem, case, None), &problem.streams, problem.helper_limits);
        let stamps = Stamps::of(case.paths());
        let key = |worker: &mut Worker| {
            self.key(FORMAT, reference, worker, (test.input, true), &(test.options, named))
        };
        if self.room_for_answers.load(Relaxed) == 0
            && let Some(entry) = key(worker)?.and_then(|key| cache.get::<()>(&key))
        {
            return Ok(Answer::Cached(entry.files.join("answer")));
        }
        let (mut output, given) = (memory_file()?, (test.input, test.options, named));
        let finished = self.finish(reference, worker, &test.options.solution_args, given, &mut output)?;
        let failed = |why: String| {
            let (path, said) = (reference.source.path.display(), excerpt(&finished.stderr, 2000, 20));
            let message = format!("{}: {path} gives no answer to {}: {why}\n{said}", case.place(), case.name);
            Error::Usage(message.trim_end().into())
        };
        let exit = exit_code_or_fault(&limits, &finished.outcome).map_err(failed)?;
        if exit != 0 {
            self.engine.sandbox.rule_out_level(&finished.stderr).or_judge("running the reference")?;
        }
        let program = self.program(reference, worker)?;
        let files = behaviour::changes(&worker.sandbox, &program, (&test, named), limits.output)
            .or_judge("reading the reference's files")?
            .map_err(|ruling| failed(ruling.message))?;
        let record = Behaviour::encode(exit, &files, &mut output).or_judge("keeping an answer")?;
        let room = self
            .room_for_answers
            .fetch_update(Relaxed, Relaxed, |room| Some(room.saturating_sub(record.len())));
        let key = if room.is_ok_and(|room| room > record.len()) { None } else { key(worker)? };
        stamps.check().map_err(Error::Judge)?;
        let Some(key) = key else { return Ok(Answer::Observed(record, finished.outcome.into())) };
        let stored = cache
            .draft()
            .and_then(|draft| draft.add("answer", &record[..]).and_then(|()| cache.put(&key, draft, ())));
        Ok(Answer::Cached(stored.or_judge("writing the cache")?.files.join("answer")))
    }
}
