//! A workspace in which students check their work.

mod cases;
mod files;
mod given;
pub mod pack;
mod secrets;
mod setup;
