//! A mannequin on a floor, on the back end that the module `physics` beside this one names. The benchmarks use this module too.
#![allow(dead_code, unused_must_use)]

mod animations;
mod measures;
mod props;

pub use animations::*;
pub use measures::*;
#[allow(unused_imports, reason = "only the solver is held to these")]
pub use props::*;

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::LazyLock;

use sinew_ragdoll::glam::{Quat, Vec3, vec3};
use sinew_ragdoll::physanim::Body;
use sinew_ragdoll::rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle,
};
use sinew_ragdoll::{BodyPart, Event, Host, Item, Lying, Placement, Ragdoll, RagdollDef, Settings, State, Status};
use sinew_rig::{Model, ModelPose, Pose, Side, Transform, mannequin};

use super::physics::{self, Physics};

pub const DT: f32 = 1.0 / 60.0;
pub const GET_UP_SECONDS: f32 = 2.2;

pub static MODEL: LazyLock<Model> = LazyLock::new(mannequin::model);
pub static DEF: LazyLock<RagdollDef> = LazyLock::new(|| RagdollDef::from_model(&MODEL, 75.0).unwrap());

pub fn body(part: BodyPart) -> usize {
    DEF.body(part).unwrap()
}

/// Repeatable random numbers.
pub struct Dice(u32);

impl Dice {
    pub fn new(seed: u32) -> Self {
        Self(seed.wrapping_add(1).wrapping_mul(0x9E37_79B9))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        low + (high - low) * (self.0 >> 8) as f32 / (1 << 24) as f32
    }

    pub fn vector(&mut self, size: f32) -> Vec3 {
        vec3(self.between(-size, size), self.between(-size, size), self.between(-size, size))
    }

    pub fn heading(&mut self) -> Vec3 {
        Quat::from_rotation_y(self.between(0.0, TAU)) * Vec3::Z
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_axis_angle(self.vector(1.0).normalize_or(Vec3::Y), self.between(0.0, TAU))
    }
}

/// A world with a floor at y = 0.
pub fn floor() -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    add_block(&mut world, Vec3::NEG_Y, vec3(200.0, 1.0, 200.0));
    world
}

pub fn add_block(world: &mut PhysicsWorld, center: Vec3, half: Vec3) {
    world.insert_collider(ColliderBuilder::cuboid(half.x, half.y, half.z).translation(center).friction(0.8), None);
}

/// A cube of 40 cm.
pub fn add_crate(world: &mut PhysicsWorld, center: Vec3, velocity: Vec3, mass: f32) -> RigidBodyHandle {
    let body = RigidBodyBuilder::dynamic().translation(center).linvel(velocity);
    world.insert(body, ColliderBuilder::cuboid(0.2, 0.2, 0.2).mass(mass)).0
}

/// rapier starts new lists of the bodies and joints that were touched at every step, so the first to touch one makes it
/// allocate. This does that beforehand, with room to spare, so that what is counted afterwards is Sinew's own.
pub fn grow_rapiers_lists(world: &mut PhysicsWorld) {
    for handle in world.bodies.iter().map(|(handle, _)| handle).collect::<Vec<_>>() {
        world.bodies.get_mut(handle);
    }
    let Some((joint, _)) = world.impulse_joints.iter().next() else { return };
    for _ in 0..=world.impulse_joints.len().next_power_of_two() {
        world.impulse_joints.get_mut(joint, false);
    }
}

/// Every joint of a pose in world space.
pub fn joint_positions(def: &RagdollDef, root: Transform, pose: &Pose) -> Vec<Vec3> {
    let mut model = ModelPose::new(def.skeleton());
    let _ = model.update(def.skeleton(), pose);
    def.skeleton().joints().map(|joint| root.transform_point(model.position(joint))).collect()
}

pub fn farthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).max_by(f32::total_cmp).unwrap()
}

/// One character in its own world, run as a game would run it.
pub struct Stage {
    pub world: Physics,
    pub ragdoll: Ragdoll,
    pub root: Transform,
    pub pose: Pose,
    pub events: Vec<Event>,
    /// Whether it gets up when it can, and the get-up that is playing.
    pub gets_up: bool,
    pub rising: Option<(Lying, f32)>,
    /// What the root rides on, as it would under a character controller.
    pub deck: Option<ColliderHandle>,
}

impl Stage {
    /// The mannequin, standing on a floor.
    pub fn new() -> Self {
        Self::of(&DEF, floor(), Transform::IDENTITY, STANDING.pose())
    }

    pub fn of(def: &RagdollDef, level: PhysicsWorld, root: Transform, pose: Pose) -> Self {
        let mut world = physics::around(level);
        let ragdoll = def.spawn(&mut world, 0, root, &pose).unwrap();
        Self { world, ragdoll, root, pose, events: Vec::new(), gets_up: false, rising: None, deck: None }
    }

    pub fn dt(&self) -> f32 {
        self.world.integration_parameters.dt
    }

