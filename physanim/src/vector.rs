//! The range and rotation helpers that the solvers share.

use sinew_rig::math;

use crate::glam::{Quat, Vec3};

/// Whether products of a few such vectors stay finite. False for NaN.
#[inline]
pub(crate) fn in_range(v: Vec3) -> bool {
    v.length_squared() < 1e12
}

/// The rotation vector that turns `from` into `to` the short way, in the space that both are given in.
///
/// glam's `to_scaled_axis` may go the long way, and is slower on the small angles that most steps have.
#[inline]
pub(crate) fn turn(from: Quat, to: Quat) -> Vec3 {
    let q = to * from.conjugate();
    let (v, w) = if q.w < 0.0 { (-q.xyz(), -q.w) } else { (q.xyz(), q.w) };
    let sin2 = v.length_squared();
    if sin2 < 0.01 {
        // The series of 2·asin(s)/s, exact to f32 here.
        v * (2.0 + sin2 * (1.0 / 3.0 + sin2 * 0.15))
    } else {
        let sin = sin2.sqrt();
        v * (2.0 * math::atan2(sin, w) / sin)
    }
}
