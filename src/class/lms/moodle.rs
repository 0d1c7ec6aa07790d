//! Moodle: "Download all submissions", the grading worksheet, and feedback files in a zip.

use std::collections::HashMap;
use std::io::{self, Write};

use super::definition::{Lms, Wanted};
use super::import::Import;
use super::moodle_worksheet;
use crate::class::names::{is_number, is_same_name, slug, squeezed};
use crate::class::roster::Roster;
use crate::class::submission::Claim;
use crate::class::table::{Mistake, Table};
use crate::results::class::{Layout, Student};
use crate::results::document::Document;

pub struct Moodle;

impl Lms for Moodle {
    fn layout(&self) -> Layout {
        Layout::Moodle
    }

    fn claims(&self, items: &[&str]) -> Vec<Option<Claim>> {
        items.iter().map(|item| claim(item)).collect()
    }

    fn groups_share_numbers(&self) -> bool {
        true
    }

    fn describe(&self, student: &mut Student, _: &[&Claim], _: &str) {
        student.moodle_id = format!("Participant {}", student.id);
    }

    fn read_roster(&self, table: &Table, wanted: &Wanted) -> Result<Option<Roster>, Mistake> {
        moodle_worksheet::read(table, wanted)
    }

    /// A group's number may equal some participant's, so a number never decides alone.
    fn owners(&self, roster: &Roster, submitted: &[&Student]) -> Option<Vec<Vec<usize>>> {
        roster.export.as_ref().filter(|export| export.lms == Layout::Moodle)?;
        let numbers =
            HashMap::<&str, usize>::from_iter(roster.rows.iter().map(|row| row.student.id.as_str()).zip(0..));
        let mut groups = HashMap::<String, Vec<usize>>::new();
        for (index, row) in roster.rows.iter().enumerate().filter(|(_, row)| !row.group.is_empty()) {
            groups.entry(moodle_worksheet::folder_name(&row.group)).or_default().push(index);
        }
        let of_submission = |student: &&Student| {
            let is_theirs = |index: &usize| {
                let listed = &roster.rows[*index].student;
                // Marking may be blind, and a group's name may come first, as in `Group-Name`.
                let tails = student.name.match_indices('-').map(|(at, _)| &student.name[at + 1..]);
                tails.chain([&*student.name]).any(|name| {
                    is_same_name(name, &listed.name)
                        || squeezed(&format!("{name}{}", student.id)) == squeezed(&listed.moodle_id)
                })
            };
            let participant = numbers
                .get(student.id.as_str())
                .copied()
                .filter(|_| !student.moodle_id.is_empty())
                .filter(is_theirs);
            groups
                .get(&moodle_worksheet::folder_name(&student.name))
                .cloned()
                .unwrap_or(Vec::from_iter(participant))
        };
        Some(submitted.iter().map(of_submission).collect())
    }

    /// Moodle splits the name at underscores.
    fn feedback_name(&self, student: &Student) -> Option<String> {
        let number =
            &student.moodle_id[student.moodle_id.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
        let name = slug(&student.name).replace('_', " ");
        (!number.is_empty() && !student.unmatched).then(|| {
            format!(
                "{}_{number}_assignsubmission_file_feedback.txt",
                if name.is_empty() { "Student" } else { &name }
            )
        })
    }

    fn advice_without_roster(&self) -> Option<&'static str> {
        Some(
            "Moodle numbers groups as it does students, so if these are groups, moodle.csv gives their grades to others; pass the grading worksheet as --roster",
        )
    }

    fn regrading_advice(&self) -> Option<&'static str> {
        Some(
            "if you have imported moodle.csv before, Moodle will skip those rows without a word; download the worksheet again and grade with that, or allow updating newer records when you upload",
        )
    }
}

/// `Full Name_id_assignsubmission_plugin`, then a folder's end or a file's name.
fn claim(item: &str) -> Option<Claim> {
    let (who, rest) = item.split_once("_assignsubmission_")?;
    let (name, id) = who.rsplit_once('_').filter(|(_, id)| is_number(id))?;
    let file = rest.split_once('_').map_or("", |(_plugin, file)| file).trim_start_matches('/');
    let file = if file.is_empty() && !item.ends_with('/') { rest } else { file };
    Some(Claim { name: name.into(), id: id.into(), file: file.into(), needs_name: true, ..Claim::default() })
}

/// Without the teacher's worksheet it is one in English, which the gradebook's import takes too, by ID number or email.
pub fn write_moodle_import(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let class = document.class.as_ref();
    let has_worksheet =
        class.and_then(|class| class.export.as_ref()).is_some_and(|export| export.lms == Layout::Moodle);
    let is_from_moodle = class.is_some_and(|class| class.layout == Layout::Moodle);
    let new_row = |student: &Student| {
        let other_id = if student.moodle_id.is_empty() { &student.id } else { "" };
        let is_known = !has_worksheet && (!is_from_moodle || !student.moodle_id.is_empty());
        is_known.then(|| {
            [&*student.moodle_id, &student.name, other_id, &student.email, "", "-"].map(String::from).into()
        })
    };
    Import::new(document, Layout::Moodle, &moodle_worksheet::HEADINGS, moodle_worksheet::GRADE)
        .write(None, new_row, out)
}
