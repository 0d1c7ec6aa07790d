//! Moving a student's classes to the package in which the course's code looks for them. An IDE adds a
//! `package` line unasked.

use std::collections::{BTreeMap, HashSet};

use regex::Regex;

use super::project::{declared_types, dotted, package};
use crate::syntax::tree::Syntax;
use crate::toolchain::plan::BuildFile;

/// A package has a dot after it, or is empty.
struct Unit {
    package: String,
    types: Vec<String>,
    names: HashSet<String>,
    imports: Vec<String>,
}

impl Unit {
    fn of(file: &BuildFile) -> Option<Self> {
        let text = file.text();
        let syntax = Syntax::parse(Some(tree_sitter_java::LANGUAGE.into()), &text)?;
        let package = package(&syntax);
        let import = |line| dotted(&syntax, line) + if syntax.text(line).contains('*') { ".*" } else { "" };
        Some(Self {
            types: declared_types(&syntax).iter().map(|name| name[package.len()..].into()).collect(),
            names: syntax.names().map(String::from).collect(),
            imports: syntax.of_kind(&["import_declaration"]).map(import).collect(),
            package,
        })
    }

    /// The package in which it looks for a class that is in `actual`.
    fn looks_in(&self, class: &str, actual: &str) -> String {
        let named = self.imports.iter().find_map(|import| {
            Some(
                import
                    .split_once(&format!(".{class}"))
                    .filter(|parts| !parts.1.starts_with(char::is_alphanumeric))?
                    .0,
            )
        });
        match named {
            Some(package) => format!("{package}."),
            None if self.imports.contains(&format!("{actual}*"))
                || (!actual.is_empty()
                    && actual.split_terminator('.').all(|part| self.names.contains(part))) =>
            {
                actual.into()
            }
            None => self.package.clone(),
        }
    }
}

/// Lines keep their numbers.
pub fn agree_with(course: &[&BuildFile], own: &mut [&mut BuildFile]) {
    let course = Vec::from_iter(course.iter().filter_map(|file| Unit::of(file)));
    let units = Vec::from_iter(own.iter().map(|file| Unit::of(file).filter(|_| !course.is_empty())));
    let all = || units.iter().flatten().chain(&course);
    let exists = HashSet::<String>::from_iter(
        all().flat_map(|unit| unit.types.iter().map(|class| format!("{}{class}", unit.package))),
    );
    let mut moves = BTreeMap::new();
    for (unit, theirs) in
        units.iter().flatten().flat_map(|unit| course.iter().map(move |theirs| (unit, theirs)))
    {
        let is_library =
            |package: &String| ["java.", "javax.", "org."].iter().any(|top| package.starts_with(top));
        let lacking = |user: &Unit, owner: &Unit| {
            let used = owner.types.iter().filter(|class| user.names.contains(*class));
            let mut sought = used.map(|class| (user.looks_in(class, &owner.package), class));
            sought
                .find(|(package, class)| {
                    !is_library(package) && !exists.contains(&format!("{package}{class}"))
                })
                .map(|found| found.0)
        };
        let wanted = lacking(theirs, unit).or_else(|| lacking(unit, theirs).map(|_| theirs.package.clone()));
        moves.extend(
            wanted.filter(|wanted| *wanted != unit.package).map(|wanted| (unit.package.clone(), wanted)),
        );
    }
    // No package can name a class of the default one, so all must follow there.
    if moves.values().any(String::is_empty) {
        let fixed = HashSet::<&String>::from_iter(course.iter().map(|unit| &unit.package));
        moves.extend(
            units
                .iter()
                .flatten()
                .filter(|unit| !fixed.contains(&unit.package))
                .map(|unit| (unit.package.clone(), String::new())),
        );
    }
    for (file, unit) in own.iter_mut().zip(&units).filter(|_| !moves.is_empty()) {
        let mut text = file.text().into_owned();
        for (from, to) in &moves {
            text = moved(&text, from, to, unit.as_ref().is_some_and(|unit| unit.package == *from));
        }
        file.bytes = text.into();
    }
}

fn moved(text: &str, from: &str, to: &str, is_in_it: bool) -> String {
    let line = if to.is_empty() { String::new() } else { format!("package {};", to.trim_end_matches('.')) };
    if from.is_empty() {
        return if is_in_it { line + text } else { text.into() };
    }
    let (name, to) = (regex::escape(from.trim_end_matches('.')), to.replace('$', "$$"));
    let import = if to.is_empty() { String::new() } else { format!("import {to}$1;") };
    let changes = [
        (format!(r"\bpackage\s+{name}\s*;"), line.replace('$', "$$")),
        (format!(r"\bimport\s+{name}\.(\w+|\*)\s*;"), import),
        (format!(r#"(^|[^\w."]){name}\.(\p{{Lu}})"#), format!("${{1}}{to}${{2}}")),
    ];
    changes.iter().fold(text.into(), |text, (pattern, with)| {
        Regex::new(pattern).map_or(text.clone(), |pattern| pattern.replace_all(&text, with).into())
    })
}
