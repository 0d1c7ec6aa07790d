//! The constructs of C and C++, for rules.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::syntax::tree::children;
use crate::syntax::tree::{Syntax, below};
use crate::syntax::vocabulary::{Import, Vocabulary, has_modifier};

pub const VOCABULARY: Vocabulary = Vocabulary {
    keywords: "for while do if else switch break continue return lambda class import new try static goto",
    is_called_unseen: |syntax, node| {
        let header = syntax.field(node, "declarator");
        let name = header.split('(').next().unwrap_or_default().trim();
        node.child_by_field_name("type").is_none()
            || name.contains("operator")
            || header.contains("override")
            || ["begin", "end", "what"].iter().any(|it| name.ends_with(it))
    },
    is_trial: |_, _| false,
    switched_off,
    values: &["identifier"],
    declared: |node| match node.kind() {
        "structured_binding_declarator"
        | "preproc_params"
        | "reference_declarator"
        | "parenthesized_declarator"
        | "lambda_capture_initializer" => children(node),
        "enumerator" | "preproc_def" | "preproc_function_def" | "namespace_definition" => {
            Vec::from_iter(node.child_by_field_name("name"))
        }
        _ => node.children_by_field_name("declarator", &mut node.walk()).collect(),
    },
    loops: &["for_statement", "while_statement", "do_statement", "for_range_loop"],
    functions: &["function_definition"],
    lambdas: &["lambda_expression"],
    types: &["class_specifier", "struct_specifier"],
    calls: &["call_expression"],
    bindings: &["declaration", "field_declaration", "parameter_declaration"],
    has_overloads: true,
    imports: |syntax, node| match node.kind() {
        "preproc_include" => vec![Import::unnamed(syntax.field(node, "path"))],
        _ => Vec::new(),
    },
    globals,
    macro_body: |syntax, node| {
        let body = || format!("void f() {{ {} ; }}", syntax.field(node, "value").replace("\\\n", " "));
        ["preproc_def", "preproc_function_def"]
            .contains(&node.kind())
            .then(|| (syntax.field(node, "name").into(), body()))
    },
};

fn switched_off(syntax: &Syntax, node: Node) -> Option<usize> {
    let name = || syntax.field(node, "name");
    let is_off =
        match (node.kind(), node.child(0).filter(|_| node.kind() == "preproc_ifdef").map(|word| word.kind()))
        {
            ("preproc_if", _) => syntax.field(node, "condition") == "0",
            (_, Some("#ifndef")) => name() == "ONLINE_JUDGE",
            (_, Some(_)) => {
                ["DEBUG", "LOCAL", "TEST"].iter().any(|word| name().contains(word))
                    && !below(syntax.root(), |_| false)
                        .take(1000)
                        .any(|it| it.kind() == "preproc_def" && syntax.field(it, "name") == name())
            }
            _ => false,
        };
    is_off.then(|| node.child_by_field_name("alternative").map_or(node.end_byte(), |rest| rest.start_byte()))
}

fn globals<'s>(syntax: &'s Syntax) -> Vec<Node<'s>> {
    let holds_declarations = |node: Node| {
        node.kind().starts_with("preproc_")
            || ["namespace_definition", "declaration_list"].contains(&node.kind())
    };
    let declared = syntax.nodes().filter(|node| {
        node.kind() != "preproc_def"
            || syntax.field(*node, "value").trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '(')
    });
    let values = HashSet::<&str>::from_iter(
        declared
            .flat_map(VOCABULARY.declared)
            .filter(|name| name.kind() == "identifier")
            .map(|name| syntax.text(name)),
    );
    // `vector<int> v(N)` declares a function only if `N` is a type.
    let has_arguments = |declarator: Node| {
        declarator
            .child_by_field_name("parameters")
            .into_iter()
            .flat_map(children)
            .any(|it| values.contains(syntax.text(it)))
    };
    let is_variable = |node: &Node| {
        let is_prototype = below(*node, |inner| {
            inner.kind() == "pointer_declarator" || inner.kind() == "reference_declarator"
        })
        .any(|inner| inner.kind() == "function_declarator" && !has_arguments(inner));
        node.kind() == "declaration"
            && !is_prototype
            && !["const", "constexpr", "extern"].iter().any(|word| has_modifier(syntax, *node, word))
    };
    below(syntax.root(), holds_declarations).filter(is_variable).collect()
}
