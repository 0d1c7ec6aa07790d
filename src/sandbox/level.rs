//! The ways in which programs can be contained.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    Namespaces,
    Landlock,
    None,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::None => "none",
        })
    }
}

impl Level {
    /// What makes this level available.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Namespaces => {
                "allow unprivileged user namespaces (on Ubuntu: sysctl kernel.apparmor_restrict_unprivileged_userns=0)"
            }
            Self::Landlock => "use Linux 5.14 or later with `landlock` in the lsm= boot option",
            Self::None => "check that TMPDIR can be written and that /proc is mounted",
        }
    }
}
