//! `judge gen`.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::console;
use super::context::Context;
use super::project::Project;
use crate::builtin::Shape;
use crate::checker::Data;
use crate::engine::{Jury, Worker};
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::problem::Problem;
use crate::store::atomic;
use crate::store::digest::Digest;
use crate::text::{count, one_line, read_text};

/// Write generated cases into a problem's test data
#[derive(clap::Args)]
#[command(after_help = "\
The same options always give the same files. A file that `judge gen` did not make, or that was
edited since, is never overwritten.

Examples:
  judge gen ddr --seed 7 --count 20
  judge gen locker --kind worst --count 1 --group large
  judge gen ddr --size 10 --stdout")]
pub struct Args {
    /// [default: every problem that has a generator]
    problem: Option<String>,
    /// The first case's seed; each further case takes the next
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many cases [default: 10, or 1 with --stdout]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: Option<u32>,
    /// The size of every case [default: growing up to the largest]
    #[arg(long, value_name = "N")]
    size: Option<u64>,
    /// For a built-in problem [default: a mix]
    #[arg(long)]
    kind: Option<Kind>,
    /// The folder below the problem's test data
    #[arg(long, value_name = "NAME", default_value = "generated")]
    group: PathBuf,
    /// Write below this folder instead of the problem's test data
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also write the reference's answers
    #[arg(long)]
    answers: bool,
    /// Print the inputs instead of writing files
    #[arg(long, conflicts_with_all = ["answers", "out"])]
    stdout: bool,
    #[command(flatten)]
    generator: GeneratorChoice,
}

#[derive(clap::Args, Clone)]
pub struct GeneratorChoice {
    /// Use this generator, called as: generator SEED SIZE
    #[arg(long, value_name = "PATH")]
    pub generator: Option<PathBuf>,
}

impl GeneratorChoice {
    pub fn apply(&self, project: &Project, problem: &mut Problem) -> Result<()> {
        if let Some(path) = &self.generator {
            problem.generator = Some(crate::sources::load(path, project.languages()).or_bad_file(path)?);
        }
        Ok(())
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Random,
    Edge,
    Worst,
}

/// What `judge gen` has made, kept beside the cases so that it travels with them.
#[derive(Serialize, Deserialize)]
struct GeneratedFiles {
    schema: u32,
    files: BTreeMap<PathBuf, String>,
}

const GENERATED_FILES: &str = ".generated.json";

/// Without line-end conversions, which git may make.
fn digest(data: Data) -> std::io::Result<String> {
    Ok(Digest::default().stream(Data::normalise(data.open()?))?.finish())
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<u8> {
        let project = context.project()?;
        if project.is_package() && !self.stdout && self.out.is_none() {
            refuse!("nothing is written into a package; pass --out DIR or --stdout");
        } else if !self.group.components().all(|part| matches!(part, Component::Normal(_))) {
            refuse!("--group must be a folder below the test data, such as `large`");
        }
        let every = self.problem.is_none()
            && !self.stdout
            && self.out.is_none()
            && self.generator.generator.is_none();
        let names = if every { project.names() } else { vec![project.choose(self.problem.as_ref())?] };
        let mut problems =
            names.iter().map(|name| project.definition(Some(name))).collect::<Result<Vec<_>>>()?;
        problems.iter_mut().try_for_each(|problem| self.generator.apply(&project, problem))?;
        problems.retain(|problem| !every || problem.generator.is_some() || problem.builtin().is_some());
        if problems.is_empty() {
            refuse!("no problem has a generator; set `generator` in judge.toml");
        }
        let engine = context.engine(&project, &problems, &[])?;
        let mut written = Vec::new();
        for problem in &problems {
            let jury = Jury::new(&engine, problem);
            let numbers: Vec<u32> = (0..self.count.unwrap_or(if self.stdout { 1 } else { 10 })).collect();
            let files = engine
                .map(&numbers, |worker, &number| self.make(&jury, worker, number, numbers.len() as u32))?
                .concat();
            if self.stdout {
                return console::print_data(|out| files.iter().try_for_each(|file| out.write_all(&file.1)))
                    .map(|()| 0);
            }
            written.extend(store(self.out.as_ref().unwrap_or(&problem.data), files)?);
        }
        context.show(&json!({"files": written}), |out| {
            written.iter().try_for_each(|path| writeln!(out, "{}", one_line(path)))?;
            writeln!(out, "wrote {}", count(written.len(), "file"))
        })?;
        Ok(0)
    }

    /// One case's files.
    fn make(
        &self,
        jury: &Jury,
        worker: &mut Worker,
        number: u32,
        of: u32,
    ) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let builtin = jury.builtin.filter(|_| jury.problem.generator.is_none());
        let (shape, label) = match self.kind {
            Some(_) if builtin.is_none() => {
                refuse!("--kind is for the built-in generators; your own takes a seed and a size")
            }
            _ if builtin.is_none() => (Shape::Random, "seed"),
            Some(Kind::Edge) => (Shape::Edge, "edge"),
            Some(Kind::Worst) => (Shape::Worst, "worst"),
            None if number + 1 == of && of > 2 => (Shape::Worst, "worst"),
            None if number % 3 == 1 => (Shape::Edge, "edge"),
            _ => (Shape::Random, "random"),
        };
        let largest = builtin.map_or(100, |builtin| builtin.largest());
        if let Some(size) = self.size.filter(|size| builtin.is_some() && *size > largest) {
            refuse!("size {size} is more than {} allows; the largest is {largest}", jury.problem.name);
        }
        let grown = if shape == Shape::Worst {
            largest
        } else {
            (largest as f64).powf(f64::from(number + 1) / f64::from(of)).round() as u64
        };
        let (seed, size) = (self.seed.wrapping_add(number.into()), self.size.unwrap_or(grown));
        let input = jury.generate(worker, shape, seed, size)?;
        if let Some(cause) =
            jury.why_invalid(worker, Data::Memory(&input), &jury.problem.general_options())?
        {
            refuse!("the generator made an invalid input with seed {seed} and size {size}: {cause}");
        }
        let folder = self.group.join(format!("{label}-{seed}"));
        let mut files = Vec::new();
        if self.answers {
            let answer = jury.answer(worker, Data::Memory(&input))?;
            files.push((
                folder.join("expected.txt"),
                answer.data().head(u64::MAX).or_judge("reading the answer")?,
            ));
        }
        files.insert(0, (folder.join("input.txt"), input));
        Ok(files)
    }
}

/// Writes all the files, or none if one would replace somebody's work.
fn store(root: &Path, files: Vec<(PathBuf, Vec<u8>)>) -> Result<Vec<String>> {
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
        let in_the_way = |name: &Path| {
            Error::Usage(format!(
                "{} was not made by `judge gen`, or has been edited; move it, or choose another --group or --seed",
                root.join(name).display()
            ))
        };
        if present(name).is_none_or(|old| old != new) {
            // An answer to the old input would be wrong for the new one.
            for replaced in [name, &answer] {
                match present(replaced) {
                    Some(old) if generated.files.get(replaced) != Some(&old) => {
                        return Err(in_the_way(replaced));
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
