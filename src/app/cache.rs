//! Measuring or clearing the cache.

use serde::Serialize;

use super::context::Context;
use super::problem_set::ProblemSet;
use crate::model::error::{Blame, Result};
use crate::text::units::Bytes;

#[derive(Serialize)]
pub struct CacheUse {
    pub folder: String,
    pub bytes: Bytes,
    pub max_bytes: Bytes,
}

pub fn measure(context: &Context, clear_first: bool) -> Result<CacheUse> {
    let set = ProblemSet::open(context)?;
    let cache = set.cache()?;
    if clear_first {
        cache.trim_to(Bytes(0)).or_judge("cannot clear the cache")?;
    }
    Ok(CacheUse {
        folder: set.state().to_string_lossy().into_owned(),
        bytes: cache.size(),
        max_bytes: cache.cap,
    })
}
