//! Starting what a solution's own build left.

use std::path::Path;
use std::{fs, io};

use super::program::Program;
use super::recipe::Recipe;
use crate::submission::is_executable;
use crate::text::units::Bytes;
use crate::text::{excerpt, extension};
use crate::toolchain::plan::{BuildFile, Failure};

/// The size limit for the project's files, which every run finds in its working folder.
const LARGEST_COPY: Bytes = Bytes::mib(64);

pub fn settle(program: &mut Program, recipe: &Recipe) -> Result<(), Failure> {
    let unreadable = |cause: io::Error| Failure::Judge(format!("cannot read what the build made: {cause}"));
    let mut files = program.files().map_err(unreadable)?;
    files.retain(|(name, _)| {
        !name.contains("CMakeFiles/") && !["o", "a", "gch"].contains(&extension(name).as_str())
    });
    // Of a folder such as Cargo's `target/`, only the programs matter, and they are not in `release/deps/`.
    let caches =
        Vec::from_iter(files.iter().filter_map(|file| Some(file.0.strip_suffix("CACHEDIR.TAG")?.to_owned())));
    files.retain(|(name, path)| {
        let below =
            caches.iter().filter_map(|cache| name.strip_prefix(cache)).min_by_key(|below| below.len());
        below.is_none_or(|below| below.matches('/').count() < 2 && is_executable(path))
            || program.run.iter().any(|word| word.ends_with(name))
    });
    let is_new = |name: &str| !recipe.plan.files.iter().any(|file| file.name == name);
    let made = Vec::from_iter(
        files.iter().filter(|(name, path)| is_new(name) && is_executable(path)).map(|file| file.0.as_str()),
    );
    let listed =
        if made.is_empty() { "no program".into() } else { excerpt(made.join(", ").as_bytes(), 200, 1) };
    if program.run.is_empty() {
        let is_native = recipe.language.run.first().is_none_or(|word| word == "{exe}");
        match made[..] {
            [only] => program.run.push(format!("{{dir}}/{only}")),
            [] if is_native => {
                return Err(Failure::Compile("the build ended well, but made no program".into()));
            }
            [] => {
                return Err(Failure::Judge(
                    "the build made no executable; set the problem's `run` to say what to start".into(),
                ));
            }
            _ => {
                return Err(Failure::Unsupported(format!(
                    "the build made {listed}; set the problem's `run` to say what to start"
                )));
            }
        }
    }
    if let Some(name) = program.run[0].strip_prefix("{dir}/").map(str::to_owned) {
        if !files.iter().any(|file| file.0 == name) {
            return Err(Failure::Compile(format!(
                "the program must be called `{name}`, and the build made {listed}"
            )));
        }
        files.retain(|file| file.0 != name);
    }
    let size: u64 = files.iter().filter_map(|file| file.1.metadata().ok()).map(|file| file.len()).sum();
    if size > LARGEST_COPY.0 {
        return Err(Failure::Compile(format!(
            "the build left {} beside the program, and the limit is {LARGEST_COPY}",
            Bytes(size)
        )));
    }
    // The build may have put a file in a folder's place.
    let is_free = |folder: &&String| !files.iter().any(|file| Path::new(folder).starts_with(&file.0));
    program.folders = recipe.plan.folders.iter().filter(is_free).cloned().collect();
    for (name, path) in files {
        program.data.push(BuildFile { name, bytes: fs::read(path).map_err(unreadable)? });
    }
    Ok(())
}
