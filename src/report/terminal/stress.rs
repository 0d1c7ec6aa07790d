//! The results of `judge stress`, of one solution or of a class, for people.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use super::table::{BAD, BOLD, GOOD, NOTICE, style_of};
use crate::report::parts::evidence::{EXPECTED, Evidence, INPUT, PRINTED, section};
use crate::report::parts::explain::first_line;
use crate::results::stress::{Author, ClassStress, Doubt, Find, StressResult};
use crate::text::{count, one_line, show_points};

pub fn write(finding: &StressResult, out: &mut dyn Write) -> io::Result<()> {
    let (name, runs) =
        (one_line(&format!("{}/{}", finding.problem, finding.solution)), count(finding.runs as usize, "run"));
    let Some(input) = &finding.input else {
        return writeln!(
            out,
            "{BOLD}{name}{BOLD:#}: {GOOD}no failure{GOOD:#} in {runs} and {:.1} s, from seed {}; {}",
            finding.seconds,
            finding.seed,
            count(finding.inputs, "different input")
        );
    };
    let (style, message) = (style_of(finding.verdict), first_line(&finding.message));
    writeln!(out, "{BOLD}{name}{BOLD:#}: {style}{}{style:#} after {runs}: {message}", finding.verdict)?;
    write!(out, "{}", Evidence::of_stress(finding).plain())?;
    let stopped = if finding.shrinking_stopped { ", until --shrink-for ran out" } else { "" };
    let (before, after) = (finding.bytes_before_shrinking, input.len());
    if before != after || finding.shrinking_stopped {
        writeln!(out, "Shrunk from {before} to {}{stopped}.", count(after, "byte"))?;
    }
    let notes = [("Repeat with:", &finding.command), ("Saved as", &finding.saved)];
    notes
        .iter()
        .filter_map(|(title, text)| Some((title, text.as_ref()?)))
        .try_for_each(|(title, text)| writeln!(out, "{title} {}", one_line(text)))
}

pub fn write_class(result: &ClassStress, out: &mut dyn Write) -> io::Result<()> {
    let (problem, submissions) = (one_line(&result.problem), count(result.submissions, "submission"));
    write!(out, "{BOLD}{problem}{BOLD:#}: {} of {submissions} passed every case", result.full_marks)?;
    if result.full_marks == 0 {
        writeln!(out, ", so there is nothing to try.")?;
    } else {
        let inputs = count(result.inputs, "input");
        writeln!(out, "; tried on {inputs} in {:.1} s, from seed {}.", result.seconds, result.seed)?;
        match &result.reference_in_doubt {
            Some(doubt) => write_doubt(doubt, result.full_marks, out)?,
            None if result.found => write_finds(result, out)?,
            None => writeln!(out, "{GOOD}No failure was confirmed.{GOOD:#}")?,
        }
    }
    for (title, authors) in [
        ("Failed once but not on a second run, so not counted:", &result.unconfirmed),
        ("Could not be graded, so not tried; `judge grade` says why:", &result.not_judged),
    ] {
        if !authors.is_empty() {
            writeln!(out, "\n{NOTICE}{title}{NOTICE:#}")?;
        }
        authors.iter().try_for_each(|author| writeln!(out, "  {}", who(author)))?;
    }
    Ok(())
}

/// The key tells namesakes apart.
fn who(author: &Author) -> String {
    let Author { student, student_key, .. } = author;
    one_line(&if student == student_key { student.clone() } else { format!("{student} ({student_key})") })
}

fn write_doubt(doubt: &Doubt, tried: usize, out: &mut dyn Write) -> io::Result<()> {
    let Doubt { input, expected, contradicting, actual, agreeing } = doubt;
    writeln!(
        out,
        "\n{BAD}The reference may be wrong:{BAD:#} {contradicting} of the {tried} contradict it on this input, and {agreeing} printed what is shown."
    )?;
    let sections = [(INPUT, input.into()), (EXPECTED, expected.into()), (PRINTED, actual.into())];
    write!(out, "{}", Evidence::of_counterexample(sections).plain())?;
    writeln!(
        out,
        "Nobody is blamed and nothing is saved. Check the reference, and that the input is allowed.\n\
         If both are right, add this input as a case and run this again."
    )
}

fn write_finds(result: &ClassStress, out: &mut dyn Write) -> io::Result<()> {
    let mut by_input = BTreeMap::<&str, Vec<&Find>>::new();
    result.finds.iter().for_each(|find| by_input.entry(&find.input).or_default().push(find));
    let mut groups = Vec::from_iter(by_input.into_values());
    groups.sort_by_key(|finds| Reverse(finds.len()));
    for finds in groups {
        let Find { input, expected, shrinking_stopped, .. } = finds[0];
        let stopped = if *shrinking_stopped { ", shrunk until --shrink-for ran out" } else { "" };
        writeln!(out, "\n{BOLD}{} wrong on this input{stopped}:{BOLD:#}", count(finds.len(), "submission"))?;
        let sections = [(INPUT, input.into())].into_iter().chain(section(EXPECTED, expected));
        write!(out, "{}", Evidence::of_counterexample(sections).plain())?;
        for Find { author, verdict, message, .. } in finds {
            let (style, message) = (style_of(*verdict), first_line(message));
            writeln!(out, "  {style}{verdict:<4}{style:#}{}: {message}", who(author))?;
        }
    }
    writeln!(out, "\n{} of {} with full marks failed.", result.finds.len(), result.full_marks)?;
    if result.saved.is_empty() {
        return writeln!(out, "--save adds cases that catch them, and says whose score would change.");
    }
    result.saved.iter().try_for_each(|folder| writeln!(out, "Saved as {}", one_line(folder)))?;
    writeln!(
        out,
        "{BOLD}{} would change{BOLD:#} at the next `judge grade`.",
        count(result.changes.len(), "score")
    )?;
    for change in &result.changes {
        let [before, after] =
            [change.before, change.after].map(|score| score.map_or("blank".into(), show_points));
        writeln!(out, "  {}: {before} -> {after}", who(&change.author))?;
    }
    let kept = result
        .finds
        .iter()
        .filter(|find| result.changes.iter().all(|change| change.author != find.author))
        .count();
    if kept > 0 {
        writeln!(
            out,
            "{kept} of those caught would lose nothing; check the `points` of the group `stress`."
        )?;
    }
    Ok(())
}
