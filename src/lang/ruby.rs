//! Ruby.

use super::traits::hints::Hints;
use super::traits::language::{Conventions, Language};
use crate::model::language::LanguageSettings;
use crate::toolchain::owner::ToolOwner;
use crate::toolchain::plan::BuildPlan;
use crate::toolchain::tool::ask_path;

pub const RUBY: Language = Language {
    defaults: || {
        LanguageSettings::built_in(
            "ruby",
            "rb",
            "ruby --disable-gems -W0 -c {main}",
            "ruby -E UTF-8 -I {dir} -I {dir}/lib {main}",
            "apt install ruby",
        )
    },
    sample: Some("puts 'ok'"),
    complete_plan,
    cost: 3,
    conventions: Conventions {
        unit_test_marks: &["minitest/autorun", "test/unit", "RSpec.describe"],
        input_marks: &["gets", "STDIN", "$stdin", "ARGF"],
        computed_load_marks: &["Dir[", "Dir.glob"],
        is_script: true,
        ..Conventions::NONE
    },
    tools: ToolOwner {
        owns_tool: |name| name == "ruby",
        locate_tool: |_, found| {
            ask_path(found, &["--disable-gems", "-rrbconfig", "-e", "puts RbConfig.ruby"])
        },
        ..ToolOwner::NONE
    },
    hints: Hints { out_of_heap_marks: &["failed to allocate memory (NoMemoryError)"], ..Hints::NONE },
    ..Language::PLAIN
};

fn complete_plan(plan: &mut BuildPlan) {
    // By default Ruby stops at a depth of about 10,000 calls.
    plan.launch.run_env.push("RUBY_THREAD_VM_STACK_SIZE={stack_kb}000".into());
    // `require './helper'` looks in the working folder alone.
    let looks_here = |text: &str| text.contains("require './") || text.contains("require \"./");
    if plan.files.iter().any(|file| looks_here(&file.text())) {
        plan.data.extend(plan.files.iter().filter(|file| file.name.ends_with(".rb")).cloned());
    }
}
