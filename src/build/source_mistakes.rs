//! What in a program's sources could explain a failed run. They are parsed only once a run has failed.

use std::sync::OnceLock;

use crate::lang::Language;
use crate::lang::traits::hints::Mistake;
use crate::syntax::tree::Syntax;
use crate::toolchain::plan::{BuildFile, BuildPlan};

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
