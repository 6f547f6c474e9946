//! Leaving the simulation while nothing happens, and coming back.

use sinew_physanim::{Body, Motor};
use sinew_rig::Transform;

use super::Ragdoll;
use crate::behavior::Stepper;
use crate::glam::Vec3;
use crate::physics::HOLDING_FREQUENCY;
use crate::settings::Support;
use crate::state::State;
use crate::world::{Activity, World};

/// A puppet or a balloon has stopped swaying when no body is faster than this, m/s.
const SWAY_SPEED: f32 = 0.3;
/// A root stands still if it moves less than this in a step (in sizes), and turns less than this (rad).
const ROOT_STILL: f32 = 2e-4;
const ROOT_UNTURNED: f32 = 1e-3;

impl Ragdoll {
    /// Counts as a disturbance: it is simulated from the next tick, for [`dormant_after`](crate::Settings::dormant_after)
    /// at least. Call it in each tick in which its limbs may meet the level.
    pub fn keep_awake(&mut self) {
        (self.quiet, self.fresh) = (0.0, false);
    }

    /// The quiet that it needs. The drive's clock stops while it is dormant, so a change of motors must be over.
    pub(super) fn dormant_after(&self) -> Option<f32> {
        self.settings.dormant_after.map(|after| after.max(self.fade))
    }

    /// Whether this step of the root gives its support something to do.
    pub(super) fn root_disturbs(&self, root: Transform, moved: Vec3) -> bool {
        let turned = || {
            (root.rotation * (self.ground.rotation * self.root.rotation).conjugate()).xyz().length()
                > 0.5 * ROOT_UNTURNED
        };
        !matches!(self.settings.support, Support::Animated | Support::Reactive)
            && (moved.length() > ROOT_STILL * self.def.0.anatomy.size || turned())
    }

    /// Whether the simulation adds nothing to the animation that would be missed.
    fn is_idle(&self) -> bool {
        let sways = |body: &Body| {
            body.linear_velocity.distance(self.ground.velocity_at(body.world_center()))
                > SWAY_SPEED * self.def.0.anatomy.pace
        };
        let supported = match self.settings.support {
            _ if self.own_feet.active => {
                self.settings.support == Support::Balanced && self.own_feet.balancer.is_steady()
            }
            Support::Balanced => !self.tracking.strayed && !self.stepper.is_active(),
            Support::Animated | Support::Reactive => !self.tracking.strayed && !self.is_busy(),
            Support::Stepping => !self.tracking.strayed && !self.stepper.is_stepping(),
            Support::Puppet | Support::Balloon => !self.physics.bodies.iter().any(sways),
        };
        supported && self.state == State::Upright && !self.reflex.is_active() && !self.physics.drive.is_reacting()
    }

    pub(super) fn update_quiet(&mut self, dt: f32) {
        // Whatever disturbs a dormant one ends its quiet.
        let idle = || if self.dormant { self.quiet > 0.0 } else { self.is_idle() };
        self.quiet = if self.settings.dormant_after.is_some() && idle() { self.quiet + dt } else { 0.0 };
    }

    /// Counts a character that nothing has disturbed since its spawn as long quiet. A crowd that was simulated even for
    /// one step would leave rapier's working memory sized for all of it.
    pub(super) fn start_quiet(&mut self) {
        let Some(after) = std::mem::take(&mut self.fresh).then_some(self.settings.dormant_after).flatten() else {
            return;
        };
        let holds = |motor: &Motor| {
            !motor.simulated || motor.position.frequency.min(motor.rotation.frequency) >= HOLDING_FREQUENCY
        };
        if after.is_finite() && self.is_idle() && self.motors.iter().all(holds) {
            self.quiet = after.max(self.fade).max(f32::MIN_POSITIVE);
        }
    }

    /// Goes dormant, or wakes.
    pub(super) fn update_dormancy(&mut self, world: &dyn World, dt: f32) {
        let due = self.dormant_after().is_some_and(|after| self.quiet > 0.0 && self.quiet >= after);
        if due && !self.dormant {
            self.physics.check_grips(world, true);
        }
        if due && self.state == State::Upright && !self.physics.tied {
            if !std::mem::replace(&mut self.dormant, true) {
                self.stepper = Stepper::default();
            }
            self.pending_dt = Some(dt);
            // This tick sets all the targets anew.
            std::mem::swap(&mut self.frames, &mut self.targets);
        } else if due || self.dormant {
            self.start_simulating();
        }
        self.physics.activity = if self.dormant { Activity::Dormant } else { Activity::Simulated };
    }

    /// The bodies of a dormant one: where it is shown, and moving with its root.
    pub(super) fn shown_bodies(&self) -> impl Iterator<Item = Body> {
        self.physics.bodies.iter().zip(&self.targets).map(|(&(mut body), &placement)| {
            body.placement = placement;
            body.with_velocity(self.root_velocity, Vec3::ZERO)
        })
    }

    /// Brings those up to date, if the user reads them. Most of a crowd's are never read.
    pub(super) fn renew_dormant_bodies(&mut self) {
        if let Some(mut bodies) = self.dormant_bodies.take() {
            bodies.clear();
            bodies.extend(self.shown_bodies());
            self.dormant_bodies = bodies.into();
        }
    }

    /// Puts its bodies into the simulation at once.
    pub(super) fn wake(&mut self, world: &mut dyn World) {
        self.start_simulating();
        self.physics.flush(world, &self.def);
    }

    /// Puts dormant bodies back where the last tick showed them, moving as the animation did.
    fn start_simulating(&mut self) {
        (self.quiet, self.fresh, self.physics.activity) = (0.0, false, Activity::Simulated);
        if std::mem::take(&mut self.dormant) {
            self.catch_up();
            self.frames.copy_from_slice(&self.targets);
            self.physics.start_on(&self.targets);
            self.solidity.verify();
        }
    }

    /// Tells the drive how the targets moved in the last dormant tick, which is all that it needs to know of them.
    pub(super) fn catch_up(&mut self) {
        if let Some(dt) = self.pending_dt.take() {
            self.physics.drive.restart();
            for targets in [&self.frames, &self.targets] {
                let _ = self.physics.drive.follow(&self.physics.bodies, targets, dt);
            }
        }
    }
}
