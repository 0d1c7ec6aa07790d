//! One file of a submission, as far as it can be known by itself.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use crate::lang::{self, Language};
use crate::model::language::{LanguageSettings, Languages};
use crate::model::reading::Claim;
use crate::model::source_file::SourceFile;
use crate::syntax::outline::{Outline, Start};
use crate::syntax::tree::{LARGEST_PARSED, Syntax};
use crate::text::file_names::{folder_of, folders_above, is_called_main, without_extension};
use crate::text::{decode, extension, file_name, notebook, words};
use crate::toolchain::interpreters::Shebang;

/// Bytes parsed of one submission. Nonsense takes the parser seconds per mebibyte, so the rest is read as words.
const MOST_PARSED: usize = 2 << 20;
/// Bytes read of a file that is no source, which may yet be a Makefile or a copy of the starter's.
const READ_OF_OTHERS: u64 = 64 << 10;
/// Bytes read of one submission. No larger program is built.
const MOST_READ: u64 = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Student,
    /// The file is the starter's, untouched.
    Starter,
    /// The course provides the file.
    Teacher,
}

#[derive(Clone)]
pub struct LoadedFile {
    /// The file, under the name that it is built with.
    pub file: SourceFile,
    pub original_name: String,
    pub size: u64,
    pub text: Rc<str>,
    magic: [u8; 4],
    pub author: Author,
    pub claim: Claim,
    /// The teacher has named this file as the one to judge.
    pub is_chosen: bool,
    /// `None` for all but a program's source. A header has none.
    pub language: Option<Arc<LanguageSettings>>,
    /// Why the file cannot be read as what its name says, in words that follow that name.
    pub fault: Option<String>,
    may_parse: bool,
    pub is_set_aside: bool,
    /// The file lies in a folder of backups, or below a file of the same name.
    pub is_backup: bool,
    /// An earlier build left the file.
    pub is_product: bool,
    outline: Rc<OnceCell<Outline>>,
    comments: Rc<OnceCell<Vec<Range<usize>>>>,
}

impl LoadedFile {
    pub fn new(file: SourceFile, bytes: &[u8]) -> Self {
        Self {
            original_name: file.name.clone(),
            file,
            size: bytes.len() as u64,
            text: decode(bytes).into(),
            magic: bytes.first_chunk().copied().unwrap_or_default(),
            author: Author::Student,
            claim: Claim::Open,
            is_chosen: false,
            language: None,
            fault: None,
            may_parse: true,
            is_set_aside: false,
            is_backup: false,
            is_product: false,
            outline: Rc::default(),
            comments: Rc::default(),
        }
    }

    /// An unreadable file is reported when it is built.
    pub fn load_all(files: impl IntoIterator<Item = SourceFile>, languages: &Languages) -> Vec<Self> {
        let mut room = MOST_READ;
        let load = |file: SourceFile| {
            let size = file.path.metadata().map_or(0, |file| file.len());
            if notebook::is_notebook(&file.path) && is_often_data(&file.name, languages) {
                let code = notebook::code(&file.path).and_then(|code| {
                    room = room.checked_sub(code.len() as u64).ok_or("holds too much code")?;
                    Ok(notebook::readable(&code))
                });
                let read = Self::new(file, code.as_deref().unwrap_or_default().as_bytes());
                return Self { size, fault: code.err(), ..read };
            }
            let is_source = languages.of_file(&file.name).is_some() || is_header(&file.name);
            let (mut bytes, most) = (Vec::new(), if is_source { room } else { room.min(READ_OF_OTHERS) });
            let _ = File::open(&file.path).and_then(|it| it.take(most.max(4)).read_to_end(&mut bytes));
            room = room.saturating_sub(bytes.len() as u64);
            Self { size, ..Self::new(file, &bytes) }
        };
        files.into_iter().map(load).collect()
    }

    pub fn name(&self) -> &str {
        &self.file.name
    }

    pub fn own_name(&self) -> String {
        file_name(self.name().as_ref())
    }

    pub fn renamed(&self, name: String) -> Self {
        let outline = if name == self.name() { Rc::clone(&self.outline) } else { Rc::default() };
        Self { file: SourceFile { name, path: self.file.path.clone() }, outline, ..self.clone() }
    }

    /// A copy of this file that nothing can reach.
    pub fn set_aside(&self) -> Self {
        Self { is_set_aside: true, ..self.clone() }
    }

    pub fn described_fault(&self) -> Option<String> {
        Some(format!("{} {}", self.original_name, self.fault.as_ref()?))
    }

    pub fn is_source(&self) -> bool {
        self.language.is_some() || is_header(self.name())
    }

