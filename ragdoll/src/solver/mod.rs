//! The back end that makes a ragdoll one tree of Sinew's own solver, beside any host.

mod bodies;
mod item;
mod sense;

use std::borrow::BorrowMut;

pub(crate) use bodies::Bodies;
use sinew_physanim::host::Host;
use sinew_physanim::solver::{Solver, SolverWorld, Tree, TreeId};
use sinew_physanim::{Body, Placement, Status};

use crate::def::{Capsule, RagdollDef};
use crate::error::Error;
use crate::glam::Vec3;
use crate::item::{Item, ItemId};
use crate::world::{Activity, BodyContact, BodySet, BodyStep, Grip, NearbyBody, Search, Stored, World};

impl BodySet {
    pub(crate) fn solver(&self) -> Option<&Bodies> {
        if let Stored::Solver(bodies) = &self.0 { Some(bodies) } else { None }
    }

    /// Its tree, if this solver has it and it is not parked.
    fn tree<'a>(&self, solver: &'a Solver) -> Option<&'a Tree> {
        self.solver().and_then(|bodies| solver.get(bodies.tree).filter(|tree| tree.len() == bodies.len()))
    }

    fn tree_id(&self, solver: &Solver) -> Option<TreeId> {
        self.tree(solver).and(self.solver()).map(|bodies| bodies.tree)
    }

    /// The same, for one that may be parked.
    fn any_id(&self, solver: &Solver) -> Option<TreeId> {
        self.solver().map(|bodies| bodies.tree).filter(|id| solver.contains(*id))
    }

    fn unparked_id(&self, solver: &mut Solver, def: &RagdollDef) -> Option<TreeId> {
        self.solver()?.unpark(solver, &def.0);
        self.tree_id(solver)
    }

    fn parts<'a>(&'a mut self, solver: &'a mut Solver) -> Option<(&'a mut Bodies, &'a mut Tree)> {
        let Stored::Solver(bodies) = &mut self.0 else { return None };
        let tree = solver.get_mut(bodies.tree).filter(|tree| tree.len() == bodies.len())?;
        Some((bodies, tree))
    }
}

impl<H: Host, S: BorrowMut<Solver>> World for SolverWorld<H, S> {
    fn insert_bodies(&mut self, def: &RagdollDef, placements: &[Placement]) -> Result<BodySet, Error> {
        Ok(BodySet(Stored::Solver(Bodies::insert(self.solver.borrow_mut(), &def.0, placements)?)))
    }

    fn remove_bodies(&mut self, set: BodySet) {
        let solver = self.solver.borrow_mut();
        set.any_id(solver).and_then(|id| solver.remove(id));
    }

    fn bodies_exist(&self, set: &BodySet) -> bool {
        set.any_id(self.solver.borrow()).is_some()
    }

    fn set_activity(&mut self, set: &mut BodySet, def: &RagdollDef, activity: Activity) {
        let (solver, enabled) = (self.solver.borrow_mut(), activity == Activity::Simulated);
        let id: Option<TreeId> = if enabled { set.unparked_id(solver, def) } else { set.tree_id(solver) };
        match (id, &mut set.0) {
            (Some(id), Stored::Solver(bodies)) if activity == Activity::Dormant => {
                bodies.material = None;
                solver.park(id);
            }
            (Some(id), _) if solver[id].is_enabled() != enabled => {
                solver.rouse_around(id);
                solver[id].set_enabled(enabled);
            }
            _ => {}
        }
    }

    fn write_bodies(&mut self, set: &mut BodySet, _: &RagdollDef, bodies: &[Body]) {
        let solver = self.solver.borrow_mut();
        if let Some(id) = set.tree_id(solver) {
            solver.rouse_around(id);
            let _ = solver[id].set_bodies(bodies);
        }
    }

    fn read_bodies(&self, set: &mut BodySet, bodies: &mut [Body]) -> Status {
        match set.tree(self.solver.borrow()) {
            Some(tree) if !tree.is_lost() => tree.read(bodies),
            None if self.bodies_exist(set) => {}
            _ => return Status::LostBody,
        }
        Status::Ok
    }

    fn drive_bodies(&mut self, set: &mut BodySet, step: BodyStep<'_>) -> Status {
        let dt = self.host.time_step();
        if !self.host.gravity().is_finite() {
            return Status::BadNumber;
        }
        set.parts(self.solver.borrow_mut()).map_or(Status::LostBody, |(bodies, tree)| bodies.drive(tree, step, dt))
    }

