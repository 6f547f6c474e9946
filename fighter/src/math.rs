//! Headings, easing and segments.

use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{Placement, Transform, math};
use std::f32::consts::{PI, TAU};

/// The angle about +Y from +Z to `direction`, in radians. Positive is to the left.
pub fn heading(direction: Vec3) -> f32 {
    if direction.x == 0.0 && direction.z == 0.0 { 0.0 } else { math::atan2(direction.x, direction.z) }
}

/// The level unit vector with this [`heading`].
pub fn direction(heading: f32) -> Vec3 {
    let (sin, cos) = math::sin_cos(heading);
    Vec3::new(sin, 0.0, cos)
}

/// The part of `rotation` that is about +Y, in radians.
pub fn yaw(rotation: Quat) -> f32 {
    wrap(2.0 * math::atan2(rotation.y, rotation.w))
}

/// The same angle from -π to π.
pub fn wrap(angle: f32) -> f32 {
    if (-PI..PI).contains(&angle) {
        return angle;
    }
    (angle + PI).rem_euclid(TAU) - PI
}

/// `vector` without its vertical part.
pub fn level(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
pub fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = if to > from { ((x - from) / (to - from)).clamp(0.0, 1.0) } else { f32::from(x >= to) };
    t * t * (3.0 - 2.0 * t)
}

/// The fraction of the way that exponential easing at `rate` per second covers in `dt` seconds.
pub fn easing(rate: f32, dt: f32) -> f32 {
    1.0 - math::exp(-rate * dt)
}

/// Rounded to three decimals, so that it reads well in a file.
pub fn rounded(number: f32) -> f32 {
    (number * 1000.0).round() / 1000.0 + 0.0
}

/// `transform` without its scale.
pub fn placement(transform: Transform) -> Placement {
    Placement::new(transform.translation, transform.rotation)
}

/// Whether a vector is finite, and small enough to be squared.
pub fn is_sound(vector: Vec3) -> bool {
    vector.length_squared() < 1e18
}
