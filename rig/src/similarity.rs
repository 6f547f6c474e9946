//! The usual joint: one scale for all axes, and no mirror.

use crate::{JointId, Placement, Pose};
use glam::{Quat, Vec3A};
use std::ops::Mul;

/// Scales evenly, then rotates, then translates.
///
/// It is the quickest way to a few joints in model space, since no matrix has to be made or taken apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Similarity {
    /// A unit quaternion.
    pub rotation: Quat,
    /// In the outer space.
    pub position: Vec3A,
    /// A positive factor.
    pub scale: f32,
}

impl Similarity {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { rotation: Quat::IDENTITY, position: Vec3A::ZERO, scale: 1.0 };

    /// A joint's local transform, if its scale is positive and even but for rounding.
    #[inline(always)]
    pub fn of_joint(pose: &Pose, joint: JointId) -> Option<Self> {
        let local = pose.get(joint);
        let [x, y, z] = local.scale.to_array();
        let is_even = (y - x).abs() + (z - x).abs() < 2e-6 * x;
        is_even.then_some(Self { rotation: local.rotation, position: local.translation.into(), scale: x })
    }

    /// Takes a point from the inner space to the outer.
    #[inline(always)]
    pub fn transform_point(self, point: Vec3A) -> Vec3A {
        self.position + self.rotate(point * self.scale)
    }

    /// Takes a direction from the inner space to the outer.
    #[inline(always)]
    pub fn rotate(self, direction: Vec3A) -> Vec3A {
        // Two cross products take fewer instructions than glam's dot products.
        let axis = Vec3A::from_vec4(self.rotation.into());
        let across = (axis + axis).cross(direction);
        direction + across * self.rotation.w + axis.cross(across)
    }
}

/// `outer * inner` applies `inner` first.
impl Mul for Similarity {
    type Output = Self;

    #[inline(always)]
    fn mul(self, inner: Self) -> Self {
        Self {
            rotation: self.rotation * inner.rotation,
            position: self.transform_point(inner.position),
            scale: self.scale * inner.scale,
        }
    }
}

impl From<Placement> for Similarity {
    #[inline(always)]
    fn from(placement: Placement) -> Self {
        Self { rotation: placement.rotation, position: placement.position.into(), scale: 1.0 }
    }
}

/// Drops the scale.
impl From<Similarity> for Placement {
    #[inline(always)]
    fn from(similarity: Similarity) -> Self {
        Self::new(similarity.position.into(), similarity.rotation)
    }
}

#[test]
fn products_match_those_of_matrices_and_uneven_joints_are_refused() {
    use glam::{Vec3, vec3};
    let (mut pose, joints) = (Pose::identity(2), [0, 1].map(JointId::new));
    for (joint, (at, scale)) in joints.into_iter().zip([(vec3(1.0, -2.0, 0.5), 0.5), (vec3(-0.3, 0.7, 2.0), 3.0)]) {
        let _ = pose.set(joint, crate::Transform::new(at, Quat::from_scaled_axis(at)).with_scale(Vec3::splat(scale)));
    }
    let [outer, inner] = joints.map(|joint| Similarity::of_joint(&pose, joint).unwrap());
    let (matrix, point) =
        (pose.get(joints[0]).to_affine() * pose.get(joints[1]).to_affine(), Vec3A::new(0.2, 0.4, -1.0));
    assert!((outer * inner).transform_point(point).distance(matrix.transform_point3a(point)) < 1e-5);
    for scale in [vec3(1.0, 1.001, 1.0), Vec3::NEG_ONE, Vec3::ZERO] {
        let _ = pose.set_scale(joints[0], scale);
        assert_eq!(Similarity::of_joint(&pose, joints[0]), None);
    }
}
