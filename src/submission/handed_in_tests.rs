//! Reading a submission that is itself a set of tests.

use std::collections::BTreeMap;

use super::assignment::Assignment;
use super::files::Trouble;
use super::loaded_file::LoadedFile;
use crate::lang::suite_driver;
use crate::model::reading::{Claim, ClassifiedFile, Reading, Role};
use crate::model::source::{Source, SourceKind};
use crate::model::source_file::SourceFile;
use crate::model::suite::SuiteTarget;
use crate::text::extension;
use crate::text::file_name;
use crate::text::file_names::folder_of;

/// Its files are named as in the working folder, and `reached` has those that may hold tests.
pub fn read(assignment: &Assignment, target: &SuiteTarget, files: &[LoadedFile]) -> Result<Source, Trouble> {
    let driver = suite_driver(target.kind).ok_or(Trouble::Nothing)?;
    // The student's own solution would be tested in place of the reference and of every stand-in.
    let is_replaced = |file: &LoadedFile| {
        let namesake = target.expected.iter().find(|name| file_name(name.as_ref()) == file.own_name());
        let theirs = namesake.and_then(|name| target.defines.get(name)).filter(|names| !names.is_empty());
        // A helper may have the name by chance.
        let is_helper =
            theirs.is_some_and(|theirs| file.outline().names().all(|name| !theirs.contains(name)));
        namesake.is_some() && !(is_helper && file.reader().conventions.is_script)
    };
    // Its `main` would take the place of the framework's.
    let is_demonstration = |file: &LoadedFile| {
        file.reader().conventions.links_one_main
            && file.outline().names().any(|name| name == "main")
            && !["gtest", "gmock", "catch2", "catch.hpp"]
                .iter()
                .any(|framework| file.text.contains(framework))
    };
    // Each `__init__.py` looks like a copy of the next.
    let is_spare = |file: &LoadedFile| file.is_backup && file.own_name() != "__init__.py";
    let is_own =
        |file: &LoadedFile| file.claim != Claim::OtherProblem && !is_spare(file) && !is_demonstration(file);
    let usable = Vec::from_iter(files.iter().filter(|file| is_own(file) && !is_replaced(file)));
    let names = Vec::from_iter(usable.iter().map(|file| file.name()));
    let is_in_language =
        |file: &&LoadedFile| file.language.as_ref().is_some_and(|it| it.name == driver.language());
    let ways: [&dyn Fn(&&LoadedFile) -> bool; 3] =
        [&|file| file.is_chosen, &|file| driver.may_hold_tests(file.name(), &names), &is_in_language];
    let mut found = ways.iter().map(|way| Vec::from_iter(usable.iter().copied().filter(way)));
    let tests = found.find(|tests| !tests.is_empty()).ok_or(Trouble::Nothing)?;
    let mut top = folder_of(tests[0].name());
    let is_package =
        |folder: &str| files.iter().any(|it| it.name().strip_prefix(folder) == Some("__init__.py"));
    let holds_all = |folder: &str| {
        files.iter().filter(|it| it.is_source() && is_own(it)).all(|it| it.name().starts_with(folder))
    };
    while !top.is_empty() && (is_package(top) || !holds_all(top)) {
        top = folder_of(top.trim_end_matches('/'));
    }
    let placed = |file: &LoadedFile| {
        let below = file.name().strip_prefix(top).filter(|_| is_own(file))?;
        Some(format!("{}/{below}", target.folder))
    };
    let classified = |file: &LoadedFile| {
        let (role, why) = match placed(file) {
            None => (Role::PassedOver, "it is not among the tests"),
            Some(_) if is_replaced(file) => (Role::Provided, "the tests run on the course's own"),
            Some(_) if file.is_source() => (Role::Judged, "it is among the tests"),
            Some(_) => (Role::Data, "the tests may read it"),
        };
        let original = SourceFile { name: file.original_name.clone(), path: file.file.path.clone() };
        let (built_as, is_changed_source) =
            (placed(file).filter(|_| role != Role::Data), role == Role::Judged);
        ClassifiedFile { original, built_as, role, why, is_changed_source, is_chosen: file.is_chosen }
    };
    let reading = Reading {
        reached: tests.iter().filter_map(|file| placed(file)).collect(),
        files: files.iter().map(classified).collect(),
        ..Reading::default()
    };
    let mut all =
        BTreeMap::from_iter(usable.iter().filter_map(|file| Some((placed(file)?, &file.file.path))));
    // Tests open their data from the folder that they are run in, which may be the top one or their own.
    let is_data = |file: &&&LoadedFile| {
        !file.is_source() && !["ini", "toml", "cfg"].contains(&&*extension(file.name()))
    };
    for file in usable.iter().filter(is_data) {
        for name in
            [top, folder_of(tests[0].name()), ""].iter().filter_map(|from| file.name().strip_prefix(from))
        {
            if name != target.folder {
                all.entry(name.into()).or_insert(&file.file.path);
            }
        }
    }
    let placed = all.into_iter().map(|(name, path)| SourceFile { name, path: path.clone() });
    let language = assignment.languages.named(driver.language()).ok_or(Trouble::Nothing)?;
    let source = Source::new(
        tests[0].original_name.clone().into(),
        SourceKind::Code(language.clone()),
        placed.collect(),
    );
    Ok(Source { purpose: assignment.rules.purpose.clone(), reading, ..source })
}
