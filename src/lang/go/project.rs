//! How the files of a Go package, and the packages of a module, belong together.

use super::GRAMMAR;
use crate::syntax::outline::{Outline, Start, owned};
use crate::syntax::tree::{Syntax, below};
use crate::text::file_names::folder_of;
use crate::text::{decode, extension, file_name};
use crate::toolchain::plan::{BuildPlan, Oldest};

pub fn outline(name: &str, syntax: &Syntax) -> Outline {
    let (mut outline, folder) = (Outline::default(), folder_of(name));
    let is_main =
        syntax.of_kind(&["package_identifier"]).next().is_some_and(|package| syntax.text(package) == "main");
    let imports =
        syntax.of_kind(&["import_spec"]).map(|line| syntax.field(line, "path").trim_matches(['"', '`']));
    outline.uses = imports.map(|path| format!("package {}", file_name(path.as_ref()))).collect();
    if name.ends_with("_test.go") {
        return Outline::default();
    } else if !is_main {
        outline.provides.insert(format!("package {}", file_name(folder.as_ref())));
        return outline;
    }
    for item in below(syntax.root(), |node| !["block", "func_literal", "struct_type"].contains(&node.kind()))
    {
        let names = Vec::from_iter(
            item.children_by_field_name("name", &mut item.walk()).map(|name| syntax.text(name)),
        );
        match (item.kind(), &names[..]) {
            ("function_declaration", ["init"]) => outline.is_always_needed = true,
            ("method_declaration", _) => {
                let receiver = item
                    .child_by_field_name("receiver")
                    .into_iter()
                    .flat_map(|receiver| below(receiver, |_| true));
                let class = receiver
                    .filter(|node| node.kind() == "type_identifier")
                    .map(|node| syntax.text(node))
                    .next()
                    .unwrap_or_default();
                outline.provides.insert(format!("{folder}{class}"));
                outline.defines.extend(names.iter().map(|name| format!("{folder}{class}.{name}")));
            }
            ("function_declaration" | "type_spec" | "type_alias" | "var_spec" | "const_spec", _) => {
                outline.start = if names == ["main"] { Start::Always } else { outline.start };
                outline
                    .defines
                    .extend(names.iter().filter(|name| **name != "_").map(|name| format!("{folder}{name}")));
            }
            _ => {}
        }
    }
    outline.provides.extend(outline.defines.clone());
    outline.uses.extend(owned(syntax.names()).into_iter().map(|name| format!("{folder}{name}")));
    outline
}

pub fn complete(plan: &mut BuildPlan) {
    plan.sources.retain(|name| folder_of(name) == folder_of(&plan.main));
    let manifest =
        plan.above_main("go.mod").map(|file| (folder_of(&file.name).to_owned(), decode(&file.bytes)));
    let setting = |key: &str| {
        manifest
            .as_ref()?
            .1
            .lines()
            .find_map(|line| line.trim().strip_prefix(key)?.split_whitespace().next())
            .map(|value| value.trim_matches('"'))
    };
    let module = setting("module ");
    let mut imports = Vec::new();
    for file in
        plan.files.iter().filter(|file| extension(&file.name) == "go" && !file.name.ends_with("_test.go"))
    {
        let text = file.text();
        let Some(syntax) = GRAMMAR.parse(&text) else { continue };
        imports.extend(
            syntax
                .of_kind(&["import_spec"])
                .map(|line| syntax.field(line, "path").trim_matches(['"', '`']).to_owned()),
        );
    }
    // Only the standard library's paths start with no host.
    let is_foreign = |path: &&String| {
        path.split('/').next().is_some_and(|host| host.trim_matches('.').contains('.'))
            && module.is_none_or(|module| !path.starts_with(module))
    };
    if let Some(path) = imports.iter().find(is_foreign) {
        plan.needs_from_the_network(path);
    }
    let (Some((top, _)), Some(module)) = (&manifest, module) else { return };
    // A patch level or a toolchain line is refused by an older Go, and means nothing to the program.
    let version = setting("go ")
        .map(|version| format!("go {}\n", Vec::from_iter(version.split('.').take(2)).join(".")))
        .unwrap_or_default();
    // Before 1.21, Go would try anyway, and give a loop's variable its older meaning.
    plan.launch.oldest = setting("go ").and_then(|version| Oldest::new("go", version, "this go.mod"));
    plan.files.retain(|file| file.name.starts_with(top));
    plan.move_folder(top, "");
    plan.files
        .iter_mut()
        .filter(|file| file.name == "go.mod")
        .for_each(|file| file.bytes = format!("module {module}\n{version}").into());
    // Go ignores a module at the top of TMPDIR.
    plan.launch.compile_env =
        ["GO111MODULE=on", "GOPROXY=off", "GOFLAGS=-mod=mod", "TMPDIR=/nonexistent", "GOTMPDIR=."]
            .map(String::from)
            .into();
}
