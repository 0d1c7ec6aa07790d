//! A package's `data/`: its cases, and the files that say what its groups are worth.

use serde_json::json;

use super::limits::validator_flags;
use super::tree::{Spec, Tree, plain};
use crate::judging::Test;
use crate::model::error::{Blame, Result, refuse};
use crate::model::group::{Points, Scoring};
use crate::model::judging::Judging;
use crate::model::problem::Problem;
use crate::model::verdict::Verdict;
use crate::results::document::SolutionResult;
use crate::scoring::Scorer;
use crate::text::file_name;

pub struct DataWriter<'a> {
    pub tree: &'a Tree,
    pub problem: &'a Problem,
    /// One for each case.
    pub tests: &'a [Test<'a>],
}

pub fn is_scoring(problem: &Problem) -> bool {
    problem
        .groups
        .iter()
        .any(|it| it.points != Points::Pooled || it.scoring != Scoring::Each || !it.requires.is_empty())
}

fn is_sample_name(name: &str) -> bool {
    ["sample", "samples", "example", "examples"].contains(&&*name.to_lowercase())
}

/// A package's samples earn nothing, so in a scoring problem only those that earn nothing can be its samples.
fn is_sample(problem: &Problem, group: usize) -> bool {
    is_sample_name(&problem.groups[group].name)
        && !problem.groups[group].hidden
        && (!is_scoring(problem) || Scorer::new(problem).points(group) == Some(0.0))
}

fn members(problem: &Problem, group: usize) -> Vec<usize> {
    (0..problem.cases.len()).filter(|&case| problem.cases[case].group == group).collect()
}

/// All that a group requires, directly or not, each after what it requires itself.
fn required_by(problem: &Problem, group: usize, found: &mut Vec<usize>) {
    for &other in &problem.groups[group].requires {
        if !found.contains(&other) {
            required_by(problem, other, found);
            found.push(other);
        }
    }
}

/// Whether the legacy grader accepts some group of a scoring problem, as it is written here.
pub fn earns_a_group(problem: &Problem, result: &SolutionResult) -> bool {
    let is_accepted = |group: usize| {
        let mut passed =
            members(problem, group).into_iter().map(|case| result.cases[case].verdict == Verdict::Ac);
        let is_blocked =
            result.groups.iter().any(|it| it.group == problem.groups[group].name && it.blocked_by.is_some());
        !is_blocked
            && if problem.groups[group].scoring == Scoring::Each {
                passed.any(|it| it)
            } else {
                passed.all(|it| it)
            }
    };
    is_scoring(problem)
        && Scorer::new(problem).shown_groups().filter(|&it| !is_sample(problem, it)).any(is_accepted)
}

