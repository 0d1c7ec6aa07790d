//! Telling from its name whose file something is, in the download of each LMS.

use std::collections::BTreeMap;

use super::download::Entry;
use super::names::{is_number, mentions, squeezed};
use crate::model::language::Languages;
use crate::results::class::Layout;
use crate::text::{extension, stem};

/// Students hand these in, and they are not opened.
pub const OTHER_ARCHIVES: [&str; 5] = ["rar", "7z", "gz", "tgz", "tar"];

/// What the name of something at the top of a download says about it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Claim {
    pub name: String,
    /// The same for all of one student's files.
    pub id: String,
    pub late: bool,
    /// Of a student's attempts only the last counts.
    pub attempt: String,
    /// Of two versions of one file the later has the higher number.
    pub upload: u64,
    /// The name that the student gave it. Empty for a folder that only holds their files.
    pub file: String,
}

/// What names are read against.
pub struct Course<'a> {
    pub languages: &'a Languages,
    pub problems: &'a [String],
}

/// The files and folders at the top of a download. A folder's name ends in `/`.
pub fn items(entries: &[Entry]) -> BTreeMap<&str, Vec<&Entry>> {
    let mut items = BTreeMap::<_, Vec<_>>::new();
    for entry in entries {
        items.entry(entry.name.split_inclusive('/').next().unwrap_or_default()).or_default().push(entry);
    }
    items
}

impl Course<'_> {
    fn may_hold_code(&self, item: &str) -> bool {
        item.ends_with('/') || extension(item) == "zip" || self.languages.of_file(item).is_some()
    }

    /// Whether these are the names of students, and not the parts of one student's work.
    pub fn is_a_class(&self, items: &[&str]) -> bool {
        let is_a_part = |item: &&&str| {
            let name = squeezed(&stem(item));
            ["main", "src", "solution"].contains(&name.as_str())
                || self.problems.iter().any(|problem| squeezed(problem) == name)
        };
        let work: Vec<&str> = items.iter().copied().filter(|item| self.may_hold_code(item)).collect();
        let is_plausible = work.len() > 1 || work.iter().any(|item| item.ends_with('/'));
        !matches!(self.layout(items), Layout::Folders | Layout::Files)
            || (is_plausible && work.iter().filter(is_a_part).count() * 2 < work.len())
    }

    /// The one thing at the top that could hold the whole class, where there is just one.
    pub fn wrapper<'a>(&self, items: &[&'a str]) -> Option<&'a str> {
        let is_plain = matches!(self.layout(items), Layout::Folders | Layout::Files);
        match items.iter().filter(|item| self.may_hold_code(item)).collect::<Vec<_>>()[..] {
            [only] if is_plain && !["/", "../"].contains(only) => Some(only),
            _ => None,
        }
    }

    pub fn layout(&self, items: &[&str]) -> Layout {
        let most = |is_its: &dyn Fn(&str) -> bool| {
            let (its, others): (Vec<&str>, Vec<&str>) = items.iter().partition(|item| is_its(item));
            !its.is_empty() && its.len() >= others.iter().filter(|item| self.may_hold_code(item)).count()
        };
        match () {
            () if most(&|item| moodle(item).is_some()) => Layout::Moodle,
            () if most(&|item| blackboard(item).is_some()) => Layout::Blackboard,
            () if most(&|item| gradescope(item).is_some()) => Layout::Gradescope,
            () if most(&|item| canvas(item, 0).is_some()) => Layout::Canvas,
            () if most(&|item| item.ends_with('/')) => Layout::Folders,
            () => Layout::Files,
        }
    }

    /// Whose something is when no LMS has named it: a folder or a file is called after its student.
    pub fn plain_claim(&self, item: &str, layout: Layout) -> Option<Claim> {
        let is_paperwork = ["csv", "tsv", "xlsx", "json", "yml", "yaml", "toml", "md"]
            .contains(&extension(item).as_str())
            || ["readme", "license", "index", "roster", "makefile"].contains(&squeezed(&stem(item)).as_str());
        let is_work = self.may_hold_code(item)
            || OTHER_ARCHIVES.contains(&extension(item).as_str())
            || (layout == Layout::Files && !is_paperwork);
        let (name, file) = match item.strip_suffix('/') {
            Some("" | "..") => return None,
            Some(folder) => (folder.to_owned(), ""),
            None if is_work => (self.without_problem(&stem(item)), item),
            None => return None,
        };
        Some(Claim { id: name.clone(), name, file: file.into(), ..Claim::default() })
    }

    /// `ann_ddr` and `locker-ann` are both Ann's.
    fn without_problem(&self, name: &str) -> String {
        let is_problem = |part: &str| {
            self.problems.iter().any(|problem| mentions(part, problem) && mentions(problem, part))
        };
        let other_part = |(at, _): (usize, &str)| {
            let (before, after) = (&name[..at], &name[at + 1..]);
            let rest = if is_problem(after) { before } else { is_problem(before).then_some(after)? };
            Some(rest.trim_matches([' ', '-', '_'])).filter(|rest| !rest.is_empty())
        };
        name.match_indices(['_', '-', ' ', '.']).find_map(other_part).unwrap_or(name).into()
    }
}

