//! The report for people: each failure explained, then a table for each problem.

use std::io::{self, Write};

use super::failures::{self, Repeat};
use super::table::{BAD, BOLD, Cell, DIM, style_of, write_table};
use crate::model::verdict::Verdict;
use crate::report::parts::deductions;
use crate::report::parts::evidence::{Evidence, Reader};
use crate::report::parts::explain::{self, first_line, memory};
use crate::results::document::{Document, ProblemInfo, SolutionResult};
use crate::text::units::show_millis;
use crate::text::{count, one_line, show_points};
use crate::text::{listed, printable};

pub fn write_plain(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let mut plain = anstream::StripStream::new(Vec::new());
    write(document, &mut plain, &|_, _| None)?;
    out.write_all(&plain.into_inner())
}

pub fn write(document: &Document, out: &mut dyn Write, repeat: Repeat) -> io::Result<()> {
    super::changes::write_headline(document.changes(), out)?;
    if let Some(class) = &document.class {
        return super::class::write(document, class, out);
    } else if !document.scaling.is_empty() {
        return super::scaling::write(&document.scaling, out);
    }
    // Surprises come last, nearest to the prompt.
    let has_failed = |result: &&SolutionResult| {
        result.verdict.is_failure()
            || result.is_unexpected()
            || result.cases.iter().any(|case| case.verdict.is_failure())
    };
    let mut failed = Vec::from_iter(document.results.iter().filter(has_failed));
    if document.contest.is_some() {
        // Each has its line in a table below.
        failed.retain(|result| result.is_unexpected() || result.verdict == Verdict::Je);
    }
    failed.sort_by_key(|result| result.is_unexpected() || result.verdict == Verdict::Je);
    failed.into_iter().try_for_each(|result| failures::write(result, repeat, out))?;
    for result in &document.results {
        for case in &result.unanswered {
            let name = one_line(&format!("{} on {}", result.full_label(), case.case));
            writeln!(
                out,
                "{BOLD}{name}{BOLD:#}: {}\n{}",
                case.message,
                Evidence::of_case(case, Reader::Staff).coloured()
            )?;
        }
    }
    for result in document.results.iter().filter(|result| !result.deductions.is_empty()) {
        let name = one_line(&result.full_label());
        writeln!(
            out,
            "{BOLD}{name}{BOLD:#}\n  {}\n",
            deductions::explained(result).trim_end().replace('\n', "\n  ")
        )?;
    }
    for problem in &document.problems {
        let results: Vec<_> =
            document.results.iter().filter(|result| result.problem == problem.problem).collect();
        if !results.is_empty() {
            write_problem(problem, &results, out)?;
            problem
                .objective
                .iter()
                .try_for_each(|objective| super::values::write(*objective, &results, out))?;
        }
    }
    if document.contest.is_some() {
        write_contest(document, out)?;
    }
    writeln!(out, "{}", summary(document))?;
    document.changes.iter().try_for_each(|changes| {
        writeln!(out, "\n{BOLD}Against the baseline:{BOLD:#}")?;
        super::changes::write(changes, document.compared_counts.as_ref(), out)
    })
}

fn write_contest(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    for broken in document.broken() {
        writeln!(
            out,
            "{BOLD}{}{BOLD:#}: {BAD}error:{BAD:#} {}\n",
            one_line(&broken.problem),
            printable(broken.message.trim_end())
        )?;
    }
    let judged = document.problems.iter().map(|problem| {
        let results =
            Vec::from_iter(document.results.iter().filter(|result| result.problem == problem.problem));
        let surprises =
            results.iter().filter(|result| result.is_unexpected() || result.verdict == Verdict::Je);
        let surprises = listed(surprises.map(|result| format!("{} got {}", result.solution, result.verdict)));
        [(&problem.problem).into(), tally(&results).into(), Cell::styled(surprises, BAD)]
    });
    let broken =
        document.broken().iter().map(|it| [(&it.problem).into(), Cell::styled("broken", BAD), "".into()]);
    write_table(["problem", "solutions", ""], judged.chain(broken), out)
}

fn tally(results: &[&SolutionResult]) -> String {
    let number =
        |test: &dyn Fn(&SolutionResult) -> bool| results.iter().filter(|result| test(result)).count();
    let (skipped, failed) =
        (number(&|result| result.verdict == Verdict::Skip), number(&|result| result.verdict == Verdict::Je));
    let unexpected = number(&SolutionResult::is_unexpected);
    let expected = results.len().saturating_sub(skipped + failed + unexpected);
    let others = [(unexpected, "not as expected"), (failed, "not judged (JE)"), (skipped, "skipped")];
    let others = others.iter().filter(|part| part.0 > 0).map(|(number, what)| format!(", {number} {what}"));
    format!("{expected} as expected{}", String::from_iter(others))
}

