//! A host for games with no physics engine.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::query::Ray;
use parry3d::shape::SharedShape;

use super::{Capsule, CastHit, ColliderId, ColliderState, Filter, Host, Piece, cast, parry};
use crate::Placement;
use crate::error::{Error, Status};
use crate::glam::Vec3;
use crate::vector::in_range;

/// The shape of one entry of a [`ShapeList`], about its origin, in metres. Cloning it shares it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Solid(SharedShape);

impl Solid {
    /// A box with these half extents.
    ///
    /// # Errors
    /// If one is negative or not finite.
    pub fn cuboid(half_extents: Vec3) -> Result<Self, Error> {
        half_extents.to_array().into_iter().try_for_each(|half| Error::check("a half extent", half, 0.0..=1e6))?;
        Ok(Self(SharedShape::cuboid(half_extents.x, half_extents.y, half_extents.z)))
    }

    /// A capsule, or a sphere if its ends are the same.
    ///
    /// # Errors
    /// If the radius is negative, or a number is not finite.
    pub fn capsule(capsule: Capsule) -> Result<Self, Error> {
        Error::check("the radius", capsule.radius, 0.0..=1e6)?;
        check_points(&[capsule.a, capsule.b])?;
        Ok(Self(SharedShape::capsule(capsule.a, capsule.b, capsule.radius)))
    }

    /// The convex hull of `points`.
    ///
    /// # Errors
    /// If a point is not finite, or they have no hull.
    pub fn hull(points: &[Vec3]) -> Result<Self, Error> {
        check_points(points)?;
        let hull = (points.len() >= 4).then(|| SharedShape::convex_hull(points)).flatten();
        hull.map(Self).ok_or_else(|| invalid("the hull", "needs four points that are not in one plane"))
    }

    /// A mesh of `triangles`, each three indices into `points`. Both sides are solid.
    ///
    /// # Errors
    /// If a point is not finite, an index is past the last point, or there is no triangle.
    pub fn mesh(points: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        check_points(&points)?;
        if let Some(index) = triangles.as_flattened().iter().find(|index| **index as usize >= points.len()) {
            return Err(invalid("the mesh", &format!("names point {index}, but has only {}", points.len())));
        }
        SharedShape::trimesh(points, triangles).map(Self).map_err(|_| invalid("the mesh", "has no triangle"))
    }

    /// A grid of `heights` that are `spacing` apart, in rows of `columns`. The first is over the origin, a row runs
    /// along +X, and the rows follow each other along +Z.
    ///
    /// # Errors
    /// If the heights do not fill two or more rows of two or more, or a number is not finite.
    pub fn height_field(heights: &[f32], columns: usize, spacing: f32) -> Result<Self, Error> {
        Error::check("the spacing", spacing, 1e-4..=1e6)?;
        if columns < 2 || heights.len() / columns < 2 || !heights.len().is_multiple_of(columns) {
            return Err(invalid("the heights", "must fill two or more whole rows of two or more"));
        }
        let point = |i: usize| Vec3::new((i % columns) as f32 * spacing, heights[i], (i / columns) as f32 * spacing);
        let cells = (0..heights.len() - columns).filter(|i| i % columns + 1 < columns);
        let halves = |i: usize| [[i, i + columns, i + 1], [i + 1, i + columns, i + columns + 1]];
        let triangles = cells.flat_map(halves).map(|corners| corners.map(|corner| corner as u32));
        Self::mesh((0..heights.len()).map(point).collect(), triangles.collect())
    }
}

fn invalid(what: &str, why: &str) -> Error {
    Error::Invalid { what: what.to_owned(), why: why.to_owned() }
}

