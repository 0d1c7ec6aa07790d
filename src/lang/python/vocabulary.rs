//! Python's constructs, for rules.

use tree_sitter::Node;

use crate::syntax::tree::Syntax;
use crate::syntax::vocabulary::{Import, Vocabulary};

pub const VOCABULARY: Vocabulary = Vocabulary {
    loops: &["for_statement", "while_statement", "for_in_clause"],
    functions: &["function_definition"],
    lambdas: &["lambda"],
    types: &["class_definition"],
    calls: &["call"],
    bindings: &["assignment", "typed_parameter"],
    imports,
    globals: |syntax| syntax.of_kind(&["global_statement"]).collect(),
    ..Vocabulary::NONE
};

fn imports(syntax: &Syntax, node: Node) -> Vec<Import> {
    if !["import_statement", "import_from_statement"].contains(&node.kind()) {
        return Vec::new();
    }
    let from = syntax.field(node, "module_name");
    let import = |name: Node| {
        let path = syntax.text(name.child_by_field_name("name").unwrap_or(name));
        Import::new(&format!("{from}.{path}"), syntax.field(name, "alias"))
    };
    let named = Vec::from_iter(node.children_by_field_name("name", &mut node.walk()).map(import));
    if named.is_empty() { vec![Import::new(from, "")] } else { named }
}
