//! Which of a project's files start a program, and which of them one start leads to.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::lang::Language;
use crate::model::source::SourceFile;
use crate::syntax::outline::{Outline, Start};
use crate::syntax::source_text::{is_called_main, read};
use crate::syntax::tree::{LARGEST_PARSED, Syntax};
use crate::text::paths::{closeness, is_leftover};
use crate::text::stem;

pub struct FileGraph {
    names: Vec<String>,
    pub outlines: Vec<Outline>,
    /// Copies that are the same to the letter are no matter for doubt.
    digests: Vec<blake3::Hash>,
    importable: HashMap<String, Vec<usize>>,
}

/// Of one project. Nonsense takes the parser seconds for each mebibyte, so the rest is read as words.
const MOST_PARSED: usize = 2 << 20;

fn outline_of(language: &dyn Language, name: &str, text: &str, may_parse: bool) -> Outline {
    const MAIN: &str = r"\bmain\s*\(";
    let Some(syntax) = Syntax::parse(language.grammar().filter(|_| may_parse), text) else {
        // With a grammar, the file was too much for it.
        let is_unread = language.grammar().is_some();
        let pattern = language.conventions().start_pattern.or(is_unread.then_some(MAIN));
        return Outline { is_always_needed: is_unread, ..Outline::of_words(name, text, pattern) };
    };
    let mut outline = language.tree_reader().outline(name, &syntax);
    // A program with a syntax error is still the program.
    let has_main = || {
        let leaves = Vec::from_iter(
            syntax.nodes().filter(|node| node.child_count() == 0).map(|node| syntax.text(node)),
        );
        syntax.root().has_error()
            && leaves.windows(3).any(|three| three[0] != "." && three[1..] == ["main", "("])
    };
    if outline.start == Start::Never
        && (has_main()
            || (syntax.is_partial && Outline::of_words(name, text, Some(MAIN)).start == Start::Always))
    {
        outline.start = Start::Always;
    }
    if outline.start == Start::Always && language.conventions().links_one_main {
        outline.defines.insert("main".into());
    }
    outline.is_always_needed |= syntax.is_partial;
    outline
}

impl FileGraph {
    /// Each file is a name and a text.
    pub fn new(language: &dyn Language, files: impl Iterator<Item = (String, String)>) -> Self {
        let mut project =
            Self { names: Vec::new(), outlines: Vec::new(), digests: Vec::new(), importable: HashMap::new() };
        let mut parsed = 0;
        for (index, (name, text)) in files.enumerate() {
            let outline = outline_of(language, &name, &text, parsed < MOST_PARSED);
            parsed += text.len().min(LARGEST_PARSED);
            outline
                .importable_as
                .iter()
                .for_each(|key| project.importable.entry(key.clone()).or_default().push(index));
            project.outlines.push(outline);
            project.digests.push(blake3::hash(text.as_bytes()));
            project.names.push(name);
        }
        project
    }

