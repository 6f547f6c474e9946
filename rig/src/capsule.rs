//! The shape of limbs, blades and character controllers.

use std::f32::consts::PI;

use glam::{Vec3, Vec3A};

use crate::Placement;

/// All points within `radius` of the segment from `a` to `b`. Metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct Capsule {
    /// One end of the segment.
    pub a: Vec3,
    /// The other end; the same point gives a ball.
    pub b: Vec3,
    /// The radius.
    pub radius: f32,
}

impl Capsule {
    /// A capsule around a segment.
    #[inline]
    pub const fn new(a: Vec3, b: Vec3, radius: f32) -> Self {
        Self { a, b, radius }
    }

    /// A capsule that reaches from the origin to `tip`, its round ends included.
    pub fn reaching(tip: Vec3, radius: f32) -> Self {
        let inset = tip.normalize_or_zero() * radius.min(0.5 * tip.length());
        Self::new(inset, tip - inset, radius)
    }

    /// The same capsule, taken from `placement`'s space to the one outside it.
    #[must_use]
    #[inline]
    pub fn placed(self, placement: Placement) -> Self {
        Self::new(placement * self.a, placement * self.b, self.radius)
    }

    /// The middle.
    #[inline]
    pub fn center(self) -> Vec3 {
        self.a.midpoint(self.b)
    }

    /// The same capsule, moved by `offset`.
    #[must_use]
    #[inline]
    pub fn translated(self, offset: Vec3) -> Self {
        Self::new(self.a + offset, self.b + offset, self.radius)
    }

    /// The same capsule, grown about the origin.
    #[must_use]
    #[inline]
    pub fn scaled(self, factor: f32) -> Self {
        Self::new(self.a * factor, self.b * factor, self.radius * factor)
    }

    /// In m³.
    pub fn volume(self) -> f32 {
        PI * self.radius * self.radius * (self.a.distance(self.b) + self.radius * 4.0 / 3.0)
    }

    /// The Y of its lowest point.
    #[inline]
    pub fn bottom(self) -> f32 {
        self.a.y.min(self.b.y) - self.radius
    }

    /// The point on its segment and the point on `other`'s that are nearest to each other.
    #[inline]
    pub fn closest_points(self, other: Self) -> (Vec3, Vec3) {
        let [a, b, c, d] = [self.a, self.b, other.a, other.b].map(Vec3A::from);
        let (ours, theirs, between) = (b - a, d - c, c - a);
        let fraction = |along: f32, squared: f32| if squared > 0.0 { (along / squared).clamp(0.0, 1.0) } else { 0.0 };
        // The nearest points of the two lines, then each clamped to its segment in turn.
        let across = ours.cross(theirs);
        let s = fraction(between.cross(theirs).dot(across), across.length_squared());
        let t = fraction((ours * s - between).dot(theirs), theirs.length_squared());
        let s = fraction((theirs * t + between).dot(ours), ours.length_squared());
        ((a + ours * s).into(), (c + theirs * t).into())
    }

    /// The distance between two surfaces; negative where they overlap.
    #[inline]
    pub fn gap(self, other: Self) -> f32 {
        let (ours, theirs) = self.closest_points(other);
        ours.distance(theirs) - self.radius - other.radius
    }
}
