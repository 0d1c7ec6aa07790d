//! Why Java programs fail.

use super::language::Java;
use crate::lang::hints::Hints;

impl Hints for Java {
    fn out_of_heap_marks(&self) -> &'static [&'static str] {
        &[
            "java.lang.OutOfMemoryError: Java heap space",
            "java.lang.OutOfMemoryError thrown from",
            "java.lang.OutOfMemoryError: Cannot reserve",
        ]
    }

    fn crash_marks(&self) -> &'static [&'static str] {
        &["Exception in thread \""]
    }

    fn file_opening_marks(&self) -> &'static [&'static str] {
        &["new File", "Paths.get("]
    }
}
