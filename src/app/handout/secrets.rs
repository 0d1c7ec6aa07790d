//! What students must not have, of every problem in the workspace, and knowing a copy of it by its content or
//! by its name.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::Regex;
use walkdir::WalkDir;

use crate::app::problem_set::ProblemSet;
use crate::lang;
use crate::model::case::{Case, Content};
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::problem::Problem;
use crate::model::source::Source;
use crate::model::source_file::SourceFile;
use crate::model::suite::Suite;
use crate::text::notebook;
use crate::text::{file_name, real};
use crate::workspace::FILE;

const ADVICE: &str = "keep what students get in files and folders of its own";

#[derive(Default)]
pub struct Secrets {
    /// The secret files by their real paths, with what each is.
    places: HashMap<PathBuf, String>,
    /// Where each hidden content is from.
    hidden: HashMap<Fingerprint, String>,
    /// The data of visible cases, which a hidden case may repeat.
    public: HashSet<Fingerprint>,
    /// The sources of each reference.
    references: Vec<Vec<(PathBuf, Fingerprint)>>,
}

fn files_in(walk: WalkDir) -> impl Iterator<Item = PathBuf> {
    walk.into_iter().flatten().filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path())
}

/// A program's files, without the provided files and the headers beside it, which it is given.
fn own_files<'a>(source: &'a Source, problem: &'a Problem) -> impl Iterator<Item = &'a PathBuf> {
    let is_provided = |path: &Path| problem.submissions.provided.iter().any(|file| file.path == path);
    let paths = source.files.iter().map(|file| &file.path).filter(|path| path.starts_with(&source.path));
    paths.filter(move |path| **path == source.path || !is_provided(path))
}

/// These test files, and the files named after them.
fn belonging_to<'a>(
    suite: &'a Suite,
    tests: &BTreeSet<String>,
) -> impl Iterator<Item = &'a SourceFile> + use<'a> {
    let others =
        HashSet::<String>::from_iter(suite.files_without(tests.iter()).into_iter().map(|it| it.name));
    suite.files.iter().filter(move |file| !others.contains(&file.name))
}

impl Secrets {
    /// `loaded` are the problems that are at hand already.
    pub fn of_workspace(set: &ProblemSet, loaded: &[Problem]) -> Result<Self> {
        let mut secrets = Self::default();
        secrets.add_places(files_in(WalkDir::new(set.path("solutions"))), "one of your solutions");
        for name in set.names().into_iter().filter(|name| loaded.iter().all(|it| it.name != *name)) {
            match set.problems(std::slice::from_ref(&name)) {
                Ok(others) => others.iter().try_for_each(|other| secrets.add_problem(other))?,
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(_) => secrets.add_unfinished(set, &name)?,
            }
        }
        loaded.iter().try_for_each(|problem| secrets.add_problem(problem))?;
        if set.path(FILE).exists() {
            secrets.add_hidden([set.path(FILE)], "your judge.toml")?;
        }
        Ok(secrets)
    }

    /// A problem whose cases cannot be told apart must not hold up another's handout, so all count as hidden.
    fn add_unfinished(&mut self, set: &ProblemSet, name: &String) -> Result<()> {
        let problem = match set.definition(Some(name)) {
            Ok(problem) => problem,
            Err(cause) => refuse!("the secrets of {name} cannot be guarded until this is put right: {cause}"),
        };
        let what = format!("part of the tests of {name}, which `judge list {name}` cannot read");
        match problem.judging.suite() {
            Some(suite) => {
                let files = belonging_to(suite, &suite.test_files.iter().cloned().collect());
                self.add_hidden(files.map(|file| &file.path), &what)?;
            }
            None => self.add_hidden(files_in(WalkDir::new(&problem.data.path).follow_links(true)), &what)?,
        }
        self.add_programs(&problem)
    }

    fn add_problem(&mut self, problem: &Problem) -> Result<()> {
        let what = format!("part of a hidden case of {}", problem.name);
        match problem.judging.suite() {
            Some(suite) => self.add_suite(suite, &what)?,
            None => self.add_cases(problem, &what)?,
        }
        self.add_programs(problem)
    }

    fn add_suite(&mut self, suite: &Suite, what: &str) -> Result<()> {
        let Some(list) = &suite.list else { return Ok(()) };
        let visible =
            list.tests.iter().map(|test| test.file.clone()).filter(|it| !list.withheld.contains(it));
        let hidden = Vec::from_iter(belonging_to(suite, &list.withheld).map(|file| &file.path));
        for file in belonging_to(suite, &visible.collect()) {
            // A copy of a hidden test is itself found as a visible one, so only data can be public.
            if lang::of_file(&file.name).is_none()
                && !suite.test_files.contains(&file.name)
                && !hidden.contains(&&file.path)
            {
                self.public.extend(Fingerprint::of_file(&file.path)?);
            }
        }
        self.add_hidden(hidden, what)
    }

    fn add_cases(&mut self, problem: &Problem, what: &str) -> Result<()> {
        let (visible, hidden): (Vec<&Case>, Vec<&Case>) =
            problem.cases.iter().partition(|case| problem.hands_out(case));
        let paths =
            |cases: &[&Case]| BTreeSet::from_iter(cases.iter().flat_map(|case| case.paths()).map(real));
        for path in paths(&visible) {
            self.public.extend(Fingerprint::of_file(&path)?);
        }
        self.add_hidden(paths(&hidden).difference(&paths(&visible)), what)?;
        self.public.extend(visible.iter().flat_map(|case| written_in(case)));
        for case in &hidden {
            self.hidden
                .extend(written_in(case).map(|content| (content, format!("{}, {what}", case.place()))));
        }
        let listings = files_in(WalkDir::new(&problem.data.path).follow_links(true));
        let listings = listings.filter(|path| file_name(path).eq_ignore_ascii_case("cases.toml"));
        self.add_hidden(listings, "your list of cases")
    }

