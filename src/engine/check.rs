//! The steps of `judge check`: the reference, and faults in the cases such as a repeated input or an easy guess.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::data::test_data::Answer;
use super::{Engine, Event, Plan, TestData};
use crate::judging::{Candidate, CaseRunner, Test, Worker, blame};
use crate::lang;
use crate::model::case::Case;
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::problem::Problem;
use crate::model::rule::{Construct, Demand};
use crate::model::verdict::Verdict;
use crate::results::check::{ProblemCheck, SolutionCheck};
use crate::results::document::RareFields;
use crate::results::document::{CaseResult, SolutionResult};
use crate::run::Data;
use crate::scoring::Scorer;
use crate::store::digest::key_of;
use crate::text::{excerpt, listed, show_points};

impl Engine {
    pub fn check(&self, problem: &Problem, events: &(dyn Fn(Event) + Sync)) -> Result<ProblemCheck> {
        let data = TestData::new(self, problem);
        let runner = self.case_runner(problem)?;
        let mut check = ProblemCheck {
            problem: problem.name.clone(),
            cases: problem.cases.len(),
            validated: data.can_validate(),
            ..ProblemCheck::default()
        };
        let prepared =
            self.map(&problem.cases, |worker, case| match examine(&data, &runner, worker, case) {
                Err(Error::Usage(fault)) => Ok(Err(fault)),
                other => other.map(Ok),
            })?;
        check.errors.extend(prepared.iter().filter_map(|case| case.as_ref().err().cloned()));
        check.errors.dedup();
        let answers: Option<Vec<_>> = prepared.into_iter().map(Result::ok).collect();
        check.errors.extend(
            answers
                .iter()
                .filter_map(|answers| data.refuse_idle_reference(answers).err())
                .map(|error| error.to_string()),
        );
        find_duplicates(&data, &mut check)?;
        if let Some(suite) = problem.judging.suite() {
            check.warnings.extend(suite.warnings());
            for stand_in in problem.cases.iter().filter_map(|case| case.options.stand_in()) {
                match self.on_one(|worker| self.build_helper(worker, stand_in, problem.compile_limits)) {
                    Err(Error::Usage(why)) => check.errors.push(why),
                    other => drop(other?),
                }
            }
            if problem.takes_tests() && !check.errors.is_empty() {
                return Ok(check);
            }
            match self.repeat_reference(problem) {
                Err(Error::Usage(why)) => check.errors.push(why),
                other => other?,
            }
        } else if !check.validated && !problem.cases.iter().any(|case| case.options.call().is_some()) {
            check.warnings.push("there is no validator, so the inputs were not checked".into());
        }
        let scorer = Scorer::new(problem);
        let worthless =
            scorer.pooled_groups().filter(|group| group.1 == 0.0 && !group.0.starts_with("sample"));
        check.warnings.extend(worthless.map(|(name, _)| {
            format!("the cases in {name} earn nothing, since other groups have all the points")
        }));
        let Some(answers) = answers else { return Ok(check) };
        if !problem.judging.is_interactive() && problem.judging.suite().is_none() && problem.passes == 1 {
            try_guessing(&data, &runner, &answers, &mut check)?;
        }
        let document = self.judge(std::slice::from_ref(problem), &Plan::default(), events)?;
        self.interrupt().check()?;
        check.errors.extend(self.unsteady_generators(problem)?);
        self.hold_reference_to_rules(problem, &mut check)?;
        check.warnings.extend(idle_items(problem));
        check.timing = self.time_margins(problem, &document.results, &mut check.warnings)?;
        check.solutions = document.results.into_iter().map(solution_check).collect();
        check.warnings.extend(caught_by_one_case(&check));
        if !check.solutions.iter().any(|solution| solution.verdict == Verdict::Ac) {
            check.warnings.push(
                "no solution is accepted, so nothing shows that the problem can be solved within its limits"
                    .into(),
            );
        }
        Ok(check)
    }

    /// A warning of the cases whose stated answers the reference does not give.
    pub fn cases_failed_by_reference(&self, problem: &Problem, plan: &Plan) -> Result<Option<String>> {
        let Some(mut alone) = problem.for_its_reference().filter(|_| problem.judging.suite().is_none())
        else {
            return Ok(None);
        };
        // It may be slower than the students must be.
        (alone.rules, alone.limits) = (Vec::new(), problem.jury.limits);
        alone.cases.retain(|case| {
            case.answer.is_some() || case.options.table().is_some() || problem.judging.is_interactive()
        });
        if alone.cases.is_empty() {
            return Ok(None);
        }
        let results = self.judge(&[alone], plan, &|_| {})?.results;
        let failed = results
            .iter()
            .flat_map(|result| &result.cases)
            .filter(|case| matches!(case.verdict, Verdict::Wa | Verdict::Re));
        let failed = Vec::from_iter(failed.map(|case| &case.case));
        Ok((!failed.is_empty()).then(|| {
            format!(
                "{}: the reference fails {}, which may cost everyone points; see `judge check`",
                problem.name,
                listed(failed.iter())
            )
        }))
    }

