//! A rigid placement, and the rotation helpers that the solvers share.

use std::ops::Mul;

use crate::glam::{Quat, Vec3};

/// A position and a rotation, with no scale: where a rigid body is, or should be.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Frame {
    /// The origin, in metres.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
}

impl Frame {
    /// At the origin, unturned.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// A frame from its two parts.
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// The frame that undoes this one.
    #[inline]
    #[must_use]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self::new(rotation * -self.position, rotation)
    }

    /// Goes from `self` at `t` = 0 to `other` at 1, turning the short way.
    #[inline]
    #[must_use]
    pub fn lerp(self, other: Self, t: f32) -> Self {
        Self::new(self.position.lerp(other.position, t), self.rotation.slerp(other.rotation, t).normalize())
    }

    /// Whether the position is within 1000 km of the origin and the rotation is a unit quaternion within 1%.
    /// NaN and infinity fail. The solvers ignore a frame that fails.
    #[inline]
    pub fn is_valid(self) -> bool {
        in_range(self.position) && (self.rotation.length_squared() - 1.0).abs() < 0.02
    }
}

impl Mul for Frame {
    type Output = Self;

    #[inline]
    fn mul(self, local: Self) -> Self {
        Self::new(self * local.position, self.rotation * local.rotation)
    }
}

impl Mul<Vec3> for Frame {
    type Output = Vec3;

    #[inline]
    fn mul(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }
}

/// Whether products of a few such vectors stay finite. False for NaN.
#[inline]
pub(crate) fn in_range(v: Vec3) -> bool {
    v.length_squared() < 1e12
}

/// The rotation vector that turns `from` into `to` the short way, in the space that both are given in.
///
/// glam's `to_scaled_axis` may go the long way, and is slower on the small angles that most steps have.
#[inline]
pub(crate) fn turn(from: Quat, to: Quat) -> Vec3 {
    let q = to * from.conjugate();
    let (v, w) = if q.w < 0.0 { (-q.xyz(), -q.w) } else { (q.xyz(), q.w) };
    let sin2 = v.length_squared();
    if sin2 < 0.01 {
        // The series of 2·asin(s)/s, exact to f32 here.
        v * (2.0 + sin2 * (1.0 / 3.0 + sin2 * 0.15))
    } else {
        let sin = sin2.sqrt();
        v * (2.0 * sin.atan2(w) / sin)
    }
}
