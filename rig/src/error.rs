//! Why a definition was refused, and what became of a per-tick call.

use crate::Role;
use std::fmt;

/// Why a skeleton, clip, mesh or humanoid could not be built, or a name not found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The skeleton has no joint of this name or index.
    UnknownJoint(String),
    /// The skeleton has no socket of this name.
    UnknownSocket(String),
    /// A humanoid cannot do without these roles.
    MissingRoles(Vec<Role>),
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
            Self::UnknownJoint(name) => write!(f, "the skeleton has no joint `{name}`"),
            Self::UnknownSocket(name) => write!(f, "the skeleton has no socket `{name}`"),
            Self::MissingRoles(roles) => {
                let names: Vec<&str> = roles.iter().map(|role| role.name()).collect();
                write!(f, "not a humanoid: no joint for {}", names.join(", "))
            }
            Self::Invalid { what, why } => write!(f, "{what}: {why}"),
        }
    }
}

impl std::error::Error for Error {}

/// What became of a call that writes a pose or a mask. Unless it is [`Status::Done`], nothing was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The result was written.
    Done,
    /// An input was NaN, infinite, a zero quaternion, or a translation or scale beyond ±10¹².
    BadNumber,
    /// The arguments belong to skeletons of different sizes, or the joint is not in this one.
    Mismatch,
}

impl Status {
    /// Whether the result was written.
    #[inline]
    pub fn is_done(self) -> bool {
        self == Self::Done
    }
}
