//! What could explain a failed run: the compiler's warnings, and mistakes in the sources.

use std::sync::OnceLock;

use crate::lang::Language;
use crate::lang::traits::hints::{Mistake, position};
use crate::syntax::tree::Syntax;
use crate::text::{excerpt, file_name};
use crate::toolchain::plan::{BuildFile, BuildPlan, insert_flags};

/// Bytes kept of all sources together, so that their copies and their trees stay small.
const MOST_BYTES: usize = 256 << 10;

pub struct SourceMistakes {
    language: &'static Language,
    sources: Vec<BuildFile>,
    found: OnceLock<Found>,
}

pub struct Found {
    pub mistakes: Vec<Mistake>,
    /// The program seems to open a file by name.
    pub opens_a_file: bool,
}

impl SourceMistakes {
    pub fn of(language: &'static Language, plan: &BuildPlan) -> Self {
        let mut size = 0;
        let sources = plan.source_files().take_while(|file| {
            size += file.bytes.len();
            size <= MOST_BYTES
        });
        Self { language, sources: sources.cloned().collect(), found: OnceLock::new() }
    }

    pub fn found(&self) -> &Found {
        self.found.get_or_init(|| {
            let texts: Vec<_> = self.sources.iter().map(BuildFile::text).collect();
            let trees: Vec<_> =
                texts.iter().filter_map(|text| Syntax::parse(self.language.grammar, text)).collect();
            let marks = self.language.hints.file_opening_marks;
            let opens = |code: &str| {
                let line = code.lines().next().unwrap_or_default();
                marks.iter().any(|mark| line.contains(mark)) && !line.contains("/dev/std")
            };
            let kinds =
                ["call", "call_expression", "declaration", "method_invocation", "object_creation_expression"];
            // Only the start of a call names what is called.
            let start = |code: &str| code.chars().take(100).collect::<String>();
            let opens_a_file = match self.language.grammar {
                Some(_) => {
                    trees.iter().any(|tree| tree.of_kind(&kinds).any(|node| opens(&start(tree.text(node)))))
                }
                None => texts
                    .iter()
                    .flat_map(|text| text.lines())
                    .any(|line| !line.trim_start().starts_with(['/', '#']) && opens(line)),
            };
            Found { mistakes: (self.language.hints.mistakes)(&trees), opens_a_file }
        })
    }
}

pub const FILE: &str = ".warnings";
const MOST: usize = 5;

/// Adds the flags for warnings, unless a warning would fail the build or the compiler may not know them.
pub fn ask_for(language: &Language, plan: &mut BuildPlan) {
    let (Some(warnings), Some(compiler)) = (language.hints.warnings, plan.compile.first()) else { return };
    let is_known = file_name(compiler.as_ref()).split('-').any(|part| warnings.compilers.contains(&part));
    if is_known && !plan.compile.iter().any(|word| word.contains("-Werror") || word == "-pedantic-errors") {
        insert_flags(&mut plan.compile, warnings.flags.split(' '));
    }
}

/// The warnings that are worth showing, and only those on the author's own lines.
pub fn telling(language: &Language, plan: &BuildPlan, said: &[u8]) -> String {
    let Some(warnings) = language.hints.warnings else { return String::new() };
    let is_own = |name: &str| {
        plan.file(name).is_some() && !plan.provided.iter().chain(&plan.driver).any(|other| other == name)
    };
    let mut kept = Vec::new();
    for line in String::from_utf8_lossy(said).lines() {
        let Some((place, words)) = line.split_once(": warning: ") else { continue };
        let mut place = place.trim_start_matches("./").split(':');
        let (Some(name), Some(number)) = (place.next(), place.next()) else { continue };
        let sentence = words.rsplit_once(" [-W").map_or(words, |split| split.0);
        let shown = format!("{name}:{number}: {}", excerpt(sentence.as_bytes(), 200, 1));
        if kept.len() < MOST
            && is_own(name)
            && position(warnings.telling, words).is_some()
            && !kept.contains(&shown)
        {
            kept.push(shown);
        }
    }
    kept.join("\n")
}
