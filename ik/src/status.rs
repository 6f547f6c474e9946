//! How a per-tick call went.

use crate::math;

/// How a solve went, at full weight. Whatever it says, the pose is finite if it was before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[must_use = "the input may have been refused"]
pub enum Status {
    /// The call did all that was asked: the end is on the target.
    Ok,
    /// The target is too far away, or inside the softened zone. The limb points at it.
    OutOfReach,
    /// The target is nearer than the limb can fold.
    TooClose,
    /// A joint limit, a speed limit, the iteration cap or an uneven scale kept the end off the target.
    Limited,
    /// An input was not finite or out of range, such as a bone of no length or a scale of zero. Nothing was changed.
    BadNumber,
    /// `dt` was negative or not finite and counted as 0, or was over 10 s and counted as that. The solve still ran.
    BadTime,
    /// The pose or joint belongs to another skeleton, or there is no such foot. Nothing was changed.
    Mismatch,
}

impl Status {
    /// Whether the input was taken as it was given. A target that is out of reach is no fault.
    #[inline]
    pub fn is_ok(self) -> bool {
        !self.is_refusal() && self != Self::BadTime
    }

    /// Whether the end is on the target, which only [`Status::Ok`] says.
    #[inline]
    pub fn is_reached(self) -> bool {
        self == Self::Ok
    }

    /// Whether nothing was changed.
    #[inline]
    pub(crate) fn is_refusal(self) -> bool {
        matches!(self, Self::BadNumber | Self::Mismatch)
    }

    /// The first fault of the two, or else the first shortfall.
    pub(crate) fn and(self, other: Self) -> Self {
        if self.is_reached() || (self.is_ok() && !other.is_ok()) { other } else { self }
    }

    /// Whether a step of `dt` seconds is taken as it is.
    pub(crate) fn of_step(dt: f32) -> Self {
        if math::step(dt) == dt { Self::Ok } else { Self::BadTime }
    }
}
