//! Finding a suite's tests with the reference, which must pass each of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::build::Program;
use crate::engine::plan::Event;
use crate::engine::pool::Engine;
use crate::judging::suite::protocol::{Listed, Status};
use crate::judging::suite::run::{MOST_TESTS, SuiteRun};
use crate::judging::suite::verdict::Tested;
use crate::judging::{Candidate, Test, Worker};
use crate::lang::suite_driver;
use crate::model::case::Case;
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::language::Languages;
use crate::model::problem::Problem;
use crate::model::source::Source;
use crate::model::source_file::SourceFile;
use crate::model::suite::{ChosenTest, FamilyPosition, Isolate, Suite, SuiteKind, TestList, UnitTest};
use crate::model::verdict::Verdict;
use crate::run::Instrument;
use crate::store::digest::key_of;
use crate::store::stamps::Stamps;
use crate::submission::reached_from;
use crate::text::{excerpt, one_line, printable, stem};

/// A test that fails half of the time passes this many runs once in 4,096 tries.
const REPEATS: usize = 12;

#[derive(Clone, Copy)]
struct ReferencePass<'a> {
    engine: &'a Engine,
    suite: &'a Suite,
    program: &'a Program,
    problem: &'a Problem,
    events: &'a (dyn Fn(Event) + Sync),
    /// Each test is known to have passed, in the way that it is run.
    is_repeat: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Passed {
    Yes,
    OnlyCold,
    Skipped,
}

impl Engine {
    pub fn list_tests(
        &self,
        problem: &Problem,
        suite: &Suite,
        reference: &Source,
        events: &(dyn Fn(Event) + Sync),
    ) -> Result<TestList> {
        let program = self.on_one(|worker| self.build_helper(worker, reference, problem.compile_limits))?;
        let pass =
            ReferencePass { engine: self, suite, program: &program, problem, events, is_repeat: false };
        let stamps = Stamps::of(suite.files.iter().map(|file| file.path.as_path()));
        let key = key_of(
            "tests",
            &(&program, problem.jury.limits, suite, &suite.files, &suite.test_files, &suite.hidden_groups),
        );
        let (key, cache) = (key.or_refuse()?, &self.builder.cache);
        let unchanged = || stamps.check().map_err(Error::Judge);
        // Each step is kept, so that an interrupted pass goes on where it was.
        cache.remembered(&key, || {
            let mut list = cache.remembered(&format!("{key}-found"), || {
                pass.find().and_then(|list| unchanged().map(|()| list))
            })?;
            events(Event::Planned { cases: list.tests.len() });
            let passed = self.map(
                &Vec::from_iter(batches(&list).into_iter().enumerate()),
                |worker, (number, tests)| {
                    let key = format!("{key}-{number}");
                    let mut passed = cache
                        .get::<Vec<Option<Passed>>>(&key)
                        .map_or(vec![None; tests.len()], |entry| entry.note);
                    let ran = pass.run(worker, &list, tests, &mut passed);
                    if unchanged().is_ok() && passed.iter().any(Option::is_some) {
                        // Failing to keep it only costs time.
                        let _ =
                            cache.remove(&key).and_then(|()| cache.put(&key, cache.draft()?, passed.clone()));
                    }
                    ran.map(|()| Vec::from_iter(tests.iter().copied().zip(passed)))
                },
            )?;
            let passed = HashMap::<_, _>::from_iter(passed.into_iter().flatten());
            for (at, test) in std::mem::take(&mut list.tests).into_iter().enumerate() {
                match passed[&at] {
                    Some(Passed::Skipped) => list.skipped.push(test.case_name()),
                    passed => {
                        list.tests.push(UnitTest { runs_cold: passed == Some(Passed::OnlyCold), ..test })
                    }
                }
            }
            if list.tests.is_empty() {
                refuse!(
                    "{}: no test ran with the reference; check the suite's `kind`",
                    problem.data.path.display()
                );
            }
            unchanged().map(|()| list)
        })
    }

