//! The constructs of C and C++, for rules.

use tree_sitter::Node;

use crate::syntax::tree::{Syntax, below};
use crate::syntax::vocabulary::{Import, Vocabulary, has_modifier};

pub const VOCABULARY: Vocabulary = Vocabulary {
    loops: &["for_statement", "while_statement", "do_statement", "for_range_loop"],
    functions: &["function_definition"],
    lambdas: &["lambda_expression"],
    types: &["class_specifier", "struct_specifier"],
    calls: &["call_expression"],
    bindings: &["declaration", "field_declaration", "parameter_declaration"],
    has_overloads: true,
    imports: |syntax, node| match node.kind() {
        "preproc_include" => vec![Import::new(syntax.field(node, "path"), "#")],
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

fn globals<'s>(syntax: &'s Syntax) -> Vec<Node<'s>> {
    let holds_declarations = |node: Node| {
        node.kind().starts_with("preproc_")
            || ["namespace_definition", "declaration_list"].contains(&node.kind())
    };
    let is_variable = |node: &Node| {
        let is_prototype = below(*node, |inner| {
            inner.kind() == "pointer_declarator" || inner.kind() == "reference_declarator"
        })
        .any(|inner| inner.kind() == "function_declarator");
        node.kind() == "declaration"
            && !is_prototype
            && !["const", "constexpr", "extern"].iter().any(|word| has_modifier(syntax, *node, word))
    };
    below(syntax.root(), holds_declarations).filter(is_variable).collect()
}
