//! The driver for each kind of suite.

use super::cpp::CppDriver;
use super::java::JunitDriver;
use super::python::PythonDriver;
use super::traits::suite_driver::SuiteDriver;
use crate::model::unit_test::SuiteKind;

/// A command needs none.
pub fn suite_driver(kind: SuiteKind) -> Option<&'static dyn SuiteDriver> {
    Some(match kind {
        SuiteKind::Unittest => &PythonDriver(SuiteKind::Unittest),
        SuiteKind::Pytest => &PythonDriver(SuiteKind::Pytest),
        SuiteKind::Doctest => &PythonDriver(SuiteKind::Doctest),
        SuiteKind::Junit => &JunitDriver,
        SuiteKind::Gtest => &CppDriver::Gtest,
        SuiteKind::Catch2 => &CppDriver::Catch2,
        SuiteKind::Command => return None,
    })
}
