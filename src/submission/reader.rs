//! Reading a submission: the interpretation to judge, and those that could be meant as well.

use std::collections::HashSet;
use std::path::Path;

use super::assignment::{Assignment, digest};
use super::files::{Trouble, is_makefile};
use super::interpretation::{Interpretation, MOST_JUDGED, NameRank, Rank, lay_over};
use super::loaded_file::{
    Author, Claim, LoadedFile, is_header, promote_data_to_sources, tell_usual_languages,
};
use super::roles::source_of;
use super::suffix::without_suffix;
use super::versions::variants;
use super::{driver, modules, own_build, starts};
use crate::lang;
use crate::model::language::Languages;
use crate::model::problem::SubmissionRules;
use crate::model::source::{OwnBuild, Purpose, Rival, RivalKind, Source, SourceKind};
use crate::text::file_names::folder_of;
use crate::text::listed;

/// How many starts are tried in one set of files. Less likely ones change nothing.
const MOST_STARTS: usize = 8;

pub struct Reader<'a> {
    pub assignment: Assignment<'a>,
}

pub struct Work {
    pub source: Source,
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
        promote_data_to_sources(files, assignment.languages);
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
        let mut all = self.interpretations(files, folders);
        all.sort_by_key(|one| std::cmp::Reverse(one.rank));
        let mut seen = HashSet::new();
        all.retain(|one| {
            let parts = one.reached().chain(one.files.get(one.entry.unwrap_or(one.lead)));
            seen.insert(Vec::from_iter(parts.map(|file| (file.own_name(), digest(file)))))
        });
        let first = all.first().ok_or(Trouble::Nothing)?;
        let is_equal = |one: &&Interpretation| one.rank == first.rank && one.rank.fits && one.rank.is_work;
        let is_worth_a_run = |one: &&Interpretation| {
            let is_able = one.rank.fits || one.rank.found > 0 || !one.rank.is_not_named_as_test;
            !first.rank.is_chosen && one.has_work() && (is_equal(one) || (is_able && one.rank != first.rank))
                || (first.rank.is_chosen && is_equal(one))
        };
        let others = Vec::from_iter(all[1..].iter().filter(is_worth_a_run));
        let equals = Vec::from_iter([first].into_iter().chain(others.iter().copied().filter(is_equal)));
        let source = |one: &Interpretation| {
            let mut source = source_of(&self.assignment, files, one);
            source.path = telling_file(one, &equals).into();
            source
        };
        let rival = |one: &&Interpretation| {
            let reaches = |a: &Interpretation, b: &Interpretation| {
                a.reached().any(|it| it.original_name == b.files[b.lead].original_name)
            };
            let is_same_work = one.rank.fits && one.rank.name >= first.rank.name && reaches(first, one);
            let is_program = one.rank.fits && one.rank.is_changed && one.rank.is_not_named_as_test;
            let standing = match () {
                () if is_equal(one) => RivalKind::Equal,
                () if is_same_work && !first.files[first.lead].reads_input() => RivalKind::Inner,
                () if is_program && !reaches(first, one) => RivalKind::Apart,
                () => RivalKind::Lesser,
            };
            Rival { source: source(one), kind: standing }
        };
        let mut work =
            Work { source: source(first), rivals: others.iter().take(MOST_JUDGED - 1).map(rival).collect() };
        let unread = work.source.reading.unread();
        let replaced = files.iter().filter(|file| {
            file.is_source() && self.provided_as(file).is_some_and(|given| digest(given) != digest(file))
        });
        let unread =
            listed(unread.map(|file| &file.original.name).chain(replaced.map(|file| &file.original_name)));
        let fault = |file: &LoadedFile| Some(format!("{} {}", file.original_name, file.fault.as_ref()?));
        let doubt = if let Some(fault) = files.iter().filter(|file| file.is_changed_source()).find_map(fault)
        {
            Some(fault)
        } else if equals.len() > MOST_JUDGED {
            Some(format!(
                "the work could be any of {}",
                listed(equals.iter().map(|one| telling_file(one, &equals)))
            ))
        } else {
            let is_read =
                first.has_work() || !matches!(first.kind, SourceKind::Code(_) | SourceKind::OwnBuild(_));
            (!is_read && !unread.is_empty())
                .then(|| format!("the cases reach nothing that the student wrote, such as {unread}"))
        };
        if let Some(why) = doubt {
            (work.source.kind, work.rivals) = (SourceKind::InDoubt(why), Vec::new());
        }
        Ok(work)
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
            own[at].language.as_ref().map(|language| Interpretation::starting_at(files, at, language, rank))
        };
        let mut found = Vec::from_iter(
            starts::ranked(&self.assignment, own).into_iter().take(MOST_STARTS).filter_map(from).flatten(),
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

fn executables(files: &[LoadedFile]) -> Vec<Interpretation> {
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
fn telling_file<'a>(one: &'a Interpretation, equals: &[&Interpretation]) -> &'a str {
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
