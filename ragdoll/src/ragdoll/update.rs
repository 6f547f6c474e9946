//! The half of a tick after the world steps: changes of state, and the shown pose.

use rapier3d::prelude::PhysicsWorld;
use sinew_physanim::Status;

use super::Ragdoll;
use super::drive::is_held_up;
use crate::glam::Vec3;
use crate::mind::{Balance, Figure, Rise, approach, ease, flat};
use crate::settings::Support;
use crate::state::{Event, Events, State};

/// A body that is on the ground for this many seconds settles however it moves: it may lie on a conveyor.
const LONGEST_SLIDE: f32 = 4.0;

impl Ragdoll {
    /// Reads the step that the world has taken: changes state, and works out the shown [`pose`](Self::pose) and
    /// [`root`](Self::root). Returns what has happened since the last update.
    pub fn update(&mut self, world: &PhysicsWorld) -> Events {
        if let Some(dt) = self.step.take() {
            self.clock += dt;
            if !self.dormant && self.physics.drive.read(world) != Status::Ok {
                self.kill();
            }
            // A state that was entered since the drive has not been stepped in yet.
            match self.state {
                _ if self.dormant || self.state != self.driven_state => {}
                State::Upright | State::Staggering | State::GettingUp => self.feel(world, dt),
                State::Falling | State::Limp | State::Settling => self.lie(world, dt),
            }
            if self.driven_state.is_down() {
                let shapes = self
                    .def
                    .bodies()
                    .iter()
                    .zip(self.physics.bodies())
                    .map(|(def, body)| def.shape.placed(body.placement));
                let lowest = shapes.map(|shape| shape.bottom()).fold(f32::MAX, f32::min);
                self.root.translation = self.physics.bodies()[0].placement.position.with_y(lowest);
            }
            let busy = self.is_busy();
            approach(&mut self.presence, f32::from(u8::from(busy)), dt / if busy { 0.05 } else { 0.3 });
            // Whatever disturbs a dormant one ends its quiet.
            let calm = if self.dormant { self.quiet > 0.0 } else { self.is_calm() && self.is_on_target() };
            self.quiet = if calm && self.settings.dormant_after.is_some() { self.quiet + dt } else { 0.0 };
            self.show();
            self.weights.iter_mut().for_each(|weight| weight.matched = (weight.matched - dt / 0.15).max(0.0));
        }
        std::mem::take(&mut self.events)
    }

    /// Whether it is doing anything but follow its animation.
    fn is_busy(&self) -> bool {
        self.state != State::Upright
            || self.settings.support != Support::Animated
            || self.balance.is_active()
            || self.reflex.is_active()
    }

    pub(super) fn is_calm(&self) -> bool {
        !self.is_busy() && self.presence == 0.0 && !self.physics.drive.drive().is_reacting()
    }

    fn is_on_target(&self) -> bool {
        let near = 0.02 * self.def.0.anatomy.size;
        let mut pairs = self.physics.bodies().iter().zip(&self.targets);
        pairs.all(|(body, target)| body.placement.position.distance_squared(target.position) < near * near)
    }

    /// What the world did to a character that is not down.
    fn feel(&mut self, world: &PhysicsWorld, dt: f32) {
        let (def, thresholds) = (&self.def.0, self.settings.thresholds);
        let (mass, center, _) = self.physics.center(def);
        let held_up = is_held_up(&self.physics.drive, 0) && !self.physics.drive.drive().is_reacting();
        let mut pushed = None;
        if held_up && (self.state == State::Staggering || self.state == State::Upright) {
            let figure = Figure { def, frames: &mut self.targets };
            let offset = flat(center - figure.center_of_mass());
            let moved = offset.length() > 0.01 * def.anatomy.size;
            if moved && (self.physics.is_pushed(world, &self.senses) || self.physics.is_tied()) {
                pushed = Some((offset, Balance::overhang(&figure, center) > 0.0));
            }
        }
        match pushed {
            Some((offset, _)) if self.state == State::Staggering => self.balance.yield_to(offset, dt),
            Some((offset, true)) => _ = self.stagger(offset * 4.0),
            _ => {}
        }

        let impact = self.physics.struck_by(world, &self.senses, thresholds.impact_speed);
        let before = self.jolts.iter().sum::<Vec3>().length();
        let jolt = self.note_jolt(impact.as_ref().map_or(Vec3::ZERO, |impact| impact.impulse / mass));
        if let Some(impact) = impact {
            self.events.push(Event::Impact { body: impact.body, other: impact.other, impulse: impact.impulse });
            // The contact has delivered the impulse; this only starts the weakness, or the pins would undo it at once.
            self.physics.drive.drive_mut().weaken(impact.body, impact.impulse.length());
            if jolt.length() >= thresholds.limp {
                self.enter(State::Limp);
            } else if jolt.length() >= thresholds.impact {
                self.knock_down();
            } else if jolt.length() >= 0.5 * thresholds.impact && before < 0.5 * thresholds.impact {
                self.stagger(jolt);
            }
        }
        if self.state == State::GettingUp && self.rise.as_ref().is_none_or(|rise| self.clock >= rise.seconds) {
            self.enter(State::Upright);
        }
    }

