//! Marks from several files, as CSVs and as the staff page saves them, put together.

mod files;
mod saved;
mod sheets;

pub use files::expand;
pub use saved::{apply_saved, digest};
pub use sheets::apply_sheets;
