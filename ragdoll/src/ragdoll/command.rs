//! What a game tells a ragdoll to do.

use sinew_physanim::{Body, Placement, Status};
use sinew_rig::{Pose, Transform};

use super::fallen::Recovery;
use super::{Ragdoll, Weight, is_root};
use crate::behavior::{Ground, Jolts, Reflex, Stepper, Tracking};
use crate::glam::Vec3;
use crate::settings::Support;
use crate::state::State;
use crate::world::World;

/// How long a hand stays on the place of a blow that staggered a person, s.
const CLUTCH_TIME: f32 = 1.0;
/// A velocity or a spin that is given from outside must be under this, m/s or rad/s.
const FASTEST: f32 = 1e4;

impl Ragdoll {
    /// Strikes a body at `world_point` with `impulse` (world space, N·s). It reels; and by the
    /// [`Thresholds`](crate::Thresholds), which the blows of one tick count toward together, it staggers, falls or goes
    /// limp. On 75 kg, 30 N·s is a light hit, 100 a stagger and 250 a knock-down.
    pub fn hit(&mut self, body: usize, world_point: Vec3, impulse: Vec3) -> Status {
        let status = self.flinch(body, world_point, impulse);
        if !status.is_ok() {
            return status;
        }
        let push = (impulse / self.def.mass()).clamp(Vec3::splat(-1e3), Vec3::splat(1e3));
        let before = self.blows.length() >= self.thresholds.stagger;
        self.blows += push;
        let (speed, thresholds) = (self.blows.length(), self.thresholds);
        if speed >= thresholds.limp && self.state != State::Settling {
            self.enter(State::Limp);
        } else if speed >= thresholds.fall || (speed >= thresholds.stagger && self.state == State::GettingUp) {
            self.knock_down();
        } else if speed >= thresholds.stagger
            && self.lose_balance(if before { push } else { self.blows })
            && self.settings.reflexes.clutch
        {
            let _ = self.clutch(body, world_point, CLUTCH_TIME * self.def.0.anatomy.pace);
        }
        status
    }

    /// As [`hit`](Self::hit), but never changes the state: for a gun's recoil, a blocked blow, or a game that decides
    /// for itself when a character falls.
    pub fn flinch(&mut self, body: usize, world_point: Vec3, impulse: Vec3) -> Status {
        self.quiet = 0.0;
        self.rest.reset();
        self.catch_up();
        self.physics.drive.hit(body, world_point, impulse)
    }

    /// Throws a standing character off balance at `velocity` (world space, m/s; the vertical part is dropped), so that
    /// it has to step. Returns false, and does nothing, if it is not on its feet, is a puppet or a balloon, or the
    /// velocity is not finite.
    pub fn stagger(&mut self, velocity: Vec3) -> bool {
        let can = self.lose_balance(velocity);
        if can && self.uses_own_feet() {
            self.alert(velocity);
        }
        can
    }

    /// Starts a stagger from a blow that has given the bodies `velocity` already.
    pub(super) fn lose_balance(&mut self, velocity: Vec3) -> bool {
        let steps = !matches!(self.settings.support, Support::Puppet | Support::Balloon);
        let can = steps && matches!(self.state, State::Upright | State::Staggering) && velocity.length().is_finite();
        if can {
            if self.uses_own_feet() {
                self.alert(Vec3::ZERO)
            } else {
                self.stepper.push(velocity)
            }
            self.enter(State::Staggering);
        }
        can
    }

    /// Makes it fall, with the momentum that it has. It protects itself, settles, and can then get up.
    pub fn knock_down(&mut self) {
        if !self.state.is_down() {
            self.enter(State::Falling);
        }
    }

    /// Gives the whole body the velocity `linear` (m/s) at its pelvis, and the spin `angular` (rad/s) about that, in world
    /// space: for a throw, or a jump from a car. It changes no state, so pins that are on will undo it.
    pub fn set_velocity(&mut self, world: &mut dyn World, linear: Vec3, angular: Vec3) -> Status {
        if !(linear.length() < FASTEST && angular.length() < FASTEST) {
            return Status::BadNumber;
        }
        self.wake(world);
        self.rest.reset();
        let (status, pivot) = (self.physics.read(world), self.physics.bodies[0].world_center());
        for (i, body) in self.physics.bodies.iter().enumerate() {
            let wanted = linear + angular.cross(body.world_center() - pivot);
            world.add_body_velocity(
                &self.physics.set,
                i,
                wanted - body.linear_velocity,
                angular - body.angular_velocity,
            );
        }
        status.max(self.physics.read(world))
    }

    /// Adds to one body's velocity (m/s) and to its spin (rad/s), in world space: for wind, drag or a magnet. Unlike a
    /// [`hit`](Self::hit), it weakens nothing.
    pub fn add_velocity(&mut self, world: &mut dyn World, body: usize, linear: Vec3, angular: Vec3) -> Status {
        if body >= self.targets.len() {
            return Status::Mismatch;
        }
        if !(linear.length() < FASTEST && angular.length() < FASTEST) {
            return Status::BadNumber;
        }
        self.wake(world);
        world.add_body_velocity(&self.physics.set, body, linear, angular);
        Status::Ok
    }

    /// Makes it limp, and keeps it down until [`reset`](Self::reset).
    pub fn kill(&mut self) {
        self.dead = true;
        self.stop_recovery();
        if self.state != State::Settling {
            self.enter(State::Limp);
        }
    }

