//! What each part of a balancing body should do, as accelerations with weights.
//!
//! Weights are on accelerations in m/s². An angular one is multiplied by the square of the body's size.

use std::f32::consts::PI;

use sinew_rig::math;

use super::feet::{Foot, Surface};
use super::gait::{Path, Swing};
use super::polygon::level;
use super::standing::tilt_through;
use super::tree::Link;
use super::wrench::{all_round, along};
use super::{Animated, Balancer, Standing};
use crate::behavior::figure::short_way;
use crate::behavior::{Situation, ease, flat};
use crate::def::{BodyPart, Leg, Range, SwingTwist, hinge_angle};
use crate::glam::{Quat, Vec2, Vec3, Vec3A};
use crate::physanim::Placement;

/// The weights on a planted foot's place, on its tilt, and on its heading.
const PLANTED_WEIGHT: f32 = 12.0;
const FLAT_WEIGHT: f32 = 0.094;
const PIVOT_WEIGHT: f32 = 0.18;
/// On a foot in the air: its place, and its rotation.
const SWING_WEIGHT: f32 = 2.85;
const SWING_TURN_WEIGHT: f32 = 0.16;
/// On the hips: their height, their tilt, and their heading.
const HEIGHT_WEIGHT: f32 = 3.6;
const UPRIGHT_WEIGHT: f32 = 0.38;
const HEADING_WEIGHT: f32 = 0.092;
/// On a joint, in multiples of the inertia that it carries for each kg of the body: the spine, the neck, a free arm,
/// an armed one, and a leg.
const SPINE_WEIGHT: f32 = 4.0;
const NECK_WEIGHT: f32 = 20.0;
const ARM_WEIGHT: f32 = 5.5;
const ARMED_WEIGHT: f32 = 100.0;
const LEG_WEIGHT: f32 = 0.1;
/// The least on any joint, and on one of a leg (by the square of the leg's length, to tame a straight knee); and what
/// keeps a hinge on its axis and a joint off its limit.
const LEAST_WEIGHT: f32 = 0.0005;
const LEAST_LEG_WEIGHT: f32 = 0.021;
const HINGE_WEIGHT: f32 = 20.0;
const LIMIT_WEIGHT: f32 = 1.2;
/// Those that differ for a creature, whose long body rests on many light legs with ball joints.
const CREATURE_LEG_WEIGHT: f32 = 0.034;
const CREATURE_PLANTED_WEIGHT: f32 = 25.0;
const CREATURE_SPINE_WEIGHT: f32 = 3.8;
const CREATURE_LIMIT_WEIGHT: f32 = 0.28;
const CREATURE_SWING_WEIGHT: f32 = 1.7;
const CREATURE_UPRIGHT_WEIGHT: f32 = 1.2;
const CREATURE_HEADING_WEIGHT: f32 = 0.13;
const CREATURE_HEIGHT_WEIGHT: f32 = 2.5;

/// The angular frequencies with which these are brought back, for a person, rad/s.
const PLANTED_RATE: f32 = 16.0;
const SWING_RATE: f32 = 29.0;
const HEIGHT_RATE: f32 = 6.1;
const UPRIGHT_RATE: f32 = 18.0;
const SPINE_RATE: f32 = 14.0;
const ARM_RATE: f32 = 14.0;
const ARMED_RATE: f32 = 22.0;
const LEG_RATE: f32 = 11.0;
/// A joint of the upper body is asked for no more than this many times the acceleration that its strength gives what it
/// carries. Its parent gives way too.
const JOINT_EFFORT: f32 = 2.5;
/// The animation's joints are followed up to this speed, rad/s. What is faster is a cut.
const FASTEST_JOINT: f32 = 30.0;
/// A swinging leg swerves for the other if they would meet within this time (s), with this weight. They count as no
/// thicker together than this fraction of the distance between the hips, since a cartoon's touch at rest.
const SWERVE_FORESIGHT: f32 = 0.08;
const SWERVE_WEIGHT: f32 = 8.0;
const THICKEST_LEGS: f32 = 1.0;
/// The upper body overshoots a little, which keeps it from looking stiff.
const UPPER_DAMPING: f32 = 0.7;
/// The fraction of its rate that a joint loses when a blow has weakened it fully.
const REELING: f32 = 0.4;
const HIPS_REELING: f32 = 0.3;

