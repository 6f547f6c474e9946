//! The fixed part of a world, read from a data file: the same blocks collide and are drawn.

use rapier3d::prelude::{ColliderBuilder, Group, PhysicsWorld, Pose};
use serde::Deserialize;
use sinew_fighter::host::Filter;
use sinew_rig::Transform;
use sinew_rig::glam::{Quat, Vec3, vec3};

#[derive(Deserialize)]
struct File {
    open_radius: f32,
    spawns: Vec<[f32; 4]>,
    pieces: Vec<Piece>,
}

#[derive(Deserialize)]
enum Piece {
    Block(Extent),
    /// Rising toward +Z.
    Stairs(Extent),
    /// Rising toward +Z.
    Slope(Extent),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Extent {
    at: [f32; 3],
    size: [f32; 3],
    color: [f32; 3],
    #[serde(default)]
    yaw: f32,
    #[serde(default)]
    steps: u32,
}

/// A box in world space.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub place: Transform,
    pub half_size: Vec3,
    /// Linear RGB.
    #[cfg_attr(not(feature = "render"), expect(dead_code, reason = "only drawing reads it"))]
    pub color: Vec3,
}

#[derive(Clone, Debug)]
pub struct Level {
    /// Where each fighter starts.
    pub spawns: Vec<Transform>,
    /// Bots drift back to within this many metres of the origin.
    pub open_radius: f32,
    /// Its size over that in its file.
    pub scale: f32,
    pub blocks: Vec<Block>,
}

impl Level {
    /// A collider that is in this group alone stops neither a walk nor a line of sight. It still meets ragdolls.
    pub const NO_OBSTACLE: Group = Group::GROUP_2;
    /// What does stop them.
    pub const OBSTACLES: Filter = Filter::LEVEL.with_groups(!Self::NO_OBSTACLE.bits());

    pub fn parse(text: &str) -> Result<Self, ron::error::SpannedError> {
        let options =
            ron::Options::default().with_default_extension(ron::extensions::Extensions::UNWRAP_VARIANT_NEWTYPES);
        let file: File = options.from_str(text)?;
        let standing = |at: Vec3, yaw: f32| Transform::new(at, Quat::from_rotation_y(yaw.to_radians()));
        let mut blocks = Vec::new();
        for piece in &file.pieces {
            let (Piece::Block(extent) | Piece::Stairs(extent) | Piece::Slope(extent)) = piece;
            let (base, size) = (standing(extent.at.into(), extent.yaw), Vec3::from(extent.size));
            let mut add = |centre: Vec3, tilt: Quat, size: Vec3| {
                blocks.push(Block {
                    place: base * Transform::new(centre, tilt),
                    half_size: size / 2.0,
                    color: extent.color.into(),
                });
            };
            match piece {
                Piece::Block(_) => add(Vec3::Y * size.y / 2.0, Quat::IDENTITY, size),
                Piece::Stairs(_) => {
                    let (rise, run) = (size.y / extent.steps as f32, size.z / extent.steps as f32);
                    for step in (0..extent.steps).map(|step| step as f32) {
                        let height = rise * (step + 1.0);
                        add(
                            vec3(0.0, height / 2.0, run * (step + 0.5) - size.z / 2.0),
                            Quat::IDENTITY,
                            vec3(size.x, height, run),
                        );
                    }
                }
                Piece::Slope(_) => {
                    let tilt = Quat::from_rotation_x(-size.y.atan2(size.z));
                    add((Vec3::Y - tilt * Vec3::Y) * size.y / 2.0, tilt, size.with_z(size.y.hypot(size.z)));
                }
            }
        }
        Ok(Self {
            spawns: file.spawns.iter().map(|&[x, y, z, yaw]| standing(vec3(x, y, z), yaw)).collect(),
            open_radius: file.open_radius,
            scale: 1.0,
            blocks,
        })
    }

    /// The same, `factor` times as large.
    pub fn scaled(mut self, factor: f32) -> Self {
        self.spawns.iter_mut().for_each(|spawn| spawn.translation *= factor);
        for block in &mut self.blocks {
            (block.place.translation, block.half_size) = (block.place.translation * factor, block.half_size * factor);
        }
        Self { open_radius: self.open_radius * factor, scale: self.scale * factor, ..self }
    }

    /// A physics world that holds this level, ready for queries, and steps by `dt` seconds.
    pub fn world(&self, dt: f32) -> PhysicsWorld {
        let mut world = PhysicsWorld::new();
        world.integration_parameters.dt = dt;
        for Block { place, half_size: half, .. } in &self.blocks {
            let collider = ColliderBuilder::cuboid(half.x, half.y, half.z).friction(0.8);
            world.insert_collider(collider.position(Pose::from_parts(place.translation, place.rotation)), None);
        }
        world.step();
        world
    }
}
