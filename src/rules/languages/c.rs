//! C and C++ for rules: their constructs, and GCC's call graph as the witness.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use crate::rules::facts::{Call, Facts, FileLine, NameUse, Sureness, Whose};
use crate::rules::inquiry::{FileOf, Witness};
use crate::rules::reach::Called;
use crate::rules::syntax::vocabulary::{Import, Vocabulary, has_modifier, segments};
use crate::syntax::tree::{Syntax, below, children};
use crate::toolchain::plan::{BuildFile, BuildPlan};

pub struct CallGraph;

const LAMBDA: &str = "<lambda";

#[derive(Default)]
struct Function {
    path: Vec<String>,
    /// Where the solution defines the function.
    place: Option<FileLine>,
    /// The path of the file that declares it, split as that of an `#include` is.
    header: Vec<String>,
}

impl Witness for CallGraph {
    fn ask(&self, plan: &mut BuildPlan, _: &Called) {
        plan.compile.retain(|word| word != "-fsyntax-only");
        // A solution for a suite has no `main`.
        let flags = "-O0 -w -fno-builtin -fcallgraph-info -s -Wl,--unresolved-symbols=ignore-all";
        plan.compile.extend(flags.split(' ').map(String::from));
    }

    fn answers_in(&self) -> &'static str {
        "ci"
    }

    fn amend(&self, answers: &[BuildFile], file_of: FileOf, facts: &mut Facts) -> Option<()> {
        answers.first()?;
        let texts = Vec::from_iter(answers.iter().map(BuildFile::text));
        let place = |label: &str| {
            let mut parts = label.rsplitn(3, ':').skip(1);
            let line = parts.next()?.parse().ok()?;
            Some((file_of(parts.next()?)?, line))
        };
        let (mut numbers, mut functions, mut edges) = (HashMap::new(), Vec::<Function>::new(), Vec::new());
        for line in texts.iter().flat_map(|text| text.lines()) {
            let mut number = |title: &str| {
                // A constructor or destructor has two symbols for one body.
                let symbol = if title.contains("_Z") {
                    title.replace("C1", "C2").replace("D1E", "D2E")
                } else {
                    title.into()
                };
                *numbers.entry(symbol).or_insert_with(|| {
                    functions.push(Function::default());
                    functions.len() - 1
                })
            };
            match Vec::from_iter(line.split('"').skip(1).step_by(2))[..] {
                [title, label] if line.starts_with("node") => {
                    let (at, (signature, defined)) =
                        (number(title), label.split_once("\\n").unwrap_or_default());
                    functions[at].path = path_of(signature);
                    functions[at].header = segments(defined.split(':').next().unwrap_or_default());
                    functions[at].place =
                        functions[at].place.or(place(defined).filter(|_| !line.contains("shape : ellipse")));
                }
                [from, to, ref label @ ..] if line.starts_with("edge") => {
                    let is_indirect = to == "__indirect_call" || to.contains("_ZNKSt8function");
                    edges.push((
                        number(from),
                        number(to),
                        label.first().and_then(|label| place(label)),
                        is_indirect,
                    ));
                }
                _ => {}
            }
        }
        let mut written = HashMap::<_, Vec<_>>::new();
        facts.parts.iter().for_each(|part| written.entry(part.name.as_str()).or_default().push(part));
        let is_in = |name: &str, at: FileLine| {
            written.get(name).is_some_and(|all| all.iter().take(64).any(|part| part.holds(at)))
        };
        // What the compiler writes itself, such as the destructor of a list's node, is no recursion of the student's.
        let is_written = |function: &Function| {
            function
                .path
                .last()
                .zip(function.place)
                .is_some_and(|(name, at)| name == LAMBDA || is_in(name, at))
        };
        let own = Vec::from_iter((0..functions.len()).filter(|&at| is_written(&functions[at])));
        let mut called_at = HashMap::<_, Vec<_>>::new();
        facts.names.iter().for_each(|name| called_at.entry(name.place).or_default().push(name.last()));
        let is_only_named = |(_, name, at): &&(usize, String, FileLine)| {
            called_at.get(at).is_none_or(|all| !all.contains(&&**name))
        };
        let passed =
            HashSet::<&String>::from_iter(facts.mentions.iter().filter(is_only_named).map(|it| &it.1));
        let is_passed = |at: &&usize| functions[**at].path.last().is_some_and(|name| passed.contains(name));
        let pointed_at = Vec::from_iter(own.iter().filter(is_passed).take(64).copied());
        let (mut calls, mut names) = (Vec::new(), Vec::new());
        for (from, to, place, is_indirect) in edges {
            let place = place.filter(|_| own.binary_search(&from).is_ok());
            calls.push(Call { from, to, place, sureness: Sureness::Certain });
            let Some(at) = place else { continue };
            let targets = pointed_at.iter().filter(|_| is_indirect);
            calls.extend(targets.map(|&to| Call { from, to, place, sureness: Sureness::Possible }));
            let headers = facts.imports.iter_mut().filter(|it| functions[to].header.ends_with(&it.path));
            headers.for_each(|header| header.used_at.push(at));
            let whose = if functions[to].place.is_some() { Whose::Own } else { Whose::Foreign };
            names.push(NameUse {
                path: functions[to].path.clone(),
                place: at,
                whose,
                has_receiver: true,
                defined_at: functions[to].place,
            });
            // A virtual method, or a lambda in a `std::function`, goes by the name that is written.
            for name in called_at.get(&at).into_iter().flatten().take(16).filter(|_| is_indirect) {
                for (to, start) in own.iter().take(1000).filter_map(|&to| Some((to, functions[to].place?))) {
                    let sureness = match functions[to].path.last().map(String::as_str) {
                        Some(LAMBDA)
                            if is_in(name, start) && !functions[to].path.contains(&name.to_string()) =>
                        {
                            Sureness::Certain
                        }
                        Some(own)
                            if own == *name
                                && !names
                                    .iter()
                                    .rev()
                                    .take(16)
                                    .any(|it| it.place == at && it.last() == own) =>
                        {
                            Sureness::Likely
                        }
                        _ => continue,
                    };
                    calls.push(Call { from, to, place, sureness });
                }
            }
        }
        facts.calls = calls;
        facts.resolve_names(names);
        Some(())
    }
}

