//! Everything that decides a build, gathered without running anything.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;

use super::own_build;
use super::planning::{
    advice_on_outside_header, plan_executable, plan_for_suite, plan_sources, with_whole_paths,
};
use super::toolchain::Toolchain;
use super::tools::{Surroundings, Tools};
use crate::lang;
use crate::model::language::LanguageSettings;
use crate::model::limits::Limits;
use crate::model::reading::LARGEST_DATA;
use crate::model::reading::Role;
use crate::model::source::{Purpose, Source, SourceKind};
use crate::model::source_file::{LARGEST_SOURCE, SourceFile};
use crate::store::digest::key_of;
use crate::text::file_name;
use crate::text::notebook::{Cells, is_notebook};
use crate::text::units::Bytes;
use crate::text::{extension, read_bounded, with_constants};
use crate::toolchain::plan::{BuildFile, BuildPlan, Failure, Launch};

const LARGEST_OWN_BUILD: Bytes = Bytes::mib(64);
const LARGEST_EXECUTABLE: Bytes = Bytes::mib(512);

/// The key is a digest of all the rest, so that nothing that a build uses can be left out of it.
#[derive(Clone, Serialize)]
pub struct Recipe {
    #[serde(skip)]
    pub key: String,
    #[serde(skip)]
    pub(super) language: Arc<LanguageSettings>,
    pub(super) plan: BuildPlan,
    /// The files that every run finds in its working folder.
    pub(super) data: Vec<BuildFile>,
    pub(super) toolchain: Toolchain,
    pub(super) limits: Limits,
    /// A build may fail, or come out otherwise, only because of these.
    pub(super) surroundings: Surroundings,
    /// The problem says how the program is built or started.
    pub(super) is_own_build: bool,
    /// Unit tests may be added to this build.
    #[serde(skip)]
    pub(super) takes_tests: bool,
    /// Each notebook's cells, under the name of the Python file that it became.
    #[serde(skip)]
    pub(super) notebooks: Vec<(String, Cells)>,
}

impl Recipe {
    pub(super) fn of(source: &Source, limits: Limits, tools: &Tools) -> Result<Self, Failure> {
        let files = read_files(source)?;
        let cells = |(read, file): (&BuildFile, &SourceFile)| {
            let original = &source.reading.files.iter().find(|it| it.original.path == file.path)?.original;
            is_notebook(&original.name).then(|| (file.name.clone(), Cells::of(&original.name, &read.text())))
        };
        let notebooks = files.iter().zip(&source.files).filter_map(cells).collect();
        Ok(Self { notebooks, ..Self::of_files(source, files, limits, tools)? })
    }

