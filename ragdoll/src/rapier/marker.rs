//! What shows dormant characters to each other: one sensor each, too thin for the game's rays to meet.

use rapier3d::prelude::{Aabb, ActiveCollisionTypes, ColliderBuilder, Group, PhysicsWorld, QueryFilter, SharedShape};

use super::Bodies;
use super::collision::FreshSlots;
use crate::def::Capsule;
use crate::glam::Vec3;
use crate::groups::{RESERVED, both_agree};

/// The sensor's own radius, m. The rest of the trunk's is contact skin, which counts only in its bounds.
const HAIR: f32 = 1e-5;
/// Its shape is made again once the trunk has changed by this fraction of its radius.
const RESHAPE: f32 = 0.25;

impl Bodies {
    pub(super) fn mark(&mut self, world: &mut PhysicsWorld, trunk: Option<Capsule>) {
        if trunk.is_some() && self.marker.is_none_or(|marker| !world.colliders.contains(marker)) {
            let sensor = ColliderBuilder::ball(HAIR).sensor(true).active_collision_types(ActiveCollisionTypes::empty());
            let mut slots = FreshSlots::default();
            self.marker = Some(slots.insert(world, sensor.collision_groups(both_agree(RESERVED, Group::NONE)), None));
            slots.finish(world);
        }
        let Some(marker) = self.marker.and_then(|marker| world.colliders.get_mut(marker)) else { return };
        marker.set_enabled(trunk.is_some());
        let Some(Capsule { a, b, radius }) = trunk else { return };
        if marker.shape().as_capsule().is_none_or(|own| own.segment.b.distance(b - a) > RESHAPE * radius) {
            match marker.shape_mut().as_capsule_mut() {
                Some(own) => own.segment.b = b - a,
                None => marker.set_shape(SharedShape::capsule(Vec3::ZERO, b - a, HAIR)),
            }
            marker.set_contact_skin(radius);
        }
        marker.set_translation(a);
    }

    pub(super) fn finds_marker(&self, world: &PhysicsWorld, bounds: Aabb) -> bool {
        world.intersect_aabb_conservative(bounds, QueryFilter::new().exclude_solids()).any(|(handle, collider)| {
            let is_marker = collider.collision_groups().memberships == RESERVED && collider.is_enabled();
            is_marker && Some(handle) != self.marker
        })
    }
}
