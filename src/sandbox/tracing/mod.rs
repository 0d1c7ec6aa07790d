//! At the `landlock` and `user` levels the runner traces its programs, to make up for the missing namespaces.
//!
//! The seccomp filter stops a program only where it would change a file, so most runs never stop. A program that
//! turns out to need `/tmp` is run again *redirected*: every call with a path then stops, and `/tmp` leads to the
//! working folder, as it does at the `namespaces` level.

pub mod calls;
mod tracee;
pub mod tracer;
mod view;
