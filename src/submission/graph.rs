//! Which files a start leads to, by imports and by the names that they use.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::loaded_file::{Author, Claim, LoadedFile};
use crate::model::language::LanguageSettings;
use crate::text::file_names::{closeness, folder_of, is_called_main};
use crate::text::{file_name, has_test_word, stem};

/// The sources of one language among `files`, by their indexes.
pub struct Graph<'a> {
    files: &'a [LoadedFile],
    members: Vec<usize>,
    importable: HashMap<&'a str, Vec<usize>>,
}

/// A graph for each language among `files`, made when it is first asked for.
pub struct Graphs<'a> {
    files: &'a [LoadedFile],
    by_language: HashMap<&'a str, OnceCell<Graph<'a>>>,
}

impl<'a> Graphs<'a> {
    pub fn new(files: &'a [LoadedFile]) -> Self {
        let languages = files.iter().filter_map(|file| file.language.as_ref());
        Self { files, by_language: languages.map(|it| (it.name.as_str(), OnceCell::new())).collect() }
    }

    /// The graph of this file's language.
    pub fn of(&self, file: usize) -> Option<&Graph<'a>> {
        let language = self.files[file].language.as_ref()?;
        Some(self.by_language.get(language.name.as_str())?.get_or_init(|| Graph::new(self.files, language)))
    }

    /// `starts`, and what they import at any remove.
    pub fn imported_from(&self, starts: impl Iterator<Item = usize>) -> HashSet<usize> {
        let (mut found, mut pending) = (HashSet::new(), Vec::from_iter(starts));
        while let Some(file) = pending.pop() {
            if found.insert(file) {
                pending.extend(self.of(file).into_iter().flat_map(|graph| graph.imported_by(file)));
            }
        }
        found
    }
}

pub struct Reach {
    /// The files that are reached, each after those that it imports.
    pub files: Vec<usize>,
    /// A file that was taken, and one that defines the same things and could as well be meant.
    pub rivals: Option<[usize; 2]>,
}

impl<'a> Graph<'a> {
    pub fn new(files: &'a [LoadedFile], language: &LanguageSettings) -> Self {
        let mut members = Vec::from_iter(
            (0..files.len()).filter(|&file| files[file].belongs_to(language) && !files[file].is_set_aside),
        );
        // A lone source need not be parsed.
        if members.len() == 1 {
            members.clear();
        }
        let mut importable = HashMap::<_, Vec<_>>::new();
        for &file in &members {
            let keys = &files[file].outline().importable_as;
            keys.iter().for_each(|key| importable.entry(key.as_str()).or_default().push(file));
        }
        Self { files, members, importable }
    }

    pub fn imported_by(&self, from: usize) -> impl Iterator<Item = usize> {
        let nearest = move |key: &String| {
            let others = self.importable.get(key.as_str())?.iter().copied().filter(|&file| file != from);
            others.max_by_key(|&file| {
                let other = &self.files[file];
                let closeness = closeness(self.files[from].name(), other.name());
                (closeness, other.author != Author::Starter, Reverse(file))
            })
        };
        let imports = self.members.first().into_iter().flat_map(move |_| &self.files[from].outline().imports);
        imports.filter_map(move |keys| keys.iter().find_map(nearest)).chain(self.loaded_by_path(from))
    }

    /// A file that computes a path may load any source whose name or folder it mentions.
    fn loaded_by_path(&self, from: usize) -> impl Iterator<Item = usize> {
        let file = &self.files[from];
        let computes = file.reader().conventions.computed_load_marks.iter().any(|it| file.text.contains(it));
        self.members.iter().copied().take_while(move |_| computes).filter(move |&at| {
            let other = &self.files[at];
            let (name, folder) = (stem(other.name()), folder_of(other.name()));
            at != from
                && (file.mentions(&name)
                    || (!file.name().starts_with(folder) && file.mentions(&file_name(folder.as_ref()))))
                && other.claim != Claim::OtherProblem
                && !(has_test_word(&name) || is_called_main(other.name()))
        })
    }

