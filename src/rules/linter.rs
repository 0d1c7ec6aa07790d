//! What a rule's `command` makes of a solution's sources.

use super::finding::{Breach, Finding};
use super::inspection::Inspection;
use super::linter_run::{LinterOutput, LinterRun};
use crate::judging::Worker;
use crate::model::reading::ClassifiedFile;
use crate::model::rule::Linter;
use crate::model::source::SourceFile;
use crate::store::digest::key_of;

/// The error says why it cannot be told.
pub fn lint(inspection: &Inspection, worker: &mut Worker, linter: &Linter) -> Result<Finding, String> {
    let (Inspection { problem, source, .. }, machine) = (inspection, inspection.runner.machine);
    let names = |file: &ClassifiedFile| Some((file.built_as.clone()?, file.original.name.clone()));
    let all = source.files.iter().filter(|file| source.reading.reached.contains(&file.name));
    let (all, judged) =
        (Vec::from_iter(all.cloned()), Vec::from_iter(source.reading.judged().filter_map(names)));
    let own = Vec::from_iter(judged.iter().map(|names| names.0.as_str()));
    if own.is_empty() {
        return if all.is_empty() { Err("there is no source to read".into()) } else { Ok(Finding::Kept) };
    }
    let run =
        LinterRun::new(&machine.builder, linter, source.language().map(|it| &**it), problem.jury.limits)?;
    let key = key_of("lint", &(&run, &all, &judged, machine.builder.surroundings()))
        .map_err(|cause| cause.to_string())?;
    machine.builder.remembered(&key, || {
        let mut lint =
            |files: &[SourceFile]| machine.among_others(|| run.on(&mut worker.executor, files, &own));
        let said = lint(&all)?;
        let LinterOutput { code, text, crashed } = &said;
        let place = first_place(text, &judged);
        match code {
            0 => return Ok(Finding::Kept),
            _ if *crashed => return Err(format!("the command crashed:\n{text}")),
            // Checkstyle's exit code counts its findings.
            126 | 127 if place.is_none() => return Err(format!("the command could not start: {text}")),
            _ => {}
        }
        // A linter that is itself broken would cost the whole class its points.
        if !text.is_empty() && !own.iter().any(|name| text.contains(&format!("{name}:"))) {
            let emptied =
                |file: &SourceFile| SourceFile { name: file.name.clone(), path: "/dev/null".into() };
            if lint(&Vec::from_iter(all.iter().map(emptied)))? == said {
                return Err(format!("the command fails in the same way on an empty file:\n{text}"));
            }
        }
        let message = format!("it exited with code {code}\n{text}").trim_end().into();
        Ok(Finding::Broken(Breach { message, place }))
    })
}

/// The first `FILE:LINE`. `judged` pairs the name that the linter saw with the one handed in.
fn first_place(text: &str, judged: &[(String, String)]) -> Option<(String, usize)> {
    let place = |(seen, handed): &(String, String)| {
        text.match_indices(&format!("{seen}:")).find_map(|(at, found)| {
            let line = text[at + found.len()..].split(|c: char| !c.is_ascii_digit()).next()?;
            Some((at, (handed.clone(), line.parse().ok().filter(|&line| line > 0)?)))
        })
    };
    judged.iter().filter_map(place).min().map(|found| found.1)
}
