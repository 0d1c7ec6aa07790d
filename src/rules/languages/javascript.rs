//! JavaScript's constructs, for rules.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::rules::syntax::vocabulary::{Import, Vocabulary};
use crate::syntax::tree::{Syntax, below, children};

pub const VOCABULARY: Vocabulary = Vocabulary {
    keywords: "for while do if else switch break continue return lambda class import new try static",
    is_called_unseen: |syntax, node| {
        ["constructor", "toString", "valueOf", "toJSON", "next"].contains(&syntax.field(node, "name"))
            || syntax.field(node, "name").starts_with('[')
            || node.kind() == "function_expression"
    },
    is_trial: |syntax, node| match node.kind() {
        "if_statement" => syntax.field(node, "condition").contains("require.main"),
        "expression_statement" => {
            ["console.", "assert", "module.exports", "exports."]
                .iter()
                .any(|start| syntax.text(node).starts_with(start))
                && !below(node, |_| true).take(400).any(|it| {
                    VOCABULARY.lambdas.contains(&it.kind()) || VOCABULARY.functions.contains(&it.kind())
                })
        }
        _ => false,
    },
    values: &["member_expression"],
    loops: &["for_statement", "for_in_statement", "while_statement", "do_statement"],
    functions: &[
        "function_declaration",
        "generator_function_declaration",
        "method_definition",
        "function_expression",
    ],
    lambdas: &["arrow_function", "function_expression"],
    types: &["class_declaration"],
    calls: &["call_expression", "new_expression"],
    bindings: &["variable_declarator", "assignment_expression"],
    imports,
    globals,
    ..Vocabulary::NONE
};

fn required<'a>(syntax: &Syntax<'a>, call: Node) -> Option<&'a str> {
    let is_import =
        call.kind() == "call_expression" && ["require", "import"].contains(&syntax.field(call, "function"));
    Some(
        syntax.text(
            call.child_by_field_name("arguments")
                .filter(|_| is_import)?
                .named_child(0)
                .filter(|name| name.kind() == "string")?,
        ),
    )
}

fn imports(syntax: &Syntax, node: Node) -> Vec<Import> {
    let (module, names) = match node.kind() {
        "import_statement" => (Some(syntax.field(node, "source")), Some(node)),
        "variable_declarator" => (
            node.child_by_field_name("value").and_then(|call| required(syntax, call)),
            node.child_by_field_name("name"),
        ),
        _ => (required(syntax, node), None),
    };
    // As in `const { max } = Math`.
    let built_in = Some(syntax.field(node, "value")).filter(|it| {
        node.kind() == "variable_declarator" && ["Math", "Array", "Object", "Number", "JSON"].contains(it)
    });
    let Some(module) = module.or(built_in).filter(|module| module.len() < 1000) else { return Vec::new() };
    let member = |name: &str, alias: &str| Some(Import::new(&format!("{module}.{name}"), alias));
    let import = |name: Node| match name.kind() {
        "import_specifier" => member(syntax.field(name, "name"), syntax.field(name, "alias")),
        "pair_pattern" => member(syntax.field(name, "key"), syntax.field(name, "value")),
        "shorthand_property_identifier_pattern" => member(syntax.text(name), ""),
        "identifier" => Some(Import::new(module, syntax.text(name))),
        _ => None,
    };
    let named = names
        .into_iter()
        .flat_map(|top| below(top, |inner| !["import_specifier", "pair_pattern"].contains(&inner.kind())));
    let all = named.filter_map(import).chain([Import::unnamed(module)]);
    all.map(|import| Import { is_relative: import.is_relative || built_in.is_some(), ..import }).collect()
}

/// The places where a function assigns to a variable of the top level.
fn globals<'s>(syntax: &'s Syntax) -> Vec<Node<'s>> {
    let is_function =
        |node: Node| VOCABULARY.functions.contains(&node.kind()) || VOCABULARY.lambdas.contains(&node.kind());
    let declared = |node: Node| match node.kind() {
        "variable_declarator" => vec![syntax.field(node, "name")],
        "formal_parameters" => children(node).into_iter().map(|name| syntax.text(name)).collect(),
        "arrow_function" => vec![syntax.field(node, "parameter")],
        _ => Vec::new(),
    };
    let top = || below(syntax.root(), |node| !is_function(node));
    let shared = HashSet::<&str>::from_iter(top().filter(|node| !is_function(*node)).flat_map(declared));
    let changes = |function: Node<'s>| {
        let own = HashSet::<&str>::from_iter(below(function, |_| true).flat_map(declared));
        let is_change = |node: &Node| {
            let name =
                syntax.field(*node, if node.kind() == "update_expression" { "argument" } else { "left" });
            (node.kind().ends_with("assignment_expression") || node.kind() == "update_expression")
                && shared.contains(name)
                && !own.contains(name)
        };
        Vec::from_iter(below(function, |_| true).filter(is_change))
    };
    top().filter(|node| is_function(*node)).flat_map(changes).collect()
}