    pub fn tune(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = *self.ragdoll.settings();
        change(&mut settings);
        self.ragdoll.set_settings(settings).unwrap();
    }

    /// A sword of 1 m and 1.5 kg in the right hand.
    pub fn draw_sword(&mut self) -> sinew_ragdoll::ItemId {
        let grip = MODEL.skeleton.socket("grip_r").unwrap();
        self.ragdoll
            .hold(&mut self.world, grip.joint, &Item::rod(Vec3::ZERO, Vec3::Y, 0.02, 1.5).with_offset(grip.offset))
            .unwrap()
    }

    pub fn tick(&mut self) -> Status {
        if let Some(lying) = self.ragdoll.ready_to_get_up().filter(|_| self.gets_up) {
            self.root = self.ragdoll.get_up(&self.world, &getting_up(lying, 0.0), GET_UP_SECONDS).unwrap();
            self.rising = Some((lying, 0.0));
        }
        if let Some((lying, time)) = self.rising {
            self.pose = getting_up(lying, time + self.dt());
            self.rising = Some((lying, time + self.dt())).filter(|_| time < GET_UP_SECONDS);
        }
        if let Some(deck) = self.deck.and_then(|deck| self.world.collider(deck.into())) {
            let root = deck.placement_after(self.dt()) * (deck.placement.inverse() * Placement::from(self.root));
            (self.root.translation, self.root.rotation) = (root.position, root.rotation.normalize());
        }
        self.root.translation += self.ragdoll.take_root_motion();
        let status = self.ragdoll.drive(&mut self.world, self.root, &self.pose);
        self.world.step();
        self.events.extend(self.ragdoll.update(&self.world));
        status
    }

    pub fn run(&mut self, seconds: f32) {
        for _ in 0..(seconds / self.dt()).round() as u32 {
            self.tick();
        }
    }

    /// Runs until `done`, and gives the seconds that it took.
    pub fn run_until(&mut self, limit: f32, mut done: impl FnMut(&Self) -> bool) -> Option<f32> {
        let dt = self.dt();
        (1..=(limit / dt).round() as u32).map(|tick| tick as f32 * dt).find(|_| {
            self.tick();
            done(self)
        })
    }

    pub fn center(&self, part: BodyPart) -> Vec3 {
        self.ragdoll.hurt_shapes().find(|shape| shape.part == part).unwrap().world().center()
    }

    pub fn hit(&mut self, part: BodyPart, impulse: Vec3) -> Status {
        self.ragdoll.hit(self.ragdoll.def().body(part).unwrap(), self.center(part), impulse)
    }

    /// Gives the whole body a velocity, and a spin about its pelvis.
    pub fn launch(&mut self, velocity: Vec3, spin: Vec3) {
        assert!(self.ragdoll.set_velocity(&mut self.world, velocity, spin).is_ok());
    }

    pub fn shown(&self) -> Vec<Vec3> {
        joint_positions(self.ragdoll.def(), self.ragdoll.root(), self.ragdoll.pose())
    }

    pub fn animated(&self) -> Vec<Vec3> {
        joint_positions(self.ragdoll.def(), self.root, &self.pose)
    }

    /// How far the worst joint is shown from its animated place, m.
    pub fn error(&self) -> f32 {
        farthest(&self.shown(), &self.animated())
    }

    /// The bodies as the world has them now, whether or not the ragdoll has read them. The solver has none of a dormant one.
    pub fn bodies_in_world(&mut self) -> Vec<Body> {
        let first = self.ragdoll.body_id(0).unwrap();
        match physics::solver(&mut self.world) {
            Some(solver) => {
                let id = sinew_ragdoll::physanim::solver::TreeId::of(first).unwrap().0;
                if solver.is_parked(id) { Vec::new() } else { solver[id].bodies().collect() }
            }
            None => self.ragdoll.rigid_bodies().iter().map(|handle| (&self.world.bodies[*handle]).into()).collect(),
        }
    }

    pub fn top_speed(&self) -> f32 {
        self.ragdoll.bodies().iter().map(|body| body.linear_velocity.length()).max_by(f32::total_cmp).unwrap()
    }

    pub fn is_asleep(&self) -> bool {
        self.ragdoll.is_asleep()
    }

    pub fn is_finite(&self) -> bool {
        let mut bodies = self.world.bodies.iter().map(|(_, body)| body);
        bodies
            .all(|body| (body.translation() + body.linvel() + body.angvel()).is_finite() && body.rotation().is_finite())
            && self.ragdoll.bodies().iter().all(|body| (body.world_center() + body.linear_velocity).is_finite())
            && self.world.quarantine().is_empty()
            && self.shown().iter().all(|joint| joint.is_finite())
    }

    /// The states that it has entered, in order.
    pub fn states(&self) -> Vec<State> {
        self.events
            .iter()
            .filter_map(|event| if let Event::Changed { to, .. } = event { Some(*to) } else { None })
            .collect()
    }
}