    /// Has a free hand of a standing character go to `world_point` on a body and stay there for `seconds`.
    pub fn clutch(&mut self, body: usize, world_point: Vec3, seconds: f32) -> Status {
        match self.shown_frames().get(body).map(|frame| frame.inverse() * world_point) {
            Some(point) if point.length() < 1e3 && seconds >= 0.0 => {
                self.reflex.wound(body, point, seconds.min(f32::MAX));
                self.quiet = 0.0;
                Status::Ok
            }
            Some(_) => Status::BadNumber,
            None => Status::Mismatch,
        }
    }

    /// How far a stagger has carried the character from its root, in world space, m. Add it to the next move of your
    /// character controller. If you never take it, the character walks back to its root before it is upright again.
    pub fn take_root_motion(&mut self) -> Vec3 {
        if self.dormant { Vec3::ZERO } else { self.stepper.take_offset() + self.own_feet.take_offset() }
    }

    /// Moves the character, in the state and pose that it has, so that its root is `root`. It arrives at rest on what
    /// carries it there, and any
    /// grip by it or on it ends. A root that jumps in [`drive`](Self::drive) does the same for a standing character.
    pub fn teleport(&mut self, world: &mut dyn World, root: Transform) -> Status {
        if !is_root(root, self.def.0.scale) {
            return Status::BadNumber;
        }
        self.move_to(root);
        self.physics.flush(world, &self.def);
        self.physics.read(world)
    }

    /// A teleport to a valid `root`, which the world has yet to be told of.
    pub(super) fn move_to(&mut self, root: Transform) {
        let (from, rotation) =
            (self.root.translation, root.rotation.normalize() * self.root.rotation.normalize().conjugate());
        let carry = |frame: Placement| {
            Placement::new(root.translation + rotation * (frame.position - from), rotation * frame.rotation)
        };
        let placement = |i: usize, body: Body| if self.dormant { self.targets[i] } else { body.placement };
        self.physics.rewrite(|i, body| at_rest(body, carry(placement(i, body))));
        self.frames.iter_mut().for_each(|frame| *frame = carry(*frame));
        if !self.driven_state.is_down() || !self.state.is_down() {
            self.targets.iter_mut().for_each(|frame| *frame = carry(*frame));
        }
        self.get_up.iter_mut().for_each(|get_up| get_up.rotate(rotation));
        self.arrive(root);
    }

    /// Stands it at `root` in `pose`, at rest, alive and upright, whatever its state was: a respawn.
    pub fn reset(&mut self, world: &mut dyn World, root: Transform, pose: &Pose) -> Status {
        if pose.len() != self.pose().len() {
            return Status::Mismatch;
        }
        if !is_root(root, self.def.0.scale) || !self.def.0.animate(&mut self.pose, pose).is_ok() {
            return Status::BadNumber;
        }
        self.pose_targets(root);
        self.frames.copy_from_slice(&self.targets);
        self.physics.rewrite(|i, body| at_rest(body, self.targets[i]));
        self.enter(State::Upright);
        (self.dead, self.driven_state, self.fade, self.blows) = (false, State::Upright, 0.0, Vec3::ZERO);
        (self.reflex, self.motors_set, self.get_up) = (Reflex::default(), None, None);
        self.physics.drive.calm();
        self.own_feet.heal();
        self.writhe = Default::default();
        self.arrive(root);
        self.physics.flush(world, &self.def);
        self.physics.read(world)
    }

    fn arrive(&mut self, root: Transform) {
        (self.root, self.ground, self.arrived, self.asleep) = (root, Ground::default(), true, false);
        (self.stepper, self.jolts, self.tracking) = (Stepper::default(), Jolts::default(), Tracking::default());
        // A body that was dying on its feet does not survive the journey.
        if self.dead && !self.state.is_down() {
            self.kill();
        }
        let balanced = self.own_feet.active;
        self.own_feet.stop();
        if balanced {
            self.own_feet.hand_back.start();
            (self.motors_set, self.fade) = (None, 0.0);
        }
        self.fall.handhold = Default::default();
        (self.fall.velocity, self.fall.rebound, self.fall.airborne) = (Vec3::ZERO, Vec3::ZERO, 0.0);
        if !matches!(self.fall.recovery, Recovery::Ready(_)) {
            self.stop_recovery();
        }
        self.rest.reset();
        self.solidity.verify();
        self.physics.release_all();
        self.restart_drive();
        self.renew_dormant_bodies();
    }

    /// Limits the weight of physics in one body's shown rotation, from 0 (animation) to 1 (the default), until it is set
    /// again. A character that is down is always shown as simulated.
    pub fn set_shown_weight(&mut self, body: usize, weight: f32) -> Status {
        self.weights.resize(self.targets.len(), Weight::FULL);
        match self.weights.get_mut(body) {
            Some(own) if (0.0..=1.0).contains(&weight) => {
                own.user = weight;
                Status::Ok
            }
            Some(_) => Status::BadNumber,
            None => Status::Mismatch,
        }
    }

    /// Shows a body of a standing character exactly where the animation has it, in the next [`update`](Self::update), and
    /// lets physics back in over the 0.15 s after that. The bodies above it go with it, as they must if no bone is to
    /// stretch. Use it on both fighters' hands in the tick of a block, so that blade meets shield on screen too.
    pub fn match_animation(&mut self, body: usize) -> Status {
        self.weights.resize(self.targets.len(), Weight::FULL);
        if body >= self.weights.len() {
            return Status::Mismatch;
        }
        for above in std::iter::successors(Some(body), |body| self.def.0.map.parents()[*body]) {
            self.weights[above].matched = 1.0;
        }
        self.is_matched = true;
        Status::Ok
    }
}

fn at_rest(mut body: Body, placement: Placement) -> Body {
    body.placement = placement;
    body.with_velocity(Vec3::ZERO, Vec3::ZERO)
}
