//! The half of a tick before the world steps: targets, collisions and forces.

use sinew_physanim::{Placement, Status};
use sinew_rig::{Pose, Transform};
use smallvec::SmallVec;

use super::fallen::{Fall, Recovery};
use super::{Progress, Ragdoll, is_root, situation};
use crate::behavior::{
    Figure, JointMotors, Jolts, Outcome, Push, Reflex, RootPlace, Senses, Stepper, Tracking, ease, hold_up,
};
use crate::glam::Vec3;
use crate::settings::{Settings, Support};
use crate::state::{Event, State};
use crate::world::{Activity, BodyStep, Collision, World};

/// A step may miss the range of rates by this fraction, for rounding.
const RATE_TOLERANCE: f32 = 0.01;
/// A root that changes its velocity by more than this in a step has jumped, and one faster than this always has, m/s.
const JUMP_SPEED: f32 = 30.0;
const FASTEST_ROOT: f32 = 350.0;
/// A controller that snaps down a stair drops as fast as in a fall, but for less than this time (s) or two steps.
const DROP_TIME: f32 = 0.04;
/// A dormant character that is slower than this over its ground has not left it, m/s.
const STANDING_SPEED: f32 = 0.01;
/// A falling body has stretched out when its muscles have let go by this fraction.
const STRETCHED_OUT: f32 = 1.0 / 3.0;

/// How the root moves in this tick, in world space.
#[derive(Clone, Copy)]
pub(super) struct RootStep {
    root: Transform,
    velocity: Vec3,
    /// Its displacement over the ground, m.
    pub moved: Vec3,
}

impl Ragdoll {
    /// The fewest and the most steps in a second that a world may take.
    pub const RATES: [f32; 2] = [20.0, 240.0];

    /// Pulls the bodies toward the local pose `pose` at `root` during the world's next step, whose length it takes from
    /// the world. Both are as they should be at the **end** of that step.
    ///
    /// While the character [is down](State::is_down) the root is ignored. A falling one holds the pose with its muscles as
    /// far as its reflexes let it; a limp one ignores that too.
    ///
    /// A root or pose that cannot be used is replaced by the last good one. A step outside [`RATES`](Self::RATES) gives
    /// `BadTime`, and the bodies sit it out. A ragdoll that has lost a body, collider or joint goes limp for good.
    pub fn drive(&mut self, world: &mut dyn World, root: Transform, pose: &Pose) -> Status {
        self.prepare(world, root, pose).max(self.apply(world))
    }

    /// The larger half of [`drive`](Self::drive): senses, balance and targets. It only reads the world, so ragdolls can
    /// do it side by side on any threads. Call [`apply`](Self::apply) after it.
    pub fn prepare(&mut self, world: &dyn World, root: Transform, pose: &Pose) -> Status {
        self.prepare_placed(world, root, pose, &[])
    }

    /// The same, for a caller who knows already where `pose` at `root` has each body, in world space. A dormant ragdoll
    /// then takes only those `placements`, and its own [`pose`](Self::pose) is out of date until it wakes. A list of the
    /// wrong length is ignored.
    pub fn prepare_placed(
        &mut self,
        world: &dyn World,
        root: Transform,
        pose: &Pose,
        placements: &[Placement],
    ) -> Status {
        let dt = world.time_step();
        (self.step, self.progress) = (None, Progress::Prepared);
        if (0.0..=1e-6).contains(&dt) {
            return Status::Paused;
        }
        if !(Self::RATES[0] * (1.0 - RATE_TOLERANCE)..=Self::RATES[1] * (1.0 + RATE_TOLERANCE)).contains(&dt.recip()) {
            self.physics.activity = Activity::Paused;
            return Status::BadTime;
        }
        (self.step, self.blows) = (Some(dt), Vec3::ZERO);
        let mut status = self.check_bodies(world);
        let pose = Some(pose).filter(|pose| pose.len() == self.pose().len());
        status = status.max(if pose.is_none() { Status::Mismatch } else { Status::Ok });
        self.find_ground(world, dt);
        let (step, root_status) = self.follow_root(world, root, dt);

        self.start_quiet();
        self.look(world, step, dt);
        self.watch_footing(world, dt);
        self.update_dormancy(world, dt);
        self.change_state();
        self.set_frame_velocity(step.velocity);
        status = status.max(root_status);
        if !(self.dormant && status == Status::Ok && self.take_placements(step.root, placements)) {
            status = status.max(self.animate(step.root, pose, dt));
        }
        let turn = step.root.rotation.angle_between(self.ground.rotation * self.root.rotation);
        self.root = step.root;
        self.choose_support(world, step, turn, dt);
        if !self.dormant {
            self.behave(world, step.moved, dt);
            self.update_motors();
        }
        if !self.dormant && !self.driven_state.is_down() {
            self.update_standing_collisions(world, dt);
            self.physics.drive.take_targets(&self.physics.bodies, &self.targets, dt);
        }
        self.check_drop(step.moved.y / dt, dt);
        status
    }

