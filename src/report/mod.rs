//! Every report is a function of the results document.

pub mod changes;
pub mod check;
pub mod class;
mod comments;
mod counts;
mod deductions;
mod evidence;
mod evidence_text;
pub mod explain;
pub mod feedback;
pub mod for_student;
pub mod github;
pub mod gradescope;
pub mod html;
pub mod json;
pub mod junit;
mod packed;
mod remarks;

pub mod markdown;
mod mistakes;
mod scaling;
pub mod spreadsheet;
pub mod stress;
pub mod stress_class;
pub mod table;
pub mod terminal;
