//! `judge grade`.

use std::path::PathBuf;

use serde_json::json;

use super::console;
use super::invocation::{Invocation, Reports};
use crate::app::grade::GradeOutcome;
use crate::app::grade_request::GradeRequest;
use crate::engine::Shard;
use crate::model::error::{Error, Result, refuse};
use crate::{app, report};

/// Grade a class: an LMS download in, a gradebook and feedback out
#[derive(clap::Args)]
#[command(after_help = "\
Results are kept as they arrive, so the same command resumes, and runs only what has changed.

Examples:
  judge grade submissions.zip --problem ddr --dry-run
  judge grade submissions.zip --problem ddr --roster roster.csv --out grades
  judge grade submissions.zip --out grades --slurm 16 -- --partition=short --time=20")]
pub struct Args {
    /// A zip or a folder: an LMS download, or a folder or a file for each student
    submissions: PathBuf,
    /// The problems of this assignment [default: all]
    #[arg(short, long = "problem", value_name = "PROBLEM")]
    problems: Vec<String>,
    /// Where the gradebook, the report and the feedback go
    #[arg(short, long, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// A CSV list of the class, to show who did not submit
    #[arg(long, value_name = "CSV")]
    roster: Option<PathBuf>,
    /// The assignment's title in Canvas [default: the problems' names]
    #[arg(long, value_name = "TITLE")]
    assignment: Option<String>,
    /// SUBMISSIONS is the work of this one student
    #[arg(long, value_name = "NAME")]
    student: Option<String>,
    /// Show who and what was found, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Run everything, even what has a stored result
    #[arg(long)]
    rerun: bool,
    /// Stop each submission at its first failing case; later cases earn nothing
    #[arg(long)]
    fail_fast: bool,
    /// Judge only part I of N of the submissions, for `judge merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Judge in N shards, as a Slurm job array on shared storage
    #[arg(long, value_name = "N", conflicts_with = "shard", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    slurm: Option<u16>,
    /// With --slurm, options for sbatch
    #[arg(last = true, value_name = "SBATCH_OPTION", requires = "slurm")]
    sbatch: Vec<String>,
    #[command(flatten)]
    reports: Reports,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let Self {
            submissions,
            problems,
            out,
            roster,
            assignment,
            student,
            dry_run,
            rerun,
            fail_fast,
            shard,
            slurm,
            sbatch,
            reports,
        } = self;
        let request = GradeRequest {
            submissions,
            problems,
            out,
            roster,
            assignment,
            student,
            dry_run,
            rerun,
            fail_fast,
            shard,
            slurm,
            sbatch,
        };
        match app::grade::grade(&invocation.app, &request)? {
            GradeOutcome::Found(class, problems) => {
                let found = report::class::found(&problems);
                invocation.show(&json!({"class": class, "found": found}), |out| {
                    report::class::write_found(&class, &found, out)
                })?;
                Ok(0)
            }
            GradeOutcome::Interrupted => {
                console::note(
                    "Interrupted. What was judged is stored, and the same command goes on from there.",
                );
                Ok(Error::Interrupted.exit_code())
            }
            GradeOutcome::Graded(graded) => {
                invocation.publish_graded(&graded, request.out.as_deref(), &reports)?;
                if graded.document.results.is_empty() && request.shard.is_none() && request.student.is_none()
                {
                    refuse!("nothing was judged: no submission holds a program for these problems");
                }
                Ok(graded.document.exit_code())
            }
        }
    }
}
