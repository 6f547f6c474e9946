//! Why motion cannot be carried over.

use std::fmt;

/// One of the two models in a retargeting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum End {
    /// The one that has the motion.
    Source,
    /// The one that gets it.
    Target,
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Source { "source" } else { "target" })
    }
}

/// Why a retargeter, a map, a clip or a model could not be made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A model is not a humanoid, or lacks a joint that the map names.
    #[non_exhaustive]
    Model {
        /// Which model.
        end: End,
        /// What it lacks.
        error: sinew_rig::Error,
    },
    /// The resulting skeleton, mesh or clip was refused.
    #[non_exhaustive]
    Rig {
        /// Which, and why.
        error: sinew_rig::Error,
    },
    /// An input or a setting cannot be used.
    #[non_exhaustive]
    Invalid {
        /// The joint, clip, chain or setting at fault.
        what: String,
        /// What is wrong with it.
        why: String,
    },
    /// The text is not a map file that this version can read.
    #[non_exhaustive]
    File {
        /// What is wrong.
        message: String,
        /// Counted from 1, where it is known.
        line: Option<u32>,
    },
}

impl Error {
    /// For an error in a map file, its line, counted from 1.
    pub fn line(&self) -> Option<u32> {
        if let Self::File { line, .. } = self { *line } else { None }
    }

    pub(crate) fn invalid(what: impl Into<String>, why: impl Into<String>) -> Self {
        Self::Invalid { what: what.into(), why: why.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Model { end, error } => write!(f, "{end}: {error}"),
            Self::Rig { error } => error.fmt(f),
            Self::Invalid { what, why } => write!(f, "{what}: {why}"),
            Self::File { message, line: Some(line) } => write!(f, "line {line}: {message}"),
            Self::File { message, line: None } => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

impl From<sinew_rig::Error> for Error {
    fn from(error: sinew_rig::Error) -> Self {
        Self::Rig { error }
    }
}
