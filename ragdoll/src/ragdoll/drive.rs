//! The half of a tick before the world steps: targets, motors and forces.

use rapier3d::prelude::{Aabb, PhysicsWorld};
use sinew_physanim::{Drive, Gain, Motor, RapierDrive, Status};
use sinew_rig::{Pose, Transform};

use super::{Fall, Ragdoll, is_near, is_root};
use crate::def::BodyPart;
use crate::glam::Vec3;
use crate::mind::{Balance, Figure, Outcome, Reflex, Situation, ease, hold_up, support_motor};
use crate::physics::{Ground, Senses, Touch};
use crate::settings::Support;
use crate::state::{Event, State};

/// Seconds over which one support's motors give way to another's.
pub(super) const SUPPORT_FADE: f32 = 0.3;

impl Ragdoll {
    /// Pulls the bodies toward the local pose `pose` at `root` during the world's next step, whose length it takes from
    /// the world. Both are as they should be at the **end** of that step.
    ///
    /// While the character [is down](State::is_down) the root is ignored. A falling one holds the pose with its muscles as
    /// far as its reflexes let it; a limp one ignores that too.
    ///
    /// A root or pose that cannot be used is replaced by the last good one. For a step longer than [`Drive::MAX_STEP`],
    /// the bodies sit the step out. A ragdoll that has lost a body, collider or joint goes limp for good.
    pub fn drive(&mut self, world: &mut PhysicsWorld, root: Transform, pose: &Pose) -> Status {
        let dt = world.integration_parameters.dt;
        self.step = None;
        if !(0.0..=Drive::MAX_STEP).contains(&dt) {
            self.physics.set_enabled(world, false);
            return Status::BadTime;
        }
        if dt <= 1e-6 {
            return Status::Paused;
        }
        self.step = Some(dt);
        self.blows = Vec3::ZERO;
        let mut status = Status::Ok;
        if !self.physics.is_whole(world) {
            self.kill();
            status = Status::LostBody;
        }
        if !self.dormant {
            self.physics.check_grips(world);
        }

        let (mut root, mut pose) = (root, Some(pose));
        if pose.is_some_and(|pose| pose.len() != self.base.len()) {
            (pose, status) = (None, status.max(Status::Mismatch));
        }
        if self.state.is_down() {
            root = self.root;
        } else if !is_root(root, self.def.0.scale) {
            (root, status) = (self.root, status.max(Status::BadNumber));
        } else if root.translation.distance(self.root.translation) > self.settings.thresholds.teleport {
            status = status.max(self.teleport(world, root)).max(Status::Jumped);
        }
        root.rotation = root.rotation.normalize();
        let moved = root.translation - self.root.translation;

        self.start_quiet();
        self.look(world, moved / dt);
        self.doze(world);
        if self.dormant {
            self.earlier.copy_from_slice(&self.targets);
            self.untold = Some(dt);
        }
        self.change_over(world);
        status = status.max(self.animate(root, pose, dt));
        self.root = root;
        if !self.dormant {
            self.behave(world, moved, dt);
            self.set_up_bodies(world, dt);
            status = status.max(self.pull(world, dt));
        }
        // A controller that snaps down a stair is as fast for one tick, so it takes three in a row. The bodies have the
        // root's speed by now, and fall on with it.
        self.dropping = if -moved.y / dt > self.settings.thresholds.drop_speed { self.dropping + 1 } else { 0 };
        if self.dropping >= 3 {
            self.knock_down();
        }
        status
    }

    fn look(&mut self, world: &PhysicsWorld, velocity: Vec3) {
        if matches!(self.state, State::Limp | State::Settling) {
            self.senses = Senses::default();
            return;
        }
        let (low, high) = (self.shown_frames.iter())
            .fold((Vec3::MAX, Vec3::MIN), |(low, high), frame| (low.min(frame.position), high.max(frame.position)));
        let margin = 0.25 * self.def.0.anatomy.size;
        self.senses.look(
            world,
            &self.settings,
            self.physics.handles(),
            Aabb::new(low - margin, high + margin),
            velocity,
        );
        if self.senses.crowded || self.strength < 1.0 {
            self.quiet = 0.0;
        }
    }

