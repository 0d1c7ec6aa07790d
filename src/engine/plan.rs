//! What a command asks of the engine, and what the engine tells while it works.

use std::collections::HashSet;
use std::str::FromStr;

use super::counter::Counter;
use crate::results::document::SolutionResult;
use crate::store::history::History;

/// Part `index` of `count`, from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| Some((index.trim().parse().ok()?, count.trim().parse().ok()?)));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index) && shard.count <= 10_000)
            .ok_or("write I/N with I from 1 to N (at most 10000), as in 2/4")
    }
}

#[derive(Default)]
pub struct Plan<'a> {
    pub fail_fast: bool,
    /// Runs of each case beyond the first.
    pub repeats: usize,
    /// With it, each case that passes is run again, for its instructions.
    pub counter: Option<Counter>,
    /// Only some of each problem's cases are present.
    pub partial: bool,
    pub shard: Option<Shard>,
    /// Where results are stored as they arrive.
    pub history: Option<&'a History>,
    /// Results in the history are not used.
    pub rerun: bool,
    /// A few cases of a partly right solution are run again. It needs the history.
    pub seeks_unstable: bool,
    /// Cases and solutions to run before the others, each after its problem's name.
    pub urgent: HashSet<(String, String)>,
}

pub enum Event<'a> {
    Planned {
        cases: usize,
    },
    /// Some cases have been run, recalled or skipped.
    Advanced {
        cases: usize,
        ran: bool,
    },
    /// A case has just been run, and has not passed.
    Failed,
    /// Every verdict is in, and this many cases are now run again to count their instructions.
    Counting {
        cases: usize,
    },
    Finished(&'a SolutionResult),
}
