//! Which of a submission's files its build gets, and which its runs find in their working folder.

use std::collections::HashSet;
use std::path::Path;

use super::assignment::Assignment;
use super::interpretation::{Interpretation, Surroundings};
use super::loaded_file::{Author, LoadedFile};
use crate::lang;
use crate::model::reading::{Claim, LARGEST_DATA};
use crate::model::source::{OwnCommands, Purpose, SourceKind};
use crate::text::file_names::folders_above;
use crate::text::{extension, stem};

const COMPILED: &str = "o obj a so dylib exe gch pch class pyc lo la gcda gcno";

/// Indexes into an interpretation's files.
#[derive(Default)]
pub struct Placement {
    pub built: Vec<usize>,
    pub in_working_folder: Vec<usize>,
    pub too_large: Vec<usize>,
}

/// What an earlier build left would be judged in place of the sources, or names files of the student's machine.
pub fn tell_products(files: &mut [LoadedFile], commands: &OwnCommands) {
    let stems =
        HashSet::<String>::from_iter(files.iter().filter(|it| it.is_source()).map(|it| stem(it.name())));
    let jars = commands.run.iter().filter(|_| commands.build.is_some()).flat_map(|run| run.windows(2));
    let jar = jars.filter(|pair| pair[0] == "-jar").map(|pair| pair[1].trim_start_matches("./")).next();
    for file in files.iter_mut().filter(|file| file.author != Author::Teacher) {
        let (kind, own) = (extension(file.name()), file.own_name());
        let is_compiled = COMPILED.split(' ').any(|it| it == kind)
            && stems.contains(own.split(['.', '$']).next().unwrap_or_default())
            && (kind != "obj" || file.text.contains('\0'));
        let lists_dependencies = ["d", "dep", "deps", "po"].contains(&kind.as_str())
            && file.text.split_once(':').is_some_and(|(target, _)| target.contains(".o"));
        let is_cmakes = ["CMakeCache.txt", "cmake_install.cmake"].contains(&own.as_str())
            || file.text.starts_with("# CMAKE generated file");
        let is_jar = jar.is_some_and(|jar| Path::new(file.name()).ends_with(jar));
        file.is_product = file.is_binary() || is_compiled || lists_dependencies || is_cmakes || is_jar;
    }
}

/// Students keep `if exists("input.txt")` in their code, and a copy of a sample beside it.
pub fn may_stand_in_for_input(name: &str) -> bool {
    let (own, kind) = (stem(name).to_lowercase(), extension(name));
    kind == "in" || (["in", "input", "stdin"].contains(&own.as_str()) && ["txt", ""].contains(&kind.as_str()))
}

/// The folders that no file would make, at their paths from each folder that the program may be started in.
pub fn empty_folders(entry: &str, files: &[LoadedFile], folders: &[String]) -> Vec<String> {
    const MOST: usize = 64;
    let kept = files.iter().filter(|file| !file.is_product);
    let filled = HashSet::<&str>::from_iter(
        kept.flat_map(|file| folders_above(file.name())).map(|it| it.trim_end_matches('/')),
    );
    let empty =
        folders.iter().map(|folder| folder.trim_end_matches('/')).filter(|folder| !filled.contains(folder));
    let placed =
        empty.flat_map(|folder| folders_above(entry).filter_map(move |top| folder.strip_prefix(top)));
    let is_free =
        |folder: &&str| !files.iter().any(|file| folder.split('/').next() == Some(&file.own_name()));
    placed.take(MOST).filter(is_free).map(String::from).collect()
}

pub fn place(assignment: &Assignment, one: &Interpretation) -> Placement {
    let is_project = matches!(&one.kind, SourceKind::OwnBuild(own) if !own.is_compiled);
    let (language, is_program) = (one.kind.language(), matches!(assignment.rules.purpose, Purpose::Program));
    let conventions = &language.map_or(lang::unknown(), |it| lang::of(it)).conventions;
    let is_code = |file: &LoadedFile| language.is_some_and(|it| file.belongs_to(it));
    let is_needed = |at: usize| {
        let file = &one.files[at];
        one.reached.contains(&at) || file.author == Author::Teacher || (file.is_chosen && !file.is_set_aside)
    };
    let is_given = |file: &LoadedFile| {
        let stands_in = is_program && may_stand_in_for_input(file.name());
        match one.surroundings {
            _ if file.is_set_aside => false,
            Surroundings::Prebuilt if file.is_product => is_named_library(assignment, one, file),
            _ if file.is_product => false,
            Surroundings::Whole => true,
            Surroundings::Bare if is_project => !stands_in && file.claim != Claim::OtherProblem,
            Surroundings::Bare => {
                is_code(file) || conventions.project_files.contains(&file.own_name().as_str())
            }
            // A build may make a file from one such as `config.h.in`.
            _ => is_project || !stands_in,
        }
    };
    let mut all =
        Vec::from_iter((0..one.files.len()).filter(|&at| is_needed(at) || is_given(&one.files[at])));
    all.sort_by_key(|&at| one.files[at].size);
    let (mut placement, mut room) = (Placement::default(), LARGEST_DATA.0);
    for at in all {
        let file = &one.files[at];
        if !is_code(file) && file.author != Author::Teacher && !one.reached.contains(&at) {
            let Some(left) = room.checked_sub(file.size) else {
                placement.too_large.push(at);
                continue;
            };
            room = left;
        }
        let is_loaded = conventions.loads_from_working_folder || one.surroundings == Surroundings::Whole;
        placement.built.push(at);
        placement
            .in_working_folder
            .extend((!is_code(file) || (is_loaded && Some(at) != one.entry)).then_some(at));
    }
    placement.built.sort_unstable();
    placement.in_working_folder.sort_unstable();
    placement
}

/// Whether a binary is one that the work links or starts, and not the program that an earlier build made of it.
fn is_named_library(assignment: &Assignment, one: &Interpretation, file: &LoadedFile) -> bool {
    let (own, commands) = (file.own_name(), &assignment.rules.commands);
    let flag = stem(&own).strip_prefix("lib").map(|name| format!("-l{name}"));
    let names_it = |it: &LoadedFile| it.mentions(&own) || flag.iter().any(|flag| it.mentions(flag));
    file.is_binary()
        && !commands.words().any(|word| Path::new(word).ends_with(&own))
        && !one.files.iter().any(|it| it.is_source() && stem(it.name()) == stem(&own))
        && one.files.iter().filter(|it| !it.is_product).any(names_it)
}
