//! `env` and `masks`, which a problem, a case and a step may each have.

use std::collections::BTreeMap;
use std::ops::Range;

use super::values::{At, List, Text};
use crate::model::pattern::Pattern;
use crate::model::setting::{Mask, Setting};

pub type WrittenEnv = BTreeMap<At<String>, At<Text>>;
pub type WrittenMasks = Vec<At<List>>;

/// The kernel refuses a longer one.
const LONGEST_VARIABLE: usize = 100_000;

/// The error has the place of the mistake.
pub fn read(
    env: Option<&WrittenEnv>,
    masks: Option<&WrittenMasks>,
) -> Result<Setting, (Range<usize>, String)> {
    let mut setting = Setting::default();
    for (name, value) in env.into_iter().flatten() {
        if name.is_empty() || name.contains(['=', '\0']) {
            return Err((
                name.span(),
                "a variable's name has no `=`; write env = { NAME = \"value\" }".into(),
            ));
        } else if value.0.contains('\0') || value.0.len() > LONGEST_VARIABLE {
            return Err((value.span(), format!("a variable may have {LONGEST_VARIABLE} bytes, and no NUL")));
        }
        setting.env.insert(name.to_string(), value.0.clone());
    }
    for pair in masks.into_iter().flatten() {
        setting.masks.push(mask(&pair.0).map_err(|why| (pair.span(), why))?);
    }
    Ok(setting)
}

fn mask(pair: &[String]) -> Result<Mask, String> {
    let [text, given] = pair else {
        return Err(r#"each mask is a pattern and its replacement, as in masks = [['\d+ms', "TIME"]]"#.into());
    };
    let pattern = Pattern::read(text)?;
    if pattern.is_found_everywhere() {
        return Err(format!(
            "`{text}` matches even where there is nothing; make it more exact, with + for *"
        ));
    }
    // The library would take `$HOME` for a group, and replace it with nothing.
    let (mut replacement, mut rest) = (String::new(), given.as_str());
    while let Some((before, after)) = rest.split_once('$') {
        let braced = after.strip_prefix('{').and_then(|inner| inner.split_once('}'));
        let (digits, later) =
            braced.unwrap_or(after.split_at(after.bytes().take_while(u8::is_ascii_digit).count()));
        let (written, later) = match digits.parse::<usize>() {
            Ok(group) if group > pattern.groups() => {
                return Err(format!("the pattern has no group {group}; for a dollar sign, write $$"));
            }
            Ok(group) => (format!("${{{group}}}"), later),
            Err(_) => ("$$".into(), after.strip_prefix('$').unwrap_or(after)),
        };
        replacement.extend([before, &written]);
        rest = later;
    }
    Ok(Mask { pattern, replacement: replacement + rest })
}
