//! Judging a student's tests by the faults that they catch.
//!
//! Those tests can read the program that they run on, so nothing that a run says is shown to their author.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use serde::Serialize;

use super::protocol::{Listed, Status};
use super::run::SuiteRun;
use super::verdict::Tested;
use crate::build::Program;
use crate::judging::attempt::{Attempt, Candidate};
use crate::judging::machine::{Machine, Worker};
use crate::model::limits::{Exit, Limits, Outcome, Usage};
use crate::model::source::Source;
use crate::model::source_file::SourceFile;
use crate::model::suite::{ChosenTest, FamilyPosition, Suite, UnitTest};
use crate::model::verdict::{Ruling, Verdict};
use crate::run::Servers;
use crate::sandbox::Level;
use crate::text::{count, excerpt, file_name};

/// In each file. Any more are left out.
const MOST_TESTS: usize = 1000;

#[derive(Serialize)]
pub struct StudentTests {
    reference: Arc<Program>,
    compile_limits: Limits,
    /// By the key of the student's program.
    #[serde(skip)]
    sorted: Mutex<HashMap<String, Arc<SortedOnce>>>,
}

type SortedOnce = OnceLock<Result<Sorted, String>>;

/// A student's tests, once they have run on the reference.
#[derive(Default)]
struct Sorted {
    /// Those that pass, file by file.
    passing: Vec<Vec<ChosenTest>>,
    /// The others, in words that the student wrote.
    left_out: Vec<String>,
    /// Why, for staff.
    reasons: String,
    /// By file and id, what each test was on the reference, and whether it failed there.
    meanings: HashMap<(String, String), (Meaning, bool)>,
}

/// A test's name without its position, and its parameter.
type Meaning = (String, String);

fn meaning_of(listed: &Listed) -> Meaning {
    let name = &listed.test.name;
    let name =
        if listed.parameter.is_empty() { name } else { name.split(['[', '/']).next().unwrap_or_default() };
    (name.into(), listed.parameter.clone())
}

impl Sorted {
    fn leave_out(&mut self, what: String, tested: &Tested) {
        let Attempt { ruling, detail, .. } = &tested.attempt;
        self.reasons += &format!("{what}: {}\n{}\n", ruling.message, detail.failure);
        if !self.left_out.contains(&what) {
            self.left_out.push(what);
        }
    }
}

/// An error where the judge or the sandbox may be the cause.
fn fails(tested: &Tested) -> io::Result<bool> {
    let Attempt { ruling, outcome, .. } = &tested.attempt;
    match outcome.usage.refusal {
        _ if ruling.verdict == Verdict::Je => Err(io::Error::other(ruling.message.clone())),
        Some(refusal) if ruling.verdict != Verdict::Ac => Err(refusal.as_error()),
        _ => {
            Ok(ruling.verdict != Verdict::Ac
                && !matches!(tested.status, Some(Status::Skipped | Status::Absent)))
        }
    }
}

struct Bench<'a> {
    machine: &'a Machine,
    suite: &'a Suite,
    files: Vec<SourceFile>,
    limits: Limits,
}

