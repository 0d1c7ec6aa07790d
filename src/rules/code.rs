//! A solution's sources, as rules see them.

use std::collections::HashSet;

use super::called::Called;
use super::facts::{Facts, FileLine, Link, NameUse, Part, Seen, Sureness, Whose};
use super::given::StarterLines;
use super::languages::support_for;
use super::syntax::resolve::facts;
use super::syntax::survey::Survey;
use crate::lang::{self, Language};
use crate::model::problem::SubmissionRules;
use crate::model::reading::{ClassifiedFile, Role};
use crate::model::source::Source;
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
    main: &'static Language,
    is_started: bool,
) -> Result<Facts, String> {
    let (mut survey, mut macros, mut mentions) = (Survey::default(), Vec::new(), HashSet::new());
    for (index, file) in files.iter().enumerate() {
        let (name, text) = (&file.original.name, file.original.text());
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
        let syntax = Syntax::parse(language.grammar, &text).filter(|syntax| !syntax.is_partial);
        let syntax = syntax.ok_or_else(|| format!("{name} is too large to parse"))?;
        survey.has_overloads |= words.has_overloads;
        survey.own_modules.extend(file.built_as.as_deref().filter(|_| files.len() > 1).map(stem));
        survey.add(words, &syntax, (index, None), is_started);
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
        facts: Facts,
        language: &Language,
        rules: &SubmissionRules,
        called: &Called,
    ) -> Self {
        let (mut starter, mut given) = (StarterLines::of(rules, language), HashSet::new());
        for (index, file) in files.iter().enumerate().filter(|found| found.1.role == Role::Judged) {
            given.extend(
                starter.found_in(language, &file.original.text()).into_iter().map(|line| (index, line)),
            );
        }
        // Where nothing has the name that is called, any function may be meant.
        let is_lost = !called.is_started && !facts.parts.iter().any(|part| called.holds(part));
        let is_start =
            |part: &Part| part.is_start || called.holds(part) || (is_lost && !part.name.is_empty());
        let starts = (0..facts.parts.len()).filter(|&at| is_start(&facts.parts[at])).collect();
        Self { files, facts, starts, given, is_traced: false }
    }

    pub(super) fn is_students(&self, place: FileLine) -> bool {
        self.files.get(place.0).is_some_and(|file| file.role == Role::Judged) && !self.given.contains(&place)
    }

    /// A run proves the calls that it makes.
    pub fn learn(&mut self, seen: &[Seen]) {
        let Facts { parts, calls, names, .. } = &mut self.facts;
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
    }
}
