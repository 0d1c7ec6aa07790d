//! Reading source text, in ways that several languages share.

use std::collections::HashSet;

use super::lexer::{Comments, Kind, Token, tokens};
use crate::model::source::SourceFile;
use crate::text::units::Bytes;
use crate::text::{decode, read_bounded, stem};

/// All the files of one program together.
pub const LARGEST_SOURCE: Bytes = Bytes::mib(16);

/// An unreadable file is reported when it is built.
pub fn read(file: &SourceFile) -> String {
    decode(&read_bounded(&file.path, LARGEST_SOURCE).unwrap_or_default())
}

pub fn is_called_main(name: &str) -> bool {
    ["main", "__main__"].contains(&stem(name).to_lowercase().as_str())
}

pub fn as_text(bytes: &[u8]) -> Vec<u8> {
    decode(bytes).replace("\r\n", "\n").into_bytes()
}

/// Every word on a line that imports something.
pub(super) fn imported_words(file: &SourceFile, comments: Comments) -> HashSet<String> {
    let source = read(file);
    let imports = |line: &&[Token]| {
        let is_keyword = |token: &Token| {
            ["import", "require", "require_relative", "require_once", "include", "use"].contains(&token.text)
        };
        line.iter().any(is_keyword)
            || line.windows(2).any(|two| two[0].text == "from" && two[1].kind == Kind::Quoted)
    };
    let tokens = tokens(&source, comments);
    let lines = tokens.chunk_by(|a, b| a.line == b.line).filter(imports);
    let words = lines
        .flatten()
        .flat_map(|token| token.text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
    words.map(str::to_owned).collect()
}

/// A script starts a program unless another imports it.
pub fn unimported<'a>(
    files: &[&'a SourceFile],
    imports: impl Fn(&SourceFile) -> HashSet<String>,
) -> Vec<&'a SourceFile> {
    let mut imported = HashSet::new();
    for file in files {
        let own = stem(&file.name);
        imported.extend(imports(file).into_iter().filter(|word| *word != own));
    }
    let scripts = || files.iter().copied().filter(|file| stem(&file.name) != "__init__");
    let starts = |file: &&SourceFile| is_called_main(&file.name) || !imported.contains(&stem(&file.name));
    let starts: Vec<_> = scripts().filter(starts).collect();
    // Where they import each other, any of them may be meant.
    if starts.is_empty() { scripts().collect() } else { starts }
}

/// The files that define a function called `main`.
pub fn defining_main<'a>(files: &[&'a SourceFile]) -> Vec<&'a SourceFile> {
    let mains = Vec::from_iter(files.iter().filter_map(|file| Some((main_is_compiled(&read(file))?, *file))));
    let any_compiled = mains.iter().any(|main| main.0);
    mains.into_iter().filter(|main| main.0 == any_compiled).map(|main| main.1).collect()
}

/// `None` without a `main`, and false for one that only `#ifdef TEST` or the like turns on.
fn main_is_compiled(source: &str) -> Option<bool> {
    // For each open condition, whether its branch is taken, where that is evident.
    let (mut taken, mut found) = (Vec::<Option<bool>>::new(), None);
    for three in tokens(source, Comments::Slashes).windows(3) {
        match (three[0].text, three[1].text, three[2].text) {
            ("#", "ifdef", name) => taken.push(Some(name == "ONLINE_JUDGE")),
            ("#", "ifndef", name) => taken.push(Some(name != "ONLINE_JUDGE")),
            ("#", "if", value) => taken.push((value == "0").then_some(false)),
            ("#", "else" | "elif", _) => {
                let last = taken.pop().flatten();
                taken.push(last.map(|was| !was));
            }
            ("#", "endif", _) => drop(taken.pop()),
            (before, "main", "(") if before != "." => {
                found = found.max(Some(!taken.iter().take(64).any(|&branch| branch == Some(false))));
            }
            _ => {}
        }
    }
    found
}
