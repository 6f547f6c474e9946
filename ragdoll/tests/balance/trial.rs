//! A body on its own feet, the ground that it is tried on, and the measures. The benchmarks use this module too.
#![allow(dead_code)]

use sinew_ragdoll::glam::{Quat, Vec3, vec3};
use sinew_ragdoll::host::Filter;
use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use sinew_ragdoll::{BodyPart, Event, Ragdoll, RagdollDef, Settings, SolverWorld, State, Support, World, clone_world};
use sinew_rig::{Pose, Transform};

/// A back end over a rapier world, which holds the level.
pub trait BackEnd: World + Sized {
    fn over(host: PhysicsWorld) -> Self;
    fn host(&mut self) -> &mut PhysicsWorld;
    fn advance(&mut self);
    fn snapshot(&self) -> Self;
}

impl BackEnd for PhysicsWorld {
    fn over(host: PhysicsWorld) -> Self {
        host
    }

    fn host(&mut self) -> &mut PhysicsWorld {
        self
    }

    fn advance(&mut self) {
        self.step();
    }

    fn snapshot(&self) -> Self {
        clone_world(self)
    }
}

pub type OnSolver = SolverWorld<PhysicsWorld>;

impl BackEnd for OnSolver {
    fn over(host: PhysicsWorld) -> Self {
        Self::new(host)
    }

    fn host(&mut self) -> &mut PhysicsWorld {
        &mut self.host
    }

    fn advance(&mut self) {
        self.step();
    }

    fn snapshot(&self) -> Self {
        Self { host: clone_world(&self.host), solver: self.solver.clone() }
    }
}

#[derive(Clone)]
pub struct Subject {
    pub def: RagdollDef,
    pub pose: Pose,
    /// That of its root, and its height at that scale in metres.
    pub scale: f32,
    pub height: f32,
}

impl Subject {
    pub fn new(def: RagdollDef, pose: Pose, height: f32) -> Self {
        Self { def, pose, scale: 1.0, height }
    }

    /// A creature in its rest pose, scaled to a height.
    pub fn creature(def: RagdollDef, height: f32) -> Self {
        let shapes = def.hurt_shapes(0, Transform::IDENTITY, def.skeleton().rest_model()).map(|shape| shape.world());
        let top = shapes.map(|shape| shape.a.y.max(shape.b.y) + shape.radius).fold(0.0, f32::max);
        Self { pose: Pose::new(def.skeleton()), def, scale: height / top, height }
    }

    /// What speeds and times are multiplied by for its height.
    pub fn pace(&self) -> f32 {
        (self.height / 1.8).sqrt()
    }
}

pub fn block(host: &mut PhysicsWorld, center: Vec3, half: Vec3) {
    host.insert_collider(ColliderBuilder::cuboid(half.x, half.y, half.z).translation(center).friction(0.8), None);
}

/// Ground through the origin that falls toward +Z by an angle.
pub fn slope(degrees: f32, friction: f32) -> PhysicsWorld {
    let (mut host, tilt) = (PhysicsWorld::new(), Vec3::X * degrees.to_radians());
    let ground = ColliderBuilder::cuboid(30.0, 1.0, 30.0).rotation(tilt).friction(friction);
    host.insert_collider(ground.translation(Quat::from_scaled_axis(tilt) * Vec3::NEG_Y), None);
    host
}

pub fn floor() -> PhysicsWorld {
    slope(0.0, 0.8)
}

/// Stairs of 17 cm by 30 that go down toward +Z, with the feet of a body at the origin on one tread.
pub fn stairs() -> PhysicsWorld {
    let mut host = PhysicsWorld::new();
    for step in (-14..14).map(|step: i8| f32::from(step)) {
        block(&mut host, vec3(0.0, -0.17 * step - 1.0, 0.3 * step + 0.04), vec3(8.0, 1.0, 0.15));
    }
    host
}

/// The level direction that is so many degrees from ahead toward the left.
pub fn toward(degrees: f32) -> Vec3 {
    Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z
}

