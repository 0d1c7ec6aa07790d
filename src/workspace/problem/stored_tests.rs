//! The list of a suite's tests, stored for a workspace that has no reference to list them with.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::model::source::{Purpose, SourceFile};
use crate::model::suite::TestList;
use crate::text::read_text;

/// In the suite's folder.
pub const STORED_TESTS: &str = "tests.json";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct StoredTests {
    schema: u64,
    /// The names that the tests expect a solution's files to have.
    pub solution_files: Vec<String>,
    /// What the tests take from each of those files.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub solution_names: BTreeMap<String, BTreeSet<String>>,
    #[serde(flatten)]
    pub list: TestList,
}

/// What students may have of a suite.
pub struct VisibleSuite {
    /// Each is named from above the suite's folder, whose own name must be kept.
    pub files: Vec<SourceFile>,
    /// The text of [`STORED_TESTS`].
    pub stored_tests: String,
}

/// For a problem with its cases. A file that holds any hidden test is left out, with all its tests.
pub fn visible_suite(problem: &Problem) -> Option<VisibleSuite> {
    let (suite, Purpose::Suite(target)) = (problem.judging.suite()?, &problem.submissions.purpose) else {
        return None;
    };
    let whole = suite.list.as_ref()?;
    let tests = whole.tests.iter().filter(|test| !whole.withheld.contains(&test.file)).cloned().collect();
    let list = TestList { tests, ..TestList::default() };
    let visible = BTreeSet::from_iter(list.tests.iter().filter_map(|test| suite.path_of(&test.file)));
    let texts = Vec::from_iter(visible.into_iter().filter_map(|path| read_text(path).ok()));
    let mut solution_names = target.defines.clone();
    solution_names
        .values_mut()
        .for_each(|names| names.retain(|name| texts.iter().any(|text| text.contains(name))));
    let stored =
        StoredTests { schema: VERSION, solution_files: target.expected.clone(), solution_names, list };
    let stored_tests = serde_json::to_string_pretty(&stored).ok()? + "\n";
    Some(VisibleSuite { files: suite.files_without(whole.withheld.iter()), stored_tests })
}

pub fn read(path: &Path, files: &[SourceFile]) -> Result<StoredTests> {
    let value: serde_json::Value =
        serde_json::from_str(&read_text(path).or_bad_file(path)?).or_bad_file(path)?;
    if let Some(version) = value["schema"].as_u64().filter(|version| *version != VERSION) {
        refuse!(
            "{} has schema {version}, and this judge reads schema {VERSION}; upgrade the judge",
            path.display()
        );
    }
    let stored: StoredTests = serde_json::from_value(value).or_bad_file(path)?;
    if let Some(test) = stored.list.tests.iter().find(|test| !files.iter().any(|file| file.name == test.file))
    {
        refuse!("{} lists tests of {}, which is missing; put that file back", path.display(), test.file);
    }
    Ok(stored)
}
