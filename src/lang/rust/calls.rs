//! Calling a Rust function. The driver is added to the end of its file, whose own `main` is renamed.

use tree_sitter::Node;

use super::GRAMMAR;
use crate::lang::traits::call_driver::{CallDriver, no_such_function, parameter_list};
use crate::model::call::{Feature, Functions, Signature, Type};
use crate::syntax::tree::{Syntax, children};
use crate::toolchain::plan::BuildPlan;

pub struct RustCalls;

fn items<'s>(syntax: &'s Syntax) -> impl Iterator<Item = Node<'s>> {
    children(syntax.root()).into_iter().filter(|item| item.kind() == "function_item")
}

impl CallDriver for RustCalls {
    fn defined(&self, syntax: &Syntax) -> Vec<String> {
        items(syntax).map(|item| syntax.field(item, "name").into()).collect()
    }

    fn is_typed(&self) -> bool {
        true
    }

    fn lacks(&self) -> &'static [Feature] {
        &[Feature::Setup, Feature::Seed, Feature::Keywords, Feature::ArgumentsAfter]
    }

    /// What a function does to its arguments is not seen, so it must return something.
    fn missing_type<'a>(&self, signature: &'a Signature) -> Option<&'a Type> {
        signature.types().find(|kind| kind.is_untyped())
    }

    fn add_to(&self, plan: &mut BuildPlan, functions: &Functions) {
        let file = plan.files.iter_mut().find(|file| file.name == plan.main);
        let (Some(signature), Some(file)) = (&functions.signature, file) else { return };
        let parameters = parameter_list(signature, |name, kind| format!("{name}: {}", spelled(kind)));
        let wanted = format!("fn {}({parameters}) -> {}", signature.name, spelled(&signature.returns));
        let (text, mut own_types) = (file.text().into_owned(), Vec::new());
        let mut changed = text.clone();
        if let Some(syntax) = GRAMMAR.parse(&text) {
            let named = |name: &str| items(&syntax).find(|item| syntax.field(*item, "name") == name);
            if let Some(name) = named("main").and_then(|main| main.child_by_field_name("name")) {
                changed.replace_range(name.byte_range(), "_own");
            }
            match named(&signature.name).and_then(|item| item.child_by_field_name("parameters")) {
                Some(list) => own_types.extend(
                    children(list)
                        .into_iter()
                        .filter(|each| each.kind() == "parameter")
                        .map(|each| syntax.field(each, "type")),
                ),
                None if syntax.root().has_error() || syntax.is_partial => {}
                None => {
                    plan.diagnosis.defect = Some(no_such_function(signature, &wanted, &self.defined(&syntax)))
                }
            }
        }
        // A function may borrow what the signature gives it.
        let argument = |(at, (_, kind)): (usize, &(String, Type))| {
            let is_borrowed = own_types.get(at).is_some_and(|own| own.starts_with('&'));
            format!(
                "{}judge_call::get::<{}>(&mut judge_words)",
                if is_borrowed { "&mut " } else { "" },
                spelled(kind)
            )
        };
        let arguments = Vec::from_iter(signature.parameters.iter().enumerate().map(argument)).join(", ");
        let call = if plan.diagnosis.defect.is_some() {
            "()".into()
        } else {
            format!("{}({arguments})", signature.name)
        };
        file.bytes =
            format!("{changed}\n{}", include_str!("judge_call.rs.in").replace("/* call */", &call)).into();
        plan.diagnosis.wanted_declaration = Some(wanted);
    }
}

fn spelled(kind: &Type) -> String {
    kind.spelled(["i64", "i32", "f64", "bool", "String"], |item| format!("Vec<{item}>"))
}
