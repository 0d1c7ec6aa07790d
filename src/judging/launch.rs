//! Giving a program's execution all that a case gives it.

use super::attempt::Test;
use super::worksheet;
use crate::build::STARTER;
use crate::model::case::Streams;
use crate::run::{Collect, Execution, Staged, Typing};
use crate::sandbox::{Job, PROGRAM_DIR};

/// Variables that start so may change how a runtime starts, and with that how it serves warm runs.
const READ_BY_RUNTIMES: [&str; 6] = ["PYTHON", "JAVA", "_JAVA", "JDK", "LD_", "CLASSPATH"];

/// Gives a program's execution all that a case gives it, and has it collect what the case will look at.
pub fn execution_of_case<'a>(
    execution: Execution<'a>,
    test: &Test<'a>,
    streams: &'a Streams,
) -> Execution<'a> {
    let mut execution = with_case(execution, test, streams);
    if let Some(part) = test.options.part() {
        worksheet::keep_only(&mut execution, part);
    }
    execution
}

pub(super) fn with_case<'a>(
    mut execution: Execution<'a>,
    test: &Test<'a>,
    streams: &'a Streams,
) -> Execution<'a> {
    let (checks, mut files) = (test.options.checks(), test.files());
    let outputs = checks.iter().flat_map(|checks| &checks.output_files).map(|file| &file.name);
    let outputs = Vec::from_iter(outputs.chain(&streams.output_file).map(String::as_str));
    if let Some(place) = test.step {
        (execution.inherits, execution.bequeaths, execution.warm) = (place.folder, !place.is_last, None);
        // The program's own data is among what the first step left.
        execution.files.retain(|_| place.folder.is_none());
    }
    if let Some(line) = test.options.shell() {
        start_in_shell(&mut execution.job, line, test.options.solution_args.len());
    }
    let own = checks.map(|checks| &checks.setting);
    for setting in [&streams.setting].into_iter().chain(own) {
        setting.env.iter().for_each(|(name, value)| execution.job.set_variable(name, value));
        execution.masks.extend(&setting.masks);
    }
    let starts_otherwise = test.options.shell().is_some()
        || own.is_some_and(|own| !own.env.is_empty())
        || streams.setting.env.keys().any(|name| READ_BY_RUNTIMES.iter().any(|it| name.starts_with(it)));
    execution.warm.take_if(|_| starts_otherwise);
    if let Some(warm) = &mut execution.warm {
        warm.job.env.clone_from(&execution.job.env);
    }
    outputs.iter().for_each(|name| execution.reserve(name));
    match &streams.input_file {
        Some(name) => files.push(Staged::file(name, test.input)),
        None => execution.input = test.input,
    }
    execution.lay_over(files);
    let dialog = checks.map_or(&[][..], |checks| &checks.dialog);
    if !dialog.is_empty() || streams.ignore_prompts.is_some() {
        execution.typing =
            Some(Typing { dialog, ignored_prompts: streams.ignore_prompts, ..Typing::default() });
        // The time that it waits for a busy judge is not its own.
        execution.job.ignores_cpu_waits = true;
    }
    if test.options.is_like_reference() {
        execution.collects = Collect::Changes;
    } else if !outputs.is_empty() {
        execution.collects = Collect::Named(outputs);
    }
    execution
}

/// The case's own arguments, which end the command, become the shell's.
fn start_in_shell(job: &mut Job, line: &str, arguments: usize) {
    let shell = ["/bin/sh", "-c", line, "sh"].map(String::from);
    let command = Vec::from_iter(job.argv.splice(..job.argv.len() - arguments, shell));
    if let [only] = &command[..] {
        return job.set_variable("SOLUTION", only);
    }
    let quoted = command.iter().map(|word| format!("'{}'", word.replace('\'', r"'\''")));
    job.set_variable("JUDGE_COMMAND", &Vec::from_iter(quoted).join(" "));
    job.set_variable("SOLUTION", &format!("{PROGRAM_DIR}/{STARTER}"));
}
