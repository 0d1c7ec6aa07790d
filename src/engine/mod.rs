//! Problems in; a stream of events and a results document out.

mod attempt;
mod audit;
mod bench;
mod dialogue;
mod document;
mod fingerprint;
mod jury;
mod plan;
mod pool;
pub mod probes;
mod recheck;
mod referee;
mod schedule;
mod session;
mod sheet;
mod time_limit;

pub use attempt::{Attempt, Candidate, Test};
pub use document::{blank_document, describe_problem};
pub use jury::Jury;
pub use plan::{Plan, Shard};
pub use pool::{Engine, Worker, default_jobs};
pub use session::Event;
