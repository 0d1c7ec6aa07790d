//! Crates from `cargo vendor`. A solution comes without its hidden files, so those that Cargo needs are made anew.

use toml::{Table, Value};

use crate::text::paths::folder_of;
use crate::toolchain::plan::BuildFile;

/// Returns whether there is a `vendor/` beside a `Cargo.lock`.
pub fn restore(files: &mut Vec<BuildFile>) -> bool {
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
