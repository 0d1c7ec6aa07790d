//! OCaml, compiled to native code.

use std::path::Path;

use super::registry::BuiltIn;
use super::traits::hints::{HintTable, Hints};
use super::traits::language::Language;
use crate::lang::traits::conventions::Conventions;
use crate::model::language::LanguageSettings;
use crate::syntax::outline::Outline;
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
        // A module must be linked before those that use it.
        let files =
            Vec::from_iter(plan.source_files().map(|file| (file.name.clone(), file.text().into_owned())));
        let outlines = Vec::from_iter(
            files.iter().map(|(name, text)| (name.clone(), Outline::of_words(name, text, None))),
        );
        plan.sources = in_build_order(&outlines, &plan.main);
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

/// Each module after those that it names, and `main` last.
fn in_build_order(files: &[(String, Outline)], main: &str) -> Vec<String> {
    let (mut order, mut seen) = (Vec::new(), Vec::from_iter(files.iter().map(|file| file.0 == main)));
    let mut pending = Vec::from_iter((0..files.len()).rev().map(|file| (file, false)));
    while let Some((file, is_ready)) = pending.pop() {
        if is_ready {
            order.push(files[file].0.clone());
        } else if !std::mem::replace(&mut seen[file], true) {
            let is_named =
                |other: &usize| files[file].1.imports.binary_search(&files[*other].1.importable_as).is_ok();
            pending.push((file, true));
            pending.extend((0..files.len()).filter(is_named).map(|other| (other, false)));
        }
    }
    order.push(main.into());
    order
}
