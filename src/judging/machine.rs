//! What judging runs on: the state that all workers share, and each worker's own.

use std::sync::{Arc, RwLock};

use crate::build::{Builder, Failure, Program};
use crate::checker::Comparer;
use crate::model::error::{Error, Result};
use crate::model::limits::Limits;
use crate::model::source::Source;
use crate::run::opened::OpenedFiles;
use crate::sandbox::{Interrupt, Sandbox, SandboxConfig};

pub struct Worker {
    pub sandbox: Sandbox,
    /// For checkers and interactors. It costs nothing until it is used.
    pub checker_sandbox: Sandbox,
    /// Keeps a started runtime, which builds and cold runs would end.
    pub warm_sandbox: Sandbox,
    /// The kind of server that the last runs could have used, and how many they were.
    pub warm_demand: (String, usize),
    pub comparer: Comparer,
    pub opened: OpenedFiles,
    /// Where an interactive pair runs.
    pub cpu: usize,
}

pub struct Machine {
    pub builder: Builder,
    pub sandbox: Arc<SandboxConfig>,
    /// Every case starts its runtime anew.
    pub runs_cold: bool,
    /// Held shared by all work, and exclusively by a run that must be alone.
    pub exclusive: RwLock<()>,
}

impl Machine {
    pub fn interrupt(&self) -> &Interrupt {
        &self.sandbox.interrupt
    }

    /// Builds one of a problem's own programs, whose faults are bad test data and never a verdict.
    pub fn build_helper(&self, worker: &mut Worker, source: &Source, limits: Limits) -> Result<Arc<Program>> {
        let (path, recipe) = (source.path.display(), self.builder.recipe(source, limits));
        recipe.and_then(|recipe| self.builder.build(&recipe, &mut worker.sandbox)).map_err(|failure| {
            match failure {
                Failure::Compile(message) => Error::Usage(format!("{path} does not compile:\n{message}")),
                Failure::Unsupported(why) => Error::Usage(format!("{path}: {why}")),
                Failure::MissingToolchain(why) | Failure::Judge(why) => {
                    Error::Judge(format!("{path}: {why}"))
                }
            }
        })
    }
}
