//! `judge grade`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::context::{Context, Reports};
use super::progress::Progress;
use super::project::{Project, require_cases};
use super::run::settle_time_limit;
use super::slurm::Array;
use super::{console, grade_folder, merge};
use crate::class::{
    Request, {self},
};
use crate::engine::{Engine, Plan, Shard};
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::report;
use crate::results::document::Document;
use crate::store::history::History;
use crate::text::count;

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
    pub fn execute(self, context: &Context) -> Result<u8> {
        let project = context.project()?;
        let mut problems = project.problems(&self.problems)?;
        problems.iter().try_for_each(require_cases)?;
        self.submissions.metadata().or_bad_file(&self.submissions)?;
        let mut for_students = problems.clone();
        let request = Request {
            submissions: &self.submissions,
            student: self.student.as_deref(),
            roster: self.roster.as_deref(),
            assignment: self.assignment.as_deref(),
            languages: project.languages(),
            all_problems: &project.names(),
            interrupt: &context.interrupt()?,
            own_output: self.out.as_deref(),
        };
        let (class, unpacked) = class::find_students(&request, &mut for_students)?;
        let Some(out) = self.out.as_ref().filter(|_| !self.dry_run) else {
            let found = report::class::found(&for_students);
            context.show(&json!({"class": class, "found": found}), |out| {
                report::class::write_found(&class, &found, out)
            })?;
            return Ok(0);
        };
        std::fs::create_dir_all(out).or_cannot_write(out)?;
        let mut document = match self.slurm {
            Some(shards) => self.judge_on_slurm(context, &project, &mut problems, shards.into(), out)?,
            None => {
                let private = [&self.submissions, out, &unpacked.path().into()].map(PathBuf::clone);
                let mut engine = context.engine(&project, &problems, &private)?;
                engine.builder.distrust_failures = self.rerun;
                for (problem, students) in problems.iter_mut().zip(for_students) {
                    settle_time_limit(&engine, problem)?;
                    problem.solutions = students.solutions;
                }
                Document { class: Some(class), ..self.judge_here(&engine, &project, &problems)? }
            }
        };
        if document.interrupted {
            console::note("Interrupted. What was judged is stored, and the same command goes on from there.");
            return Ok(document.exit_code());
        }

        grade_folder::publish(context, &mut document, Some(out), &self.reports)?;
        if document.results.is_empty() && self.shard.is_none() && self.student.is_none() {
            refuse!("nothing was judged: no submission holds a program for these problems");
        }
        Ok(document.exit_code())
    }

    /// Each shard gets its own copy of the history, which comes back when the shard is done.
    fn judge_on_slurm(
        &self,
        context: &Context,
        project: &Project,
        problems: &mut [Problem],
        count: usize,
        out: &Path,
    ) -> Result<Document> {
        if out
            .canonicalize()
            .is_ok_and(|out| self.submissions.canonicalize().is_ok_and(|all| out.starts_with(all)))
        {
            refuse!("with --slurm, --out must lie outside the folder of submissions");
        }
        let mut options = context.options.clone();
        if let Some(problem) = problems.iter_mut().find(|problem| problem.derive_time.is_some()) {
            // Each node would derive a limit of its own.
            settle_time_limit(&context.engine(project, std::slice::from_ref(problem), &[])?, problem)?;
            options.time_limit = Some(problem.limits.cpu);
        }
        let valued = [
            ("roster", self.roster.as_ref().map(|path| path.to_string_lossy().into_owned())),
            ("assignment", self.assignment.clone()),
            ("student", self.student.clone()),
            ("jobs", options.jobs.map(|jobs| jobs.to_string())),
        ];
        let named = self.problems.iter().map(|problem| ("problem", Some(problem.clone())));
        let mut arguments = options.passed_on();
        arguments
            .extend(named.chain(valued).filter_map(|(flag, value)| Some(format!("--{flag}={}", value?))));
        arguments.extend(
            [("--rerun", self.rerun), ("--fail-fast", self.fail_fast)]
                .iter()
                .filter(|flag| flag.1)
                .map(|flag| flag.0.into()),
        );
        arguments.push(Path::new(".").join(&self.submissions).to_string_lossy().into_owned());
        project.cache()?;
        let history = History::open(&project.history(None))?;
        let copies: Vec<_> = (1..=count).map(|index| project.history(Some(Shard { index, count }))).collect();
        for copy in &copies {
            match self.rerun {
                // Old results in one shard's copy would come back over another's new ones.
                true => History::open(copy)?.clear()?,
                false => History::open(copy)?.absorb(&history)?,
            }
        }
        let array = Array::new(&out.join("shards"), count, &arguments, &project.state(), &self.sbatch)?;
        let document = merge::read_and_merge(&array.run(&context.interrupt()?)?)?;
        for copy in &copies {
            history.absorb(&History::open(copy)?)?;
            std::fs::remove_file(copy).or_cannot_write(copy)?;
        }
        Ok(document)
    }

    fn judge_here(&self, engine: &Engine, project: &Project, problems: &[Problem]) -> Result<Document> {
        let history = History::open(&project.history(self.shard))?;
        let plan = Plan {
            fail_fast: self.fail_fast,
            shard: self.shard,
            history: Some(&history),
            rerun: self.rerun,
            ..Plan::default()
        };
        let progress = Progress::new();
        let document = engine.judge(problems, &plan, &|event| progress.handle(event))?;
        let judged: usize = document
            .results
            .iter()
            .flat_map(|result| &result.cases)
            .filter(|case| case.wall_ms > 0.0)
            .count();
        let ran = progress.finish();
        console::note(&format!(
            "ran {}, and reused {}",
            count(ran, "case"),
            count(judged.saturating_sub(ran), "stored result")
        ));
        Ok(document)
    }
}
