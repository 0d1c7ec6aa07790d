//! `judge shrink`: cutting down an input that fails.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::app::context::Context;
use crate::app::problem_set::{ProblemSet, require_inputs};
use crate::engine::TestData;
use crate::model::error::{Blame, Result, refuse};
use crate::model::judging::Judging;
use crate::results::stress::Shrunk;
use crate::stress::shrink_file;
use crate::text::real;
use crate::text::units::Bytes;

const LARGEST: Bytes = Bytes::mib(256);

pub struct Request {
    pub file: PathBuf,
    pub problem: Option<String>,
    pub solution: PathBuf,
    pub time: Duration,
}

pub fn shrink(context: &Context, request: &Request, out: Option<&Path>) -> Result<(Shrunk, Vec<u8>)> {
    let (file, set) = (&request.file, ProblemSet::open(context)?);
    if file.metadata().or_bad_file(file)?.len() > LARGEST.0 {
        refuse!("{}: the limit is {LARGEST}; cut it down by hand first", file.display());
    } else if out.is_some_and(|out| real(out) == real(file)) {
        refuse!("--out would replace {}; give it another name", file.display());
    }
    let mut problem = set.problems(&[set.choose(request.problem.as_ref())?])?.remove(0);
    require_inputs(&problem)?;
    if matches!(problem.judging, Judging::Calls(_)) {
        refuse!("the cases of {} are calls, and no files; use `judge stress`", problem.name);
    }
    let solution = set.solution(&problem, &request.solution)?;
    let engine = set.engine(std::slice::from_ref(&problem), std::slice::from_ref(&request.solution))?;
    set.settle_time_limit(&engine, &mut problem)?;
    let (shrunk, input) = shrink_file(&TestData::new(&engine, &problem), &solution, file, request.time)?;
    if let Some(out) = out.filter(|_| shrunk.found) {
        crate::store::atomic::write(out, &input)?;
    }
    Ok((shrunk, input))
}