    fn hold_reference_to_rules(&self, problem: &Problem, check: &mut ProblemCheck) -> Result<()> {
        let Some(alone) = problem.for_its_reference().filter(|_| !problem.rules.is_empty()) else {
            return Ok(());
        };
        for result in self.judge(&[alone], &Plan::default(), &|_| {})?.results {
            check.errors.extend(result.deductions.iter().map(|taken| {
                let place = taken
                    .file
                    .as_ref()
                    .zip(taken.line)
                    .map(|(file, line)| format!("{file}:{line}: "))
                    .unwrap_or_default();
                format!("the reference breaks the rule `{}`: {place}{}", taken.rule, taken.message)
            }));
            check
                .errors
                .extend(result.score.is_none().then(|| format!("for the reference, {}", result.message)));
            check.warnings.extend(result.rule_notes.iter().map(|note| format!("for the reference, {note}")));
        }
        self.interrupt().check()
    }
}

fn idle_items(problem: &Problem) -> Vec<String> {
    let sources = problem.reference_source().into_iter().chain(problem.solutions.iter().map(|it| &it.source));
    let languages = BTreeMap::from_iter(
        sources.filter_map(|source| source.language()).map(|it| (&it.name, lang::of(it))),
    );
    let has = |word: &str| {
        languages
            .values()
            .filter_map(|it| crate::rules::support_for(it).vocabulary)
            .any(|it| it.keywords.split(' ').any(|own| own == word))
    };
    let items = problem.rules.iter().flat_map(|rule| match &rule.demand {
        Demand::Forbid(all) | Demand::Require(all) => &all[..],
        _ => &[],
    });
    let idle =
        items.filter(|item| matches!(item, Construct::Keyword(word) if !languages.is_empty() && !has(word)));
    idle.map(|item| format!("a rule names `{item}`, which can never match in {}", listed(languages.keys())))
        .collect()
}

/// Prepares a case, and holds its answer file against the reference.
fn examine(data: &TestData, runner: &CaseRunner, worker: &mut Worker, case: &Case) -> Result<Option<Answer>> {
    let computed = data.prepare(worker, case)?;
    let is_written = case.options.table().is_some() || case.options.call().is_some();
    if (is_written || data.problem.streams.are_files())
        && let Some(program) = data.reference_program(worker)?
    {
        let who = Candidate::new(&program, data.problem.jury.limits);
        let test = Test::of_case(data.problem, case, computed.as_ref().map(Answer::data));
        let ruling = runner.judge(worker, who, &test).or_judge("running the reference")?.ruling;
        return match ruling.verdict {
            Verdict::Ac => Ok(computed),
            Verdict::Je => Err(Error::Judge(ruling.message)),
            _ => refuse!("{}: the reference fails this case: {}", case.place(), ruling.message),
        };
    }
    let is_plain =
        data.problem.passes == 1 && case.options.files.is_empty() && case.options.solution_args.is_empty();
    if let Some(file) =
        case.answer.as_ref().filter(|_| data.can_answer() && data.builtin.is_none() && is_plain)
    {
        let test = Test::of_case(data.problem, case, None);
        let reference = data.answer(worker, test.input)?;
        let ruling = runner.check_output(worker, &test, reference.data()).or_judge("checking an answer")?;
        match ruling.verdict {
            Verdict::Ac => {}
            Verdict::Je => return Err(Error::Judge(ruling.message)),
            _ => refuse!(
                "{}: disagrees with the reference, whose output gets: {}",
                file.path().map_or(case.place(), |path| path.display().to_string()),
                ruling.message
            ),
        }
    }
    Ok(computed)
}

/// A repeat in another group may be meant, as when one subtask includes another.
fn find_duplicates(data: &TestData, check: &mut ProblemCheck) -> Result<()> {
    let problem = data.problem;
    let digests = data.engine.map(&problem.cases, |_, case| {
        key_of("input", &(Test::of_case(problem, case, None).input, &case.options))
            .or_bad_file(case.place().as_ref())
    })?;
    let (mut anywhere, mut in_group) = (HashMap::new(), HashMap::new());
    for (case, digest) in problem.cases.iter().zip(&digests) {
        let message = |first: &str| format!("duplicate cases: {} has the same input as {first}", case.name);
        match (
            *in_group.entry((digest, case.group)).or_insert(&case.name),
            *anywhere.entry(digest).or_insert(&case.name),
        ) {
            (first, _) if *first != case.name => check.errors.push(message(first)),
            (_, first) if *first != case.name && !case.input.path().is_some_and(|path| path.is_symlink()) => {
                check.warnings.push(message(first))
            }
            _ => {}
        }
    }
    Ok(())
}

