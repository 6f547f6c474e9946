//! The goals of the joints: to follow the animation, and to keep off their limits.

use super::{Goals, Spring};
use crate::behavior::balance::wrench::{all_round, along};
use crate::behavior::ease;
use crate::behavior::figure::short_way;
use crate::def::{BodyPart, Range, SwingTwist, hinge_angle};
use crate::glam::{Quat, Vec2, Vec3};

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
const CREATURE_SPINE_WEIGHT: f32 = 3.8;
const CREATURE_LIMIT_WEIGHT: f32 = 0.28;
/// The angular frequencies with which a person's joints are brought back, rad/s.
const SPINE_RATE: f32 = 14.0;
const ARM_RATE: f32 = 14.0;
const ARMED_RATE: f32 = 22.0;
const LEG_RATE: f32 = 11.0;
/// A joint of the upper body is asked for no more than this many times the acceleration that its strength gives what it
/// carries. Its parent gives way too.
const JOINT_EFFORT: f32 = 2.5;
/// The animation's joints are followed up to this speed, rad/s. What is faster is a cut.
const FASTEST_JOINT: f32 = 30.0;
/// The upper body overshoots a little, which keeps it from looking stiff.
const UPPER_DAMPING: f32 = 0.7;
/// The fraction of its rate that a joint loses when a blow has weakened it fully.
const REELING: f32 = 0.4;
/// A leg's joint brakes for a limit that it would reach within this time (s), and keeps this far from it (rad).
const LIMIT_FORESIGHT: f32 = 0.018;
const KNEE_MARGIN: f32 = 0.22;
const CONE_MARGIN: f32 = 0.02;
/// A dying body's head drops by this, rad.
const DYING_NOD: f32 = 0.6;
/// It doubles over by this at each joint of the spine (rad), in this fraction of its time.
const DYING_HUNCH: f32 = 0.2;
const HUNCHED: f32 = 0.4;

impl Goals<'_> {
    /// A joint follows the animation: closely in the upper body, and in a leg only as far as the foot leaves it free.
    pub(super) fn joint(&mut self, body: usize) {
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
}
