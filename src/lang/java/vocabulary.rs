//! Java's constructs, for rules.

use crate::syntax::tree::children;
use crate::syntax::vocabulary::{Import, Vocabulary, has_modifier};

pub const VOCABULARY: Vocabulary = Vocabulary {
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
