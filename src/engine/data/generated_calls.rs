//! Calls from a generator or a signature. One on which the reference raises is dropped.

use super::test_data::TestData;
use crate::judging::Worker;
use crate::judging::{raised_in, read_call};
use crate::model::error::{Error, Result, refuse};
use crate::model::judging::CallRules;
use crate::run::Data;

const TRIES: u64 = 50;

impl TestData<'_> {
    pub(super) fn generate_call(
        &self,
        worker: &mut Worker,
        rules: &CallRules,
        seed: u64,
        size: u64,
    ) -> Result<Vec<u8>> {
        let name = &self.problem.name;
        for attempt in 0..TRIES {
            // The smallest sizes may allow no valid call at all.
            let (seed, size) = (
                if attempt == 0 { seed } else { seed.wrapping_add(attempt * 1_000_003) % (1 << 31) },
                size + attempt / 5,
            );
            let call = match (&self.problem.jury.generator, &rules.signature) {
                (Some(_), _) => read_call(Data::Memory(&self.generate_input(worker, seed, size)?), rules)
                    .map_err(|why| format!("the generator must print one call, such as f([1, 2]); with seed {seed} and size {size}, {why}")),
                (None, Some(signature)) => signature.made_up(seed, size).map_err(|kind| format!("no values of `{kind}` can be made up; set `generator` in judge.toml")),
                (None, None) => refuse!("{name} has neither a `generator` nor a `signature` to make calls from"),
            };
            let input = format!("{}\n", call.map_err(Error::Usage)?).into_bytes();
            let is_invalid = self.problem.jury.generator.is_none()
                && self.why_invalid(worker, Data::Memory(&input), &self.problem.general_options())?.is_some();
            if !is_invalid
                && !self
                    .reference_raises(worker, &input)
                    .map_err(|error| super::test_data::with_input(error, &input, seed, size))?
            {
                return Ok(input);
            }
        }
        refuse!(
            "the reference or the validator of {name} rejects {TRIES} generated calls in a row; write a `generator` of valid ones"
        )
    }

    pub fn reference_raises(&self, worker: &mut Worker, call: &[u8]) -> Result<bool> {
        Ok(self.can_answer() && raised_in(self.answer(worker, Data::Memory(call))?.data()).is_some())
    }
}
