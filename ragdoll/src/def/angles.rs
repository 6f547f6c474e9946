//! A joint's rotation as the angles that its limits are given in.

use std::f32::consts::{PI, TAU};

use sinew_rig::math;

use crate::glam::{Quat, Vec2};

/// A rotation in a joint's axes, as a twist about X followed by a swing about an axis across it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SwingTwist {
    pub twist: f32,
    /// The angle of the swing, the cosine of half of it, and the Y and Z of its unit axis.
    pub swing: f32,
    #[cfg_attr(not(feature = "rapier"), expect(dead_code, reason = "only that back end aims its joints by it"))]
    pub cos_half: f32,
    pub axis: Vec2,
}

impl SwingTwist {
    pub fn of(q: Quat) -> Self {
        let q = if q.w < 0.0 { -q } else { q };
        let cos_half = (q.w * q.w + q.x * q.x).sqrt();
        let turn = Vec2::new(q.w, q.x).normalize_or(Vec2::X);
        let across = Vec2::new(q.y * turn.x - q.z * turn.y, q.z * turn.x + q.y * turn.y);
        let sin_half = across.length();
        Self {
            twist: 2.0 * math::atan2(q.x, q.w),
            swing: 2.0 * math::atan2(sin_half, cos_half),
            cos_half,
            axis: if sin_half > 1e-6 { across / sin_half } else { Vec2::X },
        }
    }

    /// How far an ellipse with these half axes lets this swing go.
    pub fn edge(&self, half_axes: Vec2) -> f32 {
        (self.axis / half_axes).length_recip()
    }
}

/// The angle about X of a hinge's rotation, within π of `middle`.
pub(crate) fn hinge_angle(q: Quat, middle: f32) -> f32 {
    (2.0 * math::atan2(q.x, q.w) - middle + PI).rem_euclid(TAU) - PI + middle
}
