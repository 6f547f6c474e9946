//! What a game tells a ragdoll to do.

use rapier3d::prelude::PhysicsWorld;
use sinew_physanim::{Motor, Placement, Status};
use sinew_rig::{Pose, Transform};
use smallvec::SmallVec;

use super::{Fall, Ragdoll, is_near, is_root};
use crate::glam::Vec3;
use crate::mind::{Balance, Blend, Reflex, Rise};
use crate::physics::Ground;
use crate::settings::Support;
use crate::state::State;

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
        let before = self.blows.length() >= self.settings.thresholds.stagger;
        self.blows += push;
        let (speed, thresholds) = (self.blows.length(), self.settings.thresholds);
        if speed >= thresholds.limp && self.state != State::Settling {
            self.enter(State::Limp);
        } else if speed >= thresholds.fall || (speed >= thresholds.stagger && self.state == State::GettingUp) {
            self.knock_down();
        } else if speed >= thresholds.stagger
            && self.stagger(if before { push } else { self.blows })
            && self.settings.reflexes.clutch
        {
            self.clutch(body, world_point, 1.0);
        }
        status
    }

    /// As [`hit`](Self::hit), but never changes the state: for a gun's recoil, a blocked blow, or a game that decides
    /// for itself when a character falls.
    pub fn flinch(&mut self, body: usize, world_point: Vec3, impulse: Vec3) -> Status {
        self.quiet = 0.0;
        self.catch_up();
        self.physics.drive.drive_mut().hit(body, world_point, impulse)
    }

    /// Throws a standing character off balance at `velocity` (world space, m/s; the vertical part is dropped), so that
    /// it has to step. Returns false, and does nothing, if it is not on its feet, is a puppet or a balloon, or the
    /// velocity is not finite.
    pub fn stagger(&mut self, velocity: Vec3) -> bool {
        let steps = matches!(self.settings.support, Support::Animated | Support::Stepping);
        let can = steps && matches!(self.state, State::Upright | State::Staggering) && velocity.length().is_finite();
        if can {
            self.balance.push(velocity);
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

    /// Makes it limp, and keeps it down until [`reset`](Self::reset).
    pub fn kill(&mut self) {
        self.dead = true;
        if self.state != State::Settling {
            self.enter(State::Limp);
        }
    }

    /// Has a free hand of a standing character go to `world_point` on a body and stay there for `seconds`.
    pub fn clutch(&mut self, body: usize, world_point: Vec3, seconds: f32) -> Status {
        match self.shown_frames.get(body).map(|frame| frame.inverse() * world_point) {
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
        self.balance.take_offset()
    }

    /// Starts getting up, and returns the root to play the get-up animation at. Drive with that root and that animation
    /// from the next tick on; after `seconds`, the animation's length, the character is upright again.
    ///
    /// `first` is the animation's first pose, for the side that [`ready_to_get_up`](Self::ready_to_get_up) names. The root
    /// is put on the ground and turned so that this pose lies where the body does. No joint moves in the world: the
    /// shown pose starts as it is and blends into the animation.
    ///
    /// Returns `None`, and changes nothing, unless it is ready to get up, `first` is of its skeleton and `seconds` is a
    /// number from 0 up.
    pub fn get_up(&mut self, world: &PhysicsWorld, first: &Pose, seconds: f32) -> Option<Transform> {
        self.ready_to_get_up().filter(|_| first.len() == self.base.len() && (0.0..=f32::MAX).contains(&seconds))?;
        let origin = Transform::IDENTITY.with_scale(self.root.scale);
        if !self.try_pose(origin, first) {
            return None;
        }
        let (def, bodies) = (&self.def.0, self.physics.bodies());
        let pelvis = bodies[0].world_center();
        let ground = Ground::cast(world, &self.settings, pelvis, Vec3::NEG_Y, def.anatomy.size)
            .filter(|ground| ground.normal.y > 0.3 && ground.point.y < pelvis.y)
            .unwrap_or(Ground { point: pelvis.with_y(self.root.translation.y), normal: Vec3::Y });
        let root = Rise::root(def, bodies, &self.targets, ground);

        self.root = Transform::new(root.position, root.rotation).with_scale(self.root.scale);
        self.base.clone_from(&self.spare);
        self.update_model();
        self.show();
        let mut blend = Blend::new(&self.shown, first);
        let pace = self.blend_pace(&mut blend, first);
        self.base.clone_from(&self.shown);
        self.update_model();
        self.targets.copy_from_slice(&self.shown_frames);
        self.rise = Some(Rise::new(&self.def.0, ground, blend, pace, seconds));
        self.enter(State::GettingUp);
        Some(self.root)
    }

    /// The fastest that any body moves in the blend into `first`, if the whole blend took a second at an even rate.
    fn blend_pace(&mut self, blend: &mut Blend, first: &Pose) -> f32 {
        const SAMPLES: usize = 8;
        let mut before: SmallVec<[Vec3; 32]> = self.hurt_shapes().map(|shape| shape.world().center()).collect();
        let mut pace = 0.0f32;
        for sample in 1..=SAMPLES {
            blend.at(sample as f32 / SAMPLES as f32, first, &mut self.base);
            self.pose_targets(self.root);
            for ((before, target), body) in before.iter_mut().zip(&self.targets).zip(self.def.bodies()) {
                let now = *target * body.shape.center();
                pace = pace.max(now.distance(std::mem::replace(before, now)) * SAMPLES as f32);
            }
        }
        pace
    }

    /// Makes `pose` the base and its frames the targets, leaving the base that was in `spare`. If the frames are out of
    /// all reason, puts the old base back and returns false.
    fn try_pose(&mut self, root: Transform, pose: &Pose) -> bool {
        self.spare.clone_from(&self.base);
        self.base.clone_from(pose);
        self.pose_targets(root);
        let good = is_near(&self.targets, root.translation);
        if !good {
            self.base.clone_from(&self.spare);
            self.pose_targets(if self.state.is_down() { root } else { self.root });
        }
        good
    }

    /// Moves the character, in the state and pose that it has, so that its root is `root`. It arrives at rest, and any
    /// grip by it or on it ends. A root that jumps in [`drive`](Self::drive) does the same for a standing character.
    pub fn teleport(&mut self, world: &mut PhysicsWorld, root: Transform) -> Status {
        if !is_root(root, self.def.0.scale) {
            return Status::BadNumber;
        }
        let (from, turn) =
            (self.root.translation, root.rotation.normalize() * self.root.rotation.normalize().conjugate());
        let carry =
            |frame: Placement| Placement::new(root.translation + turn * (frame.position - from), turn * frame.rotation);
        for (i, body) in self.physics.bodies().iter().enumerate() {
            let frame = if self.dormant { self.targets[i] } else { body.placement };
            self.physics.place(world, i, carry(frame), (Vec3::ZERO, Vec3::ZERO));
        }
        self.shown_frames.iter_mut().for_each(|frame| *frame = carry(*frame));
        if !self.driven_state.is_down() || !self.state.is_down() {
            self.targets.iter_mut().for_each(|frame| *frame = carry(*frame));
        }
        if let Some(rise) = &mut self.rise {
            rise.carry(carry);
        }
        self.arrive(world, root)
    }

    /// Stands it at `root` in `pose`, at rest, alive and upright, whatever its state was: a respawn.
    pub fn reset(&mut self, world: &mut PhysicsWorld, root: Transform, pose: &Pose) -> Status {
        if pose.len() != self.base.len() {
            return Status::Mismatch;
        }
        if !is_root(root, self.def.0.scale) || !self.try_pose(root, pose) {
            return Status::BadNumber;
        }
        self.shown.clone_from(pose);
        self.shown_frames.copy_from_slice(&self.targets);
        self.physics.pose(world, &self.def.0, &self.targets);
        self.enter(State::Upright);
        (self.dead, self.driven_state, self.fade, self.blows) = (false, State::Upright, 0.0, Vec3::ZERO);
        (self.reflex, self.set_up) = (Reflex::default(), None);
        self.physics.drive.drive_mut().calm();
        self.arrive(world, root)
    }

    fn arrive(&mut self, world: &mut PhysicsWorld, root: Transform) -> Status {
        (self.root, self.balance, self.jolts) = (root, Balance::default(), [Vec3::ZERO; 3]);
        self.fall = Fall { velocity: Vec3::ZERO, airborne: 0.0, ..self.fall };
        self.physics.break_grips(world);
        self.restart_drive();
        self.physics.drive.read(world)
    }

    /// Gives a standing character other motors, one for each body, smoothly over `seconds`. Get them from a profile
    /// with [`RagdollDef::motors`](crate::RagdollDef::motors). The default is [`Motor::STIFF`] throughout.
    pub fn set_motors(&mut self, motors: &[Motor], seconds: f32) -> Status {
        if motors.len() != self.motors.len() {
            return Status::Mismatch;
        }
        if !motors.iter().all(Motor::is_valid) || !(0.0..=f32::MAX).contains(&seconds) {
            return Status::BadNumber;
        }
        if self.motors != motors {
            self.motors.copy_from_slice(motors);
            (self.fade, self.quiet, self.set_up) = (seconds, 0.0, None);
        }
        Status::Ok
    }

    /// Multiplies the frequencies of a standing character's motors: 0 is limp, 1 is as set, up to 1000. Below 1 the pins
    /// also carry only that share of its weight.
    pub fn set_strength(&mut self, strength: f32) -> Status {
        if !(0.0..=1000.0).contains(&strength) {
            return Status::BadNumber;
        }
        self.strength = strength;
        Status::Ok
    }

    /// Limits the share of physics in one body's shown rotation, from 0 (animation) to 1 (the default), until it is set
    /// again. A character that is down is always shown as simulated.
    pub fn set_shown_weight(&mut self, body: usize, weight: f32) -> Status {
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
        if body >= self.weights.len() {
            return Status::Mismatch;
        }
        for above in std::iter::successors(Some(body), |body| self.def.0.map.parents()[*body]) {
            self.weights[above].matched = 1.0;
        }
        Status::Ok
    }
}
