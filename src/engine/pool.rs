//! The workers, each a rayon thread with its own sandbox.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::build::{Builder, memory_kib};
use crate::judging::{CaseRunner, Machine, Worker};
use crate::model::error::{Blame, Result, lock};
use crate::model::problem::Problem;
use crate::sandbox::Sandbox;
use crate::text::units::Bytes;

pub struct Engine {
    pool: rayon::ThreadPool,
    workers: Vec<Mutex<Worker>>,
    pub machine: Machine,
}

impl std::ops::Deref for Engine {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.machine
    }
}

impl Engine {
    pub fn new(first: Sandbox, builder: Builder, jobs: usize) -> Result<Self> {
        let sandbox = Arc::clone(first.config());
        let cpus = allowed_cpus().or_judge("reading the CPU set")?;
        // Starting from the present CPU keeps two judges from choosing the same ones.
        let here = cpus.iter().position(|&cpu| cpu == rustix::thread::sched_getcpu()).unwrap_or(0);
        let mut first = Some(first);
        let worker = |index: usize| {
            let own = first.take().unwrap_or_else(|| Sandbox::new(Arc::clone(&sandbox)));
            Worker::new(own, cpus[(here + index) % cpus.len()])
        };
        let workers = (0..jobs).map(worker).map(Mutex::new).collect();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build().or_judge("starting threads")?;
        Ok(Self { pool, workers, machine: Machine::new(builder, sandbox) })
    }

    pub fn case_runner<'a>(&'a self, problem: &'a Problem) -> Result<CaseRunner<'a>> {
        self.on_one(|worker| CaseRunner::new(self, worker, problem))
    }

    pub fn jobs(&self) -> usize {
        self.workers.len()
    }

    /// Runs `work` once on every worker, at the same time.
    pub fn on_all<T: Send>(&self, work: impl Fn(&mut Worker) -> T + Sync) -> Vec<T> {
        // The first thread to wake gets the first task, and so should get the sandbox that is already warm.
        let woken = AtomicUsize::new(0);
        self.pool.broadcast(|_| work(&mut lock(&self.workers[woken.fetch_add(1, Ordering::Relaxed)])))
    }

    pub fn on_one<T>(&self, work: impl FnOnce(&mut Worker) -> Result<T>) -> Result<T> {
        let result = work(&mut lock(&self.workers[0]));
        self.interrupt().check().and(result)
    }

    /// The first of `items`, in their own order, for which `work` finds something or fails. The
    /// result does not depend on the number of workers.
    pub fn find_first<I: Send, T: Send>(
        &self,
        items: impl Iterator<Item = I> + Send,
        work: impl Fn(&mut Worker, I) -> Result<Option<T>> + Sync,
    ) -> Result<Option<T>> {
        let (items, found_at) = (Mutex::new(items.enumerate()), AtomicUsize::new(usize::MAX));
        let finds = self.on_all(|worker| {
            while !self.interrupt().is_raised() {
                let (index, item) =
                    lock(&items).next().filter(|(index, _)| *index < found_at.load(Ordering::Relaxed))?;
                if let Some(find) = work(worker, item).transpose() {
                    found_at.fetch_min(index, Ordering::Relaxed);
                    return Some((index, find));
                }
            }
            None
        });
        self.interrupt().check()?;
        finds.into_iter().flatten().min_by_key(|find| find.0).map(|find| find.1).transpose()
    }

    /// `work` on every item in parallel, or the first error in the items' order.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&mut Worker, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let results = Mutex::new(Vec::from_iter(items.iter().map(|_| None)));
        self.find_first(items.iter().enumerate(), |worker, (index, item)| {
            let result = work(worker, item)?;
            lock(&results)[index] = Some(result);
            Ok(None::<()>)
        })?;
        Ok(std::mem::take(&mut *lock(&results)).into_iter().flatten().collect())
    }
}

pub(super) fn allowed_cpus() -> rustix::io::Result<Vec<usize>> {
    let allowed = rustix::thread::sched_getaffinity(None)?;
    Ok((0..rustix::thread::CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu)).collect())
}

/// One job for each core that the judge may use, as far as `each` of memory is free for it.
pub fn default_jobs(each: Bytes) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let read = |path: &str| std::fs::read_to_string(path).unwrap_or_default();
    let mut bounds = Vec::from_iter(memory_kib("MemAvailable:").map(|kib| kib << 10));
    for line in read("/proc/self/cgroup").lines() {
        let (mount, file, path) = match line.split_once(':').and_then(|split| split.1.split_once(':')) {
            Some(("", path)) => ("/sys/fs/cgroup", "memory.max", path),
            Some(("memory", path)) => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", path),
            _ => continue,
        };
        let limit = |folder: &std::path::Path| {
            read(&format!("{mount}{}/{file}", folder.display())).trim().parse::<u64>().ok()
        };
        bounds.extend(std::path::Path::new(path).ancestors().filter_map(limit));
    }
    // Half a gibibyte is what a compiler commonly takes.
    let fitting = bounds.into_iter().min().map_or(cores, |free| (free / each.0.max(512 << 20)) as usize);
    cores.min(fitting).max(1)
}