    fn of_files(
        source: &Source,
        files: Vec<BuildFile>,
        limits: Limits,
        tools: &Tools,
    ) -> Result<Self, Failure> {
        let provided =
            source.files.iter().filter(|file| source.origin.holds(file)).map(|file| file.name.clone());
        let opened = HashSet::<&String>::from_iter(&source.reading.opened);
        let given = |files: Vec<BuildFile>| BuildPlan {
            data: files.iter().filter(|file| opened.contains(&file.name)).cloned().collect(),
            main: source.entry.clone().unwrap_or("source file".into()),
            sources: source.reading.reached.clone(),
            provided: provided.collect(),
            folders: source.reading.folders.clone(),
            launch: Launch { starts_in: source.reading.starts_in.clone(), ..Launch::default() },
            files,
            ..BuildPlan::default()
        };
        let data = files.iter().zip(&source.files).filter(|(_, file)| is_data(source, file));
        let data = data.map(|(read, _)| read.clone()).collect();
        if let (SourceKind::Code(language), Purpose::Suite(target)) = (&source.kind, &source.purpose) {
            let plan = plan_for_suite(&with_whole_paths(language), given(files), target)?;
            return Ok(Self {
                takes_tests: !lang::of(language).conventions.is_script,
                ..Self::new(Some(language), plan, data, limits, tools)?
            });
        }
        let plan = match &source.kind {
            SourceKind::Code(_) if matches!(source.purpose, Purpose::Tests(_)) => {
                let files = [files, signposts(source)].concat();
                let plan = BuildPlan::in_place(files.clone(), Vec::new(), source.reading.reached.clone());
                return Self::unkeyed(None, plan, files, Toolchain::default(), limits, tools).keyed();
            }
            SourceKind::Unsupported(why) | SourceKind::InDoubt(why) => {
                return Err(Failure::Unsupported(why.clone()));
            }
            SourceKind::Refused(why) => return Err(Failure::Compile(why.clone())),
            SourceKind::Code(language) => {
                let advice = advice_on_outside_header(language, &files);
                let functions = match &source.purpose {
                    Purpose::Calls(functions) => Some(&**functions),
                    _ => None,
                };
                let mut plan = plan_sources(&with_whole_paths(language), given(files), functions)?;
                plan.diagnosis.likely_cause = advice.or(plan.diagnosis.likely_cause);
                plan
            }
            SourceKind::OwnBuild(project) => {
                let mut plan = own_build::plan(project, given(files))?;
                let toolchain = Toolchain::of_own_build(project, &mut plan, tools)?;
                let (data, takes_tests) =
                    (std::mem::take(&mut plan.data), matches!(source.purpose, Purpose::Suite(_)));
                let recipe = Self::unkeyed(source.language(), plan, data, toolchain, limits, tools);
                return Self { is_own_build: true, takes_tests, ..recipe }.keyed();
            }
            SourceKind::Executable => plan_executable(files),
            SourceKind::Command(words) => {
                let is_installed = !words.iter().take(1).any(|it| it.starts_with("{dir}"));
                let plan = BuildPlan::in_place(files, Vec::new(), words.clone());
                let mut recipe = Self::new(None, plan, Vec::new(), limits, tools)?;
                if is_installed {
                    recipe.toolchain = Toolchain::of_installed(&mut recipe.plan.run[0], tools)?;
                } else {
                    recipe.toolchain.libraries.extend(tools.all_a_binary_may_load());
                }
                return recipe.keyed();
            }
            SourceKind::Scripted => {
                let compile =
                    Vec::from_iter(files.iter().any(|file| file.name == "build").then(|| "./build".into()));
                BuildPlan::in_place(files, compile, vec!["{dir}/run".into()])
            }
        };
        Self::new(source.language(), plan, data, limits, tools)
    }

    /// The recipe for a program of the judge's own.
    pub(super) fn of_text(
        language: &Arc<LanguageSettings>,
        text: &str,
        tools: &Tools,
    ) -> Result<Self, Failure> {
        let file = BuildFile { name: "main".into(), bytes: text.into() };
        let given = BuildPlan {
            main: file.name.clone(),
            sources: vec![file.name.clone()],
            files: vec![file],
            ..BuildPlan::default()
        };
        let plan = plan_sources(&with_whole_paths(language), given, None)?;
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
        Self::unkeyed(language, plan, data, toolchain, limits, tools).keyed()
    }

    fn unkeyed(
        language: Option<&Arc<LanguageSettings>>,
        mut plan: BuildPlan,
        mut data: Vec<BuildFile>,
        toolchain: Toolchain,
        limits: Limits,
        tools: &Tools,
    ) -> Self {
        lang::python::notebook::make_runnable(&mut plan, &mut data);
        Self {
            key: String::new(),
            language: language.cloned().unwrap_or_default(),
            plan,
            data,
            toolchain,
            limits,
            surroundings: tools.surroundings.clone(),
            is_own_build: false,
            takes_tests: false,
            notebooks: Vec::new(),
        }
    }

    /// Of the compiler, or else of the runtime. Empty for a program that needs neither.
    pub fn toolchain_version(&self) -> String {
        self.toolchain.version.clone()
    }

    pub fn sources(&self) -> &[BuildFile] {
        &self.plan.files
    }

