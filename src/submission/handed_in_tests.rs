//! Reading a submission that is itself a set of tests.

use super::assignment::Assignment;
use super::files::Trouble;
use super::loaded_file::LoadedFile;
use crate::lang::suite_driver;
use crate::model::reading::{Claim, ClassifiedFile, Reading, Role};
use crate::model::source::{Source, SourceKind};
use crate::model::source_file::SourceFile;
use crate::model::suite::SuiteTarget;
use crate::text::file_name;
use crate::text::file_names::folder_of;

/// Its files are named as in the working folder, and `reached` has those that may hold tests.
pub fn read(assignment: &Assignment, target: &SuiteTarget, files: &[LoadedFile]) -> Result<Source, Trouble> {
    let driver = suite_driver(target.kind).ok_or(Trouble::Nothing)?;
    // The student's own solution would be tested in place of the reference and of every stand-in.
    let is_replaced =
        |file: &LoadedFile| target.expected.iter().any(|name| file_name(name.as_ref()) == file.own_name());
    let is_usable =
        |file: &&LoadedFile| file.claim != Claim::OtherProblem && !file.is_backup && !is_replaced(file);
    let usable = Vec::from_iter(files.iter().filter(is_usable));
    let names = Vec::from_iter(usable.iter().map(|file| file.name()));
    let is_in_language =
        |file: &&LoadedFile| file.language.as_ref().is_some_and(|it| it.name == driver.language());
    let ways: [&dyn Fn(&&LoadedFile) -> bool; 3] =
        [&|file| file.is_chosen, &|file| driver.may_hold_tests(file.name(), &names), &is_in_language];
    let mut found = ways.iter().map(|way| Vec::from_iter(usable.iter().copied().filter(way)));
    let tests = found.find(|tests| !tests.is_empty()).ok_or(Trouble::Nothing)?;
    let mut top = folder_of(tests[0].name());
    while !tests.iter().all(|file| file.name().starts_with(top)) {
        top = folder_of(top.trim_end_matches('/'));
    }
    let placed = |file: &LoadedFile| {
        let below = file.name().strip_prefix(top).filter(|_| is_usable(&file))?;
        Some(format!("{}/{below}", target.folder))
    };
    let classified = |file: &LoadedFile| {
        let (role, why) = match placed(file) {
            _ if is_replaced(file) => (Role::PassedOver, "the tests run on the course's own"),
            None => (Role::PassedOver, "it is not among the tests"),
            Some(_) if file.is_source() => (Role::Judged, "it is among the tests"),
            Some(_) => (Role::Data, "the tests may read it"),
        };
        let original = SourceFile { name: file.original_name.clone(), path: file.file.path.clone() };
        let built_as = placed(file).filter(|_| role == Role::Judged);
        ClassifiedFile {
            original,
            built_as,
            role,
            why,
            is_changed_source: role == Role::Judged,
            is_chosen: file.is_chosen,
        }
    };
    let reading = Reading {
        reached: tests.iter().filter_map(|file| placed(file)).collect(),
        files: files.iter().map(classified).collect(),
        ..Reading::default()
    };
    let placed = files
        .iter()
        .filter_map(|file| Some(SourceFile { name: placed(file)?, path: file.file.path.clone() }));
    let language = assignment.languages.named(driver.language()).ok_or(Trouble::Nothing)?;
    let source = Source::new(
        tests[0].original_name.clone().into(),
        SourceKind::Code(language.clone()),
        placed.collect(),
    );
    Ok(Source { purpose: assignment.rules.purpose.clone(), reading, ..source })
}
