//! A level from a data file, with its physics world and its mesh.

use super::canvas::Canvas;
use crate::Error;
use crate::sim::Level;
use crate::view::{Finish, Mesh};
use rapier3d::prelude::{PhysicsWorld, QueryFilter};
use sinew_ik::{Ray, Surface};
use sinew_ragdoll::groups;
use sinew_rig::Transform;
use sinew_rig::glam::Mat4;
use std::sync::Arc;

pub struct Set {
    pub world: PhysicsWorld,
    pub spawns: Vec<Transform>,
    /// All but the first block, which is the floor.
    mesh: Arc<Mesh>,
}

impl Set {
    pub fn new(file: &str) -> Result<Self, Error> {
        let level = Level::parse(file)?;
        let mesh = level.blocks.iter().skip(1).fold(Mesh::default(), |mesh, block| {
            mesh.with(Mesh::cuboid(block.half_size), block.place.into(), block.color.extend(1.0).into())
        });
        Ok(Self { world: level.world(), spawns: level.spawns, mesh: mesh.into() })
    }

    pub fn floor() -> Result<Self, Error> {
        Self::new(include_str!("../../data/lab/floor.ron"))
    }

    /// The ground that IK asks for.
    pub fn ground(&self, ray: Ray) -> Option<Surface> {
        let (cast, scenery) = (rapier3d::prelude::Ray::new(ray.origin, ray.direction), QueryFilter::only_fixed());
        let (_, hit) = self.world.cast_ray_and_get_normal(&cast, ray.length, true, scenery.groups(groups::SCENERY))?;
        Some(ray.hit(hit.time_of_impact, hit.normal))
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.floor();
        if !self.mesh.triangles.is_empty() {
            canvas.scene.add(&self.mesh, Mat4::IDENTITY, [1.0; 4], Finish::Stone);
        }
    }
}
