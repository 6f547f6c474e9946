//! Rotations that glam lacks, or gives too coarsely.

use glam::{Mat3, Quat, Vec3, Vec4};
pub use sinew_rig::math::{asin, atan2, exp};
use sinew_rig::{JointId, Pose, Skeleton, Transform};

/// The shortest turn from one direction to another; none if either is zero. Unlike glam's, it keeps tiny angles.
pub fn arc(from: Vec3, to: Vec3) -> Quat {
    let (Some(from), Some(to)) = (from.try_normalize(), to.try_normalize()) else { return Quat::IDENTITY };
    match (from + to).try_normalize().filter(|_| from.dot(to) > -0.999_999) {
        Some(half) => Quat::from_vec4(from.cross(half).extend(from.dot(half))).normalize(),
        None => Quat::from_vec4(from.any_orthonormal_vector().extend(0.0)),
    }
}

/// The turn about a unit `axis` that takes `from` nearest to `to`.
pub fn roll(axis: Vec3, from: Vec3, to: Vec3) -> Quat {
    let (from, to) = (from.reject_from_normalized(axis), to.reject_from_normalized(axis));
    Quat::from_axis_angle(axis, atan2(from.cross(to).dot(axis), from.dot(to)))
}

/// The part of a rotation that is about a unit `axis`.
#[inline]
pub fn twist(rotation: Quat, axis: Vec3) -> Quat {
    Quat::from_vec4((axis * rotation.xyz().dot(axis)).extend(rotation.w).normalize_or(Vec4::W))
}

/// The rotation that takes +Y to `up` and +X as near to `left` as it can.
pub fn frame(left: Vec3, up: Vec3) -> Quat {
    let up = up.normalize_or(Vec3::Y);
    let left = left.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))).normalize()
}

/// Every joint in model space.
pub fn model_transforms(skeleton: &Skeleton, pose: &Pose) -> Vec<Transform> {
    let mut model: Vec<Transform> = Vec::with_capacity(skeleton.len());
    for (joint, local) in skeleton.joints().zip(pose.iter()) {
        model.push(skeleton.parent(joint).map_or(local, |parent| model[parent.index()] * local));
    }
    model
}

/// One joint's position in model space.
#[inline]
pub fn position(skeleton: &Skeleton, pose: &Pose, joint: JointId) -> Vec3 {
    skeleton.ancestors(joint).fold(pose.translation(joint), |point, above| pose.get(above).transform_point(point))
}

/// What a local rotation is multiplied with, by component, under a parent that is mirrored in model space.
pub fn mirror(parent: &Transform) -> Vec4 {
    let sign = parent.scale.signum();
    (sign * sign.element_product()).extend(1.0)
}

/// The angle of a rotation's twist about +Y, in radians.
pub fn yaw_of(rotation: Quat) -> f32 {
    2.0 * atan2(rotation.y, rotation.w)
}

/// 0 up to the first of two values and 1 from the second, with a smooth step between. NaN gives 0.
pub fn ramp(value: f32, [from, to]: [f32; 2]) -> f32 {
    let t = (value - from) / (to - from);
    if t > 0.0 { t.min(1.0) * t.min(1.0) * (3.0 - 2.0 * t.min(1.0)) } else { 0.0 }
}
