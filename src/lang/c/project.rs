//! How the files of a C or C++ project belong together.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use tree_sitter::Node;

use crate::syntax::outline::{Outline, Start};
use crate::syntax::tree::{Grammar, Syntax, below, children};
use crate::text::file_names::{closeness, folder_of, joined, tails};
use crate::text::{extension, stem};
use crate::toolchain::plan::{BuildFile, BuildPlan};

pub const HEADERS: &[&str] = &["h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc", "tpp"];
/// How deeply namespaces and conditions are followed.
const DEEPEST: usize = 64;
/// Where a header is put under the name that it is included by.
const ALIASES: &str = ".include/";

/// Each `#include`: its path, and whether that is in quotes.
pub fn includes(syntax: &Syntax) -> Vec<(String, bool)> {
    let paths = syntax.of_kind(&["preproc_include"]).map(|node| syntax.field(node, "path"));
    paths.map(|path| (path.trim_matches(['"', '<', '>']).replace('\\', "/"), path.starts_with('"'))).collect()
}

/// How a header is looked for away from the file that includes it. Windows and macOS ignore case.
fn anywhere(path: &str) -> String {
    format!("*{}", path.trim_start_matches(['.', '/']).to_lowercase())
}

pub fn outline(name: &str, syntax: &Syntax) -> Outline {
    let importable_as = tails(name).map(anywhere).chain([name.into()]).collect();
    let mut outline = Outline { importable_as, ..Outline::default() };
    for (path, _) in includes(syntax) {
        outline.imports.push(joined(folder_of(name), &path).into_iter().chain([anywhere(&path)]).collect());
    }
    // What is declared or called here may be defined elsewhere, unless it is defined here.
    let declared_by = |node| declarators(node).into_iter().map(declared);
    let is_local = |node: &Node| {
        node.kind() == "function_definition"
            || (node.kind() == "declaration" && has_word(syntax, *node, "static"))
    };
    let local = HashSet::<Node>::from_iter(syntax.nodes().filter(is_local).flat_map(declared_by));
    let local_names = HashSet::<&str>::from_iter(local.iter().map(|node| syntax.text(*node)));
    let named = |node| match Node::kind(&node) {
        "function_declarator" if !local.contains(&declared(node)) => vec![syntax.text(declared(node))],
        "call_expression" if !local_names.contains(syntax.field(node, "function")) => {
            vec![syntax.field(node, "function")]
        }
        "class_specifier" | "struct_specifier" if node.child_by_field_name("body").is_some() => {
            vec![syntax.field(node, "name")]
        }
        "declaration" if has_word(syntax, node, "extern") => {
            declared_by(node).map(|it| syntax.text(it)).collect()
        }
        _ => Vec::new(),
    };
    outline.uses = syntax.nodes().flat_map(named).filter_map(|name| parts(name).pop()).collect();
    if HEADERS.contains(&extension(name).as_str()) {
        // `list.h` speaks for `list.c`, even where macros hide what that defines.
        outline.uses.insert(stem(name));
    } else {
        outline.provides.insert(stem(name));
        add_definitions(
            &mut outline,
            syntax,
            syntax.root(),
            DefinitionScope {
                is_c: extension(name) == "c",
                namespace: "",
                is_compiled: Some(true),
                depth: 0,
            },
        );
        outline.provides.extend(given_to_own_macros(syntax).map(String::from));
        // A file that offers nothing may register itself in an object's constructor.
        outline.is_always_needed |= extension(name) != "c"
            && outline.start == Start::Never
            && outline.provides.len() == 1
            && children(syntax.root()).into_iter().any(|node| is_static_object(syntax, node));
    }
    outline
}

fn declarators(node: Node<'_>) -> Vec<Node<'_>> {
    node.children_by_field_name("declarator", &mut node.walk()).collect()
}

fn is_static_object(syntax: &Syntax, node: Node) -> bool {
    node.kind() == "declaration"
        && has_word(syntax, node, "static")
        && node.child_by_field_name("type").is_some_and(|it| it.kind() != "primitive_type")
}

/// A macro that starts a line may define the names that it is given.
fn given_to_own_macros<'a>(syntax: &'a Syntax) -> impl Iterator<Item = &'a str> {
    let macros = HashSet::<&str>::from_iter(
        syntax.of_kind(&["preproc_function_def"]).map(|it| syntax.field(it, "name")),
    );
    let calls = syntax.text(syntax.root()).lines().filter_map(|line| line.split_once('('));
    calls
        .filter(move |call| macros.contains(call.0))
        .flat_map(|call| call.1.split([',', ')']).map(str::trim))
        .filter(|name| !name.is_empty())
}

/// The namespaces and preprocessor conditions around a definition.
#[derive(Clone, Copy)]
struct DefinitionScope<'a> {
    /// The source is C, which has no overloads.
    is_c: bool,
    namespace: &'a str,
    /// `None` where that depends on macros.
    is_compiled: Option<bool>,
    depth: usize,
}

