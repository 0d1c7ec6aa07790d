//! The built-in languages, with `[languages.*]` applied.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::lang;
use crate::model::error::Result;
use crate::model::language::{LanguageSettings, Languages};
use crate::text::suggestion;
use crate::workspace::config::schema::{Config, LanguageConfig};
use crate::workspace::config::values::At;

const PLACEHOLDERS: [&str; 12] = [
    "home",
    "sources",
    "main",
    "exe",
    "dir",
    "class",
    "memory_mb",
    "stack_mb",
    "stack_kb",
    "young_mb",
    "semi_mb",
    "heap_mb",
];

pub fn configured(config: &Config, root: &Path) -> Result<Languages> {
    laid_over(lang::built_in(), &config.languages, config, root)
}

pub fn laid_over(
    mut languages: Languages,
    tables: &BTreeMap<At<String>, LanguageConfig>,
    config: &Config,
    root: &Path,
) -> Result<Languages> {
    for (name, settings) in tables {
        let defines_it = settings.run.is_some() && settings.extensions.is_some();
        let mut language =
            match languages.named(name).filter(|_| !(defines_it && lang::can_be_replaced(name))) {
                Some(built_in) => LanguageSettings::clone(built_in),
                None if defines_it => {
                    let install = format!("install it, or correct [languages.{}]", **name);
                    LanguageSettings { name: name.to_string(), install, ..(lang::unknown().defaults)() }
                }
                None => {
                    let close = suggestion(name, languages.0.iter().map(|language| language.name.as_str()));
                    return Err(config.error(
                        name,
                        format!("`{}` is not built in, so it needs `extensions` and `run`{close}", **name),
                    ));
                }
            };
        let settings = settings.clone();
        language.compile = settings.compile.map_or(language.compile, |command| command.0);
        language.run = settings.run.map_or(language.run, |command| command.0);
        language.time_factor = settings.time_factor.map_or(language.time_factor, |factor| factor.0);
        if language.run.is_empty() || (language.compile.is_empty() && settings.flags.is_some()) {
            return Err(config.error(name, "`run` cannot be empty, and `flags` needs a `compile` command"));
        }
        language.compile.extend(settings.flags.into_iter().flat_map(|flags| flags.0));
        if let Some(unknown) =
            language.compile.iter().chain(&language.run).find_map(|word| unknown_placeholder(word))
        {
            return Err(config.error(
                name,
                format!("unknown placeholder {{{unknown}}}; use one of {}", PLACEHOLDERS.join(", ")),
            ));
        }
        if let Some(reads) = &settings.reads {
            let find = |path: &String| {
                root.join(path)
                    .canonicalize()
                    .map_err(|cause| config.error(reads, format!("{path}: {cause}")))
            };
            language.reads.extend(reads.0.iter().map(find).collect::<Result<Vec<_>>>()?);
            language.root = root.join(".").canonicalize().map_err(|cause| config.error(reads, cause))?;
        }
        if let Some(venv) = &settings.venv {
            language.venv = Some(
                virtual_environment(&root.join(&**venv), &language).map_err(|why| config.error(venv, why))?,
            );
        }
        let place = languages.0.iter().position(|other| other.name == language.name);
        languages.0.retain(|other| other.name != language.name);
        match settings.extensions {
            Some(extensions) => {
                language.extensions = extensions
                    .0
                    .iter()
                    .map(|extension| extension.trim_start_matches('.').to_lowercase())
                    .collect();
                // First in the list, so that it takes these extensions from any built-in language.
                languages.0.insert(0, Arc::new(language));
            }
            None => languages.0.insert(place.unwrap_or(languages.0.len()), Arc::new(language)),
        }
    }
    Ok(languages)
}

fn virtual_environment(folder: &Path, language: &LanguageSettings) -> Result<PathBuf, String> {
    let (shown, runtime) = (folder.display(), &language.run[0]);
    if !folder.join("pyvenv.cfg").is_file() {
        return Err(format!("{shown} is not a virtual environment; make it with `python3 -m venv {shown}`"));
    } else if !folder.join("bin").join(runtime).is_file() {
        return Err(format!(
            "{shown} has no working bin/{runtime}; a virtual environment cannot move between machines, so make it again here"
        ));
    }
    folder.canonicalize().map_err(|cause| format!("{shown}: {cause}"))
}

pub fn unknown_placeholder(word: &str) -> Option<&str> {
    let names = word
        .match_indices('{')
        .filter(|(at, _)| !word[..*at].ends_with('$'))
        .filter_map(|(at, _)| Some(word[at + 1..].split_once('}')?.0));
    names
        .filter(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '_'))
        .find(|name| !PLACEHOLDERS.contains(name))
}
