//! A class: who handed in what, who did not, the teacher's marks, and the way back to the LMS.

mod download;
mod handed_in;
pub mod lateness;
mod layout;
pub mod lms;
mod marking;
mod marks;
mod matching;
mod names;
mod owners;
mod roster;
mod students;
mod submission;
mod table;

mod unpacker;
pub mod warnings;
mod wrappers;

pub use marking::expand as files_of_marks;
pub use students::{Policy, Request, find_students};
