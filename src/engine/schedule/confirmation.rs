//! A failure in a shared JVM costs a point only if cold runs bear it out.

use std::collections::BTreeMap;

use super::entry::{CaseResults, Entry};
use super::session::Session;
use crate::judging::{Candidate, Start, Worker};
use crate::model::error::{Result, lock};

impl Session<'_> {
    /// Runs the first and the last such failure cold, and every case if either ends otherwise.
    pub(super) fn confirm_warm_failures(&self, worker: &mut Worker, entry: &Entry) -> Result<()> {
        let (problem, failures) =
            (entry.prepared.problem, std::mem::take(&mut lock(&entry.cases).unconfirmed));
        let Some(program) = entry.built.get() else { return Ok(()) };
        let who = Candidate::new(program, problem.limits_for(&entry.solution.source)).starting(Start::Cold);
        let (mut cold, mut agree) = (BTreeMap::new(), true);
        for (&case, warm) in failures.first_key_value().into_iter().chain(failures.iter().skip(1).next_back())
        {
            let again = self.result_of(worker, entry, who, case, None)?;
            agree &= (again.verdict, again.rare.credit, &again.message)
                == (warm.verdict, warm.rare.credit, &warm.message);
            cold.insert(case, again);
        }
        if agree {
            return failures.iter().try_for_each(|(&case, result)| self.store(entry, case, result));
        }
        let mut results = CaseResults::default();
        results.open(problem);
        for &case in &entry.prepared.order {
            if results.wants(case) {
                let result =
                    cold.remove(&case).map_or_else(|| self.result_of(worker, entry, who, case, None), Ok)?;
                self.store(entry, case, &result)?;
                results.record(problem, case, result, self.fails_fast(entry));
            }
        }
        *lock(&entry.cases) = results;
        Ok(())
    }
}
