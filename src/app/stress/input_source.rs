//! Where the inputs of `stress` and `scale` come from.

use std::path::PathBuf;

use crate::app::problem_set::{ProblemSet, require_inputs};
use crate::model::error::Result;
use crate::model::problem::Problem;

pub struct InputSource {
    pub generator: Option<PathBuf>,
    pub max_size: Option<u64>,
}

impl InputSource {
    /// The problem with its solutions, and the largest size.
    pub fn problem(&self, set: &ProblemSet, name: Option<&String>) -> Result<(Problem, u64)> {
        let name = set.choose(name)?;
        require_inputs(&set.definition(Some(&name))?)?;
        let mut problem = match set.names().contains(&name) {
            true => set.problems(&[name])?.remove(0),
            false => set.definition(Some(&name))?,
        };

        set.replace_generator(&mut problem, self.generator.as_ref())?;
        set.warn_of_made_up_calls(&problem);
        let own =
            problem.builtin().and_then(crate::builtin::find).filter(|_| problem.jury.generator.is_none());
        let largest = match own.map(|builtin| builtin.largest()) {
            Some(largest) => self.max_size.map_or(largest, |size| size.min(largest)),
            None => self.max_size.unwrap_or(100),
        };
        Ok((problem, largest))
    }
}
