//! Setting a tree's motors for the next step.

use std::f32::consts::TAU;

use super::aims::TakeTargets;
use super::link::JointMotor;
use super::state::{Pins, Servo, Spring, Springs, name};
use super::tree::Tree;
use crate::drive::Drive;
use crate::error::Status;
use crate::glam::Vec3;
use crate::lanes;
use crate::motor::{Gain, Motor};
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

fn springs(motor: &Motor, strength: f32) -> Springs {
    let pins: Pins = if motor.simulated {
        Pins {
            position: spring(&motor.position, strength),
            rotation: spring(&motor.rotation, strength),
            position_hold: motor.position.hold(strength),
            rotation_hold: motor.rotation.hold(strength),
        }
    } else {
        Pins { position: RIGID, rotation: RIGID, position_hold: 1.0, rotation_hold: 1.0 }
    };
    let muscle: Spring = spring(&motor.muscle, strength);
    let numbers = [muscle, pins.position, pins.rotation]
        .into_iter()
        .flat_map(|own| [own.stiffness, own.damping, own.max_acceleration, own.max_force])
        .chain([pins.position_hold, pins.rotation_hold]);
    Springs {
        muscle,
        pins,
        is_immovable: !motor.simulated,
        key: name(0, numbers.map(|number| number.to_bits().into())),
    }
}

impl Tree {
    /// Has the pins and muscles of `drive` pull the links toward `targets` in the next step, which lasts `dt` seconds,
    /// and delivers the drive's blows. This takes the place of [`Drive::step`]; call it before each step.
    ///
    /// The targets are in world space, as they should be at the **end** of the step. The joints' anchors follow them.
    /// `bodies` is a copy of [`bodies`](Self::bodies), which is renewed if the tree is struck or was changed since the last
    /// step. The drive's corrections are not used.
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
            let (aims, targets, origin) = (&mut self.aims[..], drive.target_blocks(), self.origin);
            self.speeds.lurch =
                lanes::run(TakeTargets { aims, targets, origin, is_pinned: self.is_pinned, was_pinned });
        }
        if std::mem::replace(&mut self.is_weakened, drive.is_reacting()) || drive.is_reacting() {
            let own = self.aims.iter_mut().flat_map(|aims| &mut aims.vigour.0);
            own.zip(drive.vigours()).for_each(|(own, vigour)| *own = vigour);
        }
        self.whole.follows = if moves || self.is_pinned || self.has_muscles { 1.0 } else { 0.0 };
        if self.is_pinned || self.has_muscles || drive.is_reacting() {
            self.may_sleep = false;
            if self.is_asleep() {
                self.wake();
            }
        }
        if !drive.is_struck() {
            return status;
        }
        let status: Status = status.max(drive.take_blows(bodies, |i, blow| {
            let _ = self.add_velocity(i, blow.add_linear_velocity, blow.add_angular_velocity);
        }));
        self.read(bodies);
        status
    }

    fn set_motors(&mut self, drive: &Drive) {
        let ((motors, places), mut switched) = (drive.motors().shared(), false);
        self.springs.clear();
        self.springs.extend(motors.map(|motor| springs(motor, drive.strength())));
        (self.is_carried, self.has_muscles, self.whole.hold, self.tuning) = (true, false, 0.0, 0);
        for (link, place) in self.links.iter_mut().zip(places) {
            let Springs { muscle, pins, is_immovable, key } = &self.springs[*place as usize];
            switched |= link.is_immovable != *is_immovable;
            (link.springs, link.is_immovable) = (*place as u16, *is_immovable);
            self.whole.hold = self.whole.hold.max(pins.position_hold).max(pins.rotation_hold);
            self.is_carried &= pins.position_hold >= 1.0;
            self.has_muscles |= muscle.stiffness > 0.0;
            self.tuning = name(self.tuning, [*key]);
        }
        self.is_pinned = self.whole.hold > 0.0;
        if switched {
            self.weigh();
        }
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
