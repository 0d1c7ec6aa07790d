//! A class in the terminal: the grades, then whoever needs the teacher's attention.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use serde::Serialize;

use super::table::{BAD, BOLD, Cell, NOTICE, style_of, write_table};
use crate::model::problem::Problem;
use crate::model::reading::Role;
use crate::model::source::SourceKind;
use crate::report::parts::deductions;
use crate::report::parts::evidence::{Evidence, Reader};
use crate::report::parts::explain::{lateness, remarks_to_heed, score, who};
use crate::report::parts::mistakes::common_mistakes;
use crate::results::class::{Class, Student};
use crate::results::document::{Document, FileRole};
use crate::scoring::gradebook::{Row, Status, rows};
use crate::scoring::regrade;
use crate::text::{count, one_line};

/// The common mistakes that the terminal shows. The page has them all.
const MISTAKES_SHOWN: usize = 3;

pub fn write(document: &Document, class: &Class, out: &mut dyn Write) -> io::Result<()> {
    if let Some(shard) = &document.shard {
        let judged = count(document.results.len(), "submission");
        return writeln!(
            out,
            "Shard {} of {}: {judged} judged. `judge merge` joins the shards.",
            shard.index, shard.count
        );
    }
    let rows = rows(document);
    let problems = document.problems.iter().map(|problem| problem.problem.as_str());
    let headings = ["student", "id"].into_iter().chain(problems).chain([">total", "status"]);
    let lines = rows.iter().map(|row| {
        let result = |index: &Option<usize>| match index.map(|index| &document.results[index]) {
            Some(result) => Cell::styled(
                format!("{:<4}{:>6}", result.verdict, score(result.score)),
                style_of(result.verdict),
            ),
            None => "-".into(),
        };
        let status =
            Vec::from_iter([row.status.words().into()].into_iter().chain(lateness(&row.student))).join(", ");
        let who = [&row.student.name, &row.student.id].map(Cell::from);
        who.into_iter().chain(row.results.iter().map(result)).chain([score(row.total).into(), status.into()])
    });
    write_table(headings, lines, out)?;
    write_mistakes(document, out)?;
    let broken = deductions::tally(document);
    if !broken.is_empty() {
        writeln!(out, "\n{BOLD}Rules:{BOLD:#}\n  {}", broken.join("\n  "))?;
    }
    let (decisions, others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.needs_decision());
    let ordered = decisions.iter().chain(&others);
    write_attention(class, ordered.map(|row| (&row.student, remarks_to_heed(row, document))), out)?;
    let waiting = rows.iter().filter(|row| row.only_waits()).count();
    if waiting > 0 {
        writeln!(out, "\nWaiting to be marked: {}.", count(waiting, "student"))?;
    }
    write_similar(class, out)?;
    writeln!(out, "\n{}", summary(document, class))
}

fn write_similar(class: &Class, out: &mut dyn Write) -> io::Result<()> {
    let groups = class.similar_groups.as_deref().unwrap_or_default();
    if class.similar.is_empty() && groups.is_empty() {
        return Ok(());
    }
    let identical = class.similar.iter().filter(|pair| pair.identical).count();
    let earlier = class.similar.iter().filter(|pair| pair.previous.is_some()).count();
    let kinds =
        [(identical, "identical"), (earlier, "with earlier work")].into_iter().filter(|kind| kind.0 > 0);
    let kinds = String::from_iter(kinds.map(|(number, kind)| format!(", {number} {kind}")));
    let more = Some(class.similar_left_out)
        .filter(|more| *more > 0)
        .map(|more| format!(" ({more} more are not listed)"));
    let pairs = count(class.similar.len(), "similar pair") + &kinds + &more.unwrap_or_default();
    let named = HashSet::<_>::from_iter(groups.iter().flat_map(|group| &group.students)).len();
    let found = match class.similar_groups {
        None => pairs,
        Some(_) if groups.is_empty() => format!("only weaker matches, {pairs}"),
        Some(_) => format!(
            "{} in {} of similar work; with weaker matches, {pairs}",
            count(named, "student"),
            count(groups.len(), "group")
        ),
    };
    writeln!(out, "\nTo look at in report.html: {found}. No score is changed.")
}

