//! The `student_tests` key: students hand in tests, and each faulty stand-in for the reference is a case.

use std::path::Path;
use std::sync::Arc;

use globset::GlobBuilder;
use walkdir::WalkDir;

use super::files::ConfiguredFiles;
use super::suite::TIME_LIMIT;
use crate::lang::suite_driver;
use crate::model::case::{Case, CaseKind, CaseOptions, Content};
use crate::model::error::Result;
use crate::model::judging::Judging;
use crate::model::problem::Problem;
use crate::model::source::{Purpose, Source};
use crate::model::source_file::SourceFile;
use crate::model::suite::{Isolate, Suite, SuiteKind, SuiteTarget};
use crate::submission::{definitions, files_below};
use crate::text::file_names::{folder_of, without_extension};
use crate::text::{file_name, is_clutter, listed, natural_order};
use crate::workspace::config::schema::ProblemConfig;

/// Before the reference is loaded, which is built as a suite's solution is.
pub fn prepare(named: &ConfiguredFiles, settings: &ProblemConfig, problem: &mut Problem) -> Result<()> {
    let Some(config) = &settings.student_tests else { return Ok(()) };
    let others = [
        ("suite", settings.suite.is_some()),
        ("checker", settings.checker.is_some()),
        ("interactor", settings.interactor.is_some()),
        ("generator", settings.generator.is_some()),
        ("validator", settings.validator.is_some()),
        ("signature", settings.signature.is_some()),
        ("run", settings.run.is_some()),
        ("build", settings.build.is_some()),
        ("rules", settings.rules.iter().flatten().next().is_some()),
        ("env", settings.env.as_ref().is_some_and(|env| !env.is_empty())),
        ("masks", settings.masks.iter().flatten().next().is_some()),
    ];
    let fault = match (others.iter().find(|other| other.1), &settings.reference) {
        (Some((key, _)), _) => format!("`{key}` has no use with `student_tests`; remove it"),
        _ if suite_driver(config.kind).is_none() || config.kind == SuiteKind::Doctest => {
            "students' tests are of kind pytest, unittest, junit, gtest or catch2".into()
        }
        (_, None) => "`student_tests` needs `reference`, the right solution that the tests are for".into(),
        (_, Some(reference)) => {
            let files = files_of(&named.existing(reference, reference)?)
                .map_err(|why| named.config.error(reference, why))?;
            let expected = files.into_iter().map(|file| file.name).collect();
            let target = SuiteTarget {
                kind: config.kind,
                folder: "tests".into(),
                expected,
                defines: Default::default(),
            };
            (problem.submissions.purpose, problem.limits.cpu) =
                (Purpose::Suite(Arc::new(target)), TIME_LIMIT);
            return Ok(());
        }
    };
    Err(named.config.error(config, fault))
}

pub fn configure(named: &ConfiguredFiles, settings: &ProblemConfig, problem: &mut Problem) -> Result<()> {
    let (Some(config), Some(reference), Purpose::Suite(target)) =
        (&settings.student_tests, problem.reference_source().cloned(), problem.submissions.purpose.clone())
    else {
        return Ok(());
    };
    let error = |why: String| named.config.error(&config.catch, why);
    let pattern = config.catch.trim_end_matches('/');
    let top = folder_of(&pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())]);
    let (folder, pattern) = (named.root.join(top), &pattern[top.len()..]);
    let glob = GlobBuilder::new(pattern)
        .literal_separator(true)
        .build()
        .map_err(|cause| error(cause.to_string()))?;
    let (glob, depth) = (glob.compile_matcher(), pattern.split('/').count());
    let entries = WalkDir::new(&folder).min_depth(depth).max_depth(depth).into_iter().flatten();
    for entry in entries.filter(|entry| !is_clutter(&file_name(entry.path()))) {
        let (path, name) =
            (entry.path(), entry.path().strip_prefix(&folder).unwrap_or(entry.path()).to_string_lossy());
        if !glob.is_match(&*name) {
            continue;
        }
        let stand_in =
            stand_in(&reference, path).map_err(|why| error(format!("{}: {why}", path.display())))?;
        let name = if path.is_dir() { &name } else { without_extension(&name) };
        if problem.cases.iter().any(|case| case.name == name) {
            return Err(error(format!("two stand-ins are called `{name}`; rename one")));
        }
        problem.cases.push(Case {
            name: name.into(),
            input: Content::Text(String::new()),
            answer: Some(Content::Text(String::new())),
            written_at: Some(path.display().to_string()),
            group: 0,
            options: Arc::new(CaseOptions {
                kind: CaseKind::Fault(stand_in.into()),
                ..CaseOptions::default()
            }),
        });
    }
    if problem.cases.is_empty() {
        return Err(error(
            "this matches nothing; name faulty versions of the reference, as in \"bugs/*\"".into(),
        ));
    }
    problem.cases.sort_by(|a, b| natural_order(&a.name, &b.name));
    let expected = reference.files.iter().map(|file| file.name.clone()).collect();
    let defines = definitions(&reference, named.languages);
    problem.submissions.purpose =
        Purpose::Tests(Arc::new(SuiteTarget { expected, defines, ..(*target).clone() }));
    let (report, build, lister, names_autograder, files, test_files, hidden_groups, list) =
        Default::default();
    let (kind, isolate) = (config.kind, Isolate::Test);
    let suite = Suite {
        kind,
        isolate,
        report,
        build,
        lister,
        names_autograder,
        files,
        test_files,
        hidden_groups,
        list,
    };
    (problem.judging, problem.data.path) = (Judging::Suite(Box::new(suite)), folder);
    Ok(())
}

fn files_of(path: &Path) -> Result<Vec<SourceFile>, String> {
    match path.is_dir() {
        true => files_below(path).map_err(|trouble| trouble.to_string()),
        false => Ok(vec![SourceFile { name: file_name(path), path: path.into() }]),
    }
}

/// The reference, with the files at `path` in place of its own. They keep its names, so that tests cannot tell by those.
fn stand_in(reference: &Source, path: &Path) -> Result<Source, String> {
    let mut source = Source { path: path.into(), ..reference.clone() };
    let own = Vec::from_iter((0..source.files.len()).filter(|&at| !source.origin.holds(&source.files[at])));
    let names = |file: &SourceFile| [file.name.clone(), file_name(&file.path)];
    let files = files_of(path)?;
    if files.is_empty() {
        return Err("it holds no files".into());
    }
    for file in files {
        let namesake = own.iter().find(|&&at| names(&reference.files[at]).contains(&file.name));
        let Some(&at) = namesake.or(own.first().filter(|_| own.len() == 1 && !path.is_dir())) else {
            let choices = listed(own.iter().map(|&at| &reference.files[at].name));
            return Err(format!(
                "the reference has no file {}; make this a folder with any of {choices}",
                file.name
            ));
        };
        source.files[at].path = file.path;
    }
    Ok(source)
}
