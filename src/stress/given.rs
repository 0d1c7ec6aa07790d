//! Cutting down an input that someone supplies, while it fails in the same way.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::shrink::simpler_edits;
use super::trial::Subject;
use crate::builtin::definition::without;
use crate::engine::TestData;
use crate::judging::{Attempt, Worker};
use crate::model::case::{Case, CaseKind, Checks, Content};
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::problem::{Problem, Solution};
use crate::model::verdict::Verdict;
use crate::results::failures::Symptom;
use crate::results::stress::Shrunk;
use crate::run::Data;
use crate::text::{one_line, real};

/// A line that is no longer than this is left whole.
const READABLE_LINE: usize = 200;

/// The case that has the file, or else one of a corpus, or else a plain one. Also the file that it has.
fn template<'a>(problem: &'a Problem, file: &'a Path) -> (Case, &'a Path) {
    let (wanted, name) = (real(file), file.file_name());
    let with_file = |case: &'a Case| {
        Some((case, case.given_paths().find(|path| path.file_name() == name && real(path) == wanted)?))
    };
    let of_corpus = |case: &'a Case| {
        let member =
            case.options.files.last().filter(|_| case.options.table().is_some_and(|it| it.has_each))?;
        Some((case, member.path.as_path()))
    };
    match problem.cases.iter().find_map(with_file).or_else(|| problem.cases.iter().find_map(of_corpus)) {
        Some((case, path)) => (case.clone(), path),
        None => {
            let (input, options) = (Content::File(file.into()), Arc::new(problem.general_options()));
            (Case { name: String::new(), input, answer: None, written_at: None, group: 0, options }, file)
        }
    }
}

/// Puts `copy` in the file's place. What the case expects of that file says nothing of another, so it goes.
fn adapt(case: &mut Case, (file, copy): (&Path, &Path), data: &TestData) {
    let options = Arc::make_mut(&mut case.options);
    options.files.iter_mut().filter(|it| it.path == file).for_each(|it| it.path = copy.into());
    if case.input.path() == Some(file) {
        case.input = Content::File(copy.into());
    }
    let is_round_trip = case.answer.as_ref().and_then(Content::path) == Some(file);
    case.answer = is_round_trip.then(|| Content::File(copy.into()));
    let CaseKind::Program(old) = &mut options.kind else { return };
    old.steps.iter_mut().for_each(|step| adapt(step, (file, copy), data));
    old.output_files.retain(|it| it.path == file);
    old.output_files.iter_mut().for_each(|it| it.path = copy.into());
    let checks_itself = is_round_trip || !old.output_files.is_empty();
    let like_reference = match &old.steps[..] {
        [] => {
            old.table.is_some()
                && data.reference.is_some()
                && !checks_itself
                && data.problem.streams.output_file.is_none()
        }
        steps => steps.iter().any(|step| step.options.is_like_reference()),
    };
    let has_answer = like_reference
        || is_round_trip
        || (!checks_itself
            && old.steps.is_empty()
            && (data.can_answer() || data.problem.judging.may_do_without_answers()));
    let Checks { setting, shell, steps, dialog, part, output_files, table, .. } = std::mem::take(old);
    *old = Checks {
        has_no_answer: !has_answer,
        like_reference,
        setting,
        shell,
        steps,
        dialog,
        part,
        output_files,
        table,
        ..Checks::default()
    };
}

struct Cutter<'a> {
    subject: Subject<'a>,
    case: Case,
    copy: &'a Path,
    runs: u64,
    deadline: Instant,
}

/// A wrong answer shows otherwise as it shrinks, so only its channel must stay.
fn symptom(Attempt { ruling, detail, .. }: &Attempt) -> Symptom {
    let says_more = ruling.verdict != Verdict::Wa || ruling.message.contains("exited with");
    Symptom::of(ruling.verdict, if says_more { &ruling.message } else { "" }, &detail.stderr)
}

