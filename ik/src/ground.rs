//! The query through which solvers see the caller's world.

use glam::Vec3;

use crate::math;

/// A ray that the caller casts into its world. It should ignore the character's own colliders.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts, in world space.
    pub origin: Vec3,
    /// Its unit direction, in world space.
    pub direction: Vec3,
    /// How far it goes, in metres.
    pub length: f32,
}

impl Ray {
    /// A ray of `length` metres from `origin` along the unit `direction`, for testing your own cast.
    pub const fn new(origin: Vec3, direction: Vec3, length: f32) -> Self {
        Self { origin, direction, length }
    }

    /// The surface `distance` metres along the ray, with a world-space `normal`.
    #[inline]
    pub fn hit(&self, distance: f32, normal: Vec3) -> Surface {
        Surface::new(self.origin + self.direction * distance, normal)
    }
}

/// A point on the ground, a wall or a railing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Surface {
    /// The point, in world space.
    pub point: Vec3,
    /// The outward normal there, in world space.
    pub normal: Vec3,
}

impl Surface {
    /// A surface through `point`, both in world space.
    pub const fn new(point: Vec3, normal: Vec3) -> Self {
        Self { point, normal }
    }

    /// How far `point` lies above the surface's plane, measured along `up`.
    #[inline]
    pub(crate) fn clearance(&self, point: Vec3, up: Vec3) -> f32 {
        (point - self.point).dot(self.normal) / math::greater(up.dot(self.normal), 0.1)
    }
}

/// Looks for ground within `range` metres above and below the plane through `root`.
pub(crate) struct Probe<'a> {
    pub root: Vec3,
    pub up: Vec3,
    pub range: f32,
    pub max_slope: f32,
    pub cast: &'a mut dyn FnMut(Ray) -> Option<Surface>,
}

impl Probe<'_> {
    /// The ground under `point`. Answers that are not finite or not on the ray count as none.
    pub fn under(&mut self, point: Vec3) -> Option<Surface> {
        let origin = self.flatten(point) + self.up * self.range;
        let hit = (self.cast)(Ray { origin, direction: -self.up, length: 2.0 * self.range })?;
        let depth = (origin - hit.point).dot(self.up);
        // A depth of zero is a ray that started inside a wall.
        if !(depth > 1e-4 * self.range && depth <= 2.001 * self.range) {
            return None;
        }
        if hit.normal == self.up {
            return Some(Surface::new(origin - self.up * depth, self.up));
        }
        // Up to 1.4 rad, this is more than the cosine of the steepest slope.
        let is_gentle = |normal: &Vec3| normal.dot(self.up) >= 1.0 - 0.4 * self.max_slope * self.max_slope;
        let clamped = || math::clamp_angle(math::arc(self.up, hit.normal), self.max_slope) * self.up;
        let normal = hit.normal.try_normalize().filter(is_gentle).unwrap_or_else(clamped);
        Some(Surface::new(origin - self.up * depth, normal))
    }

    /// The ground under `point`, or else the root's own plane.
    pub fn under_or_level(&mut self, point: Vec3) -> Surface {
        self.under(point).unwrap_or(Surface::new(self.flatten(point), self.up))
    }

    #[inline]
    pub fn flatten(&self, point: Vec3) -> Vec3 {
        point - self.up * self.height(point)
    }

    #[inline]
    pub fn height(&self, point: Vec3) -> f32 {
        (point - self.root).dot(self.up)
    }

    /// The horizontal part of a vector.
    #[inline]
    pub fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up * vector.dot(self.up)
    }
}
