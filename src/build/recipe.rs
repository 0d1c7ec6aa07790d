//! Everything that decides a build, gathered without running anything.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::script::{interpreter, with_line_feeds};
use super::tools::Tools;
use crate::lang;
use crate::lang::toolchain::{Tool, adapt_to_runtime};
use crate::lang::{BuildFile, BuildPlan, LARGEST_SOURCE, Unplanned, plan_executable, plan_sources};
use crate::model::language::LanguageSettings;
use crate::model::limits::Limits;
use crate::model::source::{Source, SourceFile, SourceKind};
use crate::store::digest::key_of;
use crate::text::units::Bytes;
use crate::text::{extension, read_bounded, with_constants};

const LARGEST_EXECUTABLE: Bytes = Bytes::mib(512);

#[derive(Clone, Debug)]
pub enum Failure {
    /// The source's fault, with the compiler's message.
    Compile(String),
    MissingToolchain(String),
    /// It cannot be run here, which says nothing of whether it is right.
    Unsupported(String),
    Judge(String),
}

impl From<Unplanned> for Failure {
    fn from(why: Unplanned) -> Self {
        match why {
            Unplanned::Broken(why) => Self::Compile(why),
            Unplanned::Ambiguous(why) => Self::Unsupported(why),
        }
    }
}

/// The key is a digest of all the rest, so that nothing that a build uses can be left out of it.
#[derive(Clone, Serialize)]
pub struct Recipe {
    #[serde(skip)]
    pub key: String,
    #[serde(skip)]
    pub(super) language: Arc<LanguageSettings>,
    pub(super) plan: BuildPlan,
    /// Those of the files that every run finds in its working folder.
    pub(super) data: Vec<BuildFile>,
    pub(super) toolchain: Toolchain,
    pub(super) limits: Limits,
}

#[derive(Clone, Default, Serialize)]
pub(super) struct Toolchain {
    tools: Vec<Tool>,
    libraries: Vec<String>,
    pub compile_env: Vec<String>,
    pub run_env: Vec<String>,
    pub compile_reads: Vec<PathBuf>,
    pub run_reads: Vec<PathBuf>,
}

impl Recipe {
    pub(super) fn of(source: &Source, limits: Limits, tools: &Tools) -> Result<Self, Failure> {
        let files = read_files(source)?;
        let data = files.iter().zip(&source.files).filter(|(_, file)| is_data(source, file));
        let data = data.map(|(read, _)| read.clone()).collect();
        let plan = match &source.kind {
            SourceKind::Unsupported(why) => return Err(Failure::Unsupported(why.clone())),
            SourceKind::Refused(why) => return Err(Failure::Compile(why.clone())),
            SourceKind::Code(language) => plan_sources(language, files, source.entry.as_deref())?,
            SourceKind::Executable => plan_executable(files),
            SourceKind::Scripted => {
                let compile =
                    Vec::from_iter(files.iter().any(|file| file.name == "build").then(|| "./build".into()));
                let (keeps_sources, run) = (compile.is_empty(), vec!["{dir}/run".into()]);
                BuildPlan { files, compile, run, keeps_sources, in_place: true, ..BuildPlan::default() }
            }
        };
        Self::new(source.language(), plan, data, limits, tools)
    }

    /// Of a program of the judge's own.
    pub(super) fn of_text(
        language: &Arc<LanguageSettings>,
        text: &str,
        tools: &Tools,
    ) -> Result<Self, Failure> {
        let file = BuildFile { name: "main".into(), bytes: text.into() };
        let plan = plan_sources(language, vec![file], None)?;
        Self::new(Some(language), plan, Vec::new(), Limits::COMPILE, tools)
    }

    fn new(
        language: Option<&Arc<LanguageSettings>>,
        mut plan: BuildPlan,
        mut data: Vec<BuildFile>,
        limits: Limits,
        tools: &Tools,
    ) -> Result<Self, Failure> {
        data.splice(..0, std::mem::take(&mut plan.data));
        let toolchain = match language {
            Some(language) => Toolchain::resolve(language, &mut plan, tools)?,
            None => Toolchain::of_scripts(&mut plan, tools).map_err(Failure::Unsupported)?,
        };
        let language = language.cloned().unwrap_or_default();
        let recipe = Self { key: String::new(), language, plan, data, toolchain, limits };
        let key = key_of("build", &recipe)
            .map_err(|cause| Failure::Judge(format!("cannot name the build: {cause}")))?;
        Ok(Self { key, ..recipe })
    }
}