    /// Fails at a test that the reference passes only some of the time.
    pub fn repeat_reference(&self, problem: &Problem) -> Result<()> {
        let (Some(suite @ Suite { list: Some(list), .. }), Some(reference)) =
            (problem.judging.suite(), problem.reference_source())
        else {
            return Ok(());
        };
        let program = self.on_one(|worker| self.build_helper(worker, reference, problem.compile_limits))?;
        let pass = ReferencePass {
            engine: self,
            suite,
            program: &program,
            problem,
            events: &|_| {},
            is_repeat: true,
        };
        let rounds = Vec::from_iter(std::iter::repeat_n(batches(list), REPEATS).flatten());
        match self.map(&rounds, |worker, tests| pass.run(worker, list, tests, &mut vec![None; tests.len()])) {
            Err(Error::Usage(why)) => {
                refuse!("{why}\nIt passed before, so the test depends on chance; seed it, or remove it.")
            }
            other => other.map(drop),
        }
    }

    /// The files that these cases use, by their names in the working folder.
    pub fn files_needed(
        &self,
        problem: &Problem,
        reference: &Source,
        cases: &[&Case],
        languages: &Languages,
    ) -> Result<BTreeSet<String>> {
        let program = self.on_one(|worker| self.build_helper(worker, reference, problem.compile_limits))?;
        let who = Candidate::new(&program, problem.jury.limits);
        let runner = self.case_runner(problem)?;
        let opened = self.map(cases, |worker, case| {
            let ran = runner.run_under(
                worker,
                who,
                &Test::of_case(problem, case, None),
                (Instrument::Opens, who.limits.cpu),
            );
            ran.map(|attempt| attempt.measured.used_files).or_judge("watching what the tests open")
        })?;
        Ok(opened.into_iter().flatten().chain(compiled_with(problem, cases, languages)).collect())
    }
}

/// The tests that may share a run, by their indexes.
fn batches(list: &TestList) -> Vec<Vec<usize>> {
    let (place, mut all) =
        (|at: &usize| (&list.tests[*at].file, list.tests[*at].hidden), Vec::from_iter(0..list.tests.len()));
    all.sort_by_key(place);
    all.chunk_by(|a, b| place(a) == place(b)).map(Vec::from).collect()
}

