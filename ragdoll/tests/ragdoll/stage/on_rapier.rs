//! The back end that makes each body one of rapier's.
#![allow(dead_code)]

use sinew_ragdoll::Solver;
use sinew_ragdoll::rapier3d::prelude::PhysicsWorld;

pub type Physics = PhysicsWorld;

pub fn around(level: PhysicsWorld) -> Physics {
    level
}

pub fn copy(world: &Physics) -> Physics {
    sinew_ragdoll::clone_world(world)
}

pub fn solver(_: &mut Physics) -> Option<&mut Solver> {
    None
}

/// Whether any ragdoll's bodies are being simulated.
pub fn is_busy(world: &Physics) -> bool {
    !world.impulse_joints.is_empty()
}

/// Whether nothing is left of any ragdoll, in a world that has only a floor besides.
pub fn is_bare(world: &Physics) -> bool {
    (world.bodies.len(), world.colliders.len(), world.impulse_joints.len()) == (0, 1, 0)
        && world.narrow_phase.contact_pairs().count() == 0
}
