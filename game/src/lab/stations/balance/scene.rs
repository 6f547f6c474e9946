//! What a body is tried on: the ground, and what moves against it.

use crate::TICK;
use crate::lab::canvas::Canvas;
use crate::sim::{BackEnd, Block, Level, Physics};
use crate::view::{Finish, Mesh, Scenery};
use rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder, RigidBodyHandle};
use sinew_rig::Transform;
use sinew_rig::glam::{Quat, Vec3, vec3};
use std::sync::{Arc, LazyLock};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scene {
    Floor,
    Stairs,
    MissingStair,
    Slope,
    Ice,
    Kerb,
    Sweep,
    Deck,
    Wall,
    Rail,
    Pelt,
    Queue,
    Death,
}

/// Each scene with its name, and its usual push: m/s for a man, and degrees from ahead toward its left.
pub const SCENES: [(&str, Scene, f32, f32); 13] = [
    ("floor", Scene::Floor, 1.3, 180.0),
    ("stairs", Scene::Stairs, 0.9, 0.0),
    ("missing-stair", Scene::MissingStair, 1.1, 0.0),
    ("slope", Scene::Slope, 1.0, 0.0),
    ("ice", Scene::Ice, 0.9, 150.0),
    ("kerb", Scene::Kerb, 1.0, 180.0),
    ("sweep", Scene::Sweep, 0.0, 0.0),
    ("deck", Scene::Deck, 0.0, 0.0),
    ("wall", Scene::Wall, 1.6, 0.0),
    ("rail", Scene::Rail, 1.0, 180.0),
    ("pelt", Scene::Pelt, 0.0, 0.0),
    ("queue", Scene::Queue, 2.0, 0.0),
    ("death", Scene::Death, 0.6, 170.0),
];

/// A stair's rise and run, in metres, and a slope's angle.
const RISE: f32 = 0.17;
const RUN: f32 = 0.3;
const SLOPE: f32 = 15f32.to_radians();
const ICE_FRICTION: f32 = 0.08;
/// The speeds of the bar, of the deck once it has started, and of the crates, in m/s.
const SWEEP_SPEED: f32 = 6.0;
const DECK_SPEED: f32 = 1.2;
const CRATE_SPEED: f32 = 8.0;
/// A crate has this fraction of the body's mass, and is thrown every so many seconds.
const CRATE_MASS: f32 = 0.1;
const PELT_INTERVAL: f32 = 1.2;
const STONE: Vec3 = vec3(0.2, 0.18, 0.15);
const PALE: Vec3 = vec3(0.42, 0.38, 0.32);
const ICE: Vec3 = vec3(0.5, 0.65, 0.75);
const WOOD: [f32; 4] = [0.35, 0.17, 0.05, 1.0];

static CUBE: LazyLock<Arc<Mesh>> = LazyLock::new(|| Mesh::cuboid(Vec3::ONE).into());

/// A scene's world. All of it is sized for a body of `size` times a man's height, who stands at the origin.
pub struct Stage {
    pub world: Physics,
    scene: Scene,
    size: f32,
    scenery: Scenery,
    /// Each with half its size.
    boxes: Vec<(RigidBodyHandle, Vec3)>,
}

fn block(center: Vec3, half_size: Vec3, color: Vec3) -> Block {
    Block { place: Transform::from_translation(center), half_size, color }
}

/// Level ground with its top at `y`, from `z[0]` to `z[1]`.
fn slab(y: f32, z: [f32; 2], color: Vec3) -> Block {
    block(
        vec3(0.0, y - 2.0, z[0].midpoint(z[1])),
        vec3(if color == PALE { 2.0 } else { 30.0 }, 2.0, 0.5 * (z[1] - z[0])),
        color,
    )
}

