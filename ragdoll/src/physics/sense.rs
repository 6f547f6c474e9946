//! What a character knows of its surroundings: the ground, what is coming at it, and what it touches.

use rapier3d::prelude::{Aabb, Collider, Group, PhysicsWorld, QueryFilter, Ray, RigidBodyHandle};
use smallvec::SmallVec;

use super::Physics;
use crate::glam::Vec3;
use crate::groups::{FALLEN, OTHERS, RESERVED, both_agree};
use crate::settings::Settings;

/// How far around itself a character notices things, m.
const SIGHT: f32 = 1.5;
/// The most moving bodies that are kept in mind: the nearest.
const ATTENTION: usize = 6;

/// A point of the scenery, and its normal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ground {
    pub point: Vec3,
    pub normal: Vec3,
}

impl Ground {
    /// The first scenery from `origin` along the unit vector `direction`, within `range` metres.
    pub fn cast(world: &PhysicsWorld, settings: &Settings, origin: Vec3, direction: Vec3, range: f32) -> Option<Self> {
        let groups = both_agree(FALLEN, OTHERS & settings.collides_with);
        let filter = QueryFilter::new().groups(groups).exclude_sensors();
        let (_, hit) = world.cast_ray_and_get_normal(&Ray::new(origin, direction), range, true, filter)?;
        Some(Self { point: origin + direction * hit.time_of_impact, normal: hit.normal.normalize_or(-direction) })
    }
}

/// A rigid body that moves nearby, as it was before the step: afterwards, a collision has already slowed it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Mover {
    pub handle: RigidBodyHandle,
    pub center: Vec3,
    pub linear: Vec3,
    angular: Vec3,
    /// Whether it is a loose object: not a machine, nor part of a character.
    pub loose: bool,
    distance: f32,
}

impl Mover {
    fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.linear + self.angular.cross(point - self.center)
    }
}

/// What fast bodies did to a character in one step.
pub(crate) struct Impact {
    pub body: usize,
    pub other: RigidBodyHandle,
    pub impulse: Vec3,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Senses {
    pub movers: SmallVec<[Mover; ATTENTION]>,
    /// Whether anything that can move is about to touch the character.
    pub crowded: bool,
}

impl Senses {
    /// Looks around a character that fills `bounds` and moves at `velocity`.
    pub fn look(
        &mut self,
        world: &PhysicsWorld,
        settings: &Settings,
        own: &[RigidBodyHandle],
        bounds: Aabb,
        velocity: Vec3,
    ) {
        self.movers.clear();
        self.crowded = false;
        let groups = both_agree(Group::ALL, (OTHERS & settings.collides_with) | FALLEN);
        let filter = QueryFilter::exclude_fixed().groups(groups).exclude_sensors();
        let view = Aabb::new(bounds.mins - SIGHT, bounds.maxs + SIGHT);
        for (_, collider) in world.intersect_aabb_conservative(view, filter) {
            let Some(handle) = collider.parent().filter(|handle| !own.contains(handle)) else { continue };
            let Some(body) = world.bodies.get(handle) else { continue };
            let other = collider.compute_aabb();
            let distance = (other.mins - bounds.maxs).max(bounds.mins - other.maxs).max(Vec3::ZERO).length();
            let closing = (body.velocity_at_point(bounds.center()) - velocity).length();
            self.crowded |= closing > 0.05 && distance < 0.1 * closing;
            if !body.is_moving() || self.movers.iter().any(|mover| mover.handle == handle) {
                continue;
            }
            let loose = body.is_dynamic() && !is_character(collider);
            let (center, linear, angular) = (body.center_of_mass(), body.linvel(), body.angvel());
            // Where it will be in a moment counts, so that a heap at the feet does not hide a thrown crate.
            let mover = Mover { handle, center, linear, angular, loose, distance: distance - 0.3 * closing };
            if self.movers.len() < ATTENTION {
                self.movers.push(mover);
            } else if let Some(farthest) = self.movers.iter_mut().max_by(|a, b| a.distance.total_cmp(&b.distance))
                && farthest.distance > mover.distance
            {
                *farthest = mover;
            }
        }
    }
}

fn is_character(collider: &Collider) -> bool {
    RESERVED.contains(collider.collision_groups().memberships)
}

impl Physics {
    /// Each contact of the last step with something else: the body, the other's rigid body, and the impulse received.
    fn contacts<'a>(
        &'a self,
        world: &'a PhysicsWorld,
    ) -> impl Iterator<Item = (usize, Option<RigidBodyHandle>, Vec3)> + 'a {
        self.colliders.iter().enumerate().flat_map(move |(body, own)| {
            world.narrow_phase.contact_pairs_with(*own).filter_map(move |pair| {
                let (other, sign) = if pair.collider1 == *own { (pair.collider2, -1.0) } else { (pair.collider1, 1.0) };
                let impulse = Some(pair).filter(|pair| pair.has_any_active_contact())?.total_impulse() * sign;
                let other = world.colliders.get(other)?.parent();
                let foreign = other.is_none_or(|other| !self.handles().contains(&other));
                (foreign && impulse != Vec3::ZERO).then_some((body, other, impulse))
            })
        })
    }

    /// The first body that anything pushes up on.
    pub fn resting_on(&self, world: &PhysicsWorld) -> Option<usize> {
        self.contacts(world).find(|(_, _, impulse)| impulse.y > 0.0).map(|(body, ..)| body)
    }

    /// Whether something that moves of itself leans on it.
    pub fn is_pushed(&self, world: &PhysicsWorld, senses: &Senses) -> bool {
        self.struck_by(world, senses, 0.05).is_some()
    }

    /// The contacts of the last step with bodies that came at it faster than `speed`. Pose error or impulse alone would
    /// not tell being hit by a crate from running into one.
    pub fn struck_by(&self, world: &PhysicsWorld, senses: &Senses, speed: f32) -> Option<Impact> {
        if senses.movers.is_empty() {
            return None;
        }
        let (mut found, mut total, mut hardest) = (None, Vec3::ZERO, 0.0);
        for (body, other, impulse) in self.contacts(world) {
            let Some(mover) = senses.movers.iter().find(|mover| Some(mover.handle) == other) else { continue };
            let (velocity, along) =
                (mover.velocity_at(self.bodies()[body].world_center()), impulse.normalize_or_zero());
            // Nor is it struck by a lift that it rides.
            let own = self.drive.drive().target_velocity(body).0.dot(along).max(0.0);
            if velocity.dot(along) - own > speed {
                total += impulse;
                if impulse.length() > hardest {
                    (found, hardest) = (Some((body, mover.handle)), impulse.length());
                }
            }
        }
        found.map(|(body, other)| Impact { body, other, impulse: total })
    }
}
