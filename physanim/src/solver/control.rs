//! Setting a tree's motors for the next step.

use std::f32::consts::TAU;

use super::link::JointMotor;
use super::state::{Pins, Servo, Spring, Target, Velocity};
use super::tree::Tree;
use crate::drive::Drive;
use crate::error::Status;
use crate::glam::Vec3;
use crate::motor::Gain;
use crate::vector::in_range;
use crate::{Body, Placement};

/// Stands for no cap, and stays finite in products.
const UNCAPPED: f32 = 1e15;
/// The pins of a link that is not simulated: they reach the target in any one step.
const RIGID: Spring = Spring { stiffness: 1e12, damping: 0.0, max_acceleration: UNCAPPED, max_force: UNCAPPED };

fn spring(gain: &Gain, strength: f32) -> Spring {
    if gain.is_off() {
        return Spring::default();
    }
    let omega = TAU * (gain.frequency * strength).min(1e6);
    Spring {
        stiffness: omega * omega,
        damping: 2.0 * gain.damping.min(1e6) * omega + (gain.drag * strength).min(1e12),
        max_acceleration: gain.max_acceleration.map_or(UNCAPPED, |cap| cap.min(UNCAPPED)),
        max_force: gain.max_force.map_or(UNCAPPED, |cap| cap.min(UNCAPPED)),
    }
}

impl Tree {
    /// Has the pins and muscles of `drive` pull the links toward `targets` in the next step, which lasts `dt` seconds,
    /// and delivers the drive's blows. This takes the place of [`Drive::step`]; call it before each step.
    ///
    /// The targets are in world space, as they should be at the **end** of the step. The joints' anchors follow them.
    /// `bodies` is a copy of [`bodies`](Self::bodies), which is renewed if the tree was changed or struck since the last
    /// step. The drive's corrections then hold only its blows and each link's gravity scale.
    pub fn drive(&mut self, drive: &mut Drive, bodies: &mut [Body], targets: &[Placement], dt: f32) -> Status {
        if bodies.len() != self.links.len() {
            return Status::Mismatch;
        }
        if self.is_roused || drive.is_struck() {
            self.read(bodies);
        }
        let (status, changes) = match drive.step_for_solver(bodies, targets, dt) {
            Ok(done) => done,
            Err(status) => return status,
        };
        let was_pinned = self.is_pinned;
        if changes.motors || self.is_roused {
            self.set_motors(drive);
        }
        // A tree that was given other bodies has other anchors, too.
        let moves = changes.targets || self.is_roused;
        self.speeds.lurch = 0.0;
        if moves || self.is_pinned {
            self.set_targets(drive, was_pinned);
        }
        self.whole.follows = if moves || self.is_pinned || self.has_muscles { 1.0 } else { 0.0 };
        if self.is_pinned || self.has_muscles || (changes.motors && drive.is_reacting()) {
            self.may_sleep = false;
            if self.is_asleep() {
                self.wake();
            }
        }
        for (i, blow) in drive.corrections().iter().enumerate().filter(|_| changes.blows) {
            let _ = self.add_velocity(i, blow.add_linear_velocity, blow.add_angular_velocity);
        }
        status
    }

    fn set_motors(&mut self, drive: &Drive) {
        let mut switched = false;
        (self.is_pinned, self.has_muscles, self.whole.hold) = (false, false, 0.0);
        for (i, link) in self.links.iter_mut().enumerate() {
            let aim = drive.aim(i);
            let (motor, strength) = (aim.motor, drive.strength() * aim.vigour);
            switched |= std::mem::replace(&mut link.is_immovable, !motor.simulated) == motor.simulated;
            link.muscle = spring(&motor.muscle, strength);
            link.pins = if link.is_immovable {
                Pins { position: RIGID, rotation: RIGID, position_hold: 1.0, rotation_hold: 1.0 }
            } else {
                Pins {
                    position: spring(&motor.position, strength),
                    rotation: spring(&motor.rotation, strength),
                    position_hold: motor.position.hold(drive.strength()),
                    rotation_hold: motor.rotation.hold(drive.strength()),
                }
            };
            self.whole.hold = self.whole.hold.max(link.pins.position_hold).max(link.pins.rotation_hold);
            self.has_muscles |= link.muscle.stiffness > 0.0;
        }
        self.is_pinned = self.whole.hold > 0.0;
        if switched {
            self.weigh();
        }
    }

    fn set_targets(&mut self, drive: &Drive, was_pinned: bool) {
        let (origin, first, mut lurch) = (self.origin, drive.aim(0), 0.0f32);
        for (i, link) in self.links.iter_mut().enumerate() {
            let aim = drive.aim(i);
            let (from, to) = if i == 0 { (origin, origin) } else { (first.start.position, first.end.position) };
            let is_flipped = aim.end.rotation.dot(aim.start.rotation) < 0.0;
            link.target = Target {
                from_position: aim.start.position - from,
                from_rotation: aim.start.rotation,
                to_position: aim.end.position - to,
                to_rotation: if is_flipped { -aim.end.rotation } else { aim.end.rotation },
            };
            if !self.is_pinned {
                continue;
            }
            // The drive may have followed the targets alone meanwhile, or started afresh.
            let (linear, angular) = aim.earlier_velocity;
            link.pace = if was_pinned {
                Velocity {
                    linear: linear + (link.pace.linear - link.chord.linear),
                    angular: angular + (link.pace.angular - link.chord.angular),
                }
            } else {
                Velocity { linear, angular }
            };
            link.chord = Velocity { linear: aim.velocity.0, angular: aim.velocity.1 };
            let turning = aim.velocity.1.distance_squared(angular) * link.reach * link.reach;
            lurch = lurch.max(aim.velocity.0.distance_squared(linear) + turning);
        }
        self.speeds.lurch = (2.0 * lurch).sqrt();
    }

    /// Sets a motor in the joint above each link, beside any muscle; the first is unused. They act until the next call.
    /// An empty list switches them off.
    pub fn set_joint_motors(&mut self, motors: &[JointMotor]) -> Status {
        if motors.is_empty() {
            if std::mem::take(&mut self.has_servos) {
                self.links.iter_mut().for_each(|link| link.servo = Servo::default());
            }
            return Status::Ok;
        }
        if motors.len() != self.links.len() {
            return Status::Mismatch;
        }
        let is_valid = |motor: &JointMotor| {
            let gains = [motor.stiffness, motor.damping].iter().all(|gain| (0.0..1e12).contains(gain));
            let vectors = in_range(motor.velocity) && motor.torque.length() < 1e12;
            gains && vectors && motor.max_torque >= 0.0 && Placement::new(Vec3::ZERO, motor.target).is_valid()
        };
        if !motors[1..].iter().all(is_valid) {
            return Status::BadNumber;
        }
        for (link, motor) in self.links.iter_mut().zip(motors).skip(1) {
            let JointMotor { target, velocity, stiffness, damping, torque, max_torque } = *motor;
            let (torque, max_torque) = (torque + velocity * damping, max_torque.min(UNCAPPED));
            link.servo = Servo { target, torque, stiffness, damping, max_torque };
        }
        (self.has_servos, self.may_sleep) = (true, false);
        if self.is_asleep() {
            self.wake();
        }
        Status::Ok
    }
}
