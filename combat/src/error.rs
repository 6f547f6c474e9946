//! Refused definitions and refused per-tick input.

use std::fmt;
use std::ops::RangeInclusive;

/// How a per-tick call went. A refused call changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use = "the input may have been refused"]
pub enum Status {
    /// It was taken.
    #[default]
    Ok,
    /// No fighter has that id.
    UnknownFighter,
    /// The fighter's move set has no stance of that name.
    UnknownStance,
    /// A number is not finite, or is outside the range that its docs give.
    BadNumber,
    /// The tick's length is out of range, or a contact's time is not finite.
    BadTime,
}

impl Status {
    /// Whether the call was taken.
    pub fn is_ok(self) -> bool {
        self == Self::Ok
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ok => "taken",
            Self::UnknownFighter => "no fighter has that id",
            Self::UnknownStance => "the move set has no stance of that name",
            Self::BadNumber => "a number is not finite or is out of range",
            Self::BadTime => "a time is not finite or is out of range",
        })
    }
}

/// Why a setting, a move set or a file was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[non_exhaustive]
    Invalid {
        /// The name of the field.
        what: String,
        /// What it was, and what it may be.
        why: String,
    },
    /// A move, a cancel rule or a stance is wrong.
    #[non_exhaustive]
    MoveSet {
        /// The name or field at fault.
        name: String,
        /// Which entry it is in, and what is wrong.
        message: String,
        /// Counted from 1; `None` for a set built in Rust.
        line: Option<u32>,
    },
    /// The text is not a move set file that this version can read.
    #[non_exhaustive]
    File {
        /// What is wrong.
        message: String,
        /// Counted from 1.
        line: Option<u32>,
    },
}

impl Error {
    /// For an error in a file, its line, counted from 1.
    pub fn line(&self) -> Option<u32> {
        match self {
            Self::MoveSet { line, .. } | Self::File { line, .. } => *line,
            Self::Invalid { .. } => None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line() {
            write!(f, "line {line}: ")?;
        }
        match self {
            Self::Invalid { what, why } => write!(f, "`{what}` {why}"),
            Self::MoveSet { message, .. } | Self::File { message, .. } => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

/// The ranges of settings end at a million, so that products of several stay finite.
pub(crate) const ZERO_OR_MORE: RangeInclusive<f32> = 0.0..=1e6;
pub(crate) const POSITIVE: RangeInclusive<f32> = 1e-3..=1e6;
/// For factors that are multiplied together.
pub(crate) const FACTOR: RangeInclusive<f32> = 0.0..=1e3;
pub(crate) const FRACTION: RangeInclusive<f32> = 0.0..=1.0;

pub(crate) fn check(field: &'static str, value: f32, allowed: RangeInclusive<f32>) -> Result<(), Error> {
    if allowed.contains(&value) {
        return Ok(());
    }
    let why = format!("is {value}, but must be from {} to {}", allowed.start(), allowed.end());
    Err(Error::Invalid { what: field.into(), why })
}

/// Checks fields of `$of` against one range, under their own names.
macro_rules! check_fields {
    ($of:expr, $range:expr, $($field:ident),+) => {
        $($crate::error::check(stringify!($field), $of.$field, $range)?;)+
    };
}
pub(crate) use check_fields;
