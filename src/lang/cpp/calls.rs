//! Calling a C++ function. The driver is added to the end of its file, and the linker starts that in place of `main`.

use std::collections::BTreeSet;

use super::GRAMMAR;
use crate::lang::c::{Definitions, add_driver, definitions};
use crate::lang::traits::call_driver::{CallDriver, parameter_list};
use crate::model::call::{Functions, Signature, Type};
use crate::syntax::tree::Syntax;
use crate::toolchain::plan::BuildPlan;

pub struct CppCalls;

impl CallDriver for CppCalls {
    fn defined(&self, syntax: &Syntax) -> Vec<String> {
        definitions(syntax).into_iter().map(|found| found.0).collect()
    }

    fn is_typed(&self) -> bool {
        true
    }

    fn add_to(&self, plan: &mut BuildPlan, functions: &Functions) {
        let Some(signature) = &functions.signature else { return };
        let parameters = parameter_list(signature, |name, kind| format!("{} {name}", spelled(kind)));
        let wanted = format!("{} {}({parameters})", spelled(&signature.returns), signature.name);
        let (mut macros, mut is_unclosed) = (BTreeSet::new(), false);
        let found = Definitions::of(plan, GRAMMAR, signature, |syntax, text| {
            let defined = syntax.of_kind(&["preproc_def", "preproc_function_def"]);
            macros.extend(defined.map(|line| format!("#undef {}\n", syntax.field(line, "name"))));
            let count =
                |brace| syntax.nodes().filter(|node| node.kind() == brace && !node.is_missing()).count();
            is_unclosed |= count("{") > count("}") && !text.contains("#if") && !text.contains("#define");
        });
        if let Some(space) = found.namespace.as_ref().filter(|_| !is_unclosed) {
            let needed = ["string", "vector"]
                .into_iter()
                .filter(|header| parameters.contains(&format!("std::{header}")));
            let headers = String::from_iter(needed.map(|header| format!("#include <{header}>\n")));
            let (macros, driver) = (String::from_iter(macros), driver(signature, space, &wanted));
            let library_part = library_part(plan);
            add_driver(plan, &format!("\n\n{macros}#line 1 \"judge_call\"\n{headers}{driver}{library_part}"));
        } else {
            found.refuse(plan, signature, &wanted);
        }
        plan.diagnosis.wanted_declaration = Some(wanted);
    }
}

fn driver(signature: &Signature, namespace: &str, wanted: &str) -> String {
    let (mut reads, mut puts, mut arguments) = (String::new(), String::new(), String::new());
    for (at, (_, kind)) in signature.parameters.iter().enumerate() {
        reads += &format!("{} a{at}; judge_call::get(a{at}, 0);  ", spelled(kind));
        puts += &format!(" judge_call::put(a{at}, 0);");
        arguments += &format!(", a{at}");
    }
    include_str!("judge_call.hpp")
        .replace("JUDGE_FUNCTION", &format!("::{namespace}{}", signature.name))
        .replace("/* read */", &reads)
        .replace("/* arguments */", &arguments)
        .replace(
            "/* after */",
            &format!("judge_call::put_number('a', {});{puts}", signature.parameters.len()),
        )
        .replace("/* wanted */", wanted)
}

/// The driver's library shares the solution's file, saving a compilation, only where that has its headers.
fn library_part(plan: &mut BuildPlan) -> &'static str {
    let (name, part) = (".judge_call.cpp", include_str!("judge_call.cpp"));
    let has_headers = |line: &str| {
        line.starts_with("#include") && (line.contains("<iostream>") || line.contains("<bits/stdc++.h>"))
    };
    if plan.file(&plan.main).is_some_and(|file| file.text().lines().any(has_headers)) {
        return part;
    }
    plan.add_source(name, part);
    ""
}

fn spelled(kind: &Type) -> String {
    if kind.is_none() {
        return "void".into();
    }
    kind.spelled(["long long", "int", "double", "bool", "std::string"], |item| format!("std::vector<{item}>"))
}
