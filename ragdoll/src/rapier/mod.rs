//! The back end that makes each body a rigid body of a rapier world.

mod bodies;
mod collision;
mod company;
mod grip;
mod item;
mod joint;
mod level;
mod marker;
mod ride;
mod sense;
mod snapshot;

pub(crate) use bodies::Bodies;
pub(crate) use collision::Shapes;
use rapier3d::prelude::{Aabb, PhysicsWorld};
use sinew_physanim::{Body, Placement, Status};
pub use snapshot::clone_world;

use crate::def::{Capsule, RagdollDef};
use crate::error::Error;
use crate::glam::Vec3;
use crate::item::{Item, ItemId};
use crate::world::{Activity, BodyContact, BodySet, BodyStep, Grip, NearbyBody, Search, Stored, World};

impl BodySet {
    pub(crate) fn rapier(&self) -> Option<&Bodies> {
        if let Stored::Rapier(bodies) = &self.0 { Some(bodies) } else { None }
    }

    fn rapier_mut(&mut self) -> Option<&mut Bodies> {
        if let Stored::Rapier(bodies) = &mut self.0 { Some(bodies) } else { None }
    }
}

impl World for PhysicsWorld {
    fn insert_bodies(&mut self, def: &RagdollDef, placements: &[Placement]) -> Result<BodySet, Error> {
        Ok(BodySet(Stored::Rapier(Box::new(Bodies::insert(self, &def.0, placements)))))
    }

    fn remove_bodies(&mut self, mut set: BodySet) {
        set.rapier_mut().into_iter().for_each(|bodies| bodies.remove(self));
    }

    fn bodies_exist(&self, set: &BodySet) -> bool {
        set.rapier().is_some_and(|bodies| bodies.exist(self))
    }

    fn set_activity(&mut self, set: &mut BodySet, def: &RagdollDef, activity: Activity) {
        set.rapier_mut().into_iter().for_each(|bodies| bodies.set_activity(self, &def.0, activity));
    }

    fn write_bodies(&mut self, set: &mut BodySet, def: &RagdollDef, states: &[Body]) {
        set.rapier_mut().into_iter().for_each(|bodies| bodies.write(self, &def.0, states));
    }

    fn read_bodies(&self, set: &mut BodySet, states: &mut [Body]) -> Status {
        set.rapier_mut().map_or(Status::LostBody, |bodies| bodies.read(self, states))
    }

    fn drive_bodies(&mut self, set: &mut BodySet, step: BodyStep<'_>) -> Status {
        set.rapier_mut().map_or(Status::LostBody, |bodies| bodies.drive(self, step))
    }

    fn add_body_force(&mut self, set: &BodySet, body: usize, point: Vec3, force: Vec3) {
        if let Some(body) = set.rapier().and_then(|bodies| self.bodies.get_mut(*bodies.handles().get(body)?)) {
            body.add_force_at_point(force, point, true);
        }
    }

    fn add_body_velocity(&mut self, set: &BodySet, body: usize, linear: Vec3, angular: Vec3) {
        if let Some(body) = set.rapier().and_then(|bodies| self.bodies.get_mut(*bodies.handles().get(body)?)) {
            body.set_linvel(body.linvel() + linear, true);
            body.set_angvel(body.angvel() + angular, true);
        }
    }

    fn bodies_asleep(&self, set: &BodySet) -> bool {
        set.rapier().is_some_and(|bodies| bodies.are_asleep(self))
    }

    fn body_contacts(&self, set: &BodySet, report: &mut dyn FnMut(BodyContact)) {
        set.rapier().into_iter().for_each(|bodies| bodies.contacts(self, report));
    }

    fn nearby_bodies(&self, set: &BodySet, search: &Search, report: &mut dyn FnMut(NearbyBody)) {
        let Search { min, max, groups, .. } = *search;
        set.rapier().into_iter().for_each(|bodies| bodies.nearby(self, min, max, groups, report));
    }

    fn mark_dormant(&mut self, set: &mut BodySet, trunk: Option<Capsule>) {
        set.rapier_mut().into_iter().for_each(|bodies| bodies.mark(self, trunk));
    }

    fn finds_dormant(&self, set: &BodySet, min: Vec3, max: Vec3) -> bool {
        set.rapier().is_some_and(|bodies| bodies.finds_marker(self, Aabb::new(min, max)))
    }

    fn attach_item(
        &mut self,
        set: &mut BodySet,
        def: &RagdollDef,
        body: usize,
        origin: Placement,
        item: &Item,
    ) -> Result<ItemId, Error> {
        set.rapier_mut().ok_or(Error::LostBody)?.attach(self, &def.0, body, origin, item)
    }

    fn detach_item(&mut self, set: &mut BodySet, def: &RagdollDef, item: ItemId) {
        set.rapier_mut().into_iter().for_each(|bodies| bodies.detach(self, &def.0, item));
    }

    fn add_grip(&mut self, set: &mut BodySet, def: &RagdollDef, hand: usize, target: Grip<'_>) -> Result<(), Error> {
        set.rapier_mut().ok_or(Error::LostBody)?.grip(self, &def.0, hand, target)
    }

    fn remove_grip(&mut self, set: &mut BodySet, hand: Option<usize>) {
        set.rapier_mut().into_iter().for_each(|bodies| match hand {
            Some(hand) => bodies.release(self, hand),
            None => bodies.break_grips(self),
        });
    }

    fn has_grip(&self, set: &BodySet, hand: Option<usize>) -> bool {
        set.rapier().is_some_and(|bodies| match hand {
            Some(hand) => bodies.is_gripping(self, hand),
            None => bodies.any_grip(self).is_some(),
        })
    }
}
