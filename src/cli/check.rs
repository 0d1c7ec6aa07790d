//! `judge check`.

use serde_json::json;

use super::context::Context;
use super::progress::Progress;
use super::project::require_cases;
use super::run::settle_time_limit;
use crate::model::error::Result;
use crate::report;
use crate::results::check::ProblemCheck;

/// ProblemCheck problems before students see them
#[derive(clap::Args)]
#[command(after_help = "\
Checks the inputs, the answers, duplicates, expected verdicts, the time limit, and whether guessing
earns points. Exits 2 for a fault in the test data, and 1 for an unexpected verdict.

Examples:
  judge check
  judge check --package hello.zip")]
pub struct Args {
    /// [default: all]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<u8> {
        let project = context.project()?;
        let mut problems = project.problems(&self.problems)?;
        problems.iter().try_for_each(require_cases)?;
        let engine = context.engine(&project, &problems, &[])?;
        let mut audits = Vec::new();
        for problem in &mut problems {
            settle_time_limit(&engine, problem)?;
            let progress = Progress::new();
            let mut audit = engine.audit(problem, &|event| progress.handle(event))?;
            audit.errors.extend(project.package_faults().iter().cloned());
            let untested = ["invalid_input", "invalid_output", "valid_output"]
                .into_iter()
                .filter(|folder| project.is_package() && problem.data.join(folder).is_dir());
            audit.warnings.extend(
                untested.map(|folder| format!("testing validators on data/{folder} is not supported")),
            );
            audits.push(audit);
        }
        context.show(&json!({"problems": audits}), |out| {
            audits.iter().try_for_each(|audit| report::audit::write(audit, out))
        })?;
        Ok(audits.iter().map(ProblemCheck::exit_code).max().unwrap_or(0))
    }
}