    /// The student's own work on this problem.
    pub fn is_changed_source(&self) -> bool {
        self.is_source() && self.author == Author::Student && self.claim != Claim::OtherProblem
    }

    pub fn belongs_to(&self, settings: &LanguageSettings) -> bool {
        let language = lang::of(settings);
        self.language.as_ref().is_some_and(|own| own.name == settings.name)
            || ((language.compiles)(settings, self.name())
                && !language.conventions.often_data.contains(&extension(self.name()).as_str()))
            || language.conventions.headers.contains(&extension(self.name()).as_str())
    }

    pub fn is_executable(&self) -> bool {
        (self.magic == *b"\x7fELF" || self.magic.starts_with(b"#!"))
            && !["o", "so"].contains(&extension(self.name()).as_str())
    }

    /// Compiled for Linux, macOS (for one processor or two), Windows or Java, or an archive of such code.
    pub fn is_binary(&self) -> bool {
        [*b"\x7fELF", [0xcf, 0xfa, 0xed, 0xfe], [0xca, 0xfe, 0xba, 0xbe], *b"MZ\x90\0"].contains(&self.magic)
            || self.text.starts_with("!<arch>\n")
    }

    /// Whether this word stands anywhere in it.
    pub fn mentions(&self, word: &str) -> bool {
        mentions(&self.text, word)
    }

    /// Whether one of these texts stands outside its comments.
    pub fn has_in_code(&self, marks: &[&str]) -> bool {
        let comments = || {
            let of = |syntax: Syntax| {
                syntax.nodes().filter(|it| it.kind().ends_with("comment")).map(|it| it.byte_range()).collect()
            };
            self.syntax().map(of).unwrap_or_default()
        };
        marks.iter().flat_map(|mark| self.text.match_indices(mark)).any(|(at, _)| {
            let comments = self.comments.get_or_init(comments);
            comments[..comments.partition_point(|it| it.start <= at)].last().is_none_or(|it| it.end <= at)
        })
    }

    pub fn uses_test_framework(&self) -> bool {
        self.has_in_code(self.reader().conventions.unit_test_marks)
    }

    pub fn reads_input(&self) -> bool {
        self.has_in_code(self.reader().conventions.input_marks)
    }

    /// The language whose grammar and conventions apply to this file, which may be a header.
    pub fn reader(&self) -> &'static Language {
        self.language
            .as_deref()
            .map_or_else(|| lang::of_header(self.name()).unwrap_or(lang::unknown()), lang::of)
    }

    pub fn syntax(&self) -> Option<Syntax<'_>> {
        Syntax::parse(self.reader().grammar.filter(|_| self.may_parse), &self.text)
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| if self.is_source() { self.make_outline() } else { Outline::default() })
    }

    fn make_outline(&self) -> Outline {
        const MAIN: &str = r"\bmain\s*\(";
        let (language, conventions) = (self.reader(), &self.reader().conventions);
        let Some(syntax) = self.syntax() else {
            // With a grammar, the file was too much for it.
            let is_unread = language.grammar.is_some();
            let pattern = conventions.start_pattern.or((is_unread && !conventions.is_script).then_some(MAIN));
            let takes_all = self
                .language
                .iter()
                .flat_map(|own| own.compile.iter().chain(&own.run))
                .any(|word| word == "{sources}");
            let is_always_needed =
                (is_unread && !conventions.is_script) || (conventions.builds_every_source && takes_all);
            let mut outline =
                Outline { is_always_needed, ..Outline::of_words(self.name(), &self.text, pattern) };
            // A word that happens to be another program's name does not bring that in.
            outline.importable_as.retain(|_| {
                outline.start != Start::Always || !(is_always_needed || is_called_main(self.name()))
            });
            return outline;
        };
        let mut outline = (language.outline)(self.name(), &syntax);
        // A program with a syntax error is still the program.
        let has_main = || {
            let leaves = syntax.nodes().filter(|node| node.child_count() == 0);
            let leaves = Vec::from_iter(leaves.map(|node| syntax.text(node)));
            leaves.windows(3).any(|three| three[0] != "." && three[1..] == ["main", "("])
        };
        let has_unread_main = || Outline::of_words("", &self.text, Some(MAIN)).start == Start::Always;
        if outline.start == Start::Never
            && ((syntax.root().has_error() && has_main()) || (syntax.is_partial && has_unread_main()))
        {
            outline.start = Start::Always;
        }
        if outline.start == Start::Always && conventions.links_one_main {
            outline.defines.insert("main".into());
        }
        outline.is_always_needed |= syntax.is_partial && !conventions.is_script;
        outline
    }
}

pub fn mentions(text: &str, word: &str) -> bool {
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word))
}

pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || "_-".contains(c)
}

pub fn is_header(name: &str) -> bool {
    lang::of_header(name).is_some()
}

