//! Telling from its names how a download is laid out.

use std::collections::{BTreeSet, HashSet};

use super::download::{Claim, Entry, item_names, items};
use super::lms::{self, Lms};
use super::names::{listed, mentions, plain_id, squeezed};
use crate::model::language::Languages;
use crate::results::class::Layout;
use crate::text::{extension, stem};

/// Students hand these in, and they are not opened.
pub const OTHER_ARCHIVES: [&str; 5] = ["rar", "7z", "gz", "tgz", "tar"];

/// What the course knows that helps to read a download's names.
pub struct Course<'a> {
    pub languages: &'a Languages,
    pub problems: &'a [String],
    /// All that the roster holds, squeezed, with each way to spell a name.
    pub listed: HashSet<String>,
}

impl Course<'_> {
    pub fn may_hold_code(&self, item: &str) -> bool {
        item.ends_with('/') || extension(item) == "zip" || self.languages.of_file(item).is_some()
    }

    pub fn is_part_of_work(&self, item: &str) -> bool {
        const PARTS: [&str; 12] = [
            "main", "src", "solution", "include", "lib", "test", "tests", "app", "bin", "build", "code",
            "util",
        ];
        PARTS.contains(&squeezed(&stem(item)).as_str())
            || self.problems.iter().any(|problem| squeezed(problem) == squeezed(&stem(item)))
    }

    /// Whether these may be the names of students, and not the parts of one student's work.
    pub fn is_a_class(&self, items: &[&str]) -> bool {
        let work: Vec<&str> = items.iter().copied().filter(|item| self.may_hold_code(item)).collect();
        let is_plausible = work.len() > 1 || work.iter().any(|item| item.ends_with('/'));
        self.lms(items).is_some()
            || (is_plausible
                && work.iter().filter(|item| self.is_part_of_work(item)).count() * 2 < work.len())
    }

    /// The one thing at the top that could hold the whole class, where there is just one.
    pub fn wrapper<'a>(&self, items: &[&'a str]) -> Option<&'a str> {
        let is_plain = self.lms(items).is_none();
        match items.iter().filter(|item| self.may_hold_code(item)).collect::<Vec<_>>()[..] {
            [only] if is_plain && !["/", "../"].contains(only) => Some(only),
            _ => None,
        }
    }

    pub fn is_listed(&self, item: &str) -> bool {
        let name = if item.ends_with('/') {
            item.trim_end_matches('/').into()
        } else {
            self.without_problem(&stem(item))
        };
        self.listed.contains(&squeezed(&plain_id(&name)))
    }

    /// The system that named most of these.
    fn lms(&self, items: &[&str]) -> Option<&'static dyn Lms> {
        lms::ALL.into_iter().find(|lms| {
            let claims = lms.claims(items);
            let others =
                items.iter().zip(&claims).filter(|(item, claim)| claim.is_none() && self.may_hold_code(item));
            claims.iter().flatten().count() >= others.count().max(1)
        })
    }

    /// The error names the readings, where two fit.
    pub fn layout(&self, entries: &[Entry]) -> Result<Layout, String> {
        let items = item_names(entries);
        let (folders, files): (Vec<&str>, Vec<&str>) =
            items.iter().filter(|item| self.may_hold_code(item)).partition(|item| item.ends_with('/'));
        let plain = if folders.len() >= files.len().max(1) { Layout::Folders } else { Layout::Files };
        let either = |first: Layout, why: String| {
            Err(format!(
                "this could be {} or {}; as the first, {why}. Pass --layout {} or --layout {}",
                first.description(),
                plain.description(),
                first.name(),
                plain.name()
            ))
        };
        if let Some(lms) = self.lms(&items) {
            let claims = Vec::from_iter(lms.claims(&items).into_iter().flatten());
            let is_confirmed = claims.iter().all(|claim| {
                self.is_listed(&format!("{}/", claim.id)) && self.listed.contains(&squeezed(&claim.name))
            });
            return lms
                .doubt(&claims)
                .filter(|_| !is_confirmed)
                .map_or(Ok(lms.layout()), |why| either(lms.layout(), why));
        }
        let inner = self.possible_students(entries);
        let [on_top, below] = [folders.clone(), inner.concat()]
            .map(|names| names.iter().filter(|name| self.is_listed(name)).count());
        let distinct = HashSet::<&str>::from_iter(inner.concat());
        let look_like_sections = inner.iter().filter(|students| students.len() > 1).count() * 2
            >= folders.len()
            && distinct.len() * 3 > inner.concat().len() * 2;
        match plain {
            Layout::Folders if below > on_top => Ok(Layout::Sections),
            Layout::Folders if on_top == 0 && look_like_sections => either(
                Layout::Sections,
                format!(
                    "the students are {}",
                    listed(inner.concat().iter().map(|name| name.trim_end_matches('/')))
                ),
            ),
            _ => Ok(plain),
        }
    }

    /// For each folder with no code of its own, the folders in it that hold code and may be named after students.
    fn possible_students<'a>(&self, entries: &'a [Entry]) -> Vec<Vec<&'a str>> {
        let of_folder = |(folder, below): (&str, Vec<&'a Entry>)| {
            let code = below.into_iter().map(|entry| &entry.name[folder.len()..]).filter(|name| {
                !name.ends_with('/')
                    && (self.may_hold_code(name) || (name.contains('/') && extension(name).is_empty()))
            });
            let inner = BTreeSet::from_iter(code.filter_map(|name| name.split_inclusive('/').next()));
            let is_student = |name: &&str| {
                (name.ends_with('/') || extension(name) == "zip" || self.is_listed(name))
                    && !self.is_part_of_work(name)
                    && !self.problems.iter().any(|problem| mentions(name, problem))
            };
            if inner.iter().all(is_student) { Vec::from_iter(inner) } else { Vec::new() }
        };
        items(entries).into_iter().filter(|item| item.0.ends_with('/')).map(of_folder).collect()
    }

    /// Whose something is when no LMS has named it: a folder or a file is called after its student.
    pub fn plain_claim(&self, item: &str, layout: Layout) -> Option<Claim> {
        let is_paperwork = ["csv", "tsv", "xlsx", "json", "yml", "yaml", "toml", "md"]
            .contains(&extension(item).as_str())
            || ["readme", "license", "index", "roster", "makefile"].contains(&squeezed(&stem(item)).as_str());
        let is_work = self.may_hold_code(item)
            || OTHER_ARCHIVES.contains(&extension(item).as_str())
            || (layout == Layout::Files && !is_paperwork);
        let (name, file) = match item.strip_suffix('/') {
            Some("" | "..") => return None,
            Some(folder) => (folder.to_owned(), ""),
            None if is_work => (self.without_problem(&stem(item)), item),
            None => return None,
        };
        Some(Claim { id: name.clone(), name, file: file.into(), ..Claim::default() })
    }

    /// `ann_ddr` and `locker-ann` are both Ann's.
    fn without_problem(&self, name: &str) -> String {
        let is_problem = |part: &str| {
            self.problems.iter().any(|problem| mentions(part, problem) && mentions(problem, part))
        };
        let other_part = |(at, _): (usize, &str)| {
            let (before, after) = (&name[..at], &name[at + 1..]);
            let rest = if is_problem(after) { before } else { is_problem(before).then_some(after)? };
            Some(rest.trim_matches([' ', '-', '_'])).filter(|rest| !rest.is_empty())
        };
        name.match_indices(['_', '-', ' ', '.']).find_map(other_part).unwrap_or(name).into()
    }
}