impl Bench<'_> {
    fn on<'b>(&'b self, program: &'b Program, file: &'b str) -> SuiteRun<'b> {
        let is_redirected = matches!(self.machine.sandbox.level, Level::Landlock | Level::User);
        // At the `user` level each program has a server of its own, and these runs keep changing programs.
        let is_warm = !self.machine.runs_cold && self.machine.sandbox.level != Level::User;
        let servers = is_warm.then_some((&self.machine.builder as &dyn Servers, usize::MAX));
        let who =
            Candidate { is_redirected, servers, ..Candidate::new(program, self.limits).ignoring_cpu_waits() };
        SuiteRun { forks_every_run: true, ..SuiteRun::new(self.machine, self.suite, who, &self.files, file) }
    }

    /// Whether each test passes in a quick run. One that does not has to run alone to be sure.
    fn pass_quickly(&self, worker: &mut Worker, program: &Program, tests: &[ChosenTest]) -> Vec<bool> {
        let results = match tests.first().filter(|_| !self.machine.runs_cold) {
            Some(first) => self.on(program, &first.test.file).apart(worker, &Vec::from_iter(tests)),
            None => tests.iter().map(|_| None).collect(),
        };
        results
            .iter()
            .map(|one| one.as_ref().is_some_and(|it| it.attempt.ruling.verdict == Verdict::Ac))
            .collect()
    }

    fn alone(&self, worker: &mut Worker, program: &Program, test: &ChosenTest) -> io::Result<Tested> {
        self.on(program, &test.test.file).alone(worker, test)
    }

    fn sort(&self, worker: &mut Worker, reference: &Program, test_files: &[String]) -> io::Result<Sorted> {
        let (mut sorted, written) =
            (Sorted::default(), String::from_iter(self.files.iter().map(SourceFile::text)));
        for file in test_files {
            let (listing, found) = self.on(reference, file).list(worker)?;
            let own_name = file_name(file.as_ref());
            if fails(&listing)? {
                sorted.leave_out(format!("all of {own_name}, which does not load"), &listing);
                continue;
            }
            let listed = found.map(|found| found.tests).unwrap_or_default();
            let chosen = |at: usize| {
                let (family, test) = (&listed[at].family, listed[at].test.clone());
                let members = |end: usize| listed[..end].iter().filter(|it| it.family == *family).count();
                let place = FamilyPosition {
                    family: family.clone(),
                    position: members(at),
                    size: members(listed.len()),
                };
                let place = (!family.is_empty()).then_some(place);
                let test =
                    UnitTest { file: file.clone(), place, weight: None, failure_message: None, ..test };
                ChosenTest { test, is_in_withheld_file: false }
            };
            let (tests, mut passing) =
                (Vec::from_iter((0..listed.len().min(MOST_TESTS)).map(chosen)), Vec::new());
            sorted
                .left_out
                .extend((listed.len() > MOST_TESTS).then(|| format!("{own_name} after test {MOST_TESTS}")));
            let passes = self.pass_quickly(worker, reference, &tests);
            for ((has_passed, test), listed) in passes.into_iter().zip(tests).zip(&listed) {
                let tested = (!has_passed).then(|| self.alone(worker, reference, &test)).transpose()?;
                let has_failed = tested.as_ref().map_or(Ok(false), fails)?;
                sorted
                    .meanings
                    .insert((file.clone(), test.test.id.clone()), (meaning_of(listed), has_failed));
                match tested {
                    Some(tested) if has_failed => {
                        let name = test.test.name.split(['[', '/']).next().unwrap_or_default();
                        let part = if name == test.test.name { "" } else { "a case of " };
                        let is_written =
                            !name.is_empty() && name.split('.').all(|part| written.contains(part));
                        sorted.leave_out(
                            if is_written {
                                format!("{part}{name}")
                            } else {
                                format!("a test in {own_name}")
                            },
                            &tested,
                        );
                    }
                    Some(tested) if tested.attempt.ruling.verdict != Verdict::Ac => {}
                    _ => passing.push(test),
                }
            }
            sorted.passing.push(passing);
        }
        Ok(sorted)
    }

    /// Where a test computes its parameters, one that fails on the reference may take another's place on a stand-in.
    fn is_left_out_there(
        &self,
        worker: &mut Worker,
        stand_in: &Program,
        test: &UnitTest,
        sorted: &Sorted,
    ) -> io::Result<bool> {
        let in_file =
            sorted.meanings.iter().filter(|((file, _), (_, has_failed))| *file == test.file && *has_failed);
        let left_out = Vec::from_iter(in_file.map(|(_, (meaning, _))| meaning));
        if left_out.is_empty() {
            return Ok(false);
        }
        let listed =
            self.on(stand_in, &test.file).list(worker)?.1.map(|found| found.tests).unwrap_or_default();
        let by_place =
            |place: &FamilyPosition| listed.iter().filter(|it| it.family == place.family).nth(place.position);
        let there = listed.iter().find(|it| it.test.id == test.id).or_else(|| by_place(test.place.as_ref()?));
        let own = sorted.meanings.get(&(test.file.clone(), test.id.clone())).map(|own| &own.0);
        Ok(there.map(meaning_of).is_some_and(|there| Some(&there) != own && left_out.contains(&&there)))
    }

    fn catcher<'t>(
        &self,
        worker: &mut Worker,
        [reference, stand_in]: [&Program; 2],
        sorted: &'t Sorted,
    ) -> io::Result<Option<&'t ChosenTest>> {
        for tests in &sorted.passing {
            for (has_passed, test) in self.pass_quickly(worker, stand_in, tests).into_iter().zip(tests) {
                // The reference runs again, since a test may fail by chance, or only when it runs alone.
                if !has_passed && fails(&self.alone(worker, stand_in, test)?)? {
                    let again = self.alone(worker, reference, test)?;
                    if !fails(&again)?
                        && again.attempt.ruling.verdict == Verdict::Ac
                        && !self.is_left_out_there(worker, stand_in, &test.test, sorted)?
                    {
                        return Ok(Some(test));
                    }
                }
            }
        }
        Ok(None)
    }
}

impl StudentTests {
    pub fn new(reference: Arc<Program>, compile_limits: Limits) -> Self {
        Self { reference, compile_limits, sorted: Mutex::default() }
    }

    pub fn judge(
        &self,
        (machine, suite): (&Machine, &Suite),
        worker: &mut Worker,
        who: Candidate,
        stand_in: &Source,
    ) -> io::Result<Attempt> {
        let (started, (files, test_files)) = (Instant::now(), who.program.handed_in_tests());
        let bench = Bench { machine, suite, files, limits: who.limits };
        let stand_in = machine.build_helper(worker, stand_in, self.compile_limits);
        // A compiler's message would quote the stand-in.
        let stand_in =
            stand_in.map_err(|_| io::Error::other("a stand-in does not build; `judge check` says why"))?;
        let slot = Arc::clone(
            self.sorted
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(who.program.key.clone())
                .or_default(),
        );
        let sorted = slot.get_or_init(|| {
            bench.sort(worker, &self.reference, test_files).map_err(|cause| cause.to_string())
        });
        let sorted = sorted.as_ref().map_err(|why| io::Error::other(why.clone()))?;
        let catcher = bench.catcher(worker, [&self.reference, &stand_in], sorted)?;
        let usage = Usage { wall: started.elapsed(), ..Usage::default() };
        let mut attempt = Attempt::accepted(Outcome { exit: Exit::Code(0), usage });
        attempt.detail.left_out = excerpt(sorted.left_out.join(", ").as_bytes(), 1000, 1);
        attempt.detail.checker = excerpt(sorted.reasons.as_bytes(), 2000, 30);
        match (catcher, sorted.passing.iter().map(Vec::len).sum()) {
            (Some(test), _) => {
                attempt.detail.checker.insert_str(0, &format!("caught by {}\n", test.test.name))
            }
            (None, 0) => {
                attempt.ruling =
                    Ruling::new(Verdict::Wa, "no test was found that passes on the right solution")
            }
            (None, tests) => {
                attempt.ruling = Ruling::new(
                    Verdict::Wa,
                    format!("this fault is not caught by the {}", count(tests, "test")),
                )
            }
        }
        Ok(attempt)
    }
}