fn add_definitions(outline: &mut Outline, syntax: &Syntax, parent: Node, scope: DefinitionScope) {
    let inner = DefinitionScope { depth: scope.depth + 1, ..scope };
    let is_taken = match (parent.kind(), parent.child(0).map(|first| first.kind())) {
        ("preproc_ifdef", directive) => {
            Some((syntax.field(parent, "name") == "ONLINE_JUDGE") == (directive == Some("#ifdef")))
        }
        ("preproc_if", _) => (syntax.field(parent, "condition") == "0").then_some(false),
        _ => Some(true),
    };
    let otherwise = parent.child_by_field_name("alternative");
    for node in children(parent).into_iter().filter(|_| scope.depth < DEEPEST) {
        let is_taken = is_taken
            .filter(|_| parent.kind() != "preproc_elif")
            .map(|taken| taken != (Some(node) == otherwise));
        let is_compiled = if [scope.is_compiled, is_taken].contains(&Some(false)) {
            Some(false)
        } else {
            scope.is_compiled.and(is_taken)
        };
        match node.kind() {
            "function_definition" | "declaration"
                if !has_word(syntax, node, "static") && !has_word(syntax, node, "extern") =>
            {
                for declarator in declarators(node) {
                    let is_function = node.kind() == "function_definition";
                    if !is_function
                        && below(declarator, |node| node.kind() != "init_declarator").any(|node| {
                            node.kind() == "function_declarator"
                                && !syntax.field(node, "declarator").starts_with("(*")
                        })
                    {
                        continue;
                    }
                    let names = parts(syntax.text(declared(declarator)));
                    if names == ["main"] && scope.namespace.is_empty() {
                        outline.start = if is_compiled == Some(false) && outline.start != Start::Always {
                            Start::SwitchedOff
                        } else {
                            Start::Always
                        };
                    } else if is_function && is_compiled == Some(true) && !has_word(syntax, node, "inline") {
                        outline.defines.insert(format!(
                            "{}{}",
                            scope.namespace,
                            signature(syntax, declarator, scope.is_c)
                        ));
                    }
                    outline.provides.extend(names.into_iter().filter(|name| name != "main"));
                }
            }
            "namespace_definition" if node.child_by_field_name("name").is_some() => {
                let namespace = &format!("{}{}::", scope.namespace, syntax.field(node, "name"));
                add_definitions(outline, syntax, node, DefinitionScope { namespace, is_compiled, ..inner });
            }
            // An explicit instantiation may be in a file of its own.
            "template_instantiation" => outline.is_always_needed = true,
            kind if kind.starts_with("preproc_")
                || ["declaration_list", "linkage_specification", "ERROR"].contains(&kind) =>
            {
                add_definitions(outline, syntax, node, DefinitionScope { is_compiled, ..inner });
            }
            _ => {}
        }
    }
}

/// What the linker tells a function by, which is not the names of its parameters.
fn signature(syntax: &Syntax, declarator: Node, is_c: bool) -> String {
    let name = syntax.text(declared(declarator));
    let leaves = below(declarator, |node| node.kind() != "optional_parameter_declaration");
    let types = leaves
        .filter(|node| !is_c && node.child_count() == 0 && !["identifier", "comment"].contains(&node.kind()));
    name.to_owned() + &String::from_iter(types.map(|node| syntax.text(node)))
}

fn has_word(syntax: &Syntax, node: Node, word: &str) -> bool {
    children(node)
        .iter()
        .any(|child| child.kind() == "storage_class_specifier" && syntax.text(*child) == word)
}

/// The name inside a declarator's pointers, brackets and parameters.
fn declared(declarator: Node<'_>) -> Node<'_> {
    let mut name = declarator;
    while name.kind().ends_with("declarator")
        && let Some(within) = name.child_by_field_name("declarator").or_else(|| name.named_child(0))
    {
        name = within;
    }
    name
}

/// `Stack<T>::push` is `Stack` and `push`.
fn parts(name: &str) -> Vec<String> {
    let bare = |part: &str| {
        if part.trim().starts_with("operator") {
            part.replace(' ', "")
        } else {
            part.split(['<', '[']).next().unwrap_or_default().trim().into()
        }
    };
    name.get(..name.len().min(200)).unwrap_or_default().split("::").map(bare).collect()
}

/// Tells the compiler where the project's headers are, and keeps an included source from being compiled again.
pub fn find_headers(plan: &mut BuildPlan, grammar: Grammar) {
    if plan.files.len() == 1 {
        return;
    }
    let (mut flags, mut aliases, mut included) = (BTreeSet::new(), BTreeMap::new(), HashSet::new());
    let (mut pending, mut seen) = (Vec::from_iter(plan.source_files()), HashSet::new());
    while let Some(file) = pending.pop() {
        let text = file.text();
        for (path, is_quoted) in grammar.parse(&text).iter().flat_map(includes) {
            let beside =
                joined(folder_of(&file.name), &path).filter(|_| is_quoted).and_then(|name| plan.file(&name));
            let alike = plan
                .files
                .iter()
                .filter(|other| tails(&other.name).any(|tail| anywhere(tail) == anywhere(&path)));
            let Some(header) =
                beside.or_else(|| alike.max_by_key(|other| closeness(&file.name, &other.name)))
            else {
                continue;
            };
            // After the system's folders, so that a student's `time.h` hides nothing.
            let flag = if is_quoted { "-iquote" } else { "-idirafter" };
            match header.name.strip_suffix(&path).filter(|folder| folder.is_empty() || folder.ends_with('/'))
            {
                _ if beside.is_some() => {}
                Some(folder) => drop(flags.insert([flag.into(), format!("./{folder}")])),
                None => {
                    if let Some(alias) = joined("", &path) {
                        aliases.insert(
                            format!("{ALIASES}{alias}"),
                            format!(
                                "#include \"{}{}\"\n",
                                "../".repeat(alias.matches('/').count() + 1),
                                header.name
                            ),
                        );
                        flags.insert([flag.into(), ALIASES.into()]);
                    }
                }
            }
            included.insert(header.name.clone());
            pending.extend(seen.insert(&header.name).then_some(header));
        }
    }
    plan.sources.retain(|name| *name == plan.main || !included.contains(name));
    plan.files.extend(aliases.into_iter().map(|(name, text)| BuildFile { name, bytes: text.into() }));
    if !plan.compile.is_empty() {
        plan.compile.extend(flags.into_iter().flatten());
    }
}
