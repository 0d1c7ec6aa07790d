//! Gradescope's "Export Submissions", whose metadata says who made each.

use std::collections::HashMap;

use serde::Deserialize;

use super::definition::{Lms, Teams};
use crate::class::download::Claim;
use crate::class::lateness::Moment;
use crate::class::names::is_number;
use crate::class::roster::{Roster, Row, is_known};
use crate::class::table::{LineError, Table};
use crate::results::class::{Layout, Student};

pub struct Gradescope;

impl Lms for Gradescope {
    fn layout(&self) -> Layout {
        Layout::Gradescope
    }

    fn claims(&self, items: &[&str]) -> Vec<Option<Claim>> {
        items.iter().map(|item| claim(item)).collect()
    }

    fn is_metadata(&self, item: &str) -> bool {
        item.starts_with("submission_metadata.")
    }

    fn teams(&self, item: &str, text: &str) -> Result<Teams, String> {
        if item.ends_with(".csv") {
            teams_of_csv(text).map_err(|(line, why)| format!("line {line}: {why}"))
        } else {
            teams_of_yaml(text)
        }
    }

    /// A submission is unmatched until the metadata says whose it is.
    fn describe(&self, student: &mut Student, _: &[&Claim], _: &str) {
        student.unmatched = true;
        student.attention.push("the export's metadata does not say whose this is".into());
    }
}

fn claim(item: &str) -> Option<Claim> {
    let folder =
        item.strip_suffix('/').filter(|folder| folder.strip_prefix("submission_").is_some_and(is_number))?;
    Some(Claim { name: folder.into(), id: folder.into(), ..Claim::default() })
}

fn teams_of_csv(text: &str) -> Result<Teams, LineError> {
    let (table, mut teams) = (Table::parse(text, is_known)?, Teams::new());
    let [submission, lateness, time] =
        ["submissionid", "latenesshms", "submissiontime"].map(|name| table.column(&[name]));
    for mut row in
        Roster::plain(&table, &[])?.rows.into_iter().filter(|row| !row.line.raw(submission).is_empty())
    {
        let add = |sum: u64, part: &str| sum.checked_mul(60)?.checked_add(part.parse().ok()?);
        row.student.late_seconds =
            row.line.raw(lateness).split(':').try_fold(0, add).filter(|seconds| *seconds > 0);
        row.student.late = row.student.late_seconds.is_some();
        row.time = Moment::parse(row.line.raw(time));
        teams.entry(format!("submission_{}", row.line.cell(submission))).or_default().push(row);
    }
    Ok(teams)
}

/// Who made each submission, by its folder, from Gradescope's `submission_metadata.yml`.
fn teams_of_yaml(metadata: &str) -> Result<Teams, String> {
    #[derive(Deserialize)]
    struct Submission {
        #[serde(rename = ":submitters")]
        submitters: Vec<Submitter>,
        #[serde(rename = ":created_at")]
        created_at: Option<String>,
    }
    #[derive(Deserialize)]
    struct Submitter {
        #[serde(rename = ":name")]
        name: Option<String>,
        #[serde(rename = ":sid")]
        id: Option<String>,
        #[serde(rename = ":email")]
        email: Option<String>,
    }
    // The rest holds old results in Ruby's own dialect, with stray document markers.
    let mut in_submitters = false;
    let is_needed = |line: &str| {
        ["submission_", "  :submitters:", "  :created_at:"].iter().any(|start| line.starts_with(start))
    };
    let needed = metadata.split_inclusive('\n').filter(|line| {
        let continues = line.starts_with("  -") || line.starts_with("   ");
        in_submitters = is_needed(line) || (in_submitters && continues);
        in_submitters
    });
    let submissions: HashMap<String, Option<Submission>> =
        serde_saphyr::from_str(&needed.collect::<String>()).map_err(|cause| cause.to_string())?;
    let student = |who: Submitter| {
        let (name, email) = (who.name.unwrap_or_default(), who.email.unwrap_or_default());
        let id = who.id.filter(|id| !id.is_empty()).unwrap_or_else(|| email.clone());
        Student { name, id, email, ..Student::default() }
    };
    let team = |found: Submission| {
        let time = found.created_at.as_deref().and_then(Moment::parse);
        found
            .submitters
            .into_iter()
            .map(|who| Row { student: student(who), time: time.clone(), ..Row::default() })
            .collect()
    };
    Ok(submissions.into_iter().filter_map(|(folder, found)| Some((folder, team(found?)))).collect())
}
