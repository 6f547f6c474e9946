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
    pub axis: Vec3A,
    /// Radians a second about `axis`.
    pub rate: f32,
    /// The part of the origin's velocity that stays as it is.
    steady: Vec3A,
    /// The part that turns with the body, as it is at `start`, and that part turned by 90°.
    turning: Vec3A,
    inward: Vec3A,
    /// The origin's speed and the size of its acceleration. Both are constant.
    pub speed: f32,
    pub acceleration: f32,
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

/// How far a [`Piece`] has come: the time since its start, and functions of half the angle turned.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Phase {
    elapsed: f32,
    sinc: f32,
    sin: f32,
    cos: f32,
}

/// The way of one point during a [`Piece`]. It takes no quaternion to evaluate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Orbit {
    start: Vec3A,
    steady: Vec3A,
    turning: Vec3A,
    inward: Vec3A,
}

impl Orbit {
    /// Position and velocity.
    #[inline(always)]
    pub fn at(&self, Phase { elapsed, sinc, sin, cos }: Phase) -> (Vec3A, Vec3A) {
        let chord = self.turning * cos + self.inward * sin;
        let position = (self.start + self.steady * elapsed) + chord * (sinc * elapsed);
        (position, (self.steady - self.turning) + chord * (2.0 * cos))
    }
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
            acceleration: rate * turning.length(),
        }
    }

    pub fn still(placement: Placement, start: f32, end: f32) -> Self {
        Self::new(placement, placement, start, end, false)
    }

    #[inline(always)]
    pub fn phase(&self, time: f32) -> Phase {
        let elapsed = time - self.start;
        let half_angle = 0.5 * self.rate * elapsed;
        let (sinc, cos) = sinc_cos(half_angle);
        Phase { elapsed, sinc, sin: sinc * half_angle, cos }
    }

    #[inline(always)]
    pub fn rotation(&self, phase: Phase) -> Quat {
        Quat::from_vec4((self.axis * phase.sin).extend(phase.cos)) * self.motion.from.rotation
    }

    /// The way of the origin, which starts at `shift`.
    #[inline(always)]
    pub fn origin_orbit(&self, shift: Vec3A) -> Orbit {
        Orbit { start: shift, steady: self.steady, turning: self.turning, inward: self.inward }
    }

    /// The way of a point of the body, given that the origin starts at `shift`.
    #[inline(always)]
    pub fn orbit(&self, local: Vec3A, shift: Vec3A) -> Orbit {
        let arm = self.motion.from.rotation * local;
        let turning = self.turning + self.spin().cross(arm);
        Orbit { start: shift + arm, steady: self.steady, turning, inward: self.axis.cross(turning) }
    }

    #[inline(always)]
    pub fn spin(&self) -> Vec3A {
        self.axis * self.rate
    }

    #[inline(always)]
    pub fn at(&self, time: f32) -> Instant {
        let phase = self.phase(time);
        let (offset, velocity) = self.origin_orbit(Vec3A::ZERO).at(phase);
        Instant { offset, rotation: self.rotation(phase), velocity, spin: self.spin() }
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

    /// No point within `reach` of the origin accelerates more than this.
    #[inline]
    pub fn top_acceleration(&self, reach: f32) -> f32 {
        self.acceleration + self.rate * self.rate * reach
    }
}
