//! Why a definition, a setting or a request was refused.

use std::fmt;

/// Why a definition, a setting or a request was refused.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A body cannot be built as described.
    Body {
        /// The name of the body's joint.
        joint: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The list of bodies does not fit the skeleton, or a profile does not fit the bodies.
    Bodies(sinew_physanim::Error),
    /// An argument or a setting is not finite, out of range, or made for another skeleton.
    BadValue {
        /// Which one.
        field: &'static str,
    },
    /// The text is not a ragdoll file that this version can read.
    File {
        /// What is wrong, with line and column where they are known.
        message: String,
    },
    /// A rigid body that the request needs is not in the world.
    LostBody,
}

impl Error {
    pub(crate) fn body(joint: &str, problem: impl Into<String>) -> Self {
        Self::Body { joint: joint.to_owned(), problem: problem.into() }
    }

    pub(crate) fn unless(good: bool, field: &'static str) -> Result<(), Self> {
        if good { Ok(()) } else { Err(Self::BadValue { field }) }
    }
}

impl From<sinew_physanim::Error> for Error {
    fn from(error: sinew_physanim::Error) -> Self {
        Self::Bodies(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Body { joint, problem } => write!(f, "the body at joint `{joint}` {problem}"),
            Self::Bodies(error) => error.fmt(f),
            Self::BadValue { field } => {
                write!(f, "`{field}` is not finite, out of range, or made for another skeleton")
            }
            Self::File { message } => write!(f, "cannot read the ragdoll: {message}"),
            Self::LostBody => write!(f, "a rigid body is not in the world"),
        }
    }
}

impl std::error::Error for Error {}
