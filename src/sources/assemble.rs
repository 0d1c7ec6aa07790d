//! From a file or a folder to one [`Source`].

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use walkdir::WalkDir;

use super::entry;
use super::imports::imported_words;
use crate::model::language::{Family, Language, Languages};
use crate::model::source::{Source, SourceFile, SourceKind};
use crate::text::units::Bytes;
use crate::text::{
    extension, file_name, natural_order, {self},
};

/// All the files of one program together.
pub const LARGEST_SOURCE: Bytes = Bytes::mib(16);
const MOST_FILES: usize = 2000;
pub const HEADERS: [&str; 9] = ["h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc", "tpp"];
/// Files that show their folder to be a tool's output.
pub const GENERATED_MARKS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

#[derive(Debug)]
pub enum Trouble {
    /// No program here.
    Nothing,
    /// More than one, by the files that they start from.
    Several(Vec<String>),
    Unreadable(String),
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("not an executable, and not source code in a known language"),
            Self::Several(names) => {
                write!(f, "holds several programs ({})", names[..names.len().min(6)].join(", "))
            }
            Self::Unreadable(cause) => f.write_str(cause),
        }
    }
}

/// By content, since files from Windows and from archives have all their modes or none.
pub fn is_executable(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && !["o", "so"].contains(&extension(path).as_str())
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && (start == *b"\x7fELF" || start.starts_with(b"#!"))
}

/// The files below a folder, without clutter, build output or virtual environments.
pub fn files_below(folder: &Path) -> Result<Vec<SourceFile>, Trouble> {
    let is_generated = |path: &Path| GENERATED_MARKS.iter().any(|mark| path.join(mark).exists());
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_output = entry.file_type().is_dir() && is_generated(entry.path());
        !is_output && !text::is_clutter(&entry.file_name().to_string_lossy())
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).follow_links(true).into_iter().filter_entry(is_wanted) {
        let entry = entry.map_err(|cause| Trouble::Unreadable(cause.to_string()))?;
        if files.len() == MOST_FILES {
            return Err(Trouble::Unreadable(format!("holds more than {MOST_FILES} files")));
        } else if entry.file_type().is_file() {
            let name =
                entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy().into_owned();
            files.push(SourceFile { name, path: entry.into_path() });
        }
    }
    files.sort_by(|a, b| natural_order(&a.name, &b.name));
    Ok(files)
}

/// An executable, one source file, or a folder of sources.
pub fn load(path: &Path, languages: &Languages) -> Result<Source, Trouble> {
    let kind = path.metadata().map_err(|cause| Trouble::Unreadable(cause.to_string()))?;
    if kind.is_dir() {
        return assemble(path, files_below(path)?, languages);
    }
    let files = vec![SourceFile { name: file_name(path), path: path.into() }];
    if languages.of_file(path).is_some() && kind.is_file() {
        assemble(path, files, languages)
    } else if is_executable(path) {
        Ok(Source {
            path: path.into(),
            kind: SourceKind::Executable,
            files,
            entry: None,
            origin: Arc::default(),
        })
    } else {
        Err(Trouble::Nothing)
    }
}

/// The files that can start a program, each with its language.
fn starts<'a>(files: &'a [SourceFile], languages: &'a Languages) -> Vec<(&'a Arc<Language>, &'a SourceFile)> {
    let mut code: Vec<_> =
        files.iter().filter_map(|file| Some((language_of(file, languages)?, file))).collect();
    if code.len() == 1 {
        return code;
    }
    code.sort_by_key(|(language, _)| &language.name);
    let of_one_language = |own: &[(&'a Arc<Language>, &'a SourceFile)]| {
        let (language, files) = (own[0].0, Vec::from_iter(own.iter().map(|found| found.1)));
        entry::starting_files(language.family, &files).into_iter().map(move |file| (language, file))
    };
    code.chunk_by(|a, b| a.0.name == b.0.name).flat_map(of_one_language).collect()
}

pub fn starting_names(files: &[SourceFile], languages: &Languages) -> Vec<String> {
    starts(files, languages).into_iter().map(|start| start.1.name.clone()).collect()
}

/// The one program among `files`.
pub fn assemble(path: &Path, mut files: Vec<SourceFile>, languages: &Languages) -> Result<Source, Trouble> {
    let language_of = |file: &SourceFile| language_of(file, languages);
    let (starts, first_code) =
        (starts(&files, languages), files.iter().find(|file| language_of(file).is_some()));
    let all: Vec<String> = starts.iter().map(|start| start.1.name.clone()).collect();
    let named_main: Vec<_> =
        starts.iter().copied().filter(|start| entry::is_called_main(&start.1.name)).collect();
    // A `main` outranks its neighbours, but not the programs of other folders.
    let folder = |name: &str| Path::new(name).parent().map(Path::to_path_buf).unwrap_or_default();
    let outranks = |main: &SourceFile| {
        all.iter().all(|other| {
            other.to_lowercase().contains("test") || Path::new(other).starts_with(folder(&main.name))
        })
    };
    let (language, start) = match (&starts[..], &named_main[..], first_code) {
        ([start], ..) => *start,
        (_, [main], _) if outranks(main.1) => *main,
        // Let the compiler say what is missing.
        ([], _, Some(first)) => (language_of(first).ok_or(Trouble::Nothing)?, first),
        ([], ..) => return Err(Trouble::Nothing),
        _ => return Err(Trouble::Several(all)),
    };
    let (language, entry) = (Arc::clone(language), start.name.clone());
    // Other programs' files would clash at link time; Java's may be helpers with a `main` for trying out.
    let clashes = |file: &SourceFile| match language.family {
        Family::C | Family::Cpp | Family::Go | Family::Kotlin => all.contains(&file.name),
        Family::Java => is_java_test(file),
        _ => false,
    };
    let is_part = |file: &SourceFile| {
        let kind = extension(&file.name);
        let is_small = || file.path.metadata().is_ok_and(|file| file.len() <= Bytes::mib(1).0);
        language_of(file).is_some()
            || HEADERS.contains(&kind.as_str())
            || (["json", "txt", "dat"].contains(&kind.as_str()) && is_small())
    };
    files.retain(|file| file.name == entry || (is_part(file) && !clashes(file)));
    Ok(Source {
        path: path.into(),
        kind: SourceKind::Code(language),
        files,
        entry: Some(entry),
        origin: Arc::default(),
    })
}

/// It needs a library that is not there. The name proves nothing: `PrimeTest` may test primes.
fn is_java_test(file: &SourceFile) -> bool {
    file.name.to_lowercase().split('/').any(|part| part == "test")
        || imported_words(file).iter().any(|word| word == "junit" || word == "testng")
}

/// `.C` is C++ by Unix custom and C as Windows saves it, so the text decides.
fn language_of<'a>(file: &SourceFile, languages: &'a Languages) -> Option<&'a Arc<Language>> {
    let is_cpp = file.name.ends_with(".C") && entry::looks_like_cpp(&entry::read(file));
    if is_cpp { languages.named("cpp") } else { languages.of_file(&file.name) }
}
