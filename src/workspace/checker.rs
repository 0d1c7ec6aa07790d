//! `checker = { … }` and `interactor = { … }`.

use super::config::{CheckerConfig, CheckerKind};
use super::files::ConfiguredFiles;
use super::values::{Amount, At};
use crate::model::error::Result;
use crate::model::judging::{CheckerProgram, Comparison, Judging, Protocol, Scores, Spacing, Tolerance};
use crate::model::problem::Problem;

const DEFAULT_TOLERANCE: f64 = 1e-6;

pub fn checker(files: &ConfiguredFiles, settings: &At<CheckerConfig>) -> Result<Judging> {
    use CheckerKind::{Exact, Float, Kattis, Lines, Testlib, Tokens};
    let uses: [(&str, bool, &[CheckerKind]); 8] = [
        ("ignore_case", settings.ignore_case.is_some(), &[Tokens, Lines, Exact, Float]),
        ("tolerance", settings.tolerance.is_some(), &[Float]),
        ("absolute_tolerance", settings.absolute_tolerance.is_some(), &[Float]),
        ("relative_tolerance", settings.relative_tolerance.is_some(), &[Float]),
        ("exact_integers", settings.exact_integers.is_some(), &[Float]),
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
        Tokens | Float => Spacing::Tokens,
        Lines => Spacing::Lines,
        Exact => Spacing::Exact,
    };
    let one_sided = settings.absolute_tolerance.is_some() || settings.relative_tolerance.is_some();
    let bound = |own: &Option<Amount>| {
        own.as_ref()
            .or(settings.tolerance.as_ref())
            .map_or(if one_sided { 0.0 } else { DEFAULT_TOLERANCE }, |bound| bound.0)
    };
    let tolerance = (settings.kind == Float).then(|| Tolerance {
        absolute: bound(&settings.absolute_tolerance),
        relative: bound(&settings.relative_tolerance),
        exact_integers: settings.exact_integers.unwrap_or(true),
        reject_nan: true,
    });
    Ok(Judging::Diff(Comparison { spacing, ignore_case: settings.ignore_case.unwrap_or(false), tolerance }))
}

pub fn interactor(files: &ConfiguredFiles, settings: &At<CheckerConfig>) -> Result<CheckerProgram> {
    match checker(files, settings)? {
        Judging::Programs(mut programs) => programs.pop(),
        _ => None,
    }
    .ok_or_else(|| {
        files.config.error(settings, "an interactor needs kind = \"testlib\" or \"kattis\", and a path")
    })
}

pub fn unread_answers_warning(problem: &Problem) -> Option<String> {
    let Judging::Interactive { interactor, checker: None } = &problem.judging else { return None };
    let has_answers =
        || problem.cases.iter().any(|case| case.answer.as_ref().is_some_and(|answer| answer.size() > 0));
    (matches!(interactor.protocol, Protocol::Testlib { .. }) && has_answers()).then(|| format!(
"{} has answer files and no `checker`, so they go unread unless its interactor reads them; add checker = {{ kind = \"tokens\" }}", problem.name))
}
