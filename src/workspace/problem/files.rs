//! The files and programs that `judge.toml` names.

use std::fs;
use std::path::{Path, PathBuf};

use crate::model::error::Result;
use crate::model::language::Languages;
use crate::model::problem::{Reference, SubmissionRules};
use crate::model::source::{OwnCommands, Purpose, Source, SourceFile};
use crate::submission;
use crate::submission::{Reader, Trouble};
use crate::text::{extension, file_name};
use crate::workspace::config::schema::Config;
use crate::workspace::config::values::At;
use crate::{builtin, lang};

pub struct ConfiguredFiles<'a> {
    pub root: &'a Path,
    pub config: &'a Config,
    pub languages: &'a Languages,
}

impl ConfiguredFiles<'_> {
    pub fn reference(&self, value: &At<String>, rules: &SubmissionRules) -> Result<Reference> {
        match value.strip_prefix("builtin:") {
            Some(name) if builtin::find(name).is_some() => Ok(Reference::Builtin(name.into())),
            Some(_) => {
                let known: Vec<_> = builtin::names().map(|name| format!("builtin:{name}")).collect();
                Err(self.config.error(value, format!("the built-in references are {}", known.join(" and "))))
            }
            None => {
                let (path, mut rules) = (self.existing(value, value)?, rules.clone());
                // The reference may be what the starter was cut from, or the starter itself.
                rules.starter.clear();
                // A model answer in one file need not be a project as the students' are.
                if path.is_file()
                    && !matches!(rules.purpose, Purpose::Suite(_))
                    && !rules.provided.iter().any(|file| submission::is_makefile(&file.name))
                {
                    rules.commands = OwnCommands::default();
                }
                let reader = Reader::new("", &rules, self.languages);
                self.with_headers(
                    value,
                    if value.is_on_command_line() { reader.load_named(&path) } else { reader.load(&path) },
                )
                .map(Reference::Program)
            }
        }
    }

    pub fn existing<T>(&self, value: &At<T>, path: &str) -> Result<PathBuf> {
        let advice = if value.is_on_command_line() {
            "check the path"
        } else if path.contains('\\') {
            "write it with / between folders"
        } else {
            "paths start at the folder of judge.toml"
        };
        fs::metadata(self.root.join(path))
            .map(|_| self.root.join(path))
            .map_err(|cause| self.config.error(value, format!("{path}: {cause}; {advice}")))
    }

    /// One of the problem's own programs.
    pub fn program(&self, value: &At<String>) -> Result<Source> {
        self.with_headers(value, submission::load(&self.existing(value, value)?, self.languages))
    }

    fn with_headers(&self, value: &At<String>, loaded: Result<Source, Trouble>) -> Result<Source> {
        let path = self.root.join(&**value);
        let mut source =
            loaded.map_err(|trouble| self.config.error(value, format!("{}: {trouble}", **value)))?;
        if path.is_file()
            && source.language().is_some_and(|language| !lang::of(language).conventions.headers.is_empty())
        {
            // Such as testlib.h.
            let beside = fs::read_dir(Path::new(".").join(&path).with_file_name(""))
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path());
            let mut headers: Vec<_> =
                beside.filter(|path| ["h", "hpp"].contains(&extension(path).as_str())).collect();
            headers.sort();
            headers.retain(|path| !source.files.iter().any(|file| file.name == file_name(path)));
            source.files.extend(headers.into_iter().map(|path| SourceFile { name: file_name(&path), path }));
        }
        Ok(source)
    }
}