    /// The other half: hands the world what [`prepare`](Self::prepare) has worked out. Without that it does nothing.
    pub fn apply(&mut self, world: &mut dyn World) -> Status {
        if self.progress != Progress::Prepared {
            return Status::Ok;
        }
        self.progress = Progress::Driven;
        let step: Option<f32> = self.step.filter(|_| !self.dormant);
        if step.is_some() {
            self.cancel_rebound(world);
        }
        self.physics.flush(world, &self.def);
        self.update_marker(world);
        step.map_or(Status::Ok, |dt| self.drive_bodies(world, dt))
    }

    fn check_bodies(&mut self, world: &dyn World) -> Status {
        if !self.dormant {
            let suspected = if self.state.is_down() { !self.rest.at_rest } else { self.tracking.strayed };
            self.physics.check_grips(world, suspected);
        }
        if world.bodies_exist(&self.physics.set) {
            return Status::Ok;
        }
        self.kill();
        Status::LostBody
    }

    fn find_ground(&mut self, world: &dyn World, dt: f32) {
        if (self.asleep && !self.arrived)
            || (self.dormant && self.root_velocity.distance(self.ground.velocity) < STANDING_SPEED)
        {
            self.ground.keep();
        } else if self.dormant && !self.senses.sees_moving_ground {
            self.ground.trust();
        }
        let pelvis: Vec3 = self.shown_frames()[0].position;
        self.ground.update(world, &self.def.0, self.settings.collides_with, pelvis, dt);
        if std::mem::take(&mut self.arrived) {
            self.match_ground_velocity(world);
        }
    }

    /// Puts a character that has just arrived at rest on what carries it, unless the game has given it a velocity.
    fn match_ground_velocity(&mut self, world: &dyn World) {
        self.root_velocity = self.ground.velocity;
        if (self.ground.velocity, self.ground.angular_velocity) == (Vec3::ZERO, Vec3::ZERO) {
            return;
        }
        let (ground, _) = (self.ground, self.physics.read(world));
        if self.physics.bodies.iter().all(|body| body.linear_velocity == Vec3::ZERO) {
            let riding = |_, body: crate::physanim::Body| {
                body.with_velocity(ground.velocity_at(body.world_center()), ground.angular_velocity)
            };
            self.physics.rewrite(riding);
        }
        self.restart_drive();
    }

    /// Takes the root that the game gave, if it can be used, and teleports the character if it has jumped.
    fn follow_root(&mut self, world: &dyn World, root: Transform, dt: f32) -> (RootStep, Status) {
        let carried = self.ground.carry(self.root.translation);
        let riding = RootStep { root: self.root, velocity: self.ground.velocity, moved: Vec3::ZERO };
        if self.state.is_down() {
            return (riding, Status::Ok);
        }
        if !is_root(root, self.def.0.scale) {
            return (RootStep { root: Transform { translation: carried, ..self.root }, ..riding }, Status::BadNumber);
        }
        let root = Transform { rotation: root.rotation.normalize(), ..root };
        let (velocity, moved) = ((root.translation - self.root.translation) / dt, root.translation - carried);
        if moved.length().min(velocity.distance(self.root_velocity) * dt) <= self.thresholds.teleport {
            return (RootStep { root, velocity, moved }, Status::Ok);
        }
        self.move_to(root);
        self.find_ground(world, dt);
        // If it does the same in the next tick, it is on a vehicle that the ground does not show.
        let velocity = if velocity.length() < FASTEST_ROOT { velocity } else { self.ground.velocity };
        (RootStep { root, velocity, moved: Vec3::ZERO }, Status::Jumped)
    }

    /// Tells the drive what counts as standing still: moving with a root that keeps its velocity, or else with the ground.
    fn set_frame_velocity(&mut self, velocity: Vec3) {
        let steady = std::mem::replace(&mut self.root_velocity, velocity).distance(velocity) < JUMP_SPEED;
        let frame = if steady { velocity } else { self.ground.velocity };
        // The targets of a body that is down stay at the origin.
        let _ = self.physics.drive.set_frame_velocity(if self.state.is_down() { Vec3::ZERO } else { frame });
    }

    /// The bodies have the root's speed by the time that this knocks it down, and fall on with it.
    fn check_drop(&mut self, rising: f32, dt: f32) {
        self.dropping = if -rising > self.thresholds.drop_speed { self.dropping + dt } else { 0.0 };
        if self.dropping > DROP_TIME.max(2.5 * dt) {
            self.knock_down();
        }
    }

