//! Java for rules: its constructs, and class files as the witness, since they name each callee.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use crate::lang::class_file::{Class, Signature, class, references};
use crate::rules::facts::{Call, Facts, Imported, NameUse, Sureness, Whose};
use crate::rules::inquiry::{FileOf, Witness};
use crate::rules::syntax::vocabulary::{Import, Vocabulary, has_modifier};
use crate::syntax::tree::{Syntax, children};
use crate::toolchain::plan::BuildFile;

pub struct ClassFiles;

fn path_of(class: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(class).split(['/', '$']).map(String::from).collect()
}

impl Witness for ClassFiles {
    fn answers_in(&self) -> &'static str {
        "class"
    }

    fn amend(&self, answers: &[BuildFile], file_of: FileOf, facts: &mut Facts) -> Option<()> {
        let (mut classes, mut used) = (Vec::new(), Vec::new());
        for answer in answers {
            let class = class(&answer.bytes)?;
            if let Some(file) = file_of(&String::from_utf8_lossy(class.source_file)) {
                used.extend(references(&answer.bytes)?.classes.into_iter().map(|name| (file, name)));
                classes.push((class, file));
            }
        }
        classes.first()?;
        let hierarchy = Hierarchy::of(classes.iter().map(|found| &found.0));
        let bodies = classes.iter().flat_map(|(class, file)| {
            class.methods.iter().filter(|it| it.has_code).map(move |it| (*file, it))
        });
        // A bridge method stands at its class's line, and leads to its namesake.
        let starts = Vec::from_iter(bodies.map(|(file, it)| {
            it.first_line
                .filter(|_| {
                    !it.calls.iter().any(|call| {
                        call.signature.0 == it.signature.0
                            && call.signature != it.signature
                            && Some(call.line) == it.first_line
                    })
                })
                .map(|line| (file, line))
        }));
        let handles = classes.iter().flat_map(|found| &found.0.methods).flat_map(|method| &method.calls);
        let handles =
            handles.filter(|call| call.is_handle).filter_map(|it| hierarchy.resolved(it.class, it.signature));
        let lambdas = Vec::from_iter(handles.take(64));
        let (mut calls, mut names) = (Vec::new(), Vec::new());
        for (class, file, method) in
            classes.iter().flat_map(|(class, file)| class.methods.iter().map(move |it| (class, *file, it)))
        {
            let Some(&from) = hierarchy.numbers.get(&(class.name, method.signature)) else { continue };
            // Whether anything prints the first object is not known, and an IDE writes such a `toString` unasked.
            calls.extend(method.printed.iter().filter_map(|&(class, line)| {
                let to = hierarchy.resolved(class, (b"toString", b"()Ljava/lang/String;"))?;
                Some(Call { from, to, place: Some((file, line)), sureness: Sureness::Possible })
            }));
            for call in &method.calls {
                let (place, declared) = ((file, call.line), hierarchy.above(call.class));
                let resolved = hierarchy.resolved(call.class, call.signature);
                calls.extend(resolved.map(|to| Call {
                    from,
                    to,
                    place: Some(place),
                    sureness: Sureness::Certain,
                }));
                // The class files do not say which lambda or object a functional interface holds.
                let is_functional = call.class.starts_with(b"java/util/function/")
                    || call.class == b"java/lang/Runnable"
                    || hierarchy
                        .classes
                        .get(call.class)
                        .is_some_and(|it| it.methods.iter().filter(|it| !it.has_code).count() == 1);
                if is_functional && call.is_virtual && resolved.is_none() {
                    let makers = classes.iter().filter(|found| found.0.supers.contains(&call.class));
                    let objects = makers.filter_map(|found| hierarchy.resolved(found.0.name, call.signature));
                    let targets = lambdas.iter().copied().chain(objects);
                    calls.extend(targets.map(|to| Call {
                        from,
                        to,
                        place: Some(place),
                        sureness: Sureness::Possible,
                    }));
                }
                // Through a library's type it is as a rule the library's, as in a class that wraps a list.
                for below in
                    hierarchy.below.get(call.class).into_iter().flatten().filter(|_| call.is_virtual).take(64)
                {
                    calls.extend(hierarchy.resolved(below, call.signature).map(|to| Call {
                        from,
                        to,
                        place: Some(place),
                        sureness: Sureness::Likely,
                    }));
                }
                let declares = |name: &&[u8]| {
                    hierarchy
                        .classes
                        .get(name)
                        .is_some_and(|it| it.methods.iter().any(|it| it.signature == call.signature))
                };
                let whose = if declared.iter().any(declares) { Whose::Own } else { Whose::Foreign };
                let path = [path_of(call.class), path_of(call.signature.0)].concat();
                let is_exact = !(call.is_virtual && hierarchy.below.contains_key(call.class));
                let defined_at = resolved.filter(|_| is_exact).and_then(|at| starts[at]);
                // An `ArrayList`'s method is a `List`'s.
                let family = ["List", "Map", "Set", "Queue", "Deque"]
                    .into_iter()
                    .find(|it| call.class.starts_with(b"java/util/") && call.class.ends_with(it.as_bytes()));
                let paths = family
                    .map(|it| [vec![it.into()], path_of(call.signature.0)].concat())
                    .into_iter()
                    .chain([path]);
                names.extend(paths.map(|path| NameUse {
                    path,
                    place,
                    whose,
                    has_receiver: true,
                    defined_at,
                }));
            }
        }
        // A class behind a wildcard, or written in full, is imported where its name stands.
        let mut foreign = HashMap::new();
        for (file, name) in used.into_iter().filter(|found| !hierarchy.classes.contains_key(found.1)) {
            let path = path_of(name);
            foreign.insert((file, path.last()?.clone()), path);
        }
        let imported =
            HashSet::<_>::from_iter(facts.imports.iter().map(|import| (import.place.0, import.path.clone())));
        for name in &facts.names {
            for path in name.path.iter().filter_map(|part| foreign.get(&(name.place.0, part.clone()))) {
                if path.len() == 3 && path[..2] == ["java", "lang"] {
                    names.push(NameUse { path: path.clone(), whose: Whose::Foreign, ..name.clone() });
                } else if !imported.contains(&(name.place.0, path.clone())) {
                    facts.imports.push(Imported {
                        path: path.clone(),
                        place: name.place,
                        is_own: false,
                        used_at: Vec::new(),
                    });
                }
            }
        }
        let own = Vec::from_iter(hierarchy.classes.keys().take(1000).map(|name| path_of(name)));
        for import in &mut facts.imports {
            let is_wildcard = import.path.last().is_some_and(|last| last.starts_with(char::is_lowercase))
                && !import.path.iter().any(|it| it.starts_with(char::is_uppercase));
            import.is_own =
                own.iter().any(|own| import.path.starts_with(own) || own.starts_with(&import.path));
            import.path.extend(is_wildcard.then(|| "*".into()));
        }
        facts.calls = calls;
        facts.resolve_names(names);
        Some(())
    }
}