    /// Does what a change of state asks of the bodies.
    fn change_over(&mut self, world: &mut PhysicsWorld) {
        let (from, to) = (std::mem::replace(&mut self.driven_state, self.state), self.state);
        if from == to {
            return;
        }
        if to.is_down() && !from.is_down() {
            self.physics.excuse_overlaps(world, &self.def.0);
            self.physics.drive.drive_mut().restart();
            (self.balance, self.rise, self.fall, self.jolts) =
                (Balance::default(), None, Fall::default(), [Vec3::ZERO; 3]);
        }
        if to == State::GettingUp {
            self.restart_drive();
            (self.reflex, self.jolts) = (Reflex::default(), [Vec3::ZERO; 3]);
        }
        if to == State::Upright {
            self.rise = None;
        }
        // Pins let go at once, so that momentum carries into the fall; they take hold at once on targets that start on
        // the bodies. The rest fades.
        self.fade = match (from, to) {
            (State::Falling, State::Settling) => 0.6,
            (_, State::Staggering) => 0.1,
            (_, State::Upright) => SUPPORT_FADE,
            _ => 0.0,
        };
    }

    /// Sets the base pose and the targets from the animation.
    fn animate(&mut self, root: Transform, pose: Option<&Pose>, dt: f32) -> Status {
        // Only the shape of the targets matters to a body that is down, so they stay at the origin.
        let place = if self.state.is_down() { Transform::IDENTITY.with_scale(root.scale) } else { root };
        if matches!(self.state, State::Limp | State::Settling) {
            // The last targets stay, for the muscles to fade out on.
            return Status::Ok;
        }
        let Some(pose) = pose else {
            self.pose_targets(place);
            return Status::Ok;
        };
        std::mem::swap(&mut self.base, &mut self.spare);
        match self.rise.as_mut().filter(|_| self.state == State::GettingUp) {
            Some(rise) => rise.pose_at(self.clock + dt, pose, &mut self.base),
            None => self.base.clone_from(pose),
        }
        self.pose_targets(place);
        if is_near(&self.targets, place.translation) {
            return Status::Ok;
        }
        std::mem::swap(&mut self.base, &mut self.spare);
        self.pose_targets(place);
        Status::BadNumber
    }

    /// Lets balance and reflexes bend the targets.
    fn behave(&mut self, world: &PhysicsWorld, moved: Vec3, dt: f32) {
        let mut figure = Figure { def: &self.def.0, frames: &mut self.targets };
        let at = Situation { world, physics: &self.physics, senses: &self.senses, settings: &self.settings, dt };
        let staggering = self.state == State::Staggering;
        let mut outcome = Outcome::Busy;
        match self.state {
            State::Upright | State::Staggering => {
                let wanted = staggering || self.settings.support == Support::Stepping;
                if wanted || self.balance.is_active() {
                    let range = 0.5 * figure.def.anatomy.size;
                    let ground = |point: Vec3| {
                        let found = Ground::cast(world, at.settings, point + Vec3::Y * range, Vec3::NEG_Y, 2.0 * range);
                        // A ray that starts inside a wall finds the wall, and the foot stays level.
                        found
                            .map(|ground| if ground.point.y > point.y + 0.9 * range { point.y } else { ground.point.y })
                    };
                    outcome = self.balance.step(&mut figure, wanted, (self.root.translation.y, moved), ground, dt);
                }
                if self.reflex.is_active() || staggering || !self.senses.movers.is_empty() {
                    self.reflex.stand(&mut figure, &at, self.balance.velocity);
                }
            }
            State::Falling => self.reflex.fall(&mut figure, &at, ease(3.0 * self.fall.relaxed)),
            State::GettingUp => {
                self.rise.iter_mut().for_each(|rise| rise.clear_ground(&mut figure, self.clock + dt, dt))
            }
            State::Limp | State::Settling => {}
        }
        match outcome {
            Outcome::Stepped(side) => self.events.push(Event::Stepped(side)),
            Outcome::Steady if staggering => self.enter(State::Upright),
            Outcome::Lost if staggering => self.knock_down(),
            _ if staggering && self.balance.steps > self.settings.thresholds.steps => self.knock_down(),
            _ => {}
        }
    }