/// The claims of an LMS's own names, in the order of `items`.
pub fn lms_claims(layout: Layout, items: &[&str]) -> Vec<Option<Claim>> {
    let mut lengths: Vec<usize> = items.iter().filter_map(|item| Some(canvas(item, 0)?.id.len())).collect();
    lengths.sort_unstable();
    let usual = lengths.get(lengths.len() / 2).copied().unwrap_or(0);
    let claim = |item: &&str| match layout {
        Layout::Canvas => canvas(item, usual),
        Layout::Moodle => moodle(item),
        Layout::Blackboard => blackboard(item),
        Layout::Gradescope => gradescope(item),
        Layout::Folders | Layout::Files => None,
    };
    items.iter().map(claim).collect()
}

/// `name[_LATE]_id_upload_file`. A name may end in a number too, so `usual` is how long ids are.
fn canvas(item: &str, usual: usize) -> Option<Claim> {
    let parts: Vec<&str> = item.split('_').collect();
    let part = |index: usize| parts.get(index).copied().unwrap_or_default();
    let is_late = |word: &str| word.eq_ignore_ascii_case("late");
    let is_entry = |at: usize| ["text.html", "link.html"].contains(&part(at + 1));
    let anonymous = usize::from(is_late(part(0)));
    let is_id = |&at: &usize| {
        (is_number(part(at)) || (part(anonymous) == "anon" && at == anonymous + 1))
            && (is_entry(at) || (is_number(part(at + 1)) && parts.len() > at + 2))
    };
    let first = (1..parts.len()).find(is_id)?;
    let is_of_the_name = part(first).len() + 1 < usual && !is_late(part(first - 1)) && is_id(&(first + 1));
    let at = first + usize::from(is_of_the_name);
    let late_at = [at - 1, 0].into_iter().find(|&index| at > 1 && is_late(part(index)));
    let name: Vec<&str> = (0..at).filter(|&index| Some(index) != late_at).map(part).collect();
    Some(Claim {
        name: name.join("_"),
        id: part(at).into(),
        late: late_at.is_some(),
        upload: part(at + 1).parse().unwrap_or(0),
        file: parts[at + if is_entry(at) { 1 } else { 2 }..].join("_"),
        ..Claim::default()
    })
}

/// `Full Name_id_assignsubmission_plugin`, then a folder's end or a file's name.
fn moodle(item: &str) -> Option<Claim> {
    let (who, rest) = item.split_once("_assignsubmission_")?;
    let (name, id) = who.rsplit_once('_').filter(|(_, id)| is_number(id))?;
    let file = rest.split_once('_').map_or("", |(_plugin, file)| file).trim_start_matches('/');
    let file = if file.is_empty() && !item.ends_with('/') { rest } else { file };
    Some(Claim { name: name.into(), id: id.into(), file: file.into(), ..Claim::default() })
}

/// `assignment_username_attempt_YYYY-MM-DD-hh-mm-ss_file`. A receipt has no file's name. The id
/// keeps the assignment for now, since both it and a username may hold underscores.
fn blackboard(item: &str) -> Option<Claim> {
    item.match_indices("_attempt_").find_map(|(at, mark)| {
        let (time, rest) = item[at + mark.len()..].split_at_checked(19)?;
        let file = rest.strip_prefix('_').or((rest == ".txt").then_some(""))?;
        (time.split('-').count() == 6 && time.split('-').all(is_number)).then(|| Claim {
            id: item[..at].into(),
            attempt: time.into(),
            file: file.into(),
            ..Claim::default()
        })
    })
}

fn gradescope(item: &str) -> Option<Claim> {
    let folder =
        item.strip_suffix('/').filter(|folder| folder.strip_prefix("submission_").is_some_and(is_number))?;
    Some(Claim { name: folder.into(), id: folder.into(), ..Claim::default() })
}

/// The name of a file before Canvas added `-1` or a UUID to tell it from an earlier upload.
pub fn before_resubmission(name: &str) -> String {
    let (stem, suffix) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let is_uuid =
        |text: &str| text.split('-').count() == 6 && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
    let by_uuid = || stem.split_at_checked(stem.len().checked_sub(37)?).filter(|split| is_uuid(split.1));
    let by_number = || stem.rsplit_once('-').filter(|split| is_number(split.1) && split.1.len() <= 3);
    match by_uuid().or_else(by_number) {
        Some((original, _)) if !original.is_empty() => format!("{original}{suffix}"),
        _ => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn canvas_names_come_apart_as_they_were_put_together() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..2000 {
            let mut pick = |choices: &[&'static str]| choices[random.random_range(0..choices.len())];
            let (name, late) =
                (pick(&["doejane", "de_la_x", "team_1", "김철수", "late"]), pick(&["", "_LATE"]));
            let (id, file) = (pick(&["1234", "98765"]), pick(&["a.py", "1_2_a.py", "my_LATE_7.c", "é/"]));
            let claim = canvas(&format!("{name}{late}_{id}_555_{file}"), 4).unwrap();
            let expected = Claim {
                name: name.into(),
                id: id.into(),
                late: !late.is_empty(),
                upload: 555,
                file: file.into(),
                ..Claim::default()
            };
            assert_eq!(claim, expected);
        }
        let anonymous = canvas("LATE_anon_x7Kq2_555_a.py", 4).unwrap();
        assert_eq!((&*anonymous.name, &*anonymous.id, anonymous.late), ("anon", "x7Kq2", true));
    }

    #[test]
    fn resubmission_suffixes_come_off() {
        for name in
            ["Main.java", "Main-1.java", "Main-12.java", "Main-0a1b2c3d-0000-4000-8000-0123456789ab.java"]
        {
            assert_eq!(before_resubmission(name), "Main.java");
        }
        assert_eq!(before_resubmission("fall-2026.py"), "fall-2026.py");
    }
}
