//! Judging a problem, writing its package, and judging that to see that nothing has changed.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
use serde_json::json;

use super::data::{DataWriter, earns_a_group, is_scoring};
use super::limits::{beyond_a_package, validator_flags};
use super::programs;
pub use super::tree::Spec;
use super::tree::{Tree, plain};
use crate::app::context::Context;
use crate::app::draft::{Draft, require_unused};
use crate::app::problem_set::{ProblemSet, require_cases};
use crate::engine::{Engine, Plan, TestData};
use crate::judging::Test;
use crate::model::error::{Blame, Result, refuse};
use crate::model::judging::{Judging, Protocol};
use crate::model::problem::{Problem, Solution};
use crate::model::verdict::{Credit, Verdict};
use crate::package::Package;
use crate::results::document::SolutionResult;
use crate::scoring::Scorer;
use crate::text::{decode, extension, file_name, listed, paths_in, read_text, real};

#[derive(Serialize)]
pub struct Exported {
    pub cases: usize,
    pub submissions: Vec<String>,
}

pub fn export(context: &Context, name: Option<&String>, out: &Path, spec: Spec) -> Result<Exported> {
    let set = ProblemSet::open(context)?;
    if set.is_package() {
        refuse!("this is a package already; `export` is for a problem of a workspace");
    }
    require_unused(out)?;
    let mut problem = set.problems(&[set.choose(name)?])?.remove(0);
    require_cases(&problem)?;
    let beyond = beyond_a_package(&problem, spec);
    if !beyond.is_empty() {
        refuse!("a package cannot hold {}, so nothing was written", beyond.join("; "));
    }
    let is_listed = |path: &Path| problem.solutions.iter().any(|it| real(&it.source.path) == real(path));
    let reference = problem.reference_source().filter(|it| !is_listed(&it.path)).cloned();
    problem
        .solutions
        .extend(reference.map(|it| Solution::new(format!("reference-{}", file_name(&it.path)), it)));
    let engine = set.engine(std::slice::from_ref(&problem), &[])?;
    let results = judged(context, &engine, &problem)?;
    require_fit(&problem, &results)?;

    let draft = Draft::beside(out)?;
    let tree = Tree { root: draft.root(), spec };
    write_data(&tree, &engine, &problem, &results)?;
    write_metadata(&tree, &set, &problem)?;
    programs::add_input_validators(&tree, &problem)?;
    programs::add_output_validator(&tree, &problem)?;
    let mut written = Vec::new();
    for (solution, result) in problem.solutions.iter().zip(&results) {
        if matches!(result.verdict, Verdict::Ce | Verdict::Skip) {
            context.observer.warn(&format!("{} is left out, since it got {}", solution.name, result.verdict));
            continue;
        }
        let is_partial = spec == Spec::Legacy && earns_a_group(&problem, result);
        if is_partial && result.verdict != Verdict::Ac && result.score == Scorer::new(&problem).points(0) {
            context
                .observer
                .warn(&format!("{} is left out, since it fails a case and earns every point", solution.name));
            continue;
        }
        written.push((programs::add_submission(&tree, &solution.source, result, is_partial)?, result));
    }
    prove(&set, &engine, &tree, &written)?;
    if extension(out) == "zip" {
        draft.publish_file(|path| tree.zip_to(path))?;
    } else {
        draft.publish()?;
    }
    warnings(&problem, spec).for_each(|warning| context.observer.warn(warning));
    Ok(Exported { cases: problem.cases.len(), submissions: written.into_iter().map(|it| it.0).collect() })
}

fn judged(context: &Context, engine: &Engine, problem: &Problem) -> Result<Vec<SolutionResult>> {
    let document =
        engine.judge(std::slice::from_ref(problem), &Plan::default(), &context.observer.progress())?;
    engine.interrupt().check().map(|()| document.results)
}

fn require_fit(problem: &Problem, results: &[SolutionResult]) -> Result<()> {
    let is_testlib =
        problem.judging.programs().iter().any(|it| matches!(it.protocol, Protocol::Testlib { .. }));
    let has_score = |result: &SolutionResult| {
        result.cases.iter().any(|it| matches!(it.rare.credit, Some(Credit::Fraction(_))))
    };
    if let Some(result) = results.iter().find(|it| it.is_unexpected() || it.verdict == Verdict::Je) {
        refuse!(
            "{} gets {}, which is not expected, so nothing was written; see `judge run`",
            result.solution,
            result.verdict
        );
    } else if !results.iter().any(|result| result.verdict == Verdict::Ac) {
        refuse!("a package needs an accepted solution; put one in solutions/{}/", problem.name);
    } else if is_testlib && results.iter().any(has_score) {
        refuse!("a package cannot hold a testlib checker's partial scores, so nothing was written");
    }
    Ok(())
}

