//! A Kattis/ICPC problem package, read into the same `Problem` as a workspace gives.

mod data;
mod flags;
mod load;
mod metadata;
mod programs;
mod settings;
mod submissions;
mod unpack;
mod yaml;

pub use load::Package;
