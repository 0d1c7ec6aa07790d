//! What one source file gives to a program, and what it needs from the others.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::tree::{Grammar, Syntax, below};
use crate::text::stem;

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Start {
    #[default]
    Never,
    /// The file has a `main` that only a macro would turn on.
    SwitchedOff,
    /// A script that only defines things.
    Idle,
    /// A script that does something when it is run.
    Acts,
    Always,
}

#[derive(Debug, Default)]
pub struct Outline {
    pub start: Start,
    /// For each import, the names to look for in turn. Each leads to one file.
    pub imports: Vec<Vec<String>>,
    pub importable_as: Vec<String>,
    /// A name that it uses brings in every file that provides it, unless that would define something twice.
    pub uses: HashSet<String>,
    pub provides: HashSet<String>,
    /// What no other file of the program may define too.
    pub defines: HashSet<String>,
    /// The functions and classes that importing it gives.
    pub declares: HashSet<String>,
    /// The file's package, where another file must name that to use its names.
    pub package: String,
    /// What the file imports that is no part of its language.
    pub foreign_modules: Vec<String>,
    /// The file belongs to the program whether or not anything names it.
    pub is_always_needed: bool,
}

impl Outline {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.declares.union(&self.provides)
    }

    /// Without a syntax tree, a file needs each file whose name it mentions.
    pub fn of_words(name: &str, text: &str, start_pattern: Option<&str>) -> Self {
        static WORD: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"[\w-]+").ok());
        static DECLARATION: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(r"(?m)^((public |static |data )*class|fun) (?<name>\w+(\(.*\))?)").ok()
        });
        let code = text.lines().filter(|line| {
            !["#", "//", "--", "*", "/*", "(*", ";", "%"]
                .iter()
                .any(|mark| line.trim_start().starts_with(mark))
        });
        let words = code
            .flat_map(|line| WORD.iter().flat_map(|word| word.find_iter(line)))
            .map(|word| word.as_str().to_lowercase());
        let start = match start_pattern.and_then(|pattern| Regex::new(pattern).ok()) {
            Some(pattern) if pattern.is_match(text) => Start::Always,
            Some(_) => Start::Never,
            None => Start::Acts,
        };
        let imports = BTreeSet::from_iter(words.take(1 << 20)).into_iter().map(|word| vec![word]).collect();
        let mut defines = HashSet::from_iter((start == Start::Always).then(|| "main".into()));
        // Two copies of a file declare the same type or function in the same place.
        let place = text
            .lines()
            .find(|line| line.starts_with("package ") || line.starts_with("namespace "))
            .unwrap_or_default();
        let declared = DECLARATION.iter().flat_map(|pattern| pattern.captures_iter(text));
        defines.extend(
            declared
                .filter(|_| start_pattern.is_some())
                .map(|found| format!("{} {}", place.trim(), &found["name"])),
        );
        Self { start, imports, importable_as: vec![stem(name).to_lowercase()], defines, ..Self::default() }
    }
}

pub fn owned<'a>(names: impl IntoIterator<Item = &'a str>) -> HashSet<String> {
    HashSet::<&str>::from_iter(names).into_iter().map(str::to_owned).collect()
}

/// The keywords and names in a source, those of its imports among them. A dotted name is one word.
pub fn code_words<'a>(grammar: Option<Grammar>, text: &'a str) -> Vec<&'a str> {
    let split = |text: &'a str| {
        text.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).filter(|word| !word.is_empty())
    };
    let Some(syntax) = Syntax::parse(grammar, text) else {
        return split(text).collect();
    };
    let is_whole = |node: &tree_sitter::Node| node.child_count() == 0 || node.kind() == "scoped_identifier";
    let nodes = below(syntax.root(), |node| !node.kind().contains("comment") && !is_whole(&node));
    let words = nodes.filter(|node| is_whole(node) && !node.kind().contains("comment"));
    words.flat_map(|node| split(syntax.text(node))).collect()
}
