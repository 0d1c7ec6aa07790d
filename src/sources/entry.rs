//! StressResult where a program starts.

use std::collections::HashSet;

use super::LARGEST_SOURCE;
use super::imports::imported_words;
use crate::model::language::Family;
use crate::model::source::SourceFile;
use crate::text;
use crate::text::lexer::{Comments, Kind, tokens};
use crate::text::stem;

/// An unreadable file is reported when it is built.
pub fn read(file: &SourceFile) -> String {
    text::decode(&text::read_bounded(&file.path, LARGEST_SOURCE).unwrap_or_default())
}

pub fn is_called_main(name: &str) -> bool {
    ["main", "__main__"].contains(&stem(name).to_lowercase().as_str())
}

pub fn looks_like_cpp(source: &str) -> bool {
    ["<iostream>", "<bits/stdc++.h>", "<cstdio>", "<vector>", "using namespace", "std::"]
        .iter()
        .any(|mark| source.contains(mark))
}

/// Those of one language's `files` that can start a program.
pub fn starting_files<'a>(family: Family, files: &[&'a SourceFile]) -> Vec<&'a SourceFile> {
    if matches!(family, Family::Python | Family::JavaScript | Family::Other) {
        return starting_scripts(files);
    }
    let mains = Vec::from_iter(files.iter().filter_map(|file| Some((main_is_compiled(&read(file))?, *file))));
    let any_compiled = mains.iter().any(|main| main.0);
    mains.into_iter().filter(|main| main.0 == any_compiled).map(|main| main.1).collect()
}

/// A script starts a program unless another imports it.
fn starting_scripts<'a>(files: &[&'a SourceFile]) -> Vec<&'a SourceFile> {
    let mut imported = HashSet::new();
    for file in files {
        let own = stem(&file.name);
        imported.extend(imported_words(file).into_iter().filter(|word| *word != own));
    }
    let scripts = || files.iter().copied().filter(|file| stem(&file.name) != "__init__");
    let starts = |file: &&SourceFile| is_called_main(&file.name) || !imported.contains(&stem(&file.name));
    let starts: Vec<_> = scripts().filter(starts).collect();
    // Where they import each other, any of them may be meant.
    if starts.is_empty() { scripts().collect() } else { starts }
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

/// What javac and java need to know about one source file.
#[derive(Debug, Default, PartialEq)]
pub struct JavaOutline {
    /// The file must be named after it.
    pub public_class: Option<String>,
    /// With its package, and `$` before a nested class.
    pub main_class: Option<String>,
}

impl JavaOutline {
    pub fn of(source: &str) -> Self {
        let tokens = tokens(source, Comments::Slashes);
        let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
        let (mut outline, mut package) = (Self::default(), String::new());
        // For each open brace, the class that it opened, if it opened one.
        let (mut open, mut declared, mut is_public) = (Vec::<Option<&str>>::new(), None, false);
        let mut mains = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let previous = index.checked_sub(1).map_or("", text);
            match token.text {
                "package" if open.is_empty() && package.is_empty() => {
                    package = tokens[index + 1..]
                        .iter()
                        .map(|token| token.text)
                        .take_while(|text| *text != ";")
                        .chain(["."])
                        .collect();
                }
                "public" if open.is_empty() => is_public = true,
                "class" | "interface" | "enum" | "record"
                    if previous != "."
                        && tokens.get(index + 1).is_some_and(|name| name.kind == Kind::Word) =>
                {
                    declared = Some(text(index + 1));
                    if std::mem::take(&mut is_public) {
                        outline.public_class.get_or_insert(text(index + 1).into());
                    }
                }
                "{" => open.push(declared.take()),
                "}" => drop(open.pop()),
                "main"
                    if previous == "void"
                        && text(index + 1) == "("
                        && open.len() < 64
                        && mains.len() < 64 =>
                {
                    mains.extend(
                        open.iter().copied().collect::<Option<Vec<_>>>().map(|classes| classes.join("$")),
                    );
                }
                _ => {}
            }
        }
        mains.sort_by_key(|class| (Some(class) != outline.public_class.as_ref(), class != "Main"));
        outline.main_class = mains.first().map(|class| format!("{package}{class}"));
        outline
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn java_outline_sees_through_comments_packages_and_nesting() {
        let source = "// public class No {\npackage a.b; class Io { char c = '}'; Object o = Io.class; }
            public final class Outer { static class Inner { public static void main(String[] a) {} } }";
        let expected =
            JavaOutline { public_class: Some("Outer".into()), main_class: Some("a.b.Outer$Inner".into()) };
        assert_eq!(JavaOutline::of(source), expected);
    }
}
