//! The two helper processes, which start and measure each program.

pub mod children;
pub mod footprint;
pub mod manager;
pub mod meter;
pub mod runner;
pub mod server;
pub mod spawn;
pub mod waiting;
