//! At the `landlock` and `user` levels the runner traces its programs, to make up for the missing namespaces.
//!
//! A *redirected* run stops at every call that has a path, and is shown the files that the `namespaces` level has.
//! That would be a good part of the time of a small compiled program. So such a program stops only where it would
//! change a file, and is run again redirected if it needs `/tmp`, forks or fails.

pub mod calls;
mod paths;
mod tracee;
pub mod tracer;
mod view;
