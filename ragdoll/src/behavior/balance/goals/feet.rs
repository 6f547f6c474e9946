//! The goals of the feet, on the ground and in the air.

use super::{Goals, Spring};
use crate::behavior::balance::feet::{Foot, Surface};
use crate::behavior::balance::gait::{Path, Swing};
use crate::behavior::balance::polygon::level;
use crate::behavior::balance::wrench::{all_round, along};
use crate::behavior::ease;
use crate::behavior::figure::short_way;
use crate::def::Leg;
use crate::glam::{Quat, Vec3};
use sinew_rig::math;
use std::f32::consts::PI;

/// The weights on a planted foot's place, on its tilt, and on its heading.
const PLANTED_WEIGHT: f32 = 12.0;
const FLAT_WEIGHT: f32 = 0.094;
const PIVOT_WEIGHT: f32 = 0.18;
/// On a foot in the air: its place, and its rotation.
const SWING_WEIGHT: f32 = 2.85;
const SWING_TURN_WEIGHT: f32 = 0.16;
/// On a creature's foot, planted and in the air.
const CREATURE_PLANTED_WEIGHT: f32 = 25.0;
const CREATURE_SWING_WEIGHT: f32 = 1.7;
/// The angular frequencies with which a person's feet are brought back, rad/s.
const PLANTED_RATE: f32 = 16.0;
const SWING_RATE: f32 = 29.0;
/// A swinging leg swerves for the other if they would meet within this time (s), with this weight. They count as no
/// thicker together than this fraction of the distance between the hips, since a cartoon's touch at rest.
const SWERVE_FORESIGHT: f32 = 0.08;
const SWERVE_WEIGHT: f32 = 8.0;
const THICKEST_LEGS: f32 = 1.0;
/// A planted foot that has left the ground is brought back no faster than this, m/s.
const REPLANTING_SPEED: f32 = 2.2;
/// A heel comes up by this for each radian that its leg trails beyond the first angle, up to the second, rad.
const HEEL_RISE: f32 = 1.7;
const HEEL_RISE_FROM: f32 = -0.18;
const MOST_HEEL_RISE: f32 = 0.8;
/// It does so only once the capture point is this far past the toes, in sizes.
const PASSED: f32 = 0.036;
/// It also comes up so that the shin leans over the foot by no more than this, rad.
const MOST_SHIN_LEAN: f32 = 0.6;
/// In a full step forward the toes point down by this after lift-off, and up by this at landing, rad.
const TOES_DOWN: f32 = 0.57;
const TOES_UP: f32 = 0.15;
/// A sole that is longer than twice this fraction of its leg is pitched less.
const LONG_FOOT: f32 = 0.16;
/// The fraction of its droop that a foot is expected to have lost by the time that it lands.
const LANDING_FLAT: f32 = 0.67;
/// Ground that is this far above a foothold is the stair before it. A foot clears that by this much, up to this phase. In
/// lengths of the leg.
const HIGHER: f32 = 0.06;
const EDGE_CLEARANCE: f32 = 0.02;
const EDGE_UNTIL: f32 = 1.2;
/// A foot that is right behind the other is turned out by this in the first half of its step, rad.
const TOE_OUT: f32 = 0.8;

