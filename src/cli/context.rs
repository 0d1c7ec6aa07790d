//! The flags that every command takes, and what they set up.

use std::cell::OnceCell;
use std::io::{
    Write, {self},
};
use std::path::PathBuf;
use std::time::Duration;

use clap::{ColorChoice, ValueEnum};
use serde::Serialize;

use super::console;
use super::project::Project;
use crate::build::Builder;
use crate::engine::{Engine, default_jobs};
use crate::model::error::{Blame, Result};
use crate::model::problem::Problem;
use crate::report::{Target, json, terminal};
use crate::results::document::Document;
use crate::sandbox::{Interrupt, Level, Sandbox, SandboxConfig};
use crate::store::atomic;
use crate::text::units::{Bytes, parse_time};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Common options")]
pub struct Options {
    /// Work as if started in this folder
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub directory: Option<PathBuf>,
    /// Use a Kattis/ICPC package (a folder or a zip) instead of a workspace
    #[arg(long, value_name = "PATH", global = true)]
    pub package: Option<PathBuf>,
    /// Replace the problem's time limit
    #[arg(long, value_name = "TIME", global = true, value_parser = parse_time)]
    pub time_limit: Option<Duration>,
    /// Runs at a time [default: as many as cores and memory allow]
    #[arg(short, long, value_name = "N", global = true, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// What goes to standard output
    #[arg(long, global = true, default_value = "human")]
    pub format: Format,
    /// How programs are contained
    #[arg(long, global = true, default_value = "auto", env = "JUDGE_SANDBOX")]
    pub sandbox: SandboxChoice,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", num_args = 0..=1, default_missing_value = "always")]
    pub color: ColorChoice,
}

impl Options {
    /// Those that decide results, as arguments for another judge that starts in the same folder.
    pub fn passed_on(&self) -> Vec<String> {
        let options = [
            ("--package", self.package.as_ref().map(|path| path.to_string_lossy().into_owned())),
            ("--time-limit", self.time_limit.map(|limit| limit.as_secs_f64().to_string())),
            ("--sandbox", self.sandbox.level().map(|level| level.to_string())),
        ];
        options.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten().collect()
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Human,
    Json,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum SandboxChoice {
    Auto,
    Namespaces,
    Landlock,
    None,
}

impl SandboxChoice {
    pub fn name(self) -> String {
        self.level().map_or("auto".into(), |level| level.to_string())
    }

    pub fn level(self) -> Option<Level> {
        match self {
            Self::Auto => None,
            Self::Namespaces => Some(Level::Namespaces),
            Self::Landlock => Some(Level::Landlock),
            Self::None => Some(Level::None),
        }
    }
}

#[derive(clap::Args, Clone, Default)]
pub struct Reports {
    /// Also write a report: json, text, html, junit, markdown, gradescope, or for a class csv, canvas, moodle
    #[arg(long = "report", value_name = "KIND=PATH")]
    pub targets: Vec<Target>,
}

pub struct Context {
    pub options: Options,
    interrupt: OnceCell<Result<Interrupt>>,
}

impl Context {
    pub fn new(options: Options) -> Result<Self> {
        match options.color {
            ColorChoice::Auto => {}
            ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
        if let Some(directory) = &options.directory {
            std::env::set_current_dir(directory).or_bad_file(directory)?;
        }
        Ok(Self { options, interrupt: OnceCell::new() })
    }

    /// Until this is first called, Ctrl-C simply ends the judge.
    pub fn interrupt(&self) -> Result<Interrupt> {
        self.interrupt.get_or_init(|| Interrupt::install().or_judge("handling Ctrl-C")).clone()
    }

    pub fn project(&self) -> Result<Project> {
        Project::open(self)
    }

    /// `private` is whatever else, beyond the project, programs must not see.
    pub fn engine(&self, project: &Project, problems: &[Problem], private: &[PathBuf]) -> Result<Engine> {
        let memory = problems.iter().map(|problem| problem.limits.memory).max().unwrap_or(Bytes(0));
        if let Some(ceiling) = SandboxConfig::stack_ceiling().filter(|ceiling| *ceiling < memory) {
            console::warn(&format!(
                "this shell caps the stack at {ceiling}, so deep recursion may crash; start the judge without `ulimit -s`"
            ));
        }
        let mut secrets = project.folders();
        secrets.extend(problems.iter().map(|problem| problem.data.clone()).chain(private.iter().cloned()));
        let builder = Builder::new(project.cache()?);
        let sandbox = Sandbox::open(self.options.sandbox.level(), &secrets, &self.interrupt()?)?;
        if sandbox.config().level == Level::None {
            console::warn("programs run with no sandbox, and can read answers and change your files");
        }
        Engine::new(sandbox, builder, self.options.jobs.map_or_else(|| default_jobs(memory), usize::from))
    }

    /// Prints a result in the chosen format.
    pub fn show(
        &self,
        value: &impl Serialize,
        human: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        match self.options.format {
            Format::Human => console::print(human),
            Format::Json => console::print_data(|out| json::write(value, out)),
        }
    }

    /// Prints a results document and writes its reports.
    pub fn publish(&self, document: &Document, reports: &Reports) -> Result<()> {
        let shown = if reports.takes_stdout() {
            Ok(())
        } else {
            self.show(document, |out| terminal::write(document, out))
        };
        super::github::announce(self, document, reports);
        reports.write(document).and(shown)
    }
}

impl Reports {
    /// A report that is sent to standard output has it to itself.
    pub fn takes_stdout(&self) -> bool {
        self.targets.iter().any(|target| target.path.as_os_str() == "-")
    }

    /// One report that cannot be written does not cost the others.
    pub fn write(&self, document: &Document) -> Result<()> {
        let write = |target: &Target| match target.path.to_str() {
            Some("-") => console::print_data(|out| (target.render)(document, out)),
            _ => atomic::write_with(&target.path, |out| (target.render)(document, out)),
        };
        self.targets.iter().map(write).collect::<Vec<_>>().into_iter().collect()
    }
}
