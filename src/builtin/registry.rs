//! The list of built-in problems.

use super::ddr::Ddr;
use super::definition::Builtin;
use super::locker::Locker;
use crate::model::problem::Problem;

const ALL: [&dyn Builtin; 2] = [&Ddr, &Locker];

pub fn find(name: &str) -> Option<&'static dyn Builtin> {
    ALL.into_iter().find(|problem| problem.name() == name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.into_iter().map(Builtin::name)
}

/// The one that makes a problem's inputs, unless the problem has a generator of its own.
pub fn generator_of(problem: &Problem) -> Option<&'static dyn Builtin> {
    problem.builtin().and_then(find).filter(|_| problem.jury.generator.is_none())
}
