//! Running a rule's `command` on a solution's sources, and reading what it says.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::finding::{Breach, Finding, Inspection};
use crate::build::Builder;
use crate::judging::Worker;
use crate::model::language::LanguageSettings;
use crate::model::limits::Limits;
use crate::model::reading::ClassifiedFile;
use crate::model::rule::Linter;
use crate::model::source_file::SourceFile;
use crate::run::{Data, Execution, Executor, Staged, StagedContent};
use crate::sandbox::Job;
use crate::store::digest::key_of;
use crate::text::excerpt;
use crate::toolchain::tool::Tool;

/// The error says why it cannot be told.
pub fn lint(inspection: &Inspection, worker: &mut Worker, linter: &Linter) -> Result<Finding, String> {
    let (Inspection { problem, source, .. }, machine) = (inspection, inspection.runner.machine);
    let names = |file: &ClassifiedFile| Some((file.built_as.clone()?, file.original.name.clone()));
    let all = source.files.iter().filter(|file| source.reading.reached.contains(&file.name));
    let (all, judged) =
        (Vec::from_iter(all.cloned()), Vec::from_iter(source.reading.judged().filter_map(names)));
    let own = Vec::from_iter(judged.iter().map(|names| names.0.as_str()));
    if own.is_empty() {
        return if all.is_empty() { Err("there is no source to read".into()) } else { Ok(Finding::Kept) };
    }
    let run =
        LinterRun::new(&machine.builder, linter, source.language().map(|it| &**it), problem.jury.limits)?;
    let key = key_of("lint", &(&run, &all, &judged, machine.builder.surroundings()))
        .map_err(|cause| cause.to_string())?;
    machine.builder.remembered(&key, || {
        let mut lint =
            |files: &[SourceFile]| machine.among_others(|| run.on(&mut worker.executor, files, &own));
        let said = lint(&all)?;
        let LinterOutput { code, text, crashed } = &said;
        let place = first_place(text, &judged);
        match code {
            0 => return Ok(Finding::Kept),
            _ if *crashed => return Err(format!("the command crashed:\n{text}")),
            // Checkstyle's exit code counts its findings.
            126 | 127 if place.is_none() => return Err(format!("the command could not start: {text}")),
            _ => {}
        }
        // A linter that is itself broken would cost the whole class its points.
        if !text.is_empty() && !own.iter().any(|name| text.contains(&format!("{name}:"))) {
            let emptied =
                |file: &SourceFile| SourceFile { name: file.name.clone(), path: "/dev/null".into() };
            if lint(&Vec::from_iter(all.iter().map(emptied)))? == said {
                return Err(format!("the command fails in the same way on an empty file:\n{text}"));
            }
        }
        let message = format!("it exited with code {code}\n{text}").trim_end().into();
        Ok(Finding::Broken(Breach { message, place }))
    })
}

/// The first `FILE:LINE`. `judged` pairs the name that the linter saw with the one handed in.
fn first_place(text: &str, judged: &[(String, String)]) -> Option<(String, usize)> {
    let place = |(seen, handed): &(String, String)| {
        text.match_indices(&format!("{seen}:")).find_map(|(at, found)| {
            let line = text[at + found.len()..].split(|c: char| !c.is_ascii_digit()).next()?;
            Some((at, (handed.clone(), line.parse().ok().filter(|&line| line > 0)?)))
        })
    };
    judged.iter().filter_map(place).min().map(|found| found.1)
}

/// Below the working folder, where no import or class path leads.
const STUDENT_FOLDER: &str = "student_files";
/// What a linter's script may start, wherever it is installed.
const RUNTIMES: [&str; 3] = ["java", "python3", "node"];

/// Serialised, it is all that the linter can read but the sources.
#[derive(Serialize)]
pub struct LinterRun<'a> {
    linter: &'a Linter,
    tools: Vec<Tool>,
    contents: Vec<String>,
    /// The workspace's folders that it may read, by their paths there.
    links: Vec<(PathBuf, PathBuf)>,
    limits: Limits,
    #[serde(skip)]
    job: Job,
}

#[derive(PartialEq)]
pub struct LinterOutput {
    pub code: i32,
    pub text: String,
    pub crashed: bool,
}

