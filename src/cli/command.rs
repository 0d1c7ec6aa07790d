//! The commands, and the one place that turns their results into an exit code.

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::commands::*;
use super::console;
use super::invocation::{Invocation, Options};
use crate::model::error::Result;

const EXAMPLES: &str = "\
Examples:
  judge run mine.cpp                           judge a file on the cases in tests/
  judge init && judge run                      start a workspace and judge it
  judge run ddr --solution mine.cpp            judge one file
  judge run --package hello.zip                judge a Kattis/ICPC package
  judge grade class.zip -p ddr --out grades    grade a class
  judge stress ddr --solution mine.cpp         find a small failing input

Exit codes:
  0 all as expected, 1 something was not, 2 bad usage or test data,
  3 the judge failed, 130 interrupted";

/// Runs solutions against test cases under time and memory limits, and reports their verdicts.
#[derive(Parser)]
#[command(name = "judge", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Grade(Box<grade::Args>),
    Stress(stress::Args),
    Shrink(shrink::Args),
    Debug(debug::Args),
    Scale(scale::Args),
    Compare(compare::Args),
    Merge(merge::Args),
    Report(report::Args),
    Autograder(autograder::Args),
    Handout(handout::Args),
    Export(export::Args),
    Solve(solve::Args),
    Gen(generate::Args),
    Bless(bless::Args),
    Check(check::Args),
    List(list::Args),
    Init(init::Args),
    Doctor(doctor::Args),
    Cache(cache::Args),
    Schema(manuals::Schema),
    Completions(manuals::Completions),
    Man(manuals::Manual),
}

pub fn main() -> ExitCode {
    ExitCode::from(dispatch(Cli::parse()).unwrap_or_else(|error| {
        console::error(&error.to_string());
        error.exit_code()
    }))
}

fn dispatch(cli: Cli) -> Result<u8> {
    let invocation = Invocation::new(cli.options)?;
    match cli.command {
        Command::Run(args) => args.execute(&invocation),
        Command::Grade(args) => args.execute(&invocation),
        Command::Stress(args) => args.execute(&invocation),
        Command::Shrink(args) => args.execute(&invocation),
        Command::Debug(args) => args.execute(&invocation),
        Command::Scale(args) => args.execute(&invocation),
        Command::Compare(args) => args.execute(&invocation),
        Command::Merge(args) => args.execute(&invocation),
        Command::Cache(args) => args.execute(&invocation),
        Command::Report(args) => args.execute(&invocation),
        Command::Autograder(args) => args.execute(&invocation),
        Command::Handout(args) => args.execute(&invocation),
        Command::Export(args) => args.execute(&invocation),
        Command::Solve(args) => args.execute(&invocation),
        Command::Gen(args) => args.execute(&invocation),
        Command::Bless(args) => args.execute(&invocation),
        Command::Check(args) => args.execute(&invocation),
        Command::List(args) => args.execute(&invocation),
        Command::Init(args) => args.execute(&invocation),
        Command::Doctor(args) => args.execute(&invocation),
        Command::Schema(args) => args.execute(),
        Command::Completions(args) => args.execute(Cli::command()),
        Command::Man(args) => args.execute(Cli::command()),
    }
}
