//! Python for rules: its keywords, its own compiler as the witness, and a traced run for what only that can show.
//!
//! `witness.py` writes one fact on each line, with tabs between its fields.

use crate::lang::python::notebook;
use crate::model::rule::Construct;
use crate::rules::facts::{Call, Facts, Imported, Link, NameUse, Part, Seen, Sureness, Whose};
use crate::rules::inquiry::{FileOf, Tracer, Witness};
use crate::rules::reach::Called;
use crate::rules::syntax::vocabulary::Vocabulary;
use crate::toolchain::plan::{BuildFile, BuildPlan, OUTPUT};

pub struct PythonWitness;

impl Witness for PythonWitness {
    fn stands_alone(&self) -> bool {
        true
    }

    fn ask(&self, plan: &mut BuildPlan, called: &Called) {
        const SCRIPT: &str = ".witness/witness.py";
        let words = [
            "-I",
            "-S",
            SCRIPT,
            &format!("{OUTPUT}/said.facts"),
            if called.is_started {
                "program"
            } else if called.is_tested {
                "tested"
            } else {
                "called"
            },
            &plan.main,
        ];
        plan.compile = plan
            .run
            .iter()
            .take(1)
            .cloned()
            .chain(words.map(String::from))
            .chain(plan.sources.clone())
            .collect();
        for file in &mut plan.files {
            file.bytes = notebook::code_in(file).map_or_else(|| std::mem::take(&mut file.bytes), Vec::from);
        }
        plan.files.push(BuildFile { name: SCRIPT.into(), bytes: include_bytes!("python/witness.py").into() });
        (plan.product.keeps_sources, plan.run) = (false, vec!["/bin/true".into()]);
    }

    fn answers_in(&self) -> &'static str {
        "facts"
    }

    fn amend(&self, answers: &[BuildFile], file_of: FileOf, facts: &mut Facts) -> Option<()> {
        let (mut told, mut files) = (Facts::default(), Vec::new());
        let path = |dotted: &str| Vec::from_iter(dotted.split('.').map(String::from));
        let number = |text: &str| text.parse::<usize>().ok();
        for line in answers.first()?.text().lines() {
            let place = |file: &str, line: &str| Some((*files.get(number(file)?)?, number(line)?));
            match Vec::from_iter(line.split('\t'))[..] {
                ["file", ..] => files.push(file_of(line.split_once('\t')?.1)?),
                ["part", file, first, last, is_start, owner, name, _] => {
                    let ((file, first), needs) = (place(file, first)?, number(owner));
                    told.parts.push(Part {
                        name: name.into(),
                        file,
                        lines: (first, number(last)?),
                        is_start: is_start == "always",
                        may_start: is_start == "maybe",
                        is_method: needs.is_some(),
                        needs,
                        ..Part::default()
                    });
                }
                ["export", file, name, part] => {
                    told.exports.push((*files.get(number(file)?)?, name.into(), number(part)?))
                }
                ["replaced", part] => told.parts.get_mut(number(part)?)?.name.clear(),
                ["link", from, to, kind] => {
                    let link = match kind {
                        "uses" => Link::Uses,
                        "implies" => Link::Implies,
                        _ => Link::MayCall,
                    };
                    told.parts.get_mut(number(from)?)?.links.push((number(to)?, link));
                }
                ["edge", from, to, file, line, sureness] => {
                    let sureness = match sureness {
                        "certain" => Sureness::Certain,
                        "likely" => Sureness::Likely,
                        "possible" => Sureness::Possible,
                        _ => Sureness::Faint,
                    };
                    told.calls.push(Call {
                        from: number(from)?,
                        to: number(to)?,
                        place: Some(place(file, line)?),
                        sureness,
                    });
                }
                ["name", file, line, whose, has_receiver, name] => {
                    let whose = match whose {
                        "own" => Whose::Own,
                        "foreign" => Whose::Foreign,
                        _ => Whose::Either,
                    };
                    told.names.push(NameUse {
                        path: path(name),
                        place: place(file, line)?,
                        whose,
                        has_receiver: has_receiver == "1",
                        defined_at: None,
                    });
                }
                ["import", file, line, is_own, name] => told.imports.push(Imported {
                    path: path(name),
                    place: place(file, line)?,
                    is_own: is_own == "1",
                    used_at: Vec::new(),
                }),
                ["statement", file, line, word] => {
                    told.statements.push((Construct::named(word), place(file, line)?))
                }
                _ => return None,
            }
        }
        *facts = told;
        Some(())
    }

    fn tracer(&self) -> Option<&dyn Tracer> {
        Some(self)
    }
}

impl Tracer for PythonWitness {
    fn add_to(&self, plan: &mut BuildPlan) {
        // It hides the module of this name that a program which starts processes is given.
        let text = [include_str!("python/trace.py"), crate::lang::SELECT_FORK].concat();
        plan.product
            .resources
            .push(BuildFile { name: ".tracer/sitecustomize.py".into(), bytes: text.into() });
        let start =
            ["/bin/sh", "-c", "PYTHONPATH=$0${PYTHONPATH:+:$PYTHONPATH} exec \"$@\"", "{dir}/.tracer"];
        plan.run.splice(..0, start.map(String::from));
    }

    fn seen(&self, trace: &str, file_of: FileOf) -> Vec<Seen> {
        // A suite may run a script's text, which then has no name.
        let place = |file: &str, line: &str| {
            file_of(file).or((file == "<script>").then_some(0)).zip(line.parse().ok())
        };
        let read = |line: &str| match Vec::from_iter(line.split('\t'))[..] {
            [file, line, callee, start, name] => {
                Some(Seen { place: place(file, line)?, name: name.into(), callee: place(callee, start) })
            }
            _ => None,
        };
        trace.lines().filter_map(read).collect()
    }
}

pub const VOCABULARY: Vocabulary = Vocabulary {
    keywords: "for while if else break continue return lambda class import try global comprehensions",
    functions: &["function_definition"],
    lambdas: &["lambda"],
    ..Vocabulary::NONE
};