fn write_mistakes(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let mistakes = common_mistakes(document);
    if !mistakes.is_empty() {
        writeln!(out, "\n{BOLD}Common mistakes:{BOLD:#}")?;
    }
    for mistake in mistakes.iter().take(MISTAKES_SHOWN) {
        let (students, example) =
            (count(mistake.results.len(), "student"), &document.results[mistake.example]);
        writeln!(out, "  {students}, {}: {}", one_line(mistake.problem), mistake.summary)?;
        writeln!(out, "    for example, {}", one_line(&example.label()))?;
        if let Some(taken) = example.deductions.iter().find(|taken| Some(&*taken.rule) == mistake.rule) {
            deductions::explain(taken).lines().try_for_each(|line| writeln!(out, "    {line}"))?;
        }
        if let Some(case) = example.cases.iter().find(|case| Some(&*case.case) == mistake.smallest_case) {
            let evidence = Evidence::of_case(case, Reader::Staff).plain();
            evidence.lines().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
    }
    if mistakes.len() > MISTAKES_SHOWN {
        writeln!(out, "  The HTML report has {} more.", mistakes.len() - MISTAKES_SHOWN)?;
    }
    Ok(())
}

pub fn summary(document: &Document, class: &Class) -> String {
    use Status::*;
    let rows = rows(document);
    let tally = |status: Status| {
        Some(rows.iter().filter(|row| row.status == status).count()).filter(|&number| number > 0)
    };
    let statuses = [Graded, Incomplete, Missing, Excused, NeedsAttention, JudgeError];
    let tallies: Vec<_> = statuses
        .into_iter()
        .filter_map(|status| Some(format!("{} {}", tally(status)?, status.words())))
        .collect();
    let (students, layout) = (count(rows.len(), "student"), class.layout.description());
    format!("{students} from {layout}: {} (sandbox: {})", tallies.join(", "), one_line(&document.sandbox))
}

fn write_attention<'a>(
    class: &Class,
    students: impl Iterator<Item = (&'a Student, Vec<String>)>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let remarked = students.filter(|(_, remarks)| !remarks.is_empty());
    let lines: Vec<String> = remarked
        .map(|(student, remarks)| format!("{}: {}", who(student), remarks.join("; ")))
        .chain(class.notes.clone())
        .collect();
    if !lines.is_empty() {
        writeln!(out, "\n{NOTICE}For your attention:{NOTICE:#}")?;
    }
    lines.iter().try_for_each(|line| writeln!(out, "  {}", one_line(line)))?;
    if !class.warnings.is_empty() {
        writeln!(out, "\n{BAD}The class as a whole:{BAD:#}")?;
    }
    class.warnings.iter().try_for_each(|line| writeln!(out, "  warning: {}", one_line(line)))
}

/// One program that `grade --dry-run` found.
#[derive(Serialize)]
pub struct Found<'a> {
    problem: &'a str,
    student: &'a str,
    student_key: &'a str,
    solution: &'a str,
    language: &'a str,
    files: Vec<&'a str>,
    roles: Vec<FileRole>,
    /// What could as well be meant, and is judged too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ties: Vec<String>,
    /// Why only a person can say what to judge.
    #[serde(skip_serializing_if = "Option::is_none")]
    doubt: Option<&'a str>,
}

pub fn found(problems: &[Problem]) -> Vec<Found<'_>> {
    let all =
        problems.iter().flat_map(|problem| problem.solutions.iter().map(move |solution| (problem, solution)));
    all.filter_map(|(problem, solution)| {
        let (student, student_key) = solution.student.as_ref()?;
        let idle = solution
            .source
            .reading
            .files
            .iter()
            .filter(|file| matches!(file.role, Role::PassedOver | Role::OwnTest));
        let idle = HashSet::<_>::from_iter(idle.map(|file| &file.original.path));
        let used = solution.source.files.iter().filter(|file| !idle.contains(&file.path));
        let (language, files) = (solution.source.language_name(), used.map(|file| &*file.name).collect());
        Some(Found {
            problem: &problem.name,
            student,
            student_key,
            solution: &solution.name,
            language,
            files,
            roles: FileRole::all(&solution.source.reading),
            ties: solution.rivals.iter().map(|rival| rival.source.path.display().to_string()).collect(),
            doubt: if let SourceKind::InDoubt(why) = &solution.source.kind { Some(why) } else { None },
        })
    })
    .collect()
}

