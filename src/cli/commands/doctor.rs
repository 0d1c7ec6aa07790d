//! `judge doctor`.

use std::io::{self, Write};

use crate::app;
use crate::app::doctor::Findings;
use crate::cli::invocation::Invocation;
use crate::model::error::Result;
use crate::report::terminal::table::{BAD, BOLD, Cell, GOOD, NOTICE, write_table};
use crate::sandbox::Level;
use crate::text::printable;

/// Try the sandbox, the toolchains and the clock, and say how to fix what is missing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  judge doctor\n  judge doctor --sandbox landlock")]
pub struct Args {}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let findings = app::doctor::examine(&invocation.app)?;
        invocation.show(&findings, |out| write(&findings, out))?;
        let is_sound = findings.enforced.iter().all(|probe| probe.ok)
            || invocation.options.sandbox.level() == Some(Level::None);
        Ok(if findings.sandbox.is_some() && is_sound { 0 } else { 3 })
    }
}

fn write(findings: &Findings, out: &mut dyn Write) -> io::Result<()> {
    let mark = |ok, otherwise| if ok { Cell::styled("yes", GOOD) } else { Cell::styled("no", otherwise) };
    writeln!(
        out,
        "{BOLD}Sandbox{BOLD:#}: {}",
        findings.sandbox.as_deref().unwrap_or("no level works; for code that you trust, pass --sandbox none")
    )?;
    for (headings, probes, style) in [
        (["level", "works", ""], &findings.levels, NOTICE),
        (["protection", "enforced", ""], &findings.enforced, BAD),
    ] {
        if !probes.is_empty() {
            let rows = probes.iter().map(|it| [(&it.name).into(), mark(it.ok, style), (&it.note).into()]);
            write_table(headings, rows, out)?;
            writeln!(out)?;
        }
    }
    let Some(noise) = findings.timing_noise else { return Ok(()) };
    for (title, heading, rows) in
        [("Toolchains", "works", &findings.toolchains), ("Warm runs", "starts once", &findings.warm)]
    {
        if !rows.is_empty() {
            writeln!(out, "{BOLD}{title}{BOLD:#}")?;
            let rows = rows
                .iter()
                .map(|it| [(&it.language).into(), mark(it.ok, NOTICE), printable(&it.note).into()]);
            write_table(["language", heading, ""], rows, out)?;
            writeln!(out)?;
        }
    }
    let advice = if noise > 15.0 { "; close other programs, or leave more room in time limits" } else { "" };
    writeln!(out, "{BOLD}Timing noise{BOLD:#}: {noise:.1}% with {} at a time{advice}", findings.jobs)
}
