//! A folder of packages. Each is handled by itself, so that a broken one does not stop the others.

use super::context::Context;
use crate::model::error::{Error, Result, refuse};
use crate::package;
use crate::results::contest::BrokenProblem;
use crate::results::document::Document;
use crate::text::suggestion;

/// The problems to work on, where `--package` names a contest.
pub fn problems(context: &Context, wanted: &[String]) -> Result<Option<Vec<String>>> {
    let members = context.settings.package.as_deref().map(package::members).unwrap_or_default();
    let names = Vec::from_iter(members.into_iter().map(|(name, _)| name));
    let wanted = Vec::from_iter(wanted.iter().map(|name| name.trim_end_matches('/').to_owned()));
    match wanted.iter().find(|name| !names.contains(name)) {
        _ if names.is_empty() => Ok(None),
        Some(name) => {
            refuse!(
                "there is no problem `{name}` in this contest{}",
                suggestion(name, names.iter().map(String::as_str))
            )
        }
        None => Ok(Some(if wanted.is_empty() { names } else { wanted })),
    }
}

pub fn run(names: &[String], run_one: impl Fn(&String) -> Result<Document>) -> Result<Document> {
    let (mut whole, mut broken) = (None::<Document>, Vec::new());
    for name in names {
        match (run_one(name), &mut whole) {
            (Ok(one), None) => whole = Some(one),
            (Ok(one), Some(whole)) => whole.append(one),
            (Err(Error::Interrupted), Some(whole)) => whole.interrupted = true,
            (Err(Error::Interrupted), None) => return Err(Error::Interrupted),
            (Err(error), _) => broken.push(BrokenProblem::new(name, &error)),
        }
        if whole.as_ref().is_some_and(|whole| whole.interrupted) {
            break;
        }
    }
    let nothing = || Document { schema: crate::results::document::SCHEMA, ..Document::default() };
    Ok(Document { contest: Some(broken), ..whole.unwrap_or_else(nothing) })
}
