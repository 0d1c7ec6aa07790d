//! The compiler's warnings that could explain a failed run. They are kept with the build.

use crate::lang::Language;
use crate::lang::traits::hints::position;
use crate::text::{excerpt, file_name};
use crate::toolchain::plan::{BuildPlan, insert_flags};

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
