//! What tells that shards are parts of one job. The digests are the same on every machine.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;

use walkdir::WalkDir;

use super::prepared::PreparedProblem;
use crate::engine::plan::{Plan, Shard};
use crate::engine::pool::Engine;
use crate::model::error::{Blame, Result};
use crate::model::language::LanguageSettings;
use crate::results::document::ShardInfo;
use crate::store::digest::{Digest, key_of};
use crate::submission::starter_files;

pub fn describe_shard(
    engine: &Engine,
    shard: Shard,
    plan: &Plan,
    problems: &[PreparedProblem],
) -> Result<ShardInfo> {
    let tests = problems.iter().map(|PreparedProblem { problem, test_keys, .. }| {
        let cases =
            Vec::from_iter(problem.cases.iter().map(|case| (&case.name, case.group, case.options.hidden)));
        let limits = (problem.limits, problem.jury.limits, problem.compile_limits);
        let judging = (&problem.judging, problem.passes, problem.builtin(), &problem.rules, &problem.streams);
        let starter = Vec::from_iter(starter_files(&problem.submissions));
        (&problem.name, limits, judging, cases, format!("{:?}", problem.groups), test_keys, starter)
    });
    let solutions = problems.iter().flat_map(|prepared| &prepared.problem.solutions);
    let solutions = Vec::from_iter(solutions.map(|solution| {
        (
            &solution.name,
            &solution.student,
            &solution.expect.label,
            &solution.source,
            Vec::from_iter(solution.rivals.iter().map(|rival| &rival.source)),
        )
    }));
    let languages = BTreeMap::from_iter(
        problems
            .iter()
            .flat_map(|it| it.problem.sources().map(move |source| (&it.problem.name, source)))
            .filter_map(|(problem, source)| {
                let language = source.language()?;
                Some(((problem, &language.name), language))
            }),
    );
    let folders = BTreeSet::from_iter(
        languages.values().flat_map(|language| language.reads.iter().chain(&language.venv)),
    );
    let libraries: io::Result<Vec<_>> = folders.into_iter().map(|folder| digest_of_library(folder)).collect();
    let mut libraries = libraries.or_refuse()?;
    libraries.sort();
    let version = |language: &LanguageSettings| {
        let tool = engine.builder.tool(language.compile.first().or(language.run.first())?).ok()??;
        Some((language.name.clone(), tool.version))
    };
    let job = (env!("CARGO_PKG_VERSION"), libraries, plan.fail_fast, plan.repeats, Vec::from_iter(tests));
    Ok(ShardInfo {
        index: shard.index,
        count: shard.count,
        tests: key_of("job", &job).or_refuse()?,
        solutions: key_of("solutions", &solutions).or_refuse()?,
        toolchains: languages.values().filter_map(|language| version(language)).collect(),
        positions: (shard.index - 1..solutions.len()).step_by(shard.count).collect(),
    })
}

/// By content, without what installing writes of the machine that it was done on.
fn digest_of_library(folder: &Path) -> io::Result<String> {
    let is_environment = folder.join("pyvenv.cfg").exists();
    let top = if is_environment { folder.join("lib") } else { folder.into() };
    let is_local = |name: &OsStr| {
        ["__pycache__", ".git", "RECORD", "direct_url.json"].iter().any(|local| name == *local)
    };
    let walk =
        WalkDir::new(&top).sort_by_file_name().into_iter().filter_entry(|entry| !is_local(entry.file_name()));
    let mut digest = Digest::default();
    for file in walk.flatten().filter(|entry| entry.path().is_file()) {
        let name = file.path().strip_prefix(&top).unwrap_or(file.path());
        digest = digest.bytes(name.as_os_str().as_encoded_bytes()).stream(File::open(file.path())?)?;
    }
    Ok(digest.finish())
}
