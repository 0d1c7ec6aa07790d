//! A solution's sources, as rules see them.

use std::collections::{HashMap, HashSet};

use super::facts::{Facts, FileLine, Link, NameUse, Part, STARTED, Seen, Sureness, Whose};
use super::languages::support_for;
use super::reach::Called;
use super::starts::starts;
use super::syntax::resolve::facts;
use super::syntax::shapes::function;
use super::syntax::survey::Survey;
use crate::lang::{self, Language};
use crate::model::problem::SubmissionRules;
use crate::model::reading::{ClassifiedFile, Role};
use crate::model::source::Source;
use crate::submission::starter_files;
use crate::syntax::tree::{Syntax, below, line_of};
use crate::text::stem;

pub struct Code<'a> {
    pub(super) files: Vec<&'a ClassifiedFile>,
    pub(super) facts: Facts,
    /// The parts that the cases start.
    pub(super) starts: Vec<usize>,
    given: HashSet<FileLine>,
    /// The cases have shown all that they reach.
    pub(super) is_traced: bool,
}

/// The files that the cases reach. Places count in this order.
pub fn reached_files(source: &Source) -> Vec<&ClassifiedFile> {
    source.reading.files.iter().filter(|file| file.built_as.is_some()).collect()
}

/// The error says why there is no tree to read.
pub fn surveyed(
    files: &[&ClassifiedFile],
    texts: &[String],
    main: &'static Language,
    (is_started, entry): (bool, Option<&str>),
) -> Result<Facts, String> {
    let (mut survey, mut macros, mut mentions) = (Survey::default(), Vec::new(), HashSet::new());
    for (index, (file, text)) in files.iter().zip(texts).enumerate() {
        let name = &file.original.name;
        // A project may mix C and C++.
        let language = lang::of_file(name)
            .filter(|own| {
                !own.conventions.headers.is_empty()
                    && main.conventions.headers.contains(&"h")
                    && name.ends_with("pp")
            })
            .unwrap_or(main);
        let words = support_for(language)
            .vocabulary
            .ok_or_else(|| format!("rules cannot read the language of {name}"))?;
        let syntax = Syntax::parse(language.grammar, text).filter(|syntax| !syntax.is_partial);
        let syntax = syntax.ok_or_else(|| format!("{name} is too large to parse"))?;
        survey.has_overloads |= words.has_overloads;
        survey.own_modules.extend(file.built_as.as_deref().filter(|_| files.len() > 1).map(stem));
        let is_imported = main.conventions.is_script && entry.is_some() && file.built_as.as_deref() != entry;
        survey.add(words, &syntax, (index, None), is_started && !is_imported);
        let body = |node| (words.macro_body)(&syntax, node);
        macros.extend(
            syntax.nodes().filter_map(|node| Some((body(node)?, (index, Some(line_of(node))), language))),
        );
        let code = below(syntax.root(), |node| body(node).is_none())
            .filter(|node| node.is_named() && node.child_count() == 0);
        mentions.extend(code.map(|node| syntax.text(node).to_owned()));
    }
    // A macro counts once something uses it, and may itself use others.
    for _ in 0..16 {
        for ((_, body), place, language) in
            Vec::from_iter(macros.extract_if(.., |found| mentions.contains(&found.0.0)))
        {
            if let Some((words, syntax)) =
                support_for(language).vocabulary.zip(Syntax::parse(language.grammar, &body))
            {
                survey.add(words, &syntax, place, true);
                mentions.extend(syntax.names().map(String::from));
            }
        }
    }
    let names = Vec::from_iter(files.iter().filter_map(|file| file.built_as.as_deref()));
    Some(survey)
        .filter(|survey| !survey.is_full())
        .and_then(|survey| facts(survey, &names))
        .ok_or("the solution has too many calls and functions to read".into())
}

impl<'a> Code<'a> {
    pub fn new(
        files: Vec<&'a ClassifiedFile>,
        mut facts: Facts,
        language: &Language,
        (source, rules): (&Source, &SubmissionRules),
        called: &Called,
    ) -> Self {
        let (mut starter, mut given) = (StarterLines::of(rules, language), HashSet::new());
        for (index, file) in files.iter().enumerate().filter(|found| found.1.role == Role::Judged) {
            given.extend(
                starter.found_in(language, &file.original.text()).into_iter().map(|line| (index, line)),
            );
        }
        let starts = starts(&mut facts, &files, (source, rules), called);
        Self { files, facts, starts, given, is_traced: false }
    }

    pub(super) fn is_students(&self, place: FileLine) -> bool {
        self.files.get(place.0).is_some_and(|file| file.role == Role::Judged) && !self.given.contains(&place)
    }

