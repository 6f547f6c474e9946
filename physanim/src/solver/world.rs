//! A host and a solver, as one world.

use std::borrow::BorrowMut;
use std::ops::{Deref, DerefMut};

use super::{Solver, TreeId};
use crate::glam::Vec3;
use crate::host::{
    BodyId, Capsule, CastHit, ColliderId, ColliderState, Contact, Filter, Host, Piece, Push, ShapeList, Support,
};

/// Your physics world, with Sinew's solver beside it for the ragdolls. It dereferences to the host.
///
/// Own both, or borrow them for a moment with [`Solver::with`].
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SolverWorld<H, S = Solver> {
    /// The level and its props.
    pub host: H,
    /// The ragdolls' bodies.
    pub solver: S,
}

impl<H: Host> SolverWorld<H> {
    /// A world with no ragdolls yet.
    pub fn new(host: H) -> Self {
        Self { host, solver: Solver::default() }
    }
}

impl<H: Host> From<H> for SolverWorld<H> {
    fn from(host: H) -> Self {
        Self::new(host)
    }
}

impl Solver {
    /// This solver and a host, borrowed as one world.
    pub fn with<'a, H: Host + ?Sized>(&'a mut self, host: &'a mut H) -> SolverWorld<&'a mut H, &'a mut Self> {
        SolverWorld { host, solver: self }
    }
}

impl<S: BorrowMut<Solver>> SolverWorld<ShapeList, S> {
    /// Steps the solver, and then the shapes. What [`Solver::step`] would refuse, a ragdoll's `drive` reports.
    pub fn step(&mut self) {
        let _ = self.solver.borrow_mut().step(&mut self.host);
        self.host.step();
    }
}

#[cfg(feature = "rapier")]
impl<S: BorrowMut<Solver>> SolverWorld<rapier3d::prelude::PhysicsWorld, S> {
    /// Steps the solver, and then rapier. What [`Solver::step`] would refuse, a ragdoll's `drive` reports.
    pub fn step(&mut self) {
        let _ = self.solver.borrow_mut().step(&mut self.host);
        self.host.step();
    }
}

impl<H, S> Deref for SolverWorld<H, S> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.host
    }
}

impl<H, S> DerefMut for SolverWorld<H, S> {
    fn deref_mut(&mut self) -> &mut H {
        &mut self.host
    }
}

impl<H: Host, S> Host for SolverWorld<H, S> {
    fn gravity(&self) -> Vec3 {
        self.host.gravity()
    }

    fn time_step(&self) -> f32 {
        self.host.time_step()
    }

    fn shapes(&self, min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(Piece<'_>)) {
        self.host.shapes(min, max, filter, report);
    }

    /// A link has no collider in the host, though a contact may give its number as one.
    fn collider(&self, id: ColliderId) -> Option<ColliderState> {
        if TreeId::of(BodyId(id.0)).is_some() { None } else { self.host.collider(id) }
    }

    fn body(&self, id: BodyId) -> Option<ColliderState> {
        if TreeId::of(id).is_some() { None } else { self.host.body(id) }
    }

    fn movers(&self, min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(ColliderId, Vec3, Vec3)) {
        self.host.movers(min, max, filter, report);
    }

    fn contacts(&self, capsule: Capsule, margin: f32, filter: Filter, report: &mut dyn FnMut(Contact)) {
        self.host.contacts(capsule, margin, filter, report);
    }

    fn cast_ray(&self, origin: Vec3, direction: Vec3, range: f32, filter: Filter) -> Option<CastHit> {
        self.host.cast_ray(origin, direction, range, filter)
    }

    fn cast_capsule(&self, capsule: Capsule, direction: Vec3, range: f32, filter: Filter) -> Option<CastHit> {
        self.host.cast_capsule(capsule, direction, range, filter)
    }

    fn apply_impulse(&mut self, id: ColliderId, point: Vec3, impulse: Vec3) {
        self.host.apply_impulse(id, point, impulse);
    }

    fn push(&mut self, id: BodyId, push: Push) {
        self.host.push(id, push);
    }

    fn supports(&self, id: BodyId, report: &mut dyn FnMut(Support)) {
        self.host.supports(id, report);
    }
}
