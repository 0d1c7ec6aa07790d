//! The staff page: its markup, styles and scripts, and the data that they draw.

pub mod html;
pub mod packed;