impl<'a> LinterRun<'a> {
    pub fn new(
        builder: &Builder,
        linter: &'a Linter,
        language: Option<&LanguageSettings>,
        limits: Limits,
    ) -> Result<Self, String> {
        let (mut job, name) = (Job::new(linter.words.clone(), limits), &linter.words[0]);
        let venv_programs = language.and_then(|language| Some(language.venv.as_ref()?.join("bin")));
        let in_venv = venv_programs.iter().map(|folder| folder.join(name)).find(|path| path.is_file());
        let mut tools = Vec::new();
        if !name.starts_with("./") || linter.files.is_empty() {
            let found = builder.tool(in_venv.as_deref().and_then(Path::to_str).unwrap_or(name))?;
            let tool = found.ok_or_else(|| format!("`{name}` is not installed"))?;
            // Only under the environment's own name does an interpreter find its packages.
            job.argv[0] = in_venv.as_ref().unwrap_or(&tool.path).to_string_lossy().into();
            tools.push(tool);
        }
        for runtime in RUNTIMES {
            tools.extend(builder.tool(runtime)?);
        }
        let folders = tools.iter().filter_map(|tool| tool.path.parent());
        let folders =
            venv_programs.as_deref().into_iter().chain(folders.filter(|it| *it != Path::new("/usr/bin")));
        let path = String::from_iter(folders.map(|folder| format!("{}:", folder.display())));
        job.env.push(format!("PATH={path}/usr/local/bin:/usr/bin:/bin"));

        let root = language.and_then(|language| Path::new(".").join(&language.root).canonicalize().ok());
        let in_workspace = |folder: &Path| Some(folder.strip_prefix(root.as_ref()?).ok()?.to_path_buf());
        let mut given =
            Vec::from_iter(language.iter().flat_map(|it| it.reads.iter().chain(&it.venv)).cloned());
        let installed = tools.iter().flat_map(|tool| &tool.reads);
        given.extend(
            installed.clone().filter(|folder| folder.is_dir() && in_workspace(folder).is_some()).cloned(),
        );
        job.reads = installed.chain(&given).cloned().collect();
        job.reads.sort();
        job.reads.dedup();
        let links = given.iter().filter_map(|folder| Some((in_workspace(folder)?, folder.clone())));
        let mut links = Vec::from_iter(links.filter(|link| link.0.file_name().is_some()));
        // Nothing may be made through a link, which leads to the teacher's own folder.
        links.sort();
        links.dedup_by(|inner, outer| inner.0.starts_with(&outer.0));
        Ok(Self { linter, contents: builder.contents(&tools, &given), tools, links, limits, job })
    }

    /// Of the `files`, those with these `names` stand for `{sources}`.
    pub fn on(
        &self,
        executor: &mut Executor,
        files: &[SourceFile],
        names: &[&str],
    ) -> Result<LinterOutput, String> {
        let filled = |word: &String| match word.as_str() {
            "{sources}" => names.iter().map(|name| format!("{STUDENT_FOLDER}/{name}")).collect(),
            _ => vec![word.clone()],
        };
        let job = Job { argv: self.job.argv.iter().flat_map(filled).collect(), ..self.job.clone() };
        let seen = self
            .staged(&job, files)
            .and_then(|files| executor.observe(&Execution { files, keeps: 64 << 10, ..Execution::new(job) }));
        let seen = seen.map_err(|cause| cause.to_string())?;
        let code = seen.exit_code(&self.limits).map_err(|fault| format!("the command {fault}"))?;
        let text = without_student_folder(&String::from_utf8_lossy(&seen.all_printed()));
        let crashed = has_stack_trace(&String::from_utf8_lossy(&seen.stderr));
        Ok(LinterOutput { code, text: excerpt(text.trim().as_bytes(), 2000, 20), crashed })
    }

    fn staged<'f>(&'f self, job: &Job, files: &'f [SourceFile]) -> io::Result<Vec<Staged<'f>>> {
        let is_linked =
            |file: &&SourceFile| self.links.iter().any(|link| Path::new(&file.name).starts_with(&link.0));
        let own = self.linter.files.iter().filter(|file| !is_linked(file));
        let mut staged = Vec::from_iter(own.map(|file| Staged::file(&file.name, Data::Saved(&file.path))));
        for file in files {
            let code = file
                .notebook_code()
                .map(|code| StagedContent::Bytes(crate::text::notebook::readable(&code).into()));
            let content = code.unwrap_or(StagedContent::Data(Data::Saved(&file.path)));
            staged.push(Staged::new(format!("{STUDENT_FOLDER}/{}", file.name), content));
        }
        for file in &mut staged {
            // Linters compare a file's mode with its first line, and the mode here is not the student's doing.
            let is_script =
                file.data().map(|data| data.head(2)).transpose()?.is_some_and(|start| start == b"#!");
            file.is_executable = is_script || job.argv[0].strip_prefix("./") == Some(&file.name);
        }
        let link = |(name, folder): &'f (PathBuf, PathBuf)| {
            Staged::new(name.to_string_lossy(), StagedContent::Link(folder.to_string_lossy().into()))
        };
        Ok(staged.into_iter().chain(self.links.iter().map(link)).collect())
    }
}

/// Students know their files by their own names.
fn without_student_folder(text: &str) -> String {
    static FOLDER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(&format!(r"(?-u:[\w./-])*{STUDENT_FOLDER}/")).ok());
    FOLDER.as_ref().map_or(text.into(), |folder| folder.replace_all(text, "").into())
}

/// Python's, Java's or Node's, each of which exits with the code that a finding has.
fn has_stack_trace(errors: &str) -> bool {
    errors.lines().any(|line| {
        line == "Traceback (most recent call last):"
            || (line.starts_with("\tat ") && line.contains(".java:"))
            || (line.starts_with("    at ") && line.contains("node:internal"))
    })
}
