//! A file for each group of a problem's keys.

pub mod checker;
pub mod files;
pub mod keys;
pub mod languages;
pub mod rules;
pub mod solutions;
mod student_tests;
pub mod suite;
