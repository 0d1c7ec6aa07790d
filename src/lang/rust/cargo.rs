//! Building a Cargo project's program with rustc alone, or with Cargo where it brings crates of its own.

use std::collections::HashSet;

use toml::{Table, Value};

use super::GRAMMAR;
use crate::syntax::outline::owned;
use crate::text::file_names::{folder_of, joined};
use crate::text::{decode, stem};
use crate::toolchain::plan::{BuildFile, BuildPlan};

pub fn follow_manifest(plan: &mut BuildPlan) {
    let Some(file) = plan.above_main("Cargo.toml").filter(|_| !plan.compile.is_empty()) else { return };
    let (top, manifest) = (
        folder_of(&file.name).to_owned(),
        toml::from_str::<toml::Table>(&decode(&file.bytes)).unwrap_or_default(),
    );
    let text = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
    // With none, Cargo takes 2015, which a hand-written manifest seldom means.
    let edition =
        text("package", "edition").filter(|edition| edition.len() == 4 && edition.parse::<u16>().is_ok());
    if let (Some(edition), Some(at)) = (edition, plan.compile.iter().position(|word| word == "--edition")) {
        plan.compile.splice(at + 1..(at + 2).min(plan.compile.len()), [edition.to_owned()]);
    }
    let mut used = HashSet::new();
    for file in plan.source_files() {
        used.extend(GRAMMAR.parse(&file.text()).map(|syntax| owned(syntax.names())).unwrap_or_default());
    }
    let dependencies = manifest
        .get("dependencies")
        .and_then(toml::Value::as_table)
        .into_iter()
        .flat_map(|table| table.keys());
    let needed = Vec::from_iter(dependencies.filter(|name| used.contains(&name.replace('-', "_"))));
    let is_local = |name: &str| {
        ["path", "workspace"].iter().any(|key| manifest["dependencies"][name].get(key).is_some())
    };
    let is_vendored = !needed.is_empty() && restore_vendored(&mut plan.files);
    match needed.iter().find(|name| !is_vendored && !is_local(name)) {
        Some(dependency) => plan.needs_from_the_network(dependency),
        None if !needed.is_empty() => return build_with_cargo(plan, &top, &manifest),
        None => {}
    }
    let library =
        joined(&top, text("lib", "path").unwrap_or("src/lib.rs")).filter(|path| plan.file(path).is_some());
    let name = text("lib", "name")
        .or(text("package", "name"))
        .map(|name| name.replace('-', "_"))
        .filter(|name| used.contains(name));
    if let (Some(library), Some(name)) = (library, name) {
        let built = format!("lib{name}.rlib");
        let own = |(before, word): (&String, &String)| match (before.as_str(), word.as_str()) {
            ("--crate-name", _) => name.clone(),
            (_, "{exe}") => built.clone(),
            (_, "{main}") => format!("./{library}"),
            _ => word.clone(),
        };
        plan.launch.first_step = plan
            .compile
            .iter()
            .zip(&plan.compile[1..])
            .map(own)
            .chain(["--crate-type=rlib".into()])
            .collect();
        plan.compile.extend(["--extern".into(), format!("{name}={built}")]);
    }
}

/// `cargo install` leaves the program and nothing else.
fn build_with_cargo(plan: &mut BuildPlan, top: &str, manifest: &toml::Table) {
    let main = plan.main.strip_prefix(top).unwrap_or(&plan.main);
    let mut listed = manifest.get("bin").and_then(toml::Value::as_array).into_iter().flatten();
    let listed =
        listed.find(|bin| bin.get("path").and_then(toml::Value::as_str).unwrap_or("src/main.rs") == main);
    let name_in = |table: Option<&toml::Value>| Some(table?.get("name")?.as_str()?.to_owned());
    let by_place = main.strip_prefix("src/bin/").map(|own| stem(own.trim_end_matches("/main.rs")));
    let name = name_in(listed).or(by_place).or(name_in(manifest.get("package"))).unwrap_or_default();
    let fixed =
        "cargo install --quiet --offline --locked --no-track --root {dir}".split(' ').map(String::from);
    plan.compile = fixed.chain([format!("--path=./{top}"), format!("--bin={name}")]).collect();
    plan.run.iter_mut().for_each(|word| *word = word.replace("{exe}", &format!("{{dir}}/bin/{name}")));
}

/// Returns whether there is a `vendor/` beside a `Cargo.lock`.
pub fn restore_vendored(files: &mut Vec<BuildFile>) -> bool {
    let locks = files.iter().filter(|file| file.name.rsplit('/').next() == Some("Cargo.lock"));
    let Some(lock) = locks.min_by_key(|file| file.name.len()) else { return false };
    let (vendor, lock) = (format!("{}vendor/", folder_of(&lock.name)), table_of(lock));
    let checksum = |manifest: &BuildFile| {
        let (manifest, mut locked) = (table_of(manifest), lock.get("package")?.as_array()?.iter());
        let package = manifest.get("package")?;
        let is_it = |one: &&Value| ["name", "version"].iter().all(|key| one.get(key) == package.get(key));
        Some(locked.find(is_it)?.get("checksum")?.as_str()?.to_owned())
    };
    let is_manifest = |file: &&BuildFile| {
        file.name
            .strip_prefix(&vendor)
            .and_then(|rest| rest.split_once('/'))
            .is_some_and(|it| it.1 == "Cargo.toml")
    };
    let mut made = Vec::from_iter(files.iter().filter(is_manifest).map(|manifest| BuildFile {
        name: format!("{}.cargo-checksum.json", folder_of(&manifest.name)),
        bytes: serde_json::json!({"files": {}, "package": checksum(manifest)}).to_string().into(),
    }));
    if made.is_empty() {
        return false;
    }
    let config =
        format!("source.crates-io.replace-with = 'own'\nsource.own.directory = {}\n", Value::from(vendor));
    made.push(BuildFile { name: ".cargo/config.toml".into(), bytes: config.into() });
    files.extend(made);
    true
}

fn table_of(file: &BuildFile) -> Table {
    toml::from_str(&file.text()).unwrap_or_default()
}