fn write_problem(problem: &ProblemInfo, results: &[&SolutionResult], out: &mut dyn Write) -> io::Result<()> {
    let tally =
        |result: &SolutionResult, verdict| result.cases.iter().filter(|case| case.verdict == verdict).count();
    let seen: Vec<Verdict> = Verdict::ALL
        .into_iter()
        .filter(|&verdict| results.iter().any(|result| tally(result, verdict) > 0))
        .collect();
    let limits = format!("{}, {}", show_millis(problem.time_limit_ms), memory(problem.memory_limit_kib));
    let points = problem.points.map(|points| format!(", {} points", show_points(points))).unwrap_or_default();
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}: {}, {limits}{points}",
        one_line(&problem.problem),
        count(results[0].cases.len(), "case")
    )?;
    let columns: Vec<String> = seen.iter().map(|verdict| format!(">{verdict}")).collect();
    let has_counts = results.iter().any(|result| result.instructions().is_some());
    let headings = ["solution", "verdict", ">score"].into_iter().chain(columns.iter().map(String::as_str));
    let headings =
        headings.chain([">time", ">memory"]).chain(has_counts.then_some(">instructions")).chain([""]);
    let rows = results.iter().map(|&result| {
        let counts = seen.iter().map(move |&verdict| match tally(result, verdict) {
            0 => Cell::styled(".", DIM),
            number => number.to_string().into(),
        });
        let has_run = result.peak_kib() > 0;
        let usage = [show_millis(result.slowest_ms()), memory(result.peak_kib())]
            .map(|text| if has_run { text.into() } else { "".into() });
        let start =
            [result.label().into(), Cell::verdict(result.verdict), explain::score(result.score).into()];
        let instructions = has_counts.then(|| super::counts::total(result).into());
        start.into_iter().chain(counts).chain(usage).chain(instructions).chain([remark(result)])
    });
    write_table(headings, rows, out)?;
    writeln!(out)
}

fn remark(result: &SolutionResult) -> Cell {
    let reruns = result.cases.iter().filter(|case| case.was_close_call()).count();
    let mut remarks = Vec::from_iter(result.unexpected.clone());
    match result.verdict {
        Verdict::Skip => remarks.push(result.message.clone()),
        Verdict::Ac | Verdict::Je => {}
        _ => remarks.extend(remarks.is_empty().then(|| "as expected".into())),
    }
    remarks.extend(deductions::summary(result).into_iter().chain(result.rule_notes.clone()));
    remarks.extend(super::counts::why_missing(result));
    let blocked = result
        .groups
        .iter()
        .filter_map(|group| Some(format!("{} needs {}", group.group, group.blocked_by.as_ref()?)));
    remarks.extend(blocked.chain((reruns > 0).then(|| format!("{} run again alone", count(reruns, "case")))));
    Cell::styled(remarks.join("; "), if result.is_unexpected() { BAD } else { DIM })
}

/// The summary of a document: one line, without colour.
pub fn summary(document: &Document) -> String {
    if let Some(class) = &document.class {
        return super::class::summary(document, class);
    } else if !document.scaling.is_empty() {
        return format!("{} on growing inputs", count(document.scaling.len(), "solution"));
    }
    let tally = tally(&Vec::from_iter(&document.results));
    let broken = match document.broken() {
        [] => String::new(),
        all => format!(
            "; {} broken: {}",
            count(all.len(), "package"),
            one_line(&listed(all.iter().map(|it| &it.problem)))
        ),
    };
    let start = if document.interrupted { "Interrupted. " } else { "" };
    let has_counts =
        document.results.iter().flat_map(|result| &result.cases).any(|case| case.rare.instructions.is_some());
    let method = document
        .count_method
        .filter(|_| has_counts)
        .map(|method| format!("; counted with {method}"))
        .unwrap_or_default();
    format!(
        "{start}{}: {tally}{broken} (sandbox: {}{method})",
        count(document.results.len(), "solution"),
        one_line(&document.sandbox)
    )
}

/// What `judge run` says in a handout, with none of the staff's words.
pub fn write_for_student(document: &Document, out: &mut dyn Write, repeat: Repeat) -> io::Result<()> {
    for result in &document.results {
        let (style, name) = (style_of(result.verdict), one_line(&result.full_label()));
        writeln!(out, "{BOLD}{name}{BOLD:#}: {style}{}{style:#}", result.verdict.meaning())?;

        if let Some(case) = result.deciding_case() {
            writeln!(out, "  case {}: {}", one_line(&case.case), first_line(&case.message))?;
            write!(out, "{}", Evidence::of_case(case, Reader::Student).coloured())?;
            if let Some(command) = repeat(result, Some(case)) {
                writeln!(out, "  {DIM}See all of this run with: {}{DIM:#}", one_line(&command))?;
            }
        } else {
            if result.verdict != Verdict::Ce && !result.message.is_empty() {
                writeln!(out, "  {}", first_line(&result.message))?;
            }
            write!(out, "{}", Evidence::of_build(result).coloured())?;
        }
        deductions::explained(result).lines().try_for_each(|line| writeln!(out, "  {line}"))?;
        let points = document.problem(&result.problem).and_then(|problem| problem.points);
        let score = result.score.zip(points).map_or("no score".into(), |(score, points)| {
            format!("{} out of {} points", show_points(score), show_points(points))
        });
        writeln!(out, "  {} of {} passed; {score}\n", result.passed(), count(result.cases.len(), "case"))?;
    }
    if document.interrupted {
        writeln!(out, "Interrupted before every case had run.")?;
    }
    Ok(())
}
