//! A ruling on what a run did, with what is shown of it.

use crate::checker::as_added_lines;
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;

pub struct Judgment {
    pub ruling: Ruling,
    pub detail: Detail,
}

impl From<Ruling> for Judgment {
    fn from(ruling: Ruling) -> Self {
        Self { ruling, detail: Detail::default() }
    }
}

impl Judgment {
    pub fn wrong(message: impl Into<String>) -> Self {
        Ruling::new(Verdict::Wa, message).into()
    }

    pub fn showing(mut self, output: &[u8]) -> Self {
        self.detail.diff = as_added_lines(output, 400, 6);
        self
    }
}
