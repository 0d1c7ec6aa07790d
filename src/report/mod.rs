//! Every report is a function of the results document.

pub mod changes;
pub mod check;
pub mod class;
mod evidence;
mod evidence_text;
pub mod explain;
pub mod feedback;
pub mod github;
pub mod gradebook;
mod gradescope;
pub mod html;
pub mod json;
mod junit;
mod kind;
pub mod markdown;
mod scaling;
pub mod spreadsheet;
pub mod stress;
pub mod table;
pub mod terminal;

pub use kind::{Render, Target};
