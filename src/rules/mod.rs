//! Whether a solution keeps its problem's rules, from the facts about its code and from valgrind's log.

mod called;
mod code;
mod constructs;
pub mod facts;
mod finding;
mod given;
mod languages;
mod reach;
mod recursion;
mod syntax;
pub mod valgrind;
pub mod witness;

pub use called::Called;
pub use code::{Code, reached_files, surveyed};
pub use constructs::Scope;
pub use finding::{Breach, Finding};
pub use languages::support_for;
