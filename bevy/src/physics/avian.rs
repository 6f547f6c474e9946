//! Avian's world as the host.

use super::Physics;
use super::pieces::{define_pieces, is_ray, ray_hit};
use super::scenery::{HEAVIEST_KICKED, SUPPORT_GAP, Scenery, with_velocity};
use crate::{ToBevy, ToSinew};
use avian3d::dynamics::integrator::VelocityIntegrationData;
use avian3d::dynamics::solver::joint_graph::JointGraph;
use avian3d::parry;
use avian3d::prelude::{self as avian, PhysicsSystems, PhysicsTime};
use bevy::ecs::query::QueryData;
use bevy::ecs::schedule::InternedSystemSet;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use sinew_physanim::host::{BodyId, CastHit, ColliderId, ColliderState, Filter, Host, Piece, Push, Support};
use sinew_rig::{Placement, glam};

define_pieces!();

/// Characters in the world of `avian3d`. They follow its pause and its relative speed.
#[derive(Clone, Copy, Debug)]
pub struct Avian;

impl Physics for Avian {
    type Param = AvianHost<'static, 'static>;

    fn host<'a>(param: &'a mut AvianHost<'_, '_>) -> &'a mut (dyn Host + Sync + 'a) {
        param
    }

    fn step_sets() -> [InternedSystemSet; 3] {
        [PhysicsSystems::Prepare, PhysicsSystems::StepSimulation, PhysicsSystems::Writeback].map(|set| set.intern())
    }
}

#[derive(QueryData)]
struct ColliderData {
    shape: &'static avian::Collider,
    position: &'static avian::Position,
    rotation: &'static avian::Rotation,
    owner: Option<(&'static avian::ColliderOf, &'static avian::ColliderTransform)>,
    layers: Option<&'static avian::CollisionLayers>,
    friction: Option<&'static avian::Friction>,
}

#[derive(QueryData)]
#[query_data(mutable)]
struct BodyData {
    kind: &'static avian::RigidBody,
    position: &'static avian::Position,
    rotation: &'static avian::Rotation,
    linear_velocity: &'static mut avian::LinearVelocity,
    angular_velocity: &'static mut avian::AngularVelocity,
    integration: Option<&'static mut VelocityIntegrationData>,
    mass: &'static avian::ComputedMass,
    inertia: &'static avian::ComputedAngularInertia,
    center: &'static avian::ComputedCenterOfMass,
    locked: Option<&'static avian::LockedAxes>,
    friction: Option<&'static avian::Friction>,
    colliders: Option<&'static avian::RigidBodyColliders>,
    is_disabled: Has<avian::RigidBodyDisabled>,
}

impl BodyDataReadOnlyItem<'_, '_> {
    fn placement(&self) -> Placement {
        Placement::new(self.position.0.to_sinew(), self.rotation.0.to_sinew())
    }

    /// In kg, if it is a loose prop.
    fn loose_mass(&self) -> Option<f32> {
        (self.kind.is_dynamic() && !self.is_disabled && self.mass.inverse() > 0.0).then(|| self.mass.value())
    }

    /// Along the world's axes, with nothing about those that are locked.
    fn inverse_inertia(&self) -> Mat3 {
        let locked: avian::LockedAxes = self.locked.copied().unwrap_or_default();
        let is_locked = [locked.is_rotation_x_locked(), locked.is_rotation_y_locked(), locked.is_rotation_z_locked()];
        let (free, turn) = (Mat3::from_diagonal(free_axes(is_locked)), Mat3::from_quat(self.rotation.0));
        free * turn * self.inertia.inverse().to_mat3() * turn.transpose() * free
    }

    /// The state of the part of it that is at `placement`.
    fn state(&self, entity: Entity, placement: Placement) -> ColliderState {
        let mut state: ColliderState = ColliderState::fixed(placement);
        if !self.kind.is_static() && !self.is_disabled {
            let center: glam::Vec3 = self.placement() * self.center.0.to_sinew();
            state = with_velocity(state, center, self.linear_velocity.0.to_sinew(), self.angular_velocity.0.to_sinew());
        }
        (state.body, state.mass) = (Some(BodyId(entity.to_bits())), self.loose_mass());
        if let Some(mass) = state.mass {
            state.inverse_inertia = glam::Mat3::from_cols_array(&self.inverse_inertia().to_cols_array());
            state.kicked = mass < HEAVIEST_KICKED;
        }
        state
    }
}

fn free_axes(is_locked: [bool; 3]) -> Vec3 {
    Vec3::select(BVec3::from(is_locked), Vec3::ZERO, Vec3::ONE)
}

