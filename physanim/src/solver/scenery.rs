//! The host's shapes around one tree, collected once in a step so that the substeps need no host.

use super::bounds::Bounds;
use super::contact::{key_of, mix};
use super::link::Scenery;
use crate::Placement;
use crate::glam::{DQuat, DVec3, Mat3A, Quat, Vec3, Vec3A};
use crate::host::{BodyId, Capsule, ColliderId, ColliderState, Filter, Host, Piece, Ride, Shape};

/// One of the host's colliders, from the tree's origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Neighbor {
    pub id: ColliderId,
    pub body: BodyId,
    pub friction: f32,
    /// The least that a collider has to meet, to meet this one.
    pub scenery: Scenery,
    /// Its centre of mass at the start of the step, that point's velocity, its spin and its surface's own velocity.
    pub center: Vec3,
    pub linear: Vec3,
    pub angular: Vec3,
    pub surface_velocity: Vec3,
    /// How it has moved since the start of the step, if it has.
    pub moved: Option<Placement>,
    pub is_loose: bool,
    /// For a prop, the slot of the tree that stands in for it; in a job, its member.
    pub prop: usize,
    /// Its first surface, and the one after its last.
    pub surfaces: (usize, usize),
}

impl Neighbor {
    #[inline]
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        if self.angular == Vec3::ZERO {
            return self.linear;
        }
        let center = self.moved.map_or(self.center, |moved| moved * self.center);
        self.linear + self.angular.cross(point - center)
    }

    pub fn is_still(&self) -> bool {
        (self.linear, self.angular, self.surface_velocity) == (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO)
    }
}

