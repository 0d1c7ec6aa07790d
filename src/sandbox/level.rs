//! The ways in which programs can be contained.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    Namespaces,
    Landlock,
    User,
    None,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::User => "user",
            Self::None => "none",
        })
    }
}

impl Level {
    /// Those that `auto` may take, the strongest first.
    pub const CONFINING: [Self; 3] = [Self::Namespaces, Self::Landlock, Self::User];

    pub(super) fn traces(self) -> bool {
        matches!(self, Self::Landlock | Self::User)
    }

    /// What makes this level available.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Namespaces => {
                "allow unprivileged user namespaces (on Ubuntu: sysctl kernel.apparmor_restrict_unprivileged_userns=0)"
            }
            Self::Landlock => {
                "use Linux 5.14 or later with `landlock` in the lsm= boot option, and allow ptrace"
            }
            Self::User => "run the judge as root, allow ptrace, and use a TMPDIR that others may enter",
            Self::None => "check that TMPDIR can be written and that /proc is mounted",
        }
    }
}
