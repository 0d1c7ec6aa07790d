//! The versions that a run's results were made with.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const BETWEEN_VERSIONS: &str = "; ";

/// By language. Where problems use different versions of one, semicolons part them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Toolchains(pub BTreeMap<String, String>);

impl Toolchains {
    pub fn add(&mut self, language: &str, version: &str) {
        if !language.is_empty() && !version.is_empty() {
            let known = self.0.entry(language.into()).or_default();
            let all = known.split(BETWEEN_VERSIONS).chain(version.split(BETWEEN_VERSIONS));
            *known =
                Vec::from_iter(BTreeSet::from_iter(all.filter(|it| !it.is_empty()))).join(BETWEEN_VERSIONS);
        }
    }

    /// A line for each language that both used, in another version.
    pub fn changes_since(&self, old: &Self) -> Vec<String> {
        let changed = |(language, new): (&String, &String)| {
            old.0.get(language).filter(|old| *old != new).map(|old| format!("{language}: {old} -> {new}"))
        };
        self.0.iter().filter_map(changed).collect()
    }
}
