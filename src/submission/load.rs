//! Reading what lies in a workspace or a package, where a folder may as well hold several solutions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::files::{Trouble, files_and_folders_below};
use super::graph::Graphs;
use super::interpretation::{Interpretation, Rank};
use super::loaded_file::{Author, LoadedFile, is_header, tell_languages};
use super::reader::Reader;
use super::roles::source_of;
use super::starts::{callable_in, evident_tests, ranked};
use crate::lang;
use crate::model::language::Languages;
use crate::model::problem::SubmissionRules;
use crate::model::source::{Purpose, Source, SourceKind};
use crate::model::source_file::SourceFile;
use crate::syntax::outline::Start;
use crate::text::file_name;
use crate::text::file_names::{folder_of, is_called_main};

/// One of a problem's own programs: an executable, one source file, or a folder of sources.
pub fn load(path: &Path, languages: &Languages) -> Result<Source, Trouble> {
    Reader::new("", &SubmissionRules::default(), languages).load(path)
}

pub fn load_files(path: &Path, files: Vec<SourceFile>, languages: &Languages) -> Result<Source, Trouble> {
    Reader::new("", &SubmissionRules::default(), languages).load_files(path, files, &[])
}

/// The functions and classes of each of its sources.
pub fn definitions(source: &Source, languages: &Languages) -> BTreeMap<String, BTreeSet<String>> {
    let mut files = LoadedFile::load_all(source.files.clone(), languages);
    tell_languages(&mut files, languages);
    files.iter().map(|file| (file.name().into(), file.outline().names().cloned().collect())).collect()
}

/// Whether these sources use each other, as those of different students do not.
pub fn is_one_program(files: Vec<SourceFile>, languages: &Languages) -> bool {
    let rules = SubmissionRules::default();
    let (reader, mut files) = (Reader::new("", &rules, languages), LoadedFile::load_all(files, languages));
    reader.recognise(&mut files);
    files.iter().all(|file| file.language.is_some()) && reader.programs(&files).len() == 1
}

impl Reader<'_> {
    pub fn load(&self, path: &Path) -> Result<Source, Trouble> {
        let kind = path.metadata().map_err(|cause| Trouble::Unreadable(cause.to_string()))?;
        let (files, folders) = match kind.is_dir() {
            true => files_and_folders_below(path)?,
            false if kind.is_file() => {
                (vec![SourceFile { name: file_name(path), path: path.into() }], Vec::new())
            }
            false => return Err(Trouble::Nothing),
        };
        self.load_files(path, files, &folders)
    }

    fn load_files(&self, path: &Path, files: Vec<SourceFile>, folders: &[String]) -> Result<Source, Trouble> {
        let (rules, mut files) =
            (self.assignment.rules, LoadedFile::load_all(files, self.assignment.languages));
        self.recognise(&mut files);
        let has_source = files.iter().any(|file| file.language.is_some() && !is_header(file.name()));
        let has_commands = rules.commands.build.is_some() || rules.commands.run.is_some();
        if !self.holds_work(&files)
            || (path.is_dir() && !has_commands && !files.iter().any(LoadedFile::is_source))
        {
            return Err(Trouble::Nothing);
        } else if !path.is_dir() && !files[0].is_source() && files[0].is_executable() {
            // It is ready as it is, whatever builds the others.
            let plain = SubmissionRules::default();
            let source = Reader::new("", &plain, self.assignment.languages).read(&files, &[])?.source;
            return Ok(Source { path: path.into(), ..source });
        }
        let mut work = self.read(&files, folders)?;
        // In a workspace, `main-2.py` is no later download of `main.py`.
        let is_main = |source: &Source| is_called_main(&source.path.to_string_lossy());
        if let Some(main) = work.rivals.iter().position(|it| is_main(&it.source)) {
            std::mem::swap(&mut work.source, &mut work.rivals[main].source);
        }
        if is_main(&work.source) {
            work.rivals.retain(|rival| is_main(&rival.source));
        }
        let is_own_start = |entry: &String| {
            work.source.files.iter().any(|file| file.name == *entry && !work.source.origin.holds(file))
        };
        let is_project = |file: &LoadedFile| {
            file.name().starts_with("src/")
                || (file.name() != "Makefile"
                    && lang::marks(|it| it.conventions.project_files).any(|own| own == file.name()))
        };
        let ties = work.rivals.iter().map(|rival| &rival.source);
        let ties =
            Vec::from_iter([&work.source].into_iter().chain(ties).map(|it| it.path.display().to_string()));
        let programs =
            match work.source.entry.as_ref().is_some_and(is_own_start) && !files.iter().any(is_project) {
                true => self.programs(&files),
                false => Vec::new(),
            };
        let is_used_header = || match &rules.purpose {
            Purpose::Calls(functions) => {
                files.iter().flat_map(callable_in).any(|name| functions.names.contains(&name))
            }
            _ => has_commands || work.source.reading.judged().next().is_some(),
        };
        let is_one_start = work.rivals.iter().all(|rival| rival.source.entry == work.source.entry);
        match () {
            () if !has_source && !is_used_header() => Err(Trouble::Nothing),
            () if programs.len() > 1 => Err(Trouble::Several(programs)),
            () if ties.len() > 1 && is_one_start && work.source.entry.is_some() => {
                let why = format!(
                    "{} define the same things; remove the one that is not meant",
                    ties.join(" and ")
                );
                Ok(Source { path: path.into(), kind: SourceKind::InDoubt(why), ..work.source })
            }
            () if ties.len() > 1 => Err(Trouble::Several(ties)),
            () => Ok(Source { path: path.into(), ..work.source }),
        }
    }

    /// The files that could each be a solution of its own, right or wrong.
    fn programs(&self, files: &[LoadedFile]) -> Vec<String> {
        let is_called = matches!(self.assignment.rules.purpose, Purpose::Calls(_));
        let mut starts = ranked(&self.assignment, files);
        if starts.len() > 1 {
            let (graphs, tests) = (Graphs::new(files), evident_tests(&self.assignment, files));
            let imports = |at: usize| {
                graphs
                    .imported_from([at].into_iter())
                    .into_iter()
                    .any(|it| it != at && files[it].language.is_some())
            };
            starts.retain(|&(_, at)| !(tests.contains(&at) && imports(at)));
            let has_definer = is_called && starts.iter().any(|start| start.0.found > 0);
            starts.retain(|&(rank, at)| match has_definer {
                true => rank.is_top && rank.found > 0 && files[at].author == Author::Student,
                false => rank.is_top && files[at].outline().start >= Start::Idle,
            });
        }
        // A `main` outranks its neighbours, but not the programs of other folders.
        let is_main = |start: &(Rank, usize)| is_called_main(files[start.1].name());
        let outranks = |main: &&(Rank, usize)| {
            let is_below = |other: &(Rank, usize)| {
                !other.0.is_not_named_as_test
                    || files[other.1].name().starts_with(folder_of(files[main.1].name()))
            };
            is_main(main) && starts.iter().all(|other| other == *main || (!is_main(other) && is_below(other)))
        };
        let main = starts.iter().find(outranks).copied();
        main.map_or(starts, |main| vec![main]).into_iter().map(|start| files[start.1].name().into()).collect()
    }
}

