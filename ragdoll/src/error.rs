//! Why a definition, a setting or a request was refused.

use std::fmt;

/// Why a definition, a setting or a request was refused.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A body cannot be built as described.
    #[non_exhaustive]
    Body {
        /// The name of the body's joint.
        joint: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The list of bodies does not fit the skeleton, or a profile does not fit the bodies.
    #[non_exhaustive]
    Bodies {
        /// How.
        error: sinew_physanim::Error,
    },
    /// An argument or a setting is not finite, out of range, or made for another skeleton.
    #[non_exhaustive]
    Invalid {
        /// Which one.
        what: String,
        /// What is wrong with it.
        why: String,
    },
    /// The text is not a ragdoll file that this version can read.
    #[non_exhaustive]
    File {
        /// What is wrong.
        message: String,
        /// Counted from 1, where it is known.
        line: Option<u32>,
    },
    /// A rigid body that the request needs is not in the world.
    LostBody,
}

impl Error {
    /// For a file that cannot be parsed or is of another version, the line, counted from 1. An impossible body is named
    /// by its joint instead.
    pub fn line(&self) -> Option<u32> {
        if let Self::File { line, .. } = self { *line } else { None }
    }

    pub(crate) fn body(joint: &str, problem: impl Into<String>) -> Self {
        Self::Body { joint: joint.to_owned(), problem: problem.into() }
    }

    pub(crate) fn invalid(what: &str, why: &str) -> Self {
        Self::Invalid { what: what.to_owned(), why: why.to_owned() }
    }

    pub(crate) fn unless(good: bool, what: &str, why: &str) -> Result<(), Self> {
        if good { Ok(()) } else { Err(Self::invalid(what, why)) }
    }
}

impl From<sinew_physanim::Error> for Error {
    fn from(error: sinew_physanim::Error) -> Self {
        Self::Bodies { error }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Body { joint, problem } => write!(f, "the body at joint `{joint}` {problem}"),
            Self::Bodies { error } => error.fmt(f),
            Self::Invalid { what, why } => write!(f, "`{what}` {why}"),
            Self::File { message, line: Some(line) } => write!(f, "line {line}: {message}"),
            Self::File { message, line: None } => f.write_str(message),
            Self::LostBody => write!(f, "a rigid body is not in the world"),
        }
    }
}

impl std::error::Error for Error {}
