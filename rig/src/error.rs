//! Why a definition was refused, and what became of a per-tick call.

use crate::Role;
use std::fmt;

/// Why a skeleton, clip, mesh or humanoid could not be built, or a name not found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The skeleton has no joint of this name or index.
    #[non_exhaustive]
    UnknownJoint {
        /// The name, or `#7` for an index.
        name: String,
    },
    /// The skeleton has no socket of this name.
    #[non_exhaustive]
    UnknownSocket {
        /// The name.
        name: String,
    },
    /// The skeleton lacks roles that a humanoid cannot do without.
    #[non_exhaustive]
    MissingRoles {
        /// In the order of [`Role::ALL`].
        roles: Vec<Role>,
    },
    /// A part of a definition is impossible or beyond a limit.
    #[non_exhaustive]
    Invalid {
        /// The joint, track, event or mesh at fault, by name.
        what: String,
        /// What is wrong with it.
        why: String,
    },
}

impl Error {
    pub(crate) fn invalid(what: impl Into<String>, why: impl Into<String>) -> Self {
        Self::Invalid { what: what.into(), why: why.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownJoint { name } => write!(f, "the skeleton has no joint `{name}`"),
            Self::UnknownSocket { name } => write!(f, "the skeleton has no socket `{name}`"),
            Self::MissingRoles { roles } => {
                let names: Vec<&str> = roles.iter().map(|role| role.name()).collect();
                write!(f, "not a humanoid: no joint for {}", names.join(", "))
            }
            Self::Invalid { what, why } => write!(f, "{what}: {why}"),
        }
    }
}

impl std::error::Error for Error {}

/// What became of a per-tick call. Unless it is [`Status::Ok`], or the call says otherwise, nothing was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use = "the input may have been refused"]
pub enum Status {
    /// The result was written.
    Ok,
    /// An input was NaN, infinite or out of range: a zero quaternion, or a translation or scale beyond ±10¹².
    BadNumber,
    /// A time or the length of a step was NaN, infinite or out of range.
    BadTime,
    /// The arguments do not belong together, such as poses of different sizes or a joint of another skeleton.
    Mismatch,
}

impl Status {
    /// Whether the input was taken as it was given.
    #[inline]
    pub fn is_ok(self) -> bool {
        self == Self::Ok
    }
}
