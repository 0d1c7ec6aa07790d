//! A program's files and commands, as its language wants them.

use std::borrow::Cow;
use std::path::Path;

use serde::Serialize;

use crate::model::error::Error;
use crate::text::file_name;
use crate::text::file_names::folders_above;

/// Where a compiler writes, within its scratch folder.
pub const OUTPUT: &str = ".out";
/// The bytes of data that cost little to write again for each run.
pub const SMALL_DATA: usize = 128 << 10;

#[derive(Clone, Debug)]
pub struct BuildFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl BuildFile {
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }
}

impl Serialize for BuildFile {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.name, blake3::hash(&self.bytes).to_hex().as_str()).serialize(serializer)
    }
}

#[derive(Clone, Default, Serialize)]
pub struct BuildPlan {
    /// The program's files, under the names and in the encoding that the toolchain needs.
    pub files: Vec<BuildFile>,
    /// What `{main}`, `{sources}` and `{class}` stand for.
    pub main: String,
    pub sources: Vec<String>,
    pub class: Option<String>,
    /// The names of the files that are the course's.
    pub provided: Vec<String>,
    /// The names of the files that are the judge's, and compile without the others.
    pub driver: Vec<String>,
    /// Folders that are made before the build and each run, though no file is in them.
    pub folders: Vec<String>,
    /// What every run finds in its working folder.
    pub data: Vec<BuildFile>,
    /// Further names of large data files, each with the relative path that it leads to.
    pub links: Vec<(String, String)>,
    pub compile: Vec<String>,
    /// This command still holds the placeholders that depend on limits and on the sandbox.
    pub run: Vec<String>,
    pub launch: Launch,
    pub product: Product,
    pub diagnosis: Diagnosis,
}

/// What the compiler and the runtime need beyond their commands.
#[derive(Clone, Default, Serialize)]
pub struct Launch {
    pub oldest: Option<Oldest>,
    /// Arguments for a run of the compiler that comes first, such as one that builds a library.
    pub first_step: Vec<String>,
    /// What a run is given in place of `{main}`, where that is not the file.
    pub run_main: Option<Vec<String>>,
    /// The folder below the working folder in which a run starts.
    pub starts_in: Option<String>,
    /// Variables beyond the language's own. In those of a run, `{dir}` is the program's folder.
    pub compile_env: Vec<String>,
    pub run_env: Vec<String>,
}

/// What the program's folder holds once it is built.
#[derive(Clone, Default, Serialize)]
pub struct Product {
    /// Files that are put beside what the build makes.
    pub resources: Vec<BuildFile>,
    /// The program needs its sources when it runs.
    pub keeps_sources: bool,
    /// The build happens in place, so everything that it leaves is the program.
    pub in_place: bool,
}

/// What explains a failed build to its author.
#[derive(Clone, Default, Serialize)]
pub struct Diagnosis {
    /// A cause that is named before the compiler's message, if the build fails.
    pub likely_cause: Option<String>,
    /// How the function that a driver calls must be declared.
    pub wanted_declaration: Option<String>,
    /// The compiler's message is read by the judge, and cut only where it is shown.
    pub keeps_whole_message: bool,
    /// Why the program could not start even if it compiles.
    pub defect: Option<String>,
    /// The name under which a lone source is built, and its own. Copies under other names share a build.
    #[serde(skip)]
    pub renamed: Option<(String, String)>,
}

impl BuildPlan {
    /// A program that is its files as they are, or else all that `compile` leaves among them.
    pub fn in_place(files: Vec<BuildFile>, compile: Vec<String>, run: Vec<String>) -> Self {
        let product = Product { resources: Vec::new(), keeps_sources: compile.is_empty(), in_place: true };
        Self { files, compile, run, product, ..Self::default() }
    }

    /// Adds a file of the judge's to those that are compiled.
    pub fn add_source(&mut self, name: &str, text: &str) {
        self.files.push(BuildFile { name: name.into(), bytes: text.into() });
        self.sources.push(name.into());
    }

    pub fn file(&self, name: &str) -> Option<&BuildFile> {
        self.files.iter().find(|file| file.name == name)
    }

