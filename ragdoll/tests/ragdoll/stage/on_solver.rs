//! The back end that makes a ragdoll one tree of the solver, with rapier as its host.
#![allow(dead_code)]

use sinew_ragdoll::rapier3d::prelude::PhysicsWorld;
use sinew_ragdoll::{Solver, SolverWorld};

pub type Physics = SolverWorld<PhysicsWorld>;

pub fn around(level: PhysicsWorld) -> Physics {
    SolverWorld::new(level)
}

pub fn copy(world: &Physics) -> Physics {
    SolverWorld { host: sinew_ragdoll::clone_world(&world.host), solver: world.solver.clone() }
}

pub fn solver(world: &mut Physics) -> Option<&mut Solver> {
    Some(&mut world.solver)
}

/// Whether any ragdoll's bodies are being simulated.
pub fn is_busy(world: &Physics) -> bool {
    world.solver.trees().any(|(_, tree)| tree.is_enabled())
}

/// Whether nothing is left of any ragdoll, in a world that has only a floor besides.
pub fn is_bare(world: &Physics) -> bool {
    (world.bodies.len(), world.colliders.len(), world.solver.count()) == (0, 1, 0)
}
