//! Trying the sandbox, the toolchains and the clock.

use serde::Serialize;

use super::context::Context;
use super::problem_set::ProblemSet;
use crate::build::Builder;
use crate::engine::probes::{self, Probe, Toolchain};
use crate::engine::{Engine, default_jobs};
use crate::model::error::Result;
use crate::model::limits::Limits;
use crate::sandbox::{Level, Sandbox, Unusable, landlock_abi};

#[derive(Default, Serialize)]
pub struct Findings {
    /// The level that `judge run` would use.
    pub sandbox: Option<String>,
    pub levels: Vec<Probe>,
    pub enforced: Vec<Probe>,
    pub toolchains: Vec<Toolchain>,
    /// Whether the languages that can run warm will.
    pub warm: Vec<Toolchain>,
    pub jobs: usize,
    /// How much the CPU time of a fixed loop varies, in percent.
    pub timing_noise: Option<f64>,
}

pub fn examine(context: &Context) -> Result<Findings> {
    let (set, interrupt) = (ProblemSet::open(context)?, context.interrupt()?);
    let mut findings = Findings { jobs: default_jobs(Limits::DEFAULT.memory), ..Findings::default() };
    for level in Level::CONFINING {
        let works = if level == Level::Landlock {
            format!("works (ABI {})", landlock_abi().unwrap_or(0))
        } else {
            "works".into()
        };
        let cause = match Sandbox::try_level(level, &set.folders(), &interrupt) {
            Ok(tried) => tried.err().map(|Unusable { cause, fix }| format!("{level}: {cause}; fix: {fix}")),
            Err(error) => Some(error.to_string()),
        };
        findings.levels.push(Probe::new(level, cause.map_or(Ok(works), Err)));
    }
    if let Ok(sandbox) = Sandbox::open(context.settings.sandbox, &set.folders(), &interrupt) {
        let builder = Builder::new(set.cache()?, sandbox.config());
        let mut engine = Engine::new(sandbox, builder, findings.jobs)?;
        engine.machine.runs_cold = context.settings.cold;
        let cgroup = engine.sandbox.cgroup().map(|folder| format!("hard caps in {}", folder.display()));
        let advice = "none delegated, so limits rest on sampling; for hard caps: systemd-run --user --scope -p Delegate=yes judge …";
        findings.levels.push(Probe::new("cgroup v2", cgroup.ok_or(advice.into())));
        findings.sandbox = Some(engine.sandbox.level.to_string());
        findings.enforced = probes::containment(&engine)?;
        findings.toolchains = probes::toolchains(&engine, set.languages())?;
        findings.warm = probes::warm_runs(&engine, set.languages())?;
        findings.timing_noise = Some(probes::timing_noise(&engine)?);
    }
    interrupt.check()?;
    Ok(findings)
}
