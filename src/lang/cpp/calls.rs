//! Calling a C++ function. The driver is added to the end of its file, and the linker starts that in place of `main`.

use std::collections::BTreeSet;

use super::GRAMMAR;
use crate::lang::c::{HEADERS, definitions};
use crate::lang::traits::call_driver::{CallDriver, no_such_function, parameter_list};
use crate::model::call::{Functions, Type};
use crate::syntax::tree::Syntax;
use crate::text::extension;
use crate::toolchain::plan::{BuildFile, BuildPlan};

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
        let (mut found, mut macros, mut is_unclosed, mut is_doubtful) =
            (Vec::new(), BTreeSet::new(), false, false);
        for file in plan
            .files
            .iter()
            .filter(|file| file.name == plan.main || HEADERS.contains(&extension(&file.name).as_str()))
        {
            let text = file.text();
            let syntax = GRAMMAR.parse(&text);
            is_doubtful |=
                syntax.as_ref().is_none_or(|syntax| syntax.is_partial || syntax.root().has_error())
                    && text.contains(&signature.name);
            let Some(syntax) = syntax else { continue };
            found.extend(definitions(&syntax));
            macros.extend(
                syntax
                    .of_kind(&["preproc_def", "preproc_function_def"])
                    .map(|line| format!("#undef {}\n", syntax.field(line, "name"))),
            );
            let count =
                |brace| syntax.nodes().filter(|node| node.kind() == brace && !node.is_missing()).count();
            is_unclosed |= count("{") > count("}") && !text.contains("#if") && !text.contains("#define");
        }
        let space = found
            .iter()
            .find(|own| own.0 == signature.name)
            .map(|own| own.1.as_str())
            .or(is_doubtful.then_some(""));
        let added = match space.filter(|_| !is_unclosed) {
            Some(space) => {
                let arguments = Vec::from_iter((0..signature.parameters.len()).map(|at| format!(", a{at}")));
                let reads =
                    signature.parameters.iter().enumerate().map(|(at, (_, kind))| {
                        format!("{} a{at}; judge_call::get(a{at}, 0);  ", spelled(kind))
                    });
                let puts =
                    String::from_iter((0..arguments.len()).map(|at| format!(" judge_call::put(a{at}, 0);")));
                let driver = include_str!("judge_call.hpp")
                    .replace("JUDGE_FUNCTION", &format!("::{space}{}", signature.name))
                    .replace("/* read */", &String::from_iter(reads))
                    .replace("/* arguments */", &arguments.concat())
                    .replace(
                        "/* after */",
                        &format!("judge_call::put_number('a', {});{puts}", arguments.len()),
                    )
                    .replace("/* wanted */", &wanted);
                plan.compile.push("-Wl,--wrap=main".into());
                let needed = ["string", "vector"]
                    .into_iter()
                    .filter(|header| parameters.contains(&format!("std::{header}")));
                let headers = String::from_iter(needed.map(|header| format!("#include <{header}>\n")));
                let library_part = library_part(plan);
                format!(
                    "\n\n{}#line 1 \"judge_call\"\n{headers}{driver}{library_part}",
                    String::from_iter(macros)
                )
            }
            // The compiler's own message, if it has one, comes first.
            None => {
                plan.defect = Some(no_such_function(
                    signature,
                    &wanted,
                    &Vec::from_iter(found.into_iter().map(|own| own.0)),
                ));
                plan.compile.push("-fsyntax-only".into());
                String::new()
            }
        };
        plan.wanted_declaration = Some(wanted);
        plan.files
            .iter_mut()
            .filter(|file| file.name == plan.main)
            .for_each(|file| file.bytes.extend(added.bytes()));
    }
}

/// It shares the solution's file, which saves a compilation, only where that has its headers already.
fn library_part(plan: &mut BuildPlan) -> &'static str {
    let (name, part) = (".judge_call.cpp", include_str!("judge_call.cpp"));
    let has_headers = |line: &str| {
        line.starts_with("#include") && (line.contains("<iostream>") || line.contains("<bits/stdc++.h>"))
    };
    if plan.file(&plan.main).is_some_and(|file| file.text().lines().any(has_headers)) {
        return part;
    }
    plan.files.push(BuildFile { name: name.into(), bytes: part.into() });
    plan.sources.push(name.into());
    ""
}

fn spelled(kind: &Type) -> String {
    if kind.is_none() {
        return "void".into();
    }
    kind.spelled(["long long", "int", "double", "bool", "std::string"], |item| format!("std::vector<{item}>"))
}
