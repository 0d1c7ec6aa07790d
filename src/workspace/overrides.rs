//! What the command line says in place of `judge.toml`, and the problem of a solution that has no workspace.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::cases::samples;
use super::config::advice::with_advice;
use super::config::schema::{CheckerConfig, ProblemConfig};
use super::config::values::{At, Size};
use crate::lang;
use crate::model::error::{Error, Result, refuse};
use crate::model::language::Languages;
use crate::text::units::Bytes;
use crate::text::{extension, file_name, real, stem};

#[derive(Clone, Default)]
pub struct Overrides {
    pub cases: Option<PathBuf>,
    pub reference: Option<String>,
    pub checker: Option<String>,
    pub memory_limit: Option<Bytes>,
    pub flags: Option<String>,
    /// It belongs to none of the workspace's problems, and names a problem of its own.
    pub lone_solution: Option<PathBuf>,
}

impl Overrides {
    pub fn as_flags(&self) -> [(&'static str, Option<String>); 5] {
        [
            ("--flags", self.flags.clone()),
            ("--cases", self.cases.as_ref().map(|path| path.to_string_lossy().into())),
            ("--reference", self.reference.clone()),
            ("--checker", self.checker.clone()),
            ("--memory-limit", self.memory_limit.map(|size| format!("{}KiB", size.as_kib()))),
        ]
    }

    pub fn lone_problem(&self) -> Option<String> {
        let path = self.lone_solution.as_ref()?;
        let name = stem(file_name(&real(path)).trim_start_matches('.'));
        Some(if name.is_empty() { "cases".into() } else { name })
    }

    pub(super) fn settings(&self) -> Result<ProblemConfig> {
        if let Some(folder) = self.cases.as_ref().filter(|folder| !folder.is_dir()) {
            refuse!("--cases {}: there is no such folder", folder.display());
        }
        Ok(ProblemConfig {
            reference: self.reference.clone().map(At::on_command_line),
            checker: self.checker.as_deref().map(checker).transpose()?.map(At::on_command_line),
            memory_limit: self.memory_limit.map(Size),
            ..ProblemConfig::default()
        })
    }

    /// To the compiler of each language that the lone solution is written in.
    pub(super) fn add_flags(&self, languages: &mut Languages) -> Result<()> {
        let Some(flags) = &self.flags else { return Ok(()) };
        let Some(solution) = &self.lone_solution else {
            refuse!(
                "--flags is for a file with no workspace; set `flags` under [languages.NAME] in judge.toml"
            )
        };
        let Some(words) = shlex::split(flags) else { refuse!("--flags: a quote is not closed") };
        let files = walkdir::WalkDir::new(solution).max_depth(8).into_iter().flatten().take(10_000);
        let used = HashSet::<_>::from_iter(
            files.filter_map(|file| Some(languages.of_file(file.path())?.name.clone())),
        );
        let compiled = languages.0.iter_mut().filter(|it| {
            used.contains(&it.name) && !it.compile.is_empty() && !lang::of(it).conventions.is_script
        });
        if compiled.map(|language| Arc::make_mut(language).compile.extend(words.clone())).count() == 0 {
            refuse!("--flags is for a compiler, and {} needs none", solution.display());
        }
        Ok(())
    }

    /// Also whether other things lie in it, so that only its own files are looked at.
    pub(super) fn case_folder(&self) -> Result<Option<(PathBuf, bool)>> {
        let solution = self.lone_solution.as_ref();
        let beside = solution.map(|path| if path.is_dir() { path.clone() } else { path.with_file_name("") });
        let holds_cases = |folder: &PathBuf| {
            let mut files = walkdir::WalkDir::new(folder).max_depth(3).into_iter().flatten().take(10_000);
            files.any(|file| {
                extension(file.path()) == "in"
                    || file
                        .path()
                        .strip_prefix(folder)
                        .is_ok_and(|it| samples::role_of(folder, &it.to_string_lossy()).is_some())
                    || ["input.txt", "cases.toml"].contains(&&*file_name(file.path()))
            })
        };
        let mut own = self.cases.clone();
        for top in beside.iter().map(PathBuf::as_path).chain(solution.map(|_| Path::new(""))) {
            if own.is_some() {
                break;
            }
            let mut usual =
                ["test", "tests", "samples"].map(|name| top.join(name)).into_iter().filter(holds_cases);
            own = usual.next();
            if let Some((first, second)) = own.as_ref().zip(usual.next()) {
                refuse!(
                    "{} and {} both hold cases; choose one with --cases",
                    first.display(),
                    second.display()
                );
            }
        }
        let beside = beside.map(|folder| if folder.as_os_str().is_empty() { ".".into() } else { folder });
        let Some(folder) = own.or(beside) else { return Ok(None) };
        let is_shared = solution.is_some_and(|it| {
            Path::new(".").join(it).with_file_name("").canonicalize().ok() == folder.canonicalize().ok()
        });
        Ok(Some((folder, is_shared)))
    }
}

fn checker(given: &str) -> Result<CheckerConfig> {
    #[derive(Deserialize)]
    struct Line {
        checker: CheckerConfig,
    }
    let quoted = toml::Value::from(given);
    let text = match () {
        () if given.trim_start().starts_with('{') => format!("checker = {given}"),
        () if Path::new(given).is_file() || given.contains(['.', '/']) => {
            format!("checker = {{ kind = 'testlib', path = {quoted} }}")
        }
        () => format!("checker = {{ kind = {quoted} }}"),
    };
    let Line { mut checker } = toml::from_str(&text)
        .map_err(|error| Error::Usage(format!("--checker: {}", with_advice(&text, &error))))?;
    for value in [&mut checker.path, &mut checker.extract].into_iter().flatten() {
        *value = At::on_command_line(value.to_string());
    }
    Ok(checker)
}