    /// The files that `from` imports, or takes a name from.
    pub fn needed_by(&self, from: usize) -> impl Iterator<Item = usize> {
        let is_used = move |&other: &usize| {
            let (own, theirs) = (self.files[from].outline(), self.files[other].outline());
            other != from
                && own.defines.is_disjoint(&theirs.defines)
                && theirs.provides.iter().any(|name| own.uses.contains(name) && !own.provides.contains(name))
        };
        self.imported_by(from).chain(self.members.iter().copied().filter(is_used))
    }

    /// What is reached from `starts`, and from code outside the submission that uses `names`.
    pub fn reach(&self, starts: &[usize], names: &[String]) -> Reach {
        if self.members.is_empty() {
            return Reach { files: starts.into(), rivals: None };
        }
        let (outline, top) = (|file: usize| self.files[file].outline(), starts.first());
        let (mut reached, mut is_in) = (Vec::new(), vec![false; self.files.len()]);
        let (mut used, mut defined) =
            (HashSet::<&String>::from_iter(names), HashMap::<&String, usize>::new());
        let mut pending = Vec::from_iter(starts.iter().map(|&start| (start, false)));
        loop {
            while let Some((file, is_ready)) = pending.pop() {
                if is_ready {
                    reached.push(file);
                } else if !std::mem::replace(&mut is_in[file], true) {
                    used.extend(&outline(file).uses);
                    defined.extend(outline(file).defines.iter().map(|name| (name, file)));
                    pending.push((file, true));
                    pending.extend(self.imported_by(file).map(|other| (other, false)));
                }
            }
            let clashes =
                |file: usize| outline(file).defines.iter().filter_map(|name| defined.get(name).copied());
            let rank = |file: usize| {
                let LoadedFile { is_chosen, author, claim, .. } = self.files[file];
                let (name, top) = (self.files[file].name(), top.map_or("", |&top| self.files[top].name()));
                let is_own = (author != Author::Starter, claim != Claim::OtherProblem);
                (
                    is_chosen,
                    is_own,
                    used.contains(&stem(name)),
                    author == Author::Student,
                    closeness(top, name),
                )
            };
            // A class is moved to where the course's code looks for it, but not to where the student's does.
            let is_visible = |package: &String| {
                let sees = |file: &LoadedFile| {
                    file.author != Author::Student
                        || file.outline().package == *package
                        || file.mentions(package)
                };
                package.is_empty() || !names.is_empty() || reached.iter().any(|&at| sees(&self.files[at]))
            };
            let is_wanted = |&file: &usize| {
                let is_always_needed = outline(file).is_always_needed
                    && self.files[file].claim != Claim::OtherProblem
                    && !self.files[file].uses_test_framework();
                // Another problem's file is not taken for its name alone.
                let has_only_a_name =
                    self.files[file].claim == Claim::OtherProblem && outline(file).defines.is_empty();
                !is_in[file]
                    && !has_only_a_name
                    && (is_always_needed || outline(file).provides.iter().any(|name| used.contains(name)))
                    && is_visible(&outline(file).package)
            };
            let wanted = Vec::from_iter(self.members.iter().copied().filter(is_wanted));
            let free = wanted.iter().copied().filter(|&file| clashes(file).next().is_none());
            if let Some(best) = free.max_by_key(|&file| (rank(file), Reverse(file))) {
                pending.push((best, false));
                continue;
            }
            let rivals = |&file: &usize| {
                let taken =
                    clashes(file).min().filter(|_| !clashes(file).any(|other| starts.contains(&other)))?;
                (rank(taken) <= rank(file) && self.files[taken].text != self.files[file].text)
                    .then_some([taken, file])
            };
            return Reach { files: reached, rivals: wanted.iter().find_map(rivals) };
        }
    }
}
