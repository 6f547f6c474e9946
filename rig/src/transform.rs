//! Scale, rotation and translation as separate parts.

use glam::{Affine3A, Mat4, Quat, Vec3};
use std::ops::Mul;

/// Scales, then rotates, then translates.
///
/// Products and inverses are exact while the outer scale is the same on all axes. A non-uniform scale above a rotation
/// is a shear, which this type cannot hold: use [`Transform::to_affine`] there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Transform {
    /// In the outer space; metres unless an ancestor scales it.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// A factor along each of the inner axes.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// Rotates, then translates, at unit scale.
    #[inline]
    pub const fn new(translation: Vec3, rotation: Quat) -> Self {
        Self { translation, rotation, scale: Vec3::ONE }
    }

    /// Only translates.
    #[inline]
    pub const fn from_translation(translation: Vec3) -> Self {
        Self::new(translation, Quat::IDENTITY)
    }

    /// Only rotates.
    #[inline]
    pub const fn from_rotation(rotation: Quat) -> Self {
        Self::new(Vec3::ZERO, rotation)
    }

    /// The same transform with another scale.
    #[inline]
    #[must_use]
    pub const fn with_scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// Splits a matrix. Shear is lost, a mirror becomes a negative X scale, and a flat matrix gets no rotation.
    pub fn from_affine(matrix: Affine3A) -> Self {
        let axes = matrix.matrix3;
        let sign = if axes.determinant() < 0.0 { -1.0 } else { 1.0 };
        let scale = Vec3::new(axes.x_axis.length() * sign, axes.y_axis.length(), axes.z_axis.length());
        let rotation = || {
            let x = (axes.x_axis * sign).try_normalize()?;
            let z = x.cross(axes.y_axis).try_normalize()?;
            Some(Quat::from_mat3a(&glam::Mat3A::from_cols(x, z.cross(x), z)).normalize())
        };
        Self { translation: matrix.translation.into(), rotation: rotation().unwrap_or(Quat::IDENTITY), scale }
    }

    /// The same map as a 3×4 matrix.
    #[inline]
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The same map as a 4×4 matrix.
    #[inline]
    pub fn to_mat4(self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Takes a point from the inner space to the outer.
    #[inline]
    pub fn transform_point(self, point: Vec3) -> Vec3 {
        self.translation + self.transform_vector(point)
    }

    /// Takes a displacement from the inner space to the outer.
    #[inline]
    pub fn transform_vector(self, vector: Vec3) -> Vec3 {
        self.rotation * (self.scale * vector)
    }

    /// Takes a point from the outer space to the inner. Exact for any scale; an axis of zero scale gives 0.
    #[inline]
    pub fn inverse_transform_point(self, point: Vec3) -> Vec3 {
        self.rotation.conjugate() * (point - self.translation) * recip_or_zero(self.scale)
    }

    /// The transform that undoes this one. An axis of zero scale stays zero.
    #[inline]
    #[must_use]
    pub fn inverse(self) -> Self {
        Self {
            translation: self.inverse_transform_point(Vec3::ZERO),
            rotation: mirrored(self.rotation.conjugate(), self.scale),
            scale: recip_or_zero(self.scale),
        }
    }

    /// `self` at `t` = 0 and `other` at 1, turning the short way as pose blends do (normalised linear interpolation).
    #[inline]
    #[must_use]
    pub fn lerp(self, other: Self, t: f32) -> Self {
        Self {
            translation: self.translation + (other.translation - self.translation) * t,
            rotation: self.rotation.lerp(other.rotation, t),
            scale: self.scale + (other.scale - self.scale) * t,
        }
    }

    /// Whether no part is NaN or infinite.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }

    /// Whether every component differs by at most `max_difference`; `q` and `-q` count as the same rotation.
    pub fn abs_diff_eq(self, other: Self, max_difference: f32) -> bool {
        self.translation.abs_diff_eq(other.translation, max_difference)
            && self.scale.abs_diff_eq(other.scale, max_difference)
            && (self.rotation.abs_diff_eq(other.rotation, max_difference)
                || self.rotation.abs_diff_eq(-other.rotation, max_difference))
    }

    /// The transform as a pose would hold it, or `None` if a pose refuses it.
    #[inline]
    pub(crate) fn checked(self) -> Option<Self> {
        let rotation = checked_rotation(self.rotation)?;
        (in_range(self.translation) && in_range(self.scale)).then_some(Self { rotation, ..self })
    }
}

/// `outer * inner` applies `inner` first: `parent_model * child_local` is the child in model space.
impl Mul for Transform {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self {
            translation: self.transform_point(inner.translation),
            rotation: self.rotation * mirrored(inner.rotation, self.scale),
            scale: self.scale * inner.scale,
        }
    }
}

/// The rotation as seen through the signs of `scale`: a mirror reverses turns about all axes but its own.
#[inline]
pub(crate) fn mirrored(rotation: Quat, scale: Vec3) -> Quat {
    if scale.is_negative_bitmask() == 0 {
        return rotation;
    }
    let sign = scale.signum();
    Quat::from_vec4(glam::Vec4::from(rotation) * (sign * sign.element_product()).extend(1.0))
}

#[inline]
fn recip_or_zero(v: Vec3) -> Vec3 {
    let recip = v.recip();
    Vec3::select(recip.is_finite_mask(), recip, Vec3::ZERO)
}

/// The bound leaves room for the sums and products of a blend to stay finite.
#[inline]
pub(crate) fn in_range(v: Vec3) -> bool {
    v.abs().cmple(Vec3::splat(1e12)).all()
}

/// A unit quaternion keeps its bits, so that reading a joint and writing it back changes nothing.
#[inline(always)]
pub(crate) fn checked_rotation(q: Quat) -> Option<Quat> {
    let length_squared = q.length_squared();
    if (length_squared - 1.0).abs() <= 2e-6 {
        Some(q)
    } else {
        (length_squared.is_finite() && length_squared > 1e-12).then(|| q / length_squared.sqrt())
    }
}

impl From<Transform> for Affine3A {
    #[inline]
    fn from(transform: Transform) -> Self {
        transform.to_affine()
    }
}

impl From<Transform> for Mat4 {
    #[inline]
    fn from(transform: Transform) -> Self {
        transform.to_mat4()
    }
}
