//! The world of bevy_rapier as the host.

use super::Physics;
use super::lead::{self, Lead};
use super::pieces::{define_pieces, is_ray, ray_hit};
use super::scenery::{HEAVIEST_KICKED, SUPPORT_GAP, Scenery, with_velocity};
use crate::plugin::TickSchedule;
use crate::{ToBevy, ToSinew};
use bevy::ecs::query::QueryData;
use bevy::ecs::schedule::InternedSystemSet;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_rapier3d::parry;
use bevy_rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use bevy_rapier3d::prelude::{
    DefaultRapierContext, PhysicsSet, RapierConfiguration, RapierContextColliders, RapierContextJoints,
    RapierContextSimulation, RapierRigidBodySet, TimestepMode,
};
use bevy_rapier3d::rapier::prelude::{
    Collider, ColliderHandle, JointAxesMask, Pose, QueryFilter, QueryPipeline, Ray, RigidBody, RigidBodyHandle,
    RigidBodyType,
};
use sinew_physanim::host::{BodyId, CastHit, ColliderId, ColliderState, Filter, Host, Piece, Push, Support};
use sinew_rig::{Placement, glam};

define_pieces!();

/// A body is looked for as far from where rapier has it as a [`Lead`] would take it at this speed, in m/s.
const FASTEST: f32 = 60.0;
/// Such a body is looked for along this many metres of a ray.
const LONGEST_RAY: f32 = 1e6;

/// Characters in the default context of `bevy_rapier3d`. They stand still while its pipeline is not active.
///
/// Its plug-in may step once in a frame, as by default, or in a fixed schedule.
#[derive(Clone, Copy, Debug)]
pub struct Rapier;

impl Physics for Rapier {
    const BRIDGES_FRAMES: bool = true;

    type Param = RapierHost<'static, 'static>;