/// One convex piece as it is at the start of the step, from the tree's origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Surface {
    pub form: Form,
    pub bounds: Bounds,
    pub rounding: f32,
    pub key: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    /// The points whose product with the normal is the offset.
    Plane {
        normal: Vec3A,
        offset: f32,
    },
    Triangle(Triangle),
    Capsule(Capsule),
    /// A box, a cylinder or a cone.
    Solid(Placement, Shape<'static>),
    /// With the first of its points, and the one after its last.
    Hull(Placement, usize, usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Triangle {
    pub corners: [Vec3A; 3],
    /// Its plane.
    pub normal: Vec3A,
    pub offset: f32,
    /// `inward · point − edges` is how far a point is inside the edge that starts at each corner.
    pub inward: Mat3A,
    pub edges: Vec3A,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Surroundings {
    #[cfg_attr(feature = "serde", serde(skip))]
    pub neighbors: Vec<Neighbor>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub surfaces: Vec<Surface>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub points: Vec<Vec3>,
    /// What a sleeping tree lies on, and where each was when it fell asleep.
    pub bed: Vec<(ColliderId, Placement)>,
    /// In place of that, if it sleeps on something that moves.
    pub ride: Ride,
}

/// Where a tree may go in a step, from its origin.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub origin: Vec3,
    /// Its bounds, grown by what its links may do.
    pub bounds: Bounds,
    pub velocity: Vec3,
    pub dt: f32,
}

impl Reach {
    /// The same relative to a collider that may move.
    pub fn toward(&self, state: &ColliderState) -> Bounds {
        let relative = self.velocity - state.velocity_at(self.origin + Vec3::from(self.bounds.center()));
        let turning = state.angular_velocity.length() * self.bounds.half().length();
        self.bounds.swept((relative * self.dt).into()).grown(turning * self.dt)
    }
}

impl Surroundings {
    pub fn clear(&mut self) {
        self.neighbors.clear();
        self.surfaces.clear();
        self.points.clear();
    }

    /// Takes in the pieces within `query` that the tree can reach. Props are left out unless `is_simulated`.
    pub fn collect(
        &mut self,
        host: &dyn Host,
        (query, filter): (Bounds, Filter),
        reach: Reach,
        is_simulated: impl Fn(BodyId) -> bool,
    ) {
        self.clear();
        let query = query.translated(reach.origin.into());
        // The collider whose pieces are coming, the part of space that matters if any does, and how many have come.
        let mut current: Option<(ColliderId, Option<Bounds>, u32)> = None;
        host.shapes(query.min.into(), query.max.into(), filter, &mut |piece| {
            let (near, number) = match current {
                Some((id, near, number)) if id == piece.collider => (near, number + 1),
                _ => (self.add_neighbor(host, piece.collider, reach, &is_simulated), 0),
            };
            current = Some((piece.collider, near, number));
            if let Some(surface) = near.and_then(|near| self.surface(&piece, number, reach.origin, near)) {
                self.surfaces.push(surface);
                self.neighbors.last_mut().into_iter().for_each(|neighbor| neighbor.surfaces.1 += 1);
            }
        });
        self.neighbors.retain(|neighbor| neighbor.surfaces.1 > neighbor.surfaces.0);
        // The host's order may depend on more than the state of its world.
        self.neighbors.sort_unstable_by_key(|neighbor| (neighbor.id, neighbor.surfaces.0));
    }

    fn add_neighbor(
        &mut self,
        host: &dyn Host,
        id: ColliderId,
        reach: Reach,
        is_simulated: impl Fn(BodyId) -> bool,
    ) -> Option<Bounds> {
        let state = host.collider(id).filter(ColliderState::is_valid)?;
        let (body, is_loose) = (state.body.unwrap_or(BodyId(id.0)), state.mass.is_some());
        if is_loose && !is_simulated(body) {
            return None;
        }
        self.neighbors.push(Neighbor {
            id,
            body,
            friction: state.friction,
            scenery: if state.kicked { Scenery::Kicked } else { Scenery::All },
            center: state.center - reach.origin,
            linear: state.velocity_at(state.center),
            angular: state.angular_velocity,
            surface_velocity: state.surface_velocity,
            moved: None,
            is_loose,
            prop: 0,
            surfaces: (self.surfaces.len(), self.surfaces.len()),
        });
        Some(reach.toward(&state))
    }

    /// A piece from `origin`, if it comes into `near`.
    fn surface(&mut self, piece: &Piece<'_>, number: u32, origin: Vec3, near: Bounds) -> Option<Surface> {
        // Far from the world's origin, and on shapes that are kilometres wide, `f32` would lose millimetres here.
        let (position, rotation) =
            (piece.placement.position.as_dvec3() - origin.as_dvec3(), piece.placement.rotation.as_dquat());
        let placement = Placement::new(position.as_vec3(), piece.placement.rotation);
        let mut key = mix(key_of(piece.collider.0), number);
        let near = near.grown(piece.rounding);
        let form = match piece.shape {
            Shape::HalfSpace(normal) => plane(rotation * normal.as_dvec3(), position),
            Shape::Box(half) => {
                only_face(half, position, rotation, near).unwrap_or(Form::Solid(placement, Shape::Box(half)))
            }
            Shape::Triangle(corners) => {
                key = corners
                    .iter()
                    .fold(key_of(piece.collider.0), |key, at| mix(key, at.dot(Vec3::new(1.0, 0.7, 0.3)).to_bits()));
                let is_turned = piece.placement.rotation != Quat::IDENTITY;
                let place = |at: Vec3| position + if is_turned { rotation * at.as_dvec3() } else { at.as_dvec3() };
                triangle(place(corners[0]), place(corners[1]), place(corners[2]))?
            }
            Shape::Capsule(capsule) => Form::Capsule(capsule.placed(placement)),
            Shape::Cylinder { half_height, radius } => Form::Solid(placement, Shape::Cylinder { half_height, radius }),
            Shape::Cone { half_height, radius } => Form::Solid(placement, Shape::Cone { half_height, radius }),
            Shape::Hull(points) => {
                self.points.extend_from_slice(points);
                Form::Hull(placement, self.points.len() - points.len(), self.points.len())
            }
        };
        let (bounds, is_near) = match form {
            Form::Plane { normal, offset } => (
                Bounds::new(Vec3A::splat(-1e9), Vec3A::splat(1e9)),
                near.center().dot(normal) - offset <= near.half().dot(normal.abs()),
            ),
            Form::Triangle(Triangle { corners: [a, b, c], normal, offset, .. }) => {
                let is_near = (near.center().dot(normal) - offset).abs() <= near.half().dot(normal.abs());
                (Bounds::new(a.min(b).min(c), a.max(b).max(c)).grown(piece.rounding), is_near)
            }
            _ => {
                let (min, max) = Piece { placement, ..*piece }.bounds();
                (Bounds::new(min, max), true)
            }
        };
        (is_near && bounds.overlaps(near)).then_some(Surface { form, bounds, rounding: piece.rounding, key })
    }
}

fn plane(normal: DVec3, point: DVec3) -> Form {
    Form::Plane { normal: normal.as_vec3a(), offset: normal.dot(point) as f32 }
}

fn triangle(a: DVec3, b: DVec3, c: DVec3) -> Option<Form> {
    let exact = (b - a).cross(c - a).try_normalize()?;
    let (normal, offset, [a, b, c]) =
        (exact.as_vec3a(), exact.dot(a) as f32, [a.as_vec3a(), b.as_vec3a(), c.as_vec3a()]);
    let inward = Mat3A::from_cols(normal.cross(b - a), normal.cross(c - b), normal.cross(a - c));
    let lengths = inward.transpose();
    let lengths =
        (lengths.x_axis * lengths.x_axis + lengths.y_axis * lengths.y_axis + lengths.z_axis * lengths.z_axis).sqrt();
    let inward = inward.mul_diagonal_scale(lengths.recip().into());
    let edges = Vec3A::new(inward.x_axis.dot(a), inward.y_axis.dot(b), inward.z_axis.dot(c));
    Some(Form::Triangle(Triangle { corners: [a, b, c], normal, offset, inward: inward.transpose(), edges }))
}

/// The plane of a box's face, if that is all of it that can be met from within `near`. So it is with most floors.
fn only_face(half: Vec3, position: DVec3, rotation: DQuat, near: Bounds) -> Option<Form> {
    let center = (rotation.conjugate() * (near.center().as_dvec3() - position)).as_vec3a();
    let extent = Mat3A::from_quat(rotation.as_quat()).transpose().abs() * near.half();
    let outside = center.abs() - Vec3A::from(half);
    let axis = outside.max_position();
    // A body on the far side of a thin box is not inside it.
    let stays_over = (outside + extent).cmple(Vec3A::ZERO).bitmask() | 1 << axis == 0b111;
    let is_one_sided = center[axis].abs() - extent[axis] > -half[axis];
    let normal = rotation * (DVec3::AXES[axis] * f64::from(center[axis].signum()));
    (stays_over && is_one_sided).then(|| plane(normal, position + normal * f64::from(half[axis])))
}
