//! A class: who handed in what, who did not, the teacher's marks, and the way back to the LMS.

mod download;
pub mod git;
pub mod lateness;
mod layout;
pub mod lms;
mod marks;
mod marks_files;
mod marks_format;
mod matching;
mod names;
mod owners;
mod page_marks;
mod roster;
mod sorting;
mod students;
mod table;

mod unpacker;
pub mod warnings;

pub use marks_files::files_of_marks;
pub use page_marks::NameChanges;
pub use students::{Policy, Request, find_students};