/// Avian's world as a [`Host`], for systems of your own too. An id is the bits of an entity.
#[derive(SystemParam)]
#[expect(missing_debug_implementations, reason = "Avian's own parameter has none")]
pub struct AvianHost<'w, 's> {
    spatial: avian::SpatialQuery<'w, 's>,
    colliders: Query<'w, 's, ColliderData, (Without<avian::Sensor>, Without<avian::ColliderDisabled>)>,
    bodies: Query<'w, 's, BodyData>,
    joints: Query<
        'w,
        's,
        AnyOf<(&'static avian::FixedJoint, &'static avian::RevoluteJoint, &'static avian::SphericalJoint)>,
    >,
    scenery: Scenery<'w, 's>,
    contact_graph: Res<'w, avian::ContactGraph>,
    joint_graph: Res<'w, JointGraph>,
    gravity: Res<'w, avian::Gravity>,
    default_friction: Option<Res<'w, avian::DefaultFriction>>,
    fixed_time: Res<'w, Time<Fixed>>,
    physics_time: Res<'w, Time<avian::Physics>>,
}

/// A collider with its body.
struct Found<'a, 's> {
    collider: ColliderDataItem<'a, 's>,
    body: Option<(Entity, BodyDataReadOnlyItem<'a, 's>)>,
    placement: Placement,
}

impl<'s> AvianHost<'_, 's> {
    fn find(&self, entity: Entity) -> Option<Found<'_, 's>> {
        let collider: ColliderDataItem = self.colliders.get(entity).ok()?;
        let body = collider.owner.and_then(|(owner, _)| Some((owner.body, self.bodies.get(owner.body).ok()?)));
        // Avian moves a child collider after its body only as the next step begins.
        let placement: Placement = match body.as_ref().filter(|(owner, _)| *owner != entity).zip(collider.owner) {
            Some(((_, body), (_, local))) => {
                body.placement() * Placement::new(local.translation.to_sinew(), local.rotation.0.to_sinew())
            }
            None => Placement::new(collider.position.0.to_sinew(), collider.rotation.0.to_sinew()),
        };
        Some(Found { collider, body, placement }).filter(|_| placement.is_valid())
    }

    fn find_scenery(&self, entity: Entity, filter: Filter) -> Option<Found<'_, 's>> {
        self.find(entity).filter(|found| {
            let layers: avian::CollisionLayers = found.collider.layers.copied().unwrap_or_default();
            let mass: Option<f32> = found.body.as_ref().and_then(|(_, body)| body.loose_mass());
            self.scenery.passes(entity, layers.memberships.0, layers.filters.0, mass, filter)
        })
    }

    fn each_near(&self, min: glam::Vec3, max: glam::Vec3, filter: Filter, mut visit: impl FnMut(ColliderId, Found)) {
        if (min + max).is_finite() {
            let bounds = avian::ColliderAabb::from_min_max(min.to_bevy(), max.to_bevy());
            self.spatial.aabb_intersections_with_aabb_callback(bounds, |entity| {
                self.find_scenery(entity, filter)
                    .into_iter()
                    .for_each(|found| visit(ColliderId(entity.to_bits()), found));
                true
            });
        }
    }

    /// Where a joint holds `body`, in that body's space.
    fn anchor(&self, joint: Entity, is_first: bool) -> Option<Vec3> {
        let anchors: [Option<Vec3>; 2] = match self.joints.get(joint).ok()? {
            (Some(own), ..) => [own.local_anchor1(), own.local_anchor2()],
            (_, Some(own), _) => [own.local_anchor1(), own.local_anchor2()],
            (.., own) => [own?.local_anchor1(), own?.local_anchor2()],
        };
        anchors[usize::from(!is_first)]
    }
}

fn to_pose(placement: Placement) -> parry::math::Pose {
    parry::math::Pose::from_parts(placement.position.to_bevy(), placement.rotation.to_bevy())
}

impl Host for AvianHost<'_, '_> {
    fn gravity(&self) -> glam::Vec3 {
        self.gravity.0.to_sinew()
    }

    fn time_step(&self) -> f32 {
        let speed: f32 = if self.physics_time.is_paused() { 0.0 } else { self.physics_time.relative_speed() };
        self.fixed_time.timestep().as_secs_f32() * speed
    }

