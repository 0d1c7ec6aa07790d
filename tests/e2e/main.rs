//! The real binary, real compilers and real processes. One test program, since each one costs a link.

mod browser;
mod harness;

mod architecture;
mod candidates;
mod checkers;
mod ci;
mod classes;
mod configuration;
mod containment;
mod edited_files;
mod executables;
mod faults;
mod grading;
mod hints;
mod intake;
mod interaction;
mod limits;
mod lms;
mod marks;
mod more_languages;
mod own_builds;
mod packages;
mod page;
mod problems;
mod projects;
mod prompts;
mod regressions;
mod running;
mod shards;
mod sharing;
mod snapshots;
mod stored;
mod stress;
mod surroundings;
mod unchecked;
