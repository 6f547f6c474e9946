//! Why a solver could not be built.

use std::fmt;
use std::ops::RangeInclusive;

/// Why a solver could not be built.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The skeleton has no such joint or socket.
    #[non_exhaustive]
    Rig {
        /// Which one.
        error: sinew_rig::Error,
    },
    /// The second joint does not hang below the first.
    #[non_exhaustive]
    NotAChain {
        /// The joint that should be nearer the root.
        upper: String,
        /// The joint that should hang below it.
        lower: String,
    },
    /// The joint is not one that this solver moves.
    #[non_exhaustive]
    NotInSolver {
        /// The joint's name.
        joint: String,
    },
    /// A setting is outside its range.
    #[non_exhaustive]
    Invalid {
        /// The setting's name.
        what: String,
        /// What it was given and what it takes.
        why: String,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rig { error } => error.fmt(f),
            Self::NotAChain { upper, lower } => {
                write!(f, "joints `{upper}` and `{lower}` form no chain: `{lower}` does not hang below `{upper}`")
            }
            Self::NotInSolver { joint } => write!(f, "joint `{joint}` is not one that this solver turns"),
            Self::Invalid { what, why } => write!(f, "{what}: {why}"),
        }
    }
}

impl std::error::Error for Error {}

pub(crate) fn invalid(name: &str, why: impl Into<String>) -> Error {
    Error::Invalid { what: name.into(), why: why.into() }
}

/// `value` if it lies in `range`.
pub(crate) fn within(name: &str, value: f32, range: RangeInclusive<f32>) -> Result<f32, Error> {
    if range.contains(&value) {
        return Ok(value);
    }
    let why = if *range.end() == f32::MAX {
        format!("it is {value}, but must be finite and at least {}", range.start())
    } else {
        format!("it is {value}, but must be from {} to {}", range.start(), range.end())
    };
    Err(invalid(name, why))
}

/// `value` normalised, if it has a direction.
pub(crate) fn direction(name: &str, value: glam::Vec3) -> Result<glam::Vec3, Error> {
    value.try_normalize().ok_or_else(|| invalid(name, format!("it is {value}, which has no direction")))
}

/// `value` if it is finite.
pub(crate) fn point(name: &str, value: glam::Vec3) -> Result<glam::Vec3, Error> {
    if crate::math::sane(value) { Ok(value) } else { Err(invalid(name, format!("it is {value}, but must be finite"))) }
}

impl From<sinew_rig::Error> for Error {
    fn from(error: sinew_rig::Error) -> Self {
        Self::Rig { error }
    }
}
