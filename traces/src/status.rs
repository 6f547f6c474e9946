//! How a per-step call went.

use std::fmt;

/// How a call went. Whatever was refused gives no hit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use = "the input may have been refused"]
pub enum Status {
    /// Everything was traced.
    #[default]
    Ok,
    /// A shape has a size that is not finite, not positive, or over 10 km.
    BadShape,
    /// A position or velocity is not finite or is over 10,000 km, or a rotation is not finite or has no length.
    BadNumber,
    /// A step or look-ahead is not between 0 and 10 s, or a window's time is NaN.
    BadTime,
    /// A setting is outside the range that its docs give.
    BadSetting,
}

impl Status {
    /// Whether everything was traced.
    pub fn is_ok(self) -> bool {
        self == Self::Ok
    }

    pub(crate) fn of(result: Result<(), Status>) -> Self {
        result.err().unwrap_or_default()
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ok => "traced",
            Self::BadShape => "a shape's size is not finite, not positive or over 10 km",
            Self::BadNumber => "a position, velocity or rotation is not finite or is out of range",
            Self::BadTime => "a time is not between 0 and 10 s",
            Self::BadSetting => "a setting is out of range",
        })
    }
}

impl std::error::Error for Status {}

/// Checks the length of a step or a look-ahead.
#[inline]
pub(crate) fn check_span(seconds: f32) -> Result<f32, Status> {
    if (0.0..=10.0).contains(&seconds) { Ok(seconds) } else { Err(Status::BadTime) }
}
