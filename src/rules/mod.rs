//! Whether a solution keeps its problem's rules, from its syntax trees and from valgrind's log.

mod constructs;
mod finding;
mod recursion;
mod resolve;
mod survey;
pub mod valgrind;

pub use constructs::Code;
pub use finding::{Breach, Finding};