impl ReferencePass<'_> {
    fn suite_run<'b>(&'b self, files: &'b [SourceFile], test_file: &'b str) -> SuiteRun<'b> {
        let who = Candidate::new(self.program, self.problem.jury.limits).ignoring_cpu_waits();
        SuiteRun::new(self.engine, self.suite, who, files, test_file)
    }

    fn find(&self) -> Result<TestList> {
        let (Self { suite, problem, .. }, mut list) = (*self, TestList::default());
        let listed = self.engine.map(&suite.test_files, |worker, file| {
            let (status, mut found) = self.list(worker, file)?;
            // A test whose parameters change from run to run is named by its position.
            if found.iter().any(|found| found.test.name.ends_with(']')) && suite.kind == SuiteKind::Pytest {
                let again = HashSet::<String>::from_iter(
                    self.list(worker, file)?.1.into_iter().map(|found| found.test.id),
                );
                let varying = HashSet::<String>::from_iter(
                    found.iter().filter(|it| !again.contains(&it.test.id)).map(|it| it.family.clone()),
                );
                for Listed { test, .. } in found.iter_mut().filter(|found| varying.contains(&found.family)) {
                    test.name.truncate(test.name.find('[').unwrap_or(test.name.len()));
                }
            }
            Ok((status, found))
        })?;
        let mut groups = HashMap::new();
        for (file, (status, found)) in suite.test_files.iter().zip(listed) {
            let tests = named(suite, file, found)?;
            let hidden = tests.iter().filter(|test| test.hidden).count();
            if let Some(other) = tests.first().and_then(|_| groups.insert(stem(file), file)) {
                refuse!("{other} and {file} would be one group; rename one");
            } else if suite.isolate == Isolate::File && (1..tests.len()).contains(&hidden) {
                refuse!(
                    "{file} mixes hidden and visible tests, which `isolate = \"file\"` would run together; move the hidden ones to a file of their own"
                );
            }
            list.withheld
                .extend((hidden > 0 || suite.hidden_groups.contains(&stem(file))).then(|| file.clone()));
            list.skipped.extend((status == Some(Status::Skipped)).then(|| stem(file)));
            list.tests.extend(tests);
        }
        if list.tests.len() > MOST_TESTS {
            refuse!(
                "{} has {} tests, and the limit is {MOST_TESTS}",
                problem.data.path.display(),
                list.tests.len()
            );
        }
        Ok(list)
    }

    fn list(&self, worker: &mut Worker, file: &str) -> Result<(Option<Status>, Vec<Listed>)> {
        let (files, suite) = (self.suite.files_for(file, &BTreeSet::new()), self.suite);
        let run = self.suite_run(&files, file);
        let (tested, result) = run.list(worker).or_judge("running the reference")?;
        let what = match suite.report.as_ref().filter(|_| result.is_none() && suite.lister.is_none()) {
            Some(report) => format!("with the reference, the command wrote no {report}"),
            None => "its tests cannot be listed with the reference".into(),
        };
        self.require_pass(file, &tested, &what)?;
        Ok((tested.status, result.map(|result| result.tests).unwrap_or_default()))
    }

    /// Fills in `passed` for those of `tests` that have no entry yet.
    fn run(
        &self,
        worker: &mut Worker,
        list: &TestList,
        tests: &[usize],
        passed: &mut [Option<Passed>],
    ) -> Result<()> {
        let (Self { suite, events, .. }, first) = (*self, &list.tests[tests[0]]);
        let open = Vec::from_iter((0..tests.len()).filter(|&at| passed[at].is_none()));
        let plain = |&at: &usize| {
            let test = UnitTest { failure_message: None, weight: None, ..list.tests[tests[at]].clone() };
            ChosenTest { test, is_in_withheld_file: false }
        };
        let chosen = Vec::from_iter(open.iter().map(plain));
        let files =
            suite.files_for(&first.file, &if first.hidden { BTreeSet::new() } else { list.withheld.clone() });
        let advance = || events(Event::Advanced { cases: 1, ran: true });
        let (run, all) = (
            SuiteRun { on_result: &advance, ..self.suite_run(&files, &first.file) },
            Vec::from_iter(&chosen),
        );
        events(Event::Advanced { cases: tests.len() - open.len(), ran: false });
        let is_good =
            |one: &Tested| one.attempt.ruling.verdict == Verdict::Ac || one.status == Some(Status::Skipped);
        let outcome =
            |one: &Tested| if one.status == Some(Status::Skipped) { Passed::Skipped } else { Passed::Yes };
        let together = match suite.isolate {
            _ if open.is_empty() => Vec::new(),
            Isolate::Test => run.apart(worker, &all),
            Isolate::File => run
                .whole_file(worker, &all)
                .or_judge("running the reference")?
                .into_iter()
                .map(Some)
                .collect(),
        };
        open.iter()
            .zip(&together)
            .for_each(|(&at, one)| passed[at] = one.as_ref().filter(|one| is_good(one)).map(outcome));
        for ((&at, test), first) in
            open.iter().zip(&chosen).zip(together).filter(|found| !found.1.as_ref().is_some_and(is_good))
        {
            let (name, has_failed) = (&test.test.name, first.is_some());
            // Only a JVM gives a test less than a process of its own.
            let one = match first.filter(|_| {
                suite.isolate == Isolate::File || suite.kind != SuiteKind::Junit || self.is_repeat
            }) {
                Some(one) => one,
                None => run.alone(worker, test).or_judge("running the reference")?,
            };
            let how = if suite.isolate == Isolate::Test {
                ", run by itself (if it needs earlier tests, set isolate = \"file\")"
            } else {
                ""
            };
            self.require_pass(&test.test.file, &one, &format!("the reference fails {name}{how}"))?;
            passed[at] = Some(if has_failed && outcome(&one) == Passed::Yes {
                Passed::OnlyCold
            } else {
                outcome(&one)
            });
        }
        Ok(())
    }

    fn require_pass(&self, file: &str, tested: &Tested, what: &str) -> Result<()> {
        let (ruling, detail) = (&tested.attempt.ruling, &tested.attempt.detail);
        let place = self.suite.path_of(file).map_or(file.into(), |path| path.display().to_string());
        let parts = [&ruling.message, &detail.failure, &detail.checker, &detail.stderr];
        let said =
            Vec::from_iter(parts.into_iter().map(String::as_str).filter(|part| !part.is_empty())).join("\n");
        match tested.status {
            Some(Status::Missing) => Err(Error::Judge(format!("{place}: {}", printable(&ruling.message)))),
            status if ruling.verdict == Verdict::Ac || status == Some(Status::Skipped) => Ok(()),
            _ => match tested.attempt.outcome.usage.refusal {
                Some(refusal) => Err(refusal.as_error()).or_judge(&place),
                None => refuse!("{place}: {what}: {}", printable(&said)),
            },
        }
    }
}

