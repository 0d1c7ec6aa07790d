//! Why JavaScript programs fail.

use super::language::JavaScript;
use crate::lang::hints::Hints;

impl Hints for JavaScript {
    fn out_of_heap_marks(&self) -> &'static [&'static str] {
        &["JavaScript heap out of memory", "Fatal javascript OOM", "Fatal JavaScript out of memory"]
    }

    fn crash_marks(&self) -> &'static [&'static str] {
        &["Node.js v"]
    }

    fn file_opening_marks(&self) -> &'static [&'static str] {
        &["FileSync(\"", "FileSync('"]
    }
}
