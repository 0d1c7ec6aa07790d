//! Java's constructs, for rules.

use crate::syntax::tree::children;
use crate::syntax::vocabulary::{Import, Vocabulary, has_modifier};

pub const VOCABULARY: Vocabulary = Vocabulary {
    keywords: "for while do if else switch break continue return lambda class import new try static",
    is_called_unseen: |syntax, node| {
        let class = node.parent().and_then(|body| body.parent()).unwrap_or(node);
        let has_super = class.kind() != "class_declaration"
            || ["superclass", "interfaces"].iter().any(|it| class.child_by_field_name(it).is_some());
        let is_public = has_modifier(syntax, node, "public") || has_modifier(syntax, node, "protected");
        (has_super && is_public && !has_modifier(syntax, node, "static"))
            || ["toString", "equals", "hashCode"].contains(&syntax.field(node, "name"))
    },
    lambdas: &["lambda_expression"],
    loops: &["for_statement", "enhanced_for_statement", "while_statement", "do_statement"],
    functions: &["method_declaration"],
    types: &["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"],
    calls: &["method_invocation", "method_reference"],
    bindings: &[
        "local_variable_declaration",
        "field_declaration",
        "formal_parameter",
        "enhanced_for_statement",
    ],
    has_overloads: true,
    imports: |syntax, node| match node.kind() {
        "import_declaration" => {
            Vec::from_iter(children(node).first().map(|name| Import::new(syntax.text(*name), "")))
        }
        _ => Vec::new(),
    },
    globals: |syntax| {
        let fields = syntax.of_kind(&["field_declaration"]);
        fields
            .filter(|field| has_modifier(syntax, *field, "static") && !has_modifier(syntax, *field, "final"))
            .collect()
    },
    ..Vocabulary::NONE
};
