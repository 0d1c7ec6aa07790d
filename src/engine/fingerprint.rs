//! Digests of what decides a result, for reusing it and for matching shards.

use super::attempt::Test;
use super::jury::Jury;
use crate::model::error::{Error, Result};
use crate::model::problem::{Checker, Problem};
use crate::model::source::{Source, SourceFile};
use crate::store::digest::Digest;

fn unreadable(cause: std::io::Error) -> Error {
    Error::Usage(cause.to_string())
}

fn with_files(digest: Digest, files: &[SourceFile]) -> Result<Digest> {
    let add = |digest: Digest, file: &SourceFile| {
        digest.value(&file.name).stream(crate::checker::Data::Raw(&file.path).open()?)
    };
    files.iter().try_fold(digest, add).map_err(unreadable)
}

/// By content alone, so that it is the same on every machine.
pub fn with_source(digest: Digest, source: &Source) -> Result<Digest> {
    let language = source
        .language()
        .map(|language| (&language.name, &language.compile, &language.run, language.time_factor));
    with_files(digest.value(&(language, &source.entry, &source.origin.constants)), &source.files)
}

pub fn of_test(test: &Test) -> Result<String> {
    let digest = [test.input, test.answer]
        .into_iter()
        .try_fold(Digest::of("test").value(test.options), |digest, data| digest.stream(data.open()?));
    Ok(with_files(digest.map_err(unreadable)?, &test.options.files)?.finish())
}

/// How outputs are judged.
pub fn of_checking(jury: &Jury) -> Result<String> {
    let problem = jury.problem;
    let comparison = if let Checker::Diff(comparison) = &problem.checker { Some(comparison) } else { None };
    let mut digest = Digest::of("checking").value(&(
        comparison,
        problem.passes,
        problem.helper_limits,
        problem.builtin(),
        jury.checkers.len(),
    ));
    for (program, _) in jury.checkers.iter().chain(&jury.interactor) {
        digest = with_source(digest.value(&(program.protocol, &program.args)), &program.source)?;
    }
    Ok(digest.finish())
}

/// Limits, names and scoring.
pub fn of_rules(problem: &Problem) -> String {
    let cases: Vec<_> =
        problem.cases.iter().map(|case| (&case.name, case.group, case.options.hidden)).collect();
    Digest::of("rules")
        .value(&(
            &problem.name,
            problem.limits,
            problem.compile_limits,
            cases,
            format!("{:?}", problem.groups),
        ))
        .finish()
}
