//! What starting a runtime costs. One measurement may be unlucky, and every warm run would repeat its error.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use crate::model::error::lock;

const ENOUGH_STARTS: usize = 4;
/// Until there are enough, a server is started again after this many runs, to whose time that adds little.
const RUNS_FOR_A_START: usize = 1000;

/// The CPU time of each start of each kind of server.
#[derive(Default)]
pub struct Starts(Mutex<HashMap<String, Vec<Duration>>>);

/// One server's start.
pub struct Start {
    kind: String,
    cpu: Duration,
    runs: usize,
}

impl Starts {
    pub fn add(&self, kind: String, cpu: Duration) -> Start {
        lock(&self.0).entry(kind.clone()).or_default().push(cpu);
        Start { kind, cpu, runs: 0 }
    }

    pub fn wants_another(&self, start: &Start) -> bool {
        start.runs >= RUNS_FOR_A_START && lock(&self.0)[&start.kind].len() < ENOUGH_STARTS
    }

    /// For its next run: how much longer this start took than the quickest. A busy machine only ever adds time.
    pub fn excess(&self, start: &mut Start) -> Duration {
        start.runs += 1;
        start.cpu - lock(&self.0)[&start.kind].iter().copied().fold(start.cpu, Duration::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unlucky_start_is_charged_as_the_quickest_of_its_kind() {
        let starts = Starts::default();
        let [mut slow, mut quick, mut other] = [("a", 41), ("a", 17), ("b", 90)]
            .map(|(kind, ms)| starts.add(kind.into(), Duration::from_millis(ms)));
        assert_eq!([&mut slow, &mut quick, &mut other].map(|it| starts.excess(it).as_millis()), [24, 0, 0]);
    }
}
