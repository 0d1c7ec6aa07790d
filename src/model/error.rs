//! Why a command stops early. Each kind has its own exit code.

use std::fmt::{self, Display};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub enum Error {
    /// Bad usage, configuration or test data.
    Usage(String),
    /// The judge itself failed.
    Judge(String),
    Interrupted,
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(message) | Self::Judge(message) => f.write_str(message),
            Self::Interrupted => f.write_str("interrupted"),
        }
    }
}

impl std::error::Error for Error {}

impl Error {
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Usage(_) => 2,
            Self::Judge(_) => 3,
            Self::Interrupted => 130,
        }
    }
}

/// Says whose fault a failure is, and what was being done.
pub trait Blame<T> {
    fn or_judge(self, doing: impl Display) -> Result<T>;
    /// Blames a file that the user supplied.
    fn or_bad_file(self, path: &Path) -> Result<T>;
    fn or_cannot_write(self, path: &Path) -> Result<T>;
    /// Blames the user, where the cause says it all.
    fn or_refuse(self) -> Result<T>;
}

impl<T, E: Display> Blame<T> for Result<T, E> {
    fn or_judge(self, doing: impl Display) -> Result<T> {
        self.map_err(|cause| Error::Judge(format!("{doing}: {cause}")))
    }

    fn or_bad_file(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Usage(format!("{}: {cause}", path.display())))
    }

    fn or_refuse(self) -> Result<T> {
        self.map_err(|cause| Error::Usage(cause.to_string()))
    }

    fn or_cannot_write(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Judge(format!("cannot write {}: {cause}", path.display())))
    }
}

/// Returns an [`Error::Usage`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::model::error::Error::Usage(format!($($message)*)))
    };
}
pub(crate) use refuse;

/// A panic ends the process, so no lock is ever found poisoned.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
