//! What is known of a solution's code, for its rules.

use std::collections::HashMap;

use crate::model::rule::Construct;

/// A file's index, and a line from 1.
pub type FileLine = (usize, usize);

#[derive(Default)]
pub struct Facts {
    pub parts: Vec<Part>,
    pub calls: Vec<Call>,
    pub names: Vec<NameUse>,
    pub imports: Vec<Imported>,
    /// A file, a name that it has once it is loaded, and a part that the name stands for.
    pub exports: Vec<(usize, String, usize)>,
    pub statements: Vec<(Construct, FileLine)>,
    /// Each word where the grammar made no sense of the source.
    pub unread: Vec<(String, FileLine)>,
    /// Each name that a part has in it, until [`Self::link_mentions`].
    pub mentions: Vec<(usize, String, FileLine)>,
}

/// Lines that run or not as a whole: a function, a class, or code of the top level.
#[derive(Default)]
pub struct Part {
    pub name: String,
    pub file: usize,
    pub lines: (usize, usize),
    /// This part runs whichever function is called.
    pub is_start: bool,
    /// This part runs if a suite starts its file as a program, or calls it as `main`.
    pub may_start: bool,
    pub is_method: bool,
    /// The class or namespace that it is written in, where only the syntax is known.
    pub owner: String,
    /// The class without which it cannot run.
    pub needs: Option<usize>,
    pub links: Vec<(usize, Link)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Uses,
    /// The other runs if this does, but is not called by it: what sets a variable, or a method for a library.
    Implies,
    /// A run must show it.
    MayCall,
    /// A library may call the other, if the compiler says that it overrides a method.
    MayOverride,
}

/// Whoever tells of the calls also numbers the functions.
#[derive(Clone)]
pub struct Call {
    pub from: usize,
    pub to: usize,
    /// `None` within a library.
    pub place: Option<FileLine>,
    pub sureness: Sureness,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Sureness {
    /// Nothing is written that says so, but a run may show it.
    Faint,
    /// The names agree.
    Possible,
    /// The types allow it, or the function is passed on.
    Likely,
    Certain,
}

#[derive(Clone)]
pub struct NameUse {
    pub path: Vec<String>,
    pub place: FileLine,
    pub whose: Whose,
    /// What stands before the path's last part may be a variable.
    pub has_receiver: bool,
    /// Where the solution defines the name, if only that definition can be meant.
    pub defined_at: Option<FileLine>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Whose {
    Own,
    Foreign,
    Either,
}

pub struct Imported {
    pub path: Vec<String>,
    pub place: FileLine,
    pub is_own: bool,
    /// The calls of functions that a header declares.
    pub used_at: Vec<FileLine>,
}

/// The name of a [`Seen`] that is the start of a `main`, or at line 0 the start of a file as a program.
pub const STARTED: &str = "<started>";

/// A call that a run was seen to make.
pub struct Seen {
    pub place: FileLine,
    pub name: String,
    /// Where the callee starts, if it is the solution's.
    pub callee: Option<FileLine>,
}

impl Part {
    pub fn holds(&self, (file, line): FileLine) -> bool {
        file == self.file && (self.lines.0..=self.lines.1).contains(&line)
    }
}

impl NameUse {
    pub fn last(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}

/// Past this, rules cannot read the solution.
pub const MOST_LINKS: usize = 1 << 20;

impl Facts {
    /// A name leads to each function that has it, unless it is known to be another's. `None` if they are too many.
    pub fn link_mentions(&mut self) -> Option<()> {
        let (mut named, mut used) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        self.parts
            .iter()
            .enumerate()
            .for_each(|(at, part)| named.entry(part.name.as_str()).or_default().push(at));
        self.names.iter().for_each(|name| used.entry((name.place, name.last())).or_default().push(name));
        let mut links = Vec::new();
        for (from, name, place) in &self.mentions {
            let uses = used.get(&(*place, name.as_str())).map_or(&[][..], |all| &all[..all.len().min(16)]);
            let is_meant = |part: &Part| {
                uses.is_empty()
                    || uses
                        .iter()
                        .any(|it| it.whose != Whose::Foreign && it.defined_at.is_none_or(|at| part.holds(at)))
            };
            links.extend(
                named
                    .get(name.as_str())
                    .into_iter()
                    .flatten()
                    .filter(|&&to| is_meant(&self.parts[to]))
                    .map(|&to| (*from, to)),
            );
            (links.len() < MOST_LINKS).then_some(())?;
        }
        links.into_iter().for_each(|(from, to)| self.parts[from].links.push((to, Link::Uses)));
        Some(())
    }

    /// Takes a compiler's word for the names that are written. What it calls unasked is no use of a name.
    pub fn resolve_names(&mut self, told: Vec<NameUse>) {
        let mut at = HashMap::<_, Vec<_>>::new();
        told.iter().for_each(|told| at.entry((told.place, told.last())).or_default().push(told));
        for written in std::mem::take(&mut self.names) {
            let told =
                at.get(&(written.place, written.last())).map_or(&[][..], |all| &all[..all.len().min(8)]);
            let is_own = !told.is_empty() && told.iter().all(|told| told.whose == Whose::Own);
            self.names.extend(told.iter().map(|&told| told.clone()));
            let whose = if is_own {
                Whose::Own
            } else if told.is_empty() {
                written.whose
            } else {
                Whose::Foreign
            };
            let defined_at = told.first().filter(|_| is_own).and_then(|told| told.defined_at);
            self.names.push(NameUse { whose, defined_at, ..written });
        }
    }
}
