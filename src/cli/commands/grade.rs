//! `judge grade`.

use std::path::PathBuf;

use serde_json::json;

use crate::app::grade::GradeRequest;
use crate::app::grade::class::GradeOutcome;
use crate::cli::console;
use crate::cli::invocation::{Invocation, Reports};
use crate::engine::Shard;
use crate::model::error::{Error, Result, refuse};
use crate::workspace::{Given, GradeOptions};
use crate::{app, report};

/// Grade a class: an LMS download in, a gradebook and feedback out
#[derive(clap::Args)]
#[command(after_help = "\
Results are kept as they arrive, so the same command resumes, and runs only what has changed.
Options that you repeat every week can stand in the [grade] table of judge.toml.

Examples:
  judge grade submissions.zip --problem ddr --dry-run
  judge grade submissions.zip --problem ddr --roster roster.csv --out grades
  judge grade hw3.zip --roster roster.csv --marks marks.csv --late 10%/day --out grades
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
    /// Your own CSV of manual parts, adjustments, days late and comments, or a file saved from report.html; repeatable
    #[arg(long, value_name = "FILE")]
    marks: Vec<PathBuf>,
    /// Each folder is a Git clone: judge its last commit in time (`due`), or its newest (`latest`)
    #[arg(long, value_name = "COMMIT", conflicts_with_all = ["student", "layout"])]
    git: Option<Given>,
    /// What lateness costs, such as 10%/day, 5/hour or '20% once'
    #[arg(long, value_name = "RATE")]
    late: Option<Given>,
    /// The most that lateness costs, such as 50%
    #[arg(long, value_name = "SHARE")]
    late_cap: Option<Given>,
    /// Take the penalty from the points `possible` or those `earned` [default: possible]
    #[arg(long, value_name = "POINTS")]
    late_of: Option<Given>,
    /// How late work may be at no cost, such as 15m
    #[arg(long, value_name = "SPAN")]
    grace: Option<Given>,
    /// The deadline, such as '2026-10-05 23:59', for a download that has times
    #[arg(long, value_name = "TIME")]
    due: Option<Given>,
    /// canvas, moodle, blackboard, d2l, gradescope, folders, files or sections [default: recognised]
    #[arg(long, value_name = "NAME", conflicts_with = "student")]
    layout: Option<Given>,
    /// A zip or a folder of earlier work, compared for similarity and never graded; repeatable
    #[arg(long, value_name = "PATH")]
    previous: Vec<PathBuf>,
    /// Scale the import to the LMS's maximum
    #[arg(long)]
    rescale: bool,
    /// Exit 1 when a row needs attention, or the class has a warning
    #[arg(long)]
    strict: bool,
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
        let options = GradeOptions {
            roster: self.roster,
            marks: self.marks,
            assignment: self.assignment,
            layout: self.layout,
            git: self.git,
            late: self.late,
            late_cap: self.late_cap,
            late_of: self.late_of,
            grace: self.grace,
            due: self.due,
            previous: self.previous,
            rescale: self.rescale,
            strict: self.strict,
        };
        let request = GradeRequest {
            submissions: self.submissions,
            problems: self.problems,
            out: self.out,
            options,
            student: self.student,
            dry_run: self.dry_run,
            rerun: self.rerun,
            fail_fast: self.fail_fast,
            shard: self.shard,
            slurm: self.slurm,
            sbatch: self.sbatch,
        };
        let (outcome, is_strict) = app::grade::class::grade(&invocation.app, &request)?;
        match outcome {
            GradeOutcome::Found(class, problems) => {
                let found = report::terminal::class::found(&problems);
                invocation.show(&json!({"class": class, "found": found}), |out| {
                    report::terminal::class::write_found(&class, &found, out)
                })?;
                let is_doubtful =
                    !class.warnings.is_empty() || class.students.iter().any(|student| student.undecided);
                Ok(u8::from(is_strict && is_doubtful))
            }
            GradeOutcome::Interrupted => {
                console::note(
                    "Interrupted. What was judged is stored, and the same command goes on from there.",
                );
                Ok(Error::Interrupted.exit_code())
            }
            GradeOutcome::NothingJudged(document) => {
                invocation.publish(&document, &Reports::default())?;
                refuse!("nothing was judged, or written: no submission holds a program for these problems")
            }
            GradeOutcome::Graded(graded) => {
                invocation.publish_graded(&graded, request.out.as_deref(), &self.reports, is_strict)
            }
        }
    }
}