/// The qualified name in a signature such as `void std::vector<T>::push_back(T&&) [with T = int]`.
fn path_of(signature: &str) -> Vec<String> {
    let signature = signature.split(" [with ").next().unwrap_or_default();
    let is_lambda = signature.ends_with('>') && signature.contains(LAMBDA);
    let (mut depth, mut plain) = (0, String::new());
    // The signs that follow the word `operator` would be taken for brackets.
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut ends =
        signature.match_indices("operator").filter(|found| !signature[..found.0].ends_with(is_in_name));
    let end = ends.find_map(|(at, word)| {
        Some(at + word.len()).filter(|&end| !signature[end..].starts_with(is_in_name))
    });
    for letter in signature[..end.unwrap_or(signature.len())].chars() {
        match letter {
            '(' if depth == 0 => break,
            '<' => depth += 1,
            '>' => depth -= 1,
            _ => plain.extend((depth == 0).then_some(letter)),
        }
    }
    let name = plain.rsplit(' ').next().unwrap_or_default();
    let mut path = segments(name);
    if let Some(last) = path.last_mut().filter(|_| name.contains('~')) {
        last.insert(0, '~');
    }
    path.extend(is_lambda.then(|| LAMBDA.into()));
    path
}

pub const VOCABULARY: Vocabulary = Vocabulary {
    keywords: "for while do if else switch break continue return lambda class import new try static goto",
    is_called_unseen: |syntax, node| {
        let header = syntax.field(node, "declarator");
        let name = header.split('(').next().unwrap_or_default().trim();
        node.child_by_field_name("type").is_none()
            || name.contains("operator")
            || header.contains("override")
            || ["begin", "end", "what"].iter().any(|it| name.rsplit([':', ' ', '*', '&']).next() == Some(it))
    },
    is_trial: |_, _| false,
    may_override: |_, _| false,
    values: &["identifier"],
    declared: |node| match node.kind() {
        "structured_binding_declarator"
        | "preproc_params"
        | "reference_declarator"
        | "parenthesized_declarator"
        | "lambda_capture_initializer" => children(node),
        "enumerator" | "preproc_def" | "preproc_function_def" | "namespace_definition" => {
            Vec::from_iter(node.child_by_field_name("name"))
        }
        _ => node.children_by_field_name("declarator", &mut node.walk()).collect(),
    },
    loops: &["for_statement", "while_statement", "do_statement", "for_range_loop"],
    functions: &["function_definition"],
    lambdas: &["lambda_expression"],
    types: &["class_specifier", "struct_specifier"],
    calls: &["call_expression"],
    bindings: &["declaration", "field_declaration", "parameter_declaration"],
    has_overloads: true,
    imports: |syntax, node| match node.kind() {
        "preproc_include" => vec![Import::unnamed(syntax.field(node, "path"))],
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
    let declared = syntax.nodes().filter(|node| {
        node.kind() != "preproc_def"
            || syntax.field(*node, "value").trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '(')
    });
    let values = HashSet::<&str>::from_iter(
        declared
            .flat_map(VOCABULARY.declared)
            .filter(|name| name.kind() == "identifier")
            .map(|name| syntax.text(name)),
    );
    // `vector<int> v(N)` declares a function only if `N` is a type.
    let has_arguments = |declarator: Node| {
        declarator
            .child_by_field_name("parameters")
            .into_iter()
            .flat_map(children)
            .any(|it| values.contains(syntax.text(it)))
    };
    let is_variable = |node: &Node| {
        let is_prototype = below(*node, |inner| {
            inner.kind() == "pointer_declarator" || inner.kind() == "reference_declarator"
        })
        .any(|inner| inner.kind() == "function_declarator" && !has_arguments(inner));
        node.kind() == "declaration"
            && !is_prototype
            && !["const", "constexpr", "extern"].iter().any(|word| has_modifier(syntax, *node, word))
    };
    below(syntax.root(), holds_declarations).filter(is_variable).collect()
}
