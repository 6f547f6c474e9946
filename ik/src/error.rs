use std::fmt;
use std::ops::RangeInclusive;

/// Why a solver could not be built.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The skeleton has no such joint or socket.
    Rig(sinew_rig::Error),
    /// The second joint does not hang below the first.
    #[non_exhaustive]
    NotAChain {
        /// The joint that should be nearer the root.
        upper: String,
        /// The joint that should hang below it.
        lower: String,
    },
    /// The joint is not one that this solver moves.
    NotInSolver(String),
    /// A setting is outside its range.
    #[non_exhaustive]
    Setting {
        /// The setting's name.
        name: &'static str,
        /// What it was given and what it takes.
        problem: String,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rig(error) => error.fmt(f),
            Self::NotAChain { upper, lower } => {
                write!(f, "joints `{upper}` and `{lower}` form no chain: `{lower}` does not hang below `{upper}`")
            }
            Self::NotInSolver(joint) => write!(f, "joint `{joint}` is not one that this solver turns"),
            Self::Setting { name, problem } => write!(f, "`{name}` {problem}"),
        }
    }
}

impl std::error::Error for Error {}

/// `value` if it lies in `range`.
pub(crate) fn within(name: &'static str, value: f32, range: RangeInclusive<f32>) -> Result<f32, Error> {
    if range.contains(&value) {
        return Ok(value);
    }
    let problem = if *range.end() == f32::MAX {
        format!("is {value}, but must be finite and at least {}", range.start())
    } else {
        format!("is {value}, but must be from {} to {}", range.start(), range.end())
    };
    Err(Error::Setting { name, problem })
}

/// `value` normalised, if it has a direction.
pub(crate) fn direction(name: &'static str, value: glam::Vec3) -> Result<glam::Vec3, Error> {
    value.try_normalize().ok_or_else(|| Error::Setting { name, problem: format!("is {value}, which has no direction") })
}

/// `value` if it is finite.
pub(crate) fn point(name: &'static str, value: glam::Vec3) -> Result<glam::Vec3, Error> {
    if crate::math::sane(value) {
        Ok(value)
    } else {
        Err(Error::Setting { name, problem: format!("is {value}, but must be finite") })
    }
}

impl From<sinew_rig::Error> for Error {
    fn from(error: sinew_rig::Error) -> Self {
        Self::Rig(error)
    }
}
