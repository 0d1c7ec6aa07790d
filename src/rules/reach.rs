//! The calls in a solution: what the cases reach, and what leads back to itself.

use std::collections::{HashMap, HashSet};

use super::facts::{FileLine, Link, Part};
use crate::lang;
use crate::model::problem::Problem;
use crate::model::source::Purpose;
use crate::model::source_file::SourceFile;
use crate::model::suite::SuiteKind;
use crate::syntax::tree::Syntax;

pub struct Reach {
    /// Each line of a part, by the innermost one: its size, and whether it is live.
    lines: HashMap<FileLine, (usize, bool)>,
    /// Whether the lines that are in no part are live.
    has_top: bool,
}

impl Reach {
    /// What is reached from `starts`, or from the functions named in `within` if there are any.
    /// The `doubtful` kinds of link are followed too.
    pub fn new(parts: &[Part], starts: &[usize], within: &[String], doubtful: &[Link]) -> Self {
        let takes_doubt = doubtful.contains(&Link::MayCall);
        let follows = |link| [Link::Uses, Link::Implies].contains(&link) || doubtful.contains(&link);
        let mut is_live = live(parts, starts.into(), &[], follows);
        if !within.is_empty() {
            let named = (0..parts.len()).filter(|&at| within.contains(&parts[at].name));
            is_live = live(parts, named.collect(), &is_live, |link| {
                link == Link::Uses || (takes_doubt && link == Link::MayCall)
            });
        }
        let mut lines = HashMap::new();
        for (part, &is_live) in parts.iter().zip(&is_live).filter(|found| found.0.lines.0 > 0) {
            let size = part.lines.1.saturating_sub(part.lines.0);
            for line in part.lines.0..=part.lines.1 {
                let known = lines.entry((part.file, line)).or_insert((size, is_live));
                if size < known.0 || (size == known.0 && is_live) {
                    *known = (size, is_live);
                }
            }
        }
        Self { lines, has_top: within.is_empty() }
    }

    pub fn holds(&self, place: FileLine) -> bool {
        self.lines.get(&place).map_or(self.has_top, |known| known.1)
    }
}

/// A method waits for its class, unless that is live `elsewhere`.
fn live(
    parts: &[Part],
    mut pending: Vec<usize>,
    elsewhere: &[bool],
    follows: impl Fn(Link) -> bool,
) -> Vec<bool> {
    let (mut is_live, mut waiting) = (vec![false; parts.len()], HashMap::<_, Vec<_>>::new());
    while let Some(at) = pending.pop() {
        let Some(part) = parts.get(at).filter(|_| !is_live[at]) else { continue };
        match part
            .needs
            .filter(|&class| is_live.get(class) == Some(&false) && elsewhere.get(class) != Some(&true))
        {
            Some(class) => waiting.entry(class).or_default().push(at),
            None => {
                is_live[at] = true;
                pending.extend(part.links.iter().filter(|link| follows(link.1)).map(|link| link.0));
                pending.extend(waiting.remove(&at).into_iter().flatten());
            }
        }
    }
    is_live
}

#[derive(Default)]
pub struct Called {
    /// The solution runs as a program.
    pub is_started: bool,
    /// Unit tests call it, and may start it too.
    pub is_tested: bool,
    pub(super) names: HashSet<String>,
    /// Any method of one of these names may be called.
    methods: HashSet<String>,
}

impl Called {
    pub fn of(problem: &Problem) -> Self {
        match (&problem.submissions.purpose, problem.judging.suite()) {
            (Purpose::Calls(functions), _) => {
                let [names, methods] =
                    [&functions.names, &functions.methods].map(|all| all.iter().cloned().collect());
                Self { names, methods, ..Self::default() }
            }
            (Purpose::Suite(target), Some(suite)) => {
                let is_small = |file: &&SourceFile| file.path.metadata().is_ok_and(|it| it.len() < 4 << 20);
                let methods =
                    HashSet::from_iter(suite.files.iter().filter(is_small).flat_map(words_outside_comments));
                let defined = HashSet::<&String>::from_iter(target.defines.values().flatten());
                let names = methods
                    .iter()
                    .filter(|word| defined.is_empty() || defined.contains(word))
                    .cloned()
                    .collect();
                let is_started = suite.kind == SuiteKind::Command;
                Self { is_started, is_tested: !is_started, names, methods }
            }
            _ => Self { is_started: true, ..Self::default() },
        }
    }

    pub fn holds(&self, part: &Part) -> bool {
        (self.names.contains(&part.name) || (part.is_method && self.methods.contains(&part.name)))
            && !(part.may_start && part.name == "main")
    }
}

fn words_outside_comments(file: &SourceFile) -> Vec<String> {
    let (text, language) = (file.text(), lang::of_file(&file.name).or(lang::of_header(&file.name)));
    let (mut code, mut done) = (String::new(), 0);
    if let Some(syntax) = Syntax::parse(language.and_then(|it| it.grammar), &text) {
        for comment in syntax.nodes().filter(|node| node.kind().ends_with("comment")) {
            code += text.get(done..comment.start_byte()).unwrap_or_default();
            done = comment.end_byte();
        }
    }
    code += text.get(done..).unwrap_or_default();
    code.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c))
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

/// Which of `edges`, each a caller and a callee, lie on a cycle.
pub fn on_cycles(functions: usize, edges: &[(usize, usize)]) -> Vec<bool> {
    let (mut forward, mut backward) = (vec![Vec::new(); functions], vec![Vec::new(); functions]);
    for &(from, to) in edges {
        forward[from].push(to);
        backward[to].push(from);
    }
    // Kosaraju's two searches, without recursion of their own.
    let (mut finished, mut is_seen) = (Vec::new(), vec![false; functions]);
    for start in 0..functions {
        let mut path = Vec::from_iter((!std::mem::replace(&mut is_seen[start], true)).then_some(start));
        while let Some(&last) = path.last() {
            match forward[last].pop() {
                Some(next) => path.extend((!std::mem::replace(&mut is_seen[next], true)).then_some(next)),
                None => finished.extend(path.pop()),
            }
        }
    }
    let mut component = vec![None; functions];
    for root in finished.into_iter().rev() {
        let mut pending = vec![root];
        while let Some(next) = pending.pop() {
            if component[next].is_none() {
                component[next] = Some(root);
                pending.extend(&backward[next]);
            }
        }
    }
    edges.iter().map(|&(from, to)| component[from] == component[to]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_closure_on_every_graph_of_four_functions() {
        for bits in 0..1 << 16 {
            let edges =
                Vec::from_iter((0..16).filter(|bit| bits >> bit & 1 == 1).map(|bit| (bit / 4, bit % 4)));
            let mut reaches = [0u8; 4];
            for &(from, to) in edges.iter().cycle().take(edges.len() * 4) {
                reaches[from] |= 1 << to | reaches[to];
            }
            let expected = Vec::from_iter(edges.iter().map(|&(from, to)| reaches[to] >> from & 1 == 1));
            assert_eq!(on_cycles(4, &edges), expected, "{edges:?}");
        }
    }
}
