//! The flags that several commands take, and what they set up.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ColorChoice, ValueEnum};
use serde::Serialize;

use super::console::{self, Console};
use crate::app::context::{Context, Settings};
use crate::app::grade::output_folder::Graded;
use crate::app::problem_set::sort_words;
use crate::app::reports::Target;
use crate::model::error::{Blame, Result};
use crate::report::formats::json;
use crate::report::terminal::{class, run};
use crate::results::document::{Document, SolutionResult};
use crate::sandbox::Level;
use crate::scoring::gradebook::needs_attention;
use crate::store::atomic;
use crate::text::units::{Bytes, parse_time};
use crate::workspace::{Overrides, Workspace};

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
    /// Start Python and Java anew for every case
    #[arg(long, global = true, env = "JUDGE_COLD", value_parser = clap::builder::FalseyValueParser::new())]
    pub cold: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", num_args = 0..=1, default_missing_value = "always")]
    pub color: ColorChoice,
}

impl Options {
    fn settings(&self) -> Settings {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        Settings {
            root: PathBuf::new(),
            package: self.package.clone(),
            time_limit: self.time_limit,
            jobs: self.jobs.map(usize::from),
            sandbox: self.sandbox.level(),
            cold: self.cold,
            overrides: Overrides::default(),
            state_folder: variable("JUDGE_STATE_DIR"),
            user_cache: variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache"))),
        }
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
    User,
    None,
}

impl SandboxChoice {
    pub fn level(self) -> Option<Level> {
        match self {
            Self::Auto => None,
            Self::Namespaces => Some(Level::Namespaces),
            Self::Landlock => Some(Level::Landlock),
            Self::User => Some(Level::User),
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

/// One command's settings, and where its results go.
pub struct Invocation {
    pub options: Options,
    pub app: Context,
}

impl Invocation {
    pub fn new(options: Options) -> Result<Self> {
        match options.color {
            ColorChoice::Auto => {}
            ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
        if let Some(directory) = &options.directory {
            std::env::set_current_dir(directory).or_bad_file(directory)?;
        }
        let here = std::env::current_dir().unwrap_or_default();
        let root = Workspace::handout_above(&here).map(PathBuf::from).unwrap_or_default();
        Ok(Self { app: Context::new(Settings { root, ..options.settings() }, &Console), options })
    }

    pub fn is_in_handout(&self) -> bool {
        self.options.package.is_none() && Workspace::is_handout(&self.app.settings.root)
    }

    /// The problem of a handout in whose folder of solutions the judge was started.
    pub fn problem_here(&self) -> Option<String> {
        let (here, top) = (std::env::current_dir().ok()?, self.app.settings.root.join("solutions"));
        Some(here.strip_prefix(top).ok()?.iter().next()?.to_str()?.into())
    }

    /// This invocation with `flags` in place of `judge.toml`. Files among `problems` become solutions.
    pub fn overridden(
        &self,
        flags: OverrideFlags,
        problems: &mut Vec<String>,
        solutions: &mut Vec<PathBuf>,
    ) -> Result<Self> {
        let OverrideFlags { cases, reference, checker, memory_limit, flags } = flags;
        let lone_solution = sort_words(&self.app, cases.is_some(), problems, solutions)?;
        let overrides = Overrides { cases, reference, checker, memory_limit, flags, lone_solution };
        let settings = Settings { overrides, ..self.app.settings.clone() };
        Ok(Self { app: Context::new(settings, &Console), options: self.options.clone() })
    }

    /// A command that is about this solution, with the flags that decide its results.
    pub fn command(
        &self,
        verb: &str,
        (problem, solution): (&str, &str),
        flags: &[(&str, Option<String>)],
    ) -> String {
        let is_lone = self.app.settings.overrides.lone_solution.is_some();
        let solution = if solution.starts_with('-') { format!("./{solution}") } else { solution.into() };
        let subject = if is_lone { vec![&*solution] } else { vec![problem, "--solution", &solution] };
        let directory = [("-C", self.options.directory.as_ref().map(|path| path.to_string_lossy().into()))];
        let flags =
            flags.iter().chain(&directory).filter_map(|(flag, value)| Some((*flag, value.as_deref()?)));
        let flags = flags.flat_map(|(flag, value)| {
            if value.starts_with('-') {
                vec![format!("{flag}={value}")]
            } else {
                vec![flag.into(), value.into()]
            }
        });
        let rest = Vec::from_iter(flags.chain(self.app.settings.passed_on()));
        shlex::try_join(["judge", verb].into_iter().chain(subject).chain(rest.iter().map(String::as_str)))
            .unwrap_or_default()
    }

    pub fn write_results(&self, document: &Document, out: &mut dyn Write) -> io::Result<()> {
        let is_plain_run =
            document.class.is_none() && document.scaling.is_empty() && document.changes.is_none();
        let write = if is_plain_run && self.is_in_handout() { run::write_for_student } else { run::write };
        write(document, out, &|result, case| {
            Some(self.repeating(
                if case.is_some() { "debug" } else { "run" },
                result,
                case.map(|it| it.case.clone()),
            ))
        })
    }

    pub fn repeating(&self, verb: &str, result: &SolutionResult, case: Option<String>) -> String {
        let solution = if Path::new(&result.path).exists() { &result.path } else { &result.solution };
        self.command(verb, (&result.problem, solution), &[("--case", case)])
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

    pub fn announce(&self, document: &Document, reports: &Reports) {
        super::github::announce(document, self.options.format == Format::Human && !reports.takes_stdout());
    }

    /// Publishes a class, tells whose grade changed and where the files are, and returns the exit code.
    pub fn publish_graded(
        &self,
        graded: &Graded,
        out: Option<&Path>,
        reports: &Reports,
        strict: bool,
    ) -> Result<u8> {
        self.publish(&graded.document, reports)?;
        let tell = |to: &mut dyn Write| {
            graded.earlier().map_or(Ok(()), |old| class::write_changes(old, &graded.document, to))
        };
        match self.options.format {
            Format::Human => console::print(tell)?,
            Format::Json => console::print_aside(tell),
        }
        graded.warnings.iter().for_each(|warning| console::warn(warning));
        out.iter().for_each(|out| console::note(&format!("wrote {}", out.display())));
        Ok(graded.document.exit_code().max(u8::from(strict && needs_attention(&graded.document))))
    }

    /// Prints a results document and writes its reports.
    pub fn publish(&self, document: &Document, reports: &Reports) -> Result<()> {
        let shown = if reports.takes_stdout() {
            Ok(())
        } else {
            self.show(document, |out| self.write_results(document, out))
        };
        self.announce(document, reports);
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

// The flags that stand for keys of `judge.toml`.
#[derive(clap::Args)]
#[command(next_help_heading = "In place of judge.toml")]
pub struct OverrideFlags {
    /// The folder of the cases [default with no workspace: test/, tests/ or samples/, or beside the file]
    #[arg(long = "cases", id = "case_folder", value_name = "DIR")]
    cases: Option<PathBuf>,
    /// A solution that gives the answers
    #[arg(long, value_name = "PATH")]
    reference: Option<String>,
    /// A kind such as float, a testlib checker's source, or a table as in judge.toml
    #[arg(long, value_name = "CHECKER")]
    checker: Option<String>,
    /// Replace the problem's memory limit
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<Bytes>,
    /// Flags for the compiler of a file with no workspace, such as '-std=c++20'
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    flags: Option<String>,
}

/// Reads a flag that takes one of these names, each of which stands for a value.
pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(PossibleValue, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.clone().map(|choice| choice.0)).try_map(move |name| {
        choices.iter().find(|choice| choice.0.get_name() == name).map(|choice| choice.1).ok_or("no such name")
    })
}
