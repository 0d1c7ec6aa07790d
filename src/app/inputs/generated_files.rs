//! Writing generated cases, and never over somebody's work.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::call::CallAnswer;
use crate::model::error::{Blame, Result, refuse};
use crate::model::judging::Judging;
use crate::model::problem::Problem;
use crate::run::{Data, as_plain_text};
use crate::store::atomic;
use crate::store::digest::Digest;
use crate::text::read_text;

/// What `judge gen` has made, kept beside the cases so that it travels with them.
#[derive(Serialize, Deserialize)]
struct GeneratedFiles {
    schema: u32,
    files: BTreeMap<PathBuf, String>,
}

/// Each file's path and content.
pub type Files = Vec<(PathBuf, Vec<u8>)>;

const GENERATED_FILES: &str = ".generated.json";

/// Without line-end conversions, which git may make.
fn digest(data: Data) -> std::io::Result<String> {
    Ok(Digest::default().stream(as_plain_text(data.open()?))?.finish())
}

/// Writes all the files, or none if one would replace somebody's work.
pub fn store(root: &Path, files: Files) -> Result<Vec<String>> {
    let path = root.join(GENERATED_FILES);
    let mut generated = match path.exists() {
        true => serde_json::from_str(&read_text(&path).or_bad_file(&path)?).or_bad_file(&path)?,
        false => GeneratedFiles { schema: 1, files: BTreeMap::new() },
    };
    if generated.schema != 1 {
        refuse!("{} was written by a newer judge; upgrade this one", path.display());
    }
    let mut stale = Vec::new();
    for (name, bytes) in &files {
        let (new, answer) =
            (digest(Data::Memory(bytes)).or_judge("hashing")?, name.with_file_name("expected.txt"));
        let present = |name: &Path| {
            root.join(name)
                .symlink_metadata()
                .is_ok()
                .then(|| digest(Data::Raw(&root.join(name))).unwrap_or_default())
        };
        if present(name).is_none_or(|old| old != new) {
            // An answer to the old input would be wrong for the new one.
            for replaced in [name, &answer] {
                match present(replaced) {
                    Some(old) if generated.files.get(replaced) != Some(&old) => {
                        refuse!(
                            "{} was not made by `judge gen`, or has been edited; move it, or choose another --group or --seed",
                            root.join(replaced).display()
                        );
                    }
                    Some(_) if replaced != name => stale.push(root.join(replaced)),
                    _ => {}
                }
            }
        }
    }
    stale.iter().try_for_each(|path| std::fs::remove_file(path).or_cannot_write(path))?;
    let written = files.iter().try_for_each(|(name, bytes)| {
        atomic::write(&root.join(name), bytes)?;
        generated.files.insert(name.clone(), digest(Data::Memory(bytes)).or_judge("hashing")?);
        Ok(())
    });
    atomic::write_with(&path, |out| Ok(serde_json::to_writer_pretty(out, &generated)?)).and(written)?;
    Ok(files.iter().map(|file| root.join(&file.0).to_string_lossy().into_owned()).collect())
}

pub fn case_files(problem: &Problem, folder: &Path, input: Vec<u8>, answer: Option<Vec<u8>>) -> Files {
    if !matches!(problem.judging, Judging::Calls(_)) {
        let answer = answer.map(|answer| (folder.join("expected.txt"), answer));
        return [(folder.join("input.txt"), input)].into_iter().chain(answer).collect();
    }
    let line = |(key, text): (&str, String)| format!("{key} = {}\n", toml::Value::from(text));
    let call = ("call", String::from_utf8_lossy(&input).trim_end().into());
    let expected = answer.and_then(|answer| String::from_utf8_lossy(&answer).parse::<CallAnswer>().ok());
    let lines = String::from_iter([call].into_iter().chain(expected.unwrap_or_default().keys()).map(line));
    vec![(folder.join("cases.toml"), format!("[[case]]\n{lines}").into())]
}
