//! A borrowed host is a host.

use super::{BodyId, Capsule, CastHit, ColliderId, ColliderState, Contact, Filter, Host, Piece, Push, Support};
use crate::glam::Vec3;

impl<H: Host + ?Sized> Host for &mut H {
    fn gravity(&self) -> Vec3 {
        (**self).gravity()
    }

    fn time_step(&self) -> f32 {
        (**self).time_step()
    }

    fn shapes(&self, min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(Piece<'_>)) {
        (**self).shapes(min, max, filter, report);
    }

    fn collider(&self, id: ColliderId) -> Option<ColliderState> {
        (**self).collider(id)
    }

    fn body(&self, id: BodyId) -> Option<ColliderState> {
        (**self).body(id)
    }

    fn movers(&self, min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(ColliderId, Vec3, Vec3)) {
        (**self).movers(min, max, filter, report);
    }

    fn contacts(&self, capsule: Capsule, margin: f32, filter: Filter, report: &mut dyn FnMut(Contact)) {
        (**self).contacts(capsule, margin, filter, report);
    }

    fn cast_ray(&self, origin: Vec3, direction: Vec3, range: f32, filter: Filter) -> Option<CastHit> {
        (**self).cast_ray(origin, direction, range, filter)
    }

    fn cast_capsule(&self, capsule: Capsule, direction: Vec3, range: f32, filter: Filter) -> Option<CastHit> {
        (**self).cast_capsule(capsule, direction, range, filter)
    }

    fn apply_impulse(&mut self, id: ColliderId, point: Vec3, impulse: Vec3) {
        (**self).apply_impulse(id, point, impulse);
    }

    fn push(&mut self, id: BodyId, push: Push) {
        (**self).push(id, push);
    }

    fn supports(&self, id: BodyId, report: &mut dyn FnMut(Support)) {
        (**self).supports(id, report);
    }
}
