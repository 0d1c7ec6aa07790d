//! The table of `judge scale`.

use std::io::{self, Write};

use super::table::write_table;
use crate::model::verdict::Verdict;
use crate::report::parts::explain::memory;
use crate::results::document::Scaling;
use crate::text::units::show_millis;

pub const HEADINGS: [&str; 8] =
    [">rank", "solution", ">passes size", ">time", ">memory", ">time grows", ">memory grows", "then"];

pub fn lines(curves: &[Scaling]) -> impl Iterator<Item = [String; 8]> {
    let growth = |exponent: Option<f64>| exponent.map_or("-".into(), |exponent| format!("n^{exponent:.2}"));
    (1..).zip(curves).map(move |(rank, curve): (usize, _)| {
        let passed = curve.points.iter().rfind(|point| point.verdict == Verdict::Ac);
        let [size, time, memory] = passed
            .map(|point| [point.size.to_string(), show_millis(point.cpu_ms), memory(point.memory_kib)])
            .unwrap_or_default();
        let failed = curve.points.last().filter(|point| point.verdict != Verdict::Ac);
        let then =
            failed.map_or(curve.message.clone(), |point| format!("{} at {}", point.verdict, point.size));
        [
            rank.to_string(),
            curve.solution.clone(),
            size,
            time,
            memory,
            growth(curve.time_exponent),
            growth(curve.memory_exponent),
            then,
        ]
    })
}

pub fn write(curves: &[Scaling], out: &mut dyn Write) -> io::Result<()> {
    write_table(HEADINGS, lines(curves), out)?;
    writeln!(out, "A dash means no growth that noise could not explain; try a larger --max-size.")
}
