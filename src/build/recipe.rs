//! Everything that decides a build, gathered without running anything.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::builder::Failure;
use super::toolchain::{Tool, Tools};
use crate::model::language::{Family, Language};
use crate::model::limits::Limits;
use crate::model::source::{Source, SourceFile, SourceKind};
use crate::sources::entry::{JavaOutline, looks_like_cpp};
use crate::sources::{HEADERS, LARGEST_SOURCE, included_names};
use crate::store::digest::Digest;
use crate::text::units::Bytes;
use crate::text::{
    extension, stem, {self},
};

const LARGEST_EXECUTABLE: Bytes = Bytes::mib(512);

/// Where a compiler writes, within its scratch folder.
pub const OUTPUT: &str = ".out";

#[derive(Clone, Default)]
pub struct Recipe {
    pub key: String,
    pub(super) language: Language,
    /// As they are compiled: under the names, and in the encoding, that the toolchain needs.
    pub(super) files: Vec<(String, Vec<u8>)>,
    /// Those of the files that every run finds in its working folder.
    pub(super) data: Vec<(String, Vec<u8>)>,
    /// The name under which a lone source is built, and its own.
    pub(super) renamed: Option<(String, String)>,
    pub(super) compile: Vec<String>,
    /// Still holds the placeholders that depend on limits and on the sandbox.
    pub(super) run: Vec<String>,
    pub(super) env: Vec<String>,
    pub(super) compile_reads: Vec<PathBuf>,
    pub(super) run_reads: Vec<PathBuf>,
    /// A digest of the compiler, the runtime and the configured libraries.
    pub(super) tools: String,
    pub(super) limits: Option<Limits>,
    /// Why the program could not start even if it compiles.
    pub(super) defect: Option<String>,
    /// The build happens in place, so everything that it leaves is the program.
    pub(super) in_place: bool,
}

impl Recipe {
    pub(super) fn of(source: &Source, limits: Limits, tools: &Tools) -> Result<Self, Failure> {
        let files = read_files(source)?;
        let has = |script: &str| files.iter().any(|file| file.0 == script);
        let data = files.iter().zip(&source.files).filter(|(_, file)| is_data(source, file));
        let data: Vec<_> = data.map(|(read, _)| read.clone()).collect();
        let mut recipe = match &source.kind {
            SourceKind::Unsupported(why) => return Err(Failure::Unsupported(why.clone())),
            SourceKind::Refused(why) => return Err(Failure::Compile(why.clone())),
            SourceKind::Code(language) => {
                Self::of_code(language, files, source.entry.as_deref(), limits, tools)?
            }
            SourceKind::Scripted => {
                let compile = has("build").then(|| "./build".to_owned()).into_iter().collect();
                Self { files, compile, run: vec!["{dir}/run".into()], in_place: true, ..Self::default() }
                    .sealed(limits)
            }
            SourceKind::Executable => {
                let script = |bytes: Vec<u8>| {
                    if bytes.starts_with(b"#!") && bytes.is_ascii() { as_text(&bytes) } else { bytes }
                };
                let files =
                    files.into_iter().map(|(_, bytes)| ("program".to_owned(), script(bytes))).collect();
                Self { files, run: vec!["{dir}/program".into()], in_place: true, ..Self::default() }
                    .sealed(limits)
            }
        };
        if !data.is_empty() {
            let names = Vec::from_iter(data.iter().map(|file| &file.0));
            recipe.key = Digest::of("with data").value(&(&recipe.key, names)).finish();
        }
        Ok(Self { data, ..recipe })
    }

