//! What a ragdoll's bodies touch, and what is near them.

use rapier3d::prelude::{Aabb, Collider, ColliderHandle, ContactPair, Group, PhysicsWorld, QueryFilter};

use super::Bodies;
use crate::glam::Vec3;
use crate::groups::{FALLEN, OTHERS, RESERVED, SOLID, STANDING};
use crate::world::{BodyContact, BodyKind, NearbyBody};

fn kind_of(world: &PhysicsWorld, collider: &Collider) -> BodyKind {
    let groups = collider.collision_groups().memberships;
    if RESERVED.contains(groups) {
        return if groups.contains(STANDING) { BodyKind::Standing } else { BodyKind::Fallen };
    }
    let body = collider.parent().and_then(|parent| world.bodies.get(parent));
    if body.is_some_and(|body| body.is_dynamic()) { BodyKind::Prop } else { BodyKind::Level }
}

/// The mean of a pair's points of contact, weighted by their impulses, in world space.
fn center_of_pressure(world: &PhysicsWorld, pair: &ContactPair) -> Vec3 {
    let Some(first) = world.colliders.get(pair.collider1) else { return Vec3::ZERO };
    let (mut moment, mut total) = (Vec3::ZERO, 0.0);
    for manifold in pair.solver_manifolds() {
        for point in &manifold.points {
            let local = manifold.subshape_pos1().map_or(point.local_p1, |part| *part * point.local_p1);
            moment += local * point.data.impulse;
            total += point.data.impulse;
        }
    }
    *first.position() * (moment / total.max(f32::MIN_POSITIVE))
}

impl Bodies {
    pub(super) fn contacts(&self, world: &PhysicsWorld, report: &mut dyn FnMut(BodyContact)) {
        for (body, own) in self.colliders.iter().enumerate() {
            for pair in world.narrow_phase.contact_pairs_with(*own).filter(|pair| pair.has_any_active_contact()) {
                let (other, sign) = if pair.collider1 == *own { (pair.collider2, -1.0) } else { (pair.collider1, 1.0) };
                let impulse = pair.total_impulse() * sign;
                let Some(collider) = world.colliders.get(other) else { continue };
                if impulse == Vec3::ZERO || collider.parent().is_some_and(|parent| self.handles().contains(&parent)) {
                    continue;
                }
                let mut points = pair.solver_manifolds().iter().flat_map(|manifold| &manifold.data.solver_contacts);
                report(BodyContact {
                    body,
                    collider: other.into(),
                    other: collider.parent().map(Into::into),
                    kind: kind_of(world, collider),
                    point: center_of_pressure(world, pair),
                    impulse,
                    surface_velocity: points.next().map_or(Vec3::ZERO, |point| point.tangent_velocity * sign),
                });
            }
        }
    }

    pub(super) fn nearby(
        &self,
        world: &PhysicsWorld,
        min: Vec3,
        max: Vec3,
        groups: u32,
        report: &mut dyn FnMut(NearbyBody),
    ) {
        let scenery = OTHERS & Group::from_bits_retain(groups);
        let is_touchable = |_: ColliderHandle, collider: &Collider| {
            let groups = collider.collision_groups();
            let is_character = groups.memberships == FALLEN || groups.memberships == STANDING | SOLID;
            is_character || (groups.memberships.intersects(scenery) && !groups.filter.is_empty())
        };
        let filter = QueryFilter::exclude_fixed().exclude_sensors().predicate(&is_touchable);
        for (_, collider) in world.intersect_aabb_conservative(Aabb::new(min, max), filter) {
            let Some(handle) = collider.parent().filter(|handle| !self.handles().contains(handle)) else { continue };
            let Some(body) = world.bodies.get(handle) else { continue };
            let bounds = collider.compute_collision_aabb(0.0);
            report(NearbyBody {
                id: handle.into(),
                kind: kind_of(world, collider),
                min: bounds.mins,
                max: bounds.maxs,
                center: body.center_of_mass(),
                linear_velocity: body.linvel(),
                angular_velocity: body.angvel(),
            });
        }
    }
}
