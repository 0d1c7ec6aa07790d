//! The names in a Canvas download.

use crate::class::names::is_number;
use crate::class::submission::Claim;

/// `last_firstID_question_number_upload_file`, and the question's number.
pub fn quiz_claim(item: &str) -> Option<(&str, Claim)> {
    let (who, rest) = item.split_once("_question_")?;
    let name = who.trim_end_matches(|c: char| c.is_ascii_digit());
    let [question, upload, file] = Vec::from_iter(rest.splitn(3, '_'))[..] else { return None };
    let claim = Claim {
        name: name.into(),
        id: who[name.len()..].into(),
        upload: upload.parse().ok()?,
        file: file.into(),
        needs_name: true,
        ..Claim::default()
    };
    (is_number(question) && is_number(&claim.id) && !name.ends_with('_')).then_some((question, claim))
}

/// `name[_LATE]_id_upload_file`. A name may end in a number too, so `usual` is how long ids are.
pub fn claim(item: &str, usual: usize) -> Option<Claim> {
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

/// The name of a file before Canvas added `-1` or a UUID to tell it from an earlier upload.
pub fn before_resubmission(name: &str) -> String {
    let at = |dot: Option<usize>| without_mark(name.split_at(dot.unwrap_or(name.len())));
    at(name.find('.')).or_else(|| at(name.rfind('.'))).unwrap_or(name.into())
}

fn without_mark((stem, suffix): (&str, &str)) -> Option<String> {
    let is_uuid =
        |text: &str| text.split('-').count() == 6 && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
    let by_uuid = || stem.split_at_checked(stem.len().checked_sub(37)?).filter(|split| is_uuid(split.1));
    let by_number = || stem.rsplit_once('-').filter(|split| is_number(split.1) && split.1.len() <= 3);
    let (original, _) = by_uuid().or_else(by_number).filter(|split| !split.0.is_empty())?;
    Some(format!("{original}{suffix}"))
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
            let found = claim(&format!("{name}{late}_{id}_555_{file}"), 4).unwrap();
            let expected = Claim {
                name: name.into(),
                id: id.into(),
                late: !late.is_empty(),
                upload: 555,
                file: file.into(),
                ..Claim::default()
            };
            assert_eq!(found, expected);
        }
        let anonymous = claim("LATE_anon_x7Kq2_555_a.py", 4).unwrap();
        assert_eq!((&*anonymous.name, &*anonymous.id, anonymous.late), ("anon", "x7Kq2", true));
    }

    #[test]
    fn resubmission_suffixes_come_off() {
        for name in
            ["Main.java", "Main-1.java", "Main-12.java", "Main-0a1b2c3d-0000-4000-8000-0123456789ab.java"]
        {
            assert_eq!(before_resubmission(name), "Main.java");
        }
        assert_eq!(before_resubmission("calc-1.lib.js"), "calc.lib.js");
        assert_eq!(before_resubmission("fall-2026.py"), "fall-2026.py");
    }
}
