//! Rust's constructs, for rules.

use tree_sitter::Node;

use crate::rules::syntax::vocabulary::{Import, Vocabulary, has_modifier};
use crate::syntax::tree::{Syntax, children};

pub const VOCABULARY: Vocabulary = Vocabulary {
    keywords: "for while loop if else break continue return lambda import static unsafe",
    is_called_unseen: |_, node| {
        node.parent()
            .and_then(|body| body.parent())
            .is_some_and(|outer| outer.child_by_field_name("trait").is_some())
    },
    values: &["scoped_identifier"],
    lambdas: &["closure_expression"],
    loops: &["for_expression", "while_expression", "loop_expression"],
    functions: &["function_item"],
    types: &["struct_item", "enum_item", "impl_item", "trait_item"],
    calls: &["call_expression", "macro_invocation", "token_tree"],
    bindings: &["let_declaration", "field_declaration", "parameter"],
    imports,
    globals: |syntax| {
        syntax.of_kind(&["static_item"]).filter(|item| has_modifier(syntax, *item, "mut")).collect()
    },
    ..Vocabulary::NONE
};

fn imports(syntax: &Syntax, node: Node) -> Vec<Import> {
    let first = (node.kind() == "use_declaration").then(|| node.child_by_field_name("argument")).flatten();
    let (mut pending, mut found) = (Vec::from_iter(first.map(|tree| (String::new(), tree))), Vec::new());
    while let Some((start, tree)) = pending.pop().filter(|next| next.0.len() < 1000) {
        let path = format!("{start}::{}", syntax.field(tree, "path"));
        match tree.kind() {
            "scoped_use_list" => pending.extend(tree.child_by_field_name("list").map(|list| (path, list))),
            "use_list" => pending.extend(children(tree).into_iter().map(|item| (start.clone(), item))),
            "use_as_clause" => found.push(Import::new(&path, syntax.field(tree, "alias"))),
            kind if kind.ends_with("comment") => {}
            _ => found.push(Import::new(&format!("{start}::{}", syntax.text(tree)), "")),
        }
    }
    found
}
