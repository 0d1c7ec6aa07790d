//! A language's settings: its defaults, with `[languages.*]` applied. What it does is in `lang/`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::text::extension;

#[derive(Clone, Debug, Default, Serialize)]
pub struct LanguageSettings {
    pub name: String,
    /// Otherwise `judge.toml` says all that is known of it.
    pub is_built_in: bool,
    /// What problem packages call it, where that is not its name.
    pub package_code: Option<&'static str>,
    /// In lower case, without the dot.
    pub extensions: Vec<String>,
    /// With the placeholders of `docs/reference/languages.md`. Empty where there is nothing to compile or check.
    pub compile: Vec<String>,
    pub run: Vec<String>,
    /// Folders that the toolchain needs beyond its own prefix. Their paths differ between machines.
    #[serde(skip)]
    pub reads: Vec<PathBuf>,
    /// The workspace, from which a command's relative paths into `reads` start.
    #[serde(skip)]
    pub root: PathBuf,
    /// A virtual environment, whose programs come before those on PATH.
    #[serde(skip)]
    pub venv: Option<PathBuf>,
    pub time_factor: f64,
    /// A lone source is built under its own name, for a debugger.
    #[serde(skip)]
    pub keeps_names: bool,
    pub install: String,
}

impl LanguageSettings {
    /// `extensions` and the commands are lists of words.
    pub fn built_in(name: &str, extensions: &str, compile: &str, run: &str, install: &str) -> Self {
        let words = |text: &str| shlex::split(text).unwrap_or_default();
        Self {
            name: name.into(),
            is_built_in: true,
            extensions: words(extensions),
            compile: words(compile),
            run: words(run),
            time_factor: 1.0,
            install: format!("install it with `{install}`"),
            ..Self::default()
        }
    }

    /// Whether a problem package means this language by `code`.
    pub fn answers_to(&self, code: &str) -> bool {
        self.name == code || self.package_code == Some(code)
    }

    pub fn has_extension_of(&self, file: impl AsRef<Path>) -> bool {
        self.extensions.contains(&extension(file))
    }
}

#[derive(Clone, Debug)]
pub struct Languages(pub Vec<Arc<LanguageSettings>>);

impl Languages {
    pub fn named(&self, name: &str) -> Option<&Arc<LanguageSettings>> {
        self.0.iter().find(|language| language.name == name)
    }

    pub fn of_file(&self, path: impl AsRef<Path>) -> Option<&Arc<LanguageSettings>> {
        let extension = extension(path);
        self.0.iter().find(|language| language.extensions.contains(&extension))
    }
}
