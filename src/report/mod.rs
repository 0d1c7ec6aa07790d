//! Every report is a function of the results document.

pub mod feedback;
pub mod formats;
pub mod page;
pub mod parts;
pub mod terminal;
