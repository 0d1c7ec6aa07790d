//! Checking a problem before students see it.

mod audit;
mod cases;
mod timing;
