//! What a problem or a case sets around a program: its environment, and masks on what it prints.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

use super::pattern::Pattern;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Setting {
    pub env: BTreeMap<String, String>,
    /// In the order in which they are applied.
    pub masks: Vec<Mask>,
}

impl Setting {
    pub fn is_empty(&self) -> bool {
        self.env.is_empty() && self.masks.is_empty()
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Mask {
    pub pattern: Pattern,
    /// With `${1}` for a group, and `$$` for a dollar sign.
    pub replacement: String,
}

/// `None` where no mask matches.
pub fn masked(masks: &[&Mask], bytes: &[u8]) -> Option<Vec<u8>> {
    masks.iter().fold(None, |so_far: Option<Vec<u8>>, mask| {
        match mask.pattern.replace_in(so_far.as_deref().unwrap_or(bytes), &mask.replacement) {
            Cow::Owned(changed) => Some(changed),
            Cow::Borrowed(_) => so_far,
        }
    })
}