fn check_points(points: &[Vec3]) -> Result<(), Error> {
    match points.iter().position(|point| !in_range(*point)) {
        Some(index) => Err(invalid(&format!("point {index}"), "must be finite and within 1000 km")),
        None => Ok(()),
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Entry {
    id: ColliderId,
    solid: Solid,
    state: ColliderState,
    bounds: Aabb,
}

/// A level as a plain list of shapes, still or moving. Nothing can push them, and they are in every group.
///
/// Each query looks at the bounds of every entry, so make one mesh of a large level.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ShapeList {
    /// In m/s². Default 9.81 along -Y.
    pub gravity: Vec3,
    /// The length of a step, s. Default 1/60.
    pub time_step: f32,
    /// In the order of their ids.
    entries: Vec<Entry>,
    next_id: u64,
}

impl Default for ShapeList {
    fn default() -> Self {
        Self { gravity: Vec3::NEG_Y * 9.81, time_step: 1.0 / 60.0, entries: Vec::new(), next_id: 0 }
    }
}

impl ShapeList {
    /// A list with one entry: level ground without end, at a height of zero.
    pub fn with_ground() -> Self {
        let mut list = Self::default();
        list.push(Solid(SharedShape::halfspace(Vec3::Y)), ColliderState::fixed(Placement::IDENTITY));
        list
    }

    /// Adds a shape. Its `state` says where it is, how it moves and how rough it is; any mass is ignored.
    ///
    /// # Errors
    /// If the placement, a velocity or the friction is not a sensible number.
    pub fn add(&mut self, solid: Solid, state: ColliderState) -> Result<ColliderId, Error> {
        if !state.is_valid() {
            return Err(invalid("the state", "must be finite, with a unit rotation and no negative friction"));
        }
        Ok(self.push(solid, state))
    }

    fn push(&mut self, solid: Solid, state: ColliderState) -> ColliderId {
        let id = ColliderId(self.next_id);
        self.next_id += 1;
        let mut entry = Entry { id, solid, state, bounds: Aabb::new_invalid() };
        entry.set(state);
        self.entries.push(entry);
        id
    }

    /// Moves a shape, or changes its velocity or friction.
    pub fn set(&mut self, id: ColliderId, state: ColliderState) -> Status {
        match self.index(id) {
            None => Status::Mismatch,
            Some(_) if !state.is_valid() => Status::BadNumber,
            Some(index) => {
                self.entries[index].set(state);
                Status::Ok
            }
        }
    }

    /// Takes a shape out. Returns false if it is not in the list.
    pub fn remove(&mut self, id: ColliderId) -> bool {
        self.index(id).map(|index| self.entries.remove(index)).is_some()
    }

    /// Moves each shape on by its velocities, for one step.
    pub fn step(&mut self) {
        let dt = self.time_step;
        for entry in self.entries.iter_mut().filter(|entry| entry.state.is_moving() && dt.is_finite()) {
            let (state, moved) = (entry.state, entry.state.placement_after(dt));
            let (placement, linear) =
                (Placement::new(moved.position, moved.rotation.normalize()), state.velocity_at(state.center));
            let center = state.center + linear * dt;
            entry.set(ColliderState { placement, ..state }.with_velocity(center, linear, state.angular_velocity));
        }
    }

    fn index(&self, id: ColliderId) -> Option<usize> {
        self.entries.binary_search_by_key(&id, |entry| entry.id).ok()
    }

    fn near(&self, bounds: Aabb, filter: Filter) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| filter.groups != 0 && entry.bounds.intersects(&bounds))
    }
}

impl Entry {
    fn set(&mut self, state: ColliderState) {
        self.state = ColliderState { mass: None, body: Some(super::BodyId(self.id.0)), ..state };
        self.bounds = match self.solid.0.as_halfspace() {
            Some(_) => Aabb::new(Vec3::splat(-1e9), Vec3::splat(1e9)),
            None => self.solid.0.compute_aabb(&state.placement.into()),
        };
    }
}

impl Host for ShapeList {
    fn gravity(&self) -> Vec3 {
        self.gravity
    }

    fn time_step(&self) -> f32 {
        self.time_step
    }

    fn shapes(&self, min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(Piece<'_>)) {
        let bounds = Aabb::new(min, max);
        for entry in self.near(bounds, filter) {
            parry::pieces(entry.id, &*entry.solid.0, &entry.state.placement.into(), &bounds, report);
        }
    }

    fn collider(&self, id: ColliderId) -> Option<ColliderState> {
        self.index(id).map(|index| self.entries[index].state)
    }

    fn movers(&self, min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(ColliderId, Vec3, Vec3)) {
        for entry in self.near(Aabb::new(min, max), filter).filter(|entry| entry.state.is_moving()) {
            report(entry.id, entry.bounds.mins, entry.bounds.maxs);
        }
    }

    fn cast_ray(&self, origin: Vec3, direction: Vec3, range: f32, filter: Filter) -> Option<CastHit> {
        if !cast::is_cast(Capsule::new(origin, origin, 0.0), direction, range) {
            return None;
        }
        let (ray, end) = (Ray::new(origin, direction), origin + direction * range.min(1e9));
        let hits = self.near(Aabb::new(origin.min(end), origin.max(end)), filter).filter_map(|entry| {
            let hit = entry.solid.0.cast_ray_and_get_normal(&entry.state.placement.into(), &ray, range, true)?;
            Some(parry::ray_hit(&ray, hit, entry.id))
        });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}
