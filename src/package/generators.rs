//! BAPCtools' `generators.yaml`. It is not followed, only counted, so that nothing is judged on a part of its cases.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use walkdir::WalkDir;

use super::yaml::{Field, Mapping, any_size, read_yaml};
use crate::model::error::{Result, refuse};
use crate::text::{count, extension};

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    #[serde(deserialize_with = "any_size")]
    data: Value,
}

impl Mapping for File {
    fn field(&mut self, _: &str) -> Field<'_> {
        Field::Other
    }
}

/// The fewest inputs that an entry stands for.
fn inputs_in(entry: &Value) -> u64 {
    let members = |data: &Value| data.as_object().map_or(0, |members| members.values().map(inputs_in).sum());
    match entry.get("data") {
        Some(Value::Array(list)) => list.iter().map(members).sum(),
        Some(data) => members(data),
        None if entry.is_string()
            || ["generate", "copy", "in"].iter().any(|key| entry.get(key).is_some()) =>
        {
            entry["count"]
                .as_u64()
                .or(entry["count"].as_array().map(|list| list.len() as u64))
                .unwrap_or(1)
                .min(1 << 20)
        }
        None => 0,
    }
}

pub fn require_generated(root: &Path) -> Result<()> {
    let path = root.join("generators/generators.yaml");
    let file: File = read_yaml(&path, &[])?;
    for folder in ["sample", "secret"] {
        let files = WalkDir::new(root.join("data").join(folder)).follow_links(true).into_iter().flatten();
        let (named, there) =
            (inputs_in(&file.data[folder]), files.filter(|it| extension(it.path()) == "in").count());
        if named > there as u64 {
            refuse!(
                "{}: names {} in data/{folder}, which has {there}; run `bt generate` first",
                path.display(),
                count(named as usize, "case")
            );
        }
    }
    Ok(())
}
