//! Starting what a solution's own build left.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use memchr::memmem;

use super::data::{self, DataFile};
use super::program::Program;
use super::recipe::Recipe;
use crate::lang;
use crate::submission::is_executable;
use crate::text::units::Bytes;
use crate::text::{excerpt, extension, file_name};
use crate::toolchain::plan::{BuildFile, Failure, SMALL_DATA};

/// The size limit for the project's files, which every run finds in its working folder.
const LARGEST_COPY: Bytes = Bytes::mib(256);
/// Within the program's folder, the list of the files that its build opened.
pub const OPENED: &str = ".opened";

pub fn settle(program: &mut Program, recipe: &Recipe) -> Result<(), Failure> {
    let unreadable = |cause: io::Error| Failure::Judge(format!("cannot read what the build made: {cause}"));
    let mut files = program.files().map_err(unreadable)?;
    files.retain(|(name, _)| {
        let is_object =
            ["o", "a", "gch"].contains(&extension(name).as_str()) && recipe.plan.file(name).is_none();
        !name.contains("CMakeFiles/") && !is_object && name != OPENED && !name.starts_with(data::FOLDER)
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
    program.data.retain(|data| !files.iter().any(|file| file.0 == data.staged().name));
    let is_small = size as usize + 4096 * files.len() <= SMALL_DATA;
    for (name, path) in files {
        program.data.push(match is_small {
            true => DataFile::Held(BuildFile { name, bytes: fs::read(path).map_err(unreadable)? }),
            false => DataFile::Stored(name, path),
        });
    }
    program.compiled = compiled(program, recipe).unwrap_or_default();
    Ok(())
}

/// What the build opened, less the C and C++ sources that the program's symbols show to be no part of it.
fn compiled(program: &Program, recipe: &Recipe) -> Option<BTreeSet<String>> {
    let mut opened: BTreeSet<String> =
        serde_json::from_slice(&fs::read(program.folder.join(OPENED)).ok()?).ok()?;
    let binary = program.binary().and_then(|path| fs::read(path).ok()).unwrap_or_default();
    let has_symbol =
        |name: &str| memmem::find(&binary, format!("{}\0", file_name(name.as_ref())).as_bytes()).is_some();
    let is_unit = |name: &str| lang::of_file(name).is_some_and(|it| !it.conventions.headers.is_empty());
    let makes_library = program.data.iter().any(|file| file.staged().name.contains(".so"));
    if has_symbol("crtstuff.c")
        && !makes_library
        && opened.iter().any(|name| is_unit(name) && has_symbol(name))
    {
        let code = Vec::from_iter(recipe.plan.files.iter().filter(|file| opened.contains(&file.name)));
        let is_included = |name: &str| {
            let ending = format!("{}\"", file_name(name.as_ref()));
            code.iter().any(|file| memmem::find(&file.bytes, ending.as_bytes()).is_some())
        };
        opened.retain(|name| !is_unit(name) || has_symbol(name) || is_included(name));
    }
    Some(opened)
}