    fn add_programs(&mut self, problem: &Problem) -> Result<()> {
        for solution in &problem.solutions {
            self.add_places(own_files(&solution.source, problem), "one of your solutions");
        }
        self.add_places(problem.jury.generator.iter().flat_map(|it| own_files(it, problem)), "the generator");
        let Some(reference) = problem.reference_source() else { return Ok(()) };
        let mut files = Vec::from_iter(own_files(reference, problem));
        self.add_places(&files, &format!("part of the reference of {}", problem.name));
        let is_source = |path: &&PathBuf| {
            let name = file_name(path);
            lang::of_file(&name).or(lang::of_header(&name)).is_some()
        };
        if files.iter().any(is_source) {
            files.retain(is_source);
        }
        let mut sources = Vec::new();
        for path in files {
            sources.extend(Fingerprint::of_file(path)?.map(|content| (path.clone(), content)));
        }
        self.references.push(sources);
        Ok(())
    }

    fn add_places(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>, what: &str) {
        self.places.extend(paths.into_iter().map(|path| (real(path.as_ref()), what.into())));
    }

    fn add_hidden(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>, what: &str) -> Result<()> {
        for path in paths {
            let origin = format!("{}, {what}", path.as_ref().display());
            self.hidden.extend(Fingerprint::of_file(path.as_ref())?.map(|content| (content, origin)));
            self.add_places([path], what);
        }
        Ok(())
    }

    /// `copies` has each name in the handout, and the file that it is copied from.
    pub fn refuse_any_of(&self, copies: &BTreeMap<&Path, &Path>) -> Result<()> {
        for (name, from) in copies {
            if let Some(what) = self.places.get(&real(from)) {
                refuse!(
                    "{} is {what}, and would be handed out as {}; {ADVICE}",
                    from.display(),
                    name.display()
                );
            }
        }
        let mut by_content = HashMap::<_, Vec<&Path>>::new();
        for from in copies.values() {
            let Some(content) = Fingerprint::of_file(from)? else { continue };
            if let Some(origin) = self.hidden.get(&content).filter(|_| !self.public.contains(&content)) {
                refuse!("{} is a copy of {origin}; remove it, or {ADVICE}", from.display());
            }
            by_content.entry(content).or_default().push(from);
        }
        for sources in &self.references {
            // A starter may share a header with the reference under the same name, but not all of it.
            let is_whole = sources.iter().all(|(_, content)| by_content.contains_key(content));
            for (own, content) in sources {
                let has_its_name = |copy: &Path| {
                    let mut all = self.references.iter().flatten();
                    all.any(|(path, other)| other == content && path.file_name() == copy.file_name())
                };
                let mut copies = by_content.get(content).into_iter().flatten();
                if let Some(copy) = copies.find(|copy| is_whole || !has_its_name(copy)) {
                    let (copy, own) = (copy.display(), own.display());
                    refuse!("{copy} is a copy of the reference, {own}; take the answer out of it");
                }
            }
        }
        Ok(())
    }
}

/// What a `cases.toml` holds of a case.
fn written_in(case: &Case) -> impl Iterator<Item = Fingerprint> {
    case.answer.iter().chain([&case.input]).filter_map(|content| match content {
        Content::Text(text) => Fingerprint::of(text.as_bytes()).ok()?,
        Content::File(_) => None,
    })
}

/// Files as short as `1` or `YES` are alike by chance.
const SHORTEST_TELLING: usize = 4;

static EDITOR_COPY: LazyLock<Regex> = LazyLock::new(|| {
    let by_ending = r"\.(orig|bak|backup|old|rej|save|swp)(\.\w+)?$|^#.*#$";
    let by_desktop = r"^copy of |( copy( \d+| \(\d+\))?|\([^()]*\bcopy\b[^()]*\))(\.\w+)*$";
    Regex::new(&format!("(?i){by_ending}|{by_desktop}")).expect("the pattern is valid")
});

pub fn is_editor_copy(name: &str) -> bool {
    EDITOR_COPY.is_match(name)
}

/// A hash of a text that ignores line ends, a byte-order mark, UTF-16, trailing blanks and blank lines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(blake3::Hash);

impl Fingerprint {
    pub fn of_file(path: &Path) -> Result<Option<Self>> {
        // Running a notebook changes its file, and not its cells.
        match notebook::is_notebook(path).then(|| notebook::code(path).ok()).flatten() {
            Some(code) => {
                let lines = code.split_inclusive('\n').filter(|line| !line.starts_with(notebook::HEADING));
                Self::of(String::from_iter(lines).as_bytes()).or_bad_file(path)
            }
            None => File::open(path).and_then(Self::of).or_bad_file(path),
        }
    }

    /// `None` where there is too little to tell.
    pub fn of(content: impl Read) -> io::Result<Option<Self>> {
        let mut content = BufReader::new(content);
        let unmarked = match content.fill_buf()? {
            [1..=127, 0, ..] => Some(UTF_16LE),
            [0, 1..=127, ..] => Some(UTF_16BE),
            _ => None,
        };
        let text = DecodeReaderBytesBuilder::new()
            .encoding(unmarked)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(content);
        let (mut hasher, mut size) = (blake3::Hasher::new(), 0);
        for lines in BufReader::new(text).split(b'\n') {
            for line in lines?.split(|&byte| byte == b'\r').map(<[u8]>::trim_ascii_end) {
                if !line.is_empty() {
                    hasher.update(line).update(b"\n");
                    size += line.len();
                }
            }
        }
        Ok((size >= SHORTEST_TELLING).then(|| Self(hasher.finalize())))
    }
}
