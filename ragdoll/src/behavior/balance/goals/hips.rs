//! The goals of the hips: their rotation and their height.

use super::{Goals, Spring};
use crate::behavior::balance::feet::Foot;
use crate::behavior::balance::gait::{Path, Swing};
use crate::behavior::balance::standing::tilt_through;
use crate::behavior::balance::wrench::along;
use crate::behavior::figure::short_way;
use crate::behavior::{ease, flat};
use crate::glam::{Quat, Vec3, Vec3A};

/// On the hips: their height, their tilt, and their heading.
const HEIGHT_WEIGHT: f32 = 3.6;
const UPRIGHT_WEIGHT: f32 = 0.38;
const HEADING_WEIGHT: f32 = 0.092;
/// The same on a creature's.
const CREATURE_HEIGHT_WEIGHT: f32 = 2.5;
const CREATURE_UPRIGHT_WEIGHT: f32 = 1.2;
const CREATURE_HEADING_WEIGHT: f32 = 0.13;
/// The angular frequencies with which a person's hips are brought back, rad/s.
const HEIGHT_RATE: f32 = 6.1;
const UPRIGHT_RATE: f32 = 18.0;
/// The fraction of their rate that the hips lose when a blow has weakened them fully.
const HIPS_REELING: f32 = 0.3;
/// The hips are asked for no more than these, down and up, in multiples of gravity.
const MOST_DROP: f32 = 0.73;
const MOST_RISE: f32 = 1.2;
/// The hips sink by this fraction of a leg's length while it is off balance, and never go below this fraction.
const CROUCH: f32 = 0.05;
const LOWEST_HIPS: f32 = 0.68;
/// How far ahead they make room for a leg that is being left behind, s.
const REACH_FORESIGHT: f32 = 0.043;
/// For a foot that is to land, they come down just in time, but over at least this time, s.
const LEAST_FORESIGHT: f32 = 0.08;
/// The hips turn with a stride by this, for each length of a leg that one foot is ahead of the other; and by this
/// much more for each length by which the feet have crossed, which parts the thighs. In radians.
const HIP_TURN: f32 = 0.39;
const CROSSED_TURN: f32 = 3.0;
/// A dying body's hips sink by this fraction of a leg's length, and its trunk slumps by this, rad.
const DYING_SINK: f32 = 0.45;
const DYING_SLUMP: f32 = 0.05;
/// Its knees give way after this fraction of its time.
const DYING_BUCKLE: f32 = 0.45;

impl Goals<'_> {
    /// The first body keeps the animation's rotation, but for a lean and a turn with the stride.
    pub(super) fn hips(&mut self) {
        let (now, balancer) = (self.now, self.balancer);
        let mut turn = Vec3::Y.cross(balancer.lean);
        if now.stance.is_biped() {
            let [left, right] = [0, 1].map(|leg| now.feet[leg].center - self.animated.homes[leg]);
            let stride = (left - right).dot(now.heading * Vec3::Z) / now.stance.legs[0].reach;
            let crossed = ((right - left).dot((self.animated.homes[0] - self.animated.homes[1]).normalize_or_zero())
                / now.stance.legs[0].reach)
                .max(0.0);
            turn += Vec3::NEG_Y * (HIP_TURN + CROSSED_TURN * crossed) * stride
                + now.heading * Vec3::X * DYING_SLUMP * balancer.faintness();
        } else {
            turn += tilt_through(now.feet.iter().map(Foot::place));
        }
        let rotation = self.at.physics.bodies[0].placement.rotation;
        let error = short_way(Quat::from_scaled_axis(turn) * self.animated.hips * rotation.conjugate());
        let rate = UPRIGHT_RATE * (1.0 - HIPS_REELING * self.at.physics.drive.weakness(0));
        self.want_turn(
            0,
            error,
            rate,
            Vec3::Y,
            [
                self.now.stance.pick(UPRIGHT_WEIGHT, CREATURE_UPRIGHT_WEIGHT),
                self.now.stance.pick(HEADING_WEIGHT, CREATURE_HEADING_WEIGHT),
            ],
        );
    }

    /// The most that a hip, which is rising at this speed, may accelerate upward if its foot is to reach the ground.
    fn ceiling(&self, index: usize, rising: f32) -> f32 {
        let (leg, foot) = (&self.now.stance.legs[index], &self.now.feet[index]);
        let lowest = LOWEST_HIPS * self.animated.hip_heights[index].min(leg.reach + leg.tip_height) - leg.tip_height;
        let rise = |offset: Vec3| (leg.reach * leg.reach - flat(offset).length_squared()).max(0.0).sqrt().max(lowest);
        let tip = self.at.physics.bodies[leg.foot].placement * leg.tip;
        if let Some((swing, path)) = self.path(index) {
            let landing = path.to.point + flat(tip - foot.center);
            let height = landing.y + leg.tip_height + rise(foot.hip + swing.travel - landing);
            let left = (swing.duration * (1.0 - swing.phase)).max(LEAST_FORESIGHT * self.at.def.anatomy.pace);
            return 2.0 * (height - foot.hip.y - rising * left) / (left * left);
        }
        let ahead = flat(self.now.velocity) * REACH_FORESIGHT * self.at.def.anatomy.pace;
        let (now, soon) = (rise(foot.hip - tip), rise(foot.hip + ahead - tip));
        let gap = if foot.ground.is_some() { foot.gap().max(0.0) } else { 0.0 };
        let speed = (soon - now) / (REACH_FORESIGHT * self.at.def.anatomy.pace);
        Spring::new(HEIGHT_RATE, 1.0, self.at)
            .pull(Vec3::Y * (tip.y - gap + now - foot.hip.y), Vec3::Y * (speed - rising))
            .y
    }

    /// A hip keeps the animation's height over the feet, as far as the legs that share its body can reach.
    pub(super) fn hip_height(&mut self, index: usize) {
        let (now, def) = (self.now, self.at.def);
        let (leg, girdle) = (&now.stance.legs[index], def.parent(now.stance.legs[index].hip));
        let sharing = || (0..now.feet.len()).filter(|other| def.parent(now.stance.legs[*other].hip) == girdle);
        if sharing().next() != Some(index) {
            return;
        }
        let mean = |of: &dyn Fn(usize) -> Vec3| sharing().map(of).sum::<Vec3>() / sharing().count() as f32;
        let footing = |leg: usize| {
            let landing = |(swing, path): (&Swing, Path)| path.from.lerp(path.to.point, ease(swing.phase));
            self.path(leg).map_or(now.feet[leg].place(), landing) + Vec3::Y * self.animated.hip_heights[leg]
        };
        let (point, spring) = (mean(&|leg| now.feet[leg].hip), Spring::new(HEIGHT_RATE, 1.0, self.at));
        let sink = (CROUCH * self.balancer.alarm
            + DYING_SINK * ease((self.balancer.dying - DYING_BUCKLE) / (1.0 - DYING_BUCKLE)))
            * leg.reach;
        let rising = self.at.velocity_over_ground(girdle, point).y;
        let pull = spring.pull(mean(&footing) - point - Vec3::Y * sink, Vec3::NEG_Y * rising).y;
        let pull = sharing().map(|leg| self.ceiling(leg, rising)).fold(pull, f32::min);
        let pull = pull.clamp(-MOST_DROP * now.gravity, MOST_RISE * now.gravity);
        self.want_at(
            girdle,
            point,
            Vec3::Y * pull,
            along(Vec3A::Y, self.now.stance.pick(HEIGHT_WEIGHT, CREATURE_HEIGHT_WEIGHT)),
        );
    }
}