/// `heel` is how far the body's heels reach behind the origin, in the blocks' own scale.
fn blocks(scene: Scene, heel: f32) -> Vec<Block> {
    let floor = |y: f32| slab(y, [-30.0, 30.0], STONE);
    let stair = |step: i8| slab(-RISE * f32::from(step), [-0.11, 0.19].map(|z| z + RUN * f32::from(step)), PALE);
    match scene {
        Scene::Stairs => (-5..8).map(stair).chain([floor(-8.0 * RISE)]).collect(),
        Scene::MissingStair => {
            (-5..8).filter(|step| !(2..4).contains(step)).map(stair).chain([floor(-8.0 * RISE)]).collect()
        }
        Scene::Slope => {
            let tilt: Quat = Quat::from_rotation_x(SLOPE);
            vec![Block { place: Transform::new(tilt * Vec3::Y * -2.0, tilt), ..floor(0.0) }]
        }
        Scene::Ice => vec![slab(0.0, [-30.0, 30.0], ICE)],
        Scene::Kerb => vec![floor(0.0), block(vec3(0.0, 0.15, -heel - 0.13), vec3(1.5, 0.15, 0.1), PALE)],
        Scene::Deck => vec![floor(-0.2)],
        Scene::Wall => vec![floor(0.0), block(vec3(0.0, 1.2, 1.5), vec3(1.2, 1.2, 0.1), PALE)],
        Scene::Rail => {
            let rail: Block = block(vec3(0.55, 0.95, -0.3), vec3(0.025, 0.025, 1.2), PALE);
            let post = |z: f32| block(vec3(0.55, -1.05, z), vec3(0.025, 2.0, 0.025), PALE);
            vec![floor(-3.0), slab(0.0, [-heel - 0.1, 4.0], PALE), rail, post(-1.5), post(0.9)]
        }
        _ => vec![floor(0.0)],
    }
}

impl Stage {
    pub fn new(scene: Scene, size: f32, heel: f32, back_end: BackEnd) -> Self {
        let level =
            Level { spawns: Vec::new(), open_radius: 0.0, scale: 1.0, blocks: blocks(scene, heel / size) }.scaled(size);
        let mut stage = Self {
            world: Physics::new(level.world(TICK), back_end),
            scene,
            size,
            scenery: Scenery::new(&level),
            boxes: Vec::new(),
        };
        let moving = |at: Vec3| RigidBodyBuilder::kinematic_velocity_based().translation(at * size);
        match scene {
            Scene::Ice => {
                stage.world.colliders.iter_mut().for_each(|(_, collider)| collider.set_friction(ICE_FRICTION))
            }
            Scene::Sweep => stage.add(moving(vec3(0.0, 0.25, -2.0)), vec3(1.0, 0.04, 0.04), 1.0),
            Scene::Deck => stage.add(moving(Vec3::Y * -0.1), vec3(2.5, 0.1, 2.5), 1.0),
            _ => {}
        }
        stage.step();
        stage
    }

    fn add(&mut self, body: RigidBodyBuilder, half: Vec3, mass: f32) {
        let half: Vec3 = half * self.size;
        let (handle, _) =
            self.world.insert(body, ColliderBuilder::cuboid(half.x, half.y, half.z).mass(mass).friction(0.8));
        self.boxes.push((handle, half));
    }

    /// Moves what moves, `time` seconds after the push, at a body of `mass` kg whose chest is at `chest`.
    /// Returns the velocity of the ground.
    pub fn act(&mut self, time: f32, chest: Vec3, mass: f32) -> Vec3 {
        let (pace, during) = (self.size.sqrt(), |start: f32, end: f32| f32::from((start..end).contains(&time)));
        let mut slide = |velocity: Vec3| self.world.bodies[self.boxes[0].0].set_linvel(velocity, true);
        match self.scene {
            Scene::Sweep => slide(Vec3::Z * SWEEP_SPEED * pace * during(-0.3 * pace, 0.5 * pace)),
            Scene::Deck => {
                let velocity: Vec3 = Vec3::X * DECK_SPEED * pace * during(0.0, 2.5);
                slide(velocity);
                return velocity;
            }
            Scene::Pelt if time > -0.3 + PELT_INTERVAL * self.boxes.len() as f32 && self.boxes.len() < 4 => {
                let way: Vec3 = Quat::from_rotation_y(2.6 + 1.9 * self.boxes.len() as f32) * Vec3::Z;
                let velocity: Vec3 = (way * CRATE_SPEED + Vec3::Y * 1.5) * pace;
                let body =
                    RigidBodyBuilder::dynamic().translation(chest - way * 2.5 * self.size).linvel(velocity).angvel(way);
                self.add(body, Vec3::splat(0.13), CRATE_MASS * mass);
            }
            _ => {}
        }
        Vec3::ZERO
    }

    pub fn step(&mut self) {
        self.world.step();
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, in_view: Vec3) {
        self.scenery.draw(canvas.scene, &[in_view]);
        for &(handle, half) in &self.boxes {
            let body = &self.world.bodies[handle];
            let at: Vec3 = body.translation() - body.linvel() * (1.0 - canvas.between) * TICK;
            canvas.scene.add(&CUBE, Transform::new(at, *body.rotation()).with_scale(half), WOOD, Finish::Stone);
        }
    }
}
