//! `judge run`.

use std::path::PathBuf;

use globset::Glob;

use crate::app;
use crate::app::watch::Round;
use crate::cli::console;
use crate::cli::invocation::{Invocation, OverrideFlags, Reports};
use crate::engine::Shard;
use crate::model::error::{Error, Result, refuse};
use crate::model::verdict::Verdict;
use crate::results::document::SolutionResult;

/// Judge solutions against their cases
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge run                                  every solution of every problem
  judge run fast.cpp --cases tests/          a file, with no workspace
  judge run ddr --case 'edge/*'              some cases of one problem
  judge run ddr --solution ~/mine.cpp        a file from anywhere
  judge run --report junit=judge.xml         with a report for CI
  judge run --repeat 5 --baseline old.json   against an earlier run
  judge run --instructions                   with counts, which show a change of 3%")]
pub struct Args {
    /// The problems to judge, or source files [default: all]
    #[arg(value_name = "PROBLEM|FILE")]
    problems: Vec<String>,
    /// Judge this file or folder instead of all solutions
    #[arg(short, long = "solution", value_name = "PATH")]
    solutions: Vec<PathBuf>,
    /// Run only the cases, or groups, whose names match
    #[arg(long = "case", value_name = "GLOB")]
    cases: Vec<Glob>,
    /// Stop each solution at its first failing case
    #[arg(long)]
    fail_fast: bool,
    /// Judge only part I of N of the solutions, for `judge merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run each case N times and report the medians [default: 1, or as the baseline did]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    repeat: Option<u16>,
    /// Compare with earlier results, and exit 1 on a regression
    #[arg(long, value_name = "JSON", conflicts_with = "shard")]
    baseline: Option<PathBuf>,
    /// Count instructions as well; against a baseline, the counts decide instead of time
    #[arg(long)]
    instructions: bool,
    /// Exit 125 when a solution cannot be built or judged, so that `git bisect run` skips the commit
    #[arg(long, conflicts_with = "watch")]
    bisect: bool,
    /// Keep running, and judge again whatever a saved file affects
    #[arg(long, conflicts_with_all = ["baseline", "shard", "instructions"])]
    watch: bool,
    /// Run only what has changed since the stored results
    #[arg(long, conflicts_with_all = ["baseline", "repeat", "instructions", "watch"])]
    reuse: bool,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    overrides: OverrideFlags,
}

const SKIP_COMMIT: u8 = 125;

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let is_bisecting = self.bisect;
        match self.judge(invocation) {
            Err(error @ (Error::Usage(_) | Error::Judge(_))) if is_bisecting => {
                console::error(&error.to_string());
                Ok(SKIP_COMMIT)
            }
            other => other,
        }
    }

    fn judge(self, invocation: &Invocation) -> Result<u8> {
        let Self { mut problems, mut solutions, reports, shard, .. } = self;
        let invocation = &invocation.overridden(self.overrides, &mut problems, &mut solutions)?;
        problems.extend(invocation.problem_here().filter(|_| problems.is_empty()));
        let request = app::run::Request {
            problems,
            solutions,
            shard,
            reuse: self.reuse,
            cases: self.cases,
            fail_fast: self.fail_fast,
            repeat: self.repeat,
            baseline: self.baseline,
            instructions: self.instructions,
        };
        if self.watch {
            match app::watch::watch(&invocation.app, &request, &mut |round| {
                show_round(invocation, &reports, round)
            })? {}
        }
        let mut document = app::run::run(&invocation.app, &request)?;
        for result in
            document.results.iter_mut().filter(|it| it.cases.iter().any(|case| case.verdict.is_failure()))
        {
            result.repeat = invocation.repeating("debug", result, None);
        }
        invocation.publish(&document, &reports)?;
        let is_unjudged = |result: &SolutionResult| {
            result.verdict == Verdict::Je
                || (result.is_unexpected() && matches!(result.verdict, Verdict::Ce | Verdict::Skip))
        };
        if self.bisect && !document.interrupted && document.results.iter().any(is_unjudged) {
            return Ok(SKIP_COMMIT);
        } else if document.exit_code() == 0
            && shard.is_none()
            && document.results.iter().all(|result| result.verdict == Verdict::Skip)
        {
            refuse!("nothing was judged: every solution was skipped");
        }
        Ok(document.exit_code())
    }
}

fn show_round(invocation: &Invocation, reports: &Reports, round: Round) -> Result<()> {
    match round {
        Round::Failed(error) => console::error(&error.to_string()),
        Round::Judged { all, news } => {
            reports.write(all)?;
            invocation.show(news, |out| invocation.write_results(news, out))?;
            let unexpected = all.results.iter().filter(|result| result.is_unexpected()).count();
            let failing = if invocation.is_in_handout() { "not right yet" } else { "not as expected" };
            console::note(&format!(
                "Watching; {unexpected} of {} {failing}. Ctrl-C stops.\n",
                all.results.len()
            ));
        }
    }
    Ok(())
}
