//! What follows the verdicts and can change none: rules, second runs, and counts of instructions.

pub mod cachegrind;
pub mod counter;
pub mod counting;
pub mod evidence;
pub mod linter;
mod linter_run;
pub mod memcheck;
pub mod rule_checks;
pub mod stability;
