//! Forbidden and required constructs, and the imports that are allowed.

use super::code::Code;
use super::facts::{FileLine, Imported, Link, NameUse, Sureness, Whose};
use super::finding::{Breach, Finding};
use super::reach::{Reach, on_cycles};
use super::syntax::vocabulary::segments;
use crate::model::rule::Construct;
use crate::text::listed;

/// The part of a solution that one rule is about.
pub struct Scope<'a> {
    code: &'a Code<'a>,
    within: &'a [String],
    sure: Reach,
    possible: Reach,
}

impl<'a> Scope<'a> {
    /// With `assumes`, what has yet to be asked of a run or of the compiler is taken to be reached.
    pub fn new(code: &'a Code<'a>, within: &'a [String], assumes: bool) -> Self {
        let parts = &code.facts.parts;
        let starts = (0..parts.len()).filter(|&at| assumes && parts[at].may_start);
        let starts = Vec::from_iter(starts.chain(code.starts.iter().copied()));
        let assumed = Vec::from_iter(assumes.then_some(Link::MayOverride));
        let [sure, possible] = [&[][..], &[Link::MayCall]]
            .map(|links| Reach::new(parts, &starts, within, &[links, &assumed].concat()));
        Self { code, within, sure, possible }
    }

    /// The imports, apart from those that only code which cannot run uses, such as a self-check.
    fn imports(&self) -> impl Iterator<Item = &Imported> {
        let facts = &self.code.facts;
        facts.imports.iter().filter(move |import| {
            let path = import.path.strip_suffix(&["*".into()]).unwrap_or(&import.path);
            let own_name = path.last().filter(|last| !["h", "hpp"].contains(&last.as_str()));
            let names = facts.names.iter().filter(|name| name.path.starts_with(path)).map(|name| name.place);
            let mentions = facts.mentions.iter().filter(|it| Some(&it.1) == own_name).map(|it| it.2);
            let uses = names.chain(mentions).chain(import.used_at.iter().copied());
            let mut uses =
                uses.filter(|place| place.0 == import.place.0 && *place != import.place).peekable();
            uses.peek().is_none() || uses.any(|place| self.possible.holds(place))
        })
    }

    fn holds(&self, place: FileLine, least: Sureness) -> bool {
        self.code.is_students(place)
            && if least == Sureness::Certain { &self.sure } else { &self.possible }.holds(place)
    }

    fn broken(&self, message: String, place: Option<FileLine>) -> Finding {
        let within = if self.within.is_empty() {
            String::new()
        } else {
            format!(" in {}, or in what that calls", listed(self.within.iter()))
        };
        let place = place.map(|(file, line)| (self.code.files[file].original.name.clone(), line));
        Finding::Broken(Breach { message: message + &within, place })
    }

    fn kept(&self) -> Finding {
        match self.within.iter().find(|name| !self.code.facts.parts.iter().any(|part| part.name == **name)) {
            Some(name) => Finding::Inapplicable(format!("there is no function `{name}`")),
            None => Finding::Kept,
        }
    }

    pub fn forbid(&self, all: &[Construct]) -> Finding {
        let first = |least: Sureness| {
            all.iter()
                .filter_map(|construct| Some((self.first_use(construct, least, false)?, construct)))
                .min_by_key(|found| found.0)
        };
        match first(Sureness::Certain) {
            Some((place, construct)) => self.broken(format!("it uses {}", described(construct)), Some(place)),
            // What no case was seen to do, the cases do not reach.
            None if self.code.is_traced => self.kept(),
            None => first(Sureness::Faint)
                .map_or_else(|| self.kept(), |(place, construct)| self.doubt(construct, place)),
        }
    }

    pub fn require(&self, all: &[Construct]) -> Finding {
        let least = if self.code.is_traced { Sureness::Possible } else { Sureness::Faint };
        let lacking =
            all.iter().filter(|construct| self.first_use(construct, Sureness::Likely, true).is_none());
        match lacking
            .map(|construct| (construct, self.first_use(construct, least, true)))
            .min_by_key(|found| found.1.is_some())
        {
            None => Finding::Kept,
            Some((construct, Some(place))) => self.doubt(construct, place),
            Some((construct, None)) => self.broken(format!("it does not use {}", described(construct)), None),
        }
    }

