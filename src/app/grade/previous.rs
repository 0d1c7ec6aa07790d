//! `--previous`: earlier work, which is read as a class is and never run.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::class::{self, Policy, Request};
use crate::engine::result_of;
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::results::similar::EarlierWork;
use crate::text::file_name;

/// The programs for these problems, and a warning for each path that holds none.
pub fn read(
    current: &Request,
    paths: &[PathBuf],
    problems: &[Problem],
) -> Result<(Vec<EarlierWork>, Vec<String>)> {
    let (mut work, mut warnings, policy) = (Vec::new(), Vec::new(), Policy::default());
    let graded = current.submissions.canonicalize().or_bad_file(current.submissions)?;
    let mut seen = HashSet::new();
    for path in paths {
        let whole = path.canonicalize().or_bad_file(path)?;
        if !seen.insert(whole.clone()) {
            continue;
        }
        if whole.starts_with(&graded) || graded.starts_with(&whole) {
            refuse!("{}: earlier work must lie apart from the submissions; move one of them", path.display());
        }
        let (mut problems, before) = (problems.to_vec(), work.len());
        let request = Request { submissions: path, student: None, policy: &policy, ..*current };
        let (_, _unpacked) = class::find_students(&request, &mut problems)?;
        for problem in &problems {
            let results = problem.solutions.iter().map(|solution| result_of(problem, solution));
            work.extend(results.filter(|result| !result.sources.is_empty()).map(|result| EarlierWork {
                problem: result.problem,
                from: file_name(&whole),
                student: result.student.unwrap_or_default(),
                sources: result.sources,
            }));
        }
        if work.len() == before {
            warnings.push(format!(
                "the earlier work in {} holds no program for these problems",
                file_name(&whole)
            ));
        }
    }
    Ok((work, warnings))
}
