//! The colliders of a rapier world as level geometry.

use std::fmt;

use glam::Vec3;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::Capsule;
use rapier3d::prelude::{Collider, ColliderHandle, PhysicsWorld, Pose, QueryFilter, QueryPipeline};

use crate::{Level, Nearest, Placement, Shape};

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
        ColliderHandle::from_raw_parts(id as u32, (id >> 32) as u32)
    }

    fn nearest_on(&self, collider: &Collider, [a, b]: [Vec3; 2], radius: f32, within: f32, id: u64) -> Option<Nearest> {
        let pose = collider.position();
        // Boxes are most of a level, and large. The closed form is more exact on them than GJK, and cheaper.
        if let Some(cuboid) = collider.shape().as_cuboid().filter(|cuboid| cuboid.half_extents.min_element() > 0.0) {
            let placement = Placement::new(pose.translation, pose.rotation);
            if let Some(near) = Nearest::of_shape(&Shape::cuboid(cuboid.half_extents), placement, [a, b], radius, id) {
                return Some(near);
            }
        }
        // rapier has no contact query for voxels, so each is taken as a box.
        if let Some(voxels) = collider.shape().as_voxels() {
            let [p, q] = [a, b].map(|end| pose.inverse_transform_point(end));
            let cell = Shape::cuboid(0.5 * voxels.voxel_size());
            return (voxels.voxels_intersecting_local_aabb(&around(p, q, radius + within)))
                .filter(|voxel| !voxel.state.is_empty())
                .map(|voxel| Placement::new(pose.transform_point(voxel.center), pose.rotation))
                .filter_map(|placement| Nearest::of_shape(&cell, placement, [a, b], radius, id))
                .min_by(|x, y| x.gap.total_cmp(&y.gap));
        }
        // The bare axis is what GJK handles best: it has no round surface to close in on.
        let middle = a.midpoint(b);
        let axis = Capsule::new(a - middle, b - middle, 0.0);
        let relative = pose.inv_mul(&Pose::from_translation(middle));
        let contact = self.queries.dispatcher.contact(&relative, collider.shape(), &axis, radius + within).ok()??;
        Some(Nearest::new(
            contact.dist - radius,
            pose.transform_point(contact.point1),
            pose.rotation * contact.normal1,
            id,
        ))
    }
}

impl Level for RapierLevel<'_> {
    fn nearest(&self, a: Vec3, b: Vec3, radius: f32, within: f32) -> Option<Nearest> {
        (self.queries.intersect_aabb_conservative(around(a, b, radius + within)))
            .filter_map(|(handle, collider)| {
                let (index, generation) = handle.into_raw_parts();
                self.nearest_on(collider, [a, b], radius, within, u64::from(generation) << 32 | u64::from(index))
            })
            .min_by(|x, y| x.gap.total_cmp(&y.gap).then(x.id.cmp(&y.id)))
    }
}

fn around(a: Vec3, b: Vec3, room: f32) -> Aabb {
    Aabb::new(a.min(b) - room, a.max(b) + room)
}

impl fmt::Debug for RapierLevel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RapierLevel").field("colliders", &self.queries.colliders.len()).finish()
    }
}
