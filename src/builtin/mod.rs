//! Problems that come with an optimal solver, a validator, a generator and a shrinker.

mod ddr;
pub mod definition;
mod locker;

pub use definition::{Builtin, Shape, find, generator_of, names};
