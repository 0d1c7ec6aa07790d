//! Why C++ programs fail.

use super::language::Cpp;
use crate::lang::hints::{Hints, TOO_LARGE_A_REQUEST};

impl Hints for Cpp {
    fn file_opening_marks(&self) -> &'static [&'static str] {
        &["open(\"", "fstream"]
    }

    fn crash_hint(&self, stderr: &str) -> Option<&'static str> {
        stderr.contains("bad_alloc").then_some(TOO_LARGE_A_REQUEST)
    }
}
