//! rapier as the host world.
//!
//! Its queries see a collider once the world has stepped with it, or at once in a world that has never stepped.

use rapier3d::parry::query::QueryDispatcher;
use rapier3d::parry::shape::{ConvexPolyhedron, Shape, Triangle, TypedShape};
use rapier3d::prelude::{
    Aabb, Collider, ColliderHandle, Group, PhysicsWorld, Pose, QueryFilter, QueryPipeline, Ray, RigidBody,
    RigidBodyType,
};

use super::distance::{self, Separation};
use super::{CHARACTER_GROUPS, Capsule, CastHit, ColliderId, ColliderState, Contact, Filter, Host, cast};
use crate::Placement;
use crate::glam::Vec3;
use crate::vector::turn;

/// A hull that is wider than this is measured face by face, because GJK would be off by over 0.1 mm, m.
const LARGE_HULL: f32 = 8.0;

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

    fn contacts(&self, capsule: Capsule, margin: f32, filter: Filter, report: &mut dyn FnMut(Contact)) {
        with_queries(self, filter, |queries| contacts(queries, capsule, margin, report));
    }

    /// A kinematic body that has been given its next position moves as it will in the coming step.
    fn collider(&self, id: ColliderId) -> Option<ColliderState> {
        let collider = self.colliders.get(id.into())?;
        let Some(body) = collider.parent().and_then(|parent| self.bodies.get(parent)) else {
            return Some(ColliderState::fixed((*collider.position()).into()));
        };
        let placement = *body.position() * *collider.position_wrt_parent()?;
        let (linear, angular) = velocity(body, self.time_step());
        let state = ColliderState::fixed(placement.into()).with_velocity(body.center_of_mass(), linear, angular);
        Some(if body.is_dynamic() { state.with_mass(body.mass()) } else { state })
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
        let normal = hit.normal.try_normalize().filter(|_| hit.time_of_impact > 0.0).unwrap_or(-direction);
        let normal = if normal.dot(direction) > 0.0 { -normal } else { normal };
        Some(CastHit::new(hit.time_of_impact, ray.point_at(hit.time_of_impact), normal, handle.into()))
    }

    fn apply_impulse(&mut self, id: ColliderId, point: Vec3, impulse: Vec3) {
        let parent = self.colliders.get(id.into()).and_then(Collider::parent).filter(|_| (point + impulse).is_finite());
        if let Some(body) = parent.and_then(|parent| self.bodies.get_mut(parent)).filter(|body| body.is_dynamic()) {
            body.apply_impulse_at_point(impulse, point, true);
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

/// The colliders of a world that has never stepped, and so has no tree to search.
fn unindexed<'a>(queries: &'a QueryPipeline) -> impl Iterator<Item = (ColliderHandle, &'a Collider)> {
    let all = queries.bvh.is_empty().then(|| queries.colliders.iter_enabled()).into_iter().flatten();
    all.filter(|(handle, collider)| queries.filter.test(queries.bodies, *handle, collider))
}

/// [`Host::contacts`] for the colliders that pass a pipeline's own filter.
pub fn contacts(queries: &QueryPipeline, capsule: Capsule, margin: f32, report: &mut dyn FnMut(Contact)) {
    let reach = capsule.radius + margin;
    if !(capsule.a + capsule.b + reach).is_finite() {
        return;
    }
    let probe = Probe { dispatcher: queries.dispatcher, a: capsule.a, b: capsule.b, reach };
    for (handle, collider) in queries.intersect_aabb_conservative(probe.bounds()).chain(unindexed(queries)) {
        probe.placed_shape(collider.position(), collider.shape(), &mut |found| {
            report(Contact::new(capsule.radius - found.distance, found.point, found.normal, handle.into()));
        });
    }
}

/// A segment, and how far from it surfaces are wanted.
#[derive(Clone, Copy)]
struct Probe<'a> {
    dispatcher: &'a dyn QueryDispatcher,
    a: Vec3,
    b: Vec3,
    reach: f32,
}