    fn add_body_force(&mut self, set: &BodySet, body: usize, point: Vec3, force: Vec3) {
        let (solver, dt) = (self.solver.borrow_mut(), self.host.time_step());
        if let Some(id) = set.tree_id(solver) {
            let _ = solver[id].apply_impulse(body, point, force * dt);
        }
    }

    fn add_body_velocity(&mut self, set: &BodySet, body: usize, linear: Vec3, angular: Vec3) {
        let solver = self.solver.borrow_mut();
        if let Some(id) = set.tree_id(solver) {
            let _ = solver[id].add_velocity(body, linear, angular);
        }
    }

    fn bodies_asleep(&self, set: &BodySet) -> bool {
        set.tree(self.solver.borrow()).is_some_and(Tree::is_asleep)
    }

    fn body_contacts(&self, set: &BodySet, report: &mut dyn FnMut(BodyContact)) {
        let solver = self.solver.borrow();
        set.tree(solver).into_iter().for_each(|tree| sense::contacts(&self.host, solver, tree, report));
    }

    fn nearby_bodies(&self, set: &BodySet, search: &Search, report: &mut dyn FnMut(NearbyBody)) {
        sense::movers(&self.host, search, report);
        sense::characters(self.solver.borrow(), set.solver().map(|bodies| bodies.tree), search, report);
    }

    fn mark_dormant(&mut self, set: &mut BodySet, trunk: Option<Capsule>) {
        let solver = self.solver.borrow_mut();
        set.any_id(solver).into_iter().for_each(|id| solver.set_marker(id, trunk));
    }

    fn finds_dormant(&self, set: &BodySet, min: Vec3, max: Vec3) -> bool {
        self.solver.borrow().markers_near(min, max).any(|id| set.solver().is_none_or(|own| own.tree != id))
    }

    fn attach_item(
        &mut self,
        set: &mut BodySet,
        def: &RagdollDef,
        body: usize,
        origin: Placement,
        item: &Item,
    ) -> Result<ItemId, Error> {
        set.unparked_id(self.solver.borrow_mut(), def);
        let (bodies, tree) = set.parts(self.solver.borrow_mut()).ok_or(Error::LostBody)?;
        bodies.attach(tree, &def.0, body, origin, item)
    }

    fn detach_item(&mut self, set: &mut BodySet, def: &RagdollDef, item: ItemId) {
        set.unparked_id(self.solver.borrow_mut(), def);
        set.parts(self.solver.borrow_mut()).into_iter().for_each(|(bodies, tree)| bodies.detach(tree, &def.0, item));
    }

    fn add_grip(&mut self, set: &mut BodySet, def: &RagdollDef, hand: usize, target: Grip<'_>) -> Result<(), Error> {
        let solver = self.solver.borrow_mut();
        let own = set.unparked_id(solver, def).ok_or(Error::LostBody)?;
        let (held, point) = match target {
            Grip::Object { id, point } => {
                let placement = match solver.link_of(id) {
                    Some((tree, link)) => solver[tree].body(link).map(|body| body.placement),
                    None => self.host.body(id).filter(|_| TreeId::of(id).is_none()).map(|state| state.placement),
                };
                (id, placement.ok_or(Error::LostBody)?.inverse_transform_point(point))
            }
            Grip::Character { set, def, body } => {
                (set.unparked_id(solver, def).ok_or(Error::LostBody)?.body(body), def.0.bodies[body].shape.center())
            }
        };
        Error::unless(point.length() < 1e6, "world_point", "must be finite and within 1000 km of the object")?;
        let status = solver.grip(own.body(hand), def.0.bodies[hand].shape.center(), held, point);
        Error::unless(status == Status::Ok, "object", "is one of its own bodies")
    }

    fn remove_grip(&mut self, set: &mut BodySet, hand: Option<usize>) {
        let solver = self.solver.borrow_mut();
        if let Some(id) = set.tree_id(solver) {
            match hand {
                Some(hand) => solver.release(id.body(hand)),
                None => solver.release_all(id),
            };
        }
    }

    fn has_grip(&self, set: &BodySet, hand: Option<usize>) -> bool {
        let solver = self.solver.borrow();
        set.tree_id(solver).is_some_and(|id| match hand {
            Some(hand) => solver
                .held_by(id.body(hand))
                .is_some_and(|held| solver.link_of(held).is_some() || self.body(held).is_some()),
            None => solver.is_tied(id),
        })
    }
}
