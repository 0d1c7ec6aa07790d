//! Moving a student's classes to the package in which the course's code looks for them. An IDE adds a
//! `package` line unasked.

use std::collections::{BTreeMap, HashSet};

use regex::Regex;

use super::GRAMMAR;
use super::project::{declared_types, dotted, package};
use crate::toolchain::plan::BuildFile;

const DECLARATIONS: [&str; 4] =
    ["method_declaration", "variable_declarator", "formal_parameter", "enum_constant"];

/// A package has a dot after it, or is empty.
struct Unit {
    package: String,
    types: Vec<String>,
    names: HashSet<String>,
    imports: Vec<String>,
    /// The methods, fields and variables that are declared.
    declares: HashSet<String>,
}

impl Unit {
    fn of(file: &BuildFile) -> Option<Self> {
        let text = file.text();
        let syntax = GRAMMAR.parse(&text)?;
        let package = package(&syntax);
        let import = |line| dotted(&syntax, line) + if syntax.text(line).contains('*') { ".*" } else { "" };
        Some(Self {
            types: declared_types(&syntax).iter().map(|name| name[package.len()..].into()).collect(),
            names: syntax.names().map(String::from).collect(),
            imports: syntax.of_kind(&["import_declaration"]).map(import).collect(),
            declares: syntax.of_kind(&DECLARATIONS).map(|it| syntax.field(it, "name").into()).collect(),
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
        let is_moved_to_default = |it: &&Unit| moves.get(&it.package).is_some_and(String::is_empty);
        for (user, owner) in unit.iter().flat_map(|user| {
            units.iter().flatten().filter(is_moved_to_default).map(move |owner| (user, owner))
        }) {
            text = without_static_imports(&text, user, owner).unwrap_or(text);
        }
        for (from, to) in &moves {
            text = moved(&text, from, to, unit.as_ref().is_some_and(|unit| unit.package == *from));
        }
        file.bytes = text.into();
    }
}

/// Nothing can be imported from the default package, so each use names the class.
fn without_static_imports(text: &str, user: &Unit, owner: &Unit) -> Option<String> {
    let class_of = |member: &str| {
        owner.types.iter().find(|class| {
            [member, "*"].iter().any(|it| user.imports.contains(&format!("{}{class}.{it}", owner.package)))
        })
    };
    owner.declares.iter().find_map(|member| class_of(member))?;
    let syntax = GRAMMAR.parse(text)?;
    let (mut result, mut done) = (String::new(), 0);
    for node in syntax.of_kind(&["import_declaration", "identifier"]) {
        let (name, before) = (syntax.text(node), text.get(..node.start_byte())?.trim_end());
        let is_member = owner.declares.contains(name)
            && !user.declares.contains(name)
            && !before.ends_with(['.'])
            && !before.ends_with("::");
        let is_import = node.kind() == "import_declaration"
            && owner.types.iter().any(|class| name.contains(&format!("static {}{class}.", owner.package)));
        let with = match class_of(name).filter(|_| is_member) {
            Some(class) => format!("{class}.{name}"),
            None if is_import => String::new(),
            None => continue,
        };
        result.extend([text.get(done..node.start_byte())?, &with]);
        done = node.end_byte();
    }
    Some(result + text.get(done..)?)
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
