//! The half of a tick after the world steps: changes of state, and the shown pose.

use sinew_physanim::Status;

use super::{Progress, Ragdoll, Weight, situation};
use crate::behavior::{Figure, Ramp, Stepper, Verdict, ease, flat};
use crate::glam::Vec3;
use crate::settings::Support;
use crate::state::{Event, Events, State};
use crate::world::World;

/// How the least weight of physics in the shown pose comes with a behaviour, and goes.
const PHYSICS_SHOWN: Ramp = Ramp { on: 0.05, off: 0.3 };
/// The time in which physics comes back into a body that was matched to its animation, s.
const MATCH_FADE: f32 = 0.15;
/// The last of the simulation fades from view over this time before it goes dormant, s.
const DORMANT_FADE: f32 = 0.25;
/// A push counts once it has moved the centre of mass this far, in sizes.
const PUSHED: f32 = 0.01;
/// The speed of the stagger for each metre that a push has moved it past its feet, 1/s.
const PUSH_STAGGER: f32 = 4.0;
/// What comes at it faster than this puts it on its own feet, if it uses them, m/s.
const BUMP_SPEED: f32 = 0.4;
/// The fraction of the impact that knocks down which staggers.
const STAGGERING_IMPACT: f32 = 0.5;

impl Ragdoll {
    /// Reads the step that the world has taken: changes state, and works out the shown [`pose`](Self::pose) and
    /// [`root`](Self::root). Returns what has happened since the last update.
    pub fn update(&mut self, world: &dyn World) -> Events {
        if std::mem::replace(&mut self.progress, Progress::Waiting) != Progress::Driven {
            self.events.push(Event::NotDriven);
        }
        if let Some(dt) = self.step.take() {
            self.clock += dt;
            if !self.dormant && self.physics.read(world) != Status::Ok {
                self.kill();
            }
            // A state that was entered since the drive has not been stepped in yet.
            match self.state {
                _ if self.dormant || self.state != self.driven_state => {}
                State::Upright | State::Staggering | State::GettingUp => self.update_standing(world, dt),
                State::Falling | State::Limp | State::Settling => self.update_fallen(world, dt),
            }
            if self.driven_state.is_down() {
                self.root.translation =
                    self.physics.bodies[0].placement.position.with_y(self.physics.lowest(&self.def.0));
            }
            let busy = self.is_busy();
            PHYSICS_SHOWN.advance(&mut self.min_physics_weight, busy, dt);
            self.update_quiet(dt);
            self.show();
            self.fade_matches(dt);
        }
        std::mem::take(&mut self.events)
    }

    /// Lets physics back into the bodies that were matched to their animation.
    fn fade_matches(&mut self, dt: f32) {
        if self.is_matched {
            self.weights.iter_mut().for_each(|weight| weight.matched = (weight.matched - dt / MATCH_FADE).max(0.0));
            self.is_matched = self.weights.iter().any(|weight| weight.matched > 0.0);
        }
    }

    /// Whether it is doing anything but follow its animation.
    pub(super) fn is_busy(&self) -> bool {
        let behaves = || {
            self.own_feet.active
                || self.own_feet.hand_back.is_active()
                || self.stepper.is_active()
                || self.reflex.is_active()
        };
        self.state != State::Upright
            || !matches!(self.settings.support, Support::Animated | Support::Reactive)
            || (!self.dormant && behaves())
    }

    /// What the world did to a character that is not down.
    fn update_standing(&mut self, world: &dyn World, dt: f32) {
        self.yield_to_pushes(world, dt);
        self.process_impacts(world, dt);
        if !self.state.is_down() && !self.own_feet.active {
            self.check_tracking(world, dt);
        }
        if self.state == State::GettingUp && self.get_up_time_left().is_none_or(|left| left < 0.5 * dt) {
            self.enter(State::Upright);
        }
    }

