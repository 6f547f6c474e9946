//! Pieces of levels, and several characters in one.
#![allow(dead_code)]

use sinew_ragdoll::glam::{Quat, Vec3, vec3};
use sinew_ragdoll::host::Filter;
use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld, RigidBodyBuilder};
use sinew_ragdoll::{Event, Host, Ragdoll, State};
use sinew_rig::{Pose, Transform};

use crate::physics::{self, Physics};
use crate::stage::{self, DEF, STANDING, Stage};

/// Two triangles with no thickness, about `center`. `across` and `along` are half its sides.
pub fn sheet(center: Vec3, across: Vec3, along: Vec3) -> ColliderBuilder {
    let corners = vec![-across - along, -across + along, across + along, across - along];
    ColliderBuilder::trimesh(corners, vec![[0, 1, 2], [0, 2, 3]]).unwrap().translation(center).friction(0.8)
}

/// A sheet through the origin that rises toward +Z by `degrees`.
pub fn slope(degrees: f32) -> ColliderBuilder {
    sheet(Vec3::ZERO, Vec3::X * 200.0, Quat::from_rotation_x(-degrees.to_radians()) * Vec3::Z * 200.0)
}

pub fn world_of(colliders: impl IntoIterator<Item = ColliderBuilder>) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    colliders.into_iter().for_each(|collider| _ = world.insert_collider(collider, None));
    world
}

/// A top 4 cm thick on four legs, 0.75 m high.
pub fn add_table(world: &mut PhysicsWorld, center: Vec3, half_x: f32, half_z: f32) {
    stage::add_block(world, center + Vec3::Y * 0.73, vec3(half_x, 0.02, half_z));
    for (x, z) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
        stage::add_block(world, center + vec3(x * (half_x - 0.03), 0.35, z * (half_z - 0.03)), vec3(0.03, 0.35, 0.03));
    }
}

/// Steps of 17 by 30 cm that rise toward +Z, with the middle of a tread at the origin.
pub fn stairs() -> PhysicsWorld {
    let step = |i: i16| {
        ColliderBuilder::cuboid(4.0, 0.5, 0.15).translation(vec3(0.0, 0.17 * f32::from(i) - 0.5, 0.3 * f32::from(i)))
    };
    world_of((-40..20).map(|i| step(i).friction(1.2)))
}

/// A deck of 60 by 60 m whose top is at y = 0.
pub fn add_deck(world: &mut PhysicsWorld, velocity: Vec3, spin: f32) -> ColliderHandle {
    let body = RigidBodyBuilder::kinematic_velocity_based().linvel(velocity).angvel(Vec3::Y * spin);
    world.insert(body, ColliderBuilder::cuboid(30.0, 0.5, 30.0).translation(Vec3::NEG_Y * 0.5).friction(0.8)).1
}

/// The mannequin, standing at `at` on such a deck.
pub fn on_deck(velocity: Vec3, spin: f32, at: Vec3) -> Stage {
    let mut world = PhysicsWorld::new();
    let deck = Some(add_deck(&mut world, velocity, spin));
    Stage { deck, ..Stage::of(&DEF, world, Transform::from_translation(at), STANDING.pose()) }
}

/// The mannequin, at rest on its front or back with its pelvis above `at` and its head toward `heading` radians from +Z.
pub fn lying(world: PhysicsWorld, at: Vec3, heading: f32, front: bool) -> Stage {
    let roll = Quat::from_rotation_y(if front { 0.0 } else { std::f32::consts::PI });
    let rotation = Quat::from_rotation_y(heading) * Quat::from_rotation_x(std::f32::consts::FRAC_PI_2) * roll;
    let root = Transform::new(at + Vec3::Y * 0.2 - rotation * STANDING.pelvis, rotation);
    let mut stage = Stage::of(&DEF, world, root, STANDING.pose());
    stage.ragdoll.knock_down();
    stage
}

impl Stage {
    pub fn count(&self, wanted: impl Fn(&Event) -> bool) -> usize {
        self.events.iter().filter(|event| wanted(event)).count()
    }

    pub fn steps(&self) -> usize {
        self.count(|event| matches!(event, Event::Stepped(_)))
    }

    pub fn is_up(&self) -> bool {
        self.ragdoll.state() == State::Upright
    }
}

/// How deep the worst of the chosen bodies is shown in the level, m.
pub fn depth_in_level(world: &PhysicsWorld, ragdoll: &Ragdoll, chosen: impl Fn(usize) -> bool) -> f32 {
    let mut deepest = 0.0f32;
    for shape in ragdoll.hurt_shapes().filter(|shape| chosen(shape.body)) {
        world.contacts(shape.world(), 0.0, Filter::LEVEL, &mut |contact| deepest = deepest.max(contact.depth));
    }
    deepest
}

/// Characters that stand in one pose in one world, and take their root motion.
pub struct Crowd {
    pub world: Physics,
    pub ragdolls: Vec<Ragdoll>,
    pub roots: Vec<Transform>,
    pub pose: Pose,
}

impl Crowd {
    pub fn new(level: PhysicsWorld, roots: Vec<Transform>) -> Self {
        let (mut world, pose) = (physics::around(level), STANDING.pose());
        let ragdolls = roots.iter().zip(0..).map(|(root, i)| DEF.spawn(&mut world, i, *root, &pose).unwrap()).collect();
        Self { world, ragdolls, roots, pose }
    }

    pub fn tick(&mut self) {
        for (ragdoll, root) in self.ragdolls.iter_mut().zip(&mut self.roots) {
            root.translation += ragdoll.take_root_motion();
            assert!(ragdoll.drive(&mut self.world, *root, &self.pose).is_ok());
        }
        self.world.step();
        self.ragdolls.iter_mut().for_each(|ragdoll| _ = ragdoll.update(&self.world));
    }
}
