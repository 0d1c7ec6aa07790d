//! A workspace in which students check their work.

pub mod cases;
pub mod files;
pub mod pack;
pub mod settings;