/// Whether a file of this name may be a program's data as well as a program.
pub fn is_often_data(name: &str, languages: &Languages) -> bool {
    languages
        .of_file(name)
        .is_some_and(|it| lang::of(it).conventions.often_data.contains(&extension(name).as_str()))
}

/// A notebook is built as a Python file. One that the course gives is data.
fn as_notebook_or_query(files: &[LoadedFile], at: usize, languages: &Languages) -> Option<LoadedFile> {
    let file =
        Some(&files[at]).filter(|it| it.author != Author::Teacher && is_often_data(it.name(), languages))?;
    let (language, module) = (languages.of_file(file.name()).cloned(), without_extension(file.name()));
    let named =
        |name| LoadedFile { language: language.clone(), outline: Rc::default(), ..file.renamed(name) };
    if !notebook::is_notebook(file.name()) {
        return Some(named(file.name().into()));
    }
    // A Python file of the same name is another version, unless the notebook imports it.
    let script = named(format!("{module}.py"));
    let imports_namesake = files.iter().any(|other| other.name() == script.name())
        && script.outline().imports.iter().flatten().any(|key| key == module);
    Some(if imports_namesake { named(format!("{module}_.py")) } else { script })
}

pub fn tell_languages(files: &mut [LoadedFile], languages: &Languages) {
    tell_usual_languages(files, languages);
    tell_notebooks_and_queries(files, languages);
}

/// For files whose authors are known.
pub fn tell_notebooks_and_queries(files: &mut [LoadedFile], languages: &Languages) {
    for at in 0..files.len() {
        if let Some(source) = as_notebook_or_query(files, at, languages) {
            files[at] = source;
        }
    }
}

pub fn tell_backups(files: &mut [LoadedFile]) {
    const WORDS: [&str; 7] = ["backup", "backups", "bak", "old", "archive", "draft", "drafts"];
    let written = files.iter().filter(|file| file.author == Author::Student);
    let claims = HashMap::<String, Claim>::from_iter(written.map(|file| (file.name().into(), file.claim)));
    for file in files {
        let has_namesake = |folder| claims.get(&format!("{folder}{}", file.own_name())) == Some(&file.claim);
        file.is_backup = folders_above(file.name()).skip(1).any(has_namesake)
            || folder_of(file.name()).split('/').any(|folder| folder.starts_with('.'))
            || words(folder_of(file.name())).iter().any(|word| WORDS.contains(&word.as_str()));
    }
}

/// Sets each file's language by its extension, or else by a `#!` line.
pub fn tell_usual_languages(files: &mut [LoadedFile], languages: &Languages) {
    let mut parsed = 0;
    for file in files.iter_mut() {
        let told = |settings: &Arc<LanguageSettings>| {
            languages.named(&(lang::of(settings).language_of)(file.name(), &file.text, &settings.name)?)
        };
        let usual = languages.of_file(file.name()).filter(|_| !is_often_data(file.name(), languages));
        file.language = usual.and_then(told).cloned();
        file.may_parse = parsed < MOST_PARSED;
        parsed += if file.is_source() { file.text.len().min(LARGEST_PARSED) } else { 0 };
    }
    let is_auxiliary = |file: &LoadedFile| file.language.is_some() && file.reader().conventions.is_auxiliary;
    let main =
        Vec::from_iter(files.iter().filter(|file| !is_auxiliary(file)).filter_map(|it| it.language.clone()));
    for file in files.iter_mut().filter(|file| languages.of_file(file.name()).is_none()) {
        // Beside a program in another language, it only builds or tries that.
        file.language = language_of_script(file, languages)
            .filter(|own| main.is_empty() || main.iter().any(|other| other.name == own.name));
    }
    let is_other_program =
        |file: &LoadedFile| languages.of_file(file.name()).is_none() && file.is_executable();
    let stands_alone = main.is_empty()
        && files.iter().any(|file| is_auxiliary(file) && !file.is_executable())
        && !files.iter().any(is_other_program);
    files.iter_mut().filter(|file| is_auxiliary(file) && !stands_alone).for_each(|file| file.language = None);
}

/// A line that asks for a version or gives flags means more than the language, so it stays an executable's.
fn language_of_script(file: &LoadedFile, languages: &Languages) -> Option<Arc<LanguageSettings>> {
    let line = Shebang::of(file.text.as_bytes()).filter(|line| line.is_plain())?;
    let runs_it = |language: &&Arc<LanguageSettings>| {
        lang::of(language).conventions.is_script
            && (lang::of(language).defaults)().run[0] == line.usual_name()
    };
    languages.0.iter().find(runs_it).filter(|_| file.size <= READ_OF_OTHERS).cloned()
}
