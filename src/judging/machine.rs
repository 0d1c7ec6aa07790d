//! What judging runs on: the state that all workers share, and each worker's own.

use std::sync::{Arc, PoisonError, RwLock};

use crate::build::{Builder, Program};
use crate::checker::Comparer;
use crate::model::error::Result;
use crate::model::limits::Limits;
use crate::model::source::Source;
use crate::run::Executor;
use crate::sandbox::{Interrupt, Sandbox, SandboxConfig};

pub struct Worker {
    pub executor: Executor,
    /// For checkers and interactors.
    pub(super) jury_executor: Executor,
    pub comparer: Comparer,
    /// Where an interactive pair runs.
    pub(super) cpu: usize,
}

impl Worker {
    pub fn new(sandbox: Sandbox, cpu: usize) -> Self {
        let jury_executor = Executor::new(Sandbox::new(Arc::clone(sandbox.config())));
        Self { executor: Executor::new(sandbox), jury_executor, comparer: Comparer::default(), cpu }
    }
}

pub struct Machine {
    pub builder: Builder,
    pub sandbox: Arc<SandboxConfig>,
    /// Every case starts its runtime anew.
    pub runs_cold: bool,
    /// Held shared by all work, and exclusively by a run that must be alone.
    exclusive: RwLock<()>,
}

impl Machine {
    pub fn new(builder: Builder, sandbox: Arc<SandboxConfig>) -> Self {
        Self { builder, sandbox, runs_cold: false, exclusive: RwLock::new(()) }
    }

    pub fn among_others<T>(&self, work: impl FnOnce() -> T) -> T {
        let _shared = self.exclusive.read().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    pub(super) fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        let _alone = self.exclusive.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    pub fn interrupt(&self) -> &Interrupt {
        &self.sandbox.interrupt
    }

    /// Builds one of a problem's own programs, whose faults are bad test data and never a verdict.
    pub fn build_helper(&self, worker: &mut Worker, source: &Source, limits: Limits) -> Result<Arc<Program>> {
        let recipe = self.builder.recipe(source, limits);
        let built = recipe.and_then(|recipe| self.builder.build(&recipe, &mut worker.executor));
        built.map_err(|failure| failure.into_error(source.path.display()))
    }
}
