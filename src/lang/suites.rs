//! The driver for each kind of suite.

use super::java::JunitDriver;
use super::python::PythonDriver;
use super::traits::suite_driver::SuiteDriver;
use crate::model::unit_test::SuiteKind;

/// A command needs none.
pub fn suite_driver(kind: SuiteKind) -> Option<&'static dyn SuiteDriver> {
    match kind {
        SuiteKind::Unittest | SuiteKind::Pytest => Some(&PythonDriver),
        SuiteKind::Junit => Some(&JunitDriver),
        SuiteKind::Command => None,
    }
}
