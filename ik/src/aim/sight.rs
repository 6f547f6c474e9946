//! Aiming on plain values.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec3};

use crate::error::{self, Error};
use crate::{Status, math};

/// A ray that misses by less than this many radians is on target.
pub(super) const ON_TARGET: f32 = 1e-3;

/// A joint that takes part in an aim, for engines with their own skeleton type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pivot {
    /// Where the joint is before the aim.
    pub position: Vec3,
    /// Its part of the whole turn, relative to the others.
    pub share: f32,
    /// The answer: its turn about `position`. Joint `k`'s new rotation is `turn[0] * … * turn[k] * old`.
    pub turn: Quat,
}

impl Pivot {
    /// A joint at `position` that takes `share` of the turn.
    pub const fn new(position: Vec3, share: f32) -> Self {
        Self { position, share, turn: Quat::IDENTITY }
    }

    /// The turn as a local correction: the joint's new local rotation is `old * correction`.
    ///
    /// `joint` places the joint in the sight's space before the aim. It may be evenly scaled or mirrored.
    pub fn local(&self, joint: &Affine3A) -> Quat {
        math::into_frame(&joint.matrix3, self.turn)
    }
}

/// How far an aim may turn from the animated direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AimLimit(Kind);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Cone(f32),
    Upright { up: Vec3, yaw: f32, pitch: f32 },
}

impl AimLimit {
    /// The shortest turn, however far.
    pub const FREE: Self = Self(Kind::Cone(PI));

    /// The shortest turn, of at most `angle` radians. For arms and turrets on a ball joint.
    pub fn cone(angle: f32) -> Result<Self, Error> {
        Ok(Self(Kind::Cone(error::within("aim cone", angle, 0.0..=PI)?)))
    }

    /// At most `yaw` radians about `up` and `pitch` toward it, with no roll. For heads and spines.
    pub fn upright(up: Vec3, yaw: f32, pitch: f32) -> Result<Self, Error> {
        let (yaw, pitch) = (error::within("aim yaw", yaw, 0.0..=PI)?, error::within("aim pitch", pitch, 0.0..=PI)?);
        Ok(Self(Kind::Upright { up: error::direction("aim up", up)?, yaw, pitch }))
    }

    /// The turn that takes `from` to `to`, which are equally long, as an outer and an inner rotation vector.
    fn turn(&self, forward: Vec3, from: Vec3, to: Vec3) -> [Vec3; 2] {
        match self.0 {
            Kind::Cone(limit) => {
                let (across, along) = (from.cross(to), from.dot(to));
                let sine = across.length();
                // Near a half turn the cross product has no direction.
                let (axis, angle) = if sine > 1e-12 && sine > -along {
                    (across / sine, math::atan2(sine, along))
                } else {
                    let turn = math::log(math::arc(from, to));
                    (turn.normalize_or_zero(), turn.length())
                };
                [axis * limited(angle, limit), Vec3::ZERO]
            }
            Kind::Upright { up, yaw, pitch } => {
                let level: Vec3 = math::perpendicular(forward.into(), up.into()).into();
                let side = level.cross(up);
                let (ahead, above) = (from.dot(level), from.dot(up));
                let radius = (ahead * ahead + above * above).sqrt().max(math::TINY);
                let raise = math::asin((to.dot(up) / radius).clamp(-1.0, 1.0));
                let raise = (raise - math::atan2(above, ahead) + PI).rem_euclid(TAU) - PI;
                let turn = math::angle_about(up, Quat::from_axis_angle(side, raise) * from, to);
                [up * limited(turn, yaw), side * raise.clamp(-pitch, pitch)]
            }
        }
    }
}

/// `angle` within `limit`. It returns to zero as the target passes behind, where left and right would swap.
fn limited(angle: f32, limit: f32) -> f32 {
    if angle.abs() <= limit {
        return angle;
    }
    limit.copysign(angle) * math::smoothstep(PI, limit.max(PI - 0.7), angle.abs())
}

