//! Whether a solution keeps its problem's rules, from the facts about its code and from valgrind's log.

mod apply;
mod code;
mod constructs;
mod facts;
mod finding;
mod inquiry;
mod languages;
mod linter;
mod memcheck;
mod overrides;
mod preprocessor;
mod reach;
mod starts;
mod syntax;

pub use apply::apply_rules;
pub use finding::Inspection;
pub use languages::support_for;
pub use reach::Called;