pub fn write_found(class: &Class, found: &[Found], out: &mut dyn Write) -> io::Result<()> {
    let mut programs = HashMap::<_, Vec<_>>::new();
    for program in found {
        let others =
            if program.files.len() > 1 { format!(" +{}", program.files.len() - 1) } else { String::new() };
        let ties = String::from_iter(program.ties.iter().map(|tie| format!(" or {tie}")));
        let doubt = program.doubt.map(|why| format!(" (in doubt: {why})")).unwrap_or_default();
        programs
            .entry(program.student_key)
            .or_default()
            .push(format!("{}: {}{others}{ties}{doubt}", program.problem, program.solution));
    }
    let students = class.students.iter().map(|student| {
        let otherwise = if student.undecided { "see below" } else { "nothing" };
        let found = programs.get(&*student.key).map_or(otherwise.into(), |programs| programs.join(", "));
        [student.name.clone(), student.id.clone(), lateness(student).unwrap_or_default(), found]
    });
    write_table(["student", "id", "late", "found"], students, out)?;
    // A lone file is in the table above.
    let several = found.iter().filter(|program| program.roles.len() > 1);
    let files = Vec::from_iter(several.flat_map(|program| {
        program
            .roles
            .iter()
            .map(|file| [program.student, program.problem, &file.path, file.role.name(), &file.why])
    }));
    if !files.is_empty() {
        writeln!(out)?;
        write_table(["student", "problem", "file", "role", "why"], files, out)?;
    }
    write_attention(class, class.students.iter().map(|student| (student, student.attention.clone())), out)?;
    let (students, programs) = (count(class.students.len(), "student"), count(found.len(), "program"));
    writeln!(out, "\n{students} and {programs} from {}. Nothing was run.", class.layout.description())
}

/// Whose scores differ from those of an earlier grading.
pub fn write_changes(old: &Document, new: &Document, out: &mut dyn Write) -> io::Result<()> {
    let level = (old.sandbox != new.sandbox).then(|| format!("sandbox: {} -> {}", old.sandbox, new.sandbox));
    let causes = Vec::from_iter(new.toolchains.changes_since(&old.toolchains).into_iter().chain(level));
    if !causes.is_empty() {
        writeln!(out, "{BOLD}The last grading was made with other versions:{BOLD:#}")?;
        causes.iter().try_for_each(|cause| writeln!(out, "  {}", one_line(cause)))?;
    }
    let (old, new) = (rows(old), rows(new));
    let matched = regrade::matched(&old, &new);
    let shown = |points: Option<f64>| points.map_or("blank".into(), |_| score(points));
    let total = |row: &Row| shown(row.total);
    let parts = |row: &Row| Vec::from_iter(row.scores.iter().copied().map(shown)).join(" + ");
    let mut lines = Vec::new();
    for (before, row) in matched.rows {
        match before {
            None => lines.push(format!("{}: new, {}", who(&row.student), total(row))),
            Some(before) if before.scores == row.scores && total(before) == total(row) => {}
            Some(before) if total(before) == total(row) => {
                let total = if row.total.is_some() { "the same total" } else { "still no total" };
                lines.push(format!(
                    "{}: {} -> {} automatically, with {total}",
                    who(&row.student),
                    parts(before),
                    parts(row)
                ))
            }
            Some(before) => lines.push(format!("{}: {} -> {}", who(&row.student), total(before), total(row))),
        }
    }
    lines.extend(
        matched
            .gone
            .iter()
            .map(|row| format!("{}: {} -> no longer in the class", who(&row.student), total(row))),
    );
    if lines.is_empty() {
        return writeln!(out, "No grade changed.");
    }
    lines.sort();
    writeln!(out, "{BOLD}{} changed:{BOLD:#}", count(lines.len(), "grade"))?;
    lines.iter().try_for_each(|line| writeln!(out, "  {line}"))
}
