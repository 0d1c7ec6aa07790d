//! What is asked: problems, cases, solutions and limits.

pub mod call;
pub mod case;
pub mod error;
pub mod expect;
pub mod group;
pub mod judging;
pub mod language;
pub mod limits;
pub mod objective;
pub mod pattern;
pub mod problem;
pub mod reading;
pub mod rule;
pub mod setting;
pub mod source;
pub mod source_file;
pub mod suite;
pub mod verdict;
pub mod warm;
