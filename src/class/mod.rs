//! A class: who handed in what, who did not, and whose work is alike.

mod download;
mod layout;
mod matching;
mod names;
mod roster;
mod students;
mod tests_and_starter;
mod unpacker;

mod submitters;

pub use students::{Request, find_students};
