//! Why there is no program.

use crate::model::error::Error;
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

impl Failure {
    /// For a program without which a command cannot go on.
    pub fn into_error(self, name: impl std::fmt::Display) -> Error {
        match self {
            Self::Compile(message) => Error::Usage(format!("{name} does not compile:\n{message}")),
            Self::Unsupported(why) => Error::Usage(format!("{name}: {why}")),
            Self::MissingToolchain(why) | Self::Judge(why) => Error::Judge(format!("{name}: {why}")),
        }
    }
}
