//! One joint in rapier, and its limits.
//!
//! rapier limits each axis apart, which makes a box and not a cone: 60° on two axes allows 80° between them. Its
//! coupled axes make a round cone only, and let the twist go beyond 90° of swing. So each step the joint's two frames
//! are aimed afresh: they coincide at the present rotation, with Y across the nearest edge of the ellipse and X along
//! the direction in which twist grows, and each axis is limited to the room that is left.
//!
//! rapier builds and solves a row for each limited axis in every substep, though the row does nothing until the limit
//! is passed. So a limit that the joint cannot reach in this step is left out.

use std::f32::consts::PI;

use rapier3d::prelude::{
    GenericJoint, GenericJointBuilder, ImpulseJointHandle, JointAxesMask, JointAxis, MotorModel, PhysicsWorld,
    RigidBodyHandle,
};
use sinew_physanim::Placement;
use sinew_rig::math;

use crate::def::{Limit, Range, SwingTwist, hinge_angle};
use crate::glam::{Quat, Vec2, Vec3};
use crate::world::JointMotor;

/// How fast limits that were widened close again, rad/s: slow enough not to throw the limb.
const CLOSING: f32 = 1.5;
/// Room left beyond an animated pose that the limits were widened for, rad.
const MARGIN: f32 = 0.1;
/// The cosine of half the angle, 0.3 rad, by which a joint may miss its animation and still count as following it.
const ON_COURSE: f32 = 0.9888;
/// The cosine of half the turn, 0.02 rad, for which a joint's aim stays good.
const STILL_AIMED: f32 = 0.99995;
/// The least room for a swing along the edge of its cone, rad: kept loose, since the aim follows it.
const LEAST_ASIDE: f32 = 0.5;
/// The widest limit, rad. rapier wraps ranges at ±π.
const WIDEST: f32 = 3.0;

#[derive(Clone, Copy)]
pub(super) struct JointStep {
    /// Whether the limits make room for the target: an animation that a body is pinned to has the last word.
    pub pinned: bool,
    /// Whether a blow has weakened the pins.
    pub reeling: bool,
    /// The most that the joint may turn in this step, rad.
    pub reach: f32,
    pub dt: f32,
}

