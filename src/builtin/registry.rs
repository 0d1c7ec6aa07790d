//! The list of built-in problems.

use super::ddr::Ddr;
use super::definition::Builtin;
use super::locker::Locker;

const ALL: [&dyn Builtin; 2] = [&Ddr, &Locker];

pub fn find(name: &str) -> Option<&'static dyn Builtin> {
    ALL.into_iter().find(|problem| problem.name() == name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.into_iter().map(Builtin::name)
}