    pub fn of_files<'a>(language: &dyn Language, files: impl IntoIterator<Item = &'a SourceFile>) -> Self {
        Self::new(language, files.into_iter().map(|file| (file.name.clone(), read(file))))
    }

    pub fn imported_by(&self, from: usize) -> impl Iterator<Item = usize> {
        let nearest = move |key: &String| {
            let others = self.importable.get(key)?.iter().copied().filter(|&file| file != from);
            others.min_by_key(|&file| {
                (is_leftover(&self.names[file]), Reverse(closeness(&self.names[from], &self.names[file])))
            })
        };
        self.outlines[from].imports.iter().filter_map(move |keys| keys.iter().find_map(nearest))
    }

    pub fn starts(&self) -> Vec<usize> {
        let all = 0..self.names.len();
        let best = self
            .outlines
            .iter()
            .map(|outline| outline.start)
            .fold(Start::SwitchedOff, |a, b| if b > a { b } else { a });
        let able = Vec::from_iter(all.clone().filter(|&file| self.outlines[file].start == best));
        if best != Start::UnlessImported {
            return able;
        }
        // A leftover that imports the program does not stop it from being one.
        let importers = all.filter(|&file| !is_leftover(&self.names[file]));
        let imported = HashSet::<usize>::from_iter(importers.flat_map(|file| self.imported_by(file)));
        let starts = Vec::from_iter(
            able.iter()
                .copied()
                .filter(|file| is_called_main(&self.names[*file]) || !imported.contains(file)),
        );
        // Where they import each other, any of them may be meant.
        if starts.is_empty() { able } else { starts }
    }

    /// The files that `entry` leads to. The error names two that could each be the one meant.
    pub fn reached(&self, entry: usize) -> Result<Vec<usize>, String> {
        let (mut reached, mut is_in) = (Vec::new(), vec![false; self.names.len()]);
        let (mut used, mut provided, mut defined) =
            (HashSet::new(), HashSet::new(), HashMap::<&String, usize>::new());
        let mut next = vec![entry];
        loop {
            while let Some(file) = next.pop() {
                if !std::mem::replace(&mut is_in[file], true) {
                    let outline = &self.outlines[file];
                    reached.push(file);
                    used.extend(&outline.uses);
                    provided.extend(&outline.provides);
                    defined.extend(outline.defines.iter().map(|name| (name, file)));
                    next.extend(self.imported_by(file));
                }
            }
            let clash = |file: usize| {
                self.outlines[file].defines.iter().filter_map(|name| defined.get(name).copied()).min()
            };
            let rank = |file: usize| {
                let name = &self.names[file];
                (!is_leftover(name), used.contains(&stem(name)), closeness(&self.names[entry], name))
            };
            // A leftover comes in only for what nothing else provides.
            let is_wanted = |&file: &usize| {
                let (outline, is_leftover) = (&self.outlines[file], is_leftover(&self.names[file]));
                !is_in[file]
                    && (outline.is_always_needed
                        || outline
                            .provides
                            .iter()
                            .any(|name| used.contains(name) && !(is_leftover && provided.contains(name))))
            };
            let wanted = Vec::from_iter((0..self.names.len()).filter(is_wanted));
            if let Some(best) = wanted
                .iter()
                .copied()
                .filter(|&file| clash(file).is_none())
                .max_by_key(|&file| (rank(file), Reverse(file)))
            {
                next.push(best);
                continue;
            }
            let rival = |&file: &usize| {
                let other = clash(file).filter(|&other| {
                    other != entry && rank(other) <= rank(file) && self.digests[other] != self.digests[file]
                })?;
                let is_free =
                    !self.outlines[file].defines.iter().any(|name| defined.get(name) == Some(&entry));
                is_free.then(|| {
                    format!(
                        "{} and {} define the same things; remove the one that is not meant",
                        self.names[other], self.names[file]
                    )
                })
            };
            return wanted.iter().find_map(rival).map_or(Ok(reached), Err);
        }
    }

    /// All the files, each before those that import it, and `entry` last.
    pub fn in_build_order(&self, entry: usize) -> Vec<usize> {
        let (mut order, mut seen) = (Vec::new(), vec![false; self.names.len()]);
        let mut pending = Vec::from_iter((0..self.names.len()).rev().map(|file| (file, false)));
        seen[entry] = true;
        while let Some((file, is_ready)) = pending.pop() {
            if is_ready {
                order.push(file);
            } else if !std::mem::replace(&mut seen[file], true) {
                pending.push((file, true));
                pending.extend(self.imported_by(file).map(|other| (other, false)));
            }
        }
        order.push(entry);
        order
    }
}

/// Those of one language's `files` that can start a program.
pub fn starting_files<'a>(language: &dyn Language, files: &[&'a SourceFile]) -> Vec<&'a SourceFile> {
    FileGraph::of_files(language, files.iter().copied())
        .starts()
        .into_iter()
        .map(|file| files[file])
        .collect()
}
