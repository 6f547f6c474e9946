//! Casts for any host, from its contacts alone, by conservative advancement (Mirtich 1996).
//!
//! Each contact is of a convex piece, which lies wholly behind the contact's plane. So the capsule can move until it
//! reaches the first of those planes, and then looks again.

use super::{Capsule, CastHit, Contact, Filter, Host};
use crate::glam::Vec3;

/// A gap under this is a touch, m.
const TOUCH: f32 = 1e-4;
/// A surface that is approached at a smaller sine than this is slid along.
const GRAZING: f32 = 1e-4;
/// The first look ahead, m. It doubles with each step, so that short casts stay local and long ones take few steps.
const FIRST_LOOK: f32 = 0.25;
/// A cast that has not arrived after this many steps stops where it is, short of the surface.
const MAX_STEPS: usize = 64;

pub(super) fn ray(
    host: &(impl Host + ?Sized),
    origin: Vec3,
    direction: Vec3,
    range: f32,
    filter: Filter,
) -> Option<CastHit> {
    let point = Capsule::new(origin, origin, 0.0);
    if !is_cast(point, direction, range) {
        return None;
    }
    let mut inside: Option<CastHit> = None;
    host.contacts(point, 0.0, filter, &mut |contact| {
        if contact.depth > 0.0 {
            inside = Some(CastHit::new(0.0, origin, -direction, contact.collider));
        }
    });
    inside.or_else(|| capsule(host, point, direction, range, filter))
}

pub(super) fn capsule(
    host: &(impl Host + ?Sized),
    capsule: Capsule,
    direction: Vec3,
    range: f32,
    filter: Filter,
) -> Option<CastHit> {
    if !is_cast(capsule, direction, range) {
        return None;
    }
    // Far from the origin, `f32` cannot place the capsule more finely than this.
    let touch = TOUCH.max(capsule.a.abs().max_element() * f32::EPSILON);
    let (mut travelled, mut look) = (0.0, FIRST_LOOK);
    for step in 1..=MAX_STEPS {
        let ahead = look.min(range - travelled);
        let mut first: Option<(f32, Contact)> = None;
        host.contacts(capsule.translated(direction * travelled), ahead + touch, filter, &mut |contact| {
            let closing = -contact.normal.dot(direction);
            let free = (-contact.depth).max(0.0) / closing;
            if closing > GRAZING && first.is_none_or(|(least, _)| free < least) {
                first = Some((free, contact));
            }
        });
        match first.filter(|(free, _)| *free <= ahead) {
            Some((free, contact)) if -contact.depth <= touch || step == MAX_STEPS => {
                let distance = if -contact.depth <= touch { travelled + free } else { travelled };
                return Some(CastHit::new(distance, contact.point, contact.normal, contact.collider));
            }
            // Stopping just short keeps a ray on its own side of a triangle.
            Some((free, contact)) => travelled += free * (1.0 + 0.5 * touch / contact.depth),
            None if ahead < look => return None,
            None => (travelled, look) = (travelled + ahead, 2.0 * look),
        }
    }
    None
}

pub(super) fn is_cast(capsule: Capsule, direction: Vec3, range: f32) -> bool {
    (capsule.a + capsule.b + capsule.radius + direction).is_finite() && range >= 0.0
}
