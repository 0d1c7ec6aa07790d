//! The arguments of the default output validator.

use crate::model::judging::{Comparison, Spacing, Tolerance};

/// Before 2025-09, the last of repeated tolerances wins; since then, repeating is an error.
pub fn comparison(arguments: &[String], refuse_repeats: bool) -> Result<Comparison, String> {
    let mut how = Comparison { ignore_case: true, ..Comparison::default() };
    let (mut absolute, mut relative, mut arguments) = (None, None, arguments.iter());
    while let Some(flag) = arguments.next() {
        let bounds = match flag.as_str() {
            "case_sensitive" => {
                how.ignore_case = false;
                continue;
            }
            "space_change_sensitive" => {
                how.spacing = Spacing::Exact;
                continue;
            }
            "float_absolute_tolerance" => vec![&mut absolute],
            "float_relative_tolerance" => vec![&mut relative],
            "float_tolerance" => vec![&mut absolute, &mut relative],
            _ => return Err(format!("the default validator has no flag `{flag}`")),
        };
        let value = arguments
            .next()
            .and_then(|text| text.parse::<f64>().ok())
            .filter(|value| value.is_finite() && *value >= 0.0);
        let value = value.ok_or_else(|| format!("`{flag}` needs a number that is not negative"))?;
        for bound in bounds {
            if bound.replace(value).is_some() && refuse_repeats {
                return Err(format!("`{flag}` sets a tolerance that is already set"));
            }
        }
    }
    if absolute.is_some() || relative.is_some() {
        let (absolute, relative) = (absolute.unwrap_or(0.0), relative.unwrap_or(0.0));
        how.tolerance = Some(Tolerance { absolute, relative, exact_integers: false, reject_nan: false });
    }
    Ok(how)
}
