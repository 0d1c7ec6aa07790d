//! The shape of `judge.toml`, and errors that point into it.

pub mod advice;
pub mod expect;
pub mod schema;
pub mod setting;
pub mod values;
