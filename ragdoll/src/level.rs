//! Any host world as level geometry for weapon sweeps.

use std::fmt;

use sinew_physanim::host::{Capsule, Filter, Host};
use sinew_traces::{Level, Nearest};

use crate::glam::Vec3;

/// A [`Host`] as the [`Level`] that `sinew-traces` sweeps a blade against. The id of a hit on it is the number in a
/// [`ColliderId`](crate::host::ColliderId).
#[derive(Clone, Copy)]
pub struct HostLevel<'a> {
    host: &'a dyn Host,
    filter: Filter,
    velocity: Vec3,
}

impl<'a> HostLevel<'a> {
    /// The colliders of `host` that pass `filter`, where they are now.
    pub fn new(host: &'a dyn Host, filter: Filter) -> Self {
        Self { host, filter, velocity: Vec3::ZERO }
    }

    /// Has all of it move at `velocity` during the step, in m/s: that of the ground under the one who strikes.
    #[must_use]
    pub fn with_velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }
}

impl Level for HostLevel<'_> {
    fn nearest(&self, a: Vec3, b: Vec3, radius: f32, within: f32) -> Option<Nearest> {
        let mut nearest: Option<Nearest> = None;
        self.host.contacts(Capsule::new(a, b, radius), within, self.filter, &mut |contact| {
            let found = Nearest::new(-contact.depth, contact.point, contact.normal, contact.collider.0);
            if nearest.is_none_or(|best| (found.gap, found.id) < (best.gap, best.id)) {
                nearest = Some(found);
            }
        });
        nearest
    }

    fn velocity(&self) -> Vec3 {
        self.velocity
    }
}

impl fmt::Debug for HostLevel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HostLevel").field("filter", &self.filter).finish_non_exhaustive()
    }
}
