//! The modules that a failed solution could not import.

use super::document::SolutionResult;

/// The module that Python or Node says it could not find, unless it is one that was to be handed in.
pub fn missing_module(said: &str) -> Option<&str> {
    let rest =
        ["No module named '", "Cannot find module '"].iter().find_map(|words| said.split_once(words))?.1;
    let (name, after) = rest.split_once('\'')?;
    let is_plain = name.len() < 60 && name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    (is_plain && !after.starts_with("; hand in")).then_some(name)
}

pub fn module_lacked_by(result: &SolutionResult) -> Option<&str> {
    result.cases.iter().filter(|case| case.verdict.is_failure()).find_map(|case| {
        let details = case.detail.iter().flat_map(|detail| [&detail.stderr, &detail.failure]);
        details.chain([&case.message]).find_map(|said| missing_module(said))
    })
}
