//! The working folder: what is put there before a run, and what is taken from it afterwards.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::data::{Data, Output};
use crate::sandbox::{Job, NotAFile, Sandbox, Scratch, WORK};
use crate::text::units::Bytes;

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

pub struct Staged<'a> {
    pub name: Cow<'a, str>,
    pub content: StagedContent<'a>,
    pub is_executable: bool,
}

pub enum StagedContent<'a> {
    Data(Data<'a>),
    Bytes(Vec<u8>),
    /// A file that never changes, whose copy serves again if the run leaves it as it was.
    Lasting(&'a Path),
    Folder,
    Link(String),
}

impl<'a> Staged<'a> {
    pub fn new(name: impl Into<Cow<'a, str>>, content: StagedContent<'a>) -> Self {
        Self { name: name.into(), content, is_executable: true }
    }

    pub fn file(name: impl Into<Cow<'a, str>>, data: Data<'a>) -> Self {
        Self::new(name, StagedContent::Data(data))
    }

    /// `None` for a folder or a link.
    pub fn data(&self) -> Option<Data<'_>> {
        match &self.content {
            StagedContent::Data(data) => Some(*data),
            StagedContent::Bytes(bytes) => Some(Data::Memory(bytes)),
            StagedContent::Lasting(path) => Some(Data::Raw(path)),
            _ => None,
        }
    }

    pub(super) fn is_in_the_way_of(&self, name: &str) -> bool {
        let (own, other) = (Path::new(&*self.name), Path::new(name));
        own.starts_with(other) || (other.starts_with(own) && !matches!(self.content, StagedContent::Folder))
    }
}

/// The files to take from the working folder after a run.
pub enum Collect<'a> {
    Nothing,
    /// These with their content, and any other new ones by name.
    Named(Vec<&'a str>),
    /// Those that the run wrote, changed or removed.
    Changes,
}

pub type Files = BTreeMap<String, FileState>;

pub enum FileState {
    Written(Output),
    /// The run made it, and nobody asked what it holds.
    Unread,
    Absent(NotAFile),
    /// It passes this limit, by itself or with the files before it.
    TooLarge(Bytes),
}

pub(super) fn stage(sandbox: &mut Sandbox, job: &Job, files: &[Staged]) -> io::Result<Scratch> {
    let sizes = files.iter().filter_map(Staged::data).map(|data| Ok(data.size_at_most()? + 4096));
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
            (_, StagedContent::Link(target)) => scratch.link(&file.name, target),
            _ => scratch.make_folder(Path::new(&*file.name)),
        }?;
    }
    Ok(scratch)
}

pub(super) fn collect(
    sandbox: &Sandbox,
    job: &Job,
    staged: &[Staged],
    wanted: &Collect,
) -> io::Result<Files> {
    let named = match wanted {
        Collect::Nothing => return Ok(Files::new()),
        Collect::Named(names) => Some(names),
        Collect::Changes => None,
    };
    let (scratch, limit) = (sandbox.scratch()?, job.limits.output);
    let mut given = BTreeMap::from_iter(staged.iter().filter_map(|file| Some((&*file.name, file.data()?))));
    let is_own = |name: &str| {
        let is_runtimes =
            name.contains("__pycache__/") || LEFT_BY_RUNTIMES.iter().any(|start| name.starts_with(start));
        // A toolchain below /tmp is mounted inside the working folder.
        !is_runtimes && !job.reads.iter().any(|read| Path::new(WORK).join(name).starts_with(read))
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
