//! Whether a solution keeps its problem's rules, from the facts about its code and from valgrind's log.

mod called;
mod code;
mod constructs;
mod finding;
mod given;
mod reach;
mod recursion;
pub mod valgrind;

pub use called::Called;
pub use code::{Code, reached_files, surveyed};
pub use constructs::Scope;
pub use finding::{Breach, Finding};