/// The hips are asked for no more than these, down and up, in multiples of gravity.
const MOST_DROP: f32 = 0.73;
const MOST_RISE: f32 = 1.2;
/// A planted foot that has left the ground is brought back no faster than this, m/s.
const REPLANTING_SPEED: f32 = 2.2;
/// A leg's joint brakes for a limit that it would reach within this time (s), and keeps this far from it (rad).
const LIMIT_FORESIGHT: f32 = 0.018;
const KNEE_MARGIN: f32 = 0.22;
const CONE_MARGIN: f32 = 0.02;

/// The hips sink by this fraction of a leg's length while it is off balance, and never go below this fraction.
const CROUCH: f32 = 0.05;
const LOWEST_HIPS: f32 = 0.68;
/// How far ahead they make room for a leg that is being left behind, s.
const REACH_FORESIGHT: f32 = 0.043;
/// For a foot that is to land, they come down just in time, but over at least this time, s.
const LEAST_FORESIGHT: f32 = 0.08;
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
/// The hips turn with a stride by this, for each length of a leg that one foot is ahead of the other; and by this
/// much more for each length by which the feet have crossed, which parts the thighs. In radians.
const HIP_TURN: f32 = 0.39;
const CROSSED_TURN: f32 = 3.0;
/// A foot that is right behind the other is turned out by this in the first half of its step, rad.
const TOE_OUT: f32 = 0.8;
/// A dying body's hips sink by this fraction of a leg's length, and its trunk slumps by this, rad.
const DYING_SINK: f32 = 0.45;
const DYING_SLUMP: f32 = 0.05;
/// Its knees give way after this fraction of its time, and its head drops by this, rad.
const DYING_BUCKLE: f32 = 0.45;
const DYING_NOD: f32 = 0.6;
/// It doubles over by this at each joint of the spine (rad), in this fraction of its time.
const DYING_HUNCH: f32 = 0.2;
const HUNCHED: f32 = 0.4;

/// A damped spring, taken at the end of a step so that it is stable at any rate.
#[derive(Clone, Copy)]
struct Spring {
    stiffness: f32,
    damping: f32,
}

impl Spring {
    fn new(rate: f32, ratio: f32, at: &Situation<'_>) -> Self {
        let (omega, dt) = (rate / at.def.anatomy.pace, at.dt);
        let (stiffness, damping) = (omega * omega, 2.0 * ratio * omega + omega * omega * dt);
        Self { stiffness: stiffness / (1.0 + damping * dt), damping: damping / (1.0 + damping * dt) }
    }

    fn pull(self, error: Vec3, velocity_error: Vec3) -> Vec3 {
        error * self.stiffness + velocity_error * self.damping
    }

    /// The same for what can accelerate by no more than `most`. It closes no faster than it could then stop from, or it
    /// would overshoot again and again.
    fn pull_within(self, error: Vec3, velocity_error: Vec3, most: f32) -> Vec3 {
        let closing = (error * self.stiffness).clamp_length_max(self.damping * (most * error.length()).sqrt());
        (closing + velocity_error * self.damping).clamp_length_max(most)
    }
}

/// Writes one tick's goals into the links.
pub(super) struct Goals<'a> {
    pub at: &'a Situation<'a>,
    pub now: &'a Standing<'a>,
    /// The pose whose joints it should follow.
    pub frames: &'a [Placement],
    pub animated: &'a Animated,
    pub balancer: &'a Balancer,
    pub links: &'a mut [Link],
}

impl<'a> Goals<'a> {
    pub fn set(&mut self) {
        (1..self.links.len()).for_each(|body| self.joint(body));
        self.hips();
        for (index, leg) in self.now.stance.legs.iter().enumerate() {
            match self.path(index) {
                Some((swing, path)) => self.swinging_foot(leg, swing, &path),
                None => self.planted_foot(leg, &self.now.feet[index]),
            }
            self.hip_height(index);
        }
        if let Some(swing) = self.balancer.gait.swing.as_ref().filter(|_| self.now.stance.is_biped()) {
            self.swerve(&self.now.stance.legs[swing.group], &self.now.stance.legs[1 - swing.group]);
        }
    }

