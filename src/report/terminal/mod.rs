//! What each command prints for people.

pub mod changes;
pub mod check;
pub mod class;
pub mod counts;
mod failures;
pub mod run;
pub mod scaling;
pub mod stress;
pub mod table;
mod values;
