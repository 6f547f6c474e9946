//! The game's physics: rapier for the level and the props, and either back end for the ragdolls.
//!
//! A game that has made its choice needs none of this, only a `SolverWorld` or a `PhysicsWorld`.

use rapier3d::prelude::PhysicsWorld;
use rayon::prelude::*;
use sinew_ragdoll::host::{
    BodyId, Capsule, CastHit, ColliderId, ColliderState, Contact, Filter, Host, Piece, Push, Support,
};
use sinew_ragdoll::physanim::Body;
use sinew_ragdoll::physanim::solver::Job;
use sinew_ragdoll::world::{Activity, BodyContact, BodySet, BodyStep, Grip, NearbyBody, Search};
use sinew_ragdoll::{Error, Item, ItemId, Placement, RagdollDef, SolverWorld, Status, World, clone_world};
use sinew_rig::glam::Vec3;
use std::ops::{Deref, DerefMut};

/// What simulates the ragdolls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum BackEnd {
    /// Sinew's own solver
    #[default]
    Sinew,
    /// rapier's rigid bodies
    Rapier,
}

/// A world for ragdolls. It dereferences to rapier's.
pub struct Physics {
    both: SolverWorld<PhysicsWorld>,
    pub(crate) back_end: BackEnd,
}

impl Physics {
    /// With no ragdolls yet.
    pub fn new(level: PhysicsWorld, back_end: BackEnd) -> Self {
        Self { both: SolverWorld::new(level), back_end }
    }

    /// Steps the solver, and then rapier.
    pub fn step(&mut self) {
        self.step_solver();
        self.both.host.step();
    }

    /// Steps the solver alone, on rayon's threads if it has much to do.
    pub(crate) fn step_solver(&mut self) {
        /// Fewer ragdolls than this are not worth waking a thread for.
        const CROWD: usize = 64;
        /// A job's length is only a guess, so each thread takes the next when it is free.
        const JOBS_FOR_A_THREAD: usize = 6;

        let SolverWorld { host, solver } = &mut self.both;
        let threads: usize = rayon::current_num_threads();
        // A ragdoll that a step has ruined says so itself.
        let _ = if threads > 1 && solver.trees().nth(CROWD).is_some() {
            solver
                .step_in_jobs(host, JOBS_FOR_A_THREAD * threads, |jobs| jobs.iter_mut().par_bridge().for_each(Job::run))
        } else {
            solver.step(host)
        };
    }

    /// How many things it holds: rapier's bodies and colliders, and the solver's ragdolls.
    #[cfg(test)]
    pub fn counts(&self) -> [usize; 3] {
        [self.bodies.len(), self.colliders.len(), self.both.solver.count()]
    }

    fn world(&self) -> &dyn World {
        if self.back_end == BackEnd::Sinew { &self.both } else { &self.both.host }
    }

    fn world_mut(&mut self) -> &mut dyn World {
        if self.back_end == BackEnd::Sinew { &mut self.both } else { &mut self.both.host }
    }
}

impl Clone for Physics {
    fn clone(&self) -> Self {
        let both = SolverWorld { host: clone_world(&self.both.host), solver: self.both.solver.clone() };
        Self { both, back_end: self.back_end }
    }
}

impl std::fmt::Debug for Physics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Physics").field("back_end", &self.back_end).finish_non_exhaustive()
    }
}

impl Deref for Physics {
    type Target = PhysicsWorld;

    fn deref(&self) -> &PhysicsWorld {
        &self.both.host
    }
}

impl DerefMut for Physics {
    fn deref_mut(&mut self) -> &mut PhysicsWorld {
        &mut self.both.host
    }
}

/// Methods that pass their arguments on to the chosen back end: first those that read it, then those that change it.
macro_rules! forward {
    ($($read:ident($($a:ident: $at:ty),*) $(-> $ar:ty)?;)* => $($write:ident($($b:ident: $bt:ty),*) $(-> $br:ty)?;)*) => {
        $(fn $read(&self, $($a: $at),*) $(-> $ar)? {
            self.world().$read($($a),*)
        })*
        $(fn $write(&mut self, $($b: $bt),*) $(-> $br)? {
            self.world_mut().$write($($b),*)
        })*
    };
}

impl Host for Physics {
    forward! {
        gravity() -> Vec3;
        time_step() -> f32;
        shapes(min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(Piece<'_>));
        collider(id: ColliderId) -> Option<ColliderState>;
        body(id: BodyId) -> Option<ColliderState>;
        movers(min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(ColliderId, Vec3, Vec3));
        contacts(capsule: Capsule, margin: f32, filter: Filter, report: &mut dyn FnMut(Contact));
        cast_ray(origin: Vec3, direction: Vec3, range: f32, filter: Filter) -> Option<CastHit>;
        cast_capsule(capsule: Capsule, direction: Vec3, range: f32, filter: Filter) -> Option<CastHit>;
        supports(id: BodyId, report: &mut dyn FnMut(Support));
        =>
        push(id: BodyId, push: Push);
    }
}

impl World for Physics {
    forward! {
        bodies_exist(set: &BodySet) -> bool;
        read_bodies(set: &mut BodySet, bodies: &mut [Body]) -> Status;
        bodies_asleep(set: &BodySet) -> bool;
        body_contacts(set: &BodySet, report: &mut dyn FnMut(BodyContact));
        nearby_bodies(set: &BodySet, search: &Search, report: &mut dyn FnMut(NearbyBody));
        has_grip(set: &BodySet, hand: Option<usize>) -> bool;
        finds_dormant(set: &BodySet, min: Vec3, max: Vec3) -> bool;
        =>
        insert_bodies(def: &RagdollDef, placements: &[Placement]) -> Result<BodySet, Error>;
        remove_bodies(set: BodySet);
        set_activity(set: &mut BodySet, def: &RagdollDef, activity: Activity);
        write_bodies(set: &mut BodySet, def: &RagdollDef, bodies: &[Body]);
        drive_bodies(set: &mut BodySet, step: BodyStep<'_>) -> Status;
        add_body_force(set: &BodySet, body: usize, point: Vec3, force: Vec3);
        add_body_velocity(set: &BodySet, body: usize, linear: Vec3, angular: Vec3);
        attach_item(set: &mut BodySet, def: &RagdollDef, body: usize, origin: Placement, item: &Item) -> Result<ItemId, Error>;
        detach_item(set: &mut BodySet, def: &RagdollDef, item: ItemId);
        add_grip(set: &mut BodySet, def: &RagdollDef, hand: usize, target: Grip<'_>) -> Result<(), Error>;
        mark_dormant(set: &mut BodySet, trunk: Option<Capsule>);
        remove_grip(set: &mut BodySet, hand: Option<usize>);
    }
}
