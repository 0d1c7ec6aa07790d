//! The files and programs that `judge.toml` names.

use std::fs;
use std::path::{Path, PathBuf};

use crate::model::error::Result;
use crate::model::language::Languages;
use crate::model::problem::{Problem, Reference, Solution, SubmissionRules};
use crate::model::source::{OwnCommands, Purpose, Source, SourceKind};
use crate::model::source_file::SourceFile;
use crate::submission::{self, Reader, Trouble};
use crate::text::{extension, file_name, paths_in, suggestion};
use crate::workspace::cases::corpus::working_name;
use crate::workspace::config::schema::{Config, ProblemConfig};
use crate::workspace::config::values::{At, Words};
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
                    (value, value),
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
        self.program_in(value, value)
    }

    /// The same for a path that is only a part of `value`.
    pub fn program_in(&self, value: &At<String>, path: &str) -> Result<Source> {
        self.with_headers((value, path), submission::load(&self.existing(value, path)?, self.languages))
    }

    fn with_headers(
        &self,
        (value, name): (&At<String>, &str),
        loaded: Result<Source, Trouble>,
    ) -> Result<Source> {
        let path = self.root.join(name);
        let mut source = loaded.map_err(|trouble| self.config.error(value, format!("{name}: {trouble}")))?;
        if path.is_file()
            && source.language().is_some_and(|language| !lang::of(language).conventions.headers.is_empty())
        {
            // Such as testlib.h.
            let beside = paths_in(Path::new(".").join(&path).with_file_name(""));
            let mut headers: Vec<_> =
                beside.filter(|path| ["h", "hpp"].contains(&extension(path).as_str())).collect();
            headers.sort();
            headers.retain(|path| !source.files.iter().any(|file| file.name == file_name(path)));
            source.files.extend(headers.into_iter().map(|path| SourceFile { name: file_name(&path), path }));
        }
        Ok(source)
    }
}

pub const PREFIX: &str = "command:";

pub fn add_solutions(named: &ConfiguredFiles, settings: &ProblemConfig, problem: &mut Problem) -> Result<()> {
    for (name, words) in settings.commands.iter().flatten() {
        if !matches!(problem.submissions.purpose, Purpose::Program) {
            return Err(named
                .config
                .error(name, "calls and unit tests need a solution's source; remove this command"));
        } else if name.trim().is_empty() || problem.solutions.iter().any(|other| other.name == **name) {
            return Err(named.config.error(name, "give this command a name that no other solution has"));
        }
        problem.solutions.push(Solution::new(name.to_string(), source(named, name, words)?));
    }
    Ok(())
}

pub fn reference(named: &ConfiguredFiles, settings: &ProblemConfig, value: &At<String>) -> Result<Reference> {
    let (wanted, all) = (value.trim_start_matches(PREFIX), || settings.commands.iter().flatten());
    let Some((name, words)) = all().find(|(name, _)| ***name == wanted) else {
        let close = suggestion(wanted, all().map(|(name, _)| name.as_str()));
        return Err(named.config.error(value, format!("this problem's `commands` has no `{wanted}`{close}")));
    };
    source(named, name, words).map(Reference::Program)
}

/// A run cannot see the workspace, so the files there that the command names go with it.
fn source(named: &ConfiguredFiles, name: &str, given: &At<Words>) -> Result<Source> {
    let (mut words, mut files) = (given.0.clone(), Vec::<SourceFile>::new());
    let is_for_shell = |word: &String| ["&&", "||", "|", "<", ">", "2>&1"].contains(&word.as_str());
    if words.is_empty() || words.iter().any(|word| is_for_shell(word) || word.contains('\0')) {
        return Err(named
            .config
            .error(given, "write one command, such as \"jq -c .\"; for more, write \"sh -c '...'\""));
    } else if let Some((variable, value)) = words[0].split_once('=').filter(|split| !split.0.contains('/')) {
        let advice = format!(
            "a command starts with its program; for the variable, set env = {{ {variable} = {value:?} }}"
        );
        return Err(named.config.error(given, advice));
    }
    for (at, word) in words.iter_mut().enumerate().filter(|(_, word)| Path::new(word).is_relative()) {
        let path = named.root.join(&*word);
        if at == 0 && !word.contains('/') {
            continue;
        } else if path.is_file() {
            let name = working_name(word).unwrap_or_else(|| format!("outside-{at}/{}", file_name(&path)));
            *word = format!("{{dir}}/{name}");
            files.retain(|file| file.name != name);
            files.push(SourceFile { name, path });
        } else if at == 0 {
            let advice = "build it first; paths start at the folder of judge.toml";
            return Err(named.config.error(given, format!("there is no file {word}; {advice}")));
        }
    }
    Ok(Source::new(format!("{PREFIX}{name}").into(), SourceKind::Command(words), files))
}