impl DataWriter<'_> {
    /// `has_mixed_failures` says that some solution's worst failure may not be its first.
    pub fn write(&self, has_mixed_failures: bool) -> Result<()> {
        let (problem, scorer, mut order) = (self.problem, Scorer::new(self.problem), Vec::new());
        for group in scorer.shown_groups() {
            required_by(problem, group, &mut order);
            order.extend(Some(group).filter(|group| !order.contains(group)));
        }
        let (samples, secret): (Vec<_>, Vec<_>) = order.into_iter().partition(|&it| is_sample(problem, it));
        if secret.is_empty() || samples.len() > 1 {
            refuse!(
                "{} needs cases that are no samples, and at most one folder called sample or examples; rename a folder",
                problem.name
            );
        }
        let folder = |group: usize| match secret.iter().position(|it| *it == group) {
            None => "sample".into(),
            Some(_) if secret.len() == 1 && !is_scoring(problem) => "secret".into(),
            Some(at) => {
                let name = Some(&*problem.groups[group].name).filter(|it| !it.is_empty()).unwrap_or("cases");
                format!(
                    "secret/{:0width$}-{}",
                    at + 1,
                    plain(name).replace('.', "_"),
                    width = digits(secret.len())
                )
            }
        };
        let (total, is_legacy) = (scorer.points(0).unwrap_or(0.0), self.tree.spec == Spec::Legacy);
        for &group in samples.iter().chain(&secret) {
            let points = scorer.unrounded_points(group).unwrap_or(0.0);
            match () {
                () if !is_scoring(problem) => {
                    let is_named_so =
                        |case: &usize| is_sample_name(&problem.cases[*case].name) && samples.is_empty();
                    let (shown, others) =
                        members(problem, group).into_iter().partition::<Vec<_>, _>(is_named_so);
                    self.these_cases("sample", &shown, String::new())?;
                    self.these_cases(&folder(group), &others, String::new())?
                }
                () if is_legacy => self.legacy_group(&folder(group), group, points)?,
                () if samples.contains(&group) => self.cases("sample", group, String::new())?,
                () => {
                    let aggregation = ["sum", "pass-fail", "min"][problem.groups[group].scoring as usize];
                    let mut required = Vec::new();
                    required_by(problem, group, &mut required);
                    let required = json!(Vec::from_iter(required.into_iter().map(folder)));
                    let scoring = format!(
                        "max_score: {points}\nscore_aggregation: {aggregation}\nrequire_pass: {required}\n"
                    );
                    self.cases(&folder(group), group, scoring)?
                }
            }
        }
        match (is_legacy, is_scoring(problem)) {
            (true, true) => {
                self.settings(
                    "",
                    format!("on_reject: continue\nrange: 0 {total}\ngrader_flags: ignore_sample\n"),
                )?;
                self.settings("secret", "grader_flags: accept_if_any_accepted\n".into())
            }
            (true, false) if has_mixed_failures => self.settings("", "on_reject: continue\n".into()),
            (false, true) => self.settings("secret", format!("max_score: {total}\n")),
            _ => Ok(()),
        }
    }

    /// This format has no way to require a group, but to take the least of its cases and of one's own.
    fn legacy_group(&self, folder: &str, group: usize, points: f64) -> Result<()> {
        let least = format!("grader_flags: min\naccept_score: {points}\n");
        let share = points / members(self.problem, group).len() as f64;
        let own = match self.problem.groups[group].scoring {
            Scoring::Each => format!("grader_flags: accept_if_any_accepted\naccept_score: {share}\n"),
            _ => least.clone(),
        };
        let mut required = Vec::new();
        required_by(self.problem, group, &mut required);
        if required.is_empty() {
            return self.cases(folder, group, own);
        }
        self.settings(folder, least.clone())?;
        for (number, other) in (1..).zip(required) {
            self.cases(&format!("{folder}/required{number}"), other, least.clone())?;
        }
        self.cases(&format!("{folder}/own"), group, own)
    }

    fn settings(&self, folder: &str, text: String) -> Result<()> {
        let name = format!("data/{folder}/{}", self.tree.called("testdata.yaml", "test_group.yaml"));
        if text.is_empty() { Ok(()) } else { self.tree.text(&name, &text) }
    }

    fn cases(&self, folder: &str, group: usize, settings: String) -> Result<()> {
        self.these_cases(folder, &members(self.problem, group), settings)
    }

    fn these_cases(&self, folder: &str, members: &[usize], mut settings: String) -> Result<()> {
        let (problem, Some(first)) = (self.problem, members.first()) else { return Ok(()) };
        let bounds = |case: &usize| &problem.cases[*case].options.jury.group_validator_args;
        let shared =
            Some(bounds(first)).filter(|it| !it.is_empty() && members.iter().all(|case| bounds(case) == *it));
        let flags = match &problem.judging {
            Judging::Diff(how) if self.tree.spec == Spec::Current => Some(validator_flags(how)),
            _ => None,
        };
        settings.extend(shared.map(|words| match self.tree.spec {
            Spec::Legacy => format!("input_validator_flags: {}\n", json!(words.join(" "))),
            Spec::Current => format!("input_validator_args: {}\n", json!(words)),
        }));
        settings.extend(flags.map(|flags| format!("output_validator_args: {}\n", json!(flags))));
        self.settings(folder, settings)?;
        for (number, &at) in (1..).zip(members) {
            let (case, test) = (&problem.cases[at], &self.tests[at]);
            let name = format!(
                "{number:0width$}-{}",
                plain(&file_name(case.name.as_ref())),
                width = digits(members.len())
            );
            for (end, data) in [("in", test.input), ("ans", test.answer_or_empty())] {
                let content = data.open().or_judge(case.place())?;
                self.tree.add(&format!("data/{folder}/{name}.{end}"), 0o644, content)?;
            }
        }
        Ok(())
    }
}

fn digits(number: usize) -> usize {
    number.to_string().len()
}
