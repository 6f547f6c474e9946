//! The colliders of a rapier world as level geometry.

use std::fmt;

use glam::Vec3;
use rapier3d::prelude::{ColliderHandle, PhysicsWorld, QueryFilter, QueryPipeline};
use sinew_physanim::host::{ColliderId, rapier};
use sinew_rig::Capsule;

use crate::{Level, Nearest};

/// A [`Level`] made of rapier colliders of any built-in shape. A collider is seen once the world has stepped with it.
#[derive(Clone, Copy)]
pub struct RapierLevel<'a> {
    queries: QueryPipeline<'a>,
}

impl<'a> RapierLevel<'a> {
    /// The colliders that pass the pipeline's filter. Leave the fighters' own colliders out of it.
    pub fn new(queries: QueryPipeline<'a>) -> Self {
        Self { queries }
    }

    /// The colliders of `world` that are fixed and are not sensors.
    pub fn fixed(world: &'a PhysicsWorld) -> Self {
        Self::new(world.query_pipeline_with_filter(QueryFilter::only_fixed().exclude_sensors()))
    }

    /// The collider behind the id of a [`Struck::Level`](crate::Struck::Level).
    pub fn collider(id: u64) -> ColliderHandle {
        ColliderId(id).into()
    }
}

impl Level for RapierLevel<'_> {
    fn nearest(&self, a: Vec3, b: Vec3, radius: f32, within: f32) -> Option<Nearest> {
        let mut nearest: Option<Nearest> = None;
        rapier::contacts(&self.queries, Capsule::new(a, b, radius), within, &mut |contact| {
            let found = Nearest::new(-contact.depth, contact.point, contact.normal, contact.collider.0);
            if nearest.is_none_or(|best| (found.gap, found.id) < (best.gap, best.id)) {
                nearest = Some(found);
            }
        });
        nearest
    }
}

impl fmt::Debug for RapierLevel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RapierLevel").field("colliders", &self.queries.colliders.len()).finish()
    }
}
