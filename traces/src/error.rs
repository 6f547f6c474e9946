//! Why a definition was refused.

use std::fmt;

/// Why a [`Weapon`](crate::Weapon) was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A value cannot be used.
    #[non_exhaustive]
    Invalid {
        /// The weapon, or a section by its name.
        what: String,
        /// What is wrong with it.
        why: String,
    },
}

impl Error {
    pub(crate) fn invalid(what: impl Into<String>, why: &str) -> Self {
        Self::Invalid { what: what.into(), why: why.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Invalid { what, why } = self;
        write!(f, "{what}: {why}")
    }
}

impl std::error::Error for Error {}
