//! One value of `[problems.*.expect]`: verdicts, or a table with a score and groups.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::value::{SeqAccessDeserializer, StrDeserializer};
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use super::values::{Amount, At, Verdicts};
use crate::model::expect::{Expectation, Rule, Timing, either};
use crate::model::verdict::Verdict::{Ac, Mle, Ole, Re, Tle, Wa};
use crate::text::show_points;

/// Scores are shown, and so written, to two decimals.
const ROUNDING: f64 = 0.005;

#[derive(Clone, Debug, JsonSchema)]
#[schemars(untagged)]
pub enum ExpectConfig {
    Verdicts(Verdicts),
    Table(ExpectTable),
}

#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct ExpectTable {
    /// Of the solution as a whole. The default is any but CE.
    verdict: Option<Verdicts>,
    /// To two decimals.
    score: Option<Amount>,
    /// By folder below the problem's test data.
    #[schemars(with = "Option<BTreeMap<String, Verdicts>>")]
    groups: BTreeMap<At<String>, Verdicts>,
}

impl ExpectConfig {
    pub fn expectation(&self) -> Expectation {
        let ExpectTable { verdict, score, groups } = match self {
            Self::Verdicts(verdicts) => return Expectation::one_of(verdicts.0.clone()),
            Self::Table(table) => table,
        };
        let groups =
            Vec::from_iter(groups.iter().map(|(name, it)| (name.trim_matches('/').to_owned(), it.0.clone())));
        let stated = || verdict.iter().map(|it| &it.0).chain(groups.iter().map(|group| &group.1));
        let timing = match stated().any(|verdicts| verdicts.contains(&Tle)) {
            true if stated().any(|verdicts| *verdicts == [Tle]) => Timing::MustExceed,
            true => Timing::Nothing,
            false => Timing::MustFit,
        };
        let label = (verdict.iter().map(|it| either(&it.0)))
            .chain(score.iter().map(|score| format!("{} points", show_points(score.0))))
            .chain(groups.iter().map(|(name, verdicts)| format!("{} in {name}", either(verdicts))));
        let near = |score: &Amount| Rule {
            score: Some((score.0 - ROUNDING, score.0 + ROUNDING)),
            ..Rule::default()
        };
        Expectation {
            label: Vec::from_iter(label).join(", "),
            verdicts: verdict.clone().map_or(vec![Ac, Wa, Tle, Mle, Ole, Re], |it| it.0),
            rules: score.iter().map(near).collect(),
            groups,
            timing,
        }
    }

    pub fn groups(&self) -> impl Iterator<Item = &At<String>> {
        let table = if let Self::Table(table) = self { Some(table) } else { None };
        table.into_iter().flat_map(|table| table.groups.keys())
    }
}

/// By hand, since an untagged enum loses both the place and the cause of an error.
impl<'de> Deserialize<'de> for ExpectConfig {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ExpectVisitor)
    }
}

struct ExpectVisitor;

impl<'de> Visitor<'de> for ExpectVisitor {
    type Value = ExpectConfig;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a verdict such as \"WA\", a list of them, or a table such as { score = 30 }")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<ExpectConfig, E> {
        Verdicts::deserialize(StrDeserializer::new(text)).map(ExpectConfig::Verdicts)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<ExpectConfig, A::Error> {
        Verdicts::deserialize(SeqAccessDeserializer::new(items)).map(ExpectConfig::Verdicts)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<ExpectConfig, A::Error> {
        let mut table = ExpectTable::default();
        while let Some(key) = entries.next_key::<String>()? {
            match key.as_str() {
                "verdict" => table.verdict = Some(entries.next_value()?),
                "score" => table.score = Some(entries.next_value()?),
                "groups" => table.groups = entries.next_value()?,
                _ => {
                    return Err(de::Error::custom(format!(
                        "expected verdict, score or groups, not `{key}`; a key with a dot in it needs quotes, as in \"greedy.py\""
                    )));
                }
            }
        }
        if table.verdict.is_none() && table.score.is_none() && table.groups.is_empty() {
            return Err(de::Error::custom("name a verdict, a score or groups"));
        }
        Ok(ExpectConfig::Table(table))
    }
}
