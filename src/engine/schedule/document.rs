//! Writing problems, solutions, attempts and shards down in the results document.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use walkdir::WalkDir;

use super::prepared::PreparedProblem;
use crate::engine::plan::{Plan, Shard};
use crate::engine::pool::Engine;
use crate::judging::Attempt;
use crate::lang;
use crate::model::error::{Blame, Result};
use crate::model::language::LanguageSettings;
use crate::model::problem::{Problem, Solution};
use crate::model::reading::Role;
use crate::model::source::{Source, SourceKind};
use crate::model::source_file::SourceFile;
use crate::model::verdict::Verdict;
use crate::results::document::RareFields;
use crate::results::document::{
    CaseResult, Detail, Document, FileRole, GroupInfo, ProblemInfo, SCHEMA, ShardInfo, SolutionResult,
    SourceText,
};
use crate::results::toolchains::Toolchains;
use crate::scoring::Scorer;
use crate::store::digest::{Digest, key_of};
use crate::submission::{self, starter_files};
use crate::text::units::millis;
use crate::text::{decode, file_name};

/// The source text kept for one solution.
const SOURCE_KEPT: u64 = 256 << 10;

pub fn blank_document(engine: &Engine) -> Document {
    Document { schema: SCHEMA, sandbox: engine.sandbox.level.to_string(), ..Document::default() }
}

pub fn describe_problem(problem: &Problem) -> ProblemInfo {
    let scorer = Scorer::new(problem);
    let group = |index: usize| GroupInfo {
        group: problem.groups[index].name.clone(),
        points: scorer.points(index),
        bonus: problem.groups[index].bonus,
        hidden: problem.groups[index].hidden,
    };
    let included = problem.submissions.includes.iter().flat_map(|(_, files)| files.clone());
    let starter: Vec<_> = submission::starter_files(&problem.submissions)
        .chain(included)
        .chain(problem.submissions.provided.clone())
        .collect();
    ProblemInfo {
        problem: problem.name.clone(),
        time_limit_ms: millis(problem.limits.cpu),
        memory_limit_kib: problem.limits.memory.as_kib(),
        output_limit_kib: problem.limits.output.as_kib(),
        points: scorer.points(0),
        groups: scorer.shown_groups().map(group).collect(),
        objective: problem.objective,
        reference: problem.reference_source().map(|source| file_name(&source.path)).unwrap_or_default(),
        starter: texts(starter.iter().filter(|file| starter.len() == 1 || is_source(file))),
    }
}

fn is_source(file: &SourceFile) -> bool {
    lang::of_file(&file.name).or(lang::of_header(&file.name)).is_some() || submission::is_makefile(&file.name)
}

fn texts<'a>(files: impl Iterator<Item = &'a SourceFile>) -> Vec<SourceText> {
    let mut room = SOURCE_KEPT;
    let text = |file: &SourceFile| {
        let mut bytes = Vec::new();
        match crate::text::notebook::is_notebook(&file.path) {
            true => crate::text::notebook::code(&file.path)
                .ok()?
                .as_bytes()
                .take(room)
                .read_to_end(&mut bytes)
                .ok()?,
            false => {
                File::open(&file.path).and_then(|source| source.take(room).read_to_end(&mut bytes)).ok()?
            }
        };
        room -= bytes.len() as u64;
        let cut = if room == 0 { "\n… (cut)" } else { "" };
        Some(SourceText { name: file.name.clone(), text: decode(&bytes).replace("\r\n", "\n") + cut })
    };
    files.filter_map(text).collect()
}

