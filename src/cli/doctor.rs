//! `judge doctor`.

use std::io::{
    Write, {self},
};

use serde::Serialize;

use super::context::Context;
use crate::build::Builder;
use crate::engine::probes::{
    Probe, Toolchain, {self},
};
use crate::engine::{Engine, default_jobs};
use crate::model::error::Result;
use crate::model::limits::Limits;
use crate::report::table::{BAD, BOLD, Cell, GOOD, NOTICE, Table};
use crate::sandbox::{Level, Sandbox, landlock_abi};
use crate::text::printable;

/// Try the sandbox, the toolchains and the clock, and say how to fix what is missing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  judge doctor\n  judge doctor --sandbox landlock")]
pub struct Args {}

#[derive(Default, Serialize)]
struct Findings {
    /// The level that `judge run` would use.
    sandbox: Option<String>,
    levels: Vec<Probe>,
    enforced: Vec<Probe>,
    toolchains: Vec<Toolchain>,
    jobs: usize,
    /// How much the CPU time of a fixed loop varies, in percent.
    timing_noise: Option<f64>,
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<u8> {
        let (project, interrupt) = (context.project()?, context.interrupt()?);
        let mut findings = Findings { jobs: default_jobs(Limits::DEFAULT.memory), ..Findings::default() };
        for level in [Level::Namespaces, Level::Landlock] {
            let works = if level == Level::Landlock {
                format!("works (ABI {})", landlock_abi().unwrap_or(0))
            } else {
                "works".into()
            };
            let cause = Sandbox::open(Some(level), &[], &interrupt).err().map(|error| error.to_string());
            let cause = cause.map(|text| {
                text.lines()
                    .filter(|line| line.starts_with("  ") && !line.contains("--sandbox"))
                    .map(str::trim)
                    .collect::<Vec<_>>()
                    .join("; ")
            });
            findings.levels.push(Probe {
                name: level.to_string(),
                ok: cause.is_none(),
                note: cause.unwrap_or(works),
            });
        }
        if let Ok(sandbox) = Sandbox::open(context.options.sandbox.level(), &project.folders(), &interrupt) {
            let engine = Engine::new(sandbox, Builder::new(project.cache()?), findings.jobs)?;
            let cgroup = engine.sandbox.cgroup().map(|folder| format!("hard caps in {}", folder.display()));
            let advice = "none delegated, so limits rest on sampling; for hard caps: systemd-run --user --scope -p Delegate=yes judge …";
            findings.levels.push(Probe {
                name: "cgroup v2".into(),
                ok: cgroup.is_some(),
                note: cgroup.unwrap_or(advice.into()),
            });
            findings.sandbox = Some(engine.sandbox.level.to_string());
            findings.enforced = probes::containment(&engine)?;
            findings.toolchains = probes::toolchains(&engine, project.languages())?;
            findings.timing_noise = Some(probes::timing_noise(&engine)?);
        }
        interrupt.check()?;
        context.show(&findings, |out| findings.write(out))?;
        let is_sound = findings.enforced.iter().all(|probe| probe.ok)
            || context.options.sandbox.level() == Some(Level::None);
        Ok(if findings.sandbox.is_some() && is_sound { 0 } else { 3 })
    }
}

impl Findings {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mark = |ok, otherwise| if ok { Cell::styled("yes", GOOD) } else { Cell::styled("no", otherwise) };
        writeln!(
            out,
            "{BOLD}Sandbox{BOLD:#}: {}",
            self.sandbox.as_deref().unwrap_or("no level works; for code that you trust, pass --sandbox none")
        )?;
        for (headings, probes, style) in [
            (["level", "works", ""], &self.levels, NOTICE),
            (["protection", "enforced", ""], &self.enforced, BAD),
        ] {
            let mut table = Table::new(headings);
            probes.iter().for_each(|probe| {
                table.row([(&probe.name).into(), mark(probe.ok, style), (&probe.note).into()])
            });
            if !probes.is_empty() {
                table.write(out)?;
                writeln!(out)?;
            }
        }
        let Some(noise) = self.timing_noise else { return Ok(()) };
        writeln!(out, "{BOLD}Toolchains{BOLD:#}")?;
        let mut table = Table::new(["language", "works", ""]);
        for toolchain in &self.toolchains {
            table.row([
                (&toolchain.language).into(),
                mark(toolchain.ok, NOTICE),
                printable(&toolchain.note).into(),
            ]);
        }
        table.write(out)?;
        let advice =
            if noise > 15.0 { "; close other programs, or leave more room in time limits" } else { "" };
        writeln!(out, "\n{BOLD}Timing noise{BOLD:#}: {noise:.1}% with {} at a time{advice}", self.jobs)
    }
}
