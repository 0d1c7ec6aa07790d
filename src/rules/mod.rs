//! Whether a solution keeps its problem's rules, from the facts about its code and from valgrind's log.

mod apply;
mod called;
mod code;
mod constructs;
mod facts;
mod finding;
mod given;
mod inquiry;
mod inspection;
mod languages;
mod linter;
mod linter_run;
mod memcheck;
mod reach;
mod recursion;
mod syntax;
mod valgrind;
mod witness;

pub use apply::apply_rules;
pub use called::Called;
pub use inspection::Inspection;
pub use languages::support_for;
