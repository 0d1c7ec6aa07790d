//! Why Python programs fail.

use super::language::Python;
use crate::lang::hints::{Hints, TOO_LARGE_A_REQUEST};

impl Hints for Python {
    fn crash_marks(&self) -> &'static [&'static str] {
        &["Traceback (most recent call last)"]
    }

    fn file_opening_marks(&self) -> &'static [&'static str] {
        &["open(\"", "open('"]
    }

    fn crash_hint(&self, stderr: &str) -> Option<&'static str> {
        match stderr.contains("RecursionError") {
            true => Some("Python stops at 1,000 nested calls; raise that with sys.setrecursionlimit"),
            false => stderr.contains("MemoryError").then_some(TOO_LARGE_A_REQUEST),
        }
    }
}
