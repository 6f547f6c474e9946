//! An arm that holds something: its joints, and how to put the held thing at a place within the wrist's limits.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::goal::Body;
use crate::{Bend, Limb, Target, math};

/// How far a blade may lean from square to the blow in order to reach it, in radians.
const MAX_LEAN: f32 = 0.8;

/// An arm in model space, for engines with their own skeleton type. See [`ArmGuard`](super::ArmGuard).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Arm {
    /// Shoulder, elbow and wrist, in metres.
    pub positions: [Vec3; 3],
    /// The rotations of upper arm, forearm and hand.
    pub rotations: [Quat; 3],
}

impl Arm {
    /// An arm from the model-space positions and rotations of its three joints.
    pub const fn new(positions: [Vec3; 3], rotations: [Quat; 3]) -> Self {
        Self { positions, rotations }
    }

    pub(super) fn is_sound(&self) -> bool {
        let [shoulder, elbow, wrist] = self.positions;
        self.positions.into_iter().all(math::sane)
            && self.rotations.iter().all(|q| (q.length_squared() - 1.0).abs() < 0.01)
            && shoulder.distance(elbow).min(elbow.distance(wrist)) > 1e-6
    }
}

/// The upper arm's model rotation, then the turns of elbow and wrist away from rest, each in its own frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Joints(pub [Quat; 3]);

impl Joints {
    /// Part of the way to `to`. Elbow and wrist go through their rest rotation, never round the back of the joint.
    pub fn toward(&self, to: &Self, share: f32) -> Self {
        let through_rest = |i: usize| Quat::from_scaled_axis(math::log(self.0[i]).lerp(math::log(to.0[i]), share));
        let upper = self.0[0] * math::part(self.0[0].conjugate() * to.0[0], share);
        Self([upper.normalize(), through_rest(1), through_rest(2)])
    }
}

/// What does not change about an arm and the thing that it holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Build {
    /// The rest rotation of the forearm in the upper arm, and of the hand in the forearm.
    pub rest: [Quat; 2],
    /// The elbow's hinge in the upper arm's frame.
    pub hinge: Vec3,
    /// Whether the thing is on the hand, or else strapped to the forearm.
    pub in_hand: bool,
    /// The shield's centre and normal, or the blade's base and direction, in the frame of the joint that holds it.
    pub offset: Vec3,
    pub axis: Vec3,
}

/// An arm in this tick.
pub(super) struct Holder<'a> {
    pub build: &'a Build,
    pub shoulder: Vec3,
    /// Each bone in its own joint's frame.
    bones: [Vec3; 2],
}

/// A way of holding the thing, and how far the wrist is from comfortable, about 0 to 1.
pub(super) struct Holding {
    pub joints: Joints,
    pub strain: f32,
}

impl<'a> Holder<'a> {
    pub fn new(build: &'a Build, arm: &Arm) -> Self {
        let bones = [0, 1].map(|i| arm.rotations[i].conjugate() * (arm.positions[i + 1] - arm.positions[i]));
        Self { build, shoulder: arm.positions[0], bones }
    }

    pub fn length(&self) -> f32 {
        self.bones[0].length() + self.bones[1].length()
    }

    pub fn joints(&self, arm: &Arm) -> Joints {
        let turn = |i: usize| (arm.rotations[i] * self.build.rest[i]).conjugate() * arm.rotations[i + 1];
        Joints([arm.rotations[0], turn(0), turn(1)])
    }

    pub fn arm(&self, joints: &Joints) -> Arm {
        let [upper, elbow, wrist] = joints.0;
        let lower = upper * self.build.rest[0] * elbow;
        let middle = self.shoulder + upper * self.bones[0];
        Arm {
            positions: [self.shoulder, middle, middle + lower * self.bones[1]],
            rotations: [upper, lower, lower * self.build.rest[1] * wrist],
        }
    }

    /// The held thing's origin and rotation in model space.
    pub fn held(&self, joints: &Joints) -> (Vec3, Quat) {
        let (arm, joint) = (self.arm(joints), if self.build.in_hand { 2 } else { 1 });
        (arm.positions[joint] + arm.rotations[joint] * self.build.offset, arm.rotations[joint])
    }

