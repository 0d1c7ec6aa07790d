//! What compilers and runtimes say, put in terms of the author's own files.

use std::sync::LazyLock;

use regex::Regex;

use super::recipe::Recipe;
use crate::lang::traits::hints::position;
use crate::lang::{self, Language};
use crate::results::document::Detail;
use crate::text::notebook::Cells;

/// What a program or a compiler said, without the sandbox's paths and the judge's frames.
pub fn own_words(language: &Language, said: &[u8]) -> String {
    static FOLDER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"(?m)(^|[ \t"'(])(file://)?(/[^ \t\n"'():/]+)*?/program/"#).ok());
    let said = String::from_utf8_lossy(said);
    match FOLDER.as_ref().filter(|_| said.contains("/program/")) {
        Some(folder) => (language.hints.own_frames)(&folder.replace_all(&said, "$1")),
        None => (language.hints.own_frames)(&said),
    }
}

/// Moves each warning, with the lines that belong to it, behind the rest.
pub(super) fn errors_first(message: &str) -> String {
    let (mut parts, mut current) = ([String::new(), String::new()], 0);
    // Lines such as "In function" belong to what follows them.
    let mut waiting = String::new();
    for line in message.lines() {
        let heading = [r"^(\S.*: )?(fatal )?error(\[\w+\])?: ", r"^(\S.*: )?(warning|\w+Warning): "]
            .iter()
            .position(|pattern| position(pattern, line).is_some());
        let continues = waiting.is_empty()
            && position(r"^( |\t|\d+ +\||$)", line).is_some()
            && !line.starts_with("  File \"");
        current = heading.unwrap_or(current);
        waiting.extend([line, "\n"]);
        if heading.is_some() || continues || line.contains(": note: ") || line.trim() == "^" {
            parts[current] += &std::mem::take(&mut waiting);
        }
    }
    let [errors, warnings] = parts;
    errors + &waiting + &warnings
}

/// The name under which a lone source was built, and its own. Builds and stored results are shared between
/// copies, so they hold only the first.
#[derive(Clone, Default)]
pub struct OwnName {
    renamed: Option<(String, String)>,
    notebooks: Vec<(String, Cells)>,
}

impl OwnName {
    pub fn restore(&self, text: &str) -> String {
        self.with_cells(self.with_own_name(text))
    }

    pub fn restore_in(&self, detail: &mut Detail) {
        (detail.stderr, detail.warnings) = (self.restore(&detail.stderr), self.restore(&detail.warnings));
        detail.failure = self.with_cells(std::mem::take(&mut detail.failure));
    }

    fn with_cells(&self, text: String) -> String {
        self.notebooks.iter().fold(text, |text, (built_as, cells)| cells.named_in(&text, built_as))
    }

    fn with_own_name(&self, text: &str) -> String {
        let Some((built_as, own)) = &self.renamed else { return text.into() };
        let is_in_name = |c: char| c.is_alphanumeric() || "_-/".contains(c);
        let (mut restored, mut done) = (String::new(), 0);
        for (at, _) in text.match_indices(built_as) {
            let (before, end) = (&text[..at], at + built_as.len());
            if !before.trim_end_matches("./").ends_with(is_in_name) && !text[end..].starts_with(is_in_name) {
                restored.extend([&text[done..at], own]);
                done = end;
            }
        }
        restored + &text[done..]
    }
}

impl Recipe {
    pub fn own_name(&self) -> OwnName {
        OwnName { renamed: self.plan.diagnosis.renamed.clone(), notebooks: self.notebooks.clone() }
    }

    /// The name under which the compiler knows one of the solution's files.
    pub fn built_name(&self, own: &str) -> String {
        self.plan
            .diagnosis
            .renamed
            .as_ref()
            .filter(|names| names.1 == own)
            .map_or(own, |names| &names.0)
            .into()
    }

    /// What evidently caused this compile error, if anything.
    pub fn hint(&self, message: &str) -> String {
        // A mistake of the author's own may lead to more in the driver, so only the first error counts.
        let first = &message[..message
            .match_indices("error")
            .nth(1)
            .map_or(message.len(), |second| message[..second.0].rfind('\n').unwrap_or(0))];
        let wanted = self.plan.diagnosis.wanted_declaration.as_ref().filter(|_| first.contains("judge_call"));
        let of_call = wanted.map(|wanted| format!("the function must be declared as `{wanted}`"));

        // A cause that the plan knows is in the message already, and is more exact.
        let hint = lang::of(&self.language).hints.compile_hint(&self.plan, message);
        of_call.or(hint.filter(|_| self.plan.diagnosis.likely_cause.is_none())).unwrap_or_default()
    }
}
