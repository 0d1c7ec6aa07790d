//! A file for each learning management system: its download, its roster, its import and its feedback names.

mod blackboard;
mod canvas;
mod canvas_names;
mod d2l;
mod definition;
mod gradescope;
mod import;
mod moodle;
mod moodle_worksheet;
mod registry;

pub use canvas::write_canvas_import;
pub use canvas_names::before_resubmission;
pub use definition::{Lms, Teams, Wanted};
pub use moodle::write_moodle_import;
pub use registry::{ALL, feedback_name, of_layout};
