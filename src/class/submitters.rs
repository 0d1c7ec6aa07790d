//! Names that an LMS keeps in files of its own, and not in the names of the students' files.

use std::collections::HashMap;

use serde::Deserialize;

use crate::results::class::Student;

/// Who made each submission, by its folder, from Gradescope's `submission_metadata.yml`.
pub fn gradescope(metadata: &str) -> Result<HashMap<String, Vec<Student>>, String> {
    #[derive(Deserialize)]
    struct Submission {
        #[serde(rename = ":submitters")]
        submitters: Vec<Submitter>,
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
    let is_needed = |line: &str| line.starts_with("submission_") || line.starts_with("  :submitters:");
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
    Ok(submissions
        .into_iter()
        .filter_map(|(folder, found)| Some((folder, found?.submitters.into_iter().map(student).collect())))
        .collect())
}

/// The name and the username in a Blackboard receipt: `Name: Jane Doe (jdoe)`.
pub fn blackboard(receipt: &str) -> (String, Option<String>) {
    let line = receipt.lines().find_map(|line| line.strip_prefix("Name:")).unwrap_or_default().trim();
    match line.strip_suffix(')').and_then(|line| line.rsplit_once('(')) {
        Some((name, username)) => (name.trim().into(), Some(username.into())),
        None => (line.into(), None),
    }
}

/// The length of the assignment's name, with its underscore, that all these ids start with.
pub fn shared_prefix<'a>(mut ids: impl Iterator<Item = &'a str> + Clone) -> usize {
    let first = ids.next().unwrap_or_default();
    let ends = first.rmatch_indices('_').map(|(at, _)| at + 1);
    ends.into_iter().find(|&end| ids.clone().all(|id| id.starts_with(&first[..end]))).unwrap_or(0)
}
