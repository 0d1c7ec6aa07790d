//! A solution that its problem's `build` and `run` put together: its plan, and starting what it left.

use super::planning::{plan_sources, with_whole_paths};
use super::tools::{with_interpreter_from_path, with_line_feeds};
use crate::lang;
use crate::model::source::OwnBuild;
use crate::submission::is_makefile;
use crate::toolchain::plan::{BuildFile, BuildPlan, Failure};

const SHELL_WORDS: &str = "cd export set exec test [ if then else fi for while do done case esac . : true false echo exit umask ulimit unset ! { }";

pub fn plan(project: &OwnBuild, given: BuildPlan) -> Result<BuildPlan, Failure> {
    let mut files = given.files.clone();
    let mut run = project.commands.run.clone().unwrap_or_default();
    let product = run
        .first()
        .filter(|word| word.contains('/') && !word.starts_with(['/', '{']))
        .map(|word| word.trim_start_matches("./").to_owned());
    if let Some(name) = &product {
        run[0] = format!("{{dir}}/{name}");
    }
    if let Some(language) = project.languages.first().filter(|_| project.is_compiled) {
        let mut settings = with_whole_paths(language);
        let made = format!(
            "./{}",
            product.as_deref().map_or("program", |name| name.rsplit('/').next().unwrap_or(name))
        );
        if product.is_some() {
            run[0] = format!("{{dir}}/{}", &made[2..]);
        }
        settings
            .compile
            .iter_mut()
            .for_each(|word| *word = word.replace("{exe}", &made).replace("{dir}", "."));
        settings.run = run;
        let mut plan = plan_sources(&settings, given, None)?;
        // `run` may know a lone source by its own name.
        files.retain(|file| !plan.files.iter().any(|built| built.name == file.name));
        plan.files.extend(files);
        (plan.product.in_place, plan.product.keeps_sources) = (true, plan.compile.is_empty());
        return Ok(plan);
    }
    files.iter_mut().filter(|file| is_makefile(&file.name) || file.bytes.starts_with(b"#!")).for_each(
        |file| {
            with_line_feeds(file);
            with_interpreter_from_path(file);
            without_foreign_dependencies(file);
        },
    );
    let (mut compile, mut likely_cause) = (Vec::new(), None);
    if let Some(build) = &project.commands.build {
        let exports =
            project.languages.iter().filter_map(|it| (lang::of(it).tools.prepare_own_build)(&mut files));
        let exports: String = exports.map(|line| format!("{line}; ")).collect();
        // A script that an earlier build wrote must look older than its sources.
        let stale = product.filter(|name| files.iter().any(|file| file.name == *name));
        let backdate = if stale.is_some() { "touch -t 198001010000 \"./$1\"; " } else { "" };
        compile = ["/bin/sh".into(), "-c".into(), format!("{exports}{backdate}{build}"), "build".into()]
            .into_iter()
            .chain(stale)
            .collect();
        if programs_of(build).iter().any(|name| name == "make")
            && !files.iter().any(|file| is_makefile(&file.name))
        {
            likely_cause = Some(format!(
                "This is built with `{build}`, and there is no file called Makefile; hand one in beside the sources."
            ));
        }
    }
    let mut plan = BuildPlan { folders: given.folders, ..BuildPlan::in_place(files, compile, run) };
    plan.diagnosis.likely_cause = likely_cause;
    Ok(plan)
}

/// `makedepend` ends a Makefile with the headers of the machine that it ran on.
fn without_foreign_dependencies(file: &mut BuildFile) {
    if let Some(at) =
        memchr::memmem::find(&file.bytes, b"\n# DO NOT DELETE").filter(|_| is_makefile(&file.name))
    {
        let is_foreign =
            |line: &&[u8]| !line.starts_with(b"\t") && memchr::memmem::find(line, b".o: /").is_some();
        let rest = file.bytes.split_off(at);
        file.bytes
            .extend(rest.split_inclusive(|&byte| byte == b'\n').filter(|line| !is_foreign(line)).flatten());
    }
}

/// The installed programs that a line for the shell evidently starts.
pub fn programs_of(line: &str) -> Vec<String> {
    let words = shlex::split(line).unwrap_or_default();
    let commands =
        words.split_inclusive(|word| ["&&", "||", "|"].contains(&word.as_str()) || word.ends_with(';'));
    let is_plain = |name: &&str| {
        name.chars().all(|c| c.is_ascii_alphanumeric() || "+-_.".contains(c))
            && !SHELL_WORDS.split(' ').any(|word| word == *name)
    };
    commands
        .filter_map(|command| command.iter().find(|word| !word.contains('=')))
        .map(|name| name.trim_end_matches(';'))
        .filter(is_plain)
        .map(String::from)
        .collect()
}

/// The program that a failed build could not start, in the words of make or of the shell.
pub fn missing_program(message: &str) -> Option<&str> {
    const ENDINGS: [&str; 4] =
        [": not found", ": command not found", ": Command not found", ": No such file or directory"];
    let name = |line: &'_ str| -> Option<usize> {
        Some(ENDINGS.iter().find_map(|end| line.strip_suffix(end))?.len())
    };
    let lines = message
        .lines()
        .filter(|line| ["make", "/bin/sh: ", "/bin/bash: ", "build: "].iter().any(|it| line.starts_with(it)));
    let mut names =
        lines.filter(|line| !line.contains("***")).filter_map(|line| line[..name(line)?].rsplit(": ").next());
    // Exit code 127 tells a program from a file that is to be included. A relative path is the student's own.
    names.rfind(|name| !name.contains('/') || name.starts_with('/')).filter(|_| {
        message.contains("Error 127\n")
            || message.ends_with("127")
            || message.lines().rev().take(2).any(|line| line.ends_with("not found"))
    })
}
