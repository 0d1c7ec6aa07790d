//! Reading a submission: the interpretation to judge, and those that could be meant as well.

use std::collections::HashSet;
use std::path::Path;

use super::assignment::{Assignment, digest};
use super::files::{Trouble, is_makefile};
use super::interpretation::{Interpretation, MOST_JUDGED, MOST_RIVALS, NameRank, Rank, lay_over};
use super::likeness::{identity, imported_namesake, kind_of, named_but_outranked, ties};
use super::loaded_file::{
    Author, LoadedFile, is_header, tell_backups, tell_notebooks_and_queries, tell_usual_languages,
};
use super::roles::source_of;
use super::suffix::without_suffix;
use super::surroundings::empty_folders;
use super::surroundings::tell_products;
use super::versions::variants;
use super::{driver, handed_in_tests, modules, own_build, starts};
use crate::lang;
use crate::model::language::Languages;
use crate::model::problem::SubmissionRules;
use crate::model::reading::Claim;
use crate::model::source::{OwnBuild, Purpose, Rival, RivalKind, Source, SourceKind};
use crate::text::file_names::folder_of;
use crate::text::listed;

pub struct Reader<'a> {
    pub assignment: Assignment<'a>,
}

pub struct Work {
    pub source: Source,
    /// The readings that tie with it.
    pub rivals: Vec<Rival>,
}

impl<'a> Reader<'a> {
    pub fn new(problem: &'a str, rules: &'a SubmissionRules, general: &'a Languages) -> Self {
        Self { assignment: Assignment::load(problem, rules, general) }
    }

    /// Tells each file's language and author.
    pub fn recognise(&self, files: &mut [LoadedFile]) {
        let assignment = &self.assignment;
        tell_usual_languages(files, assignment.languages);
        for file in files.iter_mut() {
            file.author = match self.provided_as(file) {
                Some(_) => Author::Teacher,
                None if assignment.is_starter(file) => Author::Starter,
                None => Author::Student,
            };
        }
        tell_notebooks_and_queries(files, assignment.languages);
        tell_backups(files);
        tell_products(files, &assignment.rules.commands);
        // A template, or a function for a driver, may be handed in as a header alone.
        let has_source = files.iter().any(|file| file.author != Author::Teacher && file.language.is_some());
        if !has_source && matches!(assignment.rules.purpose, Purpose::Calls(_)) {
            for file in files.iter_mut().filter(|file| is_header(file.name())) {
                file.language = assignment.languages.named(&(file.reader().defaults)().name).cloned();
            }
        }
    }

    /// The provided file that this is a copy of.
    fn provided_as(&self, file: &LoadedFile) -> Option<&LoadedFile> {
        let provided = || self.assignment.provided.iter();
        let by_name = |name: &str| provided().find(|given| Path::new(name).ends_with(given.name()));
        let is_found_anywhere = file.language.is_some() && !file.reader().conventions.is_script;
        let is_same = |given: &&LoadedFile| {
            given.own_name() == without_suffix(&file.own_name())
                && (is_found_anywhere || digest(given) == digest(file))
        };
        by_name(file.name()).or_else(|| provided().find(is_same))
    }

