//! A solution, and what is known of it while it is judged.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::case_results::CaseResults;
use super::prepared::PreparedProblem;
use crate::build::{OwnName, Program};
use crate::engine::counting::Judged;
use crate::judging::Candidate;
use crate::model::problem::Solution;
use crate::results::document::SolutionResult;
use crate::store::stamps::Stamps;

/// One solution of one problem.
pub struct Entry<'a> {
    pub prepared: &'a PreparedProblem<'a>,
    pub solution: &'a Solution,
    /// A student's files when judging began.
    pub handed_in: Stamps,
    pub built: OnceLock<Arc<Program>>,
    /// Its key in the history.
    pub key: OnceLock<String>,
    pub own_name: OnceLock<OwnName>,
    pub cases: Mutex<CaseResults>,
    /// For a case in the schedule, the later ones that are run with it.
    pub followers: OnceLock<HashMap<usize, Vec<usize>>>,
    pub result: OnceLock<SolutionResult>,
}

impl<'a> Entry<'a> {
    pub fn new(prepared: &'a PreparedProblem<'a>, solution: &'a Solution) -> Self {
        let (built, key, own_name, cases, followers, result) = Default::default();
        Self {
            prepared,
            solution,
            handed_in: stamps_of_student(solution),
            built,
            key,
            own_name,
            cases,
            followers,
            result,
        }
    }

    pub fn judged(&mut self) -> Option<Judged<'_>> {
        let limits = self.prepared.problem.limits_for(&self.solution.source);
        let who = Candidate::new(self.built.get()?, limits);
        Some(Judged { prepared: self.prepared, who, result: self.result.get_mut()? })
    }
}

fn stamps_of_student(solution: &Solution) -> Stamps {
    Stamps::of(
        solution.source.files.iter().filter(|_| solution.student.is_some()).map(|file| file.path.as_path()),
    )
}
