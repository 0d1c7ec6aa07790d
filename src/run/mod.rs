//! Running a program.

pub mod data;
pub mod opened;

pub use data::Data;
