//! The driver for each kind of suite, and the plan of a solution that it tests.

use super::java::JunitDriver;
use super::plan::{BuildFile, BuildPlan, OUTPUT, Unplanned};
use super::planning::filled;
use super::python::PythonDriver;
use super::suite_driver::SuiteDriver;
use crate::model::language::LanguageSettings;
use crate::model::unit_test::{SuiteKind, SuiteTarget};

/// A command needs none.
pub fn suite_driver(kind: SuiteKind) -> Option<&'static dyn SuiteDriver> {
    match kind {
        SuiteKind::Unittest | SuiteKind::Pytest => Some(&PythonDriver),
        SuiteKind::Junit => Some(&JunitDriver),
        SuiteKind::Command => None,
    }
}

pub fn plan_for_suite(
    settings: &LanguageSettings,
    files: Vec<BuildFile>,
    target: &SuiteTarget,
) -> Result<BuildPlan, Unplanned> {
    let driver = suite_driver(target.kind).ok_or(Unplanned::Ambiguous("the suite has no driver".into()))?;
    let mut plan = driver.plan(settings, files, target)?;
    plan.compile = filled(&plan, &plan.compile, "", OUTPUT);
    plan.run = filled(&plan, &plan.run, "{dir}/", "{dir}");
    Ok(plan)
}
