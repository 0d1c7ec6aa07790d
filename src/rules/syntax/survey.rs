//! One pass over a solution's syntax trees, for all that rules ask about.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::shapes::{Function, bound_by, calls, first_field, function, is_name, path_of};
use super::vocabulary::{Import, Vocabulary};
use crate::model::rule::Construct;
use crate::rules::facts::{FileLine, Link, Part};
use crate::syntax::tree::{Syntax, below, children, line_of};

/// Types through which a method call reaches what they hold.
const POINTERS: [&str; 7] = ["Option", "Optional", "Box", "Rc", "RefCell", "unique_ptr", "shared_ptr"];

/// Of a solution. Past this, rules cannot read it.
const MOST_NOTED: usize = 100_000;
const DEEPEST: usize = 64;

/// A part of the solution, and the words in it.
pub struct Written {
    pub part: Part,
    pub mentions: HashSet<(String, FileLine)>,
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
    pub place: FileLine,
}

#[derive(Default)]
pub struct Survey {
    pub has_overloads: bool,
    noted: usize,
    pub functions: Vec<Function>,
    pub written: Vec<Written>,
    /// What is named without being called.
    pub values: Vec<(Vec<String>, FileLine)>,
    pub declared: HashSet<String>,
    pub by_name: HashMap<String, Vec<usize>>,
    pub own_types: HashSet<String>,
    pub own_modules: HashSet<String>,
    pub calls: Vec<Call>,
    pub used_types: Vec<(String, FileLine)>,
    pub imports: Vec<(Import, FileLine)>,
    pub statements: Vec<(Construct, FileLine)>,
    /// For a variable's name, the types that it is given; empty text for a collection or a literal.
    pub variables: HashMap<String, HashSet<String>>,
    /// Each word where the grammar made no sense of the source.
    pub unread: Vec<(String, FileLine)>,
}

enum Scope {
    /// Its index among the functions, if it is one, and among the parts.
    Part(Option<usize>, usize),
    Type(String),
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

    fn add_keyword(&mut self, words: &Vocabulary, token: Option<&str>, place: FileLine) {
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
