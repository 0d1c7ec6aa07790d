//! What the judge asks of a language. The defaults suit a scripting language.

use super::call_driver::CallDriver;
use super::conventions::Conventions;
use super::hints::Hints;
use super::optional::{FastStart, Instruments, Plain, TreeReader};
use crate::model::language::LanguageSettings;
use crate::syntax::tree::Grammar;
use crate::text::{as_text, stem};
use crate::toolchain::owner::{ToolOwner, Unowned};
use crate::toolchain::plan::{BuildFile, BuildPlan};

pub trait Language: Hints + Sync {
    fn defaults(&self) -> LanguageSettings;

    /// A program that prints `ok`. If it fails, the toolchain is at fault and not a candidate.
    fn sample(&self) -> Option<&'static str>;

    fn conventions(&self) -> Conventions {
        Conventions::NONE
    }

    /// Answers every question about its sources.
    fn grammar(&self) -> Option<Grammar> {
        None
    }

    /// The language of a file with one of this language's extensions. `None` where it is no program.
    fn language_of(&self, _name: &str, _text: &str, own: &str) -> Option<String> {
        Some(own.into())
    }

    fn compiles(&self, settings: &LanguageSettings, name: &str) -> bool {
        settings.has_extension_of(name)
    }

    /// Most toolchains refuse a whole file for one comment in a legacy encoding.
    fn encode(&self, source: Vec<u8>) -> Vec<u8> {
        as_text(&source)
    }

    /// The name to build a source under, without its extension. Every lone source gets the same, so that
    /// copies share a build and `heapq.py` hides no module.
    fn file_stem(&self, file: &BuildFile, is_alone: bool) -> String {
        if is_alone { "main".into() } else { stem(&file.name) }
    }

    /// Changes the plan before the placeholders in its commands are filled in.
    fn complete_plan(&self, _plan: &mut BuildPlan) {}

    /// `None` where its functions cannot be called.
    fn call_driver(&self) -> Option<&'static dyn CallDriver> {
        None
    }

    fn environment(&self) -> &'static [&'static str] {
        &[]
    }

    /// A rough rank of how long its solutions take, from 0 to 4, so that slow ones start first.
    fn cost(&self) -> u8 {
        2
    }

    fn tree_reader(&self) -> &dyn TreeReader {
        &Plain
    }

    fn tools(&self) -> &dyn ToolOwner {
        &Unowned
    }

    fn fast_start(&self) -> &dyn FastStart {
        &Plain
    }

    fn instruments(&self) -> &dyn Instruments {
        &Plain
    }
}
