//! Making cases with a problem's generator.

use std::path::{Component, PathBuf};

use super::generated_files::{Files, case_files, store};
use crate::app::context::Context;
use crate::app::problem_set::{ProblemSet, require_inputs};
use crate::builtin::{Shape, generator_of};
use crate::engine::{InputRequest, TestData};
use crate::judging::Worker;
use crate::model::error::{Result, refuse};
use crate::run::Data;
use crate::stress::SAME_INPUT;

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
