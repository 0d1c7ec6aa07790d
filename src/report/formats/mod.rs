//! Reports that other programs read.

pub mod github;
pub mod gradescope;
pub mod json;
pub mod junit;
pub mod markdown;
pub mod spreadsheet;
