//! Functions, calls and names, in the shapes that grammars share.

use tree_sitter::Node;

use super::vocabulary::Vocabulary;
use crate::syntax::tree::{Syntax, below, children};

/// Bytes of the expression before a call's brackets. Of a longer one, such as a chain, only the last name is read.
const LONGEST_CALLEE: usize = 400;

/// How many names of a path are kept, counting its first.
const MOST_NAMES: usize = 6;

pub struct Function {
    pub name: String,
    pub owner: Option<String>,
    pub parameters: usize,
    /// The function in which it is defined.
    pub outer: Option<usize>,
}

pub fn is_name(node: Node) -> bool {
    node.child_count() == 0
        && (node.kind().ends_with("identifier") || ["this", "self", "super"].contains(&node.kind()))
}

/// The names in an expression, without those between brackets.
pub fn path_of(syntax: &Syntax, top: Node) -> Vec<String> {
    let is_outside = |node: Node| {
        !node.kind().contains("argument")
            && !node.kind().contains("parameter")
            && !node.kind().contains("subscript")
    };
    let names = below(top, is_outside)
        .take(LONGEST_CALLEE)
        .filter(|node| is_name(*node) || node.kind().contains("subscript"));
    names.map(|node| if is_name(node) { syntax.text(node).into() } else { "[]".into() }).collect()
}

pub fn first_field<'t>(node: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    names.iter().find_map(|name| node.child_by_field_name(name))
}

fn count_items(list: Node) -> usize {
    children(list).iter().filter(|item| !item.kind().contains("comment")).count()
}

pub fn bound_by(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let declared = Vec::from_iter(node.children_by_field_name("declarator", &mut node.walk()));
    let others = first_field(node, &["name", "left", "pattern"])
        .or(node.named_child(0))
        .filter(|_| declared.is_empty());
    declared.into_iter().chain(others)
}

pub fn function(words: &Vocabulary, syntax: &Syntax, node: Node) -> Option<Function> {
    let (name, header) = if words.functions.contains(&node.kind()) {
        let declarator = node.child_by_field_name("declarator").and_then(|top| {
            below(top, |_| true).take(40).find(|inner| inner.kind() == "function_declarator")
        });
        let header = declarator.unwrap_or(node);
        (first_field(header, &["name", "declarator"])?, header)
    } else {
        // It may be wrapped, as in `memo(n => …)`.
        let value = first_field(node, &["value", "right"])?;
        let wrapped = value
            .child_by_field_name("function")
            .filter(|name| is_name(*name))
            .and_then(|_| value.child_by_field_name("arguments")?.named_child(0));
        let lambda = Some(wrapped.unwrap_or(value)).filter(|value| words.lambdas.contains(&value.kind()))?;
        (
            first_field(node, &["name", "left", "declarator", "key"])?,
            lambda.child_by_field_name("declarator").unwrap_or(lambda),
        )
    };
    let list = header.child_by_field_name("parameters").filter(|list| syntax.text(*list) != "(void)");
    let (mut path, text) = (path_of(syntax, name), syntax.text(name));
    let name = match below(name, |_| true)
        .take(16)
        .map(|inner| inner.kind())
        .find(|kind| ["operator_name", "destructor_name"].contains(kind))
    {
        Some("operator_name") => "operator".into(),
        Some(_) => format!("~{}", path.pop()?),
        None if text.starts_with('[') => "[]".into(),
        None => path.pop()?,
    };
    Some(Function {
        outer: None,
        name,
        owner: path.pop().filter(|owner| !["exports", "prototype"].contains(&owner.as_str())),
        parameters: list.map_or(0, count_items),
    })
}

/// Each call's path, whether it has a receiver, its number of arguments, and the node to point at.
pub fn calls<'t>(syntax: &Syntax, node: Node<'t>) -> Vec<(Vec<String>, bool, Option<usize>, Node<'t>)> {
    if node.kind() == "token_tree" {
        return calls_among_tokens(syntax, node);
    }
    let list = node.child_by_field_name("arguments");
    let parts = match first_field(node, &["function", "constructor", "macro"]) {
        Some(callee) => vec![callee],
        None if list.is_some() => {
            ["object", "name"].iter().filter_map(|name| node.child_by_field_name(name)).collect()
        }
        None => children(node),
    };
    let (Some(first), Some(last)) = (parts.first(), parts.last()) else { return Vec::new() };
    let own = first_field(*last, &["property", "field"]);
    let has_receiver = parts.len() > 1
        || own.is_some()
        || first_field(*last, &["function"]).is_some_and(|inner| inner.kind() == "field_expression");
    let mut path = match last.end_byte() - first.start_byte() > LONGEST_CALLEE {
        true => [vec!["[]".into()], path_of(syntax, own.unwrap_or(*last))].concat(),
        false => parts.iter().flat_map(|part| path_of(syntax, *part)).collect(),
    };
    path.drain(1.min(path.len())..(path.len() + 1).saturating_sub(MOST_NAMES).max(1.min(path.len())));
    path.shrink_to_fit();
    if has_receiver && path.len() == 1 {
        path.insert(0, "[]".into());
    }
    // What another call returns is called here, and that call has its own node.
    let is_result =
        last.child_by_field_name("arguments").is_some_and(|list| syntax.text(list).starts_with('('));
    Vec::from_iter(
        (!path.is_empty() && !is_result)
            .then(|| (path, has_receiver, list.map(count_items), own.unwrap_or(*last))),
    )
}

/// A macro's arguments have no tree, so there a call is a name before a bracket.
fn calls_among_tokens<'t>(
    syntax: &Syntax,
    tree: Node<'t>,
) -> Vec<(Vec<String>, bool, Option<usize>, Node<'t>)> {
    let (mut found, mut path, mut has_receiver, mut last) = (Vec::new(), Vec::<String>::new(), false, "");
    for token in below(tree, |_| false).skip(1) {
        let text = syntax.text(token);
        if token.kind() == "token_tree"
            && text.starts_with('(')
            && path.last().is_some_and(|name| name == last)
        {
            found.push((path.clone(), has_receiver, None, token));
        } else if is_name(token) {
            has_receiver = last == ".";
            if !has_receiver && last != "::" || path.len() > 16 {
                path.clear();
            }
            path.extend(
                (has_receiver && path.is_empty()).then(|| "[]".into()).into_iter().chain([text.into()]),
            );
        } else if ![".", "::"].contains(&text) {
            path.clear();
        }
        last = text;
    }
    found
}
