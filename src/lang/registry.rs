//! The built-in languages. Each one's file adds it, with `inventory::submit!`.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::traits::language::Language;
use crate::model::language::{LanguageSettings, Languages};
use crate::text::extension;

pub struct BuiltIn(pub &'static dyn Language);
inventory::collect!(BuiltIn);

static BY_NAME: LazyLock<Vec<(Arc<LanguageSettings>, &dyn Language)>> = LazyLock::new(|| {
    let entry = |built_in: &BuiltIn| (Arc::new(built_in.0.defaults()), built_in.0);
    let mut all = Vec::from_iter(inventory::iter::<BuiltIn>().map(entry));
    all.sort_by(|a, b| a.0.name.cmp(&b.0.name));
    all
});

pub fn built_in() -> Languages {
    Languages(BY_NAME.iter().map(|entry| Arc::clone(&entry.0)).collect())
}

pub(super) fn all() -> impl Iterator<Item = &'static dyn Language> {
    BY_NAME.iter().map(|entry| entry.1)
}

pub(super) fn named(name: &str) -> Option<&'static dyn Language> {
    BY_NAME.iter().find(|entry| entry.0.name == name).map(|entry| entry.1)
}

/// One kind of mark of every language, for text whose language is not known.
pub fn marks(of: fn(&dyn Language) -> &'static [&'static str]) -> impl Iterator<Item = &'static str> {
    all().flat_map(of).copied()
}

/// Whether a table with `extensions` and `run` defines this language afresh. A workspace may have
/// defined any but these before it was built in, and must go on working.
pub fn can_be_replaced(name: &str) -> bool {
    !["c", "cpp", "rust", "java", "python", "pypy", "javascript", "go", "kotlin"].contains(&name)
}

pub fn of_file(file: &str) -> Option<&'static dyn Language> {
    BY_NAME.iter().find(|entry| entry.0.has_extension_of(file)).map(|entry| entry.1)
}

/// The last has the widest grammar: that of C++ reads a header of C too.
pub fn of_header(file: &str) -> Option<&'static dyn Language> {
    let kind = extension(file);
    all().filter(|language| language.conventions().headers.contains(&kind.as_str())).last()
}

/// Whether a file is evidently a program, of a kind that is not built in.
pub fn is_unsupported_code(path: &Path) -> bool {
    let known = "pas php pl scala swift ts lua d zig nim jl exe";
    known.split(' ').any(|kind| kind == extension(path))
}