    /// This recipe with a change to its plan.
    pub fn changed(&self, change: impl FnOnce(&mut BuildPlan)) -> Result<Self, Failure> {
        let mut recipe = self.clone();
        change(&mut recipe.plan);
        recipe.keyed()
    }

    fn keyed(self) -> Result<Self, Failure> {
        let key = key_of("build", &self)
            .map_err(|cause| Failure::Judge(format!("cannot name the build: {cause}")))?;
        Ok(Self { key, ..self })
    }
}

fn is_data(source: &Source, file: &SourceFile) -> bool {
    let kind = extension(&file.name);
    let is_code = source.language().is_some_and(|language| language.extensions.contains(&kind))
        || lang::marks(|language| language.conventions.headers).any(|header| header == kind)
        || ["build", "run"].contains(&file.name.as_str());
    source.files.len() > 1 && source.origin.holds(file) && !is_code
}

fn read_files(source: &Source) -> Result<Vec<BuildFile>, Failure> {
    let limit = match source.kind {
        SourceKind::Code(_) => LARGEST_SOURCE,
        SourceKind::OwnBuild(_) => LARGEST_OWN_BUILD,
        _ => LARGEST_EXECUTABLE,
    };
    let notebooks = Vec::from_iter(source.files.iter().map(SourceFile::notebook_code));
    let size_of = |(file, code): (&SourceFile, &Option<String>)| {
        code.as_ref().map(|code| code.len() as u64).or_else(|| Some(file.path.metadata().ok()?.len()))
    };
    let data = HashSet::<&String>::from_iter(&source.reading.opened);
    let code = source.files.iter().zip(&notebooks).filter(|found| !data.contains(&found.0.name));
    let size: u64 = code.filter_map(size_of).sum();
    if size > limit.0 {
        return Err(Failure::Compile(format!("the program is {}, and the limit is {limit}", Bytes(size))));
    }
    let read = |(file, code): (&SourceFile, Option<String>)| {
        let mut bytes = code
            .map_or_else(|| read_bounded(&file.path, limit.max(LARGEST_DATA)), |code| Ok(code.into()))
            .map_err(|cause| Failure::Judge(format!("cannot read {}: {cause}", file.path.display())))?;
        if let Some(text) = str::from_utf8(&bytes).ok().filter(|_| source.origin.holds(file)) {
            bytes = with_constants(text, &source.origin.constants).into_bytes();
        }
        Ok(BuildFile { name: file.name.clone(), bytes })
    };
    source.files.iter().zip(notebooks).map(read).collect()
}

/// In place of a student's own copies of the code that their tests are for, files that lead to the course's.
fn signposts(tests: &Source) -> Vec<BuildFile> {
    let Purpose::Tests(target) = &tests.purpose else { return Vec::new() };
    let signpost = |name: &String| {
        let real = target.expected.iter().find(|it| file_name(it.as_ref()) == file_name(name.as_ref()))?;
        let way_to = |file: &String| "../".repeat(name.matches('/').count()) + file;
        let (way, include) = (way_to(real), |file| format!("#include {:?}\n", way_to(file)));
        let text = match lang::of_header(name) {
            Some(_) => include(real),
            // The reference's own source is linked already, so a test that includes one gets its declarations.
            None if lang::of_file(name)
                .is_some_and(|it| it.conventions.links_one_main && !it.conventions.headers.is_empty()) =>
            {
                target.expected.iter().filter(|it| lang::of_header(it).is_some()).map(include).collect()
            }
            None if extension(name) == "py" => {
                format!(
                    "exec(open(__import__('os').path.join(__file__.rpartition('/')[0], {way:?}), 'rb').read())\n"
                )
            }
            None => return None,
        };
        Some(BuildFile { name: name.clone(), bytes: text.into() })
    };
    let copies = tests.reading.files.iter().filter(|file| file.role == Role::Provided);
    copies.filter_map(|file| signpost(file.built_as.as_ref()?)).collect()
}
