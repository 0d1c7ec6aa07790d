//! What a package cannot hold.

use super::tree::Spec;
use crate::model::case::{Case, Checks};
use crate::model::group::Scoring;
use crate::model::judging::{Comparison, Judging, Spacing};
use crate::model::problem::Problem;
use crate::model::source::SourceKind;

fn is_plain(case: &Case) -> bool {
    let text = |checks: &Checks| serde_json::to_string(checks).ok();
    let options = &case.options;
    options.solution_args.is_empty()
        && options.files.is_empty()
        && options.folders.is_empty()
        && options.checks().and_then(text) == text(&Checks::default())
}

/// Each such thing that the problem has, by the name that its author knows it by.
pub fn beyond_a_package(problem: &Problem, spec: Spec) -> Vec<String> {
    let (streams, rules, how) = (&problem.streams, &problem.submissions, problem.judging.comparison());
    let is_program = !matches!(problem.judging, Judging::Calls(_) | Judging::Suite(_));
    let mut required = problem.groups.iter().flat_map(|group| &group.requires);
    let is_compared_after = matches!(&problem.judging, Judging::Interactive { checker: Some(it), .. } if matches!(**it, Judging::Diff(_)));
    let keys = [
        ("calls", matches!(problem.judging, Judging::Calls(_))),
        ("unit tests", problem.judging.suite().is_some()),
        ("`rules`", !problem.rules.is_empty()),
        ("`objective`", problem.objective.is_some()),
        ("`input_file` and `output_file`", streams.are_files()),
        ("`ignore_prompts`", streams.ignore_prompts.is_some()),
        (
            "`env` and `masks`",
            serde_json::to_value(&streams.setting).ok()
                != serde_json::to_value(Checks::default().setting).ok(),
        ),
        ("`provide`", !rules.provided.is_empty()),
        ("`build` and `run`", rules.commands.words().next().is_some()),
        ("`commands`", problem.solutions.iter().any(|it| matches!(it.source.kind, SourceKind::Command(_)))),
        ("`database`", problem.data.database.is_some()),
        ("`bonus`", problem.groups.iter().any(|group| group.bonus)),
        ("a case's `weight`", problem.cases.iter().any(|case| case.options.weight.is_some())),
        ("the `lines` checker", how.spacing == Spacing::Lines),
        ("the `numbers` and `contains` checkers", how.search.is_some()),
        ("the `json` checker", how.is_json),
        ("`any_order`", how.any_order),
        ("`extract`", how.extract.is_some()),
        ("a built-in checker after an interactor", is_compared_after),
        (
            "a required group without scoring = \"all\" (only --spec legacy can)",
            spec == Spec::Current && required.any(|&group| problem.groups[group].scoring != Scoring::All),
        ),
    ];
    let case = problem.cases.iter().find(|case| is_program && !is_plain(case));
    let case = case.map(|case| format!("a case with more than an input and an answer ({})", case.place()));
    keys.into_iter().filter(|key| key.1).map(|key| key.0.into()).chain(case).collect()
}

/// The default validator's arguments for a comparison that a package can hold.
pub fn validator_flags(how: &Comparison) -> Vec<String> {
    let switches =
        [("case_sensitive", !how.ignore_case), ("space_change_sensitive", how.spacing == Spacing::Exact)];
    let bounds = how.tolerance.iter().flat_map(|it| {
        [("float_absolute_tolerance", it.absolute), ("float_relative_tolerance", it.relative)]
    });
    let bounds = bounds.flat_map(|(flag, bound)| [flag.into(), format!("{bound:e}")]);
    switches.into_iter().filter(|it| it.1).map(|it| it.0.into()).chain(bounds).collect()
}