    pub fn source_files(&self) -> impl Iterator<Item = &BuildFile> {
        self.files.iter().filter(|file| self.sources.contains(&file.name))
    }

    /// The nearest file of this name in the entry point's folder or above it.
    pub fn above_main(&self, name: &str) -> Option<&BuildFile> {
        folders_above(&self.main).find_map(|folder| self.file(&format!("{folder}{name}")))
    }

    /// Puts the files below one folder below another.
    pub fn move_folder(&mut self, from: &str, to: &str) {
        let names =
            self.files.iter_mut().map(|file| &mut file.name).chain(&mut self.sources).chain([&mut self.main]);
        names.filter(|name| name.starts_with(from)).for_each(|name| name.replace_range(..from.len(), to));
    }

    pub fn needs_from_the_network(&mut self, dependency: &str) {
        self.diagnosis.likely_cause = Some(format!(
            "this program depends on `{dependency}`, which would have to come from the network; the judge has none, so use only the standard library"
        ));
    }

    /// The same build of nothing but the driver.
    pub fn driver_alone(&self) -> Self {
        let is_other = |word: &String| {
            let name = word.strip_prefix("./").unwrap_or(word);
            self.file(name).is_some() && !self.driver.iter().any(|own| own == name)
        };
        Self {
            files: self.driver.iter().filter_map(|name| self.file(name)).cloned().collect(),
            compile: self.compile.iter().filter(|word| !is_other(word)).cloned().collect(),
            ..Self::default()
        }
    }

    /// The whole build as one command.
    pub fn compile_command(&self) -> Vec<String> {
        let Some(compiler) = self.compile.first().filter(|_| !self.launch.first_step.is_empty()) else {
            return self.compile.clone();
        };
        let first =
            shlex::try_join([compiler].into_iter().chain(&self.launch.first_step).map(String::as_str))
                .unwrap_or("false".into());
        [
            vec!["/bin/sh".into(), "-c".into(), format!("{first} && exec \"$@\""), "sh".into()],
            self.compile.clone(),
        ]
        .concat()
    }
}

/// Why there is no program.
#[derive(Clone, Debug)]
pub enum Failure {
    /// The source's fault, with the compiler's message.
    Compile(String),
    MissingToolchain(String),
    /// It cannot be run here, which says nothing of whether it is right.
    Unsupported(String),
    Judge(String),
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (Self::Compile(why) | Self::Unsupported(why) | Self::MissingToolchain(why) | Self::Judge(why)) =
            self;
        f.write_str(why)
    }
}

impl Failure {
    /// For a program without which a command cannot go on.
    pub fn into_error(self, name: impl std::fmt::Display) -> Error {
        match self {
            Self::Compile(message) => Error::Usage(format!("{name} does not compile:\n{message}")),
            Self::Unsupported(why) => Error::Usage(format!("{name}: {why}")),
            Self::MissingToolchain(why) | Self::Judge(why) => Error::Judge(format!("{name}: {why}")),
        }
    }
}

/// Puts flags right after a command's program.
pub fn insert_flags(command: &mut Vec<String>, flags: impl IntoIterator<Item = impl Into<String>>) {
    command.splice(1..1, flags.into_iter().map(Into::into));
}

#[derive(Clone, Serialize)]
pub struct Oldest {
    /// How the tool's name starts. Another that stands in for it has numbers of its own.
    tool: &'static str,
    version: (u32, u32),
    needed_by: &'static str,
}

impl Oldest {
    pub fn new(tool: &'static str, version: &str, needed_by: &'static str) -> Option<Self> {
        Some(Self { tool, version: major_and_minor(version)?, needed_by })
    }

    /// A version that cannot be read is given its chance.
    pub fn check(&self, path: &Path, installed: &str) -> Result<(), String> {
        let Self { tool, version: (major, minor), needed_by } = self;
        let is_older = major_and_minor(installed).is_some_and(|version| version < self.version);
        match is_older && file_name(path).starts_with(tool) {
            true => Err(format!(
                "{needed_by} needs {tool} {major}.{minor} or later, and {} is {}; put a newer one first on PATH",
                path.display(),
                installed
            )),
            false => Ok(()),
        }
    }
}

fn major_and_minor(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
