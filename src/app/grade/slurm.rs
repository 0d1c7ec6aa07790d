//! Running the shards of `judge grade` as a Slurm job array.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::{GradeRequest, output_folder};
use crate::app::context::Observer;
use crate::app::problem_set::ProblemSet;
use crate::engine::Shard;
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::problem::Problem;
use crate::results::document::Document;
use crate::sandbox::Interrupt;
use crate::store::atomic;
use crate::store::history::History;
use crate::text::{decode, paths_in};
use crate::workspace::Given;

/// How often one shard is submitted, the first time included.
const TRIES: usize = 3;
/// How long the results of a finished task may take to show on shared storage.
const GRACE: Duration = Duration::from_secs(5);
/// How long to wait for a controller that does not answer.
const CONTROLLER_TIMEOUT: Duration = Duration::from_secs(300);

struct Array<'a> {
    /// A folder on shared storage, for the script, the logs and the shards' results.
    folder: PathBuf,
    observer: &'a dyn Observer,
    count: usize,
    options: &'a [String],
    /// The shards that have no results yet.
    open: BTreeMap<usize, Task>,
}

#[derive(Default)]
struct Task {
    job: String,
    tries: usize,
    gone_since: Option<Instant>,
}

fn slurm(command: &mut Command) -> Result<String, String> {
    let name = command.get_program().to_string_lossy().into_owned();
    // Out of the terminal's group, so that Ctrl-C cannot lose the id of a job just submitted.
    let output = command
        .stdin(Stdio::null())
        .process_group(0)
        .output()
        .map_err(|cause| format!("cannot run {name}: {cause}; --slurm needs Slurm's commands on PATH"))?;
    if output.status.success() {
        Ok(decode(&output.stdout))
    } else {
        Err(decode(&output.stderr).trim().into())
    }
}

impl<'a> Array<'a> {
    /// `arguments` are the judge's, without the shard's own. `options` go to sbatch.
    fn new(
        set: &ProblemSet,
        folder: &Path,
        count: usize,
        arguments: &[String],
        options: &'a [String],
    ) -> Result<Self> {
        let folder = std::path::absolute(folder).or_cannot_write(folder)?;
        for old in (1..=count)
            .flat_map(|index| [format!("{index}/{}", output_folder::RESULTS), format!("{index}.log")])
        {
            // An earlier job's results must not pass for this one's.
            let path = folder.join(old);
            path.exists().then(|| fs::remove_file(&path)).transpose().or_cannot_write(&path)?;
        }
        let quoted = |path: std::io::Result<PathBuf>| {
            let path = path.or_judge("locating the judge and its folders")?;
            shlex::try_quote(&path.to_string_lossy()).map(String::from).or_judge("writing the job's script")
        };
        let (judge, here) = (quoted(std::env::current_exe())?, quoted(std::path::absolute(set.path(".")))?);
        let (state, out) = (quoted(std::path::absolute(set.state()))?, quoted(Ok(folder.clone()))?);
        let jobs =
            if set.context.settings.jobs.is_some() { "" } else { "--jobs \"${SLURM_CPUS_PER_TASK:-1}\"" };
        let arguments =
            shlex::try_join(arguments.iter().map(String::as_str)).or_judge("writing the job's script")?;
        let script = format!(
            "#!/bin/sh\nshard=$SLURM_ARRAY_TASK_ID\nunset GITHUB_ACTIONS\nexport JUDGE_STATE_DIR={state}\n\
             exec {judge} -C {here} grade --shard \"$shard/{count}\" --out {out}/\"$shard\" {jobs} {arguments}\n"
        );
        atomic::write(&folder.join("job.sh"), script.as_bytes())?;
        Ok(Self { observer: set.context.observer, folder, count, options, open: BTreeMap::new() })
    }

