//! The document as the page holds it. Most cases of a class differ only in what they measured.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::Serialize;

use crate::report::parts::evidence::{Kind, for_page};
use crate::results::document::{CaseResult, Document, SolutionResult, SourceText};

/// One run of a case: an index into `outcomes`, CPU and wall time in microseconds, and KiB.
type Run = (usize, u64, u64, u64);

#[derive(Serialize)]
struct Outcome<'a> {
    #[serde(flatten)]
    case: CaseResult,
    /// In place of the case's `detail`: an index into `kinds`, and the text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sections: Vec<(usize, Cow<'a, str>)>,
}

#[derive(Serialize)]
pub struct Packed<'a> {
    /// The document without its cases and sources, and without the students, whom the rows hold.
    report: Document,
    /// The distinct cases, with nothing measured.
    outcomes: Vec<Outcome<'a>>,
    /// The title and the form of each kind of section that an outcome has.
    kinds: Vec<Kind>,
    /// The runs of each result, one after another, since the page's JSON has a line for each item of a list.
    runs: Vec<Box<str>>,
    sources: Vec<&'a [SourceText]>,
}

pub fn pack(document: &Document) -> serde_json::Result<Packed<'_>> {
    let (mut outcomes, mut known, mut runs) = (Vec::new(), HashMap::new(), Vec::new());
    let (mut results, mut kinds, micros) = (Vec::new(), Vec::new(), |ms: f64| (ms * 1000.0).round() as u64);
    let mut index_of = |kind| {
        kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
            kinds.push(kind);
            kinds.len() - 1
        })
    };
    for result in &document.results {
        let mut own = Vec::<Run>::new();
        for case in &result.cases {
            let unmeasured = CaseResult { cpu_ms: 0.0, wall_ms: 0.0, memory_kib: 0, ..case.clone() };
            let index = *known.entry(serde_json::to_string(&unmeasured)?).or_insert_with(|| {
                let sections = for_page(case).map(|(kind, text)| (index_of(kind), text)).collect();
                outcomes.push(Outcome { case: CaseResult { detail: None, ..unmeasured }, sections });
                outcomes.len() - 1
            });
            own.push((index, micros(case.cpu_ms), micros(case.wall_ms), case.memory_kib));
        }
        runs.push(serde_json::to_string(&own)?.into());
        results.push(SolutionResult {
            cases: Vec::new(),
            files: Vec::new(),
            sources: Vec::new(),
            ..result.clone()
        });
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
    Ok(Packed { report, outcomes, kinds, runs, sources })
}
