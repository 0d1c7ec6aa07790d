//! Problems that come with an optimal solver, a validator, a generator and a shrinker.

mod ddr;
mod definition;
mod locker;
mod registry;
pub mod shrinking;

pub use definition::{Builtin, Shape};
pub use registry::{find, names};
