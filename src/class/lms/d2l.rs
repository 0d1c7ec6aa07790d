//! D2L Brightspace: a folder or a file for each attempt, beside an `index.html`.

use super::definition::Lms;
use crate::class::download::Claim;
use crate::class::lateness::Moment;
use crate::class::names::is_number;
use crate::results::class::Layout;

pub struct D2l;

impl Lms for D2l {
    fn layout(&self) -> Layout {
        Layout::D2l
    }

    fn claims(&self, items: &[&str]) -> Vec<Option<Claim>> {
        items.iter().map(|item| claim(item)).collect()
    }

    fn is_metadata(&self, item: &str) -> bool {
        item == "index.html"
    }
}

/// `user-assignment - Name - Oct 5, 2026 900 AM`, then a folder's end or ` - file`.
fn claim(item: &str) -> Option<Claim> {
    let parts = Vec::from_iter(item.split(" - "));
    let (id, _) =
        parts[0].split_once('-').filter(|(user, assignment)| is_number(user) && is_number(assignment))?;
    let has_year = |part: &str| {
        part.split(|c: char| !c.is_ascii_digit()).any(|number| number.len() == 4 && number.starts_with("20"))
    };
    let at = (2..parts.len()).find(|&at| has_year(parts[at]))?;
    let (attempt, file) = (parts[at].trim_end_matches('/'), parts[at + 1..].join(" - "));
    // The user's number is D2L's own, which a roster seldom has.
    let claim = Claim {
        name: parts[1..at].join(" - "),
        id: id.into(),
        time: time(attempt),
        attempt: attempt.into(),
        file,
        needs_name: true,
        ..Claim::default()
    };
    Some(claim).filter(|claim| !claim.file.is_empty() || item.ends_with('/'))
}

/// The colon is left out of the time, since a file's name cannot hold one.
fn time(attempt: &str) -> Option<Moment> {
    let mut words = Vec::from_iter(attempt.split_whitespace().map(|word| word.replace([',', '_', ':'], "")));
    let clock = words.get_mut(3).filter(|clock| is_number(clock) && clock.len() > 2)?;
    clock.insert(clock.len() - 2, ':');
    let formats = ["%b %e %Y", "%e %b %Y", "%B %e %Y", "%e %B %Y"]
        .map(|date| ["%I:%M %p", "%H:%M"].map(|clock| format!("{date} {clock}")));
    Moment::in_formats(&words.join(" "), &Vec::from_iter(formats.iter().flatten().map(String::as_str)))
}
