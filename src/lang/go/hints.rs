//! Why Go programs fail.

use super::language::Go;
use crate::lang::hints::Hints;

impl Hints for Go {
    fn crash_marks(&self) -> &'static [&'static str] {
        &["panic: "]
    }
}
