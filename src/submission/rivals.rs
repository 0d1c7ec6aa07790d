//! Reading a student's files in other ways, once the likeliest reading has lost points.

use std::collections::HashSet;

use super::interpretation::{Interpretation, MOST_JUDGED, MOST_RIVALS, Rank, Surroundings};
use super::likeness::{identity, kind_of, ties};
use super::loaded_file::{Author, LoadedFile};
use super::reader::{Reader, executables, telling_file};
use super::roles::source_of;
use super::starts::evident_tests;
use super::surroundings::may_stand_in_for_input;
use crate::lang;
use crate::model::problem::Problem;
use crate::model::reading::{Claim, Submitted};
use crate::model::source::{Purpose, Rival, RivalKind, Source, SourceKind};
use crate::syntax::outline::Start;
use crate::text::file_names::folder_of;

impl Reader<'_> {
    pub fn recognised(&self, submitted: &Submitted) -> Vec<LoadedFile> {
        let all = submitted.files.iter().map(|file| file.0.clone());
        let mut files = LoadedFile::load_all(all, self.assignment.languages);
        for (file, &(_, claim, is_chosen)) in files.iter_mut().zip(&submitted.files) {
            (file.claim, file.is_chosen) = (claim, is_chosen);
        }
        self.recognise(&mut files);
        files
    }

    /// The readings that [`Self::read`] does not give. Some are worth trying only if the first `passed_nothing`.
    pub(super) fn rivals(
        mut self,
        files: &[LoadedFile],
        folders: &[String],
        passed_nothing: bool,
    ) -> Vec<Rival> {
        let likely = self.ranked(files, folders);
        let Some(first) = likely.first() else { return Vec::new() };
        let mut rivals = self.rearranged(files, first, passed_nothing);
        if files.iter().any(|file| file.is_chosen) {
            return rivals;
        }
        self.assignment.is_thorough = true;
        let is_named = first.has_work() && first.judged().any(|file| file.claim == Claim::ThisProblem);
        let mut others = self.ranked(files, folders);
        others.retain(|one| {
            (one.rank.fits || one.rank.found > 0) && (one.has_work() || !is_named || passed_nothing)
        });
        others.extend(self.scripts(files));
        if passed_nothing || !first.has_work() {
            others.extend(self.as_if_named(files, folders, first));
        }
        let mut seen = HashSet::<_>::from_iter(ties(&likely).into_iter().take(MOST_JUDGED + 1).map(identity));
        others.retain(|one| one.judged().next().is_some() && seen.insert(identity(one)));
        for one in others.iter().take(MOST_RIVALS) {
            let source = Source {
                path: telling_file(one, &[first, one]).into(),
                ..source_of(&self.assignment, files, one)
            };
            let kind = kind_of(&self.assignment, first, one, false);
            rivals.push(Rival {
                source,
                kind: if kind == RivalKind::Twin { RivalKind::Doubtful } else { kind },
            });
        }
        let may_need_all = |one: &&Interpretation| {
            let kind = kind_of(&self.assignment, first, one, false);
            let mut stand_ins = one.files.iter().filter(|file| may_stand_in_for_input(file.name()));
            matches!(kind, RivalKind::Rearranged | RivalKind::Unrelated | RivalKind::Unlikely)
                && stand_ins.any(|file| one.judged().any(|it| it.mentions(&file.own_name())))
        };
        for one in ties(&likely).into_iter().skip(1).chain(&others).filter(may_need_all).take(MOST_JUDGED) {
            let whole = Interpretation { surroundings: Surroundings::Whole, ..one.clone() };
            let path = telling_file(one, &[first, one]).into();
            let source = Source { path, ..source_of(&self.assignment, files, &whole) };
            rivals.push(Rival { source, kind: RivalKind::Unlikely });
        }
        let faults =
            files.iter().filter(|file| file.is_changed_source()).filter_map(LoadedFile::described_fault);
        let untried =
            (others.len() > MOST_RIVALS).then(|| format!("there are more than {MOST_RIVALS} programs"));
        let unknown = |why| Source::new(Default::default(), SourceKind::InDoubt(why), Vec::new());
        rivals.extend(
            faults.chain(untried).map(|why| Rival { source: unknown(why), kind: RivalKind::Unrelated }),
        );
        rivals
    }

    /// The same start, with what the first reading left out, or without what it put in.
    fn rearranged(&self, files: &[LoadedFile], first: &Interpretation, passed_nothing: bool) -> Vec<Rival> {
        let source = |one: &Interpretation| Source {
            path: telling_file(first, &[]).into(),
            ..source_of(&self.assignment, files, one)
        };
        let (usual, is_settled) = (source(first), files.iter().any(|file| file.is_chosen));
        let is_program = matches!(self.assignment.rules.purpose, Purpose::Program);
        let is_left_out = |file: &&LoadedFile| {
            !usual.reading.reached.iter().chain(&usual.reading.opened).any(|it| it == file.name())
        };
        let left_out = Vec::from_iter(first.files.iter().filter(is_left_out).filter(|file| !file.is_product));
        let has_input = is_program && left_out.iter().any(|file| may_stand_in_for_input(file.name()));
        let others = [
            (
                Surroundings::Whole,
                !left_out.is_empty()
                    || first.judged().any(|it| it.has_in_code(it.reader().conventions.computed_load_marks)),
                if has_input { RivalKind::Unlikely } else { RivalKind::Rearranged },
            ),
            (Surroundings::Bare, is_program, RivalKind::Rearranged),
            (Surroundings::Prebuilt, !is_settled, RivalKind::Doubtful),
        ];
        let rival = |(surroundings, _, kind)| Rival {
            source: source(&Interpretation { surroundings, ..first.clone() }),
            kind,
        };
        let mut rivals = Vec::from_iter(others.into_iter().filter(|other| other.1).map(rival));
        let all_sources = self.with_every_source(first).filter(|_| passed_nothing);
        rivals.extend(all_sources.map(|one| Rival { source: source(&one), kind: RivalKind::Rearranged }));
        let shape = |it: &Source| (it.files.len(), it.reading.opened.len(), it.reading.reached.len());
        rivals.retain(|rival| shape(&rival.source) != shape(&usual));
        // A path that leads upwards is meant from the program's own folder.
        let folder = first.entry.map(|at| folder_of(first.files[at].name())).filter(|it| !it.is_empty());
        if let Some(folder) = folder.filter(|_| first.judged().any(|file| file.text.contains("../"))) {
            let mut beside = source(&Interpretation { surroundings: Surroundings::Whole, ..first.clone() });
            beside.reading.folders.push(folder.trim_end_matches('/').into());
            beside.reading.starts_in = Some(folder.into());
            rivals.push(Rival { source: beside, kind: RivalKind::Rearranged });
        }
        rivals
    }

    /// As `gcc *.c` would build it, apart from other programs and tests.
    fn with_every_source(&self, first: &Interpretation) -> Option<Interpretation> {
        let SourceKind::Code(language) = &first.kind else { return None };
        let (tests, mut one) = (evident_tests(&self.assignment, &first.files), first.clone());
        let is_part = |&at: &usize| {
            let file = &first.files[at];
            file.belongs_to(language)
                && !(file.is_set_aside || tests.contains(&at) || first.reached.contains(&at))
                && file.outline().start == Start::Never
                && first.judged().any(|it| folder_of(it.name()) == folder_of(file.name()))
        };
        one.reached.extend((0..first.files.len()).filter(is_part));
        (!lang::of(language).conventions.is_script).then_some(one)
    }

    /// Shell scripts and other `#!` scripts, which count as chores while there is a source beside them.
    fn scripts(&self, files: &[LoadedFile]) -> Vec<Interpretation> {
        let rules = self.assignment.rules;
        let is_script = |file: &&LoadedFile| {
            file.author == Author::Student && file.language.is_none() && !file.is_binary()
        };
        let mut scripts = Vec::from_iter(files.iter().filter(is_script).cloned());
        if !matches!(rules.purpose, Purpose::Program) || rules.commands.words().next().is_some() {
            return Vec::new();
        }
        self.recognise(&mut scripts);
        let has_source = scripts.iter().any(|file| file.language.is_some());
        if has_source { self.ranked(&scripts, &[]) } else { executables(&scripts) }
    }

    /// What the teacher would get by naming each source that the course's driver or tests do not reach.
    fn as_if_named(
        &self,
        files: &[LoadedFile],
        folders: &[String],
        first: &Interpretation,
    ) -> Vec<Interpretation> {
        let is_called = matches!(self.assignment.rules.purpose, Purpose::Suite(_))
            || first.entry.is_some_and(|at| first.files[at].author == Author::Teacher);
        let tests = evident_tests(&self.assignment, files);
        let is_unread = |&at: &usize| {
            let file = &files[at];
            is_called
                && file.is_changed_source()
                && !tests.contains(&at)
                && !first.reached().any(|it| it.original_name == file.original_name)
        };
        let named = |at: usize| {
            let mut files = files.to_vec();
            files[at].is_chosen = true;
            let mut one = self.ranked(&files, folders).into_iter().next()?;
            one.files.iter_mut().for_each(|file| file.is_chosen = false);
            one.rank = Rank { is_chosen: false, is_changed: false, ..one.rank };
            Some(one)
        };
        (0..files.len()).filter(is_unread).take(MOST_JUDGED).filter_map(named).collect()
    }
}

pub fn rivals_of(problem: &Problem, submitted: &Submitted, passed_nothing: bool) -> Vec<Rival> {
    if problem.takes_tests() {
        return Vec::new();
    }
    let reader = Reader::new(&problem.name, &problem.submissions, &submitted.languages);
    let files = reader.recognised(submitted);
    reader.rivals(&files, &submitted.folders, passed_nothing)
}
