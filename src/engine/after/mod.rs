//! What follows the verdicts and can change none: rules, and counts of instructions.

pub mod cachegrind;
pub mod counter;
pub mod counting;
pub mod evidence;
pub mod linter;
pub mod memcheck;
pub mod rule_checks;
