//! Text from people and programs: decoding it, ordering it and making it safe to show.

mod decoding;
pub mod file_names;

pub mod notebook;
mod safe;
pub mod units;
mod wording;

pub use decoding::{TEXT_SAMPLE, as_text, decode, is_text, read_bounded, read_text, without_bom};
pub use file_names::{
    extension, file_name, has_test_word, is_clutter, is_litter, natural_order, paths_in, real, stem, words,
};
pub use safe::{excerpt, is_invisible, one_line, printable, revealed, spelled_out, spreadsheet_cell};
pub use wording::{count, listed, show_points, suggestion, with_constants};
pub use wording::{excerpt_around, where_texts_differ};