    fn host<'a>(param: &'a mut RapierHost<'_, '_>) -> &'a mut (dyn Host + Sync + 'a) {
        param
    }

    fn step_sets() -> [InternedSystemSet; 3] {
        [PhysicsSet::SyncBackend, PhysicsSet::StepSimulation, PhysicsSet::Writeback].map(|set| set.intern())
    }

    fn build(app: &mut App) {
        lead::plugin(app);
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Context {
    simulation: &'static RapierContextSimulation,
    colliders: &'static RapierContextColliders,
    joints: &'static RapierContextJoints,
    bodies: &'static mut RapierRigidBodySet,
    configuration: &'static RapierConfiguration,
}

impl ContextReadOnlyItem<'_, '_> {
    fn body_handle(&self, id: BodyId) -> Option<RigidBodyHandle> {
        self.bodies.entity2body().get(&Entity::try_from_bits(id.0)?).copied()
    }

    fn parent(&self, collider: &Collider) -> Option<&RigidBody> {
        self.bodies.bodies.get(collider.parent()?)
    }

    fn state(&self, handle: ColliderHandle, dt: f32) -> Option<ColliderState> {
        let collider: &Collider = self.colliders.colliders.get(handle)?;
        let state: ColliderState = match self.parent(collider).zip(collider.position_wrt_parent()) {
            Some((body, local)) => body_state(body, to_placement(&(*body.position() * *local)), dt),
            None => ColliderState::fixed(to_placement(collider.position())),
        };
        Some(state.with_friction(collider.friction()))
    }

    /// Reports the points where a prop's collider touches others.
    fn contact_supports(&self, handle: ColliderHandle, dt: f32, report: &mut dyn FnMut(Support)) {
        for pair in self.simulation.narrow_phase.contact_pairs_with(handle).filter(|pair| pair.has_any_active_contact())
        {
            let (other, sign) = if pair.collider1 == handle { (pair.collider2, -1.0) } else { (pair.collider1, 1.0) };
            let [first, second] = [pair.collider1, pair.collider2].map(|own| self.colliders.colliders.get(own));
            let (Some(first), Some(second), Some(other)) = (first, second, self.state(other, dt)) else { continue };
            for manifold in &pair.manifolds {
                let on_first = manifold.subshape_pos1().map_or(*first.position(), |part| *first.position() * *part);
                let on_second = manifold.subshape_pos2().map_or(*second.position(), |part| *second.position() * *part);
                let (normal, friction) =
                    (manifold.data.normal.to_sinew(), 0.5 * (first.friction() + second.friction()));
                for contact in &manifold.points {
                    let point: glam::Vec3 = on_first.transform_point(contact.local_p1).to_sinew();
                    let gap: f32 = (on_second.transform_point(contact.local_p2).to_sinew() - point).dot(normal);
                    if gap < SUPPORT_GAP {
                        let support: Support = Support::contact(point, normal * sign, gap, friction);
                        report(support.against(other.velocity_at(point), other.mass.is_none()));
                    }
                }
            }
        }
    }
}

/// In kg, if it is a loose prop.
fn loose_mass(body: &RigidBody) -> Option<f32> {
    Some(body.mass()).filter(|&mass| body.is_dynamic() && mass > 0.0)
}

/// The state of the part of a body that is at `placement`. A kinematic body that has been given its next position moves
/// as it will in the coming step, of `dt` seconds.
fn body_state(body: &RigidBody, placement: Placement, dt: f32) -> ColliderState {
    let (now, next) = (to_placement(body.position()), to_placement(body.next_position()));
    let still: ColliderState = ColliderState::fixed(placement);
    let mut state: ColliderState = match body.body_type() {
        RigidBodyType::Fixed => still,
        RigidBodyType::KinematicPositionBased if now != next && dt > 0.0 => {
            let turn: glam::Quat = next.rotation * now.rotation.conjugate();
            let angular: glam::Vec3 = (turn * turn.w.signum()).to_scaled_axis() / dt;
            still.with_velocity(now.position, (next.position - now.position) / dt, angular)
        }
        _ => with_velocity(still, body.center_of_mass().to_sinew(), body.linvel().to_sinew(), body.angvel().to_sinew()),
    };
    (state.body, state.mass) = (Some(BodyId(body.user_data as u64)), loose_mass(body));
    if let Some(mass) = state.mass {
        let inverse = body.mass_properties().effective_world_inv_inertia;
        let [x, y, z] = Vec3::AXES.map(|axis| (inverse * axis).to_sinew());
        (state.inverse_inertia, state.kicked) = (glam::Mat3::from_cols(x, y, z), mass < HEAVIEST_KICKED);
    }
    state
}

impl Lead {
    /// A state as the tick is to see it.
    fn state(&self, mut state: ColliderState) -> ColliderState {
        if self.seconds != 0.0 {
            let (velocity, after) = (state.velocity_at(state.center), state.placement_after(self.seconds));
            let center: glam::Vec3 = state.center + velocity * self.seconds;
            state.placement = after;
            state = state.with_velocity(center, velocity, state.angular_velocity);
        }
        if let Some(pace) = self.pace.filter(|_| state.mass.is_none()) {
            (state.linear_velocity, state.angular_velocity) =
                (state.linear_velocity * pace, state.angular_velocity * pace);
        }
        state
    }

    /// Whether the tick is to see a collider of this body elsewhere than rapier has it.
    fn moves(&self, body: Option<&RigidBody>) -> bool {
        self.seconds != 0.0 && body.is_some_and(|body| (body.linvel(), body.angvel()) != (Vec3::ZERO, Vec3::ZERO))
    }

    /// Where it is to see that collider.
    fn pose(&self, collider: &Collider, body: Option<&RigidBody>) -> Pose {
        let Some(body) = body.filter(|_| self.moves(body)) else { return *collider.position() };
        let seen: Placement = body_state(body, to_placement(collider.position()), 0.0).placement_after(self.seconds);
        Pose::from_parts(seen.position.to_bevy(), seen.rotation.to_bevy())
    }
}

fn collider_id(collider: &Collider) -> ColliderId {
    ColliderId(collider.user_data as u64)
}

/// The default context of bevy_rapier as a [`Host`], for systems of your own too. An id is the bits of an entity.
///
/// It finds a collider once rapier has stepped with it.
#[derive(SystemParam)]
#[expect(missing_debug_implementations, reason = "rapier's components have none")]
pub struct RapierHost<'w, 's> {
    contexts: Query<'w, 's, Context, With<DefaultRapierContext>>,
    scenery: Scenery<'w, 's>,
    mode: Option<Res<'w, TimestepMode>>,
    schedule: Option<Res<'w, TickSchedule>>,
    fixed_time: Res<'w, Time<Fixed>>,
    lead: Res<'w, Lead>,
}

impl<'s> RapierHost<'_, 's> {
    fn context(&self) -> Option<ContextReadOnlyItem<'_, 's>> {
        self.contexts.iter().next()
    }

    fn with_queries<T>(
        &self,
        filter: Filter,
        wanted: impl Fn(Option<&RigidBody>) -> bool,
        query: impl FnOnce(&ContextReadOnlyItem, &QueryPipeline) -> T,
    ) -> Option<T> {
        let context: ContextReadOnlyItem = self.context()?;
        let passes = |_: ColliderHandle, collider: &Collider| {
            let (groups, mass) = (collider.collision_groups(), context.parent(collider).and_then(loose_mass));
            let passes = |own| self.scenery.passes(own, groups.memberships.bits(), groups.filter.bits(), mass, filter);
            collider.is_enabled()
                && wanted(context.parent(collider))
                && Rapier::entity(collider_id(collider)).is_some_and(passes)
        };
        let queries: QueryPipeline = context.simulation.broad_phase.as_query_pipeline(
            context.simulation.narrow_phase.query_dispatcher(),
            &context.bodies.bodies,
            &context.colliders.colliders,
            QueryFilter::new().exclude_sensors().predicate(&passes),
        );
        Some(query(&context, &queries))
    }

    /// Visits each collider that may reach into `bounds`, with its body and where it is seen.
    fn each_near(&self, bounds: Aabb, filter: Filter, mut visit: impl FnMut(&Collider, Option<&RigidBody>, Pose)) {
        if (bounds.mins + bounds.maxs).is_finite() {
            let wider: Aabb = bounds.loosened(FASTEST * self.lead.seconds.abs());
            self.with_queries(
                filter,
                |_| true,
                |context, queries| {
                    for (_, own) in queries.intersect_aabb_conservative(wider) {
                        let (body, pose) = (context.parent(own), self.lead.pose(own, context.parent(own)));
                        if self.lead.seconds == 0.0 || own.shape().compute_aabb(&pose).intersects(&bounds) {
                            visit(own, body, pose);
                        }
                    }
                },
            );
        }
    }
}

