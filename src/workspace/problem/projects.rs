//! The keys that say how a problem's solutions are put together: `provide`, `build`, `run` and `languages`.

use super::files::ConfiguredFiles;
use super::languages::{laid_over, unknown_placeholder};
use crate::model::error::Result;
use crate::model::problem::SubmissionRules;
use crate::model::source::{OwnCommands, SourceFile};
use crate::submission::files_below;
use crate::text::file_name;
use crate::workspace::config::schema::ProblemConfig;
use crate::workspace::config::values::{At, List};

pub fn rules(named: &ConfiguredFiles, settings: &ProblemConfig) -> Result<SubmissionRules> {
    let mut own_languages = None;
    for tables in named.config.defaults.languages.iter().chain(&settings.languages) {
        let below = own_languages.unwrap_or_else(|| named.languages.clone());
        own_languages = Some(laid_over(below, tables, named.config, named.root)?);
    }
    let provided =
        settings.provide.as_ref().map(|paths| provided(named, paths)).transpose()?.unwrap_or_default();
    Ok(SubmissionRules {
        own_languages,
        provided,
        commands: commands(named, settings)?,
        ..SubmissionRules::default()
    })
}

fn provided(named: &ConfiguredFiles, paths: &At<List>) -> Result<Vec<SourceFile>> {
    let mut files: Vec<SourceFile> = Vec::new();
    for given in &paths.0 {
        let path = named.existing(paths, given)?;
        let found = match path.is_dir() {
            true => files_below(&path)
                .map_err(|trouble| named.config.error(paths, format!("{given}: {trouble}")))?,
            false => vec![SourceFile { name: file_name(&path), path }],
        };
        if let Some(twin) = found.iter().find(|file| files.iter().any(|other| other.name == file.name)) {
            return Err(named.config.error(
                paths,
                format!(
                    "two files are called {}; provide the folder above them, which keeps them apart",
                    twin.name
                ),
            ));
        }
        files.extend(found);
    }
    Ok(files)
}

fn commands(named: &ConfiguredFiles, settings: &ProblemConfig) -> Result<OwnCommands> {
    if let Some(build) =
        settings.build.as_ref().filter(|build| shlex::split(&build.0).is_none_or(|words| words.is_empty()))
    {
        return Err(named
            .config
            .error(build, "`build` needs a command such as \"make\", with its quotes closed"));
    }
    if let Some(run) = &settings.run {
        let has = |wanted: &[&str]| run.0.iter().any(|word| wanted.contains(&word.as_str()));
        let names_a_product = run
            .0
            .iter()
            .any(|word| ["{exe}", "{main}", "{class}", "{sources}"].iter().any(|name| word.contains(name)));
        if run.0.is_empty() || has(&["&&", "||", "|", ";", "<", ">"]) {
            return Err(named
                .config
                .error(run, "`run` is one command, such as \"./shell\"; for more, write \"sh -c '...'\""));
        } else if let Some(unknown) = run.0.iter().find_map(|word| unknown_placeholder(word)) {
            return Err(named.config.error(run, format!("unknown placeholder {{{unknown}}}")));
        } else if names_a_product && settings.build.is_some() {
            return Err(named.config.error(run, "with `build`, name what it makes, as in \"./shell\""));
        }
    }
    Ok(OwnCommands {
        build: settings.build.as_ref().map(|build| build.0.clone()),
        run: settings.run.as_ref().map(|run| run.0.clone()),
    })
}
