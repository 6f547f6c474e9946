//! A level from a data file, with its physics world and its mesh.

use super::canvas::Canvas;
use crate::sim::{BackEnd, Level, Physics};
use crate::view::Scenery;
use crate::{Error, TICK};
use rapier3d::prelude::QueryFilter;
use sinew_ik::{Ray, Surface};
use sinew_ragdoll::groups;
use sinew_rig::Transform;

pub struct Set {
    pub world: Physics,
    pub spawns: Vec<Transform>,
    scenery: Scenery,
}

impl Set {
    pub fn new(file: &str, back_end: BackEnd) -> Result<Self, Error> {
        let level = Level::parse(file)?;
        Ok(Self {
            world: Physics::new(level.world(TICK), back_end),
            scenery: Scenery::new(&level),
            spawns: level.spawns,
        })
    }

    pub fn floor(back_end: BackEnd) -> Result<Self, Error> {
        Self::new(include_str!("../../data/lab/floor.ron"), back_end)
    }

    /// The ground that IK asks for.
    pub fn ground(&self, ray: Ray) -> Option<Surface> {
        let (cast, scenery) = (rapier3d::prelude::Ray::new(ray.origin, ray.direction), QueryFilter::only_fixed());
        let (_, hit) = self.world.cast_ray_and_get_normal(&cast, ray.length, true, scenery.groups(groups::SCENERY))?;
        Some(ray.hit(hit.time_of_impact, hit.normal))
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.floor();
        self.scenery.draw(canvas.scene, &[]);
    }
}
