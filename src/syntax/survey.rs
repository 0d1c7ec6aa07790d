//! One pass over a solution's syntax trees, for all that rules ask about.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::tree::{Syntax, below, children, line_of};
use super::vocabulary::{Import, Vocabulary};
use crate::model::facts::Link;
use crate::model::facts::{Part, Place};
use crate::model::rule::Construct;

/// Of the expression before a call's brackets. Of a longer one, such as a chain, only the last name is read.
const LONGEST_CALLEE: usize = 400;
/// Types through which a method call reaches what they hold.
const POINTERS: [&str; 7] = ["Option", "Optional", "Box", "Rc", "RefCell", "unique_ptr", "shared_ptr"];

/// Of a solution. Past this, rules cannot read it.
const MOST_NOTED: usize = 100_000;
const DEEPEST: usize = 64;
/// Of a path, with its first.
const MOST_NAMES: usize = 6;

pub struct Function {
    pub name: String,
    pub owner: Option<String>,
    pub parameters: usize,
    /// The function in which it is defined.
    pub outer: Option<usize>,
}

/// A part of the solution, and the words in it.
pub struct Written {
    pub part: Part,
    pub mentions: HashSet<(String, Place)>,
    /// Its variables.
    pub locals: HashSet<String>,
    /// The type whose use may make a library call it.
    pub unseen_in: Option<String>,
}

pub struct Call {
    pub path: Vec<String>,
    /// Through a dot or an arrow.
    pub has_receiver: bool,
    pub arguments: Option<usize>,
    pub within: Option<usize>,
    /// It is only given to another function, and with a receiver to a method such as `map`.
    pub is_passed: bool,
    pub place: Place,
}

#[derive(Default)]
pub struct Survey {
    pub has_overloads: bool,
    noted: usize,
    pub functions: Vec<Function>,
    pub written: Vec<Written>,
    /// What is named without being called.
    pub values: Vec<(Vec<String>, Place)>,
    pub declared: HashSet<String>,
    pub by_name: HashMap<String, Vec<usize>>,
    pub own_types: HashSet<String>,
    pub own_modules: HashSet<String>,
    pub calls: Vec<Call>,
    pub used_types: Vec<(String, Place)>,
    pub imports: Vec<(Import, Place)>,
    pub statements: Vec<(Construct, Place)>,
    /// For a variable's name, the types that it is given; empty text for a collection or a literal.
    pub variables: HashMap<String, HashSet<String>>,
    /// Each word where the grammar made no sense of the source.
    pub unread: Vec<(String, Place)>,
}

enum Scope {
    /// Its index among the functions, if it is one, and among the parts.
    Part(Option<usize>, usize),
    Type(String),
}

fn is_name(node: Node) -> bool {
    node.child_count() == 0
        && (node.kind().ends_with("identifier") || ["this", "self", "super"].contains(&node.kind()))
}

/// The names in an expression, without those between brackets.
fn path_of(syntax: &Syntax, top: Node) -> Vec<String> {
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

fn first_field<'t>(node: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    names.iter().find_map(|name| node.child_by_field_name(name))
}

fn count_items(list: Node) -> usize {
    children(list).iter().filter(|item| !item.kind().contains("comment")).count()
}

impl Survey {
    pub fn is_full(&self) -> bool {
        self.noted / 4
            + self.calls.len()
            + self.imports.len()
            + self.written.len()
            + self.values.len()
            + self.used_types.len()
            + self.unread.len()
            > MOST_NOTED
    }

