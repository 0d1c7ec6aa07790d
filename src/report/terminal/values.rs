//! The raw values of a problem with an `objective`.

use std::io::{self, Write};

use super::table::write_table;
use crate::model::objective::Objective;
use crate::results::document::SolutionResult;
use crate::results::duel::Duel;
use crate::text::one_line;

const MOST_CASES: usize = 20;
const MOST_SOLUTIONS: usize = 8;

pub fn write(objective: Objective, results: &[&SolutionResult], out: &mut dyn Write) -> io::Result<()> {
    let mut ranked = results.to_vec();
    ranked.sort_by(|a, b| b.score.unwrap_or(0.0).total_cmp(&a.score.unwrap_or(0.0)));
    let (best, shown) = (ranked[0], &ranked[..ranked.len().min(MOST_SOLUTIONS)]);
    let aim = if objective == Objective::Min { "case (less is better)" } else { "case (more is better)" };
    let names = Vec::from_iter(shown.iter().map(|result| format!(">{}", result.label())));
    let line = |at: usize| {
        let cell = move |result: &&SolutionResult| {
            result
                .cases
                .get(at)
                .map(|it| it.rare.value.map_or(it.verdict.to_string(), |value| value.to_string()))
        };
        [best.cases[at].case.clone()].into_iter().chain(shown.iter().map(cell).map(Option::unwrap_or_default))
    };
    let headings = [aim].into_iter().chain(names.iter().map(String::as_str));
    write_table(headings, (0..best.cases.len().min(MOST_CASES)).map(line), out)?;
    if best.cases.len() > MOST_CASES || ranked.len() > MOST_SOLUTIONS {
        writeln!(out, "  The HTML and JSON reports have the other values.")?;
    }
    for other in &ranked[1..] {
        let pair = one_line(&format!("{} against {}", other.label(), best.label()));
        writeln!(out, "  {pair}: {}", Duel::of(objective, best, other))?;
    }
    writeln!(out)
}