impl Host for RapierHost<'_, '_> {
    fn gravity(&self) -> glam::Vec3 {
        self.context().map_or(glam::Vec3::ZERO, |context| context.configuration.gravity.to_sinew())
    }

    fn time_step(&self) -> f32 {
        let tick: f32 = self.fixed_time.timestep().as_secs_f32();
        let mode = self.mode.as_deref().filter(|_| self.schedule.as_ref().is_some_and(|own| own.is_the_engines));
        match mode.copied() {
            _ if !self.context().is_some_and(|context| context.configuration.physics_pipeline_active) => 0.0,
            Some(TimestepMode::Fixed { dt, .. }) => dt,
            Some(TimestepMode::Variable { max_dt, time_scale, .. }) => (tick * time_scale).min(max_dt),
            Some(TimestepMode::Interpolated { time_scale, .. }) => tick * time_scale,
            None => tick,
        }
    }

    fn shapes(&self, min: glam::Vec3, max: glam::Vec3, filter: Filter, report: &mut dyn FnMut(Piece<'_>)) {
        let bounds = Aabb::new(min.to_bevy(), max.to_bevy());
        self.each_near(bounds, filter, |own, _, pose| pieces(collider_id(own), own.shape(), &pose, &bounds, report));
    }

    fn collider(&self, id: ColliderId) -> Option<ColliderState> {
        let context: ContextReadOnlyItem = self.context()?;
        let handle: ColliderHandle = *context.colliders.entity2collider().get(&Rapier::entity(id)?)?;
        context.state(handle, self.time_step()).map(|state| self.lead.state(state))
    }

    fn body(&self, id: BodyId) -> Option<ColliderState> {
        let context: ContextReadOnlyItem = self.context()?;
        let body: &RigidBody = context.bodies.bodies.get(context.body_handle(id)?)?;
        Some(self.lead.state(body_state(body, to_placement(body.position()), self.time_step())))
    }

    fn movers(
        &self,
        min: glam::Vec3,
        max: glam::Vec3,
        filter: Filter,
        report: &mut dyn FnMut(ColliderId, glam::Vec3, glam::Vec3),
    ) {
        self.each_near(Aabb::new(min.to_bevy(), max.to_bevy()), filter, |own, body, pose| {
            if body.is_some_and(|body| !body.is_fixed()) {
                let bounds = own.shape().compute_aabb(&pose);
                report(collider_id(own), bounds.mins.to_sinew(), bounds.maxs.to_sinew());
            }
        });
    }

    fn cast_ray(&self, origin: glam::Vec3, direction: glam::Vec3, range: f32, filter: Filter) -> Option<CastHit> {
        let ray: Ray = is_ray(origin, direction, range).then(|| Ray::new(origin.to_bevy(), direction.to_bevy()))?;
        let range: f32 = range.min(f32::MAX);
        let cast = |context: &ContextReadOnlyItem, queries: &QueryPipeline| {
            let (handle, hit) = queries.cast_ray_and_get_normal(&ray, range, true)?;
            let id: ColliderId = collider_id(context.colliders.colliders.get(handle)?);
            Some(ray_hit(origin, direction, hit.time_of_impact, hit.normal, id))
        };
        let mut first: Option<CastHit> = self.with_queries(filter, |body| !self.lead.moves(body), cast)?;
        if self.lead.seconds != 0.0 {
            let end: Vec3 = ray.point_at(first.map_or(range, |hit| hit.distance).min(LONGEST_RAY));
            self.each_near(Aabb::new(ray.origin.min(end), ray.origin.max(end)), filter, |own, body, pose| {
                let range: f32 = first.map_or(range, |hit| hit.distance);
                if self.lead.moves(body)
                    && let Some(hit) = own.shape().cast_ray_and_get_normal(&pose, &ray, range, true)
                {
                    first = Some(ray_hit(origin, direction, hit.time_of_impact, hit.normal, collider_id(own)));
                }
            });
        }
        first
    }

    fn push(&mut self, id: BodyId, push: Push) {
        let (dt, handle) = (self.time_step(), self.context().and_then(|context| context.body_handle(id)));
        let Some((handle, mut context)) = handle.zip(self.contexts.iter_mut().next()) else { return };
        let substeps: usize = context.simulation.integration_parameters.num_solver_iterations;
        let Some(body) = context.bodies.bodies.get_mut(handle) else { return };
        let Some(mass) = loose_mass(body) else { return };
        body.apply_impulse(push.impulse.to_bevy(), true);
        body.apply_torque_impulse(push.angular_impulse.to_bevy(), true);
        // A force would outlast the step. This leaves the prop where one would have taken it.
        if push.lift != glam::Vec3::ZERO {
            let head_start: f32 = 0.5 - 0.5 / (substeps + body.additional_solver_iterations()).max(1) as f32;
            body.set_translation(body.translation() - push.lift.to_bevy() * (head_start * dt / mass), false);
        }
    }

    fn supports(&self, id: BodyId, report: &mut dyn FnMut(Support)) {
        let (dt, Some(context)) = (self.time_step(), self.context()) else { return };
        let Some((handle, body)) = context.body_handle(id).and_then(|own| Some((own, context.bodies.bodies.get(own)?)))
        else {
            return;
        };
        let report = &mut |mut support: Support| {
            support.point += body.velocity_at_point(support.point.to_bevy()).to_sinew() * self.lead.seconds;
            report(support);
        };
        body.colliders().iter().for_each(|&collider| context.contact_supports(collider, dt, report));
        for (first, second, _, joint) in context.joints.impulse_joints.attached_joints(handle) {
            let (anchor, other) = if handle == first {
                (joint.data.local_anchor1(), second)
            } else {
                (joint.data.local_anchor2(), first)
            };
            if joint.data.is_enabled() && joint.data.locked_axes.contains(JointAxesMask::LIN_AXES) {
                let point: Vec3 = body.position().transform_point(anchor);
                let velocity: Vec3 =
                    context.bodies.bodies.get(other).map_or(Vec3::ZERO, |own| own.velocity_at_point(point));
                report(Support::joint(point.to_sinew()).against(velocity.to_sinew(), false));
            }
        }
    }
}
