//! When a run is tried warm, and when that result may stand.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};

use super::data::Data;
use super::observation::Observation;
use crate::model::language::LanguageSettings;
use crate::model::warm::{LARGEST_WARM_MESSAGE, LONGEST_WARM_RUN, Serving, WarmPlan};
use crate::sandbox::Job;

/// After this many a program stays cold.
const MOST_SETBACKS: u8 = 3;
/// A server costs more than a cold run, so it takes this many cases, or runs in a row that could share it.
const WORTH_A_SERVER: usize = 4;

/// How a program runs warm, and how that has gone.
pub struct Warmth {
    pub plan: WarmPlan,
    pub language: Arc<LanguageSettings>,
    /// What its runtime says when the heap runs out, as a shared one may do sooner.
    out_of_heap_marks: &'static [&'static str],
    /// Warm runs that were given up.
    setbacks: AtomicU8,
    /// Its last run was too long or too large to be warm.
    is_heavy: AtomicBool,
}

impl Warmth {
    pub fn new(
        plan: WarmPlan,
        language: Arc<LanguageSettings>,
        out_of_heap_marks: &'static [&'static str],
    ) -> Self {
        Self { plan, language, out_of_heap_marks, setbacks: 0.into(), is_heavy: false.into() }
    }
}

pub trait Servers: Sync {
    /// The job that starts a program's server, from the program's own.
    fn server_job(&self, warmth: &Warmth, job: Job) -> io::Result<Job>;
}

/// What an execution needs in order to be tried warm.
pub struct WarmOption<'a> {
    pub warmth: &'a Warmth,
    pub servers: &'a dyn Servers,
    /// The program's job, without a case's arguments.
    pub job: Job,
    /// The runs of the program that are to come.
    pub runs: usize,
}

/// The kind of server that the last runs could have used, and how many they were.
#[derive(Default)]
pub(super) struct Demand {
    server: String,
    in_a_row: usize,
    /// How many more whole suites were too much for a warm run than were not.
    pub overlong_suites: u8,
}

impl WarmOption<'_> {
    pub fn forks(&self) -> bool {
        self.warmth.plan.start.serving == Serving::Forks
    }

    pub(super) fn is_worth_trying(&self, input: Data, demand: &mut Demand) -> bool {
        let Warmth { plan, setbacks, is_heavy, .. } = self.warmth;
        let fits = self.forks() || input.size_at_most().is_ok_and(|size| size < LARGEST_WARM_MESSAGE as u64);
        if setbacks.load(Relaxed) >= MOST_SETBACKS || is_heavy.load(Relaxed) || !fits {
            return false;
        }
        let server = if self.forks() { plan.start.env.concat() } else { format!("{:?}", self.job.program) };
        (demand.in_a_row, demand.server) =
            (if demand.server == server { demand.in_a_row + 1 } else { 1 }, server);
        self.runs.max(demand.in_a_row) >= WORTH_A_SERVER
    }

    pub(super) fn may_stand(&self, seen: &Observation) -> bool {
        let says = |mark: &&str| memchr::memmem::find(&seen.stderr, mark.as_bytes()).is_some();
        seen.exit_code(&self.job.limits).is_ok()
            && seen.outcome.usage.refusal.is_none()
            && !self.warmth.out_of_heap_marks.iter().any(says)
    }

    pub(super) fn note_setback(&self) {
        let _ = self.warmth.setbacks.fetch_update(Relaxed, Relaxed, |count| count.checked_add(1));
    }

    pub(super) fn has_had_a_setback(&self) -> bool {
        self.warmth.setbacks.load(Relaxed) > 0
    }

    pub(super) fn give_up(&self) {
        self.warmth.setbacks.store(MOST_SETBACKS, Relaxed);
    }

    /// A program's next case is likely to cost what its last did.
    pub(super) fn learn_from_cold(&self, seen: &Observation) {
        let (usage, limits) = (seen.outcome.usage, self.job.limits);
        let is_long = usage.cpu > LONGEST_WARM_RUN.min(limits.cpu / 2) || usage.wall > LONGEST_WARM_RUN * 3;
        let is_wordy = !self.forks() && usage.output.0 >= LARGEST_WARM_MESSAGE as u64;
        self.warmth.is_heavy.store(is_long || is_wordy || usage.memory.0 > limits.memory.0 / 2, Relaxed);
    }
}
