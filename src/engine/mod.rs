//! Problems in; a stream of events and a results document out.

mod after;
mod check;
mod data;
mod debug;
mod event;
mod plan;
mod pool;
pub mod probes;
mod schedule;
mod time_limit;

pub use crate::judging::attempt::{Attempt, Candidate, Test};
pub use crate::judging::case_runner::CaseRunner;
pub use crate::judging::machine::Worker;
pub use after::counter::Counter;
pub use data::golden::{Destination, Golden};
pub use data::test_data::{TestData, with_input};
pub use event::Event;
pub use plan::{Plan, Shard};
pub use pool::{Engine, default_jobs};
pub use schedule::document::{blank_document, describe_problem, result_of};
