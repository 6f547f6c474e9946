//! Readying the level around a ragdoll for contacts with its bodies.

use rapier3d::prelude::{Aabb, Collider, ColliderHandle, Group, PhysicsWorld, QueryFilter};

use super::Bodies;
use super::collision::FreshSlots;
use crate::glam::Vec3;
use crate::groups::{FALLEN, ITEM, STANDING};
use crate::world::BodyStep;

/// Level geometry is checked this far around the pelvis (in sizes), each time it has gone one size or after this time (s).
const REACH: f32 = 3.0;
const INTERVAL: f32 = 0.2;
/// A shape that is wider than this is huge, in sizes.
const HUGE: f32 = 40.0;

impl Bodies {
    pub(super) fn check_level(&mut self, world: &mut PhysicsWorld, step: &BodyStep<'_>) {
        let Some(material) = self.material else { return };
        let (size, dt) = (step.def.0.anatomy.size, world.integration_parameters.dt);
        let travel = step.bodies[0].linear_velocity.length() * dt;
        self.checked_for -= travel / size + dt / INTERVAL;
        if self.checked_for > 0.0 {
            return;
        }
        // A world that has never stepped has no tree to search, and nothing falls far in one step.
        self.checked_for = if world.query_pipeline().bvh.is_empty() { 0.0 } else { 1.0 };
        let reach = Vec3::splat(REACH * size + 2.0 * travel);
        let bounds = Aabb::from_half_extents(step.bodies[0].placement.position, reach);
        admit_ragdolls(world, bounds, material.scenery);
        let is_huge = |collider: &Collider| collider.compute_aabb().extents().max_element() > HUGE * size;
        let huge = level_in(world, bounds).filter(|(_, collider)| is_huge(collider));
        if let Some(last) = huge.map(|(handle, _)| handle.into_raw_parts().0).max() {
            self.move_colliders_after(world, last);
        }
    }

    /// rapier works out a contact in the frame of the collider with the lower slot. In a limb's frame the corners of a
    /// huge floor have lost their digits, and now and then a false, deep contact throws the body. So its colliders move
    /// to slots after `slot`.
    fn move_colliders_after(&mut self, world: &mut PhysicsWorld, slot: u32) {
        let mut slots = FreshSlots::default();
        let all = self.colliders.iter_mut().chain(self.items.iter_mut().map(|item| &mut item.collider));
        for handle in all.filter(|handle| handle.into_raw_parts().0 < slot) {
            let Some(mut collider) = world.colliders.get(*handle).cloned() else { continue };
            collider.set_position(collider.position_wrt_parent().copied().unwrap_or_default());
            let body = collider.parent();
            let old = std::mem::replace(handle, slots.insert_from(world, collider, body, slot + 1));
            world.remove_collider(old);
        }
        slots.finish(world);
    }
}

fn level_in(world: &PhysicsWorld, bounds: Aabb) -> impl Iterator<Item = (ColliderHandle, &Collider)> {
    world.intersect_aabb_conservative(bounds, QueryFilter::exclude_dynamic().exclude_sensors())
}

/// A level whose filters list only the game's own groups would not let a ragdoll touch it, though every query finds it.
/// This adds the ragdolls' groups, which mean nothing to the game, to the filters of such colliders in one of `scenery`.
fn admit_ragdolls(world: &mut PhysicsWorld, bounds: Aabb, scenery: Group) {
    let ours = STANDING | FALLEN | ITEM;
    loop {
        let Some((handle, groups)) = level_in(world, bounds).find_map(|(handle, collider)| {
            let groups = collider.collision_groups();
            let is_level = groups.memberships.intersects(scenery) && !groups.filter.is_empty();
            (is_level && !groups.filter.intersects(ours)).then_some((handle, groups))
        }) else {
            return;
        };
        world.colliders[handle].set_collision_groups(groups.with_filter(groups.filter | ours));
    }
}
