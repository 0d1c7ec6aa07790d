//! What an assignment gives and needs, read once for all its submissions.

use std::collections::{BTreeSet, HashSet};

use super::files::starter_files;
use super::loaded_file::{
    Author, LoadedFile, is_header, is_often_data, tell_languages, tell_notebooks_and_queries,
    tell_usual_languages,
};
use crate::lang;
use crate::model::language::{LanguageSettings, Languages};
use crate::model::problem::SubmissionRules;
use crate::model::source::Purpose;
use crate::text::file_names::without_extension;
use crate::text::{file_name, stem};

pub struct Assignment<'a> {
    pub problem: &'a str,
    pub rules: &'a SubmissionRules,
    pub languages: &'a Languages,
    pub provided: Vec<LoadedFile>,
    starter: Vec<LoadedFile>,
    starter_digests: HashSet<blake3::Hash>,
    /// The sources of the reference of a suite, or else of the starter.
    pub expected: Vec<ExpectedSource>,
    /// Unlikely readings are sought too, since the likely one has failed.
    pub is_thorough: bool,
}

/// A source that a submission is meant to have.
pub struct ExpectedSource {
    pub name: String,
    pub defines: BTreeSet<String>,
}

impl ExpectedSource {
    pub fn own_name(&self) -> String {
        file_name(self.name.as_ref())
    }

    /// Python imports a package as it does a file.
    pub fn as_package(&self) -> String {
        format!("{}/__init__.py", without_extension(&self.name))
    }

    pub fn names_shared_with(&self, file: &LoadedFile) -> usize {
        file.outline().names().filter(|name| *name != "main" && self.defines.contains(*name)).count()
    }
}

/// A digest that is the same for texts that differ only in line ends and trailing blanks.
pub fn digest(file: &LoadedFile) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    file.text.trim_end().replace("\r\n", "\n").split(['\n', '\r']).for_each(|line| {
        hasher.update(line.trim_end().as_bytes()).update(b"\n");
    });
    hasher.finalize()
}

impl<'a> Assignment<'a> {
    pub fn load(problem: &'a str, rules: &'a SubmissionRules, general: &'a Languages) -> Self {
        let languages = rules.languages_or(general);
        let provided = LoadedFile::load_all(rules.provided.clone(), languages);
        Self::new(problem, rules, languages, provided, LoadedFile::load_all(starter_files(rules), languages))
    }

    pub fn new(
        problem: &'a str,
        rules: &'a SubmissionRules,
        languages: &'a Languages,
        mut provided: Vec<LoadedFile>,
        mut starter: Vec<LoadedFile>,
    ) -> Self {
        provided.iter_mut().for_each(|file| file.author = Author::Teacher);
        tell_languages(&mut provided, languages);
        tell_usual_languages(&mut starter, languages);
        if starter.iter().all(|file| file.language.is_none()) {
            tell_notebooks_and_queries(&mut starter, languages);
        }
        let defined_in = |name: &str| {
            let namesake = starter.iter().find(|file| file.own_name() == file_name(name.as_ref()));
            namesake.into_iter().flat_map(|file| file.outline().names()).cloned()
        };
        let (names, known) = match &rules.purpose {
            Purpose::Suite(target) => (target.expected.clone(), Some(&target.defines)),
            _ => {
                let is_data =
                    |file: &LoadedFile| file.language.is_none() && is_often_data(file.name(), languages);
                (
                    Vec::from_iter(
                        starter.iter().filter(|file| !is_data(file)).map(|file| file.name().to_owned()),
                    ),
                    None,
                )
            }
        };
        let is_students = |name: &String| {
            (languages.of_file(name).is_some() || is_header(name))
                && !provided.iter().any(|given| given.own_name() == file_name(name.as_ref()))
        };
        let expected = names.into_iter().filter(is_students).map(|name| {
            let of_reference = known.and_then(|known| known.get(&name)).into_iter().flatten().cloned();
            ExpectedSource { defines: of_reference.chain(defined_in(&name)).collect(), name }
        });
        let expected = expected.collect();
        let starter_digests = starter.iter().map(digest).collect();
        Self { problem, rules, languages, provided, starter, starter_digests, expected, is_thorough: false }
    }

    pub fn is_starter(&self, file: &LoadedFile) -> bool {
        !self.starter.is_empty() && self.starter_digests.contains(&digest(file))
    }

    /// Whether only comments differ from the starter, as when a student has only put a name on it.
    pub fn is_starter_but_for_comments(&self, file: &LoadedFile) -> bool {
        let code = |file: &LoadedFile| {
            let syntax = file.syntax()?;
            let tokens = syntax.nodes().filter(|node| node.child_count() == 0 && !node.is_extra());
            Some(String::from_iter(tokens.map(|node| syntax.text(node))))
        };
        let mut namesakes = self.starter.iter().filter(|given| given.own_name() == file.own_name());
        namesakes.any(|given| code(given).is_some_and(|given| Some(given) == code(file)))
    }

    /// Whether this is the problem's name, or that of a source which it expects.
    pub fn expects(&self, name: &str) -> bool {
        let own = file_name(name.as_ref());
        stem(name).eq_ignore_ascii_case(self.problem)
            || self.expected.iter().any(|expected| expected.own_name().eq_ignore_ascii_case(&own))
    }

    /// A problem may provide for several languages at once.
    pub fn provided_for(&self, files: &[LoadedFile]) -> Vec<&LoadedFile> {
        let own = Vec::from_iter(files.iter().filter_map(|file| file.language.as_deref()));
        let has_headers = |language: &LanguageSettings| !lang::of(language).conventions.headers.is_empty();
        let is_for_it = |file: &&LoadedFile| {
            let is_code = !is_often_data(file.name(), self.languages);
            let Some(theirs) = self.languages.of_file(file.name()).filter(|_| is_code) else { return true };
            let has_twin = |own: &LanguageSettings| {
                let is_twin =
                    |it: &LoadedFile| own.has_extension_of(it.name()) && stem(it.name()) == stem(file.name());
                self.provided.iter().any(is_twin)
            };
            let fits = |own: &&LanguageSettings| {
                own.name == theirs.name || (has_headers(own) && has_headers(theirs) && !has_twin(own))
            };
            own.iter().any(fits) || (own.is_empty() && has_headers(theirs))
        };
        self.provided.iter().filter(is_for_it).collect()
    }
}
