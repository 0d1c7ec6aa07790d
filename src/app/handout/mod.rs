//! A workspace in which students check their work.

mod cases;
mod container;
mod copies;
mod draft;
mod files;
mod given;
mod layout;
pub mod pack;
mod proof;
mod readme;
mod secrets;
mod settings;
mod suite;
