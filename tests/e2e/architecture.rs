//! The rules of `docs/internals/architecture.md`, held against the sources.

use std::collections::{BTreeMap, BTreeSet};

use crate::harness::repository;

type Module = Vec<String>;

/// Each module of the table, with its row.
fn rows() -> BTreeMap<String, u32> {
    let page = std::fs::read_to_string(repository().join("docs/internals/architecture.md")).unwrap();
    let row = |line: &str| {
        let cells: Vec<&str> = line.split('|').collect();
        let number: u32 = cells.get(1)?.trim().parse().ok()?;
        Some(Vec::from_iter(
            cells[2].split('`').skip(1).step_by(2).map(|name| (name.replace('/', ""), number)),
        ))
    };
    page.lines().filter_map(row).flatten().collect()
}

/// Each source file's text by its module's path, with `mod.rs` as `mod`.
fn sources() -> BTreeMap<Module, String> {
    let top = repository().join("src");
    let files = walkdir::WalkDir::new(&top).min_depth(2).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&top).unwrap().with_extension("");
        (
            name.iter().map(|part| part.to_str().unwrap().into()).collect(),
            std::fs::read_to_string(path).unwrap(),
        )
    };
    files
        .filter(|path| {
            path.extension().is_some_and(|end| end == "rs") && !path.to_str().unwrap().contains("/sample/")
        })
        .map(read)
        .collect()
}

/// The paths that start with `crate::` or `super::`, from the top, with `{a, b}` spread out.
fn mentioned(module: &Module, text: &str) -> BTreeSet<Module> {
    let mut paths = BTreeSet::new();
    for (start, base) in [("crate::", &module[..0]), ("super::", &module[..module.len() - 1])] {
        for rest in text.split(start).skip(1) {
            let length = rest.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap_or(rest.len());
            let listed = rest[length..].strip_prefix('{').map_or("", |list| list.split('}').next().unwrap());
            for last in listed.split(',') {
                let path = format!("{}{}", &rest[..length], last.trim());
                paths.insert(base.iter().cloned().chain(path.split("::").map(String::from)).collect());
            }
        }
    }
    paths
}

#[test]
fn a_module_imports_only_from_rows_below_its_own() {
    let (rows, mut seen) = (rows(), 0);
    for (module, text) in sources() {
        let row =
            |name: &String| rows.get(name).unwrap_or_else(|| panic!("{name}, in {module:?}, has no row"));
        for path in mentioned(&module, &text).iter().filter(|path| path[0] != module[0]) {
            assert!(row(&path[0]) < row(&module[0]), "{} imports {}", module.join("/"), path.join("::"));
            seen += 1;
        }
    }
    assert!(seen > 500, "only {seen} imports were recognised");
}

#[test]
fn the_files_of_a_folder_form_no_cycle() {
    let sources = sources();
    let imports = |(module, text): (&Module, &String)| {
        let paths = mentioned(module, text.split("#[cfg(test)]\nmod tests").next().unwrap());
        let files =
            sources.keys().filter(|file| *file != module && paths.iter().any(|path| path.starts_with(file)));
        (module.join("/"), files.map(|file| file.join("/")).collect())
    };
    let mut left: BTreeMap<String, Vec<String>> = sources.iter().map(imports).collect();
    // A file that imports none of the rest, or that none of them imports, is on no cycle.
    while let Some(free) = left.iter().find(|(file, imports)| {
        !imports.iter().any(|other| left.contains_key(other))
            || !left.values().any(|others| others.contains(file))
    }) {
        left.remove(&free.0.clone());
    }
    assert!(left.is_empty(), "these import each other: {:?}", left.keys());
}

#[test]
fn uses_know_no_flags_terminal_or_current_folder() {
    for (module, text) in sources().iter().filter(|source| source.0[0] == "app") {
        let found = ["clap", "println!", "stdout()", "stderr()", "stdin()", "current_dir", "env::var"]
            .into_iter()
            .find(|word| text.contains(word));
        assert_eq!(found, None, "{module:?}");
    }
}