    fn motor(&self, body: usize) -> Motor {
        let def = &self.def.0;
        match self.driven_state {
            State::Upright => support_motor(self.settings.support, def, body).unwrap_or(self.motors[body]),
            State::Staggering => match def.bodies[body].part {
                // Softer arms swing with the steps.
                BodyPart::UpperArm(_) | BodyPart::Forearm(_) | BodyPart::Hand(_)
                    if self.motors[body] == Motor::STIFF =>
                {
                    Motor::pins(4.0, 0.8)
                }
                _ => self.motors[body],
            },
            State::Falling => {
                let mut muscle = self.settings.falling_muscles;
                // About a person's strength, in N·m for each kg and metre of size. Stronger arms lever a body that lies
                // on its back up onto its shoulders.
                let torque = match def.bodies[body].part {
                    BodyPart::UpperArm(_) | BodyPart::Forearm(_) | BodyPart::Hand(_) | BodyPart::Head => 0.9,
                    _ => 3.5,
                };
                muscle.max_force = muscle.max_force.or(Some(torque * def.mass * def.anatomy.size));
                muscle.frequency *= 1.0 - ease(self.fall.relaxed);
                muscle.drag += self.settings.joint_drag * self.fall.relaxed;
                Motor::LIMP.with_muscle(muscle)
            }
            State::Limp | State::Settling => Motor::LIMP.with_muscle(Gain::OFF.with_drag(self.settings.joint_drag)),
            State::GettingUp => Motor::STIFF,
        }
    }

    /// Gives each body the motor and the contacts that the state calls for.
    pub(super) fn set_up_bodies(&mut self, world: &mut PhysicsWorld, dt: f32) {
        let state = self.driven_state;
        let same = self.set_up.filter(|(set_for, strength, _)| (*set_for, *strength) == (state, self.strength));
        let since = same.map_or(0.0, |(.., since)| since);
        // Contacts follow the motors as those fade, and a falling body's muscles change all the time.
        if since > self.fade + Drive::MAX_STEP && state != State::Falling {
            return;
        }
        self.set_up = Some((state, self.strength, since + dt));
        let standing = matches!(state, State::Upright | State::Staggering);
        self.physics.drive.drive_mut().set_strength(if standing { self.strength } else { 1.0 });
        for body in 0..self.targets.len() {
            let motor = self.motor(body);
            self.physics.drive.drive_mut().set_motor(
                body,
                motor,
                if state.is_down() && state != State::Settling { 0.0 } else { self.fade },
            );
            let def = &self.def.0;
            let touch = match state {
                _ if state.is_down() => Touch::Fallen,
                // Limbs that are pulled along the ground catch on it, and on each other.
                State::GettingUp if !def.is_trunk(body) => Touch::Ghost,
                _ if def.is_foot(body) && is_held_up(&self.physics.drive, body) => Touch::Ghost,
                _ => Touch::Standing,
            };
            self.physics.set_touch(world, def, &self.settings, body, touch);
        }
    }

    fn pull(&mut self, world: &mut PhysicsWorld, dt: f32) -> Status {
        let def = &self.def.0;
        let status = self.physics.drive.step(world, &self.targets);
        let disturbed = self.senses.crowded || self.state == State::Falling || self.physics.is_tied();
        self.physics.judge_calm(def, disturbed, is_pinned, dt);
        self.physics.tune(world, &self.settings, self.driven_state.is_down());
        if self.driven_state.is_down() && self.physics.is_asleep(world) {
            return status;
        }
        self.physics.aim_joints(world, def, &self.targets, is_pinned, dt);
        self.physics.end_excuses(world, def);
        if self.driven_state.is_down() {
            let velocity = self.physics.launch_velocity(def);
            if velocity.distance(std::mem::replace(&mut self.fall.velocity, velocity)) > 1.0 {
                self.physics.refresh_bounds(world);
            }
        } else if self.driven_state == State::Upright && support_motor(self.settings.support, def, 0).is_some() {
            // The forces take over the weight as the pins give it up.
            let share = self.physics.drive.drive().corrections()[0].gravity_scale * self.strength.min(1.0);
            hold_up(
                self.settings.support,
                ease(share),
                &Figure { def, frames: &mut self.targets },
                &self.physics,
                world,
            );
        }
        status
    }
}

/// Whether a body follows the animation in world space, by a pin or because it is not simulated.
fn is_pinned(drive: &RapierDrive, body: usize) -> bool {
    let drive = drive.drive();
    drive
        .motor(body)
        .is_some_and(|m| !m.simulated || (drive.strength() > 0.0 && !(m.position.is_off() && m.rotation.is_off())))
}

/// Whether a body needs no ground to stay up.
pub(super) fn is_held_up(drive: &RapierDrive, body: usize) -> bool {
    let drive = drive.drive();
    drive
        .motor(body)
        .is_some_and(|motor| !motor.simulated || (drive.strength() >= 0.9 && motor.position.frequency >= 1.0))
}
