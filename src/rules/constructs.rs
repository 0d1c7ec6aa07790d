//! Forbidden and required constructs.

use std::collections::{HashMap, HashSet};

use super::finding::{Breach, Finding};
use super::recursion::on_cycles;
use super::resolve::{Callee, callees};
use super::survey::function;
use super::survey::{Place, Survey};
use crate::lang;
use crate::lang::Language;
use crate::model::problem::SubmissionRules;
use crate::model::reading::Role;
use crate::model::rule::Construct;
use crate::model::source::Source;
use crate::submission;
use crate::syntax::tree::Syntax;
use crate::syntax::tree::below;
use crate::syntax::vocabulary::segments;
use crate::text::stem;

/// A solution's sources, as rules see them.
pub struct Code {
    names: Vec<String>,
    survey: Survey,
    callees: Vec<Callee>,
    /// Lines that the student was given.
    given: HashSet<Place>,
}

#[derive(Default)]
struct Uses {
    certain: Option<Place>,
    doubtful: Option<Place>,
}

impl Code {
    /// The error says why there is no tree to read.
    pub fn of(source: &Source, rules: &SubmissionRules) -> Result<Self, String> {
        let language = source.language().map_or(lang::unknown(), |settings| lang::of(settings));
        let reached =
            source.reading.files.iter().filter(|file| file.built_as.is_some() && source.language().is_some());
        let files = Vec::from_iter(reached.map(|file| (language, file)));
        let (mut survey, mut given) = (Survey::default(), HashSet::new());
        let mut starter = HashMap::<_, usize>::new();
        for file in submission::starter_files(rules) {
            for line in placed_lines(language, &file.text()) {
                *starter.entry(line).or_default() += 1;
            }
        }
        let texts = Vec::from_iter(files.iter().map(|file| file.1.handed.text()));
        let (mut macros, mut mentions) = (Vec::new(), HashSet::new());
        for (index, ((language, file), text)) in files.iter().zip(&texts).enumerate() {
            let words = language
                .tree_reader()
                .vocabulary()
                .ok_or_else(|| format!("rules cannot read the language of {}", file.handed.name))?;
            let syntax = Syntax::parse(language.grammar(), text).filter(|syntax| !syntax.is_partial);
            let syntax = syntax.ok_or_else(|| format!("{} is too large to parse", file.handed.name))?;
            survey.has_overloads |= words.has_overloads;
            survey.own_modules.extend(file.built_as.as_deref().filter(|_| files.len() > 1).map(stem));
            survey.add(words, &syntax, index, None);
            let bodies = syntax.nodes().filter_map(|node| {
                Some(((words.macro_body)(&syntax, node)?, crate::syntax::tree::line_of(node)))
            });
            macros.extend(bodies.map(|((name, body), line)| (name, body, (index, line), *language)));
            let code =
                crate::syntax::tree::below(syntax.root(), |node| (words.macro_body)(&syntax, node).is_none());
            mentions.extend(
                code.filter(|node| node.kind().ends_with("identifier"))
                    .map(|node| syntax.text(node).to_owned()),
            );
            for (line, text) in (1..).zip(placed_lines(*language, text)) {
                let left = starter.get_mut(&text).filter(|left| **left > 0);
                if left.map(|left| *left -= 1).is_some() || file.role != Role::Judged {
                    given.insert((index, line));
                }
            }
        }
        // A macro counts once something uses it, and may itself use others.
        for _ in 0..16 {
            for (_, body, (file, line), language) in
                Vec::from_iter(macros.extract_if(.., |found| mentions.contains(&found.0)))
            {
                let (Some(words), Some(syntax)) =
                    (language.tree_reader().vocabulary(), Syntax::parse(language.grammar(), &body))
                else {
                    continue;
                };
                survey.add(words, &syntax, file, Some(line));
                mentions.extend(syntax.names().map(String::from));
            }
        }
        if files.is_empty() {
            return Err("there is no source to read".into());
        }
        Ok(Self {
            names: files.iter().map(|file| file.1.handed.name.clone()).collect(),
            callees: callees(&survey),
            survey,
            given,
        })
    }

    pub fn forbid(&self, all: &[Construct]) -> Finding {
        let uses = Vec::from_iter(all.iter().map(|construct| (construct, self.uses(construct, false))));
        let first = uses
            .iter()
            .filter_map(|(construct, uses)| Some((uses.certain?, *construct)))
            .min_by_key(|found| found.0);
        if let Some(((file, line), construct)) = first {
            return Finding::Broken(Breach {
                message: format!("it uses {}", described(construct)),
                place: Some((self.names[file].clone(), line)),
            });
        }
        uses.iter()
            .find_map(|(construct, uses)| Some(self.doubt(construct, uses.doubtful?)))
            .unwrap_or(Finding::Kept)
    }

    pub fn require(&self, all: &[Construct]) -> Finding {
        let uses = all.iter().map(|construct| (construct, self.uses(construct, true)));
        let lacking =
            uses.filter(|found| found.1.certain.is_none()).min_by_key(|found| found.1.doubtful.is_some());
        match lacking.map(|(construct, uses)| (construct, uses.doubtful)) {
            None => Finding::Kept,
            Some((construct, Some(place))) => self.doubt(construct, place),
            Some((construct, None)) => Finding::Broken(Breach {
                message: format!("it does not use {}", described(construct)),
                place: None,
            }),
        }
    }