    pub(super) fn of_code(
        language: &Language,
        mut files: Vec<(String, Vec<u8>)>,
        entry: Option<&str>,
        limits: Limits,
        tools: &Tools,
    ) -> Result<Self, Failure> {
        let family = language.family;
        let is_source = |name: &str| {
            language.extensions.contains(&extension(name))
                || (family == Family::Cpp && extension(name) == "c")
        };
        let mut recipe = Self { language: language.clone(), ..Self::default() };
        let (alone, mut main, mut class) = (files.len() == 1, None, None);
        for (name, bytes) in files.iter_mut().filter(|(name, _)| alone || is_source(name)) {
            let is_entry = alone || entry.is_none_or(|entry| entry == name);
            let suffix = if language.extensions.contains(&extension(&name)) {
                extension(&name)
            } else {
                language.extensions.first().cloned().unwrap_or_default()
            };
            // One name for every lone source: copies share a build, and `heapq.py` hides no module.
            let mut new_stem = if alone && family != Family::Other { "main".into() } else { stem(name) };
            *bytes = in_toolchain_encoding(family, std::mem::take(bytes));
            if family == Family::Java {
                let outline = JavaOutline::of(&String::from_utf8_lossy(bytes));
                new_stem = outline.public_class.filter(|name| name.len() < 200).unwrap_or(new_stem);
                class = if is_entry { outline.main_class.or(class) } else { class.or(outline.main_class) };
            }
            let new_name =
                Path::new(name).with_file_name(format!("{new_stem}.{suffix}")).to_string_lossy().into_owned();
            if alone {
                recipe.renamed = Some((new_name.clone(), name.clone()));
            }
            *name = new_name;
            if is_entry {
                main.get_or_insert(name.clone());
            }
        }
        // A package may name the class itself.
        let class =
            entry.filter(|entry| family == Family::Java && !is_source(entry)).map(str::to_owned).or(class);
        if family == Family::Java && class.is_none() {
            recipe.defect = Some("no class has `public static void main(String[] args)`".into());
        }
        let main = main.ok_or_else(|| {
            Failure::Compile(format!("there is no {} to start from", entry.unwrap_or("source file")))
        })?;
        let included = included_files(family, &files);
        let is_compiled = |name: &&str| {
            *name == main || (is_source(name) && !included.contains(&text::file_name(Path::new(name))))
        };
        let sources: Vec<&str> = files.iter().map(|file| file.0.as_str()).filter(is_compiled).collect();
        let fill = |template: &[String], sources_in: &str, outputs_in: &str| -> Vec<String> {
            // A file name must not read as an option.
            let located = |name: &str| {
                format!(
                    "{}{name}",
                    if sources_in.is_empty() && name.starts_with(['-', '@']) { "./" } else { sources_in }
                )
            };
            let word = |word: &String| match word.as_str() {
                "{sources}" => sources.iter().map(|name| located(name)).collect(),
                _ => vec![
                    word.replace("{exe}", "{dir}/program")
                        .replace("{dir}", outputs_in)
                        .replace("{class}", class.as_deref().unwrap_or("Main"))
                        .replace("{main}", &located(&main)),
                ],
            };
            template.iter().flat_map(word).collect()
        };
        recipe.compile = fill(&language.compile, "", OUTPUT);
        recipe.run = fill(&language.run, "{dir}/", "{dir}");
        if recipe.run.first().is_some_and(|program| Path::new(program).ends_with("node")) {
            recipe.run.splice(1..1, ["--require".into(), "{dir}/.blocking.cjs".into()]);
            files.push((".blocking.cjs".into(), include_bytes!("blocking.cjs").into()));
        }
        recipe.files = files;
        recipe.resolve_tools(tools)?;
        Ok(recipe.sealed(limits))
    }

    /// Replaces the commands' names with the real programs.
    fn resolve_tools(&mut self, tools: &Tools) -> Result<(), Failure> {
        let Language { name: language, family, install, reads, .. } = &self.language;
        let need = |name: &str| {
            tools.find(name).ok_or_else(|| {
                Failure::MissingToolchain(format!(
                    "{language} needs `{name}`, which is not installed; {install}"
                ))
            })
        };
        let resolve = |command: &mut Vec<String>| -> Result<Option<Tool>, Failure> {
            let Some(name) = command.first_mut().filter(|name| !name.starts_with("{dir}")) else {
                return Ok(None);
            };
            let tool = need(name)?;
            *name = tool.path.to_string_lossy().into_owned();
            Ok(Some(tool))
        };
        let compiler = resolve(&mut self.compile)?;
        // A class must run on the JDK that compiled it, whichever `java` comes first on PATH.
        if let (Some(compiler), Some(java)) = (&compiler, self.run.first_mut().filter(|name| *name == "java"))
            && compiler.path.with_file_name("java").exists()
        {
            *java = compiler.path.with_file_name("java").to_string_lossy().into_owned();
        }
        let runtime = resolve(&mut self.run)?;
        let helper = match family {
            Family::Rust => Some(need("cc")?),
            Family::Kotlin => runtime.clone(),
            _ => None,
        };
        let builders = || compiler.iter().chain(&helper);
        let folders: String =
            builders().filter_map(|tool| Some(format!("{}:", tool.path.parent()?.display()))).collect();
        self.env = vec![format!("PATH={folders}/usr/local/bin:/usr/bin:/bin")];
        self.env.extend(super::program::environment(*family));
        self.compile_reads = builders().flat_map(|tool| tool.reads.clone()).chain(reads.clone()).collect();
        // A compiled C or C++ program may load the libraries that came with its compiler.
        let libraries = compiler.iter().filter(|_| matches!(family, Family::C | Family::Cpp | Family::Other));
        self.run_reads = runtime
            .iter()
            .chain(libraries)
            .flat_map(|tool| tool.reads.clone())
            .chain(reads.clone())
            .collect();
        self.tools = Digest::of("tools").value(&(compiler, runtime, helper, tools.libraries(reads))).finish();
        Ok(())
    }