    /// `line` replaces the source's own lines, for the text of a macro. Unless `is_started`, only functions are called.
    pub fn add(
        &mut self,
        words: &Vocabulary,
        syntax: &Syntax,
        (file, line): (usize, Option<usize>),
        is_started: bool,
    ) {
        let top = self.add_part(Part { file, is_start: true, ..Part::default() });
        let (mut own_names, mut skipped_to) = (HashSet::new(), 0);
        let place = |node: Node| (file, line.unwrap_or(line_of(node)));
        let (mut scopes, mut unread_to) = (Vec::<(usize, Scope)>::new(), 0);
        for node in syntax.nodes() {
            if self.is_full() {
                return;
            }
            skipped_to = skipped_to.max((words.switched_off)(syntax, node).unwrap_or(0));
            if node.start_byte() < skipped_to {
                continue;
            }
            while scopes.last().is_some_and(|scope| scope.0 <= node.start_byte()) {
                scopes.pop();
            }
            let (kind, inner) = (node.kind(), scopes.last().map(|scope| &scope.1));
            if node.is_error() && line.is_none() {
                unread_to = unread_to.max(node.end_byte());
            } else if node.start_byte() < unread_to && node.child_count() == 0 {
                self.unread.push((syntax.text(node).into(), place(node)));
            }
            if !node.is_named() {
                // These are also words of other constructs.
                let is_plain = !["for", "while", "do", "loop", "class", "import"].contains(&kind);
                self.add_keyword(words, Some(kind).filter(|_| is_plain), place(node));
                continue;
            }
            let (within, part) = scopes
                .iter()
                .rev()
                .find_map(|scope| {
                    if let Scope::Part(function, part) = scope.1 { Some((function, part)) } else { None }
                })
                .unwrap_or((None, top));
            let declared = (words.declared)(node);
            self.declared.extend(
                declared.iter().filter(|name| is_name(**name)).map(|name| syntax.text(*name).to_owned()),
            );
            // Neither a prototype nor a definition makes a function run.
            own_names.extend(
                declared.iter().filter(|_| kind == "function_declarator").map(|name| name.end_byte()),
            );
            if words.types.contains(&kind) || words.functions.contains(&kind) {
                own_names.extend(
                    first_field(node, &["name"])
                        .or(node.child_by_field_name("type").filter(|_| words.types.contains(&kind)))
                        .filter(|_| node.child_by_field_name("body").is_some())
                        .map(|name| name.end_byte()),
                );
            } else if words.bindings.contains(&kind) && part != top && function(words, syntax, node).is_none()
            {
                let names = bound_by(node).filter(|it| it.kind() != "function_declarator").map(|target| {
                    path_of(syntax, first_field(target, &["name", "declarator"]).unwrap_or(target))
                });
                self.written[part].locals.extend(names.filter(|path| path.len() == 1).flatten());
            }
            if is_name(node) && !own_names.contains(&node.end_byte()) {
                let text = syntax.text(node);
                let is_own_type =
                    scopes.iter().any(|scope| matches!(&scope.1, Scope::Type(name) if name == text))
                        && part == top;
                let is_called = || syntax.after(node).trim_start().starts_with(['(', '.']);
                if !is_own_type && (!self.written[part].locals.contains(text) || is_called()) {
                    self.noted += usize::from(self.written[part].mentions.insert((text.into(), place(node))));
                }
            }
            if words.values.contains(&kind) && node.byte_range().len() < 100 {
                let value = (path_of(syntax, node), place(node));
                let is_known = self.values.iter().rev().take(8).any(|it| *it == value)
                    || value.0.first().is_some_and(|name| self.declared.contains(name));
                self.values.extend((!is_known).then_some(value));
            }
            if words.loops.contains(&kind)
                || words.types.contains(&kind) && node.child_by_field_name("body").is_some()
            {
                for token in below(node, |_| false).take(16) {
                    self.add_keyword(words, Some(token.kind()), place(node));
                }
            }
            self.add_keyword(words, words.lambdas.contains(&kind).then_some("lambda"), place(node));
            self.imports
                .extend((words.imports)(syntax, node).into_iter().map(|import| (import, place(node))));
            if words.loops.contains(&kind) {
                self.statements.push((Construct::Loops, place(node)));
            } else if kind == "type_identifier" {
                self.used_types.push((syntax.text(node).into(), place(node)));
            } else if words.calls.contains(&kind) {
                let found = calls(syntax, node).into_iter();
                self.calls.extend(found.map(|(path, has_receiver, arguments, at)| Call {
                    path,
                    has_receiver,
                    arguments,
                    within,
                    is_passed: false,
                    place: place(at),
                }));
                let has_receiver = self.calls.last().is_some_and(|call| call.has_receiver);
                for name in node
                    .child_by_field_name("arguments")
                    .into_iter()
                    .flat_map(children)
                    .filter(|it| is_name(*it))
                {
                    let path = vec![syntax.text(name).to_owned()];
                    if self.by_name.contains_key(&path[0]) && !self.written[part].locals.contains(&path[0]) {
                        self.calls.push(Call {
                            path,
                            has_receiver,
                            arguments: None,
                            within,
                            is_passed: true,
                            place: place(name),
                        });
                    }
                }
            }
            if words.bindings.contains(&kind) {
                self.add_binding(syntax, node);
            }
            let lines = (line_of(node), node.end_position().row + 1);
            if scopes.len() > DEEPEST {
                continue;
            }
            if !is_started && part == top && (words.is_trial)(syntax, node) {
                scopes.push((
                    node.end_byte(),
                    Scope::Part(None, self.add_part(Part { file, lines, ..Part::default() })),
                ));
            } else if words.types.contains(&kind) && node.child_by_field_name("body").is_some() {
                let name = first_field(node, &["name", "type"])
                    .and_then(|name| path_of(syntax, name).pop())
                    .unwrap_or_default();
                self.own_types.insert(name.clone());
                scopes.push((node.end_byte(), Scope::Type(name)));
            } else if let Some(mut function) = function(words, syntax, node).filter(|_| line.is_none()) {
                if let Some(Scope::Type(name)) = inner {
                    function.owner = Some(name.clone());
                }
                self.by_name.entry(function.name.clone()).or_default().push(self.functions.len());
                let is_unseen = words.functions.contains(&kind) && (words.is_called_unseen)(syntax, node);
                let name = function.name.clone();
                let is_start = is_started && name == "main";
                let own = self.add_part(Part {
                    name,
                    file,
                    lines,
                    is_start,
                    is_method: function.owner.is_some(),
                    ..Part::default()
                });
                self.written[own].unseen_in = function.owner.clone().filter(|_| is_unseen);
                let is_nameless = function.owner.is_none() || part != top;
                self.written[part].part.links.extend((is_unseen && is_nameless).then_some((own, Link::Uses)));
                function.outer = within;
                scopes.push((node.end_byte(), Scope::Part(Some(self.functions.len()), own)));
                self.functions.push(function);
            }
        }
        self.statements
            .extend((words.globals)(syntax).into_iter().map(|node| (Construct::Globals, place(node))));
    }

