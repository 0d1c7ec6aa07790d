//! Calling a C function of numbers and strings. As in C++, the call is added to the end of its file.

use tree_sitter::Node;

use super::GRAMMAR;
use super::project::HEADERS;
use crate::lang::traits::call_driver::{CallDriver, long_integer_in, no_such_function, parameter_list};
use crate::model::call::{Functions, Signature, Type, Value};
use crate::syntax::tree::{Grammar, Syntax, below};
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

/// The functions in the entry point and the headers, for C and C++ alike.
pub struct Definitions {
    names: Vec<String>,
    /// The namespace of the function to call. `None` where there is surely no such function.
    pub namespace: Option<String>,
}

impl Definitions {
    /// `inspect` is shown the tree and the text of each file that could be parsed.
    pub fn of(
        plan: &BuildPlan,
        grammar: Grammar,
        signature: &Signature,
        mut inspect: impl FnMut(&Syntax, &str),
    ) -> Self {
        let (mut found, mut is_doubtful) = (Vec::new(), false);
        let is_read =
            |file: &&BuildFile| file.name == plan.main || HEADERS.contains(&extension(&file.name).as_str());
        for text in plan.files.iter().filter(is_read).map(BuildFile::text) {
            let syntax = grammar.parse(&text);
            is_doubtful |=
                syntax.as_ref().is_none_or(|syntax| syntax.is_partial || syntax.root().has_error())
                    && text.contains(&signature.name);
            let Some(syntax) = syntax else { continue };
            found.extend(definitions(&syntax));
            inspect(&syntax, &text);
        }
        let namespace = found.iter().find(|own| own.0 == signature.name).map(|own| own.1.clone());
        let names = found.into_iter().map(|own| own.0).collect();
        Self { names, namespace: namespace.or(is_doubtful.then(String::new)) }
    }

    /// Fails the build for want of the function. The compiler's own message, if it has one, comes first.
    pub fn refuse(&self, plan: &mut BuildPlan, signature: &Signature, wanted: &str) {
        plan.diagnosis.defect = Some(no_such_function(signature, wanted, &self.names));
        plan.compile.push("-fsyntax-only".into());
    }
}

/// Adds a driver to the end of the entry point, and has the linker start it in place of `main`.
pub fn add_driver(plan: &mut BuildPlan, driver: &str) {
    for file in plan.files.iter_mut().filter(|file| file.name == plan.main) {
        file.bytes.extend(driver.bytes());
    }
    plan.compile.push("-Wl,--wrap=main".into());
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
        let found = Definitions::of(plan, GRAMMAR, signature, |_, _| {});
        if found.namespace.is_some() {
            add_driver(plan, &format!("\n\n#line 1 \"judge_call\"\n{}", driver(signature)));
            plan.add_source(LIBRARY, include_str!("judge_call.c"));
        } else {
            found.refuse(plan, signature, &wanted);
        }
        plan.diagnosis.wanted_declaration = Some(wanted);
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
