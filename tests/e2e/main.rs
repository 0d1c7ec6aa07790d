//! The real binary, real compilers and real processes. One test program, since each one costs a link.

mod harness;

mod candidates;
mod checkers;
mod configuration;
mod containment;
mod faults;
mod limits;
mod packages;
mod problems;
mod running;
