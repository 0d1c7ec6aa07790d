//! Problems that come with an optimal solver, a validator, a generator and a shrinker.

mod ddr;
mod locker;
mod registry;

pub use registry::{Builtin, Shape, find, names};
