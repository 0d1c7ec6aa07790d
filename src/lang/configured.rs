//! A language that `judge.toml` defines, and a program that comes ready to run.

use super::hints::Hints;
use super::language::Language;
use super::plan::BuildFile;
use super::registry::{all, named};
use crate::model::language::LanguageSettings;
use crate::text::stem;

/// It may run on any other language's runtime.
pub struct Configured;

impl Language for Configured {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings { time_factor: 1.0, ..LanguageSettings::default() }
    }

    fn sample(&self) -> Option<&'static str> {
        None
    }

    fn encode(&self, source: Vec<u8>) -> Vec<u8> {
        source
    }

    fn file_stem(&self, file: &BuildFile, _: bool) -> String {
        stem(&file.name)
    }

    fn loads_compiler_libraries(&self) -> bool {
        true
    }
}

pub fn unknown() -> &'static dyn Language {
    &Configured
}

pub fn of(settings: &LanguageSettings) -> &'static dyn Language {
    named(&settings.name).filter(|_| settings.is_built_in).unwrap_or(unknown())
}

pub fn owner_of_tool(name: &str) -> &'static dyn Language {
    all().find(|language| language.owns_tool(name)).unwrap_or(unknown())
}

impl Hints for Configured {
    fn crash_hint(&self, stderr: &str) -> Option<&'static str> {
        all().find_map(|language| language.crash_hint(stderr))
    }
}
