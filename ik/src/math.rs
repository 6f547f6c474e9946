//! Rotation helpers that stay exact at tiny angles and near a half turn.

use glam::{Mat3A, Mat4, Quat, Vec3, Vec3A, Vec4};
pub(crate) use sinew_rig::math::{asin, atan2, cbrt, cos, exp, sin};

/// Lengths under this many metres count as zero.
pub(crate) const TINY: f32 = 1e-9;

/// One instruction, where `f32::max` takes several to look after NaN.
#[inline]
pub(crate) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Four dot products in about the time of two.
#[inline]
pub(crate) fn dots(a: [Vec3A; 4], b: [Vec3A; 4]) -> Vec4 {
    let product = |i: usize| (a[i] * b[i]).extend(0.0);
    let terms = Mat4::from_cols(product(0), product(1), product(2), product(3)).transpose();
    terms.x_axis + terms.y_axis + terms.z_axis
}

/// The shortest rotation from unit `from` to unit `to`; opposite vectors turn about `fallback`.
///
/// `Quat::from_rotation_arc` returns the identity below about 0.0007 rad, which would be an accuracy floor.
#[inline]
pub(crate) fn arc_a(from: Vec3A, to: Vec3A, fallback: Vec3A) -> Quat {
    // `|from + to|² / 2` equals `1 + from · to` without the cancellation near a half turn.
    let sum = from + to;
    let w = 0.5 * sum.length_squared();
    if w > 0.25 {
        return Quat::from_vec4(from.cross(sum).extend(w) / (w + w).sqrt());
    }
    if w < 1e-11 {
        return Quat::from_vec4(perpendicular(fallback, from).extend(0.0));
    }
    Quat::from_vec4(from.cross(sum).extend(w).normalize())
}

/// [`arc_a`] for any two vectors; the identity if either has no direction.
pub(crate) fn arc(from: Vec3, to: Vec3) -> Quat {
    match (from.try_normalize(), to.try_normalize()) {
        (Some(from), Some(to)) => arc_a(from.into(), to.into(), Vec3A::ZERO),
        _ => Quat::IDENTITY,
    }
}

/// The unit part of `v` across unit `axis`, or some perpendicular if it has none.
#[inline]
pub(crate) fn perpendicular(v: Vec3A, axis: Vec3A) -> Vec3A {
    let across = v - axis * v.dot(axis);
    let squared = across.length_squared();
    if squared > 1e-8 * v.length_squared() && squared > 1e-30 {
        across / squared.sqrt()
    } else {
        axis.any_orthonormal_vector()
    }
}

/// The angle of a rotation, 0 to π.
pub(crate) fn angle(q: Quat) -> f32 {
    2.0 * atan2(q.xyz().length(), q.w.abs())
}

/// The angle between two rotations, 0 to π.
pub(crate) fn angle_between(a: Quat, b: Quat) -> f32 {
    angle(a.conjugate() * b)
}

/// The angle about unit `axis` from `from` to `to`, -π to π.
pub(crate) fn angle_about(axis: Vec3, from: Vec3, to: Vec3) -> f32 {
    atan2(axis.dot(from.cross(to)), from.dot(to) - from.dot(axis) * to.dot(axis))
}

/// The same rotation with `w >= 0`.
pub(crate) fn positive(q: Quat) -> Quat {
    if q.w < 0.0 { -q } else { q }
}

/// Axis times angle, the short way round.
pub(crate) fn log(q: Quat) -> Vec3 {
    positive(q).xyz().normalize_or_zero() * angle(q)
}

/// A share of a rotation, the short way round.
pub(crate) fn part(q: Quat, share: f32) -> Quat {
    if share == 1.0 { q } else { Quat::from_scaled_axis(log(q) * share) }
}

/// `q` cut down to at most `limit` radians.
pub(crate) fn clamp_angle(q: Quat, limit: f32) -> Quat {
    // Half an angle is less than its tangent, which settles the usual case with no arc tangent.
    if 2.0 * q.xyz().length() <= limit * q.w.abs() {
        return q;
    }
    let angle = angle(q);
    if angle > limit { part(q, limit / angle) } else { q }
}

/// Splits `q` into `swing * twist` about unit `axis`, the twist as an angle from -π to π.
pub(crate) fn swing_twist(q: Quat, axis: Vec3) -> (Quat, f32) {
    let q = positive(q);
    let twist = 2.0 * atan2(q.xyz().dot(axis), q.w);
    (q * Quat::from_axis_angle(axis, -twist), twist)
}

/// `q` with its swing away from unit `axis` and its twist about it limited.
pub(crate) fn clamp_cone(q: Quat, axis: Vec3, max_swing: f32, max_twist: f32) -> Quat {
    let (swing, twist) = swing_twist(q, axis);
    clamp_angle(swing, max_swing) * Quat::from_axis_angle(axis, twist.clamp(-max_twist, max_twist))
}

/// The rotation in a matrix that may be scaled. A mirror is taken to lie on X, as glam does.
pub(crate) fn rotation_of(m: &Mat3A) -> Quat {
    let (Some(y), Some(z)) = (m.y_axis.try_normalize(), m.z_axis.try_normalize()) else {
        return Quat::IDENTITY;
    };
    let z = perpendicular(z, y);
    Quat::from_mat3a(&Mat3A::from_cols(y.cross(z), y, z)).normalize()
}

/// `turn` as seen from inside `frame`, which may be evenly scaled or mirrored.
#[inline]
pub(crate) fn into_frame(frame: &Mat3A, turn: Quat) -> Quat {
    // An axis is a pseudovector: it takes the cofactor matrix, which here is `det / scale²` times the frame.
    let (x, y, z) = (frame.x_axis, frame.y_axis, frame.z_axis);
    let (axis, squared) = (Vec3A::from_vec4(turn.into()), x.length_squared());
    let factor = x.cross(y).dot(z) / (squared * squared);
    Quat::from_vec4((Vec3A::from_vec4(dots([x, y, z, z], [axis; 4])) * factor).extend(turn.w))
}

/// A rotation as given by a caller: normalised, or `None` if it is zero or not finite.
pub(crate) fn unit(q: Quat) -> Option<Quat> {
    glam::Vec4::from(q).try_normalize().map(Quat::from_vec4)
}

/// The share of the remaining way that an exponential approach at `rate` per second covers in `dt`.
pub(crate) fn ease(rate: f32, dt: f32) -> f32 {
    1.0 - exp(-rate * dt)
}

/// `from` moved toward `to` by at most `step`.
pub(crate) fn toward(from: f32, to: f32, step: f32) -> f32 {
    if (to - from).abs() <= step { to } else { from + step.copysign(to - from) }
}

/// 0 at `from`, 1 at `to`, with level ends.
pub(crate) fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A step length that is safe to use: negative and non-finite steps count as no time, and none is over 10 s.
pub(crate) fn step(dt: f32) -> f32 {
    if dt.is_finite() { dt.clamp(0.0, 10.0) } else { 0.0 }
}

/// Whether a point is finite and small enough that its square is too.
#[inline]
pub(crate) fn sane(point: Vec3) -> bool {
    point.abs().cmplt(Vec3::splat(1e15)).all()
}