/// No one would guess a longer answer.
const LONGEST_GUESS: u64 = 256;

/// Scores the empty output and the commonest answers as if a solution always printed them.
fn try_guessing(
    data: &TestData,
    runner: &CaseRunner,
    answers: &[Option<Answer>],
    check: &mut ProblemCheck,
) -> Result<()> {
    let problem = data.problem;
    let tests: Vec<Test> = problem
        .cases
        .iter()
        .zip(answers)
        .map(|(case, computed)| Test::of_case(problem, case, computed.as_ref().map(Answer::data)))
        .collect();
    let mut counts: BTreeMap<Vec<u8>, usize> = BTreeMap::new();
    for test in &tests {
        let answer = test.answer_or_empty().head(LONGEST_GUESS + 1).or_judge("reading an answer")?;
        if answer.len() as u64 <= LONGEST_GUESS && !answer.trim_ascii().is_empty() {
            *counts.entry([answer.trim_ascii_end(), b"\n"].concat()).or_default() += 1;
        }
    }
    let mut commonest = Vec::from_iter(counts);
    commonest.sort_by_key(|(_, count)| Reverse(*count));
    let scorer = Scorer::new(problem);
    let mut guesses = vec![("an empty output".to_string(), Vec::new())];
    for (answer, _) in commonest.into_iter().take(3) {
        guesses.push((format!("the constant output `{}`", excerpt(&answer, 40, 1)), answer));
    }
    if problem.judging.comparison().allows_prompts() {
        for last in [20, 1000] {
            let numbers = (0..=last).flat_map(|number| format!("{number}\n").into_bytes()).collect();
            guesses.push((format!("printing every number from 0 to {last}"), numbers));
        }
    }
    for (what, guess) in guesses {
        let rulings = data.engine.map(&tests, |worker, test| {
            runner
                .check_output(worker, test, Data::Memory(&guess))
                .map_err(|cause| blame("checking a guess", cause))
        })?;
        let cases = rulings
            .into_iter()
            .map(|ruling| CaseResult {
                rare: RareFields { credit: ruling.credit, ..RareFields::default() }.into(),
                ..CaseResult::not_run(ruling.verdict, ruling.message)
            })
            .collect();
        let mut result = SolutionResult { cases, ..SolutionResult::default() };
        scorer.score(&mut result);
        // Any answer passes its own case, which is no flaw unless that case is worth a great deal.
        let is_notable = |score: f64| {
            guess.is_empty() || result.passed() > 1 || scorer.points(0).is_some_and(|all| score * 2.0 > all)
        };
        match (result.score, result.deciding_case()) {
            (Some(score), _) if score > 0.0 && is_notable(score) => {
                check.warnings.push(format!(
                    "{what} would earn {} points, passing {} of {} cases",
                    show_points(score),
                    result.passed(),
                    tests.len()
                ));
            }
            (None, Some(case)) => check
                .warnings
                .push(format!("{what} would be JE, since the checker fails on it: {}", case.message)),
            _ => {}
        }
    }
    Ok(())
}

fn solution_check(result: SolutionResult) -> SolutionCheck {
    let caught_by =
        result.cases.iter().filter(|case| case.verdict.is_failure()).map(|case| case.case.clone()).collect();
    let message = result.deciding_case().map_or(&result.message, |case| &case.message).clone();
    SolutionCheck {
        solution: result.solution,
        verdict: result.verdict,
        unexpected: result.unexpected,
        message,
        caught_by,
    }
}

/// A warning for each case without which a wrong solution would be accepted.
fn caught_by_one_case(check: &ProblemCheck) -> Vec<String> {
    let mut by_case: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for wrong in check.solutions.iter().filter(|it| it.unexpected.is_none() && it.verdict != Verdict::Je) {
        if let ([only], 2..) = (&wrong.caught_by[..], check.cases) {
            by_case.entry(only).or_default().push(&wrong.solution);
        }
    }
    let warning = |(case, wrong): (&str, Vec<&str>)| {
        format!("only the case {case} catches {}; add another like it", listed(wrong.iter()))
    };
    by_case.into_iter().map(warning).collect()
}
