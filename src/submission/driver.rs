//! A program that a provided file starts.

use super::assignment::Assignment;
use super::graph::Graph;
use super::interpretation::{Interpretation, Rank, lay_over};
use super::loaded_file::{Author, LoadedFile};
use super::starts::evident_tests;
use crate::syntax::outline::Start;
use crate::text::file_names::{common_folder, folder_of, is_called_main};
use crate::text::stem;

/// The folders of a submission in which a driver is tried.
const MOST_PLACES: usize = 16;

/// The interpretations that start at a provided driver. Empty where the assignment provides none.
pub fn interpretations(assignment: &Assignment, own: &[LoadedFile]) -> Vec<Interpretation> {
    let provided = assignment.provided_for(own);
    if !provided.iter().any(|file| file.language.is_some() && file.outline().start >= Start::Acts) {
        return Vec::new();
    }
    let own = &as_imported(&provided, own);
    let tests = evident_tests(assignment, own);
    let work = (0..own.len()).filter(|&at| own[at].is_changed_source() && !tests.contains(&at));
    let work = Vec::from_iter(work.map(|at| own[at].name()));
    let mut places = vec![common_folder(work.iter().copied())];
    for folder in work.iter().map(|name| folder_of(name)) {
        places.extend((!places.contains(&folder) && places.len() < MOST_PLACES).then_some(folder));
    }
    let mut found = Vec::new();
    for place in places {
        let mut files = own.to_vec();
        lay_over(&mut files, provided.iter().copied(), place);
        for given in &provided {
            // The last is the one that was laid here, if any was.
            let copies = (0..files.len()).filter(|&at| files[at].file.path == given.file.path);
            let at = copies.max_by_key(|&at| files[at].name().strip_prefix(place) == Some(given.name()));
            if let Some((at, language)) =
                at.zip(given.language.as_ref()).filter(|found| is_driver(&files, found.0))
            {
                found.extend(Interpretation::starting_at(
                    assignment,
                    files.clone(),
                    at,
                    language,
                    Rank::default(),
                ));
            }
        }
    }
    for one in &mut found {
        let (is_chosen, is_work) = (one.judged().any(|file| file.is_chosen), one.has_work());
        one.rank = Rank { is_chosen, fits: is_work, is_work, ..one.rank };
    }
    found
}

/// Where a provided script says `from hw import total` and there is no `hw`, the one file that has `total` is it.
fn as_imported(provided: &[&LoadedFile], own: &[LoadedFile]) -> Vec<LoadedFile> {
    let mut files = own.to_vec();
    for script in provided {
        for (module, names) in
            script.text.lines().filter_map(|line| line.strip_prefix("from ")?.split_once(" import "))
        {
            let mut parts =
                files.iter().chain(provided.iter().copied()).flat_map(|it| it.name().split(['/', '.']));
            if !script.outline().foreign_modules.iter().any(|it| it == module) || parts.any(|it| it == module)
            {
                continue;
            }
            let has_all = |file: &&mut LoadedFile| {
                let is_declared = |name: &str| {
                    file.outline().names().any(|it| Some(it.as_str()) == name.split_whitespace().next())
                };
                file.is_changed_source() && !file.is_backup && names.split(',').all(is_declared)
            };
            if let [only] = &mut Vec::from_iter(files.iter_mut().filter(has_all))[..] {
                **only = only.renamed(format!("{}{module}.py", folder_of(only.name())));
            }
        }
    }
    files
}

/// A library may have a `main` for trying it out. A driver needs something that the student writes.
fn is_driver(files: &[LoadedFile], at: usize) -> bool {
    let (file, outline) = (&files[at], files[at].outline());
    let Some(language) = file.language.as_ref().filter(|_| outline.start >= Start::Acts) else {
        return false;
    };
    let graph = Graph::new(files, language);
    let sources = || (0..files.len()).filter(|&other| files[other].belongs_to(language) && other != at);
    let is_used_by = |author: Author| {
        let mut users = sources().filter(|&other| files[other].author == author);
        users.any(|other| graph.needed_by(other).any(|needed| files[needed].file.path == file.file.path))
    };
    let own = || sources().filter(|&other| files[other].author != Author::Teacher).map(|other| &files[other]);
    let conventions = &file.reader().conventions;
    // Without a grammar any word passes for an import, though a script has to spell out a file's name.
    let has_true_imports =
        file.reader().grammar.is_some() || !(conventions.is_script || conventions.is_auxiliary);
    let reaches_own = has_true_imports
        && graph.reach(&[at], &[]).files.iter().any(|&other| files[other].author != Author::Teacher);
    let names_own = own().any(|own| {
        let name = stem(own.name());
        let quoted = [format!("\"{name}\""), format!("'{name}'"), format!("/{name}\""), format!("/{name}'")];
        file.mentions(&own.own_name()) || quoted.iter().any(|it| file.text.contains(it))
    });
    let offers_something = outline
        .declares
        .iter()
        .any(|name| name.contains(char::is_lowercase) && file.text.matches(name.as_str()).nth(1).is_none());
    let is_there =
        |module: &String| sources().any(|other| files[other].name().split(['/', '.']).any(|it| it == module));
    let lacks_something = outline.start == Start::Always
        || names_own
        || !(offers_something || outline.foreign_modules.iter().all(is_there));
    is_called_main(file.name())
        || !is_used_by(Author::Teacher)
            && (reaches_own
                || !own().any(|own| own.outline().start >= Start::Acts)
                || (lacks_something && !is_used_by(Author::Student) && !is_used_by(Author::Starter)))
}
