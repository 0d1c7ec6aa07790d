//! Why C programs fail.

use super::language::{C, looks_like_cpp};
use crate::lang::hints::Hints;
use crate::lang::plan::BuildPlan;

impl Hints for C {
    fn file_opening_marks(&self) -> &'static [&'static str] {
        &["open(\""]
    }

    fn compile_hint(&self, plan: &BuildPlan) -> Option<&'static str> {
        plan.files
            .iter()
            .any(|file| looks_like_cpp(&file.text()))
            .then_some("this is C++ in a .c file; rename it to .cpp")
    }
}
