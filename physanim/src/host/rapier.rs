//! rapier as the host world.
//!
//! Its queries see a collider once the world has stepped with it, or at once in a world that has never stepped.

use rapier3d::prelude::{
    Aabb, Collider, ColliderHandle, Group, InteractionTestMode, JointAxesMask, PhysicsWorld, QueryFilter,
    QueryPipeline, Ray, RigidBody, RigidBodyHandle, RigidBodyType,
};

use super::{
    BodyId, CHARACTER_GROUPS, Capsule, CastHit, ColliderId, ColliderState, Contact, Filter, Host, Piece, Push, Support,
    cast, parry,
};
use crate::Placement;
use crate::glam::{Mat3, Vec3};
use crate::vector::turn;

/// Surfaces that are further apart than this do not support each other, m.
const SUPPORT_GAP: f32 = 0.05;

impl From<RigidBodyHandle> for BodyId {
    fn from(handle: RigidBodyHandle) -> Self {
        let (index, generation) = handle.into_raw_parts();
        Self(u64::from(generation) << 32 | u64::from(index))
    }
}

impl From<BodyId> for RigidBodyHandle {
    fn from(id: BodyId) -> Self {
        Self::from_raw_parts(id.0 as u32, (id.0 >> 32) as u32)
    }
}

impl PartialEq<RigidBodyHandle> for BodyId {
    fn eq(&self, handle: &RigidBodyHandle) -> bool {
        *self == Self::from(*handle)
    }
}

impl From<ColliderHandle> for ColliderId {
    fn from(handle: ColliderHandle) -> Self {
        let (index, generation) = handle.into_raw_parts();
        Self(u64::from(generation) << 32 | u64::from(index))
    }
}

impl From<ColliderId> for ColliderHandle {
    fn from(id: ColliderId) -> Self {
        Self::from_raw_parts(id.0 as u32, (id.0 >> 32) as u32)
    }
}

impl Host for PhysicsWorld {
    fn gravity(&self) -> Vec3 {
        self.gravity
    }

    fn time_step(&self) -> f32 {
        self.integration_parameters.dt
    }