fn write_data(tree: &Tree, engine: &Engine, problem: &Problem, results: &[SolutionResult]) -> Result<()> {
    let data = TestData::new(engine, problem);
    let answers = engine.map(&problem.cases, |worker, case| data.prepare(worker, case))?;
    let tests = problem.cases.iter().zip(&answers);
    let tests =
        Vec::from_iter(tests.map(|(case, it)| Test::of_case(problem, case, it.as_ref().map(|it| it.data()))));
    if problem.judging.comparison().tolerance.is_some_and(|it| it.exact_integers) {
        for test in &tests {
            let answer = decode(&test.answer_or_empty().head(u64::MAX).or_judge("reading an answer")?);
            if let Some(integer) = answer.split_whitespace().find(|word| word.parse::<i128>().is_ok()) {
                refuse!(
                    "a package gives an answer such as {integer} a tolerance too, so nothing was written; \
                     set exact_integers = false in the checker"
                );
            }
        }
    }
    DataWriter { tree, problem, tests: &tests }
        .write(results.iter().any(|it| programs::failures(it).len() > 1))
}

fn write_metadata(tree: &Tree, set: &ProblemSet, problem: &Problem) -> Result<()> {
    let (limits, is_interactive) = (problem.limits, problem.judging.is_interactive());
    // The same for each export from this folder, since contest systems know a problem by it.
    let digest =
        blake3::hash(real(&set.path(".")).join(&problem.name).as_os_str().as_encoded_bytes()).to_hex();
    let uuid = format!(
        "{}-{}-8{}-8{}-{}",
        &digest[..8],
        &digest[8..12],
        &digest[12..15],
        &digest[15..18],
        &digest[18..30]
    );
    let kind = if is_scoring(problem) { "scoring" } else { "pass-fail" };
    let (seconds, mib) = (limits.cpu.as_secs_f64(), |bytes: u64| bytes.div_ceil(1 << 20));
    let mut text = format!("name: {}\nuuid: {uuid}\n", json!(problem.name));
    text += &match (tree.spec, &problem.judging) {
        (Spec::Current, _) => {
            let kinds = json!([kind, "interactive"][..1 + usize::from(is_interactive)]);
            format!("problem_format_version: 2025-09\ntype: {kinds}\n")
        }
        (_, Judging::Diff(how)) => {
            format!("type: {kind}\nvalidator_flags: {}\n", json!(validator_flags(how).join(" ")))
        }
        _ => {
            format!("type: {kind}\nvalidation: custom{}\n", if is_interactive { " interactive" } else { "" })
        }
    };
    text += &format!("limits:\n  memory: {}\n  output: {}\n", mib(limits.memory.0), mib(limits.output.0));
    match tree.spec {
        Spec::Legacy => tree.text("domjudge-problem.ini", &format!("timelimit = {seconds}\n"))?,
        Spec::Current if seconds.fract() == 0.0 => text += &format!("  time_limit: {seconds}\n"),
        Spec::Current => text += &format!("  time_limit: {seconds}\n  time_resolution: {seconds}\n"),
    }
    tree.text("problem.yaml", &text)?;
    let Some(statement) = &problem.statement else { return Ok(()) };
    let (folder, words) =
        (tree.called("problem_statement", "statement"), read_text(statement).or_bad_file(statement)?);
    tree.text(&format!("{folder}/problem.en.{}", extension(statement)), &words)?;
    let is_shown = |path: &std::path::PathBuf| {
        ["png", "jpg", "jpeg", "pdf", "svg"].contains(&&*extension(path))
            && words.contains(&crate::text::stem(&file_name(path)))
    };
    let mut images = paths_in(Path::new(".").join(statement).with_file_name("")).filter(is_shown);
    images.try_for_each(|path| tree.copy(&format!("{folder}/{}", plain(&file_name(&path))), &path))
}

fn warnings(problem: &Problem, spec: Spec) -> impl Iterator<Item = &'static str> {
    let has_factor =
        problem.solutions.iter().any(|it| problem.limits_for(&it.source).cpu != problem.limits.cpu);
    let is_markdown = problem.statement.as_ref().is_some_and(|path| extension(path) == "md");
    [
        ("the package has no statement; set `statement`", problem.statement.is_none()),
        ("the legacy format wants its statement in LaTeX", is_markdown && spec == Spec::Legacy),
        (
            "the package has no input validator; set `validator`",
            problem.jury.validators.is_empty() && problem.builtin().is_none(),
        ),
        ("a package has one time limit, so `time_factor` is not in it", has_factor),
    ]
    .into_iter()
    .filter_map(|(warning, applies)| applies.then_some(warning))
}

fn prove(
    set: &ProblemSet,
    engine: &Engine,
    tree: &Tree,
    written: &[(String, &SolutionResult)],
) -> Result<()> {
    let package = Package::open(&tree.root, None, set.languages())?;
    let again = judged(set.context, engine, &package.problem)?;
    let outcome = |result: &SolutionResult| {
        let verdicts = BTreeSet::from_iter(result.cases.iter().map(|case| case.verdict.code()));
        format!(
            "{} with {} points",
            listed(verdicts.iter()),
            crate::report::parts::explain::score(result.score)
        )
    };
    for (name, before) in written {
        let after = again.iter().find(|result| result.solution == *name);
        if after.is_none_or(|after| outcome(after) != outcome(before) || after.is_unexpected()) {
            let said =
                after.and_then(|it| it.deciding_case().map(|case| &case.message).or(Some(&it.message)));
            refuse!(
                "{} gets {} here, and {} in the package, so nothing was written\n{}",
                before.solution,
                outcome(before),
                after.map_or("nothing".into(), outcome),
                said.map_or("", String::as_str)
            );
        }
    }
    Ok(())
}
