//! Problems in; a stream of events and a results document out.

mod attempt;
mod call;
mod call_feedback;
mod call_protocol;
mod case_files;
mod case_results;
mod case_runner;
mod check;
mod custom_checker;
mod diagnosis;
mod document;
mod empty_answers;
mod event;
mod interaction;
mod output_check;
mod plan;
mod pool;
mod prepared;
pub mod probes;
mod relay;
mod schedule;
mod session;
mod shard;
mod stated;
mod test_data;
mod time_limit;
mod transcript;

pub use attempt::{Attempt, Candidate, Test};
pub use case_runner::CaseRunner;
pub use document::{blank_document, describe_problem};
pub use event::Event;
pub use plan::{Plan, Shard};
pub use pool::{Engine, Worker, default_jobs};
pub use test_data::{TestData, with_input};
