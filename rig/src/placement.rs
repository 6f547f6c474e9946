//! Where a rigid thing is.

use std::ops::Mul;

use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3, Vec4};

use crate::Transform;

/// A position and a rotation, with no scale: where a rigid body, a weapon or a shape is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Placement {
    /// The origin, in metres.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
}

impl Placement {
    /// At the origin, unturned.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// A placement from its two parts.
    #[inline]
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// At `position`, not turned.
    pub const fn at(position: Vec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }

    /// Takes a point from this placement's space to the one outside it, as `*` does.
    #[inline]
    pub fn transform_point(&self, local: Vec3) -> Vec3 {
        *self * local
    }

    /// Takes a point from the space outside into this placement's.
    #[inline]
    pub fn inverse_transform_point(&self, world: Vec3) -> Vec3 {
        self.rotation.conjugate() * (world - self.position)
    }

    /// The placement that undoes this one.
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
    /// NaN and infinity fail. The solvers ignore a placement that fails.
    #[inline]
    pub fn is_valid(self) -> bool {
        self.position.length_squared() < 1e12 && (self.rotation.length_squared() - 1.0).abs() < 0.02
    }
}

impl Mul for Placement {
    type Output = Self;

    #[inline]
    fn mul(self, local: Self) -> Self {
        Self::new(self * local.position, self.rotation * local.rotation)
    }
}

impl Mul<Vec3> for Placement {
    type Output = Vec3;

    #[inline]
    fn mul(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }
}

impl From<(Vec3, Quat)> for Placement {
    fn from((position, rotation): (Vec3, Quat)) -> Self {
        Self::new(position, rotation)
    }
}

impl From<Placement> for (Vec3, Quat) {
    fn from(placement: Placement) -> Self {
        (placement.position, placement.rotation)
    }
}

/// Drops the scale.
impl From<Transform> for Placement {
    #[inline]
    fn from(transform: Transform) -> Self {
        Self::new(transform.translation, transform.rotation)
    }
}

impl From<Placement> for Transform {
    #[inline]
    fn from(placement: Placement) -> Self {
        Self::new(placement.position, placement.rotation)
    }
}

/// Drops the scale, which is split off as by [`Transform::from_affine`].
impl From<Affine3A> for Placement {
    #[inline]
    fn from(matrix: Affine3A) -> Self {
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
        let (square, scale) = (x.length_squared(), x.length());
        let skew = (x.cross(y) - z * scale).length_squared() + (y.cross(z) - x * scale).length_squared();
        // The usual, uniform scale takes a short cut.
        let rotation = if skew < 1e-10 * square * square {
            rotation_of(&matrix.matrix3, scale)
        } else {
            Transform::from_affine(matrix).rotation
        };
        Self::new(matrix.translation.into(), rotation)
    }
}

/// The rotation in a matrix of the uniform `scale`, with no branch that depends on it.
///
/// Each row of this symmetric matrix is a multiple of the quaternion, and the one with the largest diagonal is the most
/// exact (Shepperd 1978).
#[inline]
fn rotation_of(&Mat3A { x_axis: x, y_axis: y, z_axis: z }: &Mat3A, scale: f32) -> Quat {
    let (xy, xz, yz) = (x.y + y.x, x.z + z.x, y.z + z.y);
    let (wx, wy, wz) = (y.z - z.y, z.x - x.z, x.y - y.x);
    let rows = [
        Vec4::new((scale + x.x) - (y.y + z.z), xy, xz, wx),
        Vec4::new(xy, (scale - x.x) + (y.y - z.z), yz, wy),
        Vec4::new(xz, yz, (scale - x.x) - (y.y - z.z), wz),
        Vec4::new(wx, wy, wz, (scale + x.x) + (y.y + z.z)),
    ];
    let largest = if z.z <= 0.0 { usize::from(y.y > x.x) } else { 2 + usize::from(x.x + y.y > 0.0) };
    Quat::from_vec4(rows[largest].normalize())
}

impl From<Placement> for Affine3A {
    #[inline]
    fn from(placement: Placement) -> Self {
        Self::from_rotation_translation(placement.rotation, placement.position)
    }
}

/// Drops the scale.
impl From<Mat4> for Placement {
    fn from(matrix: Mat4) -> Self {
        Affine3A::from_mat4(matrix).into()
    }
}

#[cfg(feature = "glamx")]
impl From<glamx::Pose3> for Placement {
    fn from(pose: glamx::Pose3) -> Self {
        Self::new(pose.translation, pose.rotation)
    }
}

#[cfg(feature = "glamx")]
impl From<Placement> for glamx::Pose3 {
    fn from(placement: Placement) -> Self {
        Self::from_parts(placement.position, placement.rotation)
    }
}
