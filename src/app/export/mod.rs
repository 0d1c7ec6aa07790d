//! Writing a problem as a Kattis/ICPC package.

mod data;
mod limits;
mod programs;
mod tree;
pub mod write;
