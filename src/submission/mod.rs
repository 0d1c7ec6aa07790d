//! The one reading of what was handed in: where it starts, and the role of each file.
//!
//! `Reader::read` is a pure function of the files and the assignment. Each way in which the files could be
//! the work is an `Interpretation`; the likeliest is judged, and the engine tries its rivals before a point is lost.

mod assignment;
mod driver;
mod files;
mod graph;
mod handed_in_tests;
mod interpretation;
mod likeness;
mod load;
mod loaded_file;
mod mentions;
mod modules;
mod neighbours;
mod own_build;
mod reached;
mod reader;
mod rivals;
mod roles;
mod starts;
mod suffix;
mod surroundings;
mod versions;

#[cfg(test)]
mod tests;

pub use files::{GENERATED_MARKS, Trouble, files_below, is_executable, is_makefile, starter_files};
pub use load::{complete, definitions, is_one_program, load, load_files, restart};
pub use loaded_file::LoadedFile;
pub use reached::reached_from;
pub use reader::Reader;
pub use rivals::rivals_of;
pub use roles::{as_built, choice, has_build_command};
pub use suffix::without_suffix;
