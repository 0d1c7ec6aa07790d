//! OCaml, compiled to native code.

use std::path::Path;

use super::registry::BuiltIn;
use super::traits::hints::{HintTable, Hints};
use super::traits::language::Language;
use crate::lang::traits::conventions::Conventions;
use crate::model::language::LanguageSettings;
use crate::text::file_name;
use crate::toolchain::plan::BuildPlan;

pub struct OCaml;
inventory::submit!(BuiltIn(&OCaml));

impl Language for OCaml {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings::built_in(
            "ocaml",
            "ml",
            "ocamlopt -O3 -g -w -a -I +str -I +unix str.cmxa unix.cmxa -o {exe} {sources}",
            "{exe}",
            "apt install ocaml-nox",
        )
    }

    fn sample(&self) -> Option<&'static str> {
        Some("let () = print_endline \"ok\"")
    }

    fn complete_plan(&self, plan: &mut BuildPlan) {
        // A module's name does not depend on its folder, and the compiler looks in only one.
        let is_built = |name: &str| plan.sources.iter().any(|source| source == name.trim_end_matches('i'));
        for file in plan.files.iter_mut().filter(|file| is_built(&file.name)) {
            file.name = file_name(Path::new(&file.name));
        }
        plan.sources.iter_mut().chain([&mut plan.main]).for_each(|name| *name = file_name(Path::new(name)));
        // An interface must be compiled just before its module.
        let with_interface = |name: &String| {
            let interface =
                Some(format!("{name}i")).filter(|it| plan.files.iter().any(|file| file.name == *it));
            interface.into_iter().chain([name.clone()])
        };
        plan.sources = plan.sources.iter().flat_map(with_interface).collect();
        plan.run_env.push("OCAMLRUNPARAM=b".into());
    }

    fn cost(&self) -> u8 {
        1
    }

    fn conventions(&self) -> Conventions {
        Conventions { unit_test_marks: &["open OUnit", "Alcotest."], ..Conventions::NONE }
    }
}

impl Hints for OCaml {
    fn crash_hints(&self) -> HintTable {
        &[("exception End_of_file", "it read on after the input had ended")]
    }

    fn out_of_heap_marks(&self) -> &'static [&'static str] {
        &[
            "Fatal error: exception Out_of_memory",
            "Fatal error: exception Out of memory",
            "Fatal error: out of memory",
        ]
    }

    fn crash_marks(&self) -> &'static [&'static str] {
        &["Fatal error: exception"]
    }

    fn file_opening_marks(&self) -> &'static [&'static str] {
        &["open_in \""]
    }
}
