//! The vocabulary that every other module shares.

pub mod audit;
pub mod change;
pub mod class;
pub mod cuts;
pub mod error;
pub mod expect;
pub mod finding;
pub mod interrupt;
pub mod language;
pub mod legacy_score;
pub mod lexer;
pub mod limits;
pub mod merge;
pub mod problem;
pub mod results;
pub mod score;
pub mod text;
pub mod verdict;
