//! One run of one solution on one test, with a folder for each way of judging.

pub mod attempt;
pub mod call;
pub mod case_runner;
pub mod diagnosis;
pub mod interactive;
pub mod machine;
pub mod program;
pub mod suite;
pub mod warm;
