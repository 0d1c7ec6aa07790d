//! Why Rust programs fail.

use super::language::Rust;
use crate::lang::hints::Hints;

impl Hints for Rust {
    fn file_opening_marks(&self) -> &'static [&'static str] {
        &["File::open", "File::create"]
    }
}
