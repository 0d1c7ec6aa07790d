//! A source that is named on the command line, with the headers and modules beside it that it reaches.

use std::path::Path;

use walkdir::WalkDir;

use super::files::Trouble;
use super::loaded_file::{LoadedFile, is_header};
use super::reader::Reader;
use crate::model::source::{Source, SourceKind};
use crate::model::source_file::SourceFile;
use crate::text::{file_name, is_clutter, stem};

const MOST_NEIGHBOURS: usize = 500;

impl Reader<'_> {
    /// Not for a class, where a file's neighbours are other students' work.
    pub fn load_named(&self, path: &Path) -> Result<Source, Trouble> {
        let (alone, languages) = (self.load(path)?, self.assignment.languages);
        if !path.is_file() || !matches!(alone.kind, SourceKind::Code(_)) {
            return Ok(alone);
        }
        let folder = Path::new(".").join(path).with_file_name("");
        let mut files =
            LoadedFile::load_all([SourceFile { name: file_name(path), path: path.into() }], languages);
        // Only what is mentioned can be reached, which spares reading a folder of other programs.
        while files.len() < MOST_NEIGHBOURS {
            let is_mentioned = |entry: &walkdir::DirEntry| {
                let (name, is_inside) =
                    (file_name(entry.path()), entry.depth() > 1 && entry.file_type().is_file());
                !is_clutter(&name) && (is_inside || files.iter().any(|file| file.mentions(&stem(&name))))
            };
            let entries = WalkDir::new(&folder)
                .min_depth(1)
                .max_depth(4)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(is_mentioned);
            let found = entries.flatten().filter(|entry| entry.path().is_file()).filter_map(|entry| {
                let name = entry.path().strip_prefix(&folder).ok()?.to_str()?.to_owned();
                let is_new = (languages.of_file(&name).is_some() || is_header(&name))
                    && !files.iter().any(|file| file.name() == name);
                is_new.then(|| SourceFile { path: path.with_file_name(&name), name })
            });
            match Vec::from_iter(found.take(MOST_NEIGHBOURS)) {
                found if found.is_empty() => break,
                found => files.extend(LoadedFile::load_all(found, languages)),
            }
        }
        if files.len() == 1 {
            return Ok(alone);
        }
        self.recognise(&mut files);
        files[0].is_chosen = true;
        let mut source = self.read(&files, &[])?.source;
        if source.reading.judged().count() < 2 || !source.reading.judged().any(|file| file.is_chosen) {
            return Ok(alone);
        }
        source
            .reading
            .files
            .retain(|file| file.built_as.is_some() || file.role == crate::model::reading::Role::Provided);
        let is_kept = |file: &SourceFile| {
            source.reading.files.iter().any(|read| read.original.path == file.path)
                || file.name.ends_with("__init__.py")
        };
        let files = source.files.iter().filter(|file| is_kept(file)).cloned().collect();
        Ok(Source { path: path.into(), files, ..source })
    }
}