    /// Returns the folder of each shard, once all are done.
    fn run(mut self, interrupt: &Interrupt) -> Result<Vec<PathBuf>> {
        self.submit(&Vec::from_iter(1..=self.count), &format!("1-{}", self.count))?;
        let (started, mut answered, mut said) = (Instant::now(), Instant::now(), String::new());
        while !self.open.is_empty() {
            // A long job is asked after less often, since the controller is everyone's.
            interrupt
                .sleep((started.elapsed() / 20).clamp(Duration::from_millis(500), Duration::from_secs(15)))?;
            let queued = match self.queued() {
                Ok(queued) => queued,
                Err(_) if answered.elapsed() < CONTROLLER_TIMEOUT => continue,
                Err(why) => return Err(Error::Judge(why)),
            };
            answered = Instant::now();
            let lost = self.settle(&queued)?;
            if !lost.is_empty() {
                self.submit(&lost, &Vec::from_iter(lost.iter().map(usize::to_string)).join(","))?;
            }
            let running = queued.values().filter(|state| *state == "RUNNING").count().min(self.open.len());
            let line =
                format!("{} of {} shards done, {running} running", self.count - self.open.len(), self.count);
            if line != said {
                self.observer.note(&line);
                said = line;
            }
        }
        Ok((1..=self.count).map(|index| self.folder.join(index.to_string())).collect())
    }

    fn submit(&mut self, shards: &[usize], array: &str) -> Result<()> {
        let log = format!("--output={}/%a.log", self.folder.to_string_lossy().replace('%', "%%"));
        let mut sbatch = Command::new("sbatch");
        sbatch.args(["--job-name=judge", "--open-mode=append", &log]).args(self.options);
        sbatch.args(["--parsable", &format!("--array={array}")]).arg(self.folder.join("job.sh"));
        let said = slurm(&mut sbatch).map_err(Error::Usage)?;
        let job = said.lines().last().unwrap_or_default().split(';').next().unwrap_or_default().trim();
        job.parse::<u64>().or_judge(format_args!("sbatch gave no job id, but `{said}`"))?;
        self.observer.note(&format!("submitted shards {array} as job {job}"));
        for &index in shards {
            let task = self.open.entry(index).or_default();
            *task = Task { job: job.into(), tries: task.tries + 1, gone_since: None };
        }
        Ok(())
    }

    fn jobs(&self) -> Vec<&str> {
        Vec::from_iter(HashSet::<&str>::from_iter(self.open.values().map(|task| task.job.as_str())))
    }

    /// The state of each task that has not ended, by `JOB_INDEX`.
    fn queued(&self) -> Result<BTreeMap<String, String>, String> {
        let listed = slurm(Command::new("squeue").args([
            "--noheader",
            "--array",
            "--format=%F_%K %T",
            "--jobs",
            &self.jobs().join(","),
        ]));
        // Slurm forgets a job some minutes after its end.
        let listed = listed
            .or_else(|why| if why.contains("Invalid job id") { Ok(String::new()) } else { Err(why) })?;
        Ok(listed
            .lines()
            .filter_map(|line| line.trim().split_once(' '))
            .map(|(task, state)| (task.into(), state.into()))
            .collect())
    }

    /// Closes the shards that are done, and returns those that ended with no results.
    fn settle(&mut self, queued: &BTreeMap<String, String>) -> Result<Vec<usize>> {
        let has_ended = |index: &usize, task: &Task| !queued.contains_key(&format!("{}_{index}", task.job));
        // Listing a folder, unlike asking for a name, gets past a network file system's memory of its absence.
        let has_results = |index: &usize| {
            paths_in(self.folder.join(index.to_string())).any(|path| path.ends_with(output_folder::RESULTS))
        };
        self.open.retain(|index, task| !(has_ended(index, task) && has_results(index)));
        let mut lost = Vec::new();
        for (index, task) in self.open.iter_mut().filter(|(index, task)| has_ended(index, task)) {
            if task.gone_since.get_or_insert_with(Instant::now).elapsed() < GRACE {
                continue;
            } else if task.tries == TRIES {
                let log = self.folder.join(format!("{index}.log"));
                let text = decode(
                    &fs::read(&log).unwrap_or_else(|_| b"(no log; is this folder on shared storage?)".into()),
                );
                let end =
                    Vec::from_iter(text.lines().skip(text.lines().count().saturating_sub(8))).join("\n");
                return Err(Error::Judge(format!(
                    "shard {index} failed {TRIES} times; {} ends:\n{end}",
                    log.display()
                )));
            }
            self.observer.warn(&format!("shard {index} was lost, and is submitted again"));
            lost.push(*index);
        }
        Ok(lost)
    }
}

