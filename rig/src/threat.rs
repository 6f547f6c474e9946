//! A blow that is on its way: `sinew-traces` predicts it, and `sinew-ik` meets it.

use glam::{Affine3A, Vec3};

/// Where, when and how a blow or a missile will arrive. A prediction is in world space; a guard takes it in the
/// defender's model space, so pass it through [`transformed`](Self::transformed).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Threat {
    /// Seconds from now. Zero if the weapon has arrived already.
    pub time: f32,
    /// Where it arrives, in metres: for a prediction, on the surface of the guarded volume.
    pub point: Vec3,
    /// Unit direction out of the guarded volume there. Zero if it is not known.
    pub normal: Vec3,
    /// Velocity of the weapon there, in m/s. A shield faces against it.
    pub velocity: Vec3,
    /// Direction of the blade then, which a guarding sword should cross. Zero for a thrust or a missile.
    pub blade: Vec3,
}

impl Threat {
    /// Something that will arrive at `point`, travelling along `direction` (of any length): an arrow or a thrust.
    ///
    /// A guard meets a point on or near the body further out, on the line along which it comes.
    pub const fn new(point: Vec3, direction: Vec3) -> Self {
        Self { time: 0.0, point, normal: Vec3::ZERO, velocity: direction, blade: Vec3::ZERO }
    }

    /// Makes it a cut, whose blade lies along `axis` (either way round) as it arrives. A sword is laid across that.
    #[must_use]
    pub const fn blade(mut self, axis: Vec3) -> Self {
        self.blade = axis;
        self
    }

    /// The same threat in another space, such as from world to model space.
    #[must_use]
    pub fn transformed(self, by: impl Into<Affine3A>) -> Self {
        let by: Affine3A = by.into();
        Self {
            time: self.time,
            point: by.transform_point3(self.point),
            normal: by.transform_vector3(self.normal).normalize_or_zero(),
            velocity: by.transform_vector3(self.velocity),
            blade: by.transform_vector3(self.blade),
        }
    }
}
