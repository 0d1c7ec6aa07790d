//! A solution made ready for the tests of one file: built with them, and staged beside them.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::build::{Failure, Program};
use crate::judging::machine::{Machine, Worker};
use crate::lang::{self, suite_driver};
use crate::model::source::SourceFile;
use crate::model::suite::Suite;
use crate::run::{Execution, Staged, StagedContent};
use crate::sandbox::{AUTOGRADER, Level};
use crate::toolchain::plan::BuildFile;

/// `None` where the tests need no build.
pub fn build(
    machine: &Machine,
    worker: &mut Worker,
    suite: &Suite,
    program: &Program,
    (files, test_file): (&[SourceFile], &str),
    is_lenient: bool,
) -> Result<Option<Arc<Program>>, Failure> {
    let level = machine.sandbox.level;
    let read = |file: &SourceFile| match content(suite, file, level) {
        Ok(bytes) => Ok(BuildFile { name: file.name.clone(), bytes }),
        Err(cause) => Err(Failure::Judge(format!("{}: {cause}", file.path.display()))),
    };
    let compiled = files.iter().filter(|file| suite.build.is_some() || is_compiled(suite, file));
    let files = compiled.map(read).collect::<Result<Vec<_>, _>>()?;
    let (builder, executor) = (&machine.builder, &mut worker.executor);
    match (program.recipe.as_deref().filter(|_| !files.is_empty()), suite_driver(suite.kind), &suite.build) {
        (Some(recipe), Some(driver), _) => {
            builder.build_with_tests(recipe, driver, (files, test_file), is_lenient, executor).map(Some)
        }
        (Some(recipe), None, Some(line)) => {
            builder.build_by_command(recipe, line, (files, test_file), executor).map(Some)
        }
        _ => Ok(None),
    }
}

fn is_compiled(suite: &Suite, file: &SourceFile) -> bool {
    suite_driver(suite.kind).is_some_and(|driver| driver.compiles(&file.name))
}

/// Without mounts, `/autograder` cannot be made to lead to the working folder, so a source is told where that is.
fn content(suite: &Suite, file: &SourceFile, level: Level) -> io::Result<Vec<u8>> {
    let is_changed =
        suite.names_autograder && level != Level::Namespaces && lang::of_file(&file.name).is_some();
    let bytes = std::fs::read(&file.path)?;
    Ok(match str::from_utf8(&bytes).ok().filter(|_| is_changed) {
        Some(text) => text.replace("/autograder", &format!("/proc/self/cwd/{AUTOGRADER}")).into(),
        None => bytes,
    })
}

/// Lays the suite's files over the solution's, but for those that were built with it.
pub fn add_files<'a>(
    execution: &mut Execution<'a>,
    suite: &Suite,
    files: &'a [SourceFile],
    level: Level,
) -> io::Result<()> {
    let files = Vec::from_iter(files.iter().filter(|file| !is_compiled(suite, file)));
    let staged = files
        .iter()
        .map(|file| Ok(Staged::new(&file.name, StagedContent::Bytes(content(suite, file, level)?))));
    execution.lay_over(staged.collect::<io::Result<_>>()?);
    // A report that came with the solution is not this run's.
    let is_stale =
        |file: &Staged| suite.report.iter().any(|report| Path::new(&*file.name).starts_with(report));
    execution.files.retain(|file| file.data().is_none() || !is_stale(file));
    if suite.names_autograder {
        // Gradescope's `source` holds the tests or their folder, and a copy of the submission.
        let depth = |name: &str, parts| name.split('/').take(parts).collect::<Vec<_>>().join("/");
        let own = Vec::from_iter(
            execution.files.iter().filter(|file| file.data().is_some()).map(|file| depth(&file.name, 1)),
        );
        let link = |name: &str, target: String| {
            Staged::new(format!("{AUTOGRADER}/{name}"), StagedContent::Link(target))
        };
        let mut linked = BTreeSet::new();
        for target in files.iter().map(|file| depth(&file.name, 2)).chain(own) {
            let name = target.rsplit('/').next().unwrap_or_default();
            if linked.insert(name.to_owned()) {
                execution.files.push(link(&format!("source/{name}"), format!("../../{target}")));
            }
        }
        execution.files.push(link("submission", "..".into()));
        execution.files.push(Staged::new(format!("{AUTOGRADER}/results"), StagedContent::Folder));
    }
    Ok(())
}
