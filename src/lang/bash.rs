//! Bash.

use super::traits::language::{Conventions, Language};
use crate::model::language::LanguageSettings;
use crate::text::stem;

pub const BASH: Language = Language {
    defaults: || {
        LanguageSettings::built_in("bash", "sh", "bash -n {main}", "bash {main}", "apt install bash")
    },
    sample: Some("echo ok"),
    language_of,
    conventions: Conventions { is_auxiliary: true, loads_from_working_folder: true, ..Conventions::NONE },
    ..Language::PLAIN
};

fn language_of(name: &str, _: &str, own: &str) -> Option<String> {
    let name = stem(name).to_lowercase();
    let is_chore = name.split(['-', '_']).next().is_some_and(|word| CHORES.contains(&word));
    (!is_chore).then(|| own.into())
}

/// How the names of scripts start that build or try a program, and are not one.
const CHORES: [&str; 9] =
    ["build", "compile", "make", "configure", "setup", "install", "clean", "run", "test"];