    pub fn allow_imports(&self, allowed: &[String]) -> Finding {
        let allowed = Vec::from_iter(allowed.iter().map(|name| segments(name)));
        let is_allowed = |import: &Imported| match import.path.split_last() {
            // What is taken through it counts by itself.
            Some((last, package)) if last == "*" && allowed.iter().any(|it| it.starts_with(package)) => true,
            _ => import.is_own || allowed.iter().any(|it| import.path.starts_with(it)),
        };
        let others = self
            .imports()
            .filter(|import| self.holds(import.place, Sureness::Certain) && !is_allowed(import));
        match others.min_by_key(|import| import.place) {
            Some(import) => {
                self.broken(format!("it imports `{}`", import.path.join(".")), Some(import.place))
            }
            None => self.kept(),
        }
    }

    fn doubt(&self, construct: &Construct, (file, line): FileLine) -> Finding {
        let (name, what) = (&self.code.files[file].original.name, described(construct));
        Finding::Unknown(format!(
            "{name}:{line} may or may not use {what}; look at it, and give an `override` in the marks"
        ))
    }

    /// `counts_own`: a call of the solution's own function of that name is a use too.
    fn first_use(&self, construct: &Construct, least: Sureness, counts_own: bool) -> Option<FileLine> {
        let (facts, takes_doubt) = (&self.code.facts, least <= Sureness::Possible);
        let mut places = match construct {
            Construct::Recursion => self.recursion(least),
            Construct::Name(name) => self.named(name, takes_doubt, counts_own),
            Construct::Keyword(word) if *word == "import" => {
                self.imports().filter(|it| !it.is_own).map(|it| it.place).collect()
            }
            _ => facts.statements.iter().filter(|found| found.0 == *construct).map(|found| found.1).collect(),
        };
        let is_telling = |word: &str| match construct {
            Construct::Loops => ["for", "while", "loop"].contains(&word),
            Construct::Globals => false,
            Construct::Recursion => facts.parts.iter().take(1000).any(|part| part.name == word),
            Construct::Keyword(keyword) => word == *keyword,
            Construct::Name(name) => segments(name).last().is_some_and(|last| last == word),
        };
        places.extend(
            facts.unread.iter().filter(|found| takes_doubt && is_telling(&found.0)).map(|found| found.1),
        );
        places.into_iter().filter(|&place| self.holds(place, least)).min()
    }

    fn recursion(&self, least: Sureness) -> Vec<FileLine> {
        let calls = Vec::from_iter(self.code.facts.calls.iter().filter(|call| call.sureness >= least));
        let edges = Vec::from_iter(calls.iter().map(|call| (call.from, call.to)));
        let functions = edges.iter().map(|&(from, to)| from.max(to) + 1).max().unwrap_or(0);
        on_cycles(functions, &edges)
            .into_iter()
            .zip(calls)
            .filter_map(|(is, call)| call.place.filter(|_| is))
            .collect()
    }

    fn named(&self, name: &str, takes_doubt: bool, counts_own: bool) -> Vec<FileLine> {
        let (facts, mut wanted) = (&self.code.facts, segments(name));
        if wanted.len() == 2 && wanted[0] == "std" {
            wanted.remove(0);
        }
        let holds = |path: &[String]| path.windows(wanted.len().max(1)).any(|part| part == wanted);
        // Before a dot, a name in lower case may be a variable.
        let may_qualify = |name: &NameUse| {
            !name.has_receiver
                || wanted.len() > 1
                || wanted.iter().any(|it| it.starts_with(char::is_uppercase))
        };
        let is_use = |name: &&NameUse| match name.whose {
            Whose::Foreign => name.path.ends_with(&wanted) || (may_qualify(name) && holds(&name.path)),
            whose => name.path.ends_with(&wanted) && (counts_own || (whose == Whose::Either && takes_doubt)),
        };
        let imports = self.imports().filter(|import| {
            holds(&import.path)
                && (name != "string" || import.path != ["string", "h"])
                && (counts_own || !import.is_own)
        });
        imports
            .map(|import| import.place)
            .chain(facts.names.iter().filter(is_use).map(|name| name.place))
            .collect()
    }
}

fn described(construct: &Construct) -> String {
    match construct {
        Construct::Loops => "a loop".into(),
        Construct::Globals => "a global variable".into(),
        Construct::Recursion => "recursion".into(),
        Construct::Keyword("comprehensions") => "a comprehension".into(),
        _ => format!("`{construct}`"),
    }
}