    /// `files` have been through [`Self::recognise`]. `folders` are all those of the submission.
    pub fn read(&self, files: &[LoadedFile], folders: &[String]) -> Result<Work, Trouble> {
        if let Purpose::Tests(target) = &self.assignment.rules.purpose {
            return Ok(Work {
                source: handed_in_tests::read(&self.assignment, target, files)?,
                rivals: Vec::new(),
            });
        }
        let all = self.ranked(files, folders);
        let first = all.first().ok_or(Trouble::Nothing)?;
        let (ties, is_settled) = (ties(&all), files.iter().any(|file| file.is_chosen));
        let source = |one: &Interpretation| Source {
            path: telling_file(one, &ties).into(),
            ..source_of(&self.assignment, files, one)
        };
        let rival = |one: &&Interpretation| Rival {
            source: source(one),
            kind: kind_of(&self.assignment, first, one, is_settled),
        };
        let mut work =
            Work { source: source(first), rivals: ties[1..].iter().take(MOST_JUDGED).map(rival).collect() };
        let named = named_but_outranked(&self.assignment, &all)
            .or_else(|| imported_namesake(&self.assignment, &all))
            .filter(|_| !is_settled);
        work.rivals.extend(named.map(|one| Rival { kind: RivalKind::Twin, ..rival(&one) }));
        let is_meant = |file: &&LoadedFile| {
            first.reached().any(|it| it.original_name == file.original_name)
                || (!is_settled
                    && file.is_changed_source()
                    && !file.is_backup
                    && self.assignment.expects(file.name()))
        };
        let is_replaced = |file: &&LoadedFile| {
            file.is_source() && self.provided_as(file).is_some_and(|given| digest(given) != digest(file))
        };
        let replaced = || listed(files.iter().filter(is_replaced).map(|file| &file.original_name));
        let doubt = if let Some(fault) = files.iter().filter(is_meant).find_map(LoadedFile::described_fault) {
            Some(fault)
        } else if work.rivals.iter().filter(|rival| rival.kind == RivalKind::Twin).count() == MOST_JUDGED {
            Some(format!(
                "the work could be any of {}",
                listed(ties.iter().map(|one| telling_file(one, &ties)))
            ))
        } else {
            let replaced = if first.has_work() || is_settled { String::new() } else { replaced() };
            (!replaced.is_empty())
                .then(|| format!("the student has changed only {replaced}, which the course's file replaces"))
        };
        if let Some(why) = doubt {
            (work.source.kind, work.rivals) = (SourceKind::InDoubt(why), Vec::new());
        }
        Ok(work)
    }

    /// The likeliest first, and no two that build the same.
    pub(super) fn ranked(&self, files: &[LoadedFile], folders: &[String]) -> Vec<Interpretation> {
        let mut all = self.interpretations(files, folders);
        for one in &mut all {
            let is_project = matches!(one.kind, SourceKind::OwnBuild(_)) && one.entry.is_none();
            let is_current = match is_project {
                true => !one.files[one.lead].is_backup,
                false => one.judged().any(|file| !file.is_backup),
            };
            one.rank.is_current = is_current;
            if let Some(entry) = one.entry.filter(|_| one.folders.is_empty()) {
                one.folders = empty_folders(one.files[entry].name(), files, folders);
            }
        }
        all.sort_by_key(|one| std::cmp::Reverse(one.rank));
        let mut seen = HashSet::new();
        all.retain(|one| seen.insert(identity(one)));
        all
    }

    fn interpretations(&self, submitted: &[LoadedFile], folders: &[String]) -> Vec<Interpretation> {
        let (assignment, commands) = (&self.assignment, &self.assignment.rules.commands);
        let in_place = |file: &LoadedFile| match self.provided_as(file) {
            Some(given) => given.renamed(format!("{}{}", folder_of(file.name()), given.own_name())),
            None => file.clone(),
        };
        let files = Vec::from_iter(submitted.iter().map(in_place));
        let has_source = submitted.iter().any(|file| file.language.is_some());
        let of_variant = |files: Vec<LoadedFile>| {
            if let Purpose::Suite(target) = &assignment.rules.purpose {
                return modules::interpretations(assignment, &files, folders, target);
            } else if commands.build.is_some() || commands.run.is_some() {
                let mut whole = own_build::interpretations(assignment, &files, folders);
                whole
                    .retain(|one| commands.build.is_some() || own_build::runs_own_file(&one.files, commands));
                if !whole.is_empty() {
                    return whole;
                }
            }
            let is_program = matches!(assignment.rules.purpose, Purpose::Program);
            let is_driven = is_program && (has_source || files.iter().any(LoadedFile::is_source));
            let mut found = if is_driven { driver::interpretations(assignment, &files) } else { Vec::new() };
            if found.is_empty() {
                found = if has_source { self.at_own_starts(&files) } else { executables(&files) };
            } else if files.iter().any(|file| file.is_chosen) && !found.iter().any(|one| one.rank.is_chosen) {
                found.extend(
                    self.at_own_starts(&files).into_iter().filter(|one| one.rank.is_chosen && one.rank.fits),
                );
            }
            for one in found.iter_mut().filter(|_| commands.run.is_some()) {
                if let SourceKind::Code(language) = &one.kind {
                    let (commands, languages) = (commands.clone(), vec![language.clone()]);
                    one.kind = SourceKind::OwnBuild(OwnBuild { commands, languages, is_compiled: true });
                }
            }
            found
        };
        variants(assignment, &files).into_iter().flat_map(of_variant).collect()
    }