/// One character, run as a game would run it.
pub struct Trial<W> {
    pub world: W,
    pub ragdoll: Ragdoll,
    pub root: Transform,
    pub pose: Pose,
    pub events: Vec<Event>,
    pub pace: f32,
    /// Whether the root follows the body, and the ground under it.
    pub follows: bool,
}

impl<W: BackEnd> Trial<W> {
    /// At the origin, with `Support::Balanced` and no assistance.
    pub fn new(subject: &Subject, mut host: PhysicsWorld) -> Self {
        host.step();
        let (mut world, root) = (W::over(host), Transform::IDENTITY.with_scale(Vec3::splat(subject.scale)));
        let ragdoll = subject.def.spawn(&mut world, 0, root, &subject.pose).unwrap();
        let (pose, pace) = (subject.pose.clone(), subject.pace());
        let mut trial = Self { world, ragdoll, root, pose, events: Vec::new(), pace, follows: true };
        trial.tune(|settings| settings.support = Support::Balanced);
        trial
    }

    /// The same after a second of standing.
    pub fn standing(subject: &Subject, host: PhysicsWorld) -> Self {
        let mut trial = Self::new(subject, host);
        trial.run(1.0);
        trial.events.retain(|event| !matches!(event, Event::Stepped(_)));
        trial
    }

    pub fn snapshot(&self) -> Self {
        let (ragdoll, pose, events) = (self.ragdoll.clone(), self.pose.clone(), self.events.clone());
        Self { world: self.world.snapshot(), ragdoll, pose, events, ..*self }
    }

    pub fn tune(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = *self.ragdoll.settings();
        change(&mut settings);
        self.ragdoll.set_settings(settings).unwrap();
    }

    pub fn dt(&self) -> f32 {
        self.world.time_step()
    }

    pub fn tick(&mut self) {
        if self.follows {
            self.root.translation += self.ragdoll.take_root_motion() + self.ragdoll.ground_velocity() * self.dt();
            let reach = 0.25 * self.pace * self.pace;
            let ground =
                self.world.cast_ray(self.root.translation + Vec3::Y * reach, Vec3::NEG_Y, 3.0 * reach, Filter::LEVEL);
            self.root.translation.y += ground.map_or(0.0, |ground| 0.2 * (ground.point.y - self.root.translation.y));
        }
        let status = self.ragdoll.drive(&mut self.world, self.root, &self.pose);
        assert!(status.is_ok(), "{status}");
        self.world.advance();
        self.events.extend(self.ragdoll.update(&self.world));
    }

    pub fn run(&mut self, seconds: f32) {
        self.run_until(seconds, |_| false);
    }

    /// Runs until `done`, and gives the seconds that it took.
    pub fn run_until(&mut self, limit: f32, mut done: impl FnMut(&Self) -> bool) -> Option<f32> {
        let dt = self.dt();
        (1..=(limit / dt).round() as u32).map(|tick| tick as f32 * dt).find(|_| {
            self.tick();
            done(self)
        })
    }

    /// The chest; of a creature, the last body that limbs branch from.
    pub fn chest(&self) -> usize {
        let (def, parents) = (self.ragdoll.def(), self.ragdoll.def().map().parents());
        let branches = |body: &usize| parents.iter().filter(|parent| **parent == Some(*body)).count() > 1;
        def.body(BodyPart::Chest).or_else(|| (0..parents.len()).rfind(branches)).unwrap_or(0)
    }

    /// Pushes the chest for 0.1 s, so as to change the whole body's velocity by `velocity` times its pace.
    pub fn push(&mut self, velocity: Vec3) {
        let (chest, ticks) = (self.chest(), (0.1 / self.dt()).round());
        for _ in 0..ticks as u32 {
            let impulse = velocity * self.pace * self.ragdoll.def().mass() / ticks;
            assert!(self.ragdoll.flinch(chest, self.ragdoll.bodies()[chest].world_center(), impulse).is_ok());
            self.tick();
        }
    }

