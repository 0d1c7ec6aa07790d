//! Finding a suite's tests with the reference, which must pass each of them.

use std::collections::{BTreeSet, HashMap};

use crate::build::Program;
use crate::engine::judging::attempt::Candidate;
use crate::engine::judging::suite::result::{Listed, Status, SuiteResult};
use crate::engine::judging::suite::run::run_unit_test;
use crate::engine::pool::{Engine, Worker};
use crate::model::case::Case;
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::problem::Problem;
use crate::model::source::Source;
use crate::model::suite::{Suite, TestList};
use crate::model::unit_test::UnitTest;
use crate::model::verdict::Verdict;
use crate::store::digest::key_of;
use crate::store::stamps::Stamps;
use crate::text::{excerpt, one_line, printable, stem};

const MOST_TESTS: usize = 5000;

impl Engine {
    pub fn list_tests(&self, problem: &Problem, suite: &Suite, reference: &Source) -> Result<TestList> {
        let program = self.on_one(|worker| self.build_helper(worker, reference, problem.compile_limits))?;
        let who = Candidate::new(&*program, problem.helper_limits);
        let stamps = Stamps::of(suite.files.iter().map(|file| file.path.as_path()));
        let files = (&suite.files, &suite.test_files, &suite.hidden_groups);
        let key = key_of("tests", &(who, suite, files, self.sandbox.level))
            .map_err(|cause| Error::Usage(cause.to_string()))?;
        let cache = &self.builder.cache;
        if let Some(entry) = cache.get::<TestList>(&key) {
            return Ok(entry.note);
        }
        let mut list = TestList::default();
        let listed = self.map(&suite.test_files, |worker, file| {
            let whole = UnitTest { file: file.clone(), ..UnitTest::default() };
            self.on_reference(worker, suite, who, &whole, &BTreeSet::new())
        })?;
        for (file, result) in suite.test_files.iter().zip(listed) {
            let tests = named(suite, file, result.tests)?;
            if tests.iter().any(|test| test.hidden) || suite.hidden_groups.contains(&stem(file)) {
                list.withheld.insert(file.clone());
            }
            list.skipped.extend((result.status == Status::Skipped).then(|| stem(file)));
            list.tests.extend(tests);
        }
        if list.tests.len() > MOST_TESTS {
            refuse!(
                "{} has {} tests, and the limit is {MOST_TESTS}",
                problem.data.display(),
                list.tests.len()
            );
        }
        let results = self
            .map(&list.tests, |worker, test| self.on_reference(worker, suite, who, test, &list.withheld))?;
        for (test, result) in std::mem::take(&mut list.tests).into_iter().zip(results) {
            match result.status {
                Status::Skipped => list.skipped.push(test.case_name()),
                _ => list.tests.push(test),
            }
        }
        if list.tests.is_empty() {
            refuse!("{}: no test ran with the reference; check the suite's `kind`", problem.data.display());
        }
        stamps.check().map_err(Error::Judge)?;
        let stored = cache.draft().and_then(|draft| cache.put(&key, draft, list));
        Ok(stored.or_judge("writing the cache")?.note)
    }

    /// The result of a test that passed or was skipped.
    fn on_reference(
        &self,
        worker: &mut Worker,
        suite: &Suite,
        who: Candidate<&Program>,
        test: &UnitTest,
        withheld: &BTreeSet<String>,
    ) -> Result<SuiteResult> {
        let case = Case::of_unit_test(
            suite,
            &UnitTest { failure_message: None, weight: None, ..test.clone() },
            withheld,
        );
        let mut once = || run_unit_test(self, worker, suite, who.patient(), &case.options);
        let (attempt, result) = once().or_else(|_| once()).or_judge("running the reference")?;
        let (ruling, detail) = (attempt.ruling, attempt.detail);
        match result {
            Some(result) if result.status == Status::Missing => {
                Err(Error::Judge(format!("{}: {}", case.place(), printable(&result.message))))
            }
            Some(result) if ruling.verdict == Verdict::Ac || result.status == Status::Skipped => Ok(result),
            result => {
                let what = match (test.id.as_str(), suite.report.as_ref().filter(|_| result.is_none())) {
                    (_, Some(report)) => format!("with the reference, the command wrote no {report}"),
                    ("", _) => "its tests cannot be listed with the reference".into(),
                    _ => format!("the reference fails {}, run by itself", test.name),
                };
                let parts = [ruling.message, detail.failure, detail.checker, detail.stderr];
                let said = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n");
                refuse!("{}: {what}: {}", case.place(), printable(&said))
            }
        }
    }
}

/// Gives each test of a file a name that no other has, and applies the hidden groups.
fn named(suite: &Suite, file: &str, mut listed: Vec<Listed>) -> Result<Vec<UnitTest>> {
    let mut ids = BTreeSet::new();
    listed.retain(|found| ids.insert(found.test.id.clone()));
    let mut uses = HashMap::<String, usize>::new();
    listed.iter().for_each(|found| *uses.entry(found.test.name.clone()).or_default() += 1);
    let mut taken = BTreeSet::new();
    let name = |Listed { owner, test }: Listed| {
        if test.weight.is_some_and(|weight| weight < 0.0) {
            refuse!("{file}: {} has a negative weight, which is not supported", test.name);
        }
        let is_shared = uses[&test.name] > 1 && !owner.is_empty();
        let name = if is_shared { format!("{owner}.{}", test.name) } else { test.name };
        // A slash would start a group.
        let name = excerpt(one_line(&name).replace('/', "_").as_bytes(), 100, 1);
        let numbered =
            (1..).map(|number| if number == 1 { name.clone() } else { format!("{name} #{number}") });
        let name = numbered.into_iter().find(|name| taken.insert(name.clone())).unwrap_or_default();
        let test = UnitTest { file: file.into(), name, ..test };
        let is_in_hidden_group =
            [stem(file), test.case_name()].iter().any(|name| suite.hidden_groups.contains(name));
        Ok(UnitTest { hidden: test.hidden || is_in_hidden_group, ..test })
    };
    listed.into_iter().map(name).collect()
}
