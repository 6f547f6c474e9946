//! Refused settings and refused per-tick input.

use std::fmt;
use std::ops::RangeInclusive;

/// How a per-tick call went. A refused call changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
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
        })
    }
}

/// A setting that is out of range.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SettingError {
    /// The name of the field.
    pub field: &'static str,
    /// What it was.
    pub value: f32,
    /// What it may be.
    pub allowed: RangeInclusive<f32>,
}

impl fmt::Display for SettingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { field, value, allowed } = self;
        write!(f, "`{field}` is {value}, but must be from {} to {}", allowed.start(), allowed.end())
    }
}

impl std::error::Error for SettingError {}

/// The ranges of settings end at a million, so that products of several stay finite.
pub(crate) const ZERO_OR_MORE: RangeInclusive<f32> = 0.0..=1e6;
pub(crate) const POSITIVE: RangeInclusive<f32> = 1e-3..=1e6;
/// For factors that are multiplied together.
pub(crate) const FACTOR: RangeInclusive<f32> = 0.0..=1e3;
pub(crate) const FRACTION: RangeInclusive<f32> = 0.0..=1.0;

pub(crate) fn check(field: &'static str, value: f32, allowed: RangeInclusive<f32>) -> Result<(), SettingError> {
    if allowed.contains(&value) { Ok(()) } else { Err(SettingError { field, value, allowed }) }
}

/// Checks fields of `$of` against one range, under their own names.
macro_rules! check_fields {
    ($of:expr, $range:expr, $($field:ident),+) => {
        $($crate::error::check(stringify!($field), $of.$field, $range)?;)+
    };
}
pub(crate) use check_fields;
