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

/// How many things are noted of one solution. Past this, rules cannot read it.
const MOST_NOTED: usize = 100_000;
const DEEPEST: usize = 64;

/// A part of the solution, and the words in it.
pub struct Written {
    pub part: Part,
    pub mentions: HashSet<(String, FileLine)>,
    /// The part's own variables.
    pub locals: HashSet<String>,
    /// The type whose use may make a library call this part.
    pub unseen_in: Option<(String, Link)>,
}

pub struct Call {
    pub path: Vec<String>,
    /// The call is made through a dot or an arrow.
    pub has_receiver: bool,
    pub arguments: Option<usize>,
    pub within: Option<usize>,
    /// The function is only given to another, and with a receiver to a method such as `map`.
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
    /// A part's index among the functions, if it is one, and among the parts.
    Part(Option<usize>, usize),
    Type(String),
}

/// The state of the pass over one source.
struct Walk<'a> {
    words: &'a Vocabulary,
    syntax: &'a Syntax<'a>,
    file: usize,
    line: Option<usize>,
    is_started: bool,
    /// The part that is the source's top level.
    top: usize,
    /// The number of functions in earlier sources.
    first_function: usize,
    /// The scopes around the current node, each with the byte at which it ends.
    scopes: Vec<(usize, Scope)>,
    /// The last bytes of the names that are being defined, and so are not uses.
    own_names: HashSet<usize>,
}