    fn at_own_starts(&self, own: &[LoadedFile]) -> Vec<Interpretation> {
        let from = |(rank, at): (Rank, usize)| {
            let mut files = own.to_vec();
            lay_over(&mut files, self.assignment.provided_for(&own[at..=at]), folder_of(own[at].name()));
            own[at]
                .language
                .as_ref()
                .map(|language| Interpretation::starting_at(&self.assignment, files, at, language, rank))
        };
        let most = if self.assignment.is_thorough { MOST_RIVALS + 2 } else { MOST_JUDGED };
        let mut found = Vec::from_iter(
            starts::ranked(&self.assignment, own).into_iter().take(most).filter_map(from).flatten(),
        );
        // The teacher may have named one version of a part.
        if !found.iter().any(|one| one.rank.is_chosen && one.rank.fits) {
            for one in &mut found {
                let is_chosen = one.judged().any(|file| file.is_chosen);
                one.rank.is_chosen = is_chosen;
            }
        }
        found
    }

    /// Whether a file has what the cases call. `None` where they start a program, and only a run can tell.
    pub fn may_serve(&self, file: &LoadedFile) -> Option<bool> {
        let assignment = &self.assignment;
        match &assignment.rules.purpose {
            Purpose::Program | Purpose::Tests(_) => None,
            Purpose::Calls(functions) => {
                Some(starts::callable_in(file).iter().any(|it| functions.names.contains(it)))
            }
            Purpose::Suite(_) => Some(assignment.expected.iter().any(|it| it.names_shared_with(file) > 0)),
        }
    }

    /// Whether there is anything here that could be judged.
    pub fn holds_work(&self, files: &[LoadedFile]) -> bool {
        let rules = self.assignment.rules;
        let takes_headers =
            self.assignment.provided.iter().any(|file| !file.reader().conventions.headers.is_empty())
                || !matches!(rules.purpose, Purpose::Program);
        files.iter().any(|file| {
            file.language.is_some()
                || file.is_executable()
                || (takes_headers && lang::of_header(file.name()).is_some())
                || (rules.commands.build.is_some() && is_makefile(file.name()))
        })
    }
}

pub(super) fn executables(files: &[LoadedFile]) -> Vec<Interpretation> {
    let one = |at: usize| {
        let LoadedFile { is_chosen, claim, .. } = files[at];
        let name = NameRank { is_for_this_problem: claim == Claim::ThisProblem, ..NameRank::default() };
        let rank = Rank { is_chosen, fits: true, is_work: true, name, ..Rank::default() };
        Interpretation {
            reached: vec![0],
            ..Interpretation::new(SourceKind::Executable, vec![files[at].clone()], 0, rank)
        }
    };
    (0..files.len())
        .filter(|&at| files[at].is_executable() && files[at].claim != Claim::OtherProblem)
        .map(one)
        .collect()
}

/// The file by which to tell an interpretation from those that tie with it.
pub(super) fn telling_file<'a>(one: &'a Interpretation, equals: &[&Interpretation]) -> &'a str {
    let lead = one.files.get(one.lead).filter(|lead| lead.author != Author::Teacher);
    let is_telling = |file: &&LoadedFile| {
        !equals.iter().all(|other| {
            other
                .reached()
                .chain(other.files.get(other.lead))
                .any(|it| it.original_name == file.original_name)
        })
    };
    let own = || lead.into_iter().chain(one.judged());
    own()
        .find(is_telling)
        .or(own().next())
        .map_or(&one.files[one.lead].original_name, |file| &file.original_name)
}
