//! What counts as scenery, on either engine.

use super::NotScenery;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use sinew_physanim::host::{CHARACTER_GROUPS, ColliderState, Filter};
use sinew_rig::glam;

/// The shins and feet of a standing character kick a loose prop of less than this many kilograms.
pub(super) const HEAVIEST_KICKED: f32 = 20.0;
/// Surfaces that are further apart than this do not support each other, in metres.
pub(super) const SUPPORT_GAP: f32 = 0.05;

/// A centre of mass that is further than this many metres from its collider is that of a mesh that is not closed.
const FURTHEST_CENTER: f32 = 1e3;

/// `state` with its body's `center` of mass moving at `linear` m/s, and turning at `angular` rad/s.
pub(super) fn with_velocity(
    state: ColliderState,
    center: glam::Vec3,
    linear: glam::Vec3,
    angular: glam::Vec3,
) -> ColliderState {
    let origin: glam::Vec3 = state.placement.position;
    if center.distance(origin) < FURTHEST_CENTER {
        return state.with_velocity(center, linear, angular);
    }
    let spin: glam::Vec3 = angular.cross(origin - center);
    state.with_velocity(origin, if spin.is_finite() { linear + spin } else { linear }, angular)
}

#[derive(SystemParam)]
pub(super) struct Scenery<'w, 's> {
    hidden: Query<'w, 's, (), With<NotScenery>>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl Scenery<'_, '_> {
    /// Whether a query finds a collider that is in `groups` and asks for `mask`. `mass` is that of a loose one.
    pub fn passes(&self, collider: Entity, groups: u32, mask: u32, mass: Option<f32>, filter: Filter) -> bool {
        let mut upward = std::iter::once(collider).chain(self.parents.iter_ancestors(collider));
        groups & filter.groups & !CHARACTER_GROUPS != 0
            && mask != 0
            && mass.is_none_or(|mass| mass >= filter.least_mass)
            && !upward.any(|entity| self.hidden.contains(entity))
    }
}
