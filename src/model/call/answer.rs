//! What a case may add to its call, and the answer to it.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use serde::Serialize;

use super::{Ending, Sequence, Value};
use crate::model::case::Pattern;

const ANY_VALUE: &str = "any value";

#[derive(Debug, Default, PartialEq)]
pub struct CallAnswer {
    /// With none, it may return anything.
    pub ending: Option<Ending>,
    pub arguments_after: Option<Value>,
    pub stdout: Option<String>,
}

impl CallAnswer {
    pub fn is_nothing_visible(&self) -> bool {
        *self == Self { ending: Some(Ending::Returns(Value::None)), ..Self::default() }
    }

    /// As the keys of a case in a `cases.toml`.
    pub fn keys(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let ending = self.ending.as_ref().map(|ending| match ending {
            Ending::Returns(value) => ("returns", value.to_string()),
            Ending::Raises(names) => ("raises", names.first().cloned().unwrap_or_default()),
        });
        let arguments = self.arguments_after.as_ref().map(|value| ("arguments_after", value.to_string()));
        [ending, arguments, self.stdout.clone().map(|text| ("stdout", text))].into_iter().flatten()
    }
}

impl FromStr for CallAnswer {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut expected = Self::default();
        let mut lines = text.lines();
        expected.ending = Some(lines.next().unwrap_or_default())
            .filter(|line| *line != ANY_VALUE)
            .map(str::parse)
            .transpose()?;
        for line in lines {
            let (key, value) = line.split_once(" = ").unwrap_or((line, "None"));
            match (key, value.parse()?) {
                ("arguments_after", list @ Value::Items(Sequence::List, _)) => {
                    expected.arguments_after = Some(list)
                }
                ("stdout", Value::Str(text)) => expected.stdout = Some(text),
                _ => return Err("expected nothing more after the value".into()),
            }
        }
        Ok(expected)
    }
}

impl Display for CallAnswer {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.ending.as_ref().map_or(&ANY_VALUE as &dyn Display, |ending| ending).fmt(f)?;
        self.arguments_after.iter().try_for_each(|value| write!(f, "\narguments_after = {value}"))?;
        self.stdout.iter().try_for_each(|text| write!(f, "\nstdout = {}", Value::Str(text.clone())))
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct CallOptions {
    /// Python statements. With them, the case's input is any Python expression.
    pub setup: Option<String>,
    pub stdin: Option<String>,
    pub seed: Option<u32>,
    /// Each must be found in what the call prints.
    pub patterns: Vec<Pattern>,
}

/// What not every language can do.
#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    Setup,
    Seed,
    Keywords,
    Stdin,
    ArgumentsAfter,
}

impl Feature {
    pub fn name(self) -> &'static str {
        match self {
            Self::Setup => "`setup`",
            Self::Seed => "`seed`",
            Self::Keywords => "keyword arguments without a `signature`",
            Self::Stdin => "`stdin`",
            Self::ArgumentsAfter => "`arguments_after`",
        }
    }
}
