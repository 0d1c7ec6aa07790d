//! The files that a case puts in the working folder, and those that it takes from there.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::build::Program;
use crate::checker::Data;
use crate::model::case::{CaseOptions, Streams};
use crate::model::verdict::{Ruling, Verdict};
use crate::sandbox::{Job, NotAFile, Sandbox};
use crate::text::units::Bytes;

/// Text is passed on as UTF-8 with LF. A picture or other binary file must stay as it is.
pub fn text_or_binary(path: &Path, raw: bool) -> io::Result<Data<'_>> {
    let is_binary = raw || Data::Saved(path).head(8192)?.iter().any(|&byte| byte < b'\x07');
    Ok(Data::file(path, is_binary))
}

/// Fills the working folder. Returns what is left for standard input.
pub fn stage<'a>(
    sandbox: &mut Sandbox,
    (program, job): (&Program, &Job),
    input: Data<'a>,
    options: &CaseOptions,
    named: &Streams,
) -> io::Result<Data<'a>> {
    if options.checks.is_none() && !named.are_used() {
        return program.stage_with(sandbox, job, &options.files).map(|()| input);
    }
    let raw = options.checks.as_ref().is_none_or(|checks| checks.raw);
    let given = options.files.iter().map(|file| Ok((&file.name, text_or_binary(&file.path, raw)?)));
    let files =
        given.chain(named.input.iter().map(|name| Ok((name, input)))).collect::<io::Result<Vec<_>>>()?;
    let room = files.iter().map(|file| Ok(file.1.size_at_most()? + 4096)).sum::<io::Result<u64>>()?;
    let outputs = options.checks.iter().flat_map(|checks| &checks.output_files).map(|file| &file.name);
    let outputs = Vec::from_iter(outputs.chain(&named.output));
    // What came with the program must not pass for what it wrote.
    let is_reserved = |name: &str| {
        let clashes =
            |other: &&String| Path::new(name).starts_with(other) || Path::new(other).starts_with(name);
        files.iter().map(|file| file.0).chain(outputs.iter().copied()).any(|other| clashes(&other))
    };
    let scratch = program.stage_without(sandbox, job, room, is_reserved)?;
    files.iter().try_for_each(|(name, content)| scratch.write(name, content.open()?))?;
    for folder in outputs.iter().filter_map(|name| Path::new(name).parent()) {
        scratch.make_folder(folder)?;
    }
    Ok(if named.input.is_some() { Data::Memory(&[]) } else { input })
}

/// A file that the last run left, or the ruling on its absence.
pub fn written(sandbox: &Sandbox, name: &str, limit: Bytes) -> io::Result<Result<File, Ruling>> {
    let wrong = |what: &str| Ruling::new(Verdict::Wa, format!("{name} {what}"));
    Ok(match sandbox.scratch()?.open(name)? {
        Ok(file) if file.metadata()?.len() > limit.0 => {
            Err(Ruling::new(Verdict::Ole, format!("wrote more than {limit} to {name}")))
        }
        Ok(file) => Ok(file),
        Err(NotAFile::Missing) => Err(wrong("was not written")),
        Err(NotAFile::Unreadable) => Err(wrong("was left without permission to read it")),
        Err(NotAFile::Special) => Err(wrong("is a link, a folder or a pipe, and not a regular file")),
    })
}

/// The names of the files in the working folder that were not put there.
pub fn new_files(
    sandbox: &Sandbox,
    program: &Program,
    options: &CaseOptions,
    named: &Streams,
) -> io::Result<Vec<String>> {
    let was_given = |name: &String| {
        options.files.iter().any(|file| file.name == *name)
            || named.input.as_ref() == Some(name)
            || program.has_data(name)
    };
    let is_runtimes = |name: &str| name.starts_with(['.', '_']) || name.starts_with("hsperfdata");
    let mut names = Vec::from_iter(sandbox.scratch()?.files("").into_iter().map(|file| file.0));
    names.retain(|name| !was_given(name) && !is_runtimes(name));
    names.sort();
    Ok(names)
}
