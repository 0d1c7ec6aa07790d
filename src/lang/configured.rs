//! A language that `judge.toml` defines, and a program that comes ready to run.

use super::registry::{all, named};
use super::traits::hints::Hints;
use super::traits::language::Language;
use crate::lang::traits::conventions::Conventions;
use crate::model::language::LanguageSettings;
use crate::text::{file_name, stem};
use crate::toolchain::owner::{ToolOwner, Unowned};
use crate::toolchain::plan::BuildFile;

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

    fn conventions(&self) -> Conventions {
        Conventions { builds_every_source: true, ..Conventions::NONE }
    }

    fn tools(&self) -> &dyn ToolOwner {
        self
    }
}

impl ToolOwner for Configured {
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

pub fn owner_of_tool(command: &str) -> &'static dyn ToolOwner {
    let name = file_name(command.as_ref());
    all().map(|language| language.tools()).find(|tools| tools.owns_tool(&name)).unwrap_or(&Unowned)
}

impl Hints for Configured {
    fn crash_hint(&self, stderr: &str) -> Option<&'static str> {
        all().find_map(|language| language.crash_hint(stderr))
    }
}
