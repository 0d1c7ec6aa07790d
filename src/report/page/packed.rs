//! The document as the page holds it. Most cases of a class differ only in what they measured.

use std::collections::HashMap;

use serde::Serialize;

use crate::results::document::{CaseResult, Document, SolutionResult, SourceText};

/// An index into `outcomes`, CPU and wall time in microseconds, and KiB.
type Run = (usize, u64, u64, u64);

#[derive(Serialize)]
pub struct Packed<'a> {
    /// Without its cases and sources, and without the students, whom the rows hold.
    report: Document,
    /// The distinct cases, with nothing measured.
    outcomes: Vec<CaseResult>,
    /// The runs of each result, one after another, since the page's JSON has a line for each item of a list.
    runs: Vec<Box<str>>,
    sources: Vec<&'a [SourceText]>,
}

pub fn pack(document: &Document) -> serde_json::Result<Packed<'_>> {
    let (mut outcomes, mut known, mut runs) = (Vec::new(), HashMap::new(), Vec::new());
    let (mut results, micros) = (Vec::new(), |ms: f64| (ms * 1000.0).round() as u64);
    for result in &document.results {
        let (mut result, mut own) =
            (SolutionResult { files: Vec::new(), sources: Vec::new(), ..result.clone() }, Vec::<Run>::new());
        for case in std::mem::take(&mut result.cases) {
            let (cpu, wall, memory) = (micros(case.cpu_ms), micros(case.wall_ms), case.memory_kib);
            let outcome = CaseResult { cpu_ms: 0.0, wall_ms: 0.0, memory_kib: 0, ..case };
            let index = *known.entry(serde_json::to_string(&outcome)?).or_insert_with(|| {
                outcomes.push(outcome);
                outcomes.len() - 1
            });
            own.push((index, cpu, wall, memory));
        }
        runs.push(serde_json::to_string(&own)?.into());
        results.push(result);
    }
    // Field by field, since a clone of the whole would hold every case twice.
    let mut report = Document {
        results,
        sandbox: document.sandbox.clone(),
        shard: document.shard.clone(),
        problems: document.problems.clone(),
        class: document.class.clone(),
        scaling: document.scaling.clone(),
        changes: document.changes.clone(),
        compared_counts: document.compared_counts.clone(),
        ..*document
    };
    report.class.iter_mut().for_each(|class| class.students.clear());
    let sources = document.results.iter().map(|result| &result.sources[..]).collect();
    Ok(Packed { report, outcomes, runs, sources })
}
