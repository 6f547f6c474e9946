//! Things that are carried as part of a body.

use std::f32::consts::TAU;

use sinew_rig::{Capsule, Transform, math};

use crate::def::is_valid_shape;
use crate::error::Error;
use crate::glam::{Vec3, vec3};

/// A disc is a prism of so many sides, because rapier's swept test stops a cylinder that only slides along the floor.
const DISC_SIDES: u8 = 16;

/// A sword, a shield or a pack: mass on a body, and a shape that meets the ground once the character is down.
///
/// It is a second collider and not a jointed body, because a heavy thing on a light hand wobbles on a joint. It never
/// touches characters or other items; leave those contacts to a weapon trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// An empty hull stands for a size that is not a positive number, which is refused when the item is taken up.
    shape: ItemShape,
    offset: Transform,
    mass: f32,
}

/// The shape of an [`Item`] about its origin, in metres.
#[derive(Clone, Debug, PartialEq)]
pub enum ItemShape {
    /// A rod or a ball.
    Capsule(Capsule),
    /// The convex hull of these points.
    Hull(Vec<Vec3>),
}

impl Item {
    /// A rod from `a` to `b`, in metres, of `mass` kg: a sword, a staff.
    pub fn rod(a: Vec3, b: Vec3, radius: f32, mass: f32) -> Self {
        Self { shape: ItemShape::Capsule(Capsule::new(a, b, radius)), offset: Transform::IDENTITY, mass }
    }

    /// A round plate about the origin that faces +Z, in metres, of `mass` kg: a shield.
    pub fn disc(radius: f32, thickness: f32, mass: f32) -> Self {
        let corner = |i: u8| {
            let (sin, cos) = math::sin_cos(f32::from(i / 2) * TAU / f32::from(DISC_SIDES));
            vec3(radius * cos, radius * sin, thickness * (f32::from(i % 2) - 0.5))
        };
        Self::hull((0..2 * DISC_SIDES).map(corner).filter(|_| is_size(radius) && is_size(thickness)), mass)
    }

    /// A box about the origin with these half extents, in metres, of `mass` kg: a pack, a tower shield.
    pub fn cuboid(half_extents: Vec3, mass: f32) -> Self {
        let corner = |i: u8| half_extents * Vec3::from([1, 2, 4].map(|bit| if i & bit == 0 { -1.0 } else { 1.0 }));
        Self::hull((0..8).map(corner).filter(|_| half_extents.to_array().into_iter().all(is_size)), mass)
    }

    /// The convex hull of `points`, in metres, of `mass` kg.
    pub fn hull(points: impl IntoIterator<Item = Vec3>, mass: f32) -> Self {
        Self { shape: ItemShape::Hull(points.into_iter().collect()), offset: Transform::IDENTITY, mass }
    }

    /// Puts its origin at `offset` in the joint's space, as a [`Socket`](sinew_rig::Socket) gives it. The shape stays in
    /// metres, whatever the scale of the offset or of the joint.
    #[must_use]
    pub fn with_offset(self, offset: Transform) -> Self {
        Self { offset, ..self }
    }

    /// Its shape.
    pub fn shape(&self) -> &ItemShape {
        &self.shape
    }

    /// In kg.
    pub fn mass(&self) -> f32 {
        self.mass
    }

    pub(crate) fn offset(&self) -> Transform {
        self.offset
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::unless(self.offset.is_finite(), "item offset", "must be finite")?;
        Error::unless((1e-4..=1e4).contains(&self.mass), "item mass", "must be from 0.0001 to 10000 kg")?;
        let valid = match &self.shape {
            ItemShape::Capsule(capsule) => is_valid_shape(*capsule),
            ItemShape::Hull(points) => points.len() >= 4 && points.iter().all(|point| point.length() < 1e3),
        };
        Error::unless(valid, "item shape", "must measure from 0.1 mm to 1 km")
    }

    /// The points of it that reach furthest each way along X, Y and Z.
    pub(crate) fn tips(&self) -> [Vec3; 6] {
        let points: &[Vec3] = match &self.shape {
            ItemShape::Capsule(capsule) => &[capsule.a, capsule.b],
            ItemShape::Hull(points) => points,
        };
        let furthest = |direction: Vec3| {
            points.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap_or_default()
        };
        [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z].map(furthest)
    }
}

fn is_size(metres: f32) -> bool {
    (1e-4..1e3).contains(&metres)
}

/// Names an [`Item`] that a ragdoll holds. What the number means is up to the [`World`](crate::World).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ItemId(pub u64);