    fn shapes(&self, min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(Piece<'_>)) {
        let bounds = Aabb::new(min, max);
        each_near(self, bounds, filter, |handle, collider| {
            parry::pieces(handle.into(), collider.shape(), collider.position(), &bounds, report);
        });
    }

    /// A kinematic body that has been given its next position moves as it will in the coming step.
    fn collider(&self, id: ColliderId) -> Option<ColliderState> {
        let collider = self.colliders.get(id.into()).filter(|collider| collider.is_enabled())?;
        let state = match collider.parent().and_then(|parent| Some((parent, self.bodies.get(parent)?))) {
            None => ColliderState::fixed((*collider.position()).into()),
            Some((handle, body)) => {
                state_of(handle, body, (*body.position() * *collider.position_wrt_parent()?).into(), self.time_step())
            }
        };
        let kicked = collider.collision_groups().test_mode == InteractionTestMode::Or;
        Some(ColliderState { friction: collider.friction(), kicked, ..state })
    }

    fn body(&self, id: BodyId) -> Option<ColliderState> {
        let body = self.bodies.get(id.into())?;
        Some(state_of(id.into(), body, (*body.position()).into(), self.time_step()))
    }

    fn movers(&self, min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(ColliderId, Vec3, Vec3)) {
        if self.bodies.is_empty() {
            return;
        }
        each_near(self, Aabb::new(min, max), filter, |handle, collider| {
            if collider.parent().and_then(|parent| self.bodies.get(parent)).is_some_and(|body| !body.is_fixed()) {
                let bounds = collider.compute_aabb();
                report(handle.into(), bounds.mins, bounds.maxs);
            }
        });
    }

    fn cast_ray(&self, origin: Vec3, direction: Vec3, range: f32, filter: Filter) -> Option<CastHit> {
        if !cast::is_cast(Capsule::new(origin, origin, 0.0), direction, range) {
            return None;
        }
        let ray = Ray::new(origin, direction);
        let (handle, hit) = with_queries(self, filter, |queries| {
            if !queries.bvh.is_empty() {
                return queries.cast_ray_and_get_normal(&ray, range, true);
            }
            let hits = unindexed(queries).filter_map(|(handle, collider)| {
                Some((handle, collider.shape().cast_ray_and_get_normal(collider.position(), &ray, range, true)?))
            });
            hits.min_by(|x, y| x.1.time_of_impact.total_cmp(&y.1.time_of_impact))
        })?;
        Some(parry::ray_hit(&ray, hit, handle.into()))
    }

    fn push(&mut self, id: BodyId, push: Push) {
        let (dt, substeps) = (self.time_step(), self.integration_parameters.num_solver_iterations);
        let Some(body) = self.bodies.get_mut(id.into()).filter(|body| body.is_dynamic()) else { return };
        body.apply_impulse(push.impulse, true);
        body.apply_torque_impulse(push.angular_impulse, true);
        // A force would outlast the step. This leaves the prop where one would have taken it.
        if push.lift != Vec3::ZERO && body.mass() > 0.0 {
            let head_start = 0.5 - 0.5 / (substeps + body.additional_solver_iterations()).max(1) as f32;
            body.set_translation(body.translation() - push.lift * (head_start * dt / body.mass()), false);
        }
    }

    fn supports(&self, id: BodyId, report: &mut dyn FnMut(Support)) {
        let Some(body) = self.bodies.get(id.into()) else { return };
        body.colliders().iter().for_each(|collider| contact_supports(self, *collider, report));
        for (first, second, _, joint) in self.impulse_joints.attached_joints(id.into()) {
            let (anchor, other) =
                if id == first { (joint.data.local_anchor1(), second) } else { (joint.data.local_anchor2(), first) };
            if joint.data.is_enabled() && joint.data.locked_axes.contains(JointAxesMask::LIN_AXES) {
                let point = body.position().transform_point(anchor);
                let velocity = self.body(other.into()).map_or(Vec3::ZERO, |other| other.velocity_at(point));
                report(Support::joint(point).against(velocity, false));
            }
        }
    }
}

fn state_of(handle: RigidBodyHandle, body: &RigidBody, placement: Placement, dt: f32) -> ColliderState {
    let (linear, angular) = velocity(body, dt);
    // An open mesh has no volume, and parry may put its centre of mass a thousand kilometres off.
    let center = if angular == Vec3::ZERO && !body.is_dynamic() { placement.position } else { body.center_of_mass() };
    let mut state = ColliderState::fixed(placement).with_velocity(center, linear, angular);
    state.body = Some(handle.into());
    if body.is_dynamic() {
        let inverse = body.mass_properties().effective_world_inv_inertia;
        state.inverse_inertia = Mat3::from_cols(inverse * Vec3::X, inverse * Vec3::Y, inverse * Vec3::Z);
        state.mass = Some(body.mass());
    }
    state
}

/// Reports the points where a prop's collider touches others.
fn contact_supports(world: &PhysicsWorld, handle: ColliderHandle, report: &mut dyn FnMut(Support)) {
    for pair in world.narrow_phase.contact_pairs_with(handle).filter(|pair| pair.has_any_active_contact()) {
        let (Some(first), Some(second)) = (world.colliders.get(pair.collider1), world.colliders.get(pair.collider2))
        else {
            continue;
        };
        let (other, sign) = if pair.collider1 == handle { (pair.collider2, -1.0) } else { (pair.collider1, 1.0) };
        let Some(other) = world.collider(other.into()) else { continue };
        for manifold in pair.solver_manifolds() {
            let on_first = manifold.subshape_pos1().map_or(*first.position(), |part| *first.position() * *part);
            let on_second = manifold.subshape_pos2().map_or(*second.position(), |part| *second.position() * *part);
            for contact in &manifold.points {
                let point = on_first.transform_point(contact.local_p1);
                let gap = (on_second.transform_point(contact.local_p2) - point).dot(manifold.data.normal);
                if gap < SUPPORT_GAP {
                    let friction = 0.5 * (first.friction() + second.friction());
                    let support = Support::contact(point, manifold.data.normal * sign, gap, friction);
                    report(support.against(other.velocity_at(point), other.mass.is_none()));
                }
            }
        }
    }
}

/// The linear velocity of a body's centre of mass and its angular velocity, in a coming step of `dt` seconds.
fn velocity(body: &RigidBody, dt: f32) -> (Vec3, Vec3) {
    let (now, next) = (Placement::from(*body.position()), Placement::from(*body.next_position()));
    match body.body_type() {
        RigidBodyType::Fixed => (Vec3::ZERO, Vec3::ZERO),
        RigidBodyType::KinematicPositionBased if now != next && dt > 0.0 => {
            let center = body.local_center_of_mass();
            ((next * center - now * center) / dt, turn(now.rotation, next.rotation) / dt)
        }
        _ => (body.linvel(), body.angvel()),
    }
}

fn with_queries<T>(world: &PhysicsWorld, filter: Filter, query: impl FnOnce(&QueryPipeline) -> T) -> T {
    let is_scenery = |_: ColliderHandle, collider: &Collider| {
        let groups = collider.collision_groups();
        let body = collider.parent().and_then(|parent| world.bodies.get(parent));
        groups.memberships.bits() & filter.groups & !CHARACTER_GROUPS != 0
            && groups.filter != Group::NONE
            && body.is_none_or(|body| !body.is_dynamic() || body.mass() >= filter.least_mass)
    };
    query(&world.query_pipeline_with_filter(QueryFilter::new().exclude_sensors().predicate(&is_scenery)))
}

fn each_near(world: &PhysicsWorld, bounds: Aabb, filter: Filter, mut visit: impl FnMut(ColliderHandle, &Collider)) {
    if (bounds.mins + bounds.maxs).is_finite() {
        with_queries(world, filter, |queries| {
            queries.intersect_aabb_conservative(bounds).for_each(|(handle, collider)| visit(handle, collider));
            unindexed(queries).for_each(|(handle, collider)| visit(handle, collider));
        });
    }
}

/// [`Host::contacts`] for the colliders that pass a pipeline's own filter.
pub fn contacts(queries: &QueryPipeline, capsule: Capsule, margin: f32, report: &mut dyn FnMut(Contact)) {
    let reach = capsule.radius + margin;
    if !(capsule.a + capsule.b + reach).is_finite() {
        return;
    }
    let bounds = Aabb::new(capsule.a.min(capsule.b) - reach, capsule.a.max(capsule.b) + reach);
    for (handle, collider) in queries.intersect_aabb_conservative(bounds).chain(unindexed(queries)) {
        parry::pieces(handle.into(), collider.shape(), collider.position(), &bounds, &mut |piece| {
            piece.contact(capsule, margin).into_iter().for_each(&mut *report);
        });
    }
}

/// The colliders of a world that has never stepped, and so has no tree to search.
fn unindexed<'a>(queries: &'a QueryPipeline) -> impl Iterator<Item = (ColliderHandle, &'a Collider)> {
    let all = queries.bvh.is_empty().then(|| queries.colliders.iter_enabled()).into_iter().flatten();
    all.filter(|(handle, collider)| queries.filter.test(queries.bodies, *handle, collider))
}