    fn add_part(&mut self, part: Part) -> usize {
        self.written.push(Written {
            part,
            mentions: HashSet::new(),
            locals: HashSet::new(),
            unseen_in: None,
        });
        self.written.len() - 1
    }

    fn add_keyword(&mut self, words: &Vocabulary, token: Option<&str>, place: Place) {
        let found = token
            .filter(|token| {
                token.starts_with(char::is_alphabetic) && words.keywords.split(' ').any(|word| word == *token)
            })
            .map(|word| (Construct::named(word), place));
        self.statements
            .extend(found.filter(|found| !self.statements.iter().rev().take(8).any(|it| it == found)));
    }

    fn add_binding(&mut self, syntax: &Syntax, node: Node) {
        let value = first_field(node, &["value", "right"]);
        let made = value.and_then(|value| first_field(value, &["function", "constructor", "name"]));
        let kind = match (node.child_by_field_name("type"), made, value) {
            (Some(kind), ..) => {
                let mut names = below(kind, |_| true)
                    .take(40)
                    .filter(|name| is_name(*name))
                    .map(|name| syntax.text(name));
                let name = names.find(|name| !POINTERS.contains(name) && *name != "std");
                name.filter(|_| kind.kind() != "array_type").unwrap_or_default().into()
            }
            (_, Some(made), _) => path_of(syntax, made)
                .into_iter()
                .find(|name| name.starts_with(char::is_uppercase))
                .unwrap_or("?".into()),
            (.., Some(value)) if ["array", "string", "macro_invocation"].contains(&value.kind()) => {
                String::new()
            }
            _ => return,
        };
        for target in bound_by(node).filter(|_| !["?", "auto", "var"].contains(&kind.as_str())) {
            if let Some(name) =
                path_of(syntax, first_field(target, &["name", "declarator"]).unwrap_or(target)).pop()
            {
                self.variables.entry(name).or_default().insert(kind.clone());
            }
        }
    }
}

fn bound_by(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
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
fn calls<'t>(syntax: &Syntax, node: Node<'t>) -> Vec<(Vec<String>, bool, Option<usize>, Node<'t>)> {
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