impl Toolchain {
    /// Also puts its interpreter before each of the plan's commands that is a script.
    fn of_scripts(plan: &mut BuildPlan, tools: &Tools) -> Result<Self, String> {
        let mut toolchain = Self::default();
        for (command, env, reads) in [
            (&mut plan.compile, &mut toolchain.compile_env, &mut toolchain.compile_reads),
            (&mut plan.run, &mut toolchain.run_env, &mut toolchain.run_reads),
        ] {
            let name = command.first().and_then(|path| path.rsplit('/').next());
            let is_it = |file: &&mut BuildFile| Some(&*file.name) == name && file.bytes.starts_with(b"#!");
            let Some(script) = plan.files.iter_mut().find(is_it) else { continue };
            with_line_feeds(script);
            let found = interpreter(script, tools)?;
            command.splice(..0, found.command);
            *env = found.env;
            reads.extend(found.tool.iter().flat_map(|tool| tool.reads.clone()));
            toolchain.tools.extend(found.tool);
        }
        Ok(toolchain)
    }

    /// Also replaces the names in the plan's commands with the real programs.
    fn resolve(settings: &LanguageSettings, plan: &mut BuildPlan, tools: &Tools) -> Result<Self, Failure> {
        let (LanguageSettings { name: wanted_by, install, reads, .. }, language) =
            (settings, lang::of(settings));
        let need = |name: &str| {
            let missing = || format!("{wanted_by} needs `{name}`, which is not installed; {install}");
            tools.find(name).map_err(Failure::Judge)?.ok_or_else(|| Failure::MissingToolchain(missing()))
        };
        let resolve = |command: &mut Vec<String>| -> Result<Option<Tool>, Failure> {
            let Some(name) = command.first_mut().filter(|name| !name.starts_with("{dir}")) else {
                return Ok(None);
            };
            let tool = need(name)?;
            *name = tool.path.to_string_lossy().into_owned();
            Ok(Some(tool))
        };

        let compiler = resolve(&mut plan.compile)?;
        adapt_to_runtime(plan);
        let runtime = resolve(&mut plan.run)?;
        let helper = language.compiler_needs(plan).map(need).transpose()?;
        let builders = || compiler.iter().chain(&helper);
        let folders: String =
            builders().filter_map(|tool| Some(format!("{}:", tool.path.parent()?.display()))).collect();
        let with_defaults = |own: &[String]| {
            let is_set = |variable: &&&str| {
                own.iter().any(|other| other.split('=').next() == variable.split('=').next())
            };
            Vec::from_iter(
                language
                    .environment()
                    .iter()
                    .filter(|variable| !is_set(variable))
                    .map(|variable| variable.to_string())
                    .chain(own.to_vec()),
            )
        };
        let runners = runtime.iter().chain(compiler.iter().filter(|_| language.loads_compiler_libraries()));
        Ok(Self {
            compile_env: [
                vec![format!("PATH={folders}/usr/local/bin:/usr/bin:/bin")],
                with_defaults(&plan.compile_env),
            ]
            .concat(),
            run_env: with_defaults(&plan.run_env),
            compile_reads: builders().flat_map(|tool| tool.reads.clone()).chain(reads.clone()).collect(),
            run_reads: runners.flat_map(|tool| tool.reads.clone()).chain(reads.clone()).collect(),
            libraries: tools.libraries(reads),
            tools: [compiler, runtime, helper].into_iter().flatten().collect(),
        })
    }
}

fn is_data(source: &Source, file: &SourceFile) -> bool {
    let kind = extension(&file.name);
    let is_code = source.language().is_some_and(|language| language.extensions.contains(&kind))
        || lang::marks(|language| language.headers()).any(|header| header == kind)
        || ["build", "run"].contains(&file.name.as_str());
    source.files.len() > 1 && source.origin.holds(file) && !is_code
}

fn read_files(source: &Source) -> Result<Vec<BuildFile>, Failure> {
    let limit = if matches!(source.kind, SourceKind::Code(_)) { LARGEST_SOURCE } else { LARGEST_EXECUTABLE };
    let size: u64 =
        source.files.iter().filter_map(|file| file.path.metadata().ok()).map(|file| file.len()).sum();
    if size > limit.0 {
        return Err(Failure::Compile(format!("the program is {}, and the limit is {limit}", Bytes(size))));
    }
    let read = |file: &SourceFile| {
        let mut bytes = read_bounded(&file.path, limit)
            .map_err(|cause| Failure::Judge(format!("cannot read {}: {cause}", file.path.display())))?;
        if let Some(text) = str::from_utf8(&bytes).ok().filter(|_| source.origin.holds(file)) {
            bytes = with_constants(text, &source.origin.constants).into_bytes();
        }
        Ok(BuildFile { name: file.name.clone(), bytes })
    };
    source.files.iter().map(read).collect()
}
