//! How the files of a Python project find each other.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::GRAMMAR;
use crate::syntax::outline::{Outline, Start, owned};
use crate::syntax::tree::{Syntax, below};
use crate::text::file_names::{folder_of, folders_above, without_extension};
use crate::text::stem;
use crate::toolchain::plan::{BuildFile, BuildPlan};

/// A student's file of such a name, away from the entry point, must not hide the standard module.
const STANDARD: &str = include_str!("standard_modules.txt");

pub fn is_standard(module: &str) -> bool {
    STANDARD.split_whitespace().any(|standard| standard == module)
}

struct Import {
    /// How many dots it starts with.
    level: usize,
    /// The module's path, with `/` for dots. `from a import b` gives `a/b`, since `b` may be a module.
    path: String,
}

fn imports(syntax: &Syntax) -> Vec<Import> {
    let mut found = Vec::new();
    for line in syntax.of_kind(&["import_statement", "import_from_statement"]) {
        let from = syntax.field(line, "module_name");
        let (level, from) = (from.len() - from.trim_start_matches('.').len(), from.trim_start_matches('.'));
        let names = Vec::from_iter(
            line.children_by_field_name("name", &mut line.walk())
                .map(|name| syntax.text(name.child_by_field_name("name").unwrap_or(name))),
        );
        for name in if names.is_empty() { vec![""] } else { names } {
            found.push(Import { level, path: format!("{from}.{name}").trim_matches('.').replace('.', "/") });
        }
    }
    let loads = syntax.of_kind(&["call"]).filter(|call| {
        ["__import__", "import_module"].iter().any(|name| syntax.field(*call, "function").ends_with(name))
    });
    let names = loads
        .filter_map(|call| call.child_by_field_name("arguments")?.named_child(0))
        .filter(|name| name.kind() == "string");
    found.extend(names.map(|name| Import {
        level: 0,
        path: syntax.text(name).trim_matches(['"', '\'']).replace('.', "/"),
    }));
    found
}

/// The grammar looks past all the comments that follow each comment, and takes a lone CR for no line end.
pub fn prepared(source: &str) -> Cow<'_, str> {
    let (mut text, mut comments) = (String::with_capacity(source.len()), 0);
    for line in source.split_inclusive(['\n', '\r']) {
        let is_comment = line.trim_start().starts_with('#');
        comments = if is_comment || line.trim().is_empty() { comments + 1 } else { 0 };
        let (content, is_in_string) =
            (line.trim_end_matches(['\n', '\r']), line.contains("\"\"\"") || line.contains("'''"));
        match is_comment && comments > 32 && !is_in_string {
            true => text.extend(std::iter::repeat_n(' ', content.len())),
            false => text += content,
        }
        let is_lone_return = line.ends_with('\r') && !source[text.len() + 1..].starts_with('\n');
        text += if is_lone_return { "\n" } else { &line[content.len()..] };
    }
    text.into()
}

pub fn outline(name: &str, syntax: &Syntax) -> Outline {
    let module = without_extension(name);
    let mut outline = Outline {
        importable_as: vec![module.strip_suffix("/__init__").unwrap_or(module).into()],
        ..Outline::default()
    };
    let top = || {
        below(syntax.root(), |node| {
            !["function_definition", "class_definition", "decorator", "lambda"].contains(&node.kind())
        })
    };
    let definitions = top().filter(|node| ["function_definition", "class_definition"].contains(&node.kind()));
    let assigned = top().filter(|node| node.kind() == "assignment").map(|node| syntax.field(node, "left"));
    let assigned = assigned.filter(|name| {
        name.starts_with(char::is_uppercase) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    });
    outline.declares = owned(definitions.map(|node| syntax.field(node, "name")).chain(assigned));
    let is_broken_script =
        syntax.root().has_error() && syntax.names().any(|name| ["print", "input", "stdin"].contains(&name));
    let acts = is_broken_script || top().any(|node| ["call", "print_statement"].contains(&node.kind()));
    outline.start = match stem(name).as_str() {
        "__init__" | "setup" | "conftest" => Start::Never,
        _ if acts => Start::Acts,
        _ => Start::Idle,
    };
    for Import { level, path } in imports(syntax) {
        let top = path.split('/').next().unwrap_or_default();
        outline.foreign_modules.extend((!is_standard(top)).then(|| top.into()));
        let roots = match level {
            0 => Vec::from_iter(
                folders_above(name).flat_map(|folder| [folder.to_owned(), format!("{folder}src/")]),
            ),
            _ => Vec::from_iter(folders_above(name).nth(level - 1).map(str::to_owned)),
        };
        // Each package on the way is imported too.
        let packages = path.match_indices('/').map(|(at, _)| &path[..at]).take(16);
        outline.imports.extend(
            packages.chain([&*path]).map(|path| roots.iter().map(|root| format!("{root}{path}")).collect()),
        );
    }
    outline
}

