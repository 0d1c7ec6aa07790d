//! Problems that come with an optimal solver, a validator, a generator and a shrinker.

mod ddr;
pub mod definition;
mod locker;
pub mod registry;

pub use definition::{Builtin, Shape};
pub use registry::{find, generator_of, names};