    /// Keeps the shin and the foot of a swinging leg out of the standing one.
    fn swerve(&mut self, swinging: &Leg, standing: &Leg) {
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

    fn path(&self, leg: usize) -> Option<(&'a Swing, Path)> {
        let swing = self.balancer.gait.swing.as_ref()?;
        swing.paths.iter().find(|path| path.leg == leg).map(|path| (swing, *path))
    }

    fn area(&self) -> f32 {
        self.at.def.anatomy.size * self.at.def.anatomy.size
    }

    fn spin(&self, body: usize) -> Vec3 {
        self.at.physics.bodies[body].angular_velocity - self.at.ground.angular_velocity
    }

    fn want_at(&mut self, body: usize, point: Vec3, acceleration: Vec3, weight: crate::glam::Mat3A) {
        let lever = point - self.at.physics.bodies[body].placement.position;
        self.links[body].want_linear(lever.into(), acceleration.into(), weight);
    }

    /// Turns a body by `error`, with one weight for tilting and one for turning about `up`.
    fn want_turn(&mut self, body: usize, error: Vec3, rate: f32, up: Vec3, [tilt, heading]: [f32; 2]) {
        let pull = Spring::new(rate, 1.0, self.at).pull(error, -self.spin(body));
        let weight = (all_round(tilt) + along(up.into(), heading - tilt)) * self.area();
        self.links[body].want_angular(pull.into(), weight);
    }

    /// A joint follows the animation: closely in the upper body, and in a leg only as far as the foot leaves it free.
    fn joint(&mut self, body: usize) {
        let (at, def) = (self.at, self.at.def);
        let posture = self.frames[def.parent(body)].rotation.conjugate() * self.frames[body].rotation;
        let (own, parent) = (&at.physics.bodies[body], &at.physics.bodies[def.parent(body)]);
        let is_leg = self.now.stance.leg_of[body].is_some();
        let (is_arm, is_armed) = (at.is_arm(body), at.is_armed(body));
        let vigor = (1.0 - REELING * at.physics.drive.weakness(body)) * (1.0 - 0.7 * self.balancer.faintness());
        let (spring, weight) = match (is_leg, is_arm) {
            (true, _) => (Spring::new(LEG_RATE, 1.0, at), LEG_WEIGHT),
            // An arm that carries something keeps to its animation, and does not help to balance.
            _ if is_armed => (Spring::new(ARMED_RATE * vigor, 1.0, at), ARMED_WEIGHT),
            (_, true) => (Spring::new(ARM_RATE * vigor, UPPER_DAMPING, at), ARM_WEIGHT),
            _ if Some(body) == def.anatomy.head => (Spring::new(SPINE_RATE * vigor, UPPER_DAMPING, at), NECK_WEIGHT),
            _ => (
                Spring::new(SPINE_RATE * vigor, UPPER_DAMPING, at),
                self.now.stance.pick(SPINE_WEIGHT, CREATURE_SPINE_WEIGHT),
            ),
        };
        let error = short_way(parent.placement.rotation * posture * own.placement.rotation.conjugate());
        let nod = match def.bodies[body].part {
            BodyPart::Head => DYING_NOD * ease(self.balancer.dying),
            BodyPart::Abdomen | BodyPart::Chest => DYING_HUNCH * ease(self.balancer.dying / HUNCHED),
            _ => 0.0,
        };
        let error = error + self.now.heading * Vec3::X * nod;
        let spin = own.angular_velocity - parent.angular_velocity;
        let least = self.now.stance.leg_of[body].map_or(LEAST_WEIGHT * self.area(), |leg| {
            let weight = self.now.stance.pick(LEAST_LEG_WEIGHT, CREATURE_LEG_WEIGHT);
            weight * self.now.stance.legs[leg].reach * self.now.stance.legs[leg].reach
        });
        let inertia =
            (self.now.stance.inertia[body] / def.mass).max(if is_armed { self.links[body].carried } else { 0.0 });
        let weight = (weight * inertia).max(least);
        let mut pull = if is_leg {
            spring.pull(error, -spin)
        } else {
            let most =
                JOINT_EFFORT * self.now.torque_limit(at, body) / (self.links[body].carried * self.now.center.mass);
            spring.pull_within(error, parent.placement.rotation * self.animated_spin(body, posture) - spin, most)
        };

        let zero = parent.placement.rotation * def.parent_axes[body];
        if matches!(def.bodies[body].limit.range, Range::Hinge { .. }) {
            let (axis, stiff) = (zero * Vec3::X, HINGE_WEIGHT * self.area());
            pull = pull.project_onto_normalized(axis);
            let carried = parent.angular_velocity.cross(spin);
            self.links[body].want_joint(carried.into(), all_round(stiff) - along(axis.into(), stiff));
        }
        self.links[body].want_joint(pull.into(), all_round(weight));
        if is_leg {
            self.limits(body, zero, spin);
        }
    }

    /// How fast the animation turns a joint, which it now has at `posture`, in the parent's frame.
    fn animated_spin(&self, body: usize, posture: Quat) -> Vec3 {
        let Some(before) = self.balancer.posture.get(body) else { return Vec3::ZERO };
        let turn = posture * before.conjugate();
        let spin = turn.xyz() * (2.0 / self.at.dt).copysign(turn.w);
        if spin.length() * self.at.def.anatomy.pace > FASTEST_JOINT { Vec3::ZERO } else { spin }
    }

    /// Keeps a joint, whose angles are zero at the rotation `zero`, from running into its limits.
    fn limits(&mut self, body: usize, zero: Quat, spin: Vec3) {
        let limit = self.at.def.bodies[body].limit;
        let own = self.at.physics.bodies[body].placement.rotation * limit.axes;
        let (foresight, weight) = (
            (LIMIT_FORESIGHT * self.at.def.anatomy.pace).max(self.at.dt),
            self.now.stance.pick(LIMIT_WEIGHT, CREATURE_LIMIT_WEIGHT) * self.area(),
        );
        let mut keep = |axis: Vec3, room: f32| {
            let excess = spin.dot(axis) * foresight - room;
            if excess > 0.0 {
                self.links[body]
                    .want_joint((axis * (-excess / (foresight * foresight))).into(), along(axis.into(), weight));
            }
        };
        match limit.range {
            Range::Hinge { min, max } => {
                let angle = hinge_angle(zero.conjugate() * own, 0.5 * (min + max));
                let margin = KNEE_MARGIN.min(0.25 * (max - min));
                keep(zero * Vec3::NEG_X, angle - min - margin);
                keep(zero * Vec3::X, max - margin - angle);
            }
            Range::Cone { swing_y, swing_z, twist } => {
                let (angles, half_axes) = (SwingTwist::of(zero.conjugate() * own), Vec2::new(swing_y, swing_z));
                let outward = (angles.axis / (half_axes * half_axes)).normalize();
                let room = (angles.edge(half_axes) - angles.swing) * outward.dot(angles.axis);
                keep(zero * Vec3::new(0.0, outward.x, outward.y), room - CONE_MARGIN);
                let bone = (zero * Vec3::X + own * Vec3::X).normalize_or_zero();
                keep(bone * angles.twist.signum(), twist - angles.twist.abs() - CONE_MARGIN);
            }
            Range::Free => {}
        }
    }

    /// The first body keeps the animation's rotation, but for a lean and a turn with the stride.
    fn hips(&mut self) {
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
    fn hip_height(&mut self, index: usize) {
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

    /// A planted foot stays where it is, and flat; but it rolls onto its toes when the body has gone on past it.
    fn planted_foot(&mut self, leg: &Leg, foot: &Foot) {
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

    fn swinging_foot(&mut self, leg: &Leg, swing: &Swing, path: &Path) {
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
}