/// Holds a submission to a package's rules, and adds the files that the package includes.
pub fn complete(mut source: Source, rules: &SubmissionRules) -> Source {
    let Some(language) = source.language().cloned() else { return source };
    let size: u64 =
        source.files.iter().filter_map(|file| file.path.metadata().ok()).map(|file| file.len()).sum();
    let own =
        rules.includes.iter().find(|(code, _)| code.as_ref().is_some_and(|code| language.answers_to(code)));
    if let Some((_, included)) = own.or(rules.includes.iter().find(|(code, _)| code.is_none())) {
        source.files.retain(|file| !included.iter().any(|other| other.name == file.name));
        source.files.extend(included.iter().cloned());
        source.origin = Arc::clone(&rules.origin);
        // An included driver starts the program.
        let whole = load_files(&source.path, source.files.clone(), &Languages(vec![language.clone()]));
        let entry = whole.ok().and_then(|whole| whole.entry);
        source.entry = entry.filter(|entry| included.iter().any(|file| file.name == *entry)).or(source.entry);
        restart(&mut source, included);
    }
    if let Some(allowed) =
        rules.languages.as_ref().filter(|allowed| !allowed.iter().any(|code| language.answers_to(code)))
    {
        source.kind = SourceKind::Refused(format!("this problem allows only {}", allowed.join(", ")));
    } else if let Some(limit) = rules.code_limit.filter(|limit| size > limit.0) {
        source.kind =
            SourceKind::Refused(format!("the source is larger than this problem's limit of {limit}"));
    }
    source
}

/// Reads a package's program again, once its files, language or entry point are other than those that were found.
pub fn restart(source: &mut Source, included: &[SourceFile]) {
    let Some(language) = source.language().cloned() else { return };
    let (rules, languages) = (SubmissionRules::default(), Languages(vec![language.clone()]));
    let (reader, mut files) =
        (Reader::new("", &rules, &languages), LoadedFile::load_all(source.files.clone(), &languages));
    let is_alone = files.len() == 1;
    for file in &mut files {
        file.language = (is_alone || language.has_extension_of(file.name())).then(|| language.clone());
        if included.iter().any(|other| other.path == file.file.path) {
            file.author = Author::Teacher;
        }
    }
    let is_entry = |file: &LoadedFile| {
        file.language.is_some() && (is_alone || source.entry.as_ref().is_none_or(|it| it == file.name()))
    };
    let found = files.iter().position(is_entry).map(|at| {
        Interpretation::starting_at(&reader.assignment, files.clone(), at, &language, Rank::default())
    });
    match found.as_deref().unwrap_or_default() {
        [one, ..] => {
            let read = source_of(&reader.assignment, &files, one);
            (source.entry, source.reading) = (read.entry, read.reading);
        }
        [] => source.reading.reached.clear(),
    }
}