    fn sealed(mut self, limits: Limits) -> Self {
        let digest =
            Digest::of("build").value(&(&self.compile, &self.run, &self.tools, &self.compile_reads, limits));
        self.key = self
            .files
            .iter()
            .fold(digest, |digest, (name, bytes)| digest.bytes(name.as_bytes()).bytes(bytes))
            .finish();
        Self { limits: Some(limits), ..self }
    }

    fn mentions(&self, wanted: impl Fn(&str) -> bool) -> bool {
        !self.in_place && self.files.iter().any(|(_, bytes)| wanted(&String::from_utf8_lossy(bytes)))
    }

    pub(super) fn opens_a_file(&self) -> bool {
        const CALLS: [&str; 9] = [
            "open(\"",
            "open('",
            "fstream",
            "new File",
            "File::open",
            "File::create",
            "FileSync(\"",
            "FileSync('",
            "Paths.get(",
        ];
        let opens = |line: &str| {
            CALLS.iter().any(|call| line.contains(call))
                && !line.contains("/dev/std")
                && !line.starts_with(['/', '#'])
        };
        self.mentions(|source| source.lines().map(str::trim).any(opens))
    }

    /// What evidently caused a compile error, if anything.
    pub fn hint(&self) -> &'static str {
        if self.language.family == Family::C && self.mentions(looks_like_cpp) {
            "this is C++ in a .c file; rename it to .cpp"
        } else {
            ""
        }
    }
}

/// A source that another includes would be defined twice if it were also compiled alone.
fn included_files(family: Family, files: &[(String, Vec<u8>)]) -> HashSet<String> {
    if files.len() == 1 || !matches!(family, Family::C | Family::Cpp) {
        return HashSet::new();
    }
    files.iter().flat_map(|file| included_names(&String::from_utf8_lossy(&file.1))).collect()
}

fn is_data(source: &Source, file: &SourceFile) -> bool {
    let kind = extension(&file.name);
    let is_code = source.language().is_some_and(|language| language.extensions.contains(&kind))
        || HEADERS.contains(&kind.as_str())
        || ["build", "run"].contains(&file.name.as_str());
    source.files.len() > 1 && source.origin.holds(file) && !is_code
}

fn read_files(source: &Source) -> Result<Vec<(String, Vec<u8>)>, Failure> {
    let limit = if matches!(source.kind, SourceKind::Code(_)) { LARGEST_SOURCE } else { LARGEST_EXECUTABLE };
    let size: u64 =
        source.files.iter().filter_map(|file| file.path.metadata().ok()).map(|file| file.len()).sum();
    if size > limit.0 {
        return Err(Failure::Compile(format!("the program is {}, and the limit is {limit}", Bytes(size))));
    }
    let read = |file: &SourceFile| {
        let mut bytes = text::read_bounded(&file.path, limit)
            .map_err(|cause| Failure::Judge(format!("cannot read {}: {cause}", file.path.display())))?;
        if let Some(text) = str::from_utf8(&bytes).ok().filter(|_| source.origin.holds(file)) {
            bytes = text::with_constants(text, &source.origin.constants).into_bytes();
        }
        Ok((file.name.clone(), bytes))
    };
    source.files.iter().map(read).collect()
}

fn as_text(bytes: &[u8]) -> Vec<u8> {
    text::decode(bytes).replace("\r\n", "\n").into_bytes()
}

/// Java, Rust and others refuse a whole file for one comment in a legacy encoding. C takes any bytes,
/// and so does Python once it is told their encoding.
fn in_toolchain_encoding(family: Family, bytes: Vec<u8>) -> Vec<u8> {
    let is_marked = encoding_rs::Encoding::for_bom(&bytes).is_some();
    let declares_encoding = || {
        let mut first_lines = bytes
            .split(|&byte| byte == b'\n')
            .take(2)
            .map(|line| String::from_utf8_lossy(line).to_lowercase());
        first_lines.any(|line| {
            line.starts_with('#')
                && (line.contains("coding:") || line.contains("coding="))
                && !line.contains("utf")
        })
    };
    match family {
        _ if is_marked => as_text(&bytes),
        Family::C | Family::Cpp => without_false_continuations(bytes),
        Family::Other => bytes,
        Family::Python if declares_encoding() => bytes,
        _ => as_text(&bytes),
    }
}

/// In Shift JIS, Big5 and GBK a character can end in the byte of a backslash. Last in a `//` comment,
/// it would silently make the next line a comment too.
fn without_false_continuations(mut bytes: Vec<u8>) -> Vec<u8> {
    for line in bytes.split_mut(|&byte| byte == b'\n') {
        let length = line.trim_ascii_end().len();
        if matches!(line[..length], [.., 0x81..=0xfe, b'\\'])
            && str::from_utf8(line).is_err()
            && line.windows(2).any(|two| two == b"//")
        {
            line[length - 1] = b'?';
        }
    }
    bytes
}
