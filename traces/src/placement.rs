//! Where a rigid thing is.

use std::ops::Mul;

use glam::{Affine3A, Mat4, Quat, Vec3};

use crate::Status;

/// Largest coordinate accepted, in metres. Products of a few of them stay finite in `f32`.
pub(crate) const FARTHEST: f32 = 1e7;

/// A position and a rotation in world space. Shapes are never scaled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Placement {
    /// The local origin in world space, in metres.
    pub position: Vec3,
    /// From local to world space. It is normalised on use.
    pub rotation: Quat,
}

impl Placement {
    /// At the world's origin, not turned.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// A placement from its two parts.
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// At `position`, not turned.
    pub const fn at(position: Vec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }

    /// Takes a point from local to world space.
    #[inline]
    pub fn transform_point(&self, local: Vec3) -> Vec3 {
        self.position + self.rotation * local
    }

    /// Takes a point from world to local space.
    #[inline]
    pub fn inverse_transform_point(&self, world: Vec3) -> Vec3 {
        self.rotation.conjugate() * (world - self.position)
    }

    /// The placement that undoes this one. The rotation must be a unit quaternion.
    #[inline]
    #[must_use]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self::new(rotation * -self.position, rotation)
    }

    /// The same placement with a unit rotation, if it is usable.
    #[inline(always)]
    pub(crate) fn checked(self) -> Result<Self, Status> {
        let length_squared = self.rotation.length_squared();
        if !in_range(self.position) {
            Err(Status::BadNumber)
        } else if (length_squared - 1.0).abs() < 1e-6 {
            Ok(self)
        } else if (1e-12..1e12).contains(&length_squared) {
            Ok(Self::new(self.position, self.rotation / length_squared.sqrt()))
        } else {
            Err(Status::BadNumber)
        }
    }
}

/// False for NaN too.
#[inline]
pub(crate) fn in_range(v: Vec3) -> bool {
    v.length_squared() <= FARTHEST * FARTHEST
}

impl From<(Vec3, Quat)> for Placement {
    fn from((position, rotation): (Vec3, Quat)) -> Self {
        Self::new(position, rotation)
    }
}

/// Drops the scale.
impl From<Affine3A> for Placement {
    fn from(matrix: Affine3A) -> Self {
        let (_, rotation, position) = matrix.to_scale_rotation_translation();
        Self::new(position, rotation)
    }
}

/// Drops the scale.
impl From<Mat4> for Placement {
    fn from(matrix: Mat4) -> Self {
        Affine3A::from_mat4(matrix).into()
    }
}

impl From<Placement> for (Vec3, Quat) {
    fn from(placement: Placement) -> Self {
        (placement.position, placement.rotation)
    }
}

impl From<Placement> for Affine3A {
    fn from(placement: Placement) -> Self {
        Self::from_rotation_translation(placement.rotation, placement.position)
    }
}

/// `hand * grip` takes a placement that is local to `hand` into the world.
impl Mul for Placement {
    type Output = Self;

    #[inline]
    fn mul(self, local: Self) -> Self {
        Self::new(self.transform_point(local.position), self.rotation * local.rotation)
    }
}
