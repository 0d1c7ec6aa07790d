//! Ruby.

use std::path::{Path, PathBuf};

use super::registry::BuiltIn;
use super::traits::hints::Hints;
use super::traits::language::Language;
use crate::lang::traits::conventions::Conventions;
use crate::model::language::LanguageSettings;
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::BuildPlan;
use crate::toolchain::probe::ask_path;

pub struct Ruby;
inventory::submit!(BuiltIn(&Ruby));

impl Language for Ruby {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings::built_in(
            "ruby",
            "rb",
            "ruby --disable-gems -W0 -c {main}",
            "ruby -E UTF-8 -I {dir} -I {dir}/lib {main}",
            "apt install ruby",
        )
    }

    fn sample(&self) -> Option<&'static str> {
        Some("puts 'ok'")
    }

    fn complete_plan(&self, plan: &mut BuildPlan) {
        // By default Ruby stops at a depth of about 10,000 calls.
        plan.run_env.push("RUBY_THREAD_VM_STACK_SIZE={stack_kb}000".into());
        // `require './helper'` looks in the working folder alone.
        let looks_here = |text: &str| text.contains("require './") || text.contains("require \"./");
        if plan.files.iter().any(|file| looks_here(&file.text())) {
            plan.data.extend(plan.files.iter().filter(|file| file.name.ends_with(".rb")).cloned());
        }
    }

    fn cost(&self) -> u8 {
        3
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            unit_test_marks: &["minitest/autorun", "test/unit", "RSpec.describe"],
            input_marks: &["gets", "STDIN", "$stdin", "ARGF"],
            computed_load_marks: &["Dir[", "Dir.glob"],
            is_script: true,
            ..Conventions::NONE
        }
    }

    fn tools(&self) -> &dyn ToolOwner {
        self
    }
}

impl ToolOwner for Ruby {
    fn owns_tool(&self, name: &str) -> bool {
        name == "ruby"
    }

    fn locate_tool(&self, _: &str, found: &Path) -> Option<PathBuf> {
        ask_path(found, &["--disable-gems", "-rrbconfig", "-e", "puts RbConfig.ruby"])
    }
}

impl Hints for Ruby {
    fn out_of_heap_marks(&self) -> &'static [&'static str] {
        &["failed to allocate memory (NoMemoryError)"]
    }
}