    fn doubt(&self, construct: &Construct, (file, line): Place) -> Finding {
        Finding::Unknown(format!(
            "{}:{line} may or may not use {}; look at it, and give an `override` in the marks",
            self.names[file],
            described(construct)
        ))
    }

    /// `counts_own`: a call of the solution's own function of that name is a use too.
    fn uses(&self, construct: &Construct, counts_own: bool) -> Uses {
        let (mut certain, mut doubtful) = match construct {
            Construct::Recursion => (self.recursion(false), self.recursion(true)),
            Construct::Name(name) => self.named(name, counts_own),
            _ => (
                self.survey
                    .statements
                    .iter()
                    .filter(|found| found.0 == *construct)
                    .map(|found| found.1)
                    .collect(),
                Vec::new(),
            ),
        };
        let is_telling = |word: &str| match construct {
            Construct::Loops => ["for", "while", "loop"].contains(&word),
            Construct::Goto => word == "goto",
            Construct::Globals => word == "global",
            Construct::Recursion => self.survey.by_name.contains_key(word),
            Construct::Name(name) => segments(name).last().is_some_and(|last| last == word),
        };
        doubtful.extend(self.survey.unread.iter().filter(|found| is_telling(&found.0)).map(|found| found.1));
        [&mut certain, &mut doubtful]
            .into_iter()
            .for_each(|places| places.retain(|place| !self.given.contains(place)));
        Uses { certain: certain.into_iter().min(), doubtful: doubtful.into_iter().min() }
    }

    fn recursion(&self, with_doubtful: bool) -> Vec<Place> {
        let (mut edges, mut places) = (Vec::new(), Vec::new());
        for (call, callee) in self.survey.calls.iter().zip(&self.callees) {
            let targets = match callee {
                Callee::Own(all) if all.len() == 1 || with_doubtful => &all[..],
                Callee::Either(all) if with_doubtful => all,
                _ => &[],
            };
            for edge in targets.iter().filter_map(|&target| Some((call.within?, target))) {
                edges.push(edge);
                places.push(call.place);
            }
        }
        on_cycles(self.survey.functions.len(), &edges)
            .into_iter()
            .zip(places)
            .filter_map(|(is, place)| is.then_some(place))
            .collect()
    }

    fn named(&self, name: &str, counts_own: bool) -> (Vec<Place>, Vec<Place>) {
        let (survey, mut wanted) = (&self.survey, segments(name));
        if wanted.len() == 2 && wanted[0] == "std" {
            wanted.remove(0);
        }
        let holds = |path: &[String]| path.windows(wanted.len().max(1)).any(|part| part == wanted);
        let is_own = |path: &[String]| {
            !counts_own
                && path.iter().take(2).any(|part| part == "crate" || survey.own_modules.contains(part))
        };
        let imported = survey
            .imports
            .iter()
            .filter(|(import, _)| holds(&import.path) && !is_own(&import.path))
            .map(|found| found.1);
        let is_type =
            |kind: &String| wanted.last() == Some(kind) && (counts_own || !survey.own_types.contains(kind));
        let mut certain = Vec::from_iter(
            imported.chain(survey.used_types.iter().filter(|found| is_type(&found.0)).map(|found| found.1)),
        );
        let mut doubtful = Vec::new();
        // Before a dot, a name in lower case may be a variable.
        let is_qualifier = |has_receiver: bool| {
            !has_receiver || wanted.len() > 1 || wanted[0].starts_with(char::is_uppercase)
        };
        for (call, callee) in survey.calls.iter().zip(&self.callees) {
            match callee {
                Callee::Foreign(path)
                    if path.ends_with(&wanted) || (is_qualifier(call.has_receiver) && holds(path)) =>
                {
                    certain.push(call.place)
                }
                _ if !call.path.ends_with(&wanted) => {}
                _ if counts_own => certain.push(call.place),
                Callee::Either(_) => doubtful.push(call.place),
                _ => {}
            }
        }
        (certain, doubtful)
    }
}

fn described(construct: &Construct) -> String {
    match construct {
        Construct::Loops => "a loop".into(),
        Construct::Globals => "a global variable".into(),
        Construct::Recursion => "recursion".into(),
        _ => format!("`{construct}`"),
    }
}

/// Each line without its spaces, and the name of the function that it is in.
fn placed_lines(language: &dyn Language, text: &str) -> Vec<(String, String)> {
    let mut lines =
        Vec::from_iter(text.lines().map(|line| (String::new(), String::from_iter(line.split_whitespace()))));
    if let Some((words, syntax)) =
        language.tree_reader().vocabulary().zip(Syntax::parse(language.grammar(), text))
    {
        for node in below(syntax.root(), |node| function(words, &syntax, node).is_none()) {
            let rows = lines.get_mut(node.start_position().row..).unwrap_or_default().iter_mut();
            if let Some(function) = function(words, &syntax, node) {
                rows.take(node.end_position().row + 1 - node.start_position().row)
                    .for_each(|line| line.0.clone_from(&function.name));
            }
        }
    }
    lines
}
