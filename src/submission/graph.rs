//! Which files a start leads to, by imports and by the names that they use.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::loaded_file::{Author, LoadedFile};
use crate::model::language::LanguageSettings;
use crate::model::reading::Claim;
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
    /// The first file that was preferred to another version in its own folder.
    pub preferred: Option<usize>,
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
                (closeness, other.author != Author::Starter, !other.is_backup, Reverse(file))
            })
        };
        let imports = self.members.first().into_iter().flat_map(move |_| &self.files[from].outline().imports);
        imports.filter_map(move |keys| keys.iter().find_map(nearest)).chain(self.loaded_by_path(from))
    }

    /// A file that computes a path may load any source whose name or folder it mentions.
    fn loaded_by_path(&self, from: usize) -> impl Iterator<Item = usize> {
        let file = &self.files[from];
        let computes = file.has_in_code(file.reader().conventions.computed_load_marks);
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
            return Reach { files: starts.into(), rivals: None, preferred: None };
        }
        let (reached, used, defined, provided) = Default::default();
        let is_in = vec![false; self.files.len()];
        let mut search =
            Search { graph: self, reached, is_in, used, defined, provided, is_called: !names.is_empty() };
        search.used.extend(names);
        search.add(starts);
        let mut preferred = None;
        loop {
            let wanted = Vec::from_iter(self.members.iter().copied().filter(|&file| search.wants(file)));
            let Some(best) = wanted.iter().copied().max_by_key(|&file| (search.rank(file), Reverse(file)))
            else {
                return Reach { files: search.reached, rivals: None, preferred };
            };
            let taken = &self.files[best];
            for other in wanted {
                let file = &self.files[other];
                if file.text == taken.text || file.outline().defines.is_disjoint(&taken.outline().defines) {
                    continue;
                } else if search.rank(other) == search.rank(best) {
                    return Reach { files: search.reached, rivals: Some([best, other]), preferred };
                } else if folder_of(file.name()) == folder_of(taken.name()) && file.is_changed_source() {
                    preferred.get_or_insert(best);
                }
            }
            search.add(&[best]);
        }
    }
}

/// The files that have been reached so far, and their names.
struct Search<'a> {
    graph: &'a Graph<'a>,
    reached: Vec<usize>,
    is_in: Vec<bool>,
    used: HashSet<&'a String>,
    defined: HashSet<&'a String>,
    provided: HashSet<&'a String>,
    /// Code outside the submission calls it.
    is_called: bool,
}

impl Search<'_> {
    /// Adds these files, each after what it imports.
    fn add(&mut self, files: &[usize]) {
        let mut pending = Vec::from_iter(files.iter().map(|&file| (file, false)));
        while let Some((file, is_ready)) = pending.pop() {
            if is_ready {
                self.reached.push(file);
            } else if !std::mem::replace(&mut self.is_in[file], true) {
                let outline = self.graph.files[file].outline();
                self.used.extend(&outline.uses);
                self.defined.extend(&outline.defines);
                self.provided.extend(&outline.provides);
                pending.push((file, true));
                pending.extend(self.graph.imported_by(file).map(|other| (other, false)));
            }
        }
    }

    fn reached(&self) -> impl Iterator<Item = &LoadedFile> + Clone {
        self.reached.iter().map(|&at| &self.graph.files[at])
    }

    fn names_package(&self, package: &String) -> bool {
        self.used.contains(package)
            || self.reached().any(|it| it.outline().package == *package || it.mentions(package))
    }

    /// Whether a file has something that is used, and nothing that is defined already.
    fn wants(&self, at: usize) -> bool {
        let (file, outline) = (&self.graph.files[at], self.graph.files[at].outline());
        let is_others = file.claim == Claim::OtherProblem;
        let is_always_needed =
            outline.is_always_needed && !is_others && !file.is_backup && !file.uses_test_framework();
        let mut given = outline.provides.iter().filter(|name| self.used.contains(name));
        // A class is moved to where the course's code looks for it, but not to where the student's does.
        let may_be_moved = || {
            (self.is_called || self.reached().any(|it| it.author != Author::Student))
                && outline.provides.iter().all(|name| !self.provided.contains(name))
        };
        !self.is_in[at]
            && !((is_others || file.is_backup) && outline.defines.is_empty() && !self.is_called)
            && (is_always_needed || given.next().is_some())
            && !outline.defines.iter().any(|name| self.defined.contains(name))
            && (outline.package.is_empty() || self.names_package(&outline.package) || may_be_moved())
    }

    /// A version belongs with the files that use it: it lies near them, and includes the headers that they do.
    fn rank(&self, at: usize) -> impl Ord + use<> {
        let (graph, file) = (self.graph, &self.graph.files[at]);
        let (outline, own) = (file.outline(), stem(file.name()));
        let is_user = |user: &usize| {
            let user = &graph.files[*user];
            user.author != Author::Teacher && !user.outline().uses.is_disjoint(&outline.provides)
        };
        let users = Vec::from_iter(self.reached.iter().copied().filter(is_user));
        let near = if users.is_empty() { &self.reached[..self.reached.len().min(16)] } else { &users };
        let near = near.iter().map(|&user| closeness(graph.files[user].name(), file.name())).max();
        let sources = users.iter().filter(|&&user| graph.files[user].language.is_some());
        let shared = HashSet::<usize>::from_iter(sources.flat_map(|&user| graph.imported_by(user)));
        let agrees = graph
            .imported_by(at)
            .all(|it| if shared.is_empty() { self.is_in[it] } else { shared.contains(&it) });
        let is_students = (file.author != Author::Starter, file.claim != Claim::OtherProblem);
        let is_named =
            (self.used.contains(&own), outline.package.is_empty() || self.used.contains(&outline.package));
        (file.is_chosen, is_students, is_named, file.author == Author::Student, near, !file.is_backup, agrees)
    }
}