    /// Staggers before what leans on it or pulls it.
    fn yield_to_pushes(&mut self, world: &dyn World, dt: f32) {
        let (def, at) = (&*self.def.0, situation!(self, world, dt));
        let can_be_pushed = !self.senses.movers.is_empty() || self.physics.tied;
        if !can_be_pushed
            || self.state == State::GettingUp
            || !self.physics.is_held_up(0)
            || self.physics.drive.is_reacting()
        {
            return;
        }
        if self.uses_own_feet() && at.struck_by(BUMP_SPEED * def.anatomy.pace).is_some() {
            return self.alert(Vec3::ZERO);
        }
        let (figure, center) = (Figure { def, frames: &mut self.targets }, self.physics.center_of_mass(def).position);
        let offset = flat(center - figure.center_of_mass());
        if offset.length() <= PUSHED * def.anatomy.size || !(self.physics.tied || at.is_pushed()) {
            return;
        }
        if self.state == State::Staggering && !self.own_feet.hand_back.is_active() {
            self.stepper.yield_to(offset, def.anatomy.size, dt);
        } else if Stepper::overhang(&figure, center) > 0.0 {
            self.lose_balance(offset * PUSH_STAGGER / def.anatomy.pace);
        }
    }

    fn process_impacts(&mut self, world: &dyn World, dt: f32) {
        let limits = self.thresholds;
        let (impact, before) =
            (situation!(self, world, dt).struck_by(limits.impact_speed), self.jolts.sum(dt).length());
        let Some(impact) = impact else { return self.jolts.push(Vec3::ZERO) };
        self.jolts.push(impact.impulse / self.physics.center_of_mass(&self.def.0).mass);
        self.events.push(Event::Impact { body: impact.body, other: impact.other, impulse: impact.impulse });
        // The contact has delivered the impulse; this only starts the weakness, or the pins would undo it at once.
        let _ = self.physics.drive.weaken(impact.body, impact.impulse.length());
        let (jolt, staggering) = (self.jolts.sum(dt), STAGGERING_IMPACT * limits.impact);
        if jolt.length() >= limits.limp {
            self.enter(State::Limp);
        } else if jolt.length() >= limits.impact {
            self.knock_down();
        } else if jolt.length() >= staggering && before < staggering {
            self.lose_balance(jolt);
        }
    }

    /// Frees a body that is not where it should be, or lets it fall.
    fn check_tracking(&mut self, world: &dyn World, dt: f32) {
        let getting_up = self.state == State::GettingUp;
        match self.tracking.judge(&situation!(self, world, dt), &self.thresholds, &self.targets, getting_up) {
            Verdict::Fine => {}
            Verdict::Caught { worst, from } => {
                let branch = (from..self.targets.len()).filter(|body| self.def.0.map.is_within(*body, from));
                if branch.filter(|body| self.solidity.slip(*body)).count() > 0 {
                    self.events.push(Event::Caught { body: worst });
                }
            }
            Verdict::Crushed { worst } => {
                self.events.push(Event::Crushed { body: worst });
                self.knock_down();
            }
            Verdict::Collapsed => {
                self.events.push(Event::Collapsed);
                self.enter(if self.strength > 0.0 { State::Falling } else { State::Limp });
            }
        }
    }

    /// Works out the shown pose from the animation and the bodies.
    pub(super) fn show(&mut self) {
        if self.dormant {
            self.renew_dormant_bodies();
            return self.pose.show_animation(&self.def.0.map);
        }
        self.frames.iter_mut().zip(&self.physics.bodies).for_each(|(frame, body)| *frame = body.placement);
        let dormant_after = self.dormant_after().filter(|_| self.quiet > 0.0);
        let awake = dormant_after.map_or(1.0, |after| ease((after - self.quiet) / after.clamp(1e-6, DORMANT_FADE)));
        let least = ease(self.min_physics_weight);
        let is_down: bool = self.driven_state.is_down();
        let weight = |body: usize| {
            if is_down {
                return 1.0;
            }
            let own: &Weight = self.weights.get(body).unwrap_or(&Weight::FULL);
            self.physics.drive.weight(body).max(least) * own.user * (1.0 - ease(own.matched)) * awake
        };
        let _ = self.pose.show(self.def.map(), self.def.skeleton(), self.root, &mut self.frames, weight);
    }
}