    fn look(&mut self, world: &dyn World, step: RootStep, dt: f32) {
        if matches!(self.state, State::Limp | State::Settling) {
            self.senses = Senses::default();
            return;
        }
        let (set, def) = (&self.physics.set, &*self.def.0);
        let shown: &[Placement] = if self.dormant { &self.targets } else { &self.frames };
        self.senses.look(world, set, def, &self.settings, &self.ground, shown, step.velocity);
        let is_crowded = self.senses.crowded || self.nears_dormant(world, step.moved / dt);
        if is_crowded || self.strength < 1.0 || self.root_disturbs(step.root, step.moved) {
            self.quiet = 0.0;
        }
    }

    /// Does what a change of state asks of the bodies.
    fn change_state(&mut self) {
        let (from, to) = (std::mem::replace(&mut self.driven_state, self.state), self.state);
        if from == to {
            return;
        }
        if to.is_down() && !from.is_down() {
            let _ = self.physics.drive.set_frame_velocity(Vec3::ZERO);
            self.physics.drive.restart();
            (self.stepper, self.get_up, self.fall) = (Stepper::default(), None, Fall::default());
            (self.jolts, self.tracking) = (Jolts::default(), Tracking::default());
        }
        match to {
            State::GettingUp => {
                self.targets.copy_from_slice(&self.frames);
                self.restart_drive();
                (self.reflex, self.jolts) = (Reflex::default(), Jolts::default());
            }
            State::Upright => self.get_up = None,
            State::Settling => self.solidity.verify(),
            _ => {}
        }
        self.fade = super::motors::fade_time(from, to) * self.def.0.anatomy.pace;
    }

    /// Takes the targets of a dormant ragdoll as they are given, if they can be used.
    fn take_placements(&mut self, root: Transform, placements: &[Placement]) -> bool {
        let is_near = |at: &Placement| at.is_valid() && at.position.distance_squared(root.translation) < 1e6;
        let is_usable: bool = placements.len() == self.targets.len() && placements.iter().all(is_near);
        if is_usable {
            self.targets.copy_from_slice(placements);
            self.has_old_pose = true;
        }
        is_usable
    }

    /// Takes the animation, and sets the targets from it.
    fn animate(&mut self, root: Transform, pose: Option<&Pose>, dt: f32) -> Status {
        // Only the shape of the targets matters to a body that is down, so they stay at the origin.
        let place = if self.state.is_down() { Transform::IDENTITY.with_scale(root.scale) } else { root };
        let has_old_pose: bool = std::mem::take(&mut self.has_old_pose);
        if matches!(self.state, State::Limp | State::Settling) && !self.is_crawling() {
            // The last targets stay, for the muscles to fade out on.
            return pose.filter(|_| has_old_pose).map_or(Status::Ok, |pose| self.def.0.animate(&mut self.pose, pose));
        }
        self.get_up.iter_mut().for_each(|get_up| get_up.advance(&self.ground, dt));
        let status: Status = match (pose.filter(|_| !self.is_crawling()), &mut self.get_up) {
            (Some(pose), Some(get_up)) => self.def.0.animate(&mut self.pose, get_up.pose(pose)),
            (Some(pose), None) => self.def.0.animate(&mut self.pose, pose),
            (None, _) => Status::Ok,
        };
        self.pose_targets(place);
        status
    }

    /// Lets balance and reflexes bend the targets.
    fn behave(&mut self, world: &dyn World, moved: Vec3, dt: f32) {
        if self.own_feet.active && self.stand_on_own_feet(world, dt) {
            return;
        }
        let (mut figure, at) = (Figure { def: &self.def.0, frames: &mut self.targets }, situation!(self, world, dt));
        let staggering = self.state == State::Staggering;
        let mut outcome = Outcome::Busy;
        match (self.state, &self.fall.recovery, &mut self.get_up) {
            (State::Upright | State::Staggering, ..) => {
                let wanted = staggering || self.settings.support == Support::Stepping;
                if wanted || self.stepper.is_active() {
                    outcome = self.stepper.step(
                        &mut figure,
                        &at,
                        wanted,
                        RootPlace { floor: self.root.translation.y, moved },
                    );
                }
                if self.reflex.is_active() || staggering || !self.senses.movers.is_empty() {
                    self.reflex.stand(&mut figure, &at, self.stepper.velocity);
                }
                if self.own_feet.hand_back.is_active() {
                    self.own_feet.hand_back.pose(&mut figure, &self.physics.bodies, at.felt_dt());
                }
            }
            (State::Falling, ..) => {
                self.reflex.fall(&mut figure, &at, ease(self.fall.relaxed / STRETCHED_OUT));
                if self.settings.reflexes.catch && self.settings.support.uses_own_feet() && self.fall.relaxed == 0.0 {
                    let caught = self.fall.handhold.update(&at);
                    caught.into_iter().for_each(|(hand, point)| self.events.push(Event::CaughtHold { hand, point }));
                    self.fall.handhold.pose(&mut figure, &at);
                } else {
                    self.fall.handhold.let_go();
                }
            }
            (State::Settling, ..) if self.writhe.left > 0.0 => self.writhe.pose(&mut figure),
            (State::Settling, Recovery::Crawling(crawl), _) => crawl.pose(&mut figure, &at),
            (State::GettingUp, _, Some(get_up)) => get_up.fit_to_ground(&mut figure, &at, self.root.translation),
            _ => {}
        }
        match outcome {
            Outcome::Stepped(side) => self.events.push(Event::Stepped(side)),
            Outcome::Steady if staggering => self.enter(State::Upright),
            Outcome::Lost if staggering => self.knock_down(),
            _ if staggering && self.stepper.steps > self.thresholds.steps => self.knock_down(),
            _ => {}
        }
    }

