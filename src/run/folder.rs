//! Filling the working folder before a run, and reading it afterwards.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::data::{Data, Output};
use super::execution::Execution;
use super::files::{Collect, FileState, Files, StagedContent};
use crate::sandbox::{Job, NotAFile, Sandbox, Scratch, Snapshot, WORK};
use crate::text::spelled_out;

/// The working folder is also the home folder, where runtimes and their libraries keep these.
const LEFT_BY_RUNTIMES: [&str; 14] = [
    ".ipython/",
    "hsperfdata_",
    ".java/",
    ".java_pid",
    ".dotnet/",
    ".mono/",
    ".cache/go-build/",
    ".config/go/",
    ".cache/fontconfig/",
    ".cache/matplotlib/",
    ".config/matplotlib/",
    ".python_history",
    ".node_repl_history",
    ".sqlite_history",
];

/// The regular files that a run starts with. Of two with one name, the later counts.
fn given<'a>(execution: &'a Execution) -> impl Iterator<Item = (Cow<'a, str>, Data<'a>)> {
    let inherited = execution.inherits.into_iter().flat_map(Snapshot::files);
    let inherited = inherited
        .map(|(name, bytes)| (spelled_out(name.as_os_str().as_encoded_bytes()).into(), Data::Memory(bytes)));
    inherited.chain(execution.files.iter().filter_map(|file| Some(((&*file.name).into(), file.data()?))))
}

/// A toolchain below /tmp is mounted inside the working folder.
fn is_mounted(name: &Path, job: &Job) -> bool {
    job.reads.iter().any(|read| Path::new(WORK).join(name).starts_with(read))
}

pub(super) fn snapshot(sandbox: &Sandbox, execution: &Execution) -> io::Result<Snapshot> {
    let is_instruments =
        |name: &Path| execution.instrument.is_some_and(|it| it.leaves(&name.to_string_lossy()));
    Snapshot::take(&sandbox.scratch()?, |name| !is_mounted(name, &execution.job) && !is_instruments(name))
}

pub(super) fn stage(sandbox: &mut Sandbox, job: &Job, execution: &Execution) -> io::Result<Scratch> {
    let files = &execution.files;
    let sizes = given(execution).map(|file| file.1).map(|data| Ok(data.size_at_most()? + 4096));
    let lasting = files.iter().filter_map(|file| match file.content {
        StagedContent::Lasting(path) => Some((&*file.name, path)),
        _ => None,
    });
    let scratch = sandbox.stage(job, sizes.sum::<io::Result<u64>>()?, &lasting.collect())?;
    for file in files {
        match (file.data(), &file.content) {
            (_, StagedContent::Lasting(_)) => Ok(()),
            (Some(data), _) => {
                scratch.write(&file.name, data.open()?, if file.is_executable { 0o777 } else { 0o666 })
            }
            (_, StagedContent::Link(target)) => scratch.link(&file.name, &sandbox.way_to(job, target)?),
            _ => scratch.make_folder(Path::new(&*file.name)),
        }?;
    }
    execution.inherits.iter().try_for_each(|folder| folder.restore(&scratch))?;
    Ok(scratch)
}

pub(super) fn collect(sandbox: &Sandbox, execution: &Execution) -> io::Result<Files> {
    let job = &execution.job;
    let named = match &execution.collects {
        Collect::Nothing => return Ok(Files::new()),
        Collect::Named(names) => Some(names),
        Collect::Changes => None,
    };
    let (scratch, limit) = (sandbox.scratch()?, job.limits.output);
    let mut given = BTreeMap::from_iter(given(execution));
    let is_own = |name: &str| {
        let is_runtimes =
            name.contains("__pycache__/") || LEFT_BY_RUNTIMES.iter().any(|start| name.starts_with(start));
        !is_runtimes && !is_mounted(name.as_ref(), job)
    };
    let present = BTreeMap::from_iter(scratch.files("").into_iter().filter(|file| is_own(&file.0)));
    let read = |name: &Path, most: u64| {
        io::Result::Ok(match scratch.open(name)? {
            Ok(file) if file.metadata()?.len() > most => FileState::TooLarge(limit),
            Ok(file) => FileState::Written(Output::read(sandbox.disguised(file))?),
            Err(why) => FileState::Absent(why),
        })
    };
    if let Some(names) = named {
        let others = present.into_keys().filter(|name| !given.contains_key(&**name));
        let named = names.iter().map(|name| Ok((name.to_string(), read(name.as_ref(), limit.0)?)));
        return others.map(|name| Ok((name, FileState::Unread))).chain(named).collect();
    }
    let (mut changes, mut room) = (Files::new(), limit.0);
    for (name, path) in present {
        let before = given.remove(&*name).map(|data| data.head(u64::MAX)).transpose()?;
        let mut state = read(&path, room.max(before.as_ref().map_or(0, Vec::len) as u64))?;
        if let FileState::Written(content) = &state {
            let content = content.bytes()?;
            match room.checked_sub(content.len() as u64) {
                _ if before.as_deref() == Some(&content) => continue,
                Some(left) => room = left,
                None => state = FileState::TooLarge(limit),
            }
        }
        changes.insert(name, state);
    }
    let removed = given.into_keys().filter(|name| is_own(name));
    changes.extend(removed.map(|name| (name.into(), FileState::Absent(NotAFile::Missing))));
    Ok(changes)
}