    /// Whether it comes to rest on its feet within 4 s of the start of a push that has just ended, and stays so.
    pub fn recovers(&mut self) -> bool {
        let mut still = 0.0;
        let time = self.run_until(4.4, |trial| {
            let stands = trial.ragdoll.balance().is_none_or(|balance| !balance.is_stepping);
            let is_still =
                stands && trial.ragdoll.state() == State::Upright && trial.velocity().length() < 0.1 * trial.pace;
            still = if is_still { still + trial.dt() } else { 0.0 };
            still >= 0.5 || trial.fell()
        });
        time.is_some() && !self.fell()
    }

    pub fn fell(&self) -> bool {
        self.events.iter().any(|event| matches!(event, Event::Changed { to, .. } if to.is_down()))
    }

    pub fn steps(&self) -> usize {
        self.events.iter().filter(|event| matches!(event, Event::Stepped(_))).count()
    }

    /// That of its centre of mass, m/s.
    pub fn velocity(&self) -> Vec3 {
        self.ragdoll.bodies().iter().map(|body| body.linear_velocity * body.mass).sum::<Vec3>()
            / self.ragdoll.def().mass()
    }

    pub fn center(&self, part: BodyPart) -> Vec3 {
        self.ragdoll.hurt_shapes().find(|shape| shape.part == part).unwrap().world().center()
    }

    /// A box that nothing can slow.
    pub fn add_mover(&mut self, center: Vec3, half: Vec3, velocity: Vec3) -> RigidBodyHandle {
        let heading = Vec3::Y * velocity.x.atan2(velocity.z);
        let body = RigidBodyBuilder::kinematic_velocity_based().translation(center).rotation(heading).linvel(velocity);
        self.world.host().insert(body, ColliderBuilder::cuboid(half.x, half.y, half.z).friction(0.8)).0
    }

    /// Sends a bar through both shins at 6 m/s.
    pub fn sweep_shins(&mut self, direction: Vec3) {
        let shins = sinew_rig::Side::BOTH.map(|side| self.center(BodyPart::Shin(side)));
        self.add_mover(shins[0].midpoint(shins[1]) - direction * 1.5, vec3(1.0, 0.04, 0.04), direction * 6.0);
    }

    /// Puts a wall of 30 cm, 3 cm behind its heels; or as near as it can be without starting inside the body.
    pub fn add_kerb(&mut self) {
        let feet = self.ragdoll.hurt_shapes().filter(|shape| matches!(shape.part, BodyPart::Foot(_)));
        let heel =
            feet.map(|shape| shape.world()).map(|foot| foot.a.z.min(foot.b.z) - foot.radius).fold(f32::MAX, f32::min);
        let edge = |z: f32| sinew_rig::Capsule::new(vec3(-4.0, 0.3, z), vec3(4.0, 0.3, z), 0.0);
        let mut face = heel - 0.03;
        while self.ragdoll.hurt_shapes().any(|shape| shape.world().gap(edge(face)) < 0.0) {
            face -= 0.005;
        }
        block(self.world.host(), vec3(0.0, 0.15, face - 0.1), vec3(4.0, 0.15, 0.1));
        self.tick();
    }

    /// The furthest that its centre of mass or any foot goes in that time, m. Infinite if it falls.
    pub fn drift(&mut self, seconds: f32) -> f32 {
        let marks = |trial: &Self| {
            let feet = trial.ragdoll.hurt_shapes().filter(|shape| matches!(shape.part, BodyPart::Foot(_)));
            feet.map(|shape| shape.world().center()).chain([trial.ragdoll.center_of_mass()]).collect::<Vec<Vec3>>()
        };
        let (start, mut drift) = (marks(self), 0.0f32);
        self.run_until(seconds, |trial| {
            drift = marks(trial).iter().zip(&start).map(|(now, start)| now.distance(*start)).fold(drift, f32::max);
            false
        });
        if self.fell() { f32::INFINITY } else { drift }
    }

    /// The fraction of pushes from `count` directions after which `good` holds.
    pub fn around(&self, count: u8, speed: f32, good: impl Fn(&mut Self) -> bool) -> f32 {
        let goes_well = |index: &u8| {
            let mut trial = self.snapshot();
            trial.push(toward(360.0 * f32::from(*index) / f32::from(count)) * speed);
            good(&mut trial)
        };
        (0..count).filter(goes_well).count() as f32 / f32::from(count)
    }
}