/// A line of sight or fire, carried by the last [`Pivot`], in any one space.
///
/// ```
/// # use sinew_ik::{Pivot, Sight, glam::Vec3};
/// let mut joints = [Pivot::new(Vec3::Y * 1.4, 1.0), Pivot::new(Vec3::Y * 1.6, 2.0)];
/// let eyes = Sight::new(Vec3::new(0.0, 1.7, 0.1), Vec3::Z);
/// assert!(eyes.aim(&mut joints, Vec3::new(2.0, 1.0, 3.0), 1.0).is_reached());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    origin: Vec3,
    forward: Vec3,
    limit: AimLimit,
}

impl Sight {
    /// A ray from `origin` (the eyes, a muzzle) along `forward`, without limits.
    pub const fn new(origin: Vec3, forward: Vec3) -> Self {
        Self { origin, forward, limit: AimLimit::FREE }
    }

    /// Limits the whole turn.
    #[must_use]
    pub const fn limit(mut self, limit: AimLimit) -> Self {
        self.limit = limit;
        self
    }

    /// Fills in each pivot's turn, root first, so that the ray passes through `target`. `weight` is 0 to 1.
    pub fn aim(&self, pivots: &mut [Pivot], target: Vec3, weight: f32) -> Status {
        pivots.iter_mut().for_each(|pivot| pivot.turn = Quat::IDENTITY);
        let total: f32 = pivots.iter().map(|pivot| pivot.share).sum();
        let sound = pivots.iter().all(|pivot| math::sane(pivot.position) && pivot.share >= 0.0);
        let sound = sound && total.is_normal() && math::sane(target) && math::sane(self.origin) && !weight.is_nan();
        let (true, Some(forward), Some(last)) = (sound, self.forward.try_normalize(), pivots.last()) else {
            return Status::BadNumber;
        };
        let (mut centre, offset) = (last.position, self.origin - last.position);
        let mut turn = [Vec3::ZERO; 2];
        let (mut too_close, mut last) = (false, (centre, Quat::IDENTITY));
        // The turn is exact for a fixed last joint, but the joints before it move it. A few rounds settle that.
        for round in 0..24 {
            let to = target - centre;
            let along = offset.dot(forward);
            let depth = (along * along + to.length_squared() - offset.length_squared()).max(0.0).sqrt() - along;
            too_close = to.length_squared() < offset.length_squared() || to.length_squared() < 1e-12;
            turn = self.limit.turn(forward, offset + forward * depth.max(1e-6), to);
            last = spread(pivots, turn, 1.0 / total);
            let moved = last.0;
            if moved.distance_squared(centre) <= 1e-10 * to.length_squared() {
                break;
            }
            centre = if round < 3 { moved } else { centre.midpoint(moved) };
        }
        let (centre, whole) = last;
        let on_target = is_on_target(centre + whole * offset, whole * forward, target);
        if weight < 1.0 {
            spread(pivots, turn, weight.max(0.0) / total);
        }
        match (on_target, too_close) {
            (true, _) => Status::Ok,
            (false, true) => Status::TooClose,
            (false, false) => Status::Limited,
        }
    }
}

pub(super) fn is_on_target(origin: Vec3, forward: Vec3, target: Vec3) -> bool {
    let to = target - origin;
    forward.cross(to).length() < ON_TARGET * forward.dot(to)
}

/// Shares `turn` among the pivots; gives the last one's new position and whole turn.
#[inline]
fn spread(pivots: &mut [Pivot], turn: [Vec3; 2], per_share: f32) -> (Vec3, Quat) {
    let (mut position, mut before) = (pivots[0].position, pivots[0].position);
    let (mut whole, mut taken) = (Quat::IDENTITY, 0.0);
    for pivot in pivots {
        position += whole * (pivot.position - before);
        before = pivot.position;
        taken += pivot.share * per_share;
        let outer = Quat::from_scaled_axis(turn[0] * taken);
        let next = if turn[1] == Vec3::ZERO { outer } else { outer * Quat::from_scaled_axis(turn[1] * taken) };
        (pivot.turn, whole) = (whole.conjugate() * next, next);
    }
    (position, whole)
}
