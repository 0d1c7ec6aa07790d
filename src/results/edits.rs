//! What markers did in the staff page, and what it comes to. `marking/edits.js` has the same rule.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;

/// What a marker wrote on a line, or with no `file` and `line` on the whole problem.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Comment {
    pub problem: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub line: Option<usize>,
    pub text: String,
}

/// One act of a marker. With no `part`, `comment` or `done`, it deletes the comment that it replaces.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub id: String,
    /// The marker's name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by: String,
    /// The student's `digest` when it was made.
    pub digest: String,
    /// Every edit that led to this one, the first of them first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replaces: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: Option<String>,
    /// The items that apply to `part`. Without it, the part is no longer marked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ticked: Option<BTreeSet<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub comment: Option<Comment>,
    /// The marker has finished with a student for whom there is no rubric.
    #[serde(default, skip_serializing_if = "is_default")]
    pub done: bool,
    /// The markers whose files held it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub saved_by: BTreeSet<String>,
}

/// The edits of this very work that nothing has replaced.
pub fn in_force<'a>(edits: &'a [Edit], digest: &'a str) -> impl Iterator<Item = &'a Edit> {
    let replaced = HashSet::<&String>::from_iter(edits.iter().flat_map(|edit| &edit.replaces));
    edits.iter().filter(move |edit| edit.digest == digest && !replaced.contains(&edit.id))
}

/// For each comment that was ever written, what it has become. More than one outcome is a conflict.
pub fn comment_outcomes<'a>(in_force: &[&'a Edit]) -> Vec<BTreeSet<Option<&'a Comment>>> {
    let mut threads = BTreeMap::<_, BTreeSet<_>>::new();
    for edit in in_force.iter().filter(|edit| edit.part.is_none() && !edit.done) {
        threads.entry(edit.replaces.first().unwrap_or(&edit.id)).or_default().insert(edit.comment.as_ref());
    }
    threads.into_values().collect()
}
