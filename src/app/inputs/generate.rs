//! Making cases with a problem's generator, and writing them, never over somebody's work.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::app::context::Context;
use crate::app::problem_set::{ProblemSet, require_inputs};
use crate::builtin::{Shape, generator_of};
use crate::engine::{InputRequest, TestData};
use crate::judging::Worker;
use crate::model::call::CallAnswer;
use crate::model::error::{Blame, Result, refuse};
use crate::model::judging::Judging;
use crate::model::problem::Problem;
use crate::run::{Data, as_plain_text};
use crate::store::atomic;
use crate::store::digest::Digest;
use crate::stress::SAME_INPUT;
use crate::text::read_text;

pub struct Request {
    pub problem: Option<String>,
    pub seed: u64,
    pub count: Option<u32>,
    pub size: Option<u64>,
    pub shape: Option<Shape>,
    pub group: PathBuf,
    pub out: Option<PathBuf>,
    pub answers: bool,
    /// Return the inputs, and write nothing.
    pub stdout: bool,
    pub generator: Option<PathBuf>,
}

pub enum Generated {
    Inputs(Vec<u8>),
    Files(Vec<String>),
}

/// One case's files.
fn make(request: &Request, data: &TestData, worker: &mut Worker, number: u32, of: u32) -> Result<Files> {
    let builtin = generator_of(data.problem);
    let (shape, label) = match request.shape {
        Some(_) if builtin.is_none() => {
            refuse!("--kind is for the built-in generators; your own takes a seed and a size")
        }
        _ if builtin.is_none() => (Shape::Random, "seed"),
        Some(Shape::Edge) => (Shape::Edge, "edge"),
        Some(Shape::Worst) => (Shape::Worst, "worst"),
        None if number + 1 == of && of > 2 => (Shape::Worst, "worst"),
        None if number % 3 == 1 => (Shape::Edge, "edge"),
        _ => (Shape::Random, "random"),
    };
    let largest = builtin.map_or(100, |builtin| builtin.largest());
    if let Some(size) = request.size.filter(|size| builtin.is_some() && *size > largest) {
        refuse!("size {size} is more than {} allows; the largest is {largest}", data.problem.name);
    }
    let grown = if shape == Shape::Worst {
        largest
    } else {
        (largest as f64).powf(f64::from(number + 1) / f64::from(of)).round() as u64
    };
    let (seed, size) = (request.seed.wrapping_add(number.into()), request.size.unwrap_or(grown));
    let asked = InputRequest { shape, seed, size };
    let input = data.generate(worker, asked)?;
    if let Some(cause) = data.why_invalid(worker, Data::Memory(&input), &data.problem.general_options())? {
        refuse!("the generator made an invalid input with {asked}: {cause}");
    }
    let folder = request.group.join(format!("{label}-{seed}"));
    if request.stdout {
        return Ok(vec![(folder, input)]);
    }
    let answer = request.answers.then(|| data.answer_if_any(worker, &input)).transpose();
    let answer = answer.map_err(|error| asked.noted(error, &input))?.flatten();
    Ok(case_files(data.problem, &folder, input, answer))
}

pub fn generate(context: &Context, request: &Request) -> Result<Generated> {
    let set = ProblemSet::open(context)?;
    if set.is_package() && !request.stdout && request.out.is_none() {
        refuse!("nothing is written into a package; pass --out DIR or --stdout");
    } else if !request.group.components().all(|part| matches!(part, Component::Normal(_))) {
        refuse!("--group must be a folder below the test data, such as `large`");
    }
    let every =
        request.problem.is_none() && !request.stdout && request.out.is_none() && request.generator.is_none();
    let names = if every { set.names() } else { vec![set.choose(request.problem.as_ref())?] };
    let mut problems = names.iter().map(|name| set.definition(Some(name))).collect::<Result<Vec<_>>>()?;
    problems.iter_mut().try_for_each(|problem| set.replace_generator(problem, request.generator.as_ref()))?;
    problems.retain(|problem| !every || problem.jury.generator.is_some() || problem.builtin().is_some());
    if problems.is_empty() {
        refuse!("no problem has a generator; set `generator` in judge.toml");
    }
    problems.iter().try_for_each(require_inputs)?;
    problems.iter().for_each(|problem| set.warn_of_made_up_calls(problem));
    let engine = set.engine(&problems, &[])?;
    let mut written = Vec::new();
    for problem in &problems {
        let data = TestData::new(&engine, problem);
        let numbers: Vec<u32> = (0..request.count.unwrap_or(if request.stdout { 1 } else { 10 })).collect();
        let cases = engine
            .map(&numbers, |worker, &number| make(request, &data, worker, number, numbers.len() as u32))?;
        if cases.len() > 1 && cases.iter().all(|files| files[0].1 == cases[0][0].1) {
            context.observer.warn(&format!("{}: {SAME_INPUT}", problem.name));
        }
        let files = cases.concat();
        if request.stdout {
            return Ok(Generated::Inputs(files.into_iter().flat_map(|file| file.1).collect()));
        }
        written.extend(store(request.out.as_ref().unwrap_or(&problem.data.path), files)?);
    }
    Ok(Generated::Files(written))
}

