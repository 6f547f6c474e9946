//! Why a definition was refused, and how a per-tick call went.

use std::fmt;

/// Why a definition or a file was refused.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The list of bodies is empty.
    NoBodies,
    /// The first body must be the only one without a parent, and every parent must come before its children.
    BadParent {
        /// The body's joint name, or its index where it has no name.
        body: String,
    },
    /// The skeleton has no such joint.
    Rig(sinew_rig::Error),
    /// Two bodies were put on one joint.
    DuplicateJoint {
        /// The joint's name.
        joint: String,
    },
    /// A profile's rule would change nothing, because no body is on (or below) its joint.
    NoBodyAt {
        /// The joint's name.
        joint: String,
    },
    /// A number is negative, not finite or otherwise outside its range.
    BadValue {
        /// Which field, and of what.
        field: String,
        /// The number that was given.
        value: f32,
    },
    /// The text is not a profile file that this version can read.
    File {
        /// What is wrong, with line and column where they are known.
        message: String,
    },
}

impl Error {
    /// Passes a `value` that lies in `0..=max`.
    pub(crate) fn check(field: impl fmt::Display, value: f32, max: f32) -> Result<(), Self> {
        if (0.0..=max).contains(&value) { Ok(()) } else { Err(Self::BadValue { field: field.to_string(), value }) }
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
            Self::Rig(error) => error.fmt(f),
            Self::DuplicateJoint { joint } => write!(f, "joint `{joint}` has two bodies"),
            Self::NoBodyAt { joint } => write!(f, "the rule for joint `{joint}` reaches no body"),
            Self::BadValue { field, value } => write!(f, "{field} cannot be {value}"),
            Self::File { message } => write!(f, "cannot read the profiles: {message}"),
        }
    }
}

impl std::error::Error for Error {}

/// How a per-tick call went. Whatever it says, every output is finite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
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
    /// A value was not finite or out of range, or an index or a slice's length did not fit. That input was ignored.
    BadInput,
    /// The step was negative, not finite or too long, so nothing changed.
    BadStep,
    /// A body is no longer in the world, or its state is not finite.
    LostBody,
}

impl Status {
    /// Whether the caller's input or world was at fault: `BadInput`, `BadStep` or `LostBody`.
    pub fn is_fault(self) -> bool {
        self >= Self::BadInput
    }

    /// `Ok` for a step of `dt` seconds that can be taken, `Paused` for a microsecond or less, else `BadStep`.
    pub(crate) fn of_step(dt: f32, longest: f32) -> Self {
        match dt {
            _ if !(0.0..=longest).contains(&dt) => Self::BadStep,
            ..=1e-6 => Self::Paused,
            _ => Self::Ok,
        }
    }
}