    /// Puts the held thing on `point`, with its axis as near `ideal` as the wrist allows.
    /// The answer depends on nothing but the arguments.
    ///
    /// A blade meets the point `along[0]` metres from its base. Where the arm is too short for that, it leans toward the
    /// point and meets it up to `along[1]` out.
    pub fn hold(&self, point: Vec3, along: [f32; 2], ideal: Vec3, body: &Body, limits: [f32; 2]) -> Holding {
        let build = self.build;
        let forearm = self.bones[1].normalize();
        // All that follows is in the forearm's frame. A strapped shield is a hand, part-way down, that only twists.
        let (rest, lower, max_swing) = if build.in_hand {
            (build.rest[1], self.bones[1], limits[0])
        } else {
            (Quat::IDENTITY, forearm * build.offset.dot(forearm).max(0.25 * self.bones[1].length()), 0.0)
        };
        let own_axis = rest * build.axis;
        let base = rest * build.offset - if build.in_hand { Vec3::ZERO } else { lower };

        let mid = self.shoulder + self.bones[0];
        let limb = Limb::new(self.shoulder, mid, mid + build.rest[0] * lower).hinge(build.hinge);
        let (mut axis, mut out) = (ideal, along[0]);
        let mut wrist = point - axis * (base.dot(own_axis) + out);
        let mut answer = Holding { joints: Joints::default(), strain: 0.0 };
        for round in 0..10 {
            let bend = limb.solve(Target::at(wrist).pole(body.pole(wrist - self.shoulder)).soften(0.02));
            if out > 0.0 && round > 0 {
                let blade = axis * out + wrist - bend.tip;
                axis = math::clamp_angle(math::arc(ideal, blade), MAX_LEAN) * ideal;
                out = blade.dot(axis).clamp(along[0], along[1]);
            }
            let swivel = self.swivel(body, &bend, axis, own_axis.dot(forearm));
            let frame = swivel * bend.upper * bend.lower * build.rest[0];
            let wanted = frame.conjugate() * axis;
            // The twist fades out where it has no meaning (an axis along the forearm) and where its two ends meet.
            let twist = math::angle_about(forearm, own_axis, wanted);
            let meaning =
                math::smoothstep(0.0, 0.3, own_axis.cross(forearm).length().min(wanted.cross(forearm).length()));
            let twist = twist.clamp(-limits[1], limits[1]) * meaning * math::smoothstep(PI, PI - 0.5, twist.abs());
            let roll = Quat::from_axis_angle(forearm, twist);
            let swing = math::clamp_angle(math::arc(roll * own_axis, wanted), max_swing);
            let turn = math::clamp_cone(swing * roll, forearm, max_swing, limits[1]);

            let elbow = build.rest[0].conjugate() * bend.lower * build.rest[0];
            let (elbow, hand) =
                if build.in_hand { (elbow, rest.conjugate() * turn * rest) } else { (elbow * turn, Quat::IDENTITY) };
            let strain = glam::vec2(twist / PI, math::angle(swing) / PI).length_squared();
            answer = Holding { joints: Joints([swivel * bend.upper, elbow, hand]), strain };
            // Moving the wrist turns the forearm and so the lever; the damping keeps that from swinging to and fro.
            wrist = wrist.lerp(point - frame * turn * (base + own_axis * out), if round == 0 { 1.0 } else { 0.6 });
        }
        answer
    }

    /// A turn of the elbow round the line from shoulder to wrist that brings the cosine between the forearm and `axis`
    /// nearer to `comfortable`, traded against leaving the elbow where it is and keeping it off the ribs.
    fn swivel(&self, body: &Body, bend: &Bend, axis: Vec3, comfortable: f32) -> Quat {
        const STAY: f32 = 0.2;
        let line = (bend.tip - self.shoulder).normalize_or(Vec3::Z);
        let (upper, forearm) = (bend.mid - self.shoulder, (bend.tip - bend.mid).normalize_or_zero());
        let (ribs, room) = ((body.outward * -0.35 - body.up * 0.25) * self.length(), 0.4 * self.length());
        let mut angle = 0.0;
        for _ in 0..4 {
            let turn = Quat::from_axis_angle(line, angle);
            let (forearm, elbow) = (turn * forearm, turn * upper);
            let (miss, slope) = (forearm.dot(axis) - comfortable, line.cross(forearm).dot(axis));
            let depth = (1.0 - elbow.distance(ribs) / room).max(0.0);
            let deeper = -line.cross(elbow).dot((elbow - ribs).normalize_or_zero()) / room;
            // Gauss-Newton on the squares of the miss and the angle, and the cube of the depth.
            let stiffness = 40.0 * depth;
            let gradient = slope * miss + STAY * angle + stiffness * depth * deeper;
            angle = (angle - gradient / (slope * slope + STAY + 2.0 * stiffness * deeper * deeper)).clamp(-1.2, 1.2);
        }
        Quat::from_axis_angle(line, angle)
    }
}
