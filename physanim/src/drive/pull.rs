//! What the pins and the muscles ask for in one step.

use super::Drive;
use crate::body::Body;
use crate::glam::{Mat3A, Vec3, Vec3A};
use crate::motor::Motor;
use crate::muscle::{self, Work};
use crate::vector::turn;

/// How much the velocity of a jointed body's target changes within a step, as it swings on the arcs of its joints.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Curve {
    at_joint: Vec3,
    at_center: Vec3,
    /// The second in the step before.
    earlier: Vec3,
}

impl Drive {
    /// A body that set out along the chord from one target to the next would be pulled onto an arc by its joints, and
    /// would pull the others off theirs. A lever that turns at `ω`, and whose end moves by `d`, changes that end's
    /// velocity by `ω × d`; summed down the tree, that is what each body has to be given within the step.
    pub(super) fn follow_arcs(&mut self, bodies: &[Body]) {
        for (i, body) in bodies.iter().enumerate().take(self.curves.len()).skip(1) {
            let above: usize = self.parents.of(i).unwrap_or(0);
            let (parent, own) = (self.targets.get(above), self.targets.get(i));
            let bone: Vec3 = (own.end.position - parent.end.position) - (own.start.position - parent.start.position);
            let at_joint: Vec3 = self.curves[above].at_joint + parent.angular.cross(bone);
            let lever: Vec3 = own.end.rotation * body.local_center - own.start.rotation * body.local_center;
            let at_center: Vec3 = at_joint + own.angular.cross(lever);
            self.curves[i] = Curve { at_joint, at_center, earlier: self.curves[i].at_center };
        }
    }

    /// Sets the corrections to what pins and muscles ask for together.
    pub(super) fn pull(&mut self, bodies: &[Body], work: &mut [Work], dt: f32) {
        self.pull_pins(bodies, work, dt);
        let pinned = self.motors.iter().any(|motor| !(motor.position.is_off() && motor.rotation.is_off()));
        self.pull_muscles(bodies, work, pinned, dt);
        for ((out, work), body) in self.corrections.iter_mut().zip(work).zip(bodies) {
            let (linear, angular) = (work.linear + work.angular.cross(work.lever), work.angular);
            if pinned {
                // Muscles answer the pins, so they must act over the same time as those do.
                out.force = ((work.pin_linear + linear) * (body.mass / dt)).into();
                out.torque = (work.inertia * (work.pin_angular + angular) / dt).into();
            } else {
                // Alone, they act at once. As forces they would keep their directions while the body turned under them,
                // and spin a tumbling character faster and faster.
                (out.add_linear_velocity, out.add_angular_velocity) = (linear.into(), angular.into());
            }
        }
    }

    /// A pin has two halves. The change in the target's velocity goes straight into the body's velocity, uncapped, so a
    /// free body follows a fast swing with no lag. Only the error that remains is corrected by a capped force, so a
    /// blocked body leans on its obstacle and does not hammer it.
    fn pull_pins(&mut self, bodies: &[Body], work: &mut [Work], dt: f32) {
        let origin = bodies[0].placement.position;
        let each = self.motors.iter().zip(bodies).zip(work).zip(&mut self.corrections);
        for (i, (((motor, body), work), out)) in each.enumerate() {
            let axes = Mat3A::from_quat(body.placement.rotation);
            (work.joint, work.lever) =
                ((body.placement.position - origin).into(), axes * Vec3A::from(body.local_center));
            work.inertia = axes * Mat3A::from(body.local_inertia) * axes.transpose();
            (work.pin_linear, work.pin_angular) = (Vec3A::ZERO, Vec3A::ZERO);
            (work.linear, work.angular) = (Vec3A::ZERO, Vec3A::ZERO);
            if body.mass == 0.0 {
                continue;
            }
            let Motor { position, rotation, .. } = motor;
            let (target, curve) = (self.targets.get(i), self.curves[i]);
            let vigour = 1.0 - self.depths[i] * self.reaction.weakness();
            let strength = self.strength * vigour;
            if !position.is_off() {
                let hold = position.hold(self.strength);
                out.gravity_scale = 1.0 - hold;
                let lever = target.start.rotation * body.local_center - Vec3::from(work.lever);
                let error = target.start.position - body.placement.position + lever;
                let (spring, damper) = position.factors(strength, dt);
                let setting_out = target.linear - self.head_start * curve.at_center * hold;
                // From the end of the last step to the start of this one. The target's velocity is a step's mean.
                let change: Vec3 =
                    target.linear - target.earlier_linear - curve.earlier.lerp(curve.at_center, self.head_start);
                out.add_linear_velocity = lead(
                    change * hold,
                    setting_out - body.linear_velocity + error * (spring / damper.max(1e-9)),
                    vigour,
                );
                let lag = setting_out - body.linear_velocity - out.add_linear_velocity;
                let change = Vec3A::from(error * spring + lag * damper) / (1.0 + damper);
                work.pin_linear =
                    change.clamp_length_max(position.cap(body.mass, dt)) + Vec3A::from(curve.at_center * hold);
            }
            if !rotation.is_off() {
                let change = (target.angular - target.earlier_angular) * rotation.hold(self.strength);
                let error = turn(body.placement.rotation, target.start.rotation);
                let (spring, damper) = rotation.factors(strength, dt);
                out.add_angular_velocity =
                    lead(change, target.angular - body.angular_velocity + error * (spring / damper.max(1e-9)), vigour);
                let lag = target.angular - body.angular_velocity - out.add_angular_velocity;
                let change = Vec3A::from(error * spring + lag * damper) / (1.0 + damper);
                let moment = rotation.max_force.map_or(1.0, |_| (work.inertia * change.normalize_or_zero()).length());
                work.pin_angular = change.clamp_length_max(rotation.cap(moment, dt));
            }
        }
    }

