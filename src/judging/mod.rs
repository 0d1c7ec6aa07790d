//! Judging one run of one solution on one test: what is expected, against what was observed.

mod attempt;
mod behaviour;
mod call;
mod case_runner;
mod custom_checker;
mod expected;
#[cfg(test)]
mod expected_tests;
mod interactive;
mod launch;
mod machine;
mod program;
mod steps;
pub mod suite;
mod terminal;
mod worksheet;

pub use attempt::failed_to_link;
pub use attempt::{Attempt, Candidate, Start, Test, input_excerpt};
pub use behaviour::Behaviour;
pub use call::run::{ask_reference, raised_in, read_call, shows_nothing};
pub use case_runner::{CaseRunner, sample_of_cases};
pub use custom_checker::{MissingAnswer, blame};
pub use expected::{Channel, Check, Expected, content_of};
pub use launch::execution_of_case;
pub use machine::{Machine, Worker};
pub use steps::{Steps, joined};