    fn shapes(&self, min: glam::Vec3, max: glam::Vec3, filter: Filter, report: &mut dyn FnMut(Piece<'_>)) {
        let bounds = parry::bounding_volume::Aabb::new(min.to_bevy(), max.to_bevy());
        self.each_near(min, max, filter, |id, found| {
            pieces(id, found.collider.shape.shape_scaled().as_ref(), &to_pose(found.placement), &bounds, report);
        });
    }

    fn collider(&self, id: ColliderId) -> Option<ColliderState> {
        let Found { collider, body, placement } = self.find(Avian::entity(id)?)?;
        let friction: Option<&avian::Friction> =
            collider.friction.or(body.as_ref().and_then(|(_, body)| body.friction));
        let friction: avian::Friction =
            friction.or(self.default_friction.as_ref().map(|own| &own.0)).copied().unwrap_or_default();
        let state = body.map_or(ColliderState::fixed(placement), |(entity, body)| body.state(entity, placement));
        Some(state.with_friction(friction.dynamic_coefficient))
    }

    fn body(&self, id: BodyId) -> Option<ColliderState> {
        let entity: Entity = Entity::try_from_bits(id.0)?;
        self.bodies.get(entity).ok().map(|body| body.state(entity, body.placement()))
    }

    fn movers(
        &self,
        min: glam::Vec3,
        max: glam::Vec3,
        filter: Filter,
        report: &mut dyn FnMut(ColliderId, glam::Vec3, glam::Vec3),
    ) {
        self.each_near(min, max, filter, |id, found| {
            if found.body.is_some_and(|(_, body)| !body.kind.is_static()) {
                let bounds = found.collider.shape.shape_scaled().compute_aabb(&to_pose(found.placement));
                report(id, bounds.mins.to_sinew(), bounds.maxs.to_sinew());
            }
        });
    }

    fn cast_ray(&self, origin: glam::Vec3, direction: glam::Vec3, range: f32, filter: Filter) -> Option<CastHit> {
        let way: Dir3 = Dir3::new(direction.to_bevy()).ok().filter(|_| is_ray(origin, direction, range))?;
        let (all, passes) = (avian::SpatialQueryFilter::DEFAULT, |entity| self.find_scenery(entity, filter).is_some());
        let hit = self.spatial.cast_ray_predicate(origin.to_bevy(), way, range.min(f32::MAX), true, &all, &passes)?;
        Some(ray_hit(origin, direction, hit.distance, hit.normal, ColliderId(hit.entity.to_bits())))
    }

    /// A changed velocity wakes the body.
    fn push(&mut self, id: BodyId, push: Push) {
        let (dt, Some(entity)) = (self.time_step(), Entity::try_from_bits(id.0)) else { return };
        let Ok(body) = self.bodies.get(entity) else { return };
        let (Some(mass), inverse_inertia) = (body.loose_mass(), body.inverse_inertia()) else { return };
        let locked: avian::LockedAxes = body.locked.copied().unwrap_or_default();
        let is_locked =
            [locked.is_translation_x_locked(), locked.is_translation_y_locked(), locked.is_translation_z_locked()];
        let (per_impulse, Ok(mut body)) = (free_axes(is_locked) / mass, self.bodies.get_mut(entity)) else { return };
        body.linear_velocity.0 += push.impulse.to_bevy() * per_impulse;
        body.angular_velocity.0 += inverse_inertia * push.angular_impulse.to_bevy();
        if let Some(integration) = body.integration.as_mut().filter(|_| dt > 0.0) {
            let lift: Vec3 = push.lift.to_bevy() * per_impulse;
            body.linear_velocity.0 -= lift;
            integration.apply_linear_acceleration(lift / dt);
        }
    }

    fn supports(&self, id: BodyId, report: &mut dyn FnMut(Support)) {
        let Some((entity, body)) = Entity::try_from_bits(id.0).and_then(|own| Some((own, self.bodies.get(own).ok()?)))
        else {
            return;
        };
        let (own, dt) = (body.state(entity, body.placement()), self.time_step());
        for collider in body.colliders.into_iter().flatten() {
            for pair in self.contact_graph.contact_pairs_with(collider).filter(|pair| pair.generates_constraints()) {
                let (other, sign) =
                    if pair.collider1 == collider { (pair.collider2, -1.0) } else { (pair.collider1, 1.0) };
                let Some(other) = self.collider(ColliderId(other.to_bits())) else { continue };
                for (manifold, contact) in
                    pair.manifolds.iter().flat_map(|own| own.points.iter().map(move |at| (own, at)))
                {
                    // Avian found its contacts before the last step moved the bodies.
                    let (then, normal) = (contact.point.to_sinew(), manifold.normal.to_sinew() * sign);
                    let point: glam::Vec3 = then + own.velocity_at(then) * dt;
                    let gap: f32 = (point - then - other.velocity_at(then) * dt).dot(normal) - contact.penetration;
                    if gap < SUPPORT_GAP {
                        let support: Support = Support::contact(point, normal, gap, manifold.friction);
                        report(support.against(other.velocity_at(point), other.mass.is_none()));
                    }
                }
            }
        }
        for joint in self.joint_graph.joints_of(entity) {
            let Some(anchor) = self.anchor(joint.entity, joint.body1 == entity) else { continue };
            let (point, other) =
                (body.placement() * anchor.to_sinew(), if joint.body1 == entity { joint.body2 } else { joint.body1 });
            let velocity: glam::Vec3 =
                self.body(BodyId(other.to_bits())).map_or(glam::Vec3::ZERO, |own| own.velocity_at(point));
            report(Support::joint(point).against(velocity, false));
        }
    }
}
