//! A solution that unit tests call. It needs no entry point, and its files keep their names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::assemble::code_files;
use super::files::Trouble;
use super::own_build::{common_folder, from_root, is_makefile, languages_of, without_products};
use super::provided::lay_over;
use crate::lang::suite_driver;
use crate::model::language::Languages;
use crate::model::problem::SubmissionRules;
use crate::model::source::{OwnBuild, Source, SourceFile, SourceKind};
use crate::model::unit_test::SuiteTarget;
use crate::text::{extension, file_name};

pub fn arrange_for_suite(
    path: &Path,
    mut files: Vec<SourceFile>,
    rules: &SubmissionRules,
    languages: &Languages,
    target: &SuiteTarget,
) -> Result<Source, Trouble> {
    let driver = suite_driver(target.kind);
    let is_expected = |file: &SourceFile| {
        target.expected.iter().any(|name| file_name(name.as_ref()) == file_name(file.name.as_ref()))
    };
    let is_own_test =
        |file: &SourceFile| !is_expected(file) && driver.is_some_and(|driver| driver.may_hold_tests(file));
    if code_files(&files, languages).iter().any(|found| !is_own_test(found.1)) {
        // A module such as `contest.py` only looks like a test.
        let is_used = |file: &SourceFile| driver.is_some_and(|driver| !driver.compiles(&file.name));
        let has_expected = files.iter().any(is_expected);
        files.retain(|file| !is_own_test(file) || (has_expected && is_used(file)));
    }
    if rules.commands.build.is_some() {
        files = from_root(files, rules, languages)?;
    } else if !target.expected.is_empty() {
        let root = root_of(&files, target, languages);
        files.retain_mut(|file| match Path::new(&file.name).strip_prefix(&root) {
            Ok(below) => {
                file.name = below.to_string_lossy().into_owned();
                true
            }
            Err(_) => driver.is_some_and(|driver| !driver.goes_by_file_name()),
        });
    }
    files = without_products(files, &rules.commands);
    // A folder of the suite's name holds the student's copy of it.
    files.retain(|file| !Path::new(&file.name).starts_with(&target.folder));
    if driver.is_none_or(|driver| driver.goes_by_file_name()) {
        name_lone_source(&mut files, rules, target, languages);
    } else {
        // Its folder does not tell where a source belongs, so a copy may lie anywhere.
        let own_name = |file: &SourceFile| file_name(file.name.as_ref());
        files.retain(|file| !rules.provided.iter().any(|given| own_name(given) == own_name(file)));
    }
    let kind = match driver {
        Some(driver) => {
            let language = languages.named(driver.language()).ok_or(Trouble::Nothing)?;
            match files.iter().any(|file| language.has_extension_of(&file.name)) {
                true => SourceKind::Code(Arc::clone(language)),
                false => SourceKind::Refused(format!("this problem's tests need {} sources", language.name)),
            }
        }
        None => SourceKind::OwnBuild(OwnBuild {
            commands: rules.commands.clone(),
            languages: languages_of(&files, &rules.provided, languages),
            is_compiled: false,
        }),
    };
    if rules.provided.iter().any(|file| is_makefile(&file.name) && !file.name.contains('/')) {
        files.retain(|file| file.name.contains('/') || !is_makefile(&file.name));
    }
    lay_over(&mut files, &rules.provided, Path::new(""));
    let (origin, purpose) = (Arc::default(), rules.purpose.clone());
    Ok(Source { path: path.into(), kind, files, entry: None, origin, purpose })
}

/// The folder from which the most files have the reference's names, or else that of the sources.
fn root_of(files: &[SourceFile], target: &SuiteTarget, languages: &Languages) -> PathBuf {
    let above = |file: &'_ SourceFile| {
        let roots = target.expected.iter().filter_map(|name| file.name.strip_suffix(name.as_str()));
        Vec::from_iter(roots.filter(|root| root.is_empty() || root.ends_with('/')).map(str::to_owned))
    };
    let mut roots = Vec::from_iter(files.iter().flat_map(above));
    roots.sort();
    let likeliest = roots
        .chunk_by(|a, b| a == b)
        .min_by_key(|same| (std::cmp::Reverse(same.len()), same[0].matches('/').count()));
    likeliest.map_or_else(
        || common_folder(code_files(files, languages).into_iter().map(|found| found.1)),
        |same| same[0].clone().into(),
    )
}

/// Where the tests need one source and there is one, it is that one whatever it is called.
fn name_lone_source(
    files: &mut [SourceFile],
    rules: &SubmissionRules,
    target: &SuiteTarget,
    languages: &Languages,
) {
    let is_own_code = |name: &str| {
        languages.of_file(name).is_some() && !rules.provided.iter().any(|given| given.name == name)
    };
    let expected = Vec::from_iter(target.expected.iter().filter(|name| is_own_code(name)));
    let mut own = Vec::from_iter(files.iter_mut().filter(|file| is_own_code(&file.name)));
    if let ([name], [file]) = (&expected[..], &mut own[..])
        && extension(name) == extension(&file.name)
    {
        file.name = name.to_string();
    }
}
