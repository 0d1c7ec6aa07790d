//! Why there is no program.

use crate::toolchain::plan::Unplanned;

#[derive(Clone, Debug)]
pub enum Failure {
    /// The source's fault, with the compiler's message.
    Compile(String),
    MissingToolchain(String),
    /// It cannot be run here, which says nothing of whether it is right.
    Unsupported(String),
    Judge(String),
}

impl From<Unplanned> for Failure {
    fn from(why: Unplanned) -> Self {
        match why {
            Unplanned::Broken(why) => Self::Compile(why),
            Unplanned::Missing(why) => Self::MissingToolchain(why),
            Unplanned::Ambiguous(why) => Self::Unsupported(why),
        }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (Self::Compile(why) | Self::Unsupported(why) | Self::MissingToolchain(why) | Self::Judge(why)) =
            self;
        f.write_str(why)
    }
}