impl Probe<'_> {
    fn bounds(&self) -> Aabb {
        Aabb::new(self.a.min(self.b) - self.reach, self.a.max(self.b) + self.reach)
    }

    fn placed_shape(&self, pose: &Pose, shape: &dyn Shape, report: &mut dyn FnMut(Separation)) {
        let [a, b] = [self.a, self.b].map(|end| pose.inverse_transform_point(end));
        Self { a, b, ..*self }.shape(shape, &mut |found| {
            if found.distance <= self.reach {
                let (point, normal) = (pose.transform_point(found.point), pose.rotation * found.normal);
                report(Separation { point, normal, ..found });
            }
        });
    }

    /// Reports each convex piece of a shape.
    fn shape(&self, shape: &dyn Shape, report: &mut dyn FnMut(Separation)) {
        match shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => report(distance::from_box(cuboid.half_extents, self.a, self.b)),
            TypedShape::Triangle(triangle) => self.triangle(triangle).into_iter().for_each(report),
            TypedShape::TriMesh(mesh) => {
                let bounds = self.bounds();
                let near = mesh.bvh().intersect_aabb(&bounds);
                near.filter_map(|index| self.triangle(&mesh.triangle(index))).for_each(report);
            }
            TypedShape::HeightField(field) => field.map_elements_in_local_aabb(&self.bounds(), &mut |_, triangle| {
                self.triangle(triangle).into_iter().for_each(&mut *report);
            }),
            TypedShape::Compound(compound) => {
                for index in compound.bvh().intersect_aabb(&self.bounds()) {
                    let (pose, part) = &compound.shapes()[index as usize];
                    self.placed_shape(pose, part.as_ref(), report);
                }
            }
            TypedShape::Voxels(voxels) => {
                let near = voxels.voxels_intersecting_local_aabb(&self.bounds());
                for center in near.filter(|voxel| !voxel.state.is_empty()).map(|voxel| voxel.center) {
                    let found = distance::from_box(0.5 * voxels.voxel_size(), self.a - center, self.b - center);
                    report(Separation { point: found.point + center, ..found });
                }
            }
            TypedShape::ConvexPolyhedron(hull) if hull.local_aabb().extents().max_element() > LARGE_HULL => {
                self.large_hull(hull).into_iter().for_each(report);
            }
            _ => self.convex(shape).into_iter().for_each(report),
        }
    }

    fn triangle(&self, triangle: &Triangle) -> Option<Separation> {
        distance::from_triangle([triangle.a, triangle.b, triangle.c], self.a, self.b, self.reach)
    }

    fn large_hull(&self, hull: &ConvexPolyhedron) -> Option<Separation> {
        let corner = |index: u32| hull.points()[hull.vertices_adj_to_face()[index as usize] as usize];
        // The face that the segment is furthest outside of, and the part of the segment that is inside them all.
        let (mut outermost, mut enters, mut leaves) = (None::<Separation>, 0.0f32, 1.0f32);
        for face in hull.faces() {
            let height = |end: Vec3| (end - corner(face.first_vertex_or_edge)).dot(face.normal);
            let (from, to) = (height(self.a), height(self.b));
            enters = if from > 0.0 { enters.max(from / (from - to.min(0.0))) } else { enters };
            leaves = if to > 0.0 { leaves.min(from.min(0.0) / (from.min(0.0) - to)) } else { leaves };
            let (distance, end) = if from < to { (from, self.a) } else { (to, self.b) };
            if outermost.is_none_or(|best| distance > best.distance) {
                outermost = Some(Separation { distance, point: end - face.normal * distance, normal: face.normal });
            }
        }
        if outermost?.distance > self.reach || (outermost?.distance <= 0.0 && enters <= leaves) {
            return outermost;
        }
        let triangles = hull.faces().iter().flat_map(|face| {
            let first = face.first_vertex_or_edge;
            (first + 2..first + face.num_vertices_or_edges).map(move |last| [first, last - 1, last].map(corner))
        });
        let found = triangles.filter_map(|corners| distance::from_triangle(corners, self.a, self.b, self.reach));
        found.min_by(|x, y| x.distance.total_cmp(&y.distance))
    }

    /// By GJK, which handles the bare axis best: it has no round surface to close in on.
    fn convex(&self, shape: &dyn Shape) -> Option<Separation> {
        let middle = self.a.midpoint(self.b);
        let axis = rapier3d::parry::shape::Capsule::new(self.a - middle, self.b - middle, 0.0);
        let contact = self.dispatcher.contact(&Pose::from_translation(middle), shape, &axis, self.reach).ok()??;
        Some(Separation { distance: contact.dist, point: contact.point1, normal: contact.normal1 })
    }
}