impl Walk<'_> {
    fn place(&self, node: Node) -> FileLine {
        (self.file, self.line.unwrap_or(line_of(node)))
    }

    /// The function, if any, and the part that the current node is in.
    fn innermost_part(&self) -> (Option<usize>, usize) {
        let part = self.scopes.iter().rev().find_map(|scope| match scope.1 {
            Scope::Part(function, part) => Some((function, part)),
            Scope::Type(_) => None,
        });
        part.unwrap_or((None, self.top))
    }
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
        let (scopes, own_names) = (Vec::new(), HashSet::new());
        let mut walk = Walk {
            words,
            syntax,
            file,
            line,
            is_started,
            top,
            first_function: self.functions.len(),
            scopes,
            own_names,
        };
        let mut unread_to = 0;
        for node in syntax.nodes() {
            if self.is_full() {
                return;
            }
            while walk.scopes.last().is_some_and(|scope| scope.0 <= node.start_byte()) {
                walk.scopes.pop();
            }
            if node.is_error() && line.is_none() {
                unread_to = unread_to.max(node.end_byte());
            } else if node.start_byte() < unread_to && node.child_count() == 0 {
                self.unread.push((syntax.text(node).into(), walk.place(node)));
            }
            if !node.is_named() {
                // These are also words of other constructs.
                let is_plain = !["for", "while", "do", "loop", "class", "import"].contains(&node.kind());
                self.add_keyword(words, Some(node.kind()).filter(|_| is_plain), walk.place(node));
                continue;
            }
            let (within, part) = walk.innermost_part();
            self.add_declarations(&mut walk, node, part);
            self.add_mentions(&walk, node, part);
            self.add_constructs(&walk, node, within, part);
            if walk.scopes.len() <= DEEPEST {
                let opened = self.scope_opened_by(&walk, node, within, part);
                walk.scopes.extend(opened.map(|scope| (node.end_byte(), scope)));
            }
        }
        let globals = (words.globals)(syntax).into_iter();
        self.statements.extend(globals.map(|node| (Construct::Globals, walk.place(node))));
    }

    fn add_declarations(&mut self, walk: &mut Walk, node: Node, part: usize) {
        let (words, syntax, kind) = (walk.words, walk.syntax, node.kind());
        let declared = (words.declared)(node);
        let names = declared.iter().filter(|name| is_name(**name));
        self.declared.extend(names.map(|name| syntax.text(*name).to_owned()));
        // Neither a prototype nor a definition makes a function run.
        walk.own_names.extend(declared.iter().filter(|_| kind == "function_declarator").map(Node::end_byte));
        if words.types.contains(&kind) || words.functions.contains(&kind) {
            let name = first_field(node, &["name"])
                .or(node.child_by_field_name("type").filter(|_| words.types.contains(&kind)));
            walk.own_names.extend(name.filter(|_| has_body(node)).map(|name| name.end_byte()));
        } else if words.bindings.contains(&kind)
            && part != walk.top
            && function(words, syntax, node).is_none()
        {
            let targets = bound_by(node).filter(|it| it.kind() != "function_declarator");
            let names = targets.map(|target| bound_path(syntax, target));
            self.written[part].locals.extend(names.filter(|path| path.len() == 1).flatten());
        }
    }

    fn add_mentions(&mut self, walk: &Walk, node: Node, part: usize) {
        let (syntax, place) = (walk.syntax, walk.place(node));
        if is_name(node) && !walk.own_names.contains(&node.end_byte()) {
            let text = syntax.text(node);
            let is_own_type = part == walk.top
                && walk.scopes.iter().any(|scope| matches!(&scope.1, Scope::Type(name) if name == text));
            let is_called = || syntax.after(node).trim_start().starts_with(['(', '.']);
            let holder = || node.parent().and_then(|object| object.parent());
            let is_only_exported = node.kind() == "shorthand_property_identifier"
                && holder().is_some_and(|it| syntax.field(it, "left") == "module.exports");
            if !is_own_type && !is_only_exported && (!self.written[part].locals.contains(text) || is_called())
            {
                self.noted += usize::from(self.written[part].mentions.insert((text.into(), place)));
            }
        }
        if walk.words.values.contains(&node.kind()) && node.byte_range().len() < 100 {
            let value = (path_of(syntax, node), place);
            let is_known = self.values.iter().rev().take(8).any(|it| *it == value)
                || value.0.first().is_some_and(|name| self.declared.contains(name));
            self.values.extend((!is_known).then_some(value));
        }
    }

    fn add_constructs(&mut self, walk: &Walk, node: Node, within: Option<usize>, part: usize) {
        let (words, syntax, kind, place) = (walk.words, walk.syntax, node.kind(), walk.place(node));
        if words.loops.contains(&kind) || words.types.contains(&kind) && has_body(node) {
            for token in below(node, |_| false).take(16) {
                self.add_keyword(words, Some(token.kind()), place);
            }
        }
        self.add_keyword(words, words.lambdas.contains(&kind).then_some("lambda"), place);
        self.imports.extend((words.imports)(syntax, node).into_iter().map(|import| (import, place)));
        if words.loops.contains(&kind) {
            self.statements.push((Construct::Loops, place));
        } else if kind == "type_identifier" {
            self.used_types.push((syntax.text(node).into(), place));
        } else if words.calls.contains(&kind) {
            self.add_calls(walk, node, within, part);
        }
        if words.bindings.contains(&kind) {
            self.add_binding(syntax, node);
        }
    }

    fn add_calls(&mut self, walk: &Walk, node: Node, within: Option<usize>, part: usize) {
        for (path, has_receiver, arguments, at) in calls(walk.syntax, node) {
            let place = walk.place(at);
            self.calls.push(Call { path, has_receiver, arguments, within, is_passed: false, place });
        }
        let has_receiver = self.calls.last().is_some_and(|call| call.has_receiver);
        let arguments = node.child_by_field_name("arguments").into_iter().flat_map(children);
        for name in arguments.filter(|it| is_name(*it)) {
            let (path, place) = (vec![walk.syntax.text(name).to_owned()], walk.place(name));
            if self.by_name.contains_key(&path[0]) && !self.written[part].locals.contains(&path[0]) {
                self.calls.push(Call { path, has_receiver, arguments: None, within, is_passed: true, place });
            }
        }
    }

    /// Notes the trial code, the type or the function that starts at `node`, if one does.
    fn scope_opened_by(
        &mut self,
        walk: &Walk,
        node: Node,
        within: Option<usize>,
        part: usize,
    ) -> Option<Scope> {
        let Walk { words, syntax, file, is_started, top, .. } = *walk;
        let lines = (line_of(node), node.end_position().row + 1);
        if !is_started && part == top && (words.is_trial)(syntax, node) {
            return Some(Scope::Part(None, self.add_part(Part { file, lines, ..Part::default() })));
        } else if words.types.contains(&node.kind()) && has_body(node) {
            let name = first_field(node, &["name", "type"]).and_then(|name| path_of(syntax, name).pop());
            let name = name.unwrap_or_default();
            self.own_types.insert(name.clone());
            return Some(Scope::Type(name));
        }
        let mut function = function(words, syntax, node).filter(|_| walk.line.is_none())?;
        if let Some((_, Scope::Type(name))) = walk.scopes.last() {
            function.owner = Some(name.clone());
        }
        let (index, name) = (self.functions.len(), function.name.clone());
        // In JavaScript, a second declaration replaces the first.
        if node.kind() == "function_declaration" && part == top {
            let earlier =
                self.written[top..].iter_mut().filter(|it| it.part.name == name && !it.part.is_method);
            earlier.for_each(|it| it.part.name.clear());
            let is_current = |at: &usize| {
                self.functions[*at].owner.is_some()
                    || self.functions[*at].outer.is_some()
                    || *at < walk.first_function
            };
            let kept =
                Vec::from_iter(self.by_name.get(&name).into_iter().flatten().copied().filter(is_current));
            self.by_name.insert(name.clone(), kept);
        }
        self.by_name.entry(name.clone()).or_default().push(index);
        let is_unseen = words.functions.contains(&node.kind()) && (words.is_called_unseen)(syntax, node);
        let (is_start, is_method) = (is_started && name == "main", function.owner.is_some());
        let namespace =
            node.parent().and_then(|body| body.parent()).filter(|it| it.kind() == "namespace_definition");
        let owner = function
            .owner
            .clone()
            .or(namespace.map(|it| syntax.field(it, "name").into()))
            .unwrap_or_default();
        let own = self.add_part(Part { name, file, lines, is_start, is_method, owner, ..Part::default() });
        let may_override = || words.functions.contains(&node.kind()) && (words.may_override)(syntax, node);
        let link = if is_unseen { Some(Link::Implies) } else { may_override().then_some(Link::MayOverride) };
        self.written[own].unseen_in = function.owner.clone().zip(link);
        let is_nameless = !is_method || part != top;
        self.written[part].part.links.extend((is_unseen && is_nameless).then_some((own, Link::Uses)));
        function.outer = within;
        self.functions.push(function);
        Some(Scope::Part(Some(index), own))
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
            if let Some(name) = bound_path(syntax, target).pop() {
                self.variables.entry(name).or_default().insert(kind.clone());
            }
        }
    }
}

fn has_body(node: Node) -> bool {
    node.child_by_field_name("body").is_some()
}

/// The name that one target of a declaration or an assignment binds.
fn bound_path(syntax: &Syntax, target: Node) -> Vec<String> {
    path_of(syntax, first_field(target, &["name", "declarator"]).unwrap_or(target))
}
