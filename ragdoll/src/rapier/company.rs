//! Making the limbs of a standing character solid to others while any are near.
//!
//! rapier's groups cannot tell a character's own limbs from a neighbour's, so each pair of its own needs a joint that keeps
//! it apart. One who stands alone is spared those, and only its trunk is solid.

use rapier3d::prelude::{Aabb, PhysicsWorld, QueryFilter};

use super::Bodies;
use super::collision::disable_pair;
use crate::glam::Vec3;
use crate::groups::{RESERVED, SOLID, STANDING};
use crate::world::{BodyStep, Collision};

/// It has company when another's trunk comes this near its pelvis, and until all have gone this far, in sizes.
const ARRIVING: f32 = 2.0;
const LEAVING: f32 = 2.5;

impl Bodies {
    pub(super) fn has_company(&self) -> bool {
        !self.own_pairs.is_empty()
    }

    pub(super) fn update_company(&mut self, world: &mut PhysicsWorld, step: &BodyStep<'_>) {
        let has_company = step.collisions.contains(&Collision::StandingSolid) && self.finds_company(world, step);
        if !has_company {
            return self.end_company(world);
        }
        if self.has_company() || !self.handles().iter().all(|handle| world.bodies.contains(*handle)) {
            return;
        }
        for pair in (0..self.colliders.len()).flat_map(|second| (0..second).map(move |first| [first, second])) {
            let pair = pair.map(|body| self.handles()[body]);
            self.own_pairs.push(disable_pair(world, pair));
        }
    }

    pub(super) fn end_company(&mut self, world: &mut PhysicsWorld) {
        self.own_pairs.drain(..).for_each(|joint| _ = world.impulse_joints.remove(joint, false));
    }

    fn finds_company(&self, world: &PhysicsWorld, step: &BodyStep<'_>) -> bool {
        let reach = step.def.0.anatomy.size * if self.has_company() { LEAVING } else { ARRIVING };
        let bounds = Aabb::from_half_extents(step.bodies[0].placement.position, Vec3::splat(reach));
        world.intersect_aabb_conservative(bounds, QueryFilter::new()).any(|(handle, collider)| {
            let groups = collider.collision_groups().memberships;
            let is_own = || self.colliders.contains(&handle) || self.marker == Some(handle);
            (groups == STANDING | SOLID || groups == RESERVED) && !is_own()
        })
    }
}
