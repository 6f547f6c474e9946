//! Why a kind cannot be built, and why a call on a fight was refused.

use crate::FighterId;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// Why a kind or a fight cannot be built. It prints as one line with the file, the name at fault and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    file: Option<PathBuf>,
    message: String,
}

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { file: None, message: message.to_string() }
    }

    /// Names the file, unless one is named already.
    pub(crate) fn in_file(mut self, file: Option<&Path>) -> Self {
        self.file = self.file.or(file.map(Path::to_owned));
        self
    }

    /// Refuses a number outside `range`, or one that is not a number.
    pub(crate) fn check(what: impl Display, value: f32, range: RangeInclusive<f32>) -> Result<f32, Self> {
        if range.contains(&value) {
            return Ok(value);
        }
        Err(Self::new(format!("{what} is {value}, and must be from {} to {}", range.start(), range.end())))
    }

    /// The file at fault, if there is one.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{}: {}", file.display(), self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

macro_rules! from_errors {
    ($($source:ty),+) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::new(error)
            }
        }
    )+};
}

from_errors!(
    sinew_rig::Error,
    sinew_anim_graph::Error,
    sinew_ik::Error,
    sinew_traces::Error,
    sinew_combat::Error,
    sinew_ragdoll::Error
);

impl From<sinew_retarget::Error> for Error {
    /// The file says which model is meant.
    fn from(error: sinew_retarget::Error) -> Self {
        match error {
            sinew_retarget::Error::Model { error, .. } => Self::new(error),
            other => Self::new(other),
        }
    }
}

/// Why a call on a [`Fight`](crate::Fight) was refused. Unless a variant says otherwise, the call changed nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Refusal {
    /// The fighter has been despawned.
    StaleId(FighterId),
    /// A number was not finite, or was out of range.
    BadNumber,
    /// The fighter's kind has no loadout, or its ragdoll no body, with this index.
    BadIndex(usize),
    /// A strike or an explosion was given as a harm, or a shove by nobody.
    BadCause,
    /// The world's time step, in seconds, is not the fight's.
    WrongStep(f32),
    /// The phases of a tick were not called in their order.
    OutOfOrder,
    /// Somebody else has removed this fighter's bodies from the world. The rest of the call was carried out. Despawn it.
    BodiesRemoved(FighterId),
}

impl Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StaleId(id) => write!(f, "fighter {} has been despawned", id.index()),
            Self::BadNumber => f.write_str("a number is not finite, or is out of range"),
            Self::BadIndex(index) => write!(f, "the fighter has no loadout or body number {index}"),
            Self::BadCause => f.write_str("a harm cannot be a strike, an explosion, or a shove by nobody"),
            Self::WrongStep(seconds) => write!(f, "the world steps by {seconds} s, which is not the fight's time step"),
            Self::OutOfOrder => f.write_str("the phases of a tick were called out of order"),
            Self::BodiesRemoved(id) => {
                write!(f, "the bodies of fighter {} have been removed from the world", id.index())
            }
        }
    }
}

impl std::error::Error for Refusal {}
