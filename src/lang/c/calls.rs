//! Calling a C function of numbers and strings. As in C++, the call is added to the end of its file.

use tree_sitter::Node;

use super::GRAMMAR;
use super::project::HEADERS;
use crate::lang::traits::call_driver::{CallDriver, long_integer_in, no_such_function, parameter_list};
use crate::model::call::{Functions, Signature, Type, Value};
use crate::syntax::tree::{Syntax, below};
use crate::text::extension;
use crate::toolchain::plan::{BuildFile, BuildPlan};

pub struct CCalls;

const LIBRARY: &str = ".judge_call.c";

/// Each function outside a class, by its name and the namespaces around it.
pub fn definitions(syntax: &Syntax) -> Vec<(String, String)> {
    let definition = |node: Node| {
        let declarator = below(node.child_by_field_name("declarator")?, |_| true)
            .find(|part| part.kind() == "function_declarator")?;
        let above = std::iter::successors(node.parent(), Node::parent)
            .take(64)
            .filter(|outer| outer.kind() == "namespace_definition");
        let spaces = above.map(|space| syntax.field(space, "name")).filter(|name| !name.is_empty());
        Some((
            syntax.field(declarator, "declarator").to_owned(),
            spaces.fold(String::new(), |inner, name| format!("{name}::{inner}")),
        ))
    };
    let outer =
        below(syntax.root(), |node| !["compound_statement", "field_declaration_list"].contains(&node.kind()));
    outer.filter(|node| node.kind() == "function_definition").filter_map(definition).collect()
}

impl CallDriver for CCalls {
    fn defined(&self, syntax: &Syntax) -> Vec<String> {
        definitions(syntax).into_iter().map(|found| found.0).collect()
    }

    fn is_typed(&self) -> bool {
        true
    }

    fn missing_type<'a>(&self, signature: &'a Signature) -> Option<&'a Type> {
        signature.untyped_part().or_else(|| signature.types().find(|kind| matches!(kind, Type::List(_))))
    }

    fn cannot_hold(&self, value: &Value) -> Option<&'static str> {
        let has_nul = value.holds(&|part| matches!(part, Value::Str(text) if text.contains('\0')));
        long_integer_in(value).or(has_nul.then_some("a string with NUL in it, which C cannot hold"))
    }

    fn add_to(&self, plan: &mut BuildPlan, functions: &Functions) {
        let Some(signature) = &functions.signature else { return };
        let declared = |name: &str, kind: &Type| format!("{} {name}", spelled(kind)).replace("* ", "*");
        let wanted = format!(
            "{}({})",
            declared(&signature.name, &signature.returns),
            parameter_list(signature, declared)
        );
        let (mut defined, mut is_doubtful) = (Vec::new(), false);
        let is_read =
            |file: &&BuildFile| file.name == plan.main || HEADERS.contains(&extension(&file.name).as_str());
        for text in plan.files.iter().filter(is_read).map(BuildFile::text) {
            let syntax = GRAMMAR.parse(&text);
            is_doubtful |=
                syntax.as_ref().is_none_or(|syntax| syntax.is_partial || syntax.root().has_error())
                    && text.contains(&signature.name);
            defined.extend(syntax.iter().flat_map(|syntax| self.defined(syntax)));
        }
        if !is_doubtful && !defined.contains(&signature.name) {
            plan.defect = Some(no_such_function(signature, &wanted, &defined));
            plan.compile.push("-fsyntax-only".into());
        } else {
            let added = format!("\n\n#line 1 \"judge_call\"\n{}", driver(signature));
            plan.files
                .iter_mut()
                .filter(|file| file.name == plan.main)
                .for_each(|file| file.bytes.extend(added.bytes()));
            plan.files.push(BuildFile { name: LIBRARY.into(), bytes: include_str!("judge_call.c").into() });
            plan.sources.push(LIBRARY.into());
            plan.compile.push("-Wl,--wrap=main".into());
        }
        plan.wanted_declaration = Some(wanted);
    }
}

fn driver(signature: &Signature) -> String {
    let (mut reads, mut puts, mut arguments) = (String::new(), String::new(), Vec::new());
    for (at, (_, kind)) in signature.parameters.iter().enumerate() {
        let (name, kind_read) = (
            format!("judge_{at}"),
            match kind {
                Type::Float => "float",
                Type::Str => "text",
                Type::Bool => "flag",
                _ => "integer",
            },
        );
        reads += &format!("__typeof__(judge_next_{kind_read}()) {name} = judge_next_{kind_read}(); ");
        puts += &format!("judge_put_{kind_read}({name}); ");
        arguments.push(name);
    }
    // Truth is often an `int` in C.
    let whole = if signature.returns == Type::Bool { "judge_put_flag" } else { "judge_put_integer" };
    include_str!("judge_call.h")
        .replace("/* read */", &reads)
        .replace("/* after */", &format!("judge_begin(\"after a{}\"); {puts}", arguments.len()))
        .replace("JUDGE_PUT_WHOLE", whole)
        .replace("JUDGE_CALL", &format!("{}({})", signature.name, arguments.join(", ")))
}

fn spelled(kind: &Type) -> String {
    if kind.is_none() {
        return "void".into();
    }
    kind.spelled(["long long", "int", "double", "bool", "char *"], |item| item)
}
