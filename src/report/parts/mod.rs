//! Pieces of wording that several reports share.

pub mod deductions;
pub mod evidence;
pub mod explain;
pub mod mistakes;