impl Cutter<'_> {
    fn attempt(&mut self, worker: &mut Worker, input: &[u8]) -> Result<Attempt> {
        self.subject.data.engine.interrupt().check()?;
        std::fs::write(self.copy, input).or_cannot_write(self.copy)?;
        self.runs += 1;
        self.subject.judge_case(worker, &self.case)
    }

    /// Takes `input` for the best, if it fails alike.
    fn tries(&mut self, worker: &mut Worker, input: Vec<u8>, best: &mut (Vec<u8>, Attempt)) -> Result<bool> {
        match (Instant::now() < self.deadline).then(|| self.attempt(worker, &input)) {
            Some(Ok(attempt)) if symptom(&attempt) == symptom(&best.1) => *best = (input, attempt),
            Some(Err(Error::Interrupted)) => return Err(Error::Interrupted),
            // An input that the validator or the reference cannot take is of no use.
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Removes ever shorter stretches of pieces, until no single one can go.
    fn remove(
        &mut self,
        worker: &mut Worker,
        mut pieces: Vec<&[u8]>,
        best: &mut (Vec<u8>, Attempt),
    ) -> Result<()> {
        let mut width = pieces.len();
        while Instant::now() < self.deadline {
            let (before, mut start) = (pieces.len(), 0);
            width = width.min(before).div_ceil(2);
            while start < pieces.len() && width < pieces.len() && Instant::now() < self.deadline {
                let fewer = without(&pieces, start..pieces.len().min(start + width));
                if self.tries(worker, fewer.concat(), best)? { pieces = fewer } else { start += width }
            }
            if width <= 1 && pieces.len() == before {
                break;
            }
        }
        Ok(())
    }

    fn cut(&mut self, worker: &mut Worker, best: &mut (Vec<u8>, Attempt)) -> Result<()> {
        if self.subject.data.can_validate() {
            // Such an input may count its own lines.
            'simpler: loop {
                let deadline = self.deadline;
                for input in simpler_edits(&best.0).take_while(|_| Instant::now() < deadline) {
                    if input != best.0 && self.tries(worker, input, best)? {
                        continue 'simpler;
                    }
                }
                return Ok(());
            }
        }
        let is_line_end = |byte: &u8| *byte == b'\n';
        self.remove(worker, best.0.clone().split_inclusive(is_line_end).collect(), best)?;
        let is_long = |text: &[u8]| text.split(is_line_end).any(|line| line.len() > READABLE_LINE);
        if is_long(&best.0) {
            let ends_word = |byte: &u8| byte.is_ascii_whitespace() || b",;".contains(byte);
            self.remove(worker, best.0.clone().split_inclusive(ends_word).collect(), best)?;
        }
        if is_long(&best.0) {
            self.remove(worker, best.0.clone().chunks(1).collect(), best)?;
        }
        Ok(())
    }
}

/// The smallest input comes beside the result, byte for byte.
pub fn shrink_file(
    data: &TestData,
    solution: &Solution,
    file: &Path,
    time: Duration,
) -> Result<(Shrunk, Vec<u8>)> {
    let (problem, runner) = (data.problem, &data.engine.case_runner(data.problem)?);
    let (original, its_file) = template(problem, file);
    let input = Data::file(file, original.is_raw(problem.data.raw)).head(u64::MAX).or_refuse()?;
    let copy = tempfile::NamedTempFile::new().or_judge("making a temporary file")?;
    let mut case = original.clone();
    adapt(&mut case, (its_file, copy.path()), data);
    data.engine.on_one(|worker| {
        let subject = Subject::new(data, runner, solution, worker).map_err(|it| it.into_error(one_line(&solution.name)))?;
        let stated = (!original.name.is_empty() && real(its_file) == real(file)).then(|| subject.judge_case(worker, &original));
        let stated = stated.transpose()?.map(|attempt| attempt.ruling.verdict);
        let mut cutter = Cutter { subject, case, copy: copy.path(), runs: 0, deadline: Instant::now() + time };
        let first = cutter.attempt(worker, &input)?;
        let (bytes_before, mut best) = (input.len(), (input, first));
        let has_oracle = cutter.case.with_steps().any(|it| it.answer.is_some() || it.options.compares_output());
        match (stated, best.1.ruling.verdict) {
            (Some(Verdict::Ac), _) => best.1.ruling = crate::model::verdict::Ruling::accepted(),
            (Some(_), Verdict::Ac) | (None, Verdict::Ac) | (Some(Verdict::Wa), Verdict::Re) if !has_oracle => refuse!(
                "without a reference, only a crash or a limit can be shrunk, since nothing else tells what a smaller input should give; set `reference`, or pass --reference"
            ),
            (Some(_), Verdict::Ac) => refuse!("the solution fails the case {}, but agrees with the reference on it; see `judge check`", original.name),
            (_, Verdict::Ac) => {}
            _ => cutter.cut(worker, &mut best)?,
        }
        let (input, Attempt { ruling, detail, .. }) = best;
        let found = ruling.verdict != Verdict::Ac;
        let shrunk = Shrunk {
            found,
            input: found.then(|| String::from_utf8_lossy(&input).into()),
            verdict: ruling.verdict,
            message: ruling.message,
            detail,
            runs: cutter.runs,
            bytes_before_shrinking: bytes_before,
            shrinking_stopped: Instant::now() >= cutter.deadline,
        };
        Ok((shrunk, input))
    })
}