/// Gives each test of a file its place and a name that no other has, and applies the hidden groups.
fn named(suite: &Suite, file: &str, listed: Vec<Listed>) -> Result<Vec<UnitTest>> {
    let (mut owners, mut sizes) =
        (HashMap::<String, HashSet<String>>::new(), HashMap::<String, usize>::new());
    for Listed { family, test, .. } in &listed {
        owners.entry(test.name.clone()).or_default().insert(test.owner.clone());
        *sizes.entry(family.clone()).or_default() += 1;
    }
    let (mut taken, mut uses, mut placed) =
        (HashSet::new(), HashMap::<String, usize>::new(), HashMap::<String, usize>::new());
    let name = |Listed { family, test, .. }: Listed| {
        if test.weight.is_some_and(|weight| weight < 0.0) {
            refuse!("{file}: {} has a negative weight, which is not supported", test.name);
        }
        let is_shared = owners[&test.name].len() > 1 && !test.owner.is_empty();
        let name = if is_shared { format!("{}.{}", test.owner, test.name) } else { test.name };
        // A slash would start a group.
        let name = excerpt(one_line(&name).replace('/', "_").as_bytes(), 100, 1);
        let count = uses.entry(name.clone()).or_default();
        let mut numbered = std::iter::repeat_with(|| {
            *count += 1;
            if *count == 1 { name.clone() } else { format!("{name} #{count}") }
        });
        let name = numbered.find(|name| taken.insert(name.clone())).unwrap_or_default();
        let position = *placed.entry(family.clone()).and_modify(|position| *position += 1).or_default();
        let place = (!family.is_empty()).then(|| FamilyPosition { position, size: sizes[&family], family });
        let test = UnitTest { file: file.into(), name, place, ..test };
        let is_in_hidden_group =
            [stem(file), test.case_name()].iter().any(|name| suite.hidden_groups.contains(name));
        Ok(UnitTest {
            hidden: is_in_hidden_group || test.visibility.as_ref().is_some_and(|it| it != "visible"),
            ..test
        })
    };
    listed.into_iter().map(name).collect()
}

/// Files that are compiled with the tests never reach the working folder, so the sources must tell.
fn compiled_with(problem: &Problem, cases: &[&Case], languages: &Languages) -> Vec<String> {
    let Some(driver) = problem.judging.suite().and_then(|suite| suite_driver(suite.kind)) else {
        return Vec::new();
    };
    let Some(language) = languages.named(driver.language()) else { return Vec::new() };
    let tests = cases.iter().filter_map(|case| case.options.unit_test());
    let starts = BTreeSet::from_iter(tests.map(|chosen| chosen.test.file.as_str()));
    let files = cases.iter().flat_map(|case| &case.options.files).filter(|file| driver.compiles(&file.name));
    let files = BTreeMap::from_iter(files.map(|file| (&file.name, file)));
    reached_from(&starts, files.into_values().cloned(), language, languages)
}
