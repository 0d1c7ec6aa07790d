//! Common mistakes: students who fail the same cases in the same way, or break the same rule.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::model::verdict::Verdict;
use crate::results::document::{CaseResult, Document, SolutionResult};
use crate::text::{count, excerpt, one_line};

#[derive(Serialize)]
pub struct Mistake<'a> {
    pub problem: &'a str,
    /// Indices into the document's results; at least two.
    pub results: Vec<usize>,
    /// The cases that all of them fail; none for a compile error or a rule.
    pub cases: Vec<&'a str>,
    pub smallest_case: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<&'a str>,
    /// The result with the shortest source, which is the easiest to show.
    pub example: usize,
    pub summary: String,
}

/// What the members of a group have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likeness<'a> {
    Build(String),
    Cases(Vec<(&'a str, Verdict, Vec<&'a str>)>),
    Rule(&'a str),
}

/// The mistakes that several students made, the most frequent first.
pub fn common_mistakes(document: &Document) -> Vec<Mistake<'_>> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (index, result) in document.results.iter().enumerate().filter(|(_, result)| result.student.is_some())
    {
        let rules = BTreeSet::from_iter(result.deductions.iter().map(|taken| Likeness::Rule(&taken.rule)));
        for likeness in likeness(result).into_iter().chain(rules) {
            groups.entry((result.problem.as_str(), likeness)).or_default().push(index);
        }
    }
    let shared = groups.into_iter().filter(|(_, results)| results.len() > 1);
    let mut mistakes =
        Vec::from_iter(shared.map(|((_, likeness), results)| describe(document, &likeness, results)));
    mistakes.sort_by_key(|mistake| (Reverse(mistake.results.len()), mistake.results[0]));
    mistakes
}

fn failures(result: &SolutionResult) -> impl Iterator<Item = &CaseResult> {
    result.cases.iter().filter(|case| case.verdict.is_failure())
}

fn likeness(result: &SolutionResult) -> Option<Likeness<'_>> {
    match result.verdict {
        Verdict::Ac | Verdict::Je | Verdict::Skip => None,
        Verdict::Ce => Some(Likeness::Build(compile_cause(&result.message))),
        _ => Some(Likeness::Cases(
            failures(result).map(|case| (&*case.case, case.verdict, symptoms(case))).collect(),
        )),
    }
}

/// How a case failed, less what differs between two who made one mistake: spacing, files, lines, limits.
fn symptoms(case: &CaseResult) -> Vec<&str> {
    let (message, detail) = (first_line(&case.message), case.detail.as_deref());
    let shown = detail.iter().flat_map(|detail| [&detail.diff, &detail.returned]);
    match case.verdict {
        Verdict::Wa => [message].into_iter().chain(shown.flat_map(|text| text.split_whitespace())).collect(),
        Verdict::Re => [message].into_iter().chain(exception(case)).collect(),
        _ => Vec::new(),
    }
}

/// The class that a runtime named on standard error.
fn exception(case: &CaseResult) -> Option<&str> {
    static NAME: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?m)^(?:\S.*?)??\b(\w+(?:Error|Exception)|std::\w+)\b").ok());
    Some(NAME.as_ref()?.captures(&case.detail.as_ref()?.stderr)?.get(1)?.as_str())
}

/// A compiler's first error, without its place and the author's own names.
fn compile_cause(message: &str) -> String {
    static PATTERNS: LazyLock<Option<[Regex; 3]>> = LazyLock::new(|| {
        let error = r"(?:\berror(?:\[\w+\]| \w+)?: |\b\w+Error: |undefined reference).*";
        let tail = r" before .*|[;.] [Dd]id you mean.*| \(.*\blines? \d+\)| on line \d+";
        Some([Regex::new(error).ok()?, Regex::new(tail).ok()?, Regex::new(r"['‘`]\w+['’`]").ok()?])
    });
    let cause = PATTERNS.as_ref().and_then(|[error, tail, name]| {
        Some(name.replace_all(&tail.replace(error.find(message)?.as_str(), ""), "'…'").into_owned())
    });
    cause.unwrap_or_else(|| message.trim().into())
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// The document holds only the start of a long input, so of those the first counts as the smallest.
fn size(case: &CaseResult) -> usize {
    case.detail.as_ref().map_or(usize::MAX, |detail| {
        [&detail.input, &detail.arguments, &detail.call, &detail.transcript].map(String::len).iter().sum()
    })
}

fn describe<'a>(document: &'a Document, likeness: &Likeness<'a>, results: Vec<usize>) -> Mistake<'a> {
    let length =
        |&index: &usize| document.results[index].sources.iter().map(|file| file.text.len()).sum::<usize>();
    let example = results.iter().copied().min_by_key(length).unwrap_or_default();
    let result = &document.results[example];
    let rule = if let Likeness::Rule(rule) = likeness { Some(*rule) } else { None };
    let failed = || failures(result).filter(|_| rule.is_none());
    let cases = Vec::from_iter(failed().map(|case| case.case.as_str()));
    let smallest = failed().min_by_key(|case| size(case));
    let summary = match (likeness, smallest) {
        (Likeness::Build(cause), _) => format!("does not compile: {}", first_line(cause)),
        (Likeness::Rule(rule), _) => format!("breaks the rule `{rule}`"),
        (_, Some(case)) => format!(
            "fails {} of {}; {} on {}: {}{}",
            cases.len(),
            count(result.cases.len(), "case"),
            case.verdict,
            case.case,
            first_line(&case.message),
            exception(case)
                .filter(|_| case.verdict == Verdict::Re)
                .map_or(String::new(), |name| format!(" ({name})"))
        ),
        (_, None) => result.verdict.meaning().into(),
    };
    let (smallest_case, summary) =
        (smallest.map(|case| &*case.case), one_line(&excerpt(summary.as_bytes(), 300, 1)));
    Mistake { problem: &result.problem, results, cases, smallest_case, rule, example, summary }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compile_error_keeps_only_its_cause() {
        for (message, cause) in [
            ("a.c: In function 'main':\na.c:3:9: error: expected ';' before 'return'", "error: expected ';'"),
            ("b.c:7:1: error: ‘total’ undeclared; did you mean ‘t’?", "error: '…' undeclared"),
            ("  File \"x.py\", line 2\n    if x\nSyntaxError: expected ':'", "SyntaxError: expected ':'"),
            ("no main class\n", "no main class"),
        ] {
            assert_eq!(compile_cause(message), cause);
        }
    }
}
