//! Adding to a program the files of other programs that it uses.

use std::collections::HashSet;

use super::entry::read;
use super::imports::imported_words;
use crate::model::language::Family;
use crate::model::source::{Source, SourceFile};
use crate::text::lexer::{Comments, tokens};
use crate::text::{extension, stem};

/// Takes only what is used, so that a fault in another program cannot break this one's build.
pub fn borrow(source: &mut Source, mut others: Vec<SourceFile>) {
    let Some(language) = source.language().cloned() else { return };
    others.retain(|file| match language.family {
        Family::C | Family::Cpp => super::HEADERS.contains(&extension(&file.name).as_str()),
        _ => language.extensions.contains(&extension(&file.name)),
    });
    let (mut used, mut searched) = (HashSet::new(), 0);
    let mut present: HashSet<String> = source.files.iter().map(|file| stem(&file.name)).collect();
    while searched < source.files.len() && !others.is_empty() {
        for file in &source.files[searched..] {
            if language.family == Family::Java {
                // Classes of one package need no import.
                for pair in tokens(&read(file), Comments::Slashes).windows(2) {
                    let declares = ["class", "interface", "enum", "record"].contains(&pair[0].text);
                    if declares { &mut present } else { &mut used }.insert(pair[1].text.to_owned());
                }
            } else {
                used.extend(imported_words(file));
            }
        }
        searched = source.files.len();
        let is_wanted = |name: String| used.contains(&name) && !present.contains(&name);
        source.files.extend(others.extract_if(.., |file| is_wanted(stem(&file.name))));
    }
}
