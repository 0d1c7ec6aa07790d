//! A solution made ready for the tests of one file: built with them, and staged beside them.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use crate::build::{Failure, Program};
use crate::judging::machine::{Machine, Worker};
use crate::lang;
use crate::lang::suite_driver;
use crate::model::source::SourceFile;
use crate::model::suite::Suite;
use crate::sandbox::{AUTOGRADER, Job, Level};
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
    let (builder, sandbox) = (&machine.builder, &mut worker.sandbox);
    match (program.recipe.as_deref().filter(|_| !files.is_empty()), suite_driver(suite.kind), &suite.build) {
        (Some(recipe), Some(driver), _) => {
            builder.build_with_tests(recipe, driver, (files, test_file), is_lenient, sandbox).map(Some)
        }
        (Some(recipe), None, Some(line)) => {
            builder.build_by_command(recipe, line, (files, test_file), sandbox).map(Some)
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

pub fn stage(
    worker: &mut Worker,
    suite: &Suite,
    program: &Program,
    job: &Job,
    files: &[SourceFile],
) -> io::Result<()> {
    let (level, staged) = (
        worker.sandbox.config().level,
        Vec::from_iter(files.iter().filter(|file| !is_compiled(suite, file)).cloned()),
    );
    let sizes = staged.iter().map(|file| Ok(file.path.metadata()?.len() + 4096));
    let scratch = program.stage(&mut worker.sandbox, job, sizes.sum::<io::Result<u64>>()?)?;
    staged.iter().try_for_each(|file| scratch.write(&file.name, &content(suite, file, level)?[..]))?;
    worker.opened.watch(&scratch, &staged)?;
    // A report that came with the solution is not this run's.
    let stale = suite.report.iter().flat_map(|report| scratch.files(report));
    stale.into_iter().try_for_each(|(_, path)| std::fs::remove_file(path))?;
    if suite.names_autograder {
        // Gradescope's `source` holds the tests or their folder, and a copy of the submission.
        let depth = |name: &str, parts| name.split('/').take(parts).collect::<Vec<_>>().join("/");
        let own = scratch.files("").into_iter().map(|file| depth(&file.0, 1));
        let mut linked = BTreeSet::new();
        for target in staged.iter().map(|file| depth(&file.name, 2)).chain(own) {
            let name = target.rsplit('/').next().unwrap_or_default();
            if linked.insert(name.to_owned()) {
                scratch.link(&format!("{AUTOGRADER}/source/{name}"), &format!("../../{target}"))?;
            }
        }
        scratch.link(&format!("{AUTOGRADER}/submission"), "..")?;
        scratch.make_folder(format!("{AUTOGRADER}/results").as_ref())?;
    }
    Ok(())
}