    /// Muscles see the velocities that the pins leave, so that the two never correct one error twice. Each is sized for
    /// the inertia of the whole branch that it turns.
    fn pull_muscles(&self, bodies: &[Body], work: &mut [Work], pinned: bool, dt: f32) {
        if self.motors.iter().all(|motor| motor.muscle.is_off()) {
            return;
        }
        // A pin that turns one link of a chain achieves far less than it would on a free body. A muscle that answered
        // the free body's motion would overshoot, so the joints have their say first.
        if pinned {
            for (work, out) in work.iter_mut().zip(&self.corrections) {
                work.linear = work.pin_linear + Vec3A::from(out.add_linear_velocity);
                work.angular = work.pin_angular + Vec3A::from(out.add_angular_velocity);
                (work.impulse, work.damper) = (Vec3A::ZERO, 0.0);
            }
            muscle::solve(&self.parents, bodies, work);
        }
        muscle::weigh_branches(&self.parents, bodies, work);
        for (i, motor) in self.motors.iter().enumerate() {
            let gain = &motor.muscle;
            let Some(p) = self.parents.of(i).filter(|_| !gain.is_off()) else {
                (work[i].impulse, work[i].damper) = (Vec3A::ZERO, 0.0);
                continue;
            };
            // A body that is not simulated has last step's velocity, and takes on its target's in this one.
            let spin = |i: usize| {
                let own = if self.motor(i).is_some_and(|motor| motor.simulated) {
                    bodies[i].angular_velocity
                } else {
                    self.targets.get(i).angular
                };
                Vec3A::from(own) + work[i].angular
            };
            let (spring, damper) = gain.factors(self.strength * (1.0 - self.weakness(i)), dt);
            let mut push = (spin(p) - spin(i)) * damper;
            // Drag with no spring is friction: it resists all motion of the joint, whatever the animation does.
            if gain.frequency > 0.0 {
                let (target, parent) = (self.targets.get(i), self.targets.get(p));
                // Carries the animated parent onto the simulated one.
                let carry = bodies[p].placement.rotation * parent.start.rotation.conjugate();
                let error = turn(bodies[i].placement.rotation, carry * target.start.rotation);
                push += Vec3A::from(error * spring + carry * (target.angular - parent.angular) * damper);
            }
            // Alone, the joint would change by `push / (1 + damper)`. Softening both keeps that within the cap.
            let inertia = work[i].branch_inertia();
            let (size, cap) = (push.length(), gain.cap(inertia, dt));
            let softened =
                if size > cap * (1.0 + damper) { cap / (size - cap * damper).max(cap).max(1e-20) } else { 1.0 };
            (work[i].impulse, work[i].damper) = (push * (softened * inertia), damper * softened * inertia);
        }
        work.iter_mut().for_each(|work| (work.linear, work.angular) = (Vec3A::ZERO, Vec3A::ZERO));
        muscle::solve(&self.parents, bodies, work);
    }
}

/// What to add to the velocity of a body whose target's velocity has just had this `change`. `behind` is
/// what the body lacks of the target's velocity and of the spring's steady way back.
///
/// In a fast swing the engine's joints have already bent the body's path by about half of that change, and adding all of
/// it again would throw the limb wide. So the change is trimmed toward what is really missing, by no more than its own size.
fn lead(change: Vec3, behind: Vec3, vigour: f32) -> Vec3 {
    change + (behind - change).clamp_length_max(change.length() * vigour)
}