/// How far a swing may go sideways in a round cone that ends at `edge`.
fn aside(edge: f32, swing: f32) -> f32 {
    (edge * edge - swing * swing).max(0.0).sqrt().max(LEAST_ASIDE)
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Joint {
    pub handle: ImpulseJointHandle,
    /// The joint's place in the parent's frame. Animation moves it, through the joints that have no body.
    pub anchor: Vec3,
    /// How far the limits are widened, in radians: swing and twist, or a hinge's lower and upper end.
    extra: Vec2,
    /// What a hinge is turned by off its axis. Animations do that to elbows and knees all the time.
    off_axis: Quat,
    /// The child's rotation on its parent when the joint was last aimed, and the room then left about X, Y and Z, rad.
    aimed: Quat,
    room: Vec3,
    /// The axes that are limited, as bits.
    limited: u32,
    /// The target's rotation on its parent at the last step.
    wanted: Quat,
    /// Whether pins are leading the joint along its animation. It then has no hinge and no limits: they could only get
    /// in the way of a fast or unanatomical clip, and they are most of the solver's work.
    follows_animation: bool,
}

impl Joint {
    /// A joint that is not in the world yet. `local` is the child in the parent's frame.
    pub fn new(local: Placement) -> Self {
        Self {
            handle: ImpulseJointHandle::invalid(),
            anchor: local.position,
            extra: Vec2::ZERO,
            off_axis: Quat::IDENTITY,
            aimed: Quat::IDENTITY,
            room: Vec3::ZERO,
            limited: 0,
            wanted: local.rotation,
            follows_animation: true,
        }
    }

    /// Puts it between two bodies, as a ball joint with no limits.
    pub fn insert(&mut self, world: &mut PhysicsWorld, [parent, child]: [RigidBodyHandle; 2]) {
        let joint = GenericJointBuilder::new(JointAxesMask::LOCKED_SPHERICAL_AXES).local_anchor1(self.anchor);
        self.handle = world.impulse_joints.insert(parent, child, joint.contacts_enabled(false), false);
        self.follows_animation = true;
    }

    /// Notes that the bodies were put in another pose, for which the limits must make room anew.
    pub fn reset(&mut self, world: &mut PhysicsWorld, local: Placement) {
        (self.anchor, self.wanted, self.follows_animation) = (local.position, local.rotation, true);
        self.unlock(world);
    }

    /// Leaves a ball joint with no limits.
    fn unlock(&self, world: &mut PhysicsWorld) {
        if let Some(joint) = world.impulse_joints.get_mut(self.handle, false) {
            joint.data.locked_axes = JointAxesMask::LOCKED_SPHERICAL_AXES;
            joint.data.limit_axes = JointAxesMask::empty();
            joint.data.set_local_anchor1(self.anchor);
        }
    }

    /// Widens the limits to take in the rotation `q`. Returns what that turns a hinge by off its axis.
    fn make_room(&mut self, range: Range, q: Quat) -> Quat {
        match range {
            Range::Hinge { min, max } => {
                let angle = hinge_angle(q, 0.5 * (min + max));
                self.extra = self.extra.max(Vec2::new(min - angle, angle - max));
                return (Quat::from_rotation_x(-angle) * q).normalize();
            }
            Range::Cone { swing_y, swing_z, twist } => {
                let q = SwingTwist::of(q);
                let beyond = Vec2::new(q.swing - q.edge(Vec2::new(swing_y, swing_z)), q.twist.abs() - twist);
                self.extra = self.extra.max(beyond + MARGIN);
            }
            Range::Free => {}
        }
        Quat::IDENTITY
    }

    /// Sets the joint up for the next step. `now` and `target` are the child in the parent's frame.
    pub fn aim(
        &mut self,
        world: &mut PhysicsWorld,
        limit: &Limit,
        parent_axes: Quat,
        now: Quat,
        target: Placement,
        step: JointStep,
    ) {
        let in_axes = |rotation: Quat| parent_axes.conjugate() * rotation * limit.axes;
        let before = *self;
        // Rounding alone is no reason to touch the joint.
        if target.position.distance_squared(self.anchor) > 1e-10 {
            self.anchor = target.position;
        }
        self.wanted = target.rotation;
        self.follows_animation = step.pinned && !step.reeling && now.dot(before.wanted).abs() > ON_COURSE;
        if self.follows_animation {
            if before.anchor != self.anchor || !before.follows_animation {
                self.unlock(world);
            }
            return;
        }
        if before.follows_animation {
            self.extra = Vec2::ZERO;
            self.off_axis = self.make_room(limit.range, in_axes(now));
        }
        let animated = step.pinned.then(|| (in_axes(target.rotation), before.wanted.angle_between(target.rotation)));
        self.close_limits(limit.range, animated, step.dt);

        // Touching a joint makes rapier rebuild it.
        let same = !before.follows_animation
            && (before.anchor, before.extra, before.off_axis) == (self.anchor, self.extra, self.off_axis);
        let within_reach = |room: Vec3| room.cmple(Vec3::splat(step.reach.min(PI))).bitmask();
        if same && now.dot(self.aimed).abs() >= STILL_AIMED && within_reach(self.room) == self.limited {
            return;
        }
        let cone = matches!(limit.range, Range::Cone { .. }).then(|| SwingTwist::of(in_axes(now)));
        self.room = self.room_left(limit.range, in_axes(now), cone);
        (self.aimed, self.limited) = (now, within_reach(self.room));
        // Only a cone's limits depend on where it is.
        if same && self.limited == before.limited && (cone.is_none() || self.limited == 0) {
            return;
        }
        if let Some(joint) = world.impulse_joints.get_mut(self.handle, false) {
            self.write(&mut joint.data, limit, parent_axes, cone);
        }
    }

    /// Turns rapier's motors on the joint off, or has them do for a step what `motor` does. `parent` and `child` are the
    /// bodies' rotations. The spring and the feed-forward torque become part of the velocity that a damper aims for, so
    /// that the joint's frames are free to follow its limits. Each axis has the whole cap.
    pub fn power(&self, world: &mut PhysicsWorld, motor: Option<&JointMotor>, [parent, child]: [Quat; 2], dt: f32) {
        let Some(joint) = world.impulse_joints.get_mut(self.handle, motor.is_some()) else { return };
        joint.data.motor_axes = JointAxesMask::empty();
        let Some(motor) = motor else { return };
        let error = parent * motor.target * child.conjugate();
        let error = if error.w < 0.0 { -error } else { error }.to_scaled_axis();
        let damping = motor.damping + motor.stiffness * dt;
        let velocity = (motor.torque + error * motor.stiffness + motor.velocity * motor.damping) / damping;
        let velocity = (parent * joint.data.local_frame1.rotation).conjugate() * velocity;
        for (axis, velocity) in [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ].into_iter().zip(velocity.to_array())
        {
            joint.data.set_motor_model(axis, MotorModel::ForceBased).set_motor_velocity(axis, velocity, damping);
            joint.data.set_motor_max_force(axis, motor.max_torque);
        }
    }

    /// Lets widened limits close for `dt` seconds, but not on the animation of a pinned body. `animated` is that
    /// animation's rotation in the joint's axes, and how far it turned in this step.
    fn close_limits(&mut self, range: Range, animated: Option<(Quat, f32)>, dt: f32) {
        self.extra = (self.extra - CLOSING * dt).max(Vec2::ZERO);
        let off_axis = animated.map_or(Quat::IDENTITY, |(rotation, _)| self.make_room(range, rotation));
        if self.off_axis != off_axis {
            let allowed = CLOSING * dt + animated.map_or(0.0, |(_, turned)| turned);
            let fraction = allowed / self.off_axis.angle_between(off_axis).max(1e-6);
            self.off_axis = if fraction < 1.0 { self.off_axis.slerp(off_axis, fraction) } else { off_axis };
        }
    }

    /// How far it can turn about X, Y and Z from `rotation`, in the joint's axes, before a limit acts.
    fn room_left(&self, range: Range, rotation: Quat, cone: Option<SwingTwist>) -> Vec3 {
        match (range, cone) {
            (Range::Hinge { min, max }, _) => {
                let angle = hinge_angle(rotation * self.off_axis.conjugate(), 0.5 * (min + max));
                Vec3::MAX.with_x((angle - min + self.extra.x).min(max + self.extra.y - angle))
            }
            (Range::Cone { swing_y, swing_z, twist }, Some(q)) => {
                let edge = q.edge(Vec2::new(swing_y, swing_z)) + self.extra.x;
                Vec3::new((twist + self.extra.y - q.twist.abs()) * q.cos_half, edge - q.swing, aside(edge, q.swing))
            }
            _ => Vec3::MAX,
        }
    }

    /// Gives rapier's joint its frames and limits.
    fn write(&self, joint: &mut GenericJoint, limit: &Limit, parent_axes: Quat, cone: Option<SwingTwist>) {
        let (mut first, mut second) = (parent_axes, limit.axes * self.off_axis.conjugate());
        match (limit.range, cone) {
            (Range::Hinge { min, max }, _) => {
                joint.locked_axes = JointAxesMask::LOCKED_REVOLUTE_AXES;
                joint.set_limits(JointAxis::AngX, [min - self.extra.x, max + self.extra.y]);
            }
            (Range::Cone { swing_y, swing_z, twist }, Some(q)) if self.limited != 0 => {
                first = parent_axes * self.aim_cone(joint, q, Vec2::new(swing_y, swing_z), twist);
                second = self.aimed.conjugate() * first;
            }
            _ => {}
        }
        joint.limit_axes = JointAxesMask::from_bits_truncate(self.limited as u8 * JointAxesMask::ANG_X.bits());
        joint.local_frame1 = Placement::new(self.anchor, first.normalize()).into();
        joint.local_frame2 = Placement::new(Vec3::ZERO, second.normalize()).into();
    }

    /// Sets the three limits, and returns the axes that they are measured in.
    fn aim_cone(&self, joint: &mut GenericJoint, q: SwingTwist, half_axes: Vec2, twist: f32) -> Quat {
        let edge = q.edge(half_axes);
        // Away from its axes an ellipse's edge is not square to the radius; `slant` is (cos, sin) of the difference.
        let curve = 1.0 / (half_axes.y * half_axes.y) - 1.0 / (half_axes.x * half_axes.x);
        let slant = Vec2::new(1.0, edge * edge * edge * q.axis.x * q.axis.y * curve / (2.0 * math::sin(0.5 * edge)))
            .normalize();
        let (edge, twist) = (edge + self.extra.x, twist + self.extra.y);

        // A swing by θ slows the twist's axis by cos(θ/2).
        let room = |angle: f32| angle.clamp(-WIDEST, WIDEST);
        joint.set_limits(JointAxis::AngX, [-twist - q.twist, twist - q.twist].map(|angle| room(angle * q.cos_half)));
        joint.set_limits(JointAxis::AngY, [room(-edge - q.swing), room((edge - q.swing) * slant.x)]);
        let aside = room(aside(edge, q.swing));
        joint.set_limits(JointAxis::AngZ, [-aside, aside]);

        let sin_half = (1.0 - q.cos_half * q.cos_half).max(0.0).sqrt();
        let half_swing = Quat::from_xyzw(0.0, q.axis.x * sin_half, q.axis.y * sin_half, 1.0 + q.cos_half).normalize();
        let roll = q.axis.rotate(slant);
        let roll = Vec2::new(1.0 + roll.x, roll.y).normalize_or(Vec2::Y);
        half_swing * Quat::from_xyzw(roll.y, 0.0, 0.0, roll.x)
    }
}
