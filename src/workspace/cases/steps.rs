//! A case of a `cases.toml` that has `steps`.

use std::sync::Arc;

use super::cases_file::{CasesFile, Parts};
use super::written::WrittenCase;
use crate::model::case::{Case, CaseKind, CaseOptions, CaseTable, Checks};
use crate::model::error::Result;
use crate::workspace::config::values::At;

const MOST_STEPS: usize = 1000;

impl CasesFile<'_> {
    pub(super) fn case_of_steps(
        &self,
        written: &At<WrittenCase>,
        steps: &At<Vec<At<WrittenCase>>>,
        table: &CaseTable,
    ) -> Result<Parts> {
        if written.has_keys_of_one_run()
            || written.stdin.is_some()
            || written.stdout.is_some()
            || written.matches.is_some()
        {
            let advice = "beside `steps`, use only `name`, `files`, `database`, `each`, `except`, `env`, `masks` and `like_reference`; put the rest in a step";
            return Err(self.error(written, advice));
        } else if !(1..=MOST_STEPS).contains(&steps.len()) {
            return Err(self.error(steps, format!("a case has from 1 to {MOST_STEPS} steps")));
        } else if let Some(why) = self.why_not_like_reference().filter(|_| written.like_reference) {
            return Err(self.error(written, why));
        }
        let options = self.files_and_database(written)?;
        let step = |(index, step)| self.step(written, step, CaseTable { step: Some(index), ..table.clone() });
        let mut steps = steps.iter().enumerate().map(step).collect::<Result<Vec<_>>>()?;
        let first = Arc::make_mut(&mut steps[0].options);
        let shared = options.files.iter().filter(|file| first.files.iter().all(|own| own.name != file.name));
        first.files.extend(Vec::from_iter(shared.cloned()));
        first.folders.extend(options.folders.clone());
        let checks_nothing =
            |step: &Case| step.options.checks().is_some_and(|it| it.has_no_answer && !it.states_more());
        if steps.iter().all(checks_nothing) {
            let advice = "no step would check anything; give one a `stdout`, which `judge bless` can fill in, or `exit = 0`";
            return Err(self.error(written, advice));
        }
        let like_reference = steps.iter().any(|step| step.options.is_like_reference());
        let checks = Checks { has_no_answer: !like_reference, like_reference, steps, ..Checks::default() };
        Ok((String::new(), None, CaseOptions { kind: CaseKind::Program(checks), ..options }))
    }

    fn step(&self, case: &WrittenCase, step: &At<WrittenCase>, table: CaseTable) -> Result<Case> {
        let of_whole_case =
            [step.name.is_some(), step.each.is_some(), step.except.is_some(), step.database.is_some()];
        if of_whole_case.contains(&true) || step.steps.is_some() || step.has_keys_of_a_call() {
            let advice = "a step is one run of the program; it has no `name`, `each`, `except`, `database`, `steps` or `call`";
            return Err(self.error(step, advice));
        }
        let mut parts = self.program_case(step, &table)?;
        if let CaseKind::Program(checks) = &mut parts.2.kind {
            let own = std::mem::replace(&mut checks.setting, self.setting(case)?);
            checks.setting.env.extend(own.env);
            checks.setting.masks.extend(own.masks);
            if case.like_reference && !step.states_output() && step.output_files.is_empty() {
                (checks.like_reference, checks.has_no_answer) = (true, false);
            }
        }
        self.case(step, parts, table)
    }
}
