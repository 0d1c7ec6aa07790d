//! Bash.

use super::registry::BuiltIn;
use super::traits::hints::Hints;
use super::traits::language::Language;
use crate::lang::traits::conventions::Conventions;
use crate::model::language::LanguageSettings;
use crate::text::stem;

pub struct Bash;
inventory::submit!(BuiltIn(&Bash));

impl Language for Bash {
    fn defaults(&self) -> LanguageSettings {
        LanguageSettings::built_in("bash", "sh", "bash -n {main}", "bash {main}", "apt install bash")
    }

    fn sample(&self) -> Option<&'static str> {
        Some("echo ok")
    }

    fn language_of(&self, name: &str, _: &str, own: &str) -> Option<String> {
        let name = stem(name).to_lowercase();
        let is_chore = name.split(['-', '_']).next().is_some_and(|word| CHORES.contains(&word));
        (!is_chore).then(|| own.into())
    }

    fn conventions(&self) -> Conventions {
        Conventions { is_auxiliary: true, ..Conventions::NONE }
    }
}

/// How the names of scripts start that build or try a program, and are not one.
const CHORES: [&str; 9] =
    ["build", "compile", "make", "configure", "setup", "install", "clean", "run", "test"];

impl Hints for Bash {}
