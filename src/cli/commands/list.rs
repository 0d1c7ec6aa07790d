//! `judge list`.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::app::problem_set::ProblemSet;
use crate::cli::invocation::Invocation;
use crate::engine::describe_problem;
use crate::model::case::Case;
use crate::model::error::Result;
use crate::model::problem::{Problem, Solution};
use crate::model::reading::ClassifiedFile;
use crate::report::terminal::table::{BOLD, write_table};
use crate::results::document::FileRole;
use crate::text::units::show_time;
use crate::text::{count, one_line};

/// Show the solutions and cases that were found, and the files that were passed over
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  judge list\n  judge list ddr --format json")]
pub struct Args {
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
}

fn answer(problem: &Problem, case: &Case) -> &'static str {
    match (&case.answer, &problem.reference) {
        _ if case.options.unit_test().is_some() => "not needed",
        (Some(_), _) => "file",
        _ if !case.options.compares_output() => "stated",
        _ if !problem.judging.needs_answers() => "not needed",
        (None, Some(_)) => "reference",
        (None, None) if problem.judging.may_do_without_answers() => "not needed",
        (None, None) => "missing",
    }
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let problems = ProblemSet::open(&invocation.app)?.problems(&self.problems)?;
        let listing = json!({"problems": problems.iter().map(as_json).collect::<Vec<_>>()});
        invocation.show(&listing, |out| problems.iter().try_for_each(|problem| write(problem, out)))?;
        Ok(0)
    }
}

fn as_json(problem: &Problem) -> Value {
    let info = describe_problem(problem);
    let solution = |Solution { name, source, expect, .. }: &Solution| {
        let files = FileRole::all(&source.reading);
        json!({"solution": name, "language": source.language_name(), "expected": expect.label, "files": files})
    };
    let case = |case: &Case| json!({"case": case.name, "group": problem.groups[case.group].name, "answer": answer(problem, case)});
    json!({
        "problem": problem.name,
        "time_limit_ms": problem.timing.derived_in_steps_of.is_none().then_some(info.time_limit_ms),
        "memory_limit_kib": info.memory_limit_kib,
        "groups": info.groups,
        "solutions": problem.solutions.iter().map(solution).collect::<Vec<_>>(),
        "cases": problem.cases.iter().map(case).collect::<Vec<_>>(),
        "passed_over": problem.data.passed_over.iter().map(|(path, why)| json!({"path": path.to_string_lossy(), "reason": why})).collect::<Vec<_>>(),
    })
}

fn write(problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    let time = if problem.timing.derived_in_steps_of.is_some() {
        "a derived time limit".into()
    } else {
        show_time(problem.limits.cpu)
    };
    let sizes =
        format!("{}, {}", count(problem.solutions.len(), "solution"), count(problem.cases.len(), "case"));
    writeln!(out, "{BOLD}{}{BOLD:#}: {sizes}, {time}, {}", one_line(&problem.name), problem.limits.memory)?;
    let solutions = problem.solutions.iter().map(|solution| {
        [solution.name.clone(), solution.source.language_name().into(), solution.expect.label.clone()]
    });
    let cases = problem.cases.iter().map(|case| {
        [case.name.as_str(), answer(problem, case), if problem.hides(case) { "hidden" } else { "" }]
            .map(String::from)
    });
    let passed_over = problem
        .data
        .passed_over
        .iter()
        .map(|(path, why)| [path.to_string_lossy().into_owned(), why.clone(), String::new()]);
    // A lone file is its solution.
    let files = problem.solutions.iter().filter(|solution| solution.source.reading.files.len() > 1).flat_map(
        |solution| {
            let row = |file: &ClassifiedFile| {
                [
                    format!("{}: {}", solution.name, file.original.name),
                    file.role.name().into(),
                    file.why.into(),
                ]
            };
            solution.source.reading.files.iter().map(row)
        },
    );
    let sections: [(_, Vec<_>); 4] = [
        (["solution", "language", "expected"], solutions.collect()),
        (["file", "role", "why"], files.collect()),
        (["case", "answer", ""], cases.collect()),
        (["passed over", "why", ""], passed_over.collect()),
    ];
    for (headings, rows) in sections.into_iter().filter(|section| !section.1.is_empty()) {
        write_table(headings, rows, out)?;
        writeln!(out)?;
    }
    Ok(())
}
