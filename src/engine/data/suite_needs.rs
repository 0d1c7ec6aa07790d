//! The files of a suite that some of its tests use, as seen on the reference.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::pool::Engine;
use crate::judging::{Candidate, Test};
use crate::lang::suite_driver;
use crate::model::case::Case;
use crate::model::error::{Blame, Result};
use crate::model::language::Languages;
use crate::model::problem::Problem;
use crate::model::source::Source;
use crate::run::Instrument;
use crate::submission::reached_from;

impl Engine {
    /// The files that these cases use, by their names in the working folder.
    pub fn files_needed(
        &self,
        problem: &Problem,
        reference: &Source,
        cases: &[&Case],
        languages: &Languages,
    ) -> Result<BTreeSet<String>> {
        let program = self.on_one(|worker| self.build_helper(worker, reference, problem.compile_limits))?;
        let who = Candidate::new(&program, problem.jury.limits);
        let runner = self.case_runner(problem)?;
        let opened = self.map(cases, |worker, case| {
            let ran = runner.run_under(
                worker,
                who,
                &Test::of_case(problem, case, None),
                (Instrument::Opens, who.limits.cpu),
            );
            ran.map(|attempt| attempt.measured.used_files).or_judge("watching what the tests open")
        })?;
        Ok(opened.into_iter().flatten().chain(compiled_with(problem, cases, languages)).collect())
    }
}

/// Files that are compiled with the tests never reach the working folder, so the sources must tell.
fn compiled_with(problem: &Problem, cases: &[&Case], languages: &Languages) -> Vec<String> {
    let Some(driver) = problem.judging.suite().and_then(|suite| suite_driver(suite.kind)) else {
        return Vec::new();
    };
    let Some(language) = languages.named(driver.language()) else { return Vec::new() };
    let tests = cases.iter().filter_map(|case| case.options.unit_test());
    let starts = BTreeSet::from_iter(tests.map(|chosen| chosen.test.file.as_str()));
    let files = cases.iter().flat_map(|case| &case.options.files).filter(|file| driver.compiles(&file.name));
    let files = BTreeMap::from_iter(files.map(|file| (&file.name, file)));
    reached_from(&starts, files.into_values().cloned(), language, languages)
}
