//! A Kattis/ICPC problem package, read into the same `Problem` as a workspace gives.

mod data;
mod entry_point;
mod flags;
mod load;
mod metadata;
mod names;
mod programs;
mod settings;
mod submissions;
mod unpack;
mod yaml;

pub use load::Package;
