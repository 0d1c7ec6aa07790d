//! Blackboard's "Assignment File Download".

use super::definition::Lms;
use crate::class::download::Claim;
use crate::class::lateness::Moment;
use crate::class::names::is_number;
use crate::results::class::{Layout, Student};

pub struct Blackboard;

impl Lms for Blackboard {
    fn layout(&self) -> Layout {
        Layout::Blackboard
    }

    fn claims(&self, items: &[&str]) -> Vec<Option<Claim>> {
        let mut claims = Vec::from_iter(items.iter().map(|item| claim(item)));
        let prefix = shared_prefix(claims.iter().flatten().map(|claim| claim.id.as_str()));
        claims.iter_mut().flatten().for_each(|claim| claim.name = claim.id[prefix..].into());
        claims
    }

    fn is_receipt(&self, claim: &Claim) -> bool {
        claim.file.is_empty()
    }

    /// A receipt says `Name: Jane Doe (jdoe)`.
    fn describe(&self, student: &mut Student, _: &[&Claim], receipt: &str) {
        let line = receipt.lines().find_map(|line| line.strip_prefix("Name:")).unwrap_or_default().trim();
        let (name, username) =
            line.strip_suffix(')').and_then(|line| line.rsplit_once('(')).unwrap_or((line, ""));
        student.id = if !username.is_empty() && student.id.ends_with(username) {
            username.into()
        } else {
            student.name.clone()
        };
        student.name = if name.is_empty() { student.id.clone() } else { name.trim().into() };
    }
}

/// `assignment_username_attempt_YYYY-MM-DD-hh-mm-ss_file`. A receipt has no file's name. The id
/// keeps the assignment for now, since both it and a username may hold underscores.
fn claim(item: &str) -> Option<Claim> {
    item.match_indices("_attempt_").find_map(|(at, mark)| {
        let (time, rest) = item[at + mark.len()..].split_at_checked(19)?;
        let file = rest.strip_prefix('_').or((rest == ".txt").then_some(""))?;
        (time.split('-').count() == 6 && time.split('-').all(is_number)).then(|| Claim {
            id: item[..at].into(),
            attempt: time.into(),
            time: Moment::in_formats(time, &["%Y-%m-%d-%H-%M-%S"]),
            file: file.into(),
            ..Claim::default()
        })
    })
}

/// The length of the assignment's name, with its underscore, that all these ids start with.
fn shared_prefix<'a>(mut ids: impl Iterator<Item = &'a str> + Clone) -> usize {
    let first = ids.next().unwrap_or_default();
    let ends = first.rmatch_indices('_').map(|(at, _)| at + 1);
    ends.into_iter().find(|&end| ids.clone().all(|id| id.starts_with(&first[..end]))).unwrap_or(0)
}
