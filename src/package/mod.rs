//! A Kattis/ICPC problem package, read into the same `Problem` as a workspace gives.

mod data;
mod files;
mod generators;
mod load;
mod metadata;
mod programs;
mod settings;
mod submissions;
mod yaml;

pub use load::Package;

pub use files::members;
