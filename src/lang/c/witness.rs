//! GCC's call graph as the witness for rules.

use std::collections::HashMap;

use crate::lang::traits::witness::{FileOf, Witness};
use crate::model::facts::{Call, Facts, FileLine, NameUse, Sureness, Whose};
use crate::syntax::vocabulary::segments;
use crate::toolchain::plan::{BuildFile, BuildPlan};

pub struct CallGraph;

const LAMBDA: &str = "<lambda";

#[derive(Default)]
struct Function {
    path: Vec<String>,
    /// Where the solution defines it.
    place: Option<FileLine>,
}

impl Witness for CallGraph {
    fn ask(&self, plan: &mut BuildPlan, _: bool) {
        plan.compile.retain(|word| word != "-fsyntax-only");
        // A solution for a suite has no `main`.
        let flags = "-O0 -w -fno-builtin -fcallgraph-info -s -Wl,--unresolved-symbols=ignore-all";
        plan.compile.extend(flags.split(' ').map(String::from));
    }

    fn answers_in(&self) -> &'static str {
        "ci"
    }

    fn amend(&self, answers: &[BuildFile], file_of: FileOf, facts: &mut Facts) -> Option<()> {
        answers.first()?;
        let texts = Vec::from_iter(answers.iter().map(BuildFile::text));
        let place = |label: &str| {
            let mut parts = label.rsplitn(3, ':').skip(1);
            let line = parts.next()?.parse().ok()?;
            Some((file_of(parts.next()?)?, line))
        };
        let (mut numbers, mut functions, mut edges) = (HashMap::new(), Vec::<Function>::new(), Vec::new());
        for line in texts.iter().flat_map(|text| text.lines()) {
            let mut number = |title: &str| {
                // A constructor or destructor has two symbols for one body.
                let symbol = if title.contains("_Z") {
                    title.replace("C1", "C2").replace("D1E", "D2E")
                } else {
                    title.into()
                };
                *numbers.entry(symbol).or_insert_with(|| {
                    functions.push(Function::default());
                    functions.len() - 1
                })
            };
            match Vec::from_iter(line.split('"').skip(1).step_by(2))[..] {
                [title, label] if line.starts_with("node") => {
                    let (at, (signature, defined)) =
                        (number(title), label.split_once("\\n").unwrap_or_default());
                    functions[at].path = path_of(signature);
                    functions[at].place =
                        functions[at].place.or(place(defined).filter(|_| !line.contains("shape : ellipse")));
                }
                [from, to, ref label @ ..] if line.starts_with("edge") => {
                    let is_indirect = to == "__indirect_call" || to.contains("_ZNKSt8function");
                    edges.push((
                        number(from),
                        number(to),
                        label.first().and_then(|label| place(label)),
                        is_indirect,
                    ));
                }
                _ => {}
            }
        }
        let mut written = HashMap::<_, Vec<_>>::new();
        facts.parts.iter().for_each(|part| written.entry(part.name.as_str()).or_default().push(part));
        let is_in = |name: &str, at: FileLine| {
            written.get(name).is_some_and(|all| all.iter().take(64).any(|part| part.holds(at)))
        };
        // What the compiler writes itself, such as the destructor of a list's node, is no recursion of the student's.
        let is_written = |function: &Function| {
            function
                .path
                .last()
                .zip(function.place)
                .is_some_and(|(name, at)| name == LAMBDA || is_in(name, at))
        };
        let own = Vec::from_iter((0..functions.len()).filter(|&at| is_written(&functions[at])));
        let mut called_at = HashMap::<_, Vec<_>>::new();
        facts.names.iter().for_each(|name| called_at.entry(name.place).or_default().push(name.last()));
        let (mut calls, mut names) = (Vec::new(), Vec::new());
        for (from, to, place, is_indirect) in edges {
            let place = place.filter(|_| own.binary_search(&from).is_ok());
            calls.push(Call { from, to, place, sureness: Sureness::Certain });
            let Some(at) = place else { continue };
            let whose = if functions[to].place.is_some() { Whose::Own } else { Whose::Foreign };
            names.push(NameUse {
                path: functions[to].path.clone(),
                place: at,
                whose,
                has_receiver: true,
                defined_at: functions[to].place,
            });
            // A virtual method, or a lambda in a `std::function`, goes by the name that is written.
            for name in called_at.get(&at).into_iter().flatten().take(16).filter(|_| is_indirect) {
                for (to, start) in own.iter().take(1000).filter_map(|&to| Some((to, functions[to].place?))) {
                    let sureness = match functions[to].path.last().map(String::as_str) {
                        Some(LAMBDA)
                            if is_in(name, start) && !functions[to].path.contains(&name.to_string()) =>
                        {
                            Sureness::Certain
                        }
                        Some(own)
                            if own == *name
                                && !names
                                    .iter()
                                    .rev()
                                    .take(16)
                                    .any(|it| it.place == at && it.last() == own) =>
                        {
                            Sureness::Likely
                        }
                        _ => continue,
                    };
                    calls.push(Call { from, to, place, sureness });
                }
            }
        }
        facts.calls = calls;
        facts.resolve_names(names);
        Some(())
    }
}

/// Of a signature such as `void std::vector<T>::push_back(T&&) [with T = int]`.
fn path_of(signature: &str) -> Vec<String> {
    let signature = signature.split(" [with ").next().unwrap_or_default();
    let is_lambda = signature.ends_with('>') && signature.contains(LAMBDA);
    let (mut depth, mut plain) = (0, String::new());
    for letter in signature.split_inclusive("operator").next().unwrap_or_default().chars() {
        match letter {
            '(' if depth == 0 => break,
            '<' => depth += 1,
            '>' => depth -= 1,
            _ => plain.extend((depth == 0).then_some(letter)),
        }
    }
    let name = plain.rsplit(' ').next().unwrap_or_default();
    let mut path = segments(name);
    if let Some(last) = path.last_mut().filter(|_| name.contains('~')) {
        last.insert(0, '~');
    }
    path.extend(is_lambda.then(|| LAMBDA.into()));
    path
}
