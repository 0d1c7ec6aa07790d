//! A problem's `commands`: programs that are installed or already built.

use std::path::Path;

use super::files::ConfiguredFiles;
use crate::model::error::Result;
use crate::model::problem::{Problem, Reference, Solution};
use crate::model::source::{Purpose, Source, SourceFile, SourceKind};
use crate::text::{file_name, suggestion};
use crate::workspace::cases::working_name::working_name;
use crate::workspace::config::schema::ProblemConfig;
use crate::workspace::config::values::{At, Words};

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
    Ok(Source {
        path: format!("{PREFIX}{name}").into(),
        kind: SourceKind::Command(words),
        files,
        entry: None,
        origin: Default::default(),
        purpose: Purpose::Program,
        reading: Default::default(),
    })
}
