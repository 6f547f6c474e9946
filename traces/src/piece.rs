//! A stretch of steady rigid motion, in closed form.

use glam::{Quat, Vec3A};

use crate::series::{angle, sinc_cos};
use crate::{Motion, Placement};

/// A turn at a steady rate about a fixed direction, while the origin moves on a line or a helix.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    /// Seconds into the step.
    pub start: f32,
    pub end: f32,
    /// Where the origin is at `start`. Everything else is relative to it, which keeps precision far from zero.
    pub origin: Vec3A,
    /// Its two ends.
    pub motion: Motion,
    axis: Vec3A,
    /// Radians a second about `axis`.
    pub rate: f32,
    /// The part of the origin's velocity that stays as it is.
    steady: Vec3A,
    /// The part that turns with the body, as it is at `start`, and that part turned by 90°.
    turning: Vec3A,
    inward: Vec3A,
    /// The origin's speed, which is constant.
    speed: f32,
}

/// A [`Piece`] at one instant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instant {
    /// From [`Piece::origin`].
    pub offset: Vec3A,
    pub rotation: Quat,
    pub velocity: Vec3A,
    pub spin: Vec3A,
}

impl Piece {
    /// From two checked placements. `curved` asks for the screw motion.
    #[inline(always)]
    pub fn new(from: Placement, to: Placement, start: f32, end: f32, curved: bool) -> Self {
        let per_second = if end - start > 1e-9 { 1.0 / (end - start) } else { 0.0 };
        let turn = to.rotation * from.rotation.conjugate();
        let vector = Vec3A::from_vec4(turn.into());
        let (sin, cos) = (vector.length(), turn.w.abs());
        let origin = Vec3A::from(from.position);
        let velocity = (Vec3A::from(to.position) - origin) * per_second;
        let (axis, half_angle) =
            if sin > 1e-9 { (vector * (1.0 / sin).copysign(turn.w), angle(sin, cos)) } else { (Vec3A::X, 0.0) };
        let (steady, turning) = if curved && half_angle > 0.0 {
            let steady = axis * axis.dot(velocity);
            let chord = velocity - steady;
            // The tangent leads the chord by half the turn, and the arc is longer than the chord.
            (steady, (chord * cos - axis.cross(chord) * sin) * (half_angle / sin))
        } else {
            (velocity, Vec3A::ZERO)
        };
        let rate = 2.0 * half_angle * per_second;
        Self {
            start,
            end,
            origin,
            motion: Motion { from, to, curved },
            axis,
            rate,
            steady,
            turning,
            inward: axis.cross(turning),
            speed: (steady + turning).length(),
        }
    }

    pub fn still(placement: Placement, start: f32, end: f32) -> Self {
        Self::new(placement, placement, start, end, false)
    }

    #[inline(always)]
    pub fn at(&self, time: f32) -> Instant {
        let elapsed = time - self.start;
        let half_angle = 0.5 * self.rate * elapsed;
        let (sinc, cos) = sinc_cos(half_angle);
        let sin = sinc * half_angle;
        let chord = self.turning * cos + self.inward * sin;
        Instant {
            offset: self.steady * elapsed + chord * (sinc * elapsed),
            rotation: Quat::from_vec4((self.axis * sin).extend(cos)) * self.motion.from.rotation,
            velocity: (self.steady - self.turning) + chord * (2.0 * cos),
            spin: self.axis * self.rate,
        }
    }

    pub fn placement(&self, time: f32) -> Placement {
        let now = self.at(time);
        Placement::new((self.origin + now.offset).into(), now.rotation)
    }

    /// No point within `reach` of the origin moves faster than this.
    #[inline]
    pub fn top_speed(&self, reach: f32) -> f32 {
        self.speed + self.rate * reach
    }
}
