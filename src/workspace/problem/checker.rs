//! `checker = { … }` and `interactor = { … }`.

use super::files::ConfiguredFiles;
use crate::model::error::Result;
use crate::model::judging::{
    CheckerKind, CheckerProgram, Comparison, Extract, Judging, Protocol, Scores, Search, Spacing, Tolerance,
};
use crate::model::problem::Problem;
use crate::workspace::config::schema::{CheckerConfig, ProblemConfig};
use crate::workspace::config::values::{Amount, At};

const DEFAULT_TOLERANCE: f64 = 1e-6;
/// Enough for binary rounding, and too little to hide a cent.
const DEFAULT_NUMBERS_TOLERANCE: f64 = 1e-12;

fn checker(files: &ConfiguredFiles, settings: &At<CheckerConfig>) -> Result<Judging> {
    use CheckerKind::{Contains, Exact, Float, Json, Kattis, Lines, Numbers, Testlib, Tokens};
    let uses: [(&str, bool, &[CheckerKind]); 10] = [
        ("any_order", settings.any_order.is_some(), &[Tokens, Lines, Exact, Float, Numbers]),
        ("extract", settings.extract.is_some(), &[Tokens, Lines, Exact, Float, Numbers, Contains]),
        ("ignore_case", settings.ignore_case.is_some(), &[Tokens, Lines, Exact, Float, Numbers, Contains]),
        ("tolerance", settings.tolerance.is_some(), &[Float, Numbers, Json]),
        ("absolute_tolerance", settings.absolute_tolerance.is_some(), &[Float, Numbers, Json]),
        ("relative_tolerance", settings.relative_tolerance.is_some(), &[Float, Numbers, Json]),
        ("exact_integers", settings.exact_integers.is_some(), &[Float, Numbers, Json]),
        ("path", settings.path.is_some(), &[Testlib, Kattis]),
        ("args", settings.args.is_some(), &[Kattis]),
        ("full_points", settings.full_points.is_some(), &[Testlib]),
    ];
    if let Some((key, _, kinds)) =
        uses.iter().find(|(_, is_set, kinds)| *is_set && !kinds.contains(&settings.kind))
    {
        let kinds: Vec<_> = kinds.iter().map(|kind| format!("\"{kind:?}\"").to_lowercase()).collect();
        return Err(files.config.error(settings, format!("`{key}` needs kind = {}", kinds.join(" or "))));
    }
    let program = |protocol| {
        let path = settings
            .path
            .as_ref()
            .ok_or_else(|| files.config.error(settings, "add path = \"…\", the program's source"))?;
        let args = settings.args.clone().map(|args| args.0).unwrap_or_default();
        Ok(Judging::Programs(vec![CheckerProgram { protocol, source: files.program(path)?, args }]))
    };
    let spacing = match settings.kind {
        Testlib => {
            return program(Protocol::Testlib {
                full_points: settings.full_points.as_ref().map_or(1.0, |points| points.0),
            });
        }
        Kattis => return program(Protocol::Kattis { scores: Scores::Optional }),
        Tokens | Float | Numbers | Contains | Json => Spacing::Tokens,
        Lines => Spacing::Lines,
        Exact => Spacing::Exact,
    };
    let one_sided = settings.absolute_tolerance.is_some() || settings.relative_tolerance.is_some();
    let default = if settings.kind == Numbers { DEFAULT_NUMBERS_TOLERANCE } else { DEFAULT_TOLERANCE };
    let bound = |own: &Option<Amount>| {
        own.as_ref()
            .or(settings.tolerance.as_ref())
            .map_or(if one_sided { 0.0 } else { default }, |bound| bound.0)
    };
    let tolerance = (matches!(settings.kind, Float | Numbers) || one_sided || settings.tolerance.is_some())
        .then(|| Tolerance {
            absolute: bound(&settings.absolute_tolerance),
            relative: bound(&settings.relative_tolerance),
            exact_integers: settings.exact_integers.unwrap_or(true),
            reject_nan: true,
        });
    let search = match settings.kind {
        Numbers => Some(Search::Numbers),
        Contains => Some(Search::Lines),
        _ => None,
    };
    let ignore_case = settings.ignore_case.unwrap_or(false);
    let extract = settings
        .extract
        .as_ref()
        .map(|pattern| {
            Extract::new(pattern, ignore_case).map_err(|cause| {
                files.config.error(pattern, format!("`extract` is not a regular expression: {cause}"))
            })
        })
        .transpose()?;
    let any_order = settings.any_order.unwrap_or(false);
    let is_json = settings.kind == Json;
    Ok(Judging::Diff(Comparison { is_json, any_order, spacing, ignore_case, tolerance, search, extract }))
}

/// `None` where the problem has neither key.
pub fn judging(files: &ConfiguredFiles, settings: &ProblemConfig) -> Result<Option<Judging>> {
    let own = settings.checker.as_ref().map(|settings| checker(files, settings)).transpose()?;
    let Some(settings) = &settings.interactor else { return Ok(own) };
    let interactor = checker(files, settings)?.programs().pop().cloned().ok_or_else(|| {
        files.config.error(settings, "an interactor needs kind = \"testlib\" or \"kattis\", and a path")
    })?;
    let writes_a_file = matches!(interactor.protocol, Protocol::Testlib { .. });
    if !writes_a_file && matches!(own, Some(Judging::Programs(_))) {
        return Err(files.config.error(settings, "a kattis interactor is its own checker; remove `checker`"));
    }
    Ok(Some(Judging::Interactive { interactor, checker: own.filter(|_| writes_a_file).map(Box::new) }))
}

pub fn unread_answers_warning(problem: &Problem) -> Option<String> {
    let Judging::Interactive { interactor, checker: None } = &problem.judging else { return None };
    let has_answers =
        || problem.cases.iter().any(|case| case.answer.as_ref().is_some_and(|answer| answer.size() > 0));
    (matches!(interactor.protocol, Protocol::Testlib { .. }) && has_answers()).then(|| format!(
"{} has answer files and no `checker`, so they go unread unless its interactor reads them; add checker = {{ kind = \"tokens\" }}", problem.name))
}
