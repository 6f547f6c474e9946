//! The help from outside that [`Settings::assist`](crate::Settings::assist) allows.

use super::polygon::{at_height, level};
use super::{Animated, Standing};
use crate::behavior::figure::arc;
use crate::behavior::{Situation, ease, flat};
use crate::glam::{Vec2, Vec3};

/// At full assistance, the most that it is pushed and lifted, in multiples of gravity; and the most that it is turned
/// upright, as its weight on a lever of this many sizes.
const MOST_ASSIST: f32 = 1.0;
const MOST_RIGHTING: f32 = 1.0;
/// It is pushed as if its feet pressed this many times as far out as the capture point is beyond them.
const PUSH_GAIN: f32 = 2.0;
/// It also holds back a body that is further than this (in sizes) past what stops its root, this many times as hard.
const LEASH: f32 = 0.1;
const LEASH_PULL: f32 = 4.0;
/// Lift starts when the hips will have sunk by this fraction of their height after this time (s), and is full after as
/// much again.
const SAGGING: f32 = 0.12;
const SAG_FORESIGHT: f32 = 0.1;
/// Righting starts when the hips will have tipped by this (rad) after this time (s), and is full after this much more.
const TIPPING: f32 = 0.3;
const TIP_FORESIGHT: f32 = 0.2;
const TIPPED: f32 = 0.6;
/// A person's moment of inertia about his centre of mass, for each kg and square size.
const GYRATION: f32 = 0.17;

/// What acts on the chest in the coming step, for each kg of the whole body and in world space.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Assist {
    /// In m/s², at the height of the chest over the centre of mass. So high up, it also keeps the trunk from tipping.
    pub force: Vec3,
    point: Vec3,
    /// About a level axis, m²/s².
    pub torque: Vec3,
}

impl Assist {
    /// The help at the fraction `assist` of the most. The capture point is `beyond` the feet, and the body has gone
    /// `blocked` past where its root can follow, m.
    pub(super) fn new(
        at: &Situation<'_>,
        now: &Standing<'_>,
        animated: &Animated,
        assist: f32,
        beyond: Vec2,
        blocked: Vec3,
    ) -> Self {
        if assist == 0.0 || now.feet.iter().all(|foot| foot.ground.is_none()) {
            return Self::default();
        }
        let (anatomy, most) = (&at.def.anatomy, assist * now.gravity);
        let too_far = level(blocked) - level(blocked).clamp_length_max(LEASH * anatomy.size);
        let push = (beyond + too_far * LEASH_PULL) * (-PUSH_GAIN * assist * now.omega * now.omega);
        let height = now.feet[0].hip.y - now.floor + now.velocity.y.min(0.0) * SAG_FORESIGHT * anatomy.pace;
        let sunk = 1.0 - height / animated.hip_heights[0].max(1e-6);
        let turning = flat(now.spin) / (GYRATION * anatomy.size * anatomy.size);
        let tip = arc(Vec3::Y, now.up(at, animated)) + turning * TIP_FORESIGHT * anatomy.pace;
        let righting = ((tip.length() - TIPPING) / TIPPED).clamp(0.0, 1.0) * f32::from(now.stance.is_biped());
        Self {
            force: at_height(
                push.clamp_length_max(most * MOST_ASSIST),
                most * MOST_ASSIST * ease(sunk / SAGGING - 1.0),
            ),
            point: now.center.position.with_y(at.physics.bodies[anatomy.chest].world_center().y),
            torque: tip.normalize_or_zero() * (-righting * most * MOST_RIGHTING * anatomy.size),
        }
    }

    /// As points with forces, for a body of this size. The torque is a pair that are one size apart.
    pub fn forces(&self, size: f32) -> impl Iterator<Item = (Vec3, Vec3)> {
        let pair = self.torque.cross(Vec3::Y) / size;
        let both = [(self.point, self.force + pair), (self.point - Vec3::Y * size, -pair)];
        both.into_iter().filter(|(_, force)| *force != Vec3::ZERO)
    }
}
