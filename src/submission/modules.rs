//! A solution that unit tests call. It needs no entry point, and its files take the reference's names.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::assignment::Assignment;
use super::graph::Graphs;
use super::interpretation::{Interpretation, Rank, lay_over};
use super::loaded_file::{Author, LoadedFile};
use super::own_build::{self, below, languages_of};
use super::starts::{evident_tests, is_named_as_test};
use crate::lang::suite_driver;
use crate::model::source::{OwnBuild, SourceKind};
use crate::model::suite::SuiteTarget;
use crate::text::file_names::{common_folder, folder_of};
use crate::text::stem;

pub fn interpretations(
    assignment: &Assignment,
    files: &[LoadedFile],
    folders: &[String],
    target: &SuiteTarget,
) -> Vec<Interpretation> {
    let driver = suite_driver(target.kind);
    let tests = evident_tests(assignment, files);
    let is_needed = |&at: &usize| !tests.is_empty() && assignment.expects(files[at].name());
    let needed = Graphs::new(files).imported_from((0..files.len()).filter(is_needed));
    let is_test = |at: usize| {
        let is_of_reference = target.expected.is_empty() && is_named_as_test(assignment, &files[at]);
        !assignment.expects(files[at].name())
            && !needed.contains(&at)
            && (is_of_reference || tests.contains(&at))
    };
    let mut own = Vec::from_iter((0..files.len()).filter(|&at| !is_test(at)).map(|at| files[at].clone()));
    if !own.iter().any(LoadedFile::is_source) {
        own = files.to_vec();
    }
    if assignment.rules.commands.build.is_some() {
        return own_build::interpretations(assignment, &own, folders);
    }
    let goes_by_file_name = driver.is_none_or(|driver| driver.goes_by_file_name());
    let roots =
        if goes_by_file_name && !target.expected.is_empty() { roots(assignment, &own) } else { vec![""] };
    let from_root = |root: &str| {
        let mut files = below(&own, root);
        for expected in assignment.expected.iter().filter(|_| goes_by_file_name) {
            let mut strays = own.iter().filter(|file| file.own_name() == expected.own_name());
            if let (Some(only), None) = (strays.next(), strays.next()) {
                files.retain(|file| file.file.path != only.file.path);
                files.push(only.renamed(expected.name.clone()));
            }
        }
        // A folder of the suite's name holds the student's copy of it.
        files.retain(|file| !Path::new(file.name()).starts_with(&target.folder));
        lay_over(&mut files, &assignment.provided, "");
        interpret(assignment, files, target)
    };
    roots.into_iter().flat_map(from_root).collect()
}

/// The folders from which some file has a name of the reference's, or else that of the sources.
fn roots<'a>(assignment: &Assignment, files: &'a [LoadedFile]) -> Vec<&'a str> {
    let above = |file: &'a LoadedFile| {
        let roots = assignment.expected.iter().filter_map(|expected| {
            let plain =
                file.name().strip_suffix(&expected.name).filter(|_| !file.own_name().starts_with("__"));
            plain.or(file.name().strip_suffix(&expected.as_package()))
        });
        Vec::from_iter(roots.filter(|root| root.is_empty() || root.ends_with('/')))
    };
    let is_telling = |file: &&LoadedFile| file.author != Author::Teacher;
    let mut roots = Vec::from_iter(BTreeSet::from_iter(files.iter().filter(is_telling).flat_map(above)));
    roots.sort_by_key(|root| root.len());
    roots.truncate(16);
    if roots.is_empty() {
        roots.push(common_folder(files.iter().filter(|file| file.is_source()).map(LoadedFile::name)));
    }
    roots
}

fn interpret(assignment: &Assignment, files: Vec<LoadedFile>, target: &SuiteTarget) -> Vec<Interpretation> {
    let (driver, used) = (suite_driver(target.kind), languages_of(assignment, &files));
    let is_own = |file: &LoadedFile| file.author != Author::Teacher;
    let language = match driver {
        Some(driver) => assignment.languages.named(driver.language()),
        None => used.first(),
    };
    let lead = files.iter().position(|file| is_own(file) && file.is_source()).unwrap_or(0);
    let has_sources = |language: &&Arc<_>| files.iter().any(|file| is_own(file) && file.belongs_to(language));
    let kind = match (driver, language.filter(has_sources)) {
        (Some(_), Some(language)) => SourceKind::Code(Arc::clone(language)),
        (Some(driver), None) => {
            SourceKind::Refused(format!("this problem's tests need {} sources", driver.language()))
        }
        (None, _) => {
            let commands = assignment.rules.commands.clone();
            SourceKind::OwnBuild(OwnBuild { commands, languages: used.clone(), is_compiled: false })
        }
    };
    let by_name = driver.is_none_or(|driver| driver.goes_by_file_name());
    let sources =
        Vec::from_iter((0..files.len()).filter(|&at| language.is_some_and(|it| files[at].belongs_to(it))));
    let is_start = |&at: &usize| match &files[at] {
        _ if target.expected.is_empty() || sources.len() == 1 => true,
        file if by_name => {
            target.expected.iter().any(|name| name == file.name())
                || assignment.expected.iter().any(|it| it.as_package() == file.name())
                || !is_own(file)
        }
        file => !is_own(file) && !files[..at].iter().any(|earlier| earlier.file.path == file.file.path),
    };
    let starts = Vec::from_iter(sources.iter().copied().filter(is_start));
    let names = assignment.expected.iter().filter(|_| !by_name).flat_map(|expected| {
        let package = folder_of(&expected.name).trim_end_matches('/').replace('/', ".");
        expected.defines.iter().cloned().chain([stem(&expected.name), package])
    });
    let whole = Interpretation::new(kind, files, lead, Rank::default());
    let mut found = match language {
        Some(language) => whole.reaching(assignment, language, &starts, &Vec::from_iter(names)),
        None => vec![whole],
    };
    for one in &mut found {
        let expected = || one.reached.iter().filter(|&&at| assignment.expects(one.files[at].name()));
        let changed = expected().copied().filter(|&at| one.files[at].author == Author::Student);
        let (is_chosen, is_work) = (one.judged().any(|file| file.is_chosen), one.has_work());
        one.rank = Rank { is_chosen, fits: is_work, is_work, found: changed.clone().count(), ..one.rank };
        one.lead = changed.min().unwrap_or(one.lead);
    }
    found
}