    /// Adds this step's jolt, and returns the sum of the last three.
    fn note_jolt(&mut self, jolt: Vec3) -> Vec3 {
        self.jolts = [jolt, self.jolts[0], self.jolts[1]];
        self.jolts.iter().sum()
    }

    /// How a fall goes on.
    fn lie(&mut self, world: &PhysicsWorld, dt: f32) {
        let thresholds = self.settings.thresholds;
        let (_, _, velocity) = self.physics.center(&self.def.0);
        let asleep = self.physics.is_asleep(world);
        let resting_on = if asleep { Some(0) } else { self.physics.resting_on(world) };
        let supported = resting_on.is_some();
        let before = std::mem::replace(&mut self.fall.velocity, velocity);
        let jolt = self.note_jolt(if asleep { Vec3::ZERO } else { velocity - before - world.gravity * dt });
        // A bounce is not a flight.
        self.fall.airborne = if supported { 0.0 } else { self.fall.airborne + dt };
        self.fall.grounded = if self.fall.airborne < 0.25 { self.fall.grounded + dt } else { 0.0 };

        // Muscles let go once the trunk is down, unless it goes on tumbling at speed.
        let trunk = resting_on.is_some_and(|body| self.def.0.is_trunk(body));
        self.fall.landed = (self.fall.landed || trunk) && self.fall.airborne < 0.25;
        let resting = self.fall.landed && velocity.length() < 4.5;
        approach(&mut self.fall.relaxed, f32::from(u8::from(resting)), dt / if resting { 0.7 } else { 0.2 });

        let bodies = self.physics.bodies();
        let chest = bodies[self.def.0.anatomy.chest].linear_velocity;
        let speed = velocity.length().max(0.5 * chest.length());
        let slid_out = self.fall.grounded > LONGEST_SLIDE && thresholds.settle_speed > 0.0 && !self.physics.is_tied();
        let slow = supported && speed < thresholds.settle_speed && self.clock > 0.4;
        match self.state {
            State::Falling if jolt.length() >= thresholds.limp || self.fall.airborne > thresholds.long_fall => {
                self.enter(State::Limp)
            }
            State::Falling | State::Limp if slow || slid_out => self.enter(State::Settling),
            State::Settling if self.fall.airborne > 0.25 || (jolt.length() > 2.0 && speed > 2.0) => {
                self.enter(State::Limp)
            }
            State::Settling => {
                // Limbs get as long again to stop moving; after that, the get-up takes them as they are.
                let still = speed < 0.5 * thresholds.settle_speed;
                let due =
                    self.clock >= thresholds.settle_time + if still { 0.0 } else { thresholds.settle_time.max(1.0) };
                if due || self.fall.ready {
                    let lying = Rise::lying(&self.def.0, bodies, self.fall.lying);
                    if self.fall.lying.replace(lying) != Some(lying) && !self.dead {
                        self.events.push(Event::ReadyToGetUp(lying));
                    }
                    self.fall.ready = true;
                }
            }
            _ => {}
        }
    }

    /// Works out the shown pose from the base pose and the bodies.
    pub(super) fn show(&mut self) {
        self.shown.clone_from(&self.base);
        if self.dormant {
            return self.shown_frames.copy_from_slice(&self.targets);
        }
        if self.model.is_none() {
            self.update_model();
        }
        let Some(model) = &self.model else { return };
        self.shown_frames.iter_mut().zip(self.physics.bodies()).for_each(|(frame, body)| *frame = body.placement);
        // The last of the simulation fades from view before it stops.
        let awake =
            self.settings.dormant_after.map_or(1.0, |after| ease((after - self.quiet) / after.clamp(1e-6, 0.25)));
        let weight = |body: usize| {
            if self.driven_state.is_down() {
                return 1.0;
            }
            let own = self.weights[body];
            let share = self.physics.drive.drive().weight(body).max(ease(self.presence));
            share * own.user * (1.0 - ease(own.matched)) * if self.quiet > 0.0 { awake } else { 1.0 }
        };
        self.def.0.map.show(self.root, model, &mut self.shown_frames, weight, &mut self.shown);
    }
}