    /// Decides what each body of a character that is down collides with, and adds the forces that act beside the motors.
    fn update_fallen_collisions(&mut self, world: &dyn World, pushes: &mut Pushes, dt: f32) {
        let at = situation!(self, world, dt);
        self.solidity.update_fallen(&at, &mut |push| pushes.push(push));
        pushes.extend(self.fall.handhold.pushes(&at).filter(|_| self.state == State::Falling).into_iter().flatten());
        if let Recovery::Crawling(crawl) = &self.fall.recovery {
            pushes.extend(crawl.pushes(&at));
        }
    }

    fn update_standing_collisions(&mut self, world: &dyn World, dt: f32) {
        let (at, getting_up) = (situation!(self, world, dt), self.driven_state == State::GettingUp);
        self.solidity.update_standing(&at, &self.targets, |body| match body {
            // Limbs that are pulled along the ground catch on it, and on each other.
            _ if getting_up && !at.def.is_trunk(body) && !at.def.bulk[body] => Collision::MarkedProps,
            _ if at.def.feet[body] && at.physics.is_held_up(body) => Collision::MarkedProps,
            _ if at.settings.standing_collide => Collision::StandingSolid,
            _ => Collision::Standing,
        });
    }

    fn drive_bodies(&mut self, world: &mut dyn World, dt: f32) -> Status {
        let mut pushes: Pushes = Pushes::new();
        let fallen = self.driven_state.is_down();
        if fallen {
            self.update_fallen_collisions(world, &mut pushes, dt);
        }
        if self.own_feet.active {
            self.own_feet_pushes(&mut pushes, dt);
        }
        let stance = self.def.0.stance.as_ref().ok().filter(|_| self.own_feet.active);
        if !pushes.is_empty() && (self.is_crawling() || self.solidity.is_extracting(self.def.0.anatomy.pace)) {
            self.rest.reset();
        }
        let mut joint_motors = JointMotors::new();
        if stance.is_some() {
            joint_motors.extend(self.own_feet.balancer.motors());
        }
        let settings = Settings { friction: self.friction(), ..self.settings };
        let step = BodyStep {
            def: &self.def,
            settings: &settings,
            drive: &mut self.physics.drive,
            bodies: &mut self.physics.bodies,
            targets: &self.targets,
            collisions: &self.solidity.collisions,
            ground: self.ground.collider,
            ground_velocity: self.ground.velocity,
            fallen,
            disturbed: self.senses.crowded || self.state == State::Falling || self.physics.tied || !pushes.is_empty(),
            at_rest: fallen && self.rest.at_rest,
            joint_motors: &joint_motors,
            soles: stance.map_or(&[], |stance| &stance.soles),
        };
        let status = world.drive_bodies(&mut self.physics.set, step);
        if fallen {
            self.launch();
        } else if self.driven_state == State::Upright
            && matches!(self.settings.support, Support::Puppet | Support::Balloon)
        {
            // The forces take over the weight as the pins give it up.
            let strength = ease(self.physics.drive.gravity_scale(0) * self.strength.min(1.0));
            let figure = Figure { def: &self.def.0, frames: &mut self.targets };
            hold_up(&situation!(self, &*world, dt), strength, &figure, &mut |push| pushes.push(push));
        }
        for &Push { body, point, force } in &pushes {
            world.add_body_force(&self.physics.set, body, point, force);
        }
        status
    }
}

/// Room for a balloon's, which has the most.
pub(super) type Pushes = SmallVec<[Push; 20]>;