/// Whatever ends the judge early, Ctrl-C included, must not leave jobs behind.
impl Drop for Array<'_> {
    fn drop(&mut self) {
        if !self.open.is_empty() {
            let jobs = self.jobs();
            match slurm(Command::new("scancel").args(&jobs)) {
                Ok(_) => self.observer.note(&format!("cancelled job {}", jobs.join(", "))),
                Err(why) => self.observer.warn(&format!("could not cancel job {}: {why}", jobs.join(", "))),
            }
        }
    }
}

/// Grades in shards. Each shard gets its own copy of the history, which comes back when the shard is done.
pub fn judge_on_slurm(
    request: &GradeRequest,
    set: &ProblemSet,
    problems: &mut [Problem],
    count: usize,
    out: &Path,
) -> Result<Document> {
    if out
        .canonicalize()
        .is_ok_and(|out| request.submissions.canonicalize().is_ok_and(|all| out.starts_with(all)))
    {
        refuse!("with --slurm, --out must lie outside the folder of submissions");
    }
    let context = set.context;
    let mut options = context.settings.clone();
    if let Some(problem) = problems.iter_mut().find(|problem| problem.timing.derived_in_steps_of.is_some()) {
        // Each node would derive a limit of its own.
        set.settle_time_limit(&set.engine(std::slice::from_ref(problem), &[])?, problem)?;
        options.time_limit = Some(problem.limits.cpu);
    }
    let flags = &request.options;
    let path = |path: &PathBuf| path.to_string_lossy().into_owned();
    let text = |given: &Option<Given>| given.as_ref().map(|given| given.text.clone());
    let valued = [
        ("roster", flags.roster.as_ref().map(path)),
        ("assignment", flags.assignment.clone()),
        ("layout", text(&flags.layout)),
        ("git", text(&flags.git)),
        ("late", text(&flags.late)),
        ("late-cap", text(&flags.late_cap)),
        ("late-of", text(&flags.late_of)),
        ("grace", text(&flags.grace)),
        ("due", text(&flags.due)),
        ("student", request.student.clone()),
        ("jobs", options.jobs.map(|jobs| jobs.to_string())),
    ];
    let named = request.problems.iter().map(|problem| ("problem", Some(problem.clone())));
    let lists = [("previous", &flags.previous), ("marks", &flags.marks)];
    let listed = lists.iter().flat_map(|(flag, paths)| paths.iter().map(|it| (*flag, Some(path(it)))));
    let valued = named.chain(listed).chain(valued);
    let switches =
        [("--rerun", request.rerun), ("--rescale", flags.rescale), ("--fail-fast", request.fail_fast)];
    let mut arguments = options.passed_on();
    arguments.extend(valued.filter_map(|(flag, value)| Some(format!("--{flag}={}", value?))));
    arguments.extend(switches.iter().filter(|flag| flag.1).map(|flag| flag.0.into()));
    arguments.push(Path::new(".").join(&request.submissions).to_string_lossy().into_owned());
    set.cache()?;
    let history = History::open(&set.history(None))?;
    let copies: Vec<_> = (1..=count).map(|index| set.history(Some(Shard { index, count }))).collect();
    for copy in &copies {
        match request.rerun {
            // Old results in one shard's copy would come back over another's new ones.
            true => History::open(copy)?.clear()?,
            false => History::open(copy)?.absorb(&history)?,
        }
    }
    let array = Array::new(set, &out.join("shards"), count, &arguments, &request.sbatch)?;
    let document = output_folder::read_and_merge(&array.run(&context.interrupt()?)?)?;
    for copy in &copies {
        history.absorb(&History::open(copy)?)?;
        std::fs::remove_file(copy).or_cannot_write(copy)?;
    }
    Ok(document)
}