impl Goals<'_> {
    /// A planted foot stays where it is, and flat; but it rolls onto its toes when the body has gone on past it.
    pub(super) fn planted_foot(&mut self, leg: &Leg, foot: &Foot) {
        let (normal, pace) = (foot.ground.map_or(Vec3::Y, |ground| ground.normal), self.at.def.anatomy.pace);
        let count = foot.pads().count();

        let (front, toes) = (foot.heading() * Vec3::Z, foot.corners[2].0.midpoint(foot.corners[3].0));
        let trailing = math::atan2((foot.hip - foot.borne()).dot(front), foot.hip.y - foot.center.y);
        let is_passed = (self.now.capture - level(toes)).dot(level(front)) > PASSED * self.at.def.anatomy.size;
        let rise = (HEEL_RISE * (trailing - HEEL_RISE_FROM)).max(0.0);
        let is_shod = self.now.stance.is_biped();
        let shin = self.at.physics.bodies[self.at.def.parent(leg.foot)].placement.position
            - self.at.physics.bodies[leg.foot].placement.position;
        let forced = math::atan2(shin.dot(front), shin.dot(normal)) - MOST_SHIN_LEAN;
        let rise = if is_passed { rise.max(forced).min(MOST_HEEL_RISE) } else { 0.0 };
        let point = if is_shod && rise > 0.0 && count == 4 { toes } else { foot.pivot() };

        let sinking = (foot.gap().max(0.0) * PLANTED_RATE / pace).min(REPLANTING_SPEED * pace);
        let sinking = if foot.ground.is_some() { sinking } else { 0.0 };
        let change = -normal * sinking - self.at.velocity_over_ground(leg.foot, point);
        let pull = (change / self.at.dt.max(pace / (2.0 * PLANTED_RATE)))
            .clamp_length_max(self.now.foot_acceleration(self.at));
        self.want_at(
            leg.foot,
            point,
            pull,
            all_round(if count == 0 {
                self.now.stance.pick(SWING_WEIGHT, CREATURE_SWING_WEIGHT)
            } else {
                self.now.stance.pick(PLANTED_WEIGHT, CREATURE_PLANTED_WEIGHT)
            }),
        );
        if is_shod {
            let level = Quat::from_rotation_arc(Vec3::Y, normal) * foot.heading();
            let error = short_way(level * Quat::from_rotation_x(rise) * foot.axes.conjugate());
            let weights = if count == 0 { [SWING_TURN_WEIGHT; 2] } else { [FLAT_WEIGHT, PIVOT_WEIGHT] };
            self.want_turn(leg.foot, error, PLANTED_RATE, normal, weights);
        }
    }

    /// How far a swinging foot is turned out, rad about +Y. One that starts behind the other leg turns its knee away from that.
    fn toe_out(&self, leg: usize) -> f32 {
        let (now, side) = (self.now, 1.0 - 2.0 * leg as f32);
        let [own, other] = [&now.feet[leg], &now.feet[1 - leg]];
        let offset = now.heading.conjugate() * (own.center - other.center) / own.hip.distance(other.hip);
        side * TOE_OUT * ease(1.0 - offset.x * side) * ease(-offset.z)
    }

    pub(super) fn swinging_foot(&mut self, leg: &Leg, swing: &Swing, path: &Path) {
        let (foot, dt) = (&self.now.feet[path.leg], self.at.dt);
        let heading = self.animated.headings[path.leg];
        let forward = ((path.to.point - path.from).dot(heading * Vec3::Z) / leg.reach).clamp(-1.0, 1.0);
        let pitch = |phase: f32| {
            let phase = phase.clamp(0.0, 1.0);
            let ahead = TOES_DOWN * math::sin(PI * (0.25 + 0.75 * phase)) * (1.0 - phase) - TOES_UP * phase * phase;
            let behind = 0.5 * TOES_DOWN * math::sin(0.8 * PI * phase);
            if forward > 0.0 { forward * ahead } else { -forward * behind }
        };
        // It is the lowest point of the sole that has to clear the ground.
        let droop =
            leg.half.z * (foot.axes * Vec3::Z).dot(path.to.normal).abs() * f32::from(self.now.stance.is_biped());
        // On its way down a stair, it stays over the edge until the whole sole is past that.
        let is_higher = |ground: &Surface| path.to.height_of(ground.point) > HIGHER * leg.reach;
        let clear = |ground: Surface| {
            ground.under(foot.center).y + (droop + EDGE_CLEARANCE * leg.reach) * ease(4.0 * swing.phase)
        };
        let lowest = foot.ground.filter(|ground| swing.phase < EDGE_UNTIL && is_higher(ground)).map_or(f32::MIN, clear);
        let place = |ticks: f32| {
            let phase = swing.phase + ticks * dt / swing.duration;
            let place = path.at(phase, leg.reach)
                + Vec3::Y * droop * (ease(4.0 * phase) - ease((phase - 0.7) / 0.3) * LANDING_FLAT);
            place.with_y(place.y.max(lowest))
        };
        let [before, here, next] = [-1.0, 0.0, 1.0].map(place);
        let velocity = (here - before) / dt;
        let pull = Spring::new(SWING_RATE * (self.at.def.anatomy.size / self.now.leg_length()).sqrt(), 1.0, self.at)
            .pull(here - foot.center, velocity - self.at.velocity_over_ground(leg.foot, foot.center));
        let pull = (pull + ((next - here) / dt - velocity) / dt).clamp_length_max(self.now.foot_acceleration(self.at));
        self.want_at(leg.foot, foot.center, pull, all_round(self.now.stance.pick(SWING_WEIGHT, CREATURE_SWING_WEIGHT)));
        if self.now.stance.is_biped() {
            let turn = Quat::from_rotation_arc(Vec3::Y, path.to.normal)
                * heading
                * Quat::from_rotation_y(self.toe_out(path.leg) * ease(2.0 - 2.0 * swing.phase))
                * Quat::from_rotation_x(pitch(swing.phase + 0.2) * (LONG_FOOT * leg.reach / leg.half.z).min(1.0));
            let error = short_way(turn * foot.axes.conjugate());
            self.want_turn(leg.foot, error, SWING_RATE, Vec3::Y, [SWING_TURN_WEIGHT; 2]);
        }
    }

    /// Keeps the shin and the foot of a swinging leg out of the standing one.
    pub(super) fn swerve(&mut self, swinging: &Leg, standing: &Leg) {
        let (at, foresight) = (self.at, SWERVE_FORESIGHT * self.at.def.anatomy.pace);
        let shaped = |body: usize| (body, at.def.bodies[body].shape.placed(at.physics.bodies[body].placement));
        let others = [standing.foot, at.def.parent(standing.foot), standing.hip].map(shaped);
        let thickest = THICKEST_LEGS * self.now.feet[0].hip.distance(self.now.feet[1].hip);
        for (body, own) in [swinging.foot, at.def.parent(swinging.foot)].map(shaped) {
            let (mut least, mut worst) = (0.0, None);
            for (other, shape) in others {
                let (point, near) = own.closest_points(shape);
                let (normal, distance) = (point - near).normalize_and_length();
                let parting =
                    (self.at.velocity_over_ground(body, point) - self.at.velocity_over_ground(other, near)).dot(normal);
                let gap = distance + parting * foresight - (own.radius + shape.radius).min(thickest);
                if gap < least {
                    (least, worst) = (gap, Some((point, normal)));
                }
            }
            if let Some((point, normal)) = worst {
                // The weight comes on gradually, or the leg would rattle along the other.
                let (pull, weight) = (-2.0 * least / (foresight * foresight), (-least / own.radius).min(1.0));
                self.want_at(body, point, normal * pull, along(normal.into(), SWERVE_WEIGHT * weight));
            }
        }
    }
}