/// What `judge gen` has made, kept beside the cases so that it travels with them.
#[derive(Serialize, Deserialize)]
struct GeneratedFiles {
    schema: u32,
    files: BTreeMap<PathBuf, String>,
}

/// Each file's path and content.
pub type Files = Vec<(PathBuf, Vec<u8>)>;

const GENERATED_FILES: &str = ".generated.json";

/// Without line-end conversions, which git may make.
fn digest(data: Data) -> std::io::Result<String> {
    Ok(Digest::default().stream(as_plain_text(data.open()?))?.finish())
}

/// Writes all the files, or none if one would replace somebody's work.
fn store(root: &Path, files: Files) -> Result<Vec<String>> {
    let path = root.join(GENERATED_FILES);
    let mut generated = match path.exists() {
        true => serde_json::from_str(&read_text(&path).or_bad_file(&path)?).or_bad_file(&path)?,
        false => GeneratedFiles { schema: 1, files: BTreeMap::new() },
    };
    if generated.schema != 1 {
        refuse!("{} was written by a newer judge; upgrade this one", path.display());
    }
    let mut stale = Vec::new();
    for (name, bytes) in &files {
        let (new, answer) =
            (digest(Data::Memory(bytes)).or_judge("hashing")?, name.with_file_name("expected.txt"));
        let present = |name: &Path| {
            root.join(name)
                .symlink_metadata()
                .is_ok()
                .then(|| digest(Data::Raw(&root.join(name))).unwrap_or_default())
        };
        if present(name).is_none_or(|old| old != new) {
            // An answer to the old input would be wrong for the new one.
            for replaced in [name, &answer] {
                match present(replaced) {
                    Some(old) if generated.files.get(replaced) != Some(&old) => {
                        refuse!(
                            "{} was not made by `judge gen`, or has been edited; move it, or choose another --group or --seed",
                            root.join(replaced).display()
                        );
                    }
                    Some(_) if replaced != name => stale.push(root.join(replaced)),
                    _ => {}
                }
            }
        }
    }
    stale.iter().try_for_each(|path| std::fs::remove_file(path).or_cannot_write(path))?;
    let written = files.iter().try_for_each(|(name, bytes)| {
        atomic::write(&root.join(name), bytes)?;
        generated.files.insert(name.clone(), digest(Data::Memory(bytes)).or_judge("hashing")?);
        Ok(())
    });
    atomic::write_with(&path, |out| Ok(serde_json::to_writer_pretty(out, &generated)?)).and(written)?;
    Ok(files.iter().map(|file| root.join(&file.0).to_string_lossy().into_owned()).collect())
}

pub fn case_files(problem: &Problem, folder: &Path, input: Vec<u8>, answer: Option<Vec<u8>>) -> Files {
    if !matches!(problem.judging, Judging::Calls(_)) {
        let answer = answer.map(|answer| (folder.join("expected.txt"), answer));
        return [(folder.join("input.txt"), input)].into_iter().chain(answer).collect();
    }
    let line = |(key, text): (&str, String)| format!("{key} = {}\n", toml::Value::from(text));
    let call = ("call", String::from_utf8_lossy(&input).trim_end().into());
    let expected = answer.and_then(|answer| String::from_utf8_lossy(&answer).parse::<CallAnswer>().ok());
    let lines = String::from_iter([call].into_iter().chain(expected.unwrap_or_default().keys()).map(line));
    vec![(folder.join("cases.toml"), format!("[[case]]\n{lines}").into())]
}
