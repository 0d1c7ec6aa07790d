//! Building a solution together with one file of its tests.

use std::sync::Arc;
use std::time::Duration;

use super::builder::Builder;
use super::planning::fill_in;
use super::program::Program;
use super::recipe::Recipe;
use super::shared_folders::with_whole_paths;
use crate::lang::traits::suite_driver::{SuiteDriver, TestFiles};
use crate::run::Executor;
use crate::toolchain::plan::{BuildFile, Failure};

/// A compiler reports some errors only once others are gone.
const MOST_ROUNDS: usize = 6;
const LONGEST_SUPPORT_BUILD: Duration = Duration::from_secs(300);

impl Builder {
    /// `files` are those that the driver compiles. With `is_lenient`, a test that does not compile fails by itself.
    pub fn build_with_tests(
        &self,
        solution: &Recipe,
        driver: &dyn SuiteDriver,
        (mut files, chosen): (Vec<BuildFile>, &str),
        is_lenient: bool,
        executor: &mut Executor,
    ) -> Result<Arc<Program>, Failure> {
        let mut compile = with_whole_paths(&solution.language).compile;
        compile.splice(..compile.len().min(1), solution.plan.compile.first().cloned());
        let support = driver.support(&compile, &files).map(|mut plan| {
            fill_in(&mut plan);
            let mut recipe = Recipe { plan, data: Vec::new(), takes_tests: false, ..solution.clone() };
            recipe.limits.cpu = LONGEST_SUPPORT_BUILD;
            self.build(&recipe.changed(|_| {})?, executor)
                .map_err(|why| Failure::Judge(format!("the test framework cannot be built: {why}")))
        });
        let support = support.transpose()?.map(|program| program.folder.clone());
        let mut solution = Recipe { takes_tests: false, ..solution.clone() };
        solution.toolchain.compile_reads.extend(support.clone());
        let mut build = |files: &[BuildFile]| {
            let support = support.as_deref().and_then(|folder| folder.to_str());
            let tests = TestFiles { files: files.into(), chosen, compile: compile.clone(), support };
            let recipe = solution.changed(|plan| {
                driver.add_tests(plan, tests);
                fill_in(plan);
            });
            self.build(&recipe?, executor)
        };
        let first = build(&files);
        let mut last = first.clone();
        for _ in (0..MOST_ROUNDS).filter(|_| is_lenient) {
            match &last {
                Err(Failure::Compile(message)) if driver.do_without(&mut files, message) => {
                    last = build(&files)
                }
                _ => break,
            }
        }
        if let Err(Failure::Compile(_)) = last { first } else { last }
    }

    /// For a suite's own `build`, a line for the shell. It follows the problem's, which may have made objects for it.
    pub fn build_by_command(
        &self,
        solution: &Recipe,
        line: &str,
        (files, chosen): (Vec<BuildFile>, &str),
        executor: &mut Executor,
    ) -> Result<Arc<Program>, Failure> {
        let script = format!("file=$1; shift; \"$@\" || exit; set -- \"$file\"\n{line}");
        let recipe = solution.changed(|plan| {
            plan.files.extend(files);
            plan.compile.splice(..0, ["/bin/sh", "-c", &script, "build", chosen].map(String::from));
            plan.product.keeps_sources = false;
        });
        self.build(&recipe?, executor)
    }
}
