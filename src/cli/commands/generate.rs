//! `judge gen`.

use std::path::PathBuf;

use serde_json::json;

use crate::app::inputs::generate::{Generated, Request, generate};
use crate::builtin::Shape;
use crate::cli::console;
use crate::cli::invocation::{Invocation, one_of};
use crate::model::error::Result;
use crate::text::{count, one_line};

const SHAPES: [(&str, Shape); 3] =
    [("random", Shape::Random), ("edge", Shape::Edge), ("worst", Shape::Worst)];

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
    #[arg(long, value_parser = one_of(SHAPES.map(|(name, shape)| (name.into(), shape))))]
    kind: Option<Shape>,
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

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let Self { problem, seed, size, kind: shape, group, out, answers, stdout, .. } = self;
        let generator = self.generator.generator;
        let request =
            Request { problem, seed, count: self.count, size, shape, group, out, answers, stdout, generator };
        let written = match generate(&invocation.app, &request)? {
            Generated::Inputs(inputs) => {
                return console::print_data(|out| out.write_all(&inputs)).map(|()| 0);
            }
            Generated::Files(written) => written,
        };
        invocation.show(&json!({"files": written}), |out| {
            written.iter().try_for_each(|path| writeln!(out, "{}", one_line(path)))?;
            writeln!(out, "wrote {}", count(written.len(), "file"))
        })?;
        Ok(0)
    }
}
