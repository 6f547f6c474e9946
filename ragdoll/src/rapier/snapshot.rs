//! Copying a rapier world.

use rapier3d::prelude::PhysicsWorld;

/// A copy of the world that steps to the same bits as the original, for rollback and replays.
///
/// rapier's world is not `Clone`, because it also holds working memory; this copies all of its state and gives the
/// copy fresh working memory. Clone every [`Ragdoll`](crate::Ragdoll) at the same moment, between ticks.
pub fn clone_world(world: &PhysicsWorld) -> PhysicsWorld {
    PhysicsWorld {
        gravity: world.gravity,
        integration_parameters: world.integration_parameters,
        islands: world.islands.clone(),
        broad_phase: world.broad_phase.clone(),
        narrow_phase: world.narrow_phase.clone(),
        bodies: world.bodies.clone(),
        colliders: world.colliders.clone(),
        impulse_joints: world.impulse_joints.clone(),
        multibody_joints: world.multibody_joints.clone(),
        soft_bodies: world.soft_bodies.clone(),
        ..PhysicsWorld::new()
    }
}