    /// A run proves the calls that it makes.
    pub fn learn(&mut self, seen: &[Seen]) {
        let Facts { parts, calls, names, .. } = &mut self.facts;
        for &Seen { place, .. } in seen.iter().filter(|it| it.name == STARTED) {
            let is_it = |part: &Part| {
                if place.1 == 0 { part.file == place.0 && part.name != "main" } else { part.holds(place) }
            };
            self.starts.extend((0..parts.len()).filter(|&at| parts[at].may_start && is_it(&parts[at])));
        }
        for call in calls.iter_mut().filter(|call| call.sureness != Sureness::Certain) {
            let Some((from, to)) = parts.get(call.from).zip(parts.get(call.to)) else { continue };
            let made = Vec::from_iter(
                seen.iter().filter(|it| from.holds(it.place) && it.name.rsplit('.').next() == Some(&to.name)),
            );
            if let Some(proof) = made.iter().find(|it| it.callee.is_some_and(|start| to.holds(start))) {
                (call.sureness, call.place) = (Sureness::Certain, Some(proof.place));
            } else if !made.is_empty() && call.sureness == Sureness::Possible {
                // There the name is another's, at least so far.
                call.sureness = Sureness::Faint;
            }
        }
        let innermost = |place: FileLine| {
            (0..parts.len())
                .filter(|&at| parts[at].holds(place))
                .min_by_key(|&at| parts[at].lines.1 - parts[at].lines.0)
        };
        let made =
            seen.iter().take(10_000).filter_map(|it| Some((innermost(it.place)?, innermost(it.callee?)?)));
        for (from, to) in HashSet::<_>::from_iter(made) {
            if parts[to].is_method && !parts[from].links.contains(&(to, Link::Uses)) {
                parts[from].links.push((to, Link::Uses));
            }
        }
        let doubtful = Vec::from_iter(names.iter().filter(|name| name.whose == Whose::Either).cloned());
        for name in doubtful {
            let is_it = |it: &&Seen| {
                it.callee.is_none()
                    && (it.name == name.path.join(".")
                        || (name.path[0] == "?" && it.name.rsplit('.').next() == Some(name.last())))
                    && it.place.0 == name.place.0
                    && it.place.1.abs_diff(name.place.1) < 5
            };
            let nearest = seen.iter().filter(is_it).min_by_key(|it| it.place.1.abs_diff(name.place.1));
            names.extend(nearest.map(|it| NameUse {
                whose: Whose::Foreign,
                place: it.place,
                ..name.clone()
            }));
        }
    }

    pub fn end_trace(&mut self) {
        self.is_traced = true;
        self.facts.parts.iter_mut().for_each(|part| part.may_start = false);
    }
}

/// How often the starter has each line, with the name of its function.
pub struct StarterLines(HashMap<(String, String), usize>);

impl StarterLines {
    pub fn of(rules: &SubmissionRules, language: &Language) -> Self {
        let mut counts = HashMap::new();
        for line in starter_files(rules).flat_map(|file| placed_lines(language, &file.text())) {
            *counts.entry(line).or_default() += 1;
        }
        Self(counts)
    }

    /// The numbers of the lines of `text` that the starter has. A line of the starter's excuses one line, once.
    pub fn found_in(&mut self, language: &Language, text: &str) -> Vec<usize> {
        let lines = if self.0.is_empty() { Vec::new() } else { placed_lines(language, text) };
        let mut is_given = |line: &(String, String)| {
            self.0.get_mut(line).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
        };
        (1..).zip(lines).filter_map(|(number, line)| is_given(&line).then_some(number)).collect()
    }
}

/// Each line without its spaces, braces and comments, and the name of the function that it is in.
fn placed_lines(language: &Language, text: &str) -> Vec<(String, String)> {
    let Some((words, syntax)) = support_for(language).vocabulary.zip(Syntax::parse(language.grammar, text))
    else {
        return Vec::new();
    };
    let mut lines = vec![(String::new(), String::new()); syntax.root().end_position().row + 1];
    for token in below(syntax.root(), |node| !node.is_extra())
        .filter(|node| node.child_count() == 0 && !node.is_extra())
    {
        let letters = syntax.text(token).chars().filter(|&c| !c.is_whitespace() && c != '{' && c != '}');
        lines[token.start_position().row].1.extend(letters);
    }
    for node in below(syntax.root(), |node| function(words, &syntax, node).is_none()) {
        if let Some(function) = function(words, &syntax, node) {
            let name = String::from_iter(function.name.chars().take(100));
            lines[node.start_position().row..=node.end_position().row]
                .iter_mut()
                .for_each(|line| line.0.clone_from(&name));
        }
    }
    lines
}