/// Starts a package's module as one, and puts on the path the roots that its imports need.
pub fn complete(plan: &mut BuildPlan) {
    if plan.files.len() == 1 {
        return;
    }
    let imports_of =
        |file: &BuildFile| GRAMMAR.parse(&file.text()).map(|syntax| imports(&syntax)).unwrap_or_default();
    let level = plan
        .file(&plan.main)
        .map(imports_of)
        .unwrap_or_default()
        .iter()
        .map(|import| import.level)
        .max()
        .unwrap_or(0);
    let absolute = plan.source_files().flat_map(imports_of).filter(|import| import.level == 0);
    let mut wanted =
        BTreeSet::from_iter(absolute.filter_map(|import| import.path.split('/').next().map(str::to_owned)));
    wanted.retain(|name| !is_standard(name));
    let mut roots = Vec::new();
    if level > 0 {
        let packages = folders_above(&plan.main).enumerate().take_while(|(height, folder)| {
            *height < level || plan.file(&format!("{folder}__init__.py")).is_some()
        });
        let mut top = packages.last().map_or("", |package| package.1).to_owned();
        let (parent, own) = top.split_at(folder_of(top.trim_end_matches('/')).len());
        // The package may be the whole submission, or a zip.
        if own.is_empty() || own.contains('.') {
            let named = format!("{parent}submission/");
            plan.move_folder(&top, &named);
            top = named;
        }
        let root = folder_of(top.trim_end_matches('/'));
        plan.launch.run_main =
            Some(vec!["-m".into(), without_extension(&plan.main[root.len()..]).replace('/', ".")]);
        roots.push(root.to_owned());
    }
    let holds = |root: &str, name: &str| {
        plan.sources.iter().any(|file| {
            file.strip_prefix(root)
                .and_then(|rest| rest.strip_prefix(name))
                .is_some_and(|rest| rest.starts_with(['.', '/']))
        })
    };
    for (index, root) in
        folders_above(&plan.main).flat_map(|folder| [folder.to_owned(), format!("{folder}src/")]).enumerate()
    {
        let before = wanted.len();
        wanted.retain(|name| !holds(&root, name));
        // A script's own folder is on the path already.
        if wanted.len() < before && (index > 0 || level > 0) {
            roots.push(root);
        }
    }
    if !roots.is_empty() {
        plan.launch.run_env.push(format!(
            "PYTHONPATH={}",
            Vec::from_iter(roots.iter().map(|root| format!("{{dir}}/{root}"))).join(":")
        ));
    }
}

/// Python code that keeps `multiprocessing` starting its processes by forking.
pub const SELECT_FORK: &str = include_str!("fork.py");

/// Has a program that may start processes fork them, as every version before 3.14 does.
pub fn select_fork(plan: &mut BuildPlan) {
    let may_start = |file: &BuildFile| {
        ["multiprocessing", "ProcessPool"]
            .iter()
            .any(|word| memchr::memmem::find(&file.bytes, word.as_bytes()).is_some())
    };
    if plan.files.iter().chain(&plan.data).any(may_start) {
        plan.product
            .resources
            .push(BuildFile { name: ".fork/sitecustomize.py".into(), bytes: SELECT_FORK.into() });
        match plan.launch.run_env.iter_mut().find(|variable| variable.starts_with("PYTHONPATH=")) {
            Some(path) => *path += ":{dir}/.fork",
            None => plan.launch.run_env.push("PYTHONPATH={dir}/.fork".into()),
        }
    }
}
