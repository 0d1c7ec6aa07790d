//! A class: who handed in what, who did not, and whose work is alike.

mod decoys;
mod download;
mod enrol;
mod intake;
mod layout;
mod matching;
mod names;
mod roster;
pub mod similarity;
mod submitters;

pub use enrol::{Request, enrol};
