//! `judge solve`.

use std::io::{
    Read, {self},
};

use serde_json::json;

use super::console;
use super::context::{Context, Format};
use crate::builtin;
use crate::checker::Data;
use crate::engine::Jury;
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::limits::Limits;

/// Print the reference's answer to standard input
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echo 1 2 2 4 0 | judge solve ddr --explain\n  judge solve locker < input.txt"
)]
pub struct Args {
    problem: Option<String>,
    /// Also print an optimal plan (built-in problems only)
    #[arg(long)]
    explain: bool,
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<u8> {
        let project = context.project()?;
        let problem = project.definition(self.problem.as_ref())?;
        let builtin = problem.builtin().and_then(builtin::find);
        if problem.reference.is_none() {
            refuse!("{} has no reference; set `reference` in [problems.{0}]", problem.name);
        } else if self.explain && builtin.is_none() {
            refuse!("only a built-in reference can explain its answer");
        }
        let (mut input, limit) = (Vec::new(), Limits::HELPER.output);
        let source: Box<dyn Read> =
            if problem.raw { Box::new(io::stdin()) } else { Box::new(Data::normalise(io::stdin())) };
        if source.take(limit.0 + 1).read_to_end(&mut input).or_bad_file("standard input".as_ref())? as u64
            > limit.0
        {
            refuse!("standard input is larger than {limit}");
        }
        let invalid = |cause: String| Error::Usage(format!("invalid input: {cause}"));
        let (answer, plan) = match builtin {
            Some(builtin) => {
                let answer = builtin.solve(&input).map_err(|cause| invalid(cause.to_string()))?;
                (answer.into_bytes(), self.explain.then(|| builtin.explain(&input).unwrap_or_default()))
            }
            None => {
                let engine = context.engine(&project, std::slice::from_ref(&problem), &[])?;
                let (jury, input) = (Jury::new(&engine, &problem), Data::Memory(&input));
                let options = problem.general_options();
                let answer = engine.on_one(|worker| match jury.why_invalid(worker, input, &options)? {
                    Some(cause) => Err(invalid(cause)),
                    None => jury.answer(worker, input),
                })?;
                (answer.data().head(u64::MAX).or_judge("reading the answer")?, None)
            }
        };
        match context.options.format {
            Format::Human => console::print_data(|out| {
                out.write_all(&[answer, plan.unwrap_or_default().into_bytes()].concat())
            })?,
            Format::Json => context
                .show(&json!({"answer": String::from_utf8_lossy(&answer), "plan": plan}), |_| Ok(()))?,
        }
        Ok(0)
    }
}
