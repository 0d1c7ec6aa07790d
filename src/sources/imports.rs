//! What a source says that it needs from other files. Comments do not count.

use std::collections::HashSet;

use super::entry::read;
use crate::model::source::SourceFile;
use crate::text::lexer::{Comments, Kind, Token, tokens};

/// Every word on a line that imports something.
pub(super) fn imported_words(file: &SourceFile) -> HashSet<String> {
    let source = read(file);
    let imports = |line: &&[Token]| {
        let is_keyword = |token: &Token| {
            ["import", "require", "require_relative", "require_once", "include", "use"].contains(&token.text)
        };
        line.iter().any(is_keyword)
            || line.windows(2).any(|two| two[0].text == "from" && two[1].kind == Kind::Quoted)
    };
    let tokens = tokens(&source, Comments::of_file(&file.name));
    let lines = tokens.chunk_by(|a, b| a.line == b.line).filter(imports);
    let words = lines
        .flatten()
        .flat_map(|token| token.text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
    words.map(str::to_owned).collect()
}

/// The last part of each path in a C or C++ `#include "path"`.
pub fn included_names(source: &str) -> Vec<String> {
    let tokens = tokens(source, Comments::Slashes);
    let paths = tokens.windows(3).filter(|three| three[0].text == "#" && three[1].text == "include");
    paths.filter_map(|three| three[2].text.trim_matches('"').rsplit('/').next()).map(str::to_owned).collect()
}
