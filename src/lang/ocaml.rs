//! OCaml, compiled to native code.

use std::path::Path;

use super::traits::hints::Hints;
use super::traits::language::{Conventions, Language};
use crate::model::language::LanguageSettings;
use crate::text::file_name;
use crate::toolchain::plan::BuildPlan;

pub const OCAML: Language = Language {
    defaults: || {
        LanguageSettings::built_in(
            "ocaml",
            "ml",
            "ocamlopt -O3 -g -w -a -I +str -I +unix str.cmxa unix.cmxa -o {exe} {sources}",
            "{exe}",
            "apt install ocaml-nox",
        )
    },
    sample: Some("let () = print_endline \"ok\""),
    complete_plan,
    cost: 1,
    conventions: Conventions { unit_test_marks: &["open OUnit", "Alcotest."], ..Conventions::NONE },
    hints: Hints {
        crash_hints: &[("exception End_of_file", "it read on after the input had ended")],
        out_of_heap_marks: &[
            "Fatal error: exception Out_of_memory",
            "Fatal error: exception Out of memory",
            "Fatal error: out of memory",
        ],
        crash_marks: &["Fatal error: exception"],
        file_opening_marks: &["open_in \""],
        ..Hints::NONE
    },
    ..Language::PLAIN
};

fn complete_plan(plan: &mut BuildPlan) {
    // A module's name does not depend on its folder, and the compiler looks in only one.
    let is_built = |name: &str| plan.sources.iter().any(|source| source == name.trim_end_matches('i'));
    for file in plan.files.iter_mut().filter(|file| is_built(&file.name)) {
        file.name = file_name(Path::new(&file.name));
    }
    plan.sources.iter_mut().chain([&mut plan.main]).for_each(|name| *name = file_name(Path::new(name)));
    // An interface must be compiled just before its module.
    let with_interface = |name: &String| {
        let interface = Some(format!("{name}i")).filter(|it| plan.files.iter().any(|file| file.name == *it));
        interface.into_iter().chain([name.clone()])
    };
    plan.sources = plan.sources.iter().flat_map(with_interface).collect();
    plan.launch.run_env.push("OCAMLRUNPARAM=b".into());
}