/// A solution none of whose cases has been run.
pub fn result_of(problem: &Problem, solution: &Solution, source: &Source) -> SolutionResult {
    let judged = source.reading.files.iter().filter(|file| file.role == Role::Judged);
    // Staff must see what they are asked to choose from.
    let unread = source.reading.unread().filter(|_| matches!(source.kind, SourceKind::InDoubt(_)));
    let is_script = |file: &SourceFile| {
        let mut start = [0; 2];
        File::open(&file.path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
    };
    let shown = judged.chain(unread).filter(|file| {
        !matches!(source.kind, SourceKind::Executable)
            || (solution.student.is_some() && is_script(&file.original))
    });
    let (student, student_key) = solution.student.clone().unzip();
    SolutionResult {
        problem: problem.name.clone(),
        solution: solution.name.clone(),
        // A temporary folder's name would differ from run to run.
        path: source
            .path
            .to_str()
            .filter(|_| student.is_none() && source.path.is_relative())
            .filter(|_| !matches!(source.kind, SourceKind::Command(_)))
            .unwrap_or_default()
            .into(),
        student,
        student_key,
        language: source.language_name().into(),
        time_limit_ms: millis(problem.limits_for(source).cpu),
        sources: texts(shown.map(|file| &file.original)),
        files: FileRole::all(&source.reading),
        choice: if solution.student.is_some() { submission::choice(source) } else { String::new() },
        ..SolutionResult::default()
    }
}

/// An input with no answer has not passed, however well its run ended.
pub fn as_unanswered(case: CaseResult) -> CaseResult {
    CaseResult {
        verdict: Verdict::Skip,
        message: "there is no answer to compare with".into(),
        score: 0.0,
        ..case
    }
}

pub fn set_unanswered_apart(problem: &Problem, mut result: SolutionResult) -> SolutionResult {
    let mut cases = problem.cases.iter();
    let was_shown = |it: &mut CaseResult| {
        cases.next().is_some_and(|case| case.options.is_unanswered()) && it.verdict == Verdict::Ac
    };
    result.unanswered = result.cases.extract_if(.., was_shown).map(as_unanswered).collect();
    if result.cases.is_empty() && !result.unanswered.is_empty() {
        (result.verdict, result.score, result.groups) = (Verdict::Skip, None, Vec::new());
        result.message = "no input has an answer; write 1.out beside 1.in, or pass --reference".into();
    }
    result
}

/// From one or more runs of a case: the first that failed, or else the medians.
pub fn case_result(mut attempts: Vec<Attempt>) -> CaseResult {
    let median = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        (values[values.len() / 2] + values[(values.len() - 1) / 2]) / 2.0
    };
    let failed = attempts.iter().position(|attempt| attempt.ruling.verdict != Verdict::Ac);
    if let Some(failed) = failed {
        attempts.drain(..failed);
    }
    let measure = |of: fn(&Attempt) -> f64| attempts.iter().map(of).collect::<Vec<_>>();
    let cpu = measure(|attempt| millis(attempt.outcome.usage.cpu));
    let wall_ms = median(measure(|attempt| millis(attempt.outcome.usage.wall)));
    let memory_kib = median(measure(|attempt| attempt.outcome.usage.memory.as_kib() as f64)) as u64;
    let Attempt { ruling, detail, reruns, warm, .. } = attempts.swap_remove(0);
    CaseResult {
        rare: RareFields {
            cpu_samples_ms: if cpu.len() > 1 { cpu.clone() } else { Vec::new() },
            credit: ruling.credit,
            value: ruling.value.filter(|_| ruling.verdict == Verdict::Ac),
            ..RareFields::default()
        }
        .into(),
        cpu_ms: median(cpu),
        wall_ms,
        memory_kib,
        cause: ruling.cause,
        reruns,
        warm,
        detail: (detail != Detail::default()).then(|| Box::new(detail)),
        ..CaseResult::not_run(ruling.verdict, ruling.message)
    }
}

/// What tells that shards are parts of one job. The digests are the same on every machine.
pub fn describe_shard(
    engine: &Engine,
    shard: Shard,
    plan: &Plan,
    problems: &[PreparedProblem],
) -> Result<ShardInfo> {
    let tests = problems.iter().map(|PreparedProblem { problem, test_keys, .. }| {
        let cases =
            Vec::from_iter(problem.cases.iter().map(|case| (&case.name, case.group, case.options.hidden)));
        let limits = (problem.limits, problem.jury.limits, problem.compile_limits);
        let judging = (&problem.judging, problem.passes, problem.builtin(), &problem.rules, &problem.streams);
        let starter = Vec::from_iter(starter_files(&problem.submissions));
        (&problem.name, limits, judging, cases, format!("{:?}", problem.groups), test_keys, starter)
    });
    let solutions = problems.iter().flat_map(|prepared| &prepared.problem.solutions);
    let solutions = Vec::from_iter(solutions.map(|solution| {
        (&solution.name, &solution.student, &solution.expect.label, &solution.source, &solution.submitted)
    }));
    let languages = BTreeMap::from_iter(
        problems
            .iter()
            .flat_map(|it| it.problem.sources().map(move |source| (&it.problem.name, source)))
            .filter_map(|(problem, source)| {
                let language = source.language()?;
                Some(((problem, &language.name), language))
            }),
    );
    let folders = BTreeSet::from_iter(
        languages.values().flat_map(|language| language.reads.iter().chain(&language.venv)),
    );
    let libraries: io::Result<Vec<_>> = folders.into_iter().map(|folder| digest_of_library(folder)).collect();
    let mut libraries = libraries.or_refuse()?;
    libraries.sort();
    let version = |language: &LanguageSettings| {
        let tool = engine.builder.tool(language.compile.first().or(language.run.first())?).ok()??;
        Some((language.name.clone(), tool.version))
    };
    let job = (env!("CARGO_PKG_VERSION"), libraries, plan.fail_fast, plan.repeats, Vec::from_iter(tests));
    Ok(ShardInfo {
        index: shard.index,
        count: shard.count,
        tests: key_of("job", &job).or_refuse()?,
        solutions: key_of("solutions", &solutions).or_refuse()?,
        toolchains: Toolchains(languages.values().filter_map(|language| version(language)).collect()),
        positions: (shard.index - 1..solutions.len()).step_by(shard.count).collect(),
    })
}

/// By content, without what installing writes of the machine that it was done on.
fn digest_of_library(folder: &Path) -> io::Result<String> {
    let is_environment = folder.join("pyvenv.cfg").exists();
    let top = if is_environment { folder.join("lib") } else { folder.into() };
    let is_local = |name: &OsStr| {
        ["__pycache__", ".git", "RECORD", "direct_url.json"].iter().any(|local| name == *local)
    };
    let walk =
        WalkDir::new(&top).sort_by_file_name().into_iter().filter_entry(|entry| !is_local(entry.file_name()));
    let mut digest = Digest::default();
    for file in walk.flatten().filter(|entry| entry.path().is_file()) {
        let name = file.path().strip_prefix(&top).unwrap_or(file.path());
        digest = digest.bytes(name.as_os_str().as_encoded_bytes()).stream(File::open(file.path())?)?;
    }
    Ok(digest.finish())
}
