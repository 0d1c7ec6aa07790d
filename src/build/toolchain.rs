//! The programs that a build and its runs start, with what they read and their environment.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::own_build;
use super::tools::{Tools, interpreter, is_system_program, with_line_feeds};
use crate::lang;
use crate::model::language::LanguageSettings;
use crate::model::source::OwnBuild;
use crate::store::digest::Digest;
use crate::toolchain::plan::{BuildFile, BuildPlan, Failure};
use crate::toolchain::tool::{Tool, on_path};

#[derive(Clone, Default, Serialize)]
pub(super) struct Toolchain {
    pub tools: Vec<Tool>,
    #[serde(skip)]
    pub version: String,
    pub(super) libraries: Vec<String>,
    pub compile_env: Vec<String>,
    pub run_env: Vec<String>,
    pub compile_reads: Vec<PathBuf>,
    pub run_reads: Vec<PathBuf>,
}

impl Toolchain {
    /// The toolchain of a plan's scripts. Also puts the interpreter before each command that is a script.
    pub fn of_scripts(plan: &mut BuildPlan, tools: &Tools) -> Result<Self, String> {
        let mut toolchain = Self::default();
        for (command, env, reads) in [
            (&mut plan.compile, &mut toolchain.compile_env, &mut toolchain.compile_reads),
            (&mut plan.run, &mut toolchain.run_env, &mut toolchain.run_reads),
        ] {
            let name =
                command.first().and_then(|path| path.strip_prefix("{dir}/").or(path.strip_prefix("./")));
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

    /// The toolchain of a command that is installed. Also replaces its name with its path.
    pub fn of_installed(program: &mut String, tools: &Tools) -> Result<Self, Failure> {
        let missing = || {
            Failure::MissingToolchain(format!(
                "`{program}` is not installed; install it, or correct `commands` in judge.toml"
            ))
        };
        let (mut path, mut toolchain) = (on_path(program).ok_or_else(missing)?, Self::default());
        // Elsewhere it may be a version manager's shim, and need its prefix.
        if !is_system_program(&path) || (lang::owner_of_tool(program).owns_tool)(program) {
            let tool = tools.find(program).map_err(Failure::Judge)?.ok_or_else(missing)?;
            (path, toolchain.run_reads) = (tool.path.clone(), tool.reads.clone());
        }
        toolchain.libraries.push(tools.all_it_may_load(&path, &toolchain.run_reads));
        let content = File::open(&path).and_then(|file| Digest::default().stream(file));
        let content =
            content.map_err(|cause| Failure::Judge(format!("cannot read {}: {cause}", path.display())))?;
        toolchain.libraries.push(content.finish());
        *program = path.to_string_lossy().into();
        Ok(toolchain)
    }

    /// What the project's commands start, and the toolchain of each language in it.
    pub fn of_own_build(project: &OwnBuild, plan: &mut BuildPlan, tools: &Tools) -> Result<Self, Failure> {
        let main =
            project.languages.first().map(|language| LanguageSettings::clone(language)).unwrap_or_default();
        let asked = LanguageSettings {
            name: "this problem".into(),
            install: "install it, or correct `build` and `run` in judge.toml".into(),
            ..main.clone()
        };
        let mut parts = Vec::new();
        let mut probe = |settings: &LanguageSettings, compile: &[String], run: &[String]| {
            let tool = |command: &[String]| {
                Vec::from_iter(command.first().filter(|word| !word.starts_with('{')).cloned())
            };
            let mut plan = BuildPlan { compile: tool(compile), run: tool(run), ..BuildPlan::default() };
            Self::resolve(settings, &mut plan, tools).map(|part| parts.push(part))
        };
        for (rank, language) in project.languages.iter().enumerate() {
            match probe(language, &language.compile, &language.run) {
                // A stray script is no reason to need its interpreter.
                Err(Failure::MissingToolchain(_)) if rank > 0 => {}
                probed => probed?,
            }
        }
        for name in project.commands.build.iter().flat_map(|build| own_build::programs_of(build)) {
            probe(&asked, &[name], &[])?;
        }
        let mut all = match project.is_compiled {
            true => Self::resolve(&main, plan, tools)?,
            false => {
                let mut run = BuildPlan {
                    compile: Vec::from_iter(main.compile.first().cloned()),
                    run: plan.run.clone(),
                    ..BuildPlan::default()
                };
                let resolved = Self::resolve(&asked, &mut run, tools)?;
                plan.run = run.run;
                resolved
            }
        };
        all.version = parts.first().map(|main| main.version.clone()).unwrap_or_default();
        for part in parts {
            for variable in part.run_env {
                if !all.run_env.iter().any(|set| set.split('=').next() == variable.split('=').next()) {
                    all.run_env.push(variable);
                }
            }
            all.tools.extend(part.tools);
            all.libraries.extend(part.libraries);
            all.compile_reads.extend(part.compile_reads.into_iter().chain(part.run_reads.clone()));
            all.run_reads.extend(part.run_reads);
        }
        let venvs = project.languages.iter().filter_map(|language| Some(language.venv.as_ref()?.join("bin")));
        let folders = venvs.chain(all.tools.iter().filter_map(|tool| Some(tool.path.parent()?.into())));
        let (system, own): (Vec<_>, Vec<_>) = folders.partition(|folder| folder == Path::new("/usr/bin"));
        let path: String =
            own.iter().chain(system.first()).map(|folder| format!("{}:", folder.display())).collect();
        for (env, reads) in
            [(&mut all.compile_env, &mut all.compile_reads), (&mut all.run_env, &mut all.run_reads)]
        {
            env.retain(|variable| !variable.starts_with("PATH="));
            env.push(format!("PATH={path}/usr/local/bin:/usr/bin:/bin"));
            reads.sort();
            reads.dedup();
        }
        Ok(all)
    }

    /// Finds a language's toolchain, and replaces the names in the plan's commands with the real programs.
    pub fn resolve(
        settings: &LanguageSettings,
        plan: &mut BuildPlan,
        tools: &Tools,
    ) -> Result<Self, Failure> {
        let (LanguageSettings { name: wanted_by, install, reads, .. }, language) =
            (settings, lang::of(settings));
        let reads = &Vec::from_iter(reads.iter().chain(&settings.venv).cloned());
        let need = |name: &str| {
            let missing = || format!("{wanted_by} needs `{name}`, which is not installed; {install}");
            tools.find(name).map_err(Failure::Judge)?.ok_or_else(|| Failure::MissingToolchain(missing()))
        };
        let resolve = |command: &mut Vec<String>| -> Result<Option<Tool>, Failure> {
            let Some(name) = command.first_mut().filter(|name| !name.starts_with("{dir}")) else {
                return Ok(None);
            };
            // Only under the environment's own name does the interpreter find its packages.
            let in_venv =
                settings.venv.iter().map(|venv| venv.join("bin").join(&*name)).find(|path| path.is_file());
            let tool = need(in_venv.as_deref().and_then(Path::to_str).unwrap_or(name))?;
            *name = in_venv.as_ref().unwrap_or(&tool.path).to_string_lossy().into_owned();
            Ok(Some(tool))
        };

        let compiler = resolve(&mut plan.compile)?;
        if let Some(runtime) = plan.run.first() {
            (lang::owner_of_tool(runtime).adapt_runtime)(plan);
        }
        let runtime = resolve(&mut plan.run)?;
        if let Some(oldest) = &plan.launch.oldest {
            runtime
                .iter()
                .chain(&compiler)
                .try_for_each(|tool| oldest.check(&tool.path, &tool.version))
                .map_err(Failure::Judge)?;
        }
        let helper = (language.tools.compiler_needs)(plan).map(need).transpose()?;
        let builders = || compiler.iter().chain(&helper);
        let folders: String =
            builders().filter_map(|tool| Some(format!("{}:", tool.path.parent()?.display()))).collect();
        let with_defaults = |own: &[String]| {
            let is_set = |variable: &&&str| {
                own.iter().any(|other| other.split('=').next() == variable.split('=').next())
            };
            Vec::from_iter(
                language
                    .environment
                    .iter()
                    .filter(|variable| !is_set(variable))
                    .map(|variable| variable.to_string())
                    .chain(own.to_vec()),
            )
        };
        let runners =
            runtime.iter().chain(compiler.iter().filter(|_| language.tools.loads_compiler_libraries));
        Ok(Self {
            compile_env: [
                vec![format!("PATH={folders}/usr/local/bin:/usr/bin:/bin")],
                with_defaults(&plan.launch.compile_env),
            ]
            .concat(),
            run_env: with_defaults(&plan.launch.run_env),
            compile_reads: builders().flat_map(|tool| tool.reads.clone()).chain(reads.clone()).collect(),
            run_reads: runners.flat_map(|tool| tool.reads.clone()).chain(reads.clone()).collect(),
            libraries: [tools.libraries(reads), tools.packages(builders().chain(&runtime))].concat(),
            version: compiler
                .iter()
                .chain(&runtime)
                .next()
                .map(|tool| tool.version.clone())
                .unwrap_or_default(),
            tools: [compiler, runtime, helper].into_iter().flatten().collect(),
        })
    }
}
