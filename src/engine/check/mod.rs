//! Checking a problem before students see it.

mod audit;
mod cases;
mod guessing;
mod reference;
mod solutions;
mod timing;
