//! Why a definition was refused, and how a per-tick call went.

use std::fmt;
use std::ops::RangeInclusive;

/// Why a definition or a file was refused.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The list of bodies is empty.
    NoBodies,
    /// The first body must be the only one without a parent, and every parent must come before its children.
    #[non_exhaustive]
    BadParent {
        /// The body's joint name, or its index where it has no name.
        body: String,
    },
    /// The skeleton has no such joint.
    #[non_exhaustive]
    Rig {
        /// Which joint.
        error: sinew_rig::Error,
    },
    /// Two bodies were put on one joint.
    #[non_exhaustive]
    DuplicateJoint {
        /// The joint's name.
        joint: String,
    },
    /// A profile's rule would change nothing, because no body is on (or below) its joint.
    #[non_exhaustive]
    NoBodyAt {
        /// The joint's name.
        joint: String,
    },
    /// A number is negative, not finite or otherwise outside its range.
    #[non_exhaustive]
    Invalid {
        /// Which field, and of what.
        what: String,
        /// What it was, and what it may be.
        why: String,
    },
    /// The text is not a profile file that this version can read.
    #[non_exhaustive]
    File {
        /// What is wrong.
        message: String,
        /// Counted from 1, where it is known.
        line: Option<u32>,
    },
}

impl Error {
    /// For an error in a file, its line, counted from 1.
    pub fn line(&self) -> Option<u32> {
        if let Self::File { line, .. } = self { *line } else { None }
    }

    /// Passes a `value` that lies in `allowed`.
    pub(crate) fn check(what: impl fmt::Display, value: f32, allowed: RangeInclusive<f32>) -> Result<(), Self> {
        let why = match allowed.clone().into_inner() {
            _ if allowed.contains(&value) => return Ok(()),
            (min, f32::INFINITY) => format!("is {value}, but must be {min} or more"),
            (min, f32::MAX) => format!("is {value}, but must be finite and {min} or more"),
            (min, max) => format!("is {value}, but must be from {min} to {max}"),
        };
        Err(Self::Invalid { what: what.to_string(), why })
    }
}

impl From<sinew_rig::Error> for Error {
    fn from(error: sinew_rig::Error) -> Self {
        Self::Rig { error }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoBodies => write!(f, "there are no bodies"),
            Self::BadParent { body } => write!(
                f,
                "body `{body}` has a wrong parent: only the first body has none, and parents come before children"
            ),
            Self::Rig { error } => error.fmt(f),
            Self::DuplicateJoint { joint } => write!(f, "joint `{joint}` has two bodies"),
            Self::NoBodyAt { joint } => write!(f, "the rule for joint `{joint}` reaches no body"),
            Self::Invalid { what, why } => write!(f, "{what} {why}"),
            Self::File { message, line: Some(line) } => write!(f, "line {line}: {message}"),
            Self::File { message, line: None } => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

/// How a per-tick call went. Whatever it says, every output is finite.
///
/// Of two statuses the greater is the graver, so `max` sums up several calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[must_use = "the input may have been refused"]
pub enum Status {
    /// Done as asked.
    #[default]
    Ok,
    /// The step was zero, so nothing changed.
    Paused,
    /// A value was larger than can be simulated, and was reduced.
    Clamped,
    /// The target moved too far in one step to be motion, and was treated as a cut or a teleport.
    Jumped,
    /// A value was not finite or out of range, and was ignored.
    BadNumber,
    /// There is no such body, or a slice or a pose has the wrong length. That input was ignored.
    Mismatch,
    /// The step was negative, not finite or too long, so nothing changed.
    BadTime,
    /// A body is no longer in the world, or its state is not finite.
    LostBody,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ok => "done as asked",
            Self::Paused => "the step is zero",
            Self::Clamped => "a value was too large, and was reduced",
            Self::Jumped => "the target jumped",
            Self::BadNumber => "a number is not finite or is out of range",
            Self::Mismatch => "an index or a length does not fit the bodies",
            Self::BadTime => "the step is negative, not finite or too long",
            Self::LostBody => "a body has left the world or is not finite",
        })
    }
}

impl Status {
    /// Whether all input was used: `Ok`, `Paused`, `Clamped` or `Jumped`.
    pub fn is_ok(self) -> bool {
        self < Self::BadNumber
    }

    /// `Ok` for a step of `dt` seconds that can be taken, `Paused` for a microsecond or less, else `BadTime`.
    pub(crate) fn of_step(dt: f32, longest: f32) -> Self {
        match dt {
            _ if !(0.0..=longest).contains(&dt) => Self::BadTime,
            ..=1e-6 => Self::Paused,
            _ => Self::Ok,
        }
    }
}