/// The solution's own classes.
struct Hierarchy<'a> {
    classes: HashMap<&'a [u8], &'a Class<'a>>,
    below: HashMap<&'a [u8], Vec<&'a [u8]>>,
    /// A number for each method that has a body.
    numbers: HashMap<(&'a [u8], Signature<'a>), usize>,
}

impl<'a> Hierarchy<'a> {
    fn of(classes: impl Iterator<Item = &'a Class<'a>> + Clone) -> Self {
        let bodies = classes.clone().flat_map(|class| {
            class.methods.iter().filter(|it| it.has_code).map(|it| (class.name, it.signature))
        });
        let mut whole = Self {
            classes: classes.clone().map(|class| (class.name, class)).collect(),
            below: HashMap::new(),
            numbers: bodies.zip(0..).collect(),
        };
        for class in classes {
            for above in
                whole.above(class.name).into_iter().skip(1).filter(|name| whole.classes.contains_key(name))
            {
                whole.below.entry(above).or_default().push(class.name);
            }
        }
        whole
    }

    /// A class and its supertypes, the nearest first.
    fn above(&self, name: &'a [u8]) -> Vec<&'a [u8]> {
        let mut all = vec![name];
        for at in 0..64 {
            let Some(&next) = all.get(at) else { break };
            all.extend(self.classes.get(next).into_iter().flat_map(|class| &class.supers));
        }
        all
    }

    fn resolved(&self, class: &'a [u8], signature: Signature<'a>) -> Option<usize> {
        self.above(class).into_iter().find_map(|class| self.numbers.get(&(class, signature)).copied())
    }
}

fn class_around(method: Node) -> Node {
    method.parent().and_then(|body| body.parent()).unwrap_or(method)
}

/// Whether a method could be called through a type that its class extends or implements.
fn is_in_subclass(syntax: &Syntax, method: Node) -> bool {
    let class = class_around(method);
    let has_super = class.kind() != "class_declaration"
        || ["superclass", "interfaces"].iter().any(|it| class.child_by_field_name(it).is_some());
    let is_public = has_modifier(syntax, method, "public") || has_modifier(syntax, method, "protected");
    has_super && is_public && !has_modifier(syntax, method, "static")
}

fn may_override(syntax: &Syntax, method: Node) -> bool {
    let is_annotated = children(method).first().is_some_and(|first| syntax.text(*first).contains("Override"));
    is_in_subclass(syntax, method)
        && !is_annotated
        && class_around(method).kind() != "object_creation_expression"
}

pub const VOCABULARY: Vocabulary = Vocabulary {
    keywords: "for while do if else switch break continue return lambda class import new try static",
    is_called_unseen: |syntax, node| {
        (is_in_subclass(syntax, node) && !may_override(syntax, node))
            || ["toString", "equals", "hashCode"].contains(&syntax.field(node, "name"))
    },
    may_override,
    lambdas: &["lambda_expression"],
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
