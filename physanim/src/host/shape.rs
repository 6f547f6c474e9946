//! The convex pieces that a host's colliders are made of.

use parry3d::math::Pose;
use parry3d::query::details::contact_support_map_support_map;
use parry3d::shape::{Cone, Cylinder, Segment, SupportMap};

use super::distance::{self, Separation};
use super::{Capsule, ColliderId, Contact};
use crate::Placement;
use crate::glam::{Mat3, Vec3};

/// A convex shape about its own origin, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape<'a> {
    /// A box with these half extents.
    Box(Vec3),
    /// A capsule, or a sphere if its ends are the same.
    Capsule(Capsule),
    /// One triangle of a mesh or a height field. Both sides are solid.
    Triangle([Vec3; 3]),
    /// All that lies behind the plane through the origin with this unit normal.
    HalfSpace(Vec3),
    /// The convex hull of these points. Report one that is over 8 m wide as triangles, which are more exact.
    Hull(&'a [Vec3]),
    /// A cylinder along Y.
    Cylinder {
        /// From the origin to each end.
        half_height: f32,
        /// Of the ends.
        radius: f32,
    },
    /// A cone whose tip points along +Y.
    Cone {
        /// From the origin to the tip, and to the base.
        half_height: f32,
        /// Of the base.
        radius: f32,
    },
}

/// One convex piece of a collider, as [`Host::shapes`](super::Host::shapes) reports it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Piece<'a> {
    /// Whose piece it is.
    pub collider: ColliderId,
    /// Where the shape's origin is, in world space. Any scale is part of the shape.
    pub placement: Placement,
    /// Its shape.
    pub shape: Shape<'a>,
    /// How far the surface lies outside the shape, as on a box with round edges, m.
    pub rounding: f32,
}

impl<'a> Piece<'a> {
    /// A piece with no rounding.
    pub const fn new(collider: ColliderId, placement: Placement, shape: Shape<'a>) -> Self {
        Self { collider, placement, shape, rounding: 0.0 }
    }

    /// Sets [`rounding`](Self::rounding).
    #[must_use]
    pub const fn with_rounding(self, rounding: f32) -> Self {
        Self { rounding, ..self }
    }

    /// The lowest and the highest corner of its bounds, in world space.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let (min, max) = self.shape.bounds();
        let half = Mat3::from_quat(self.placement.rotation).abs() * (0.5 * (max - min)) + self.rounding;
        let center = self.placement * min.midpoint(max);
        (center - half, center + half)
    }

    /// Where it is nearest to `capsule`, if that is within `margin` metres. World space.
    pub fn contact(&self, capsule: Capsule, margin: f32) -> Option<Contact> {
        let [a, b] = [capsule.a, capsule.b].map(|end| self.placement.inverse_transform_point(end));
        let radius = capsule.radius + self.rounding;
        let found = self.shape.separation(a, b, radius + margin).filter(|found| found.distance <= radius + margin)?;
        let point = self.placement * (found.point + found.normal * self.rounding);
        Some(Contact::new(radius - found.distance, point, self.placement.rotation * found.normal, self.collider))
    }
}

impl Shape<'_> {
    /// Where it is nearest to the segment from `a` to `b`, in its own space. May be `None` beyond `reach` metres.
    pub(crate) fn separation(&self, a: Vec3, b: Vec3, reach: f32) -> Option<Separation> {
        match *self {
            Self::Box(half) => Some(distance::from_box(half, a, b)),
            Self::Capsule(capsule) => Some(distance::from_capsule(capsule, a, b)),
            Self::Triangle(corners) => distance::from_triangle(corners, a, b, reach),
            Self::HalfSpace(normal) => {
                let lowest = if a.dot(normal) < b.dot(normal) { a } else { b };
                let distance = lowest.dot(normal);
                Some(Separation { distance, point: lowest - normal * distance, normal })
            }
            Self::Hull([]) => None,
            Self::Hull(points) => by_gjk(&Points(points), a, b, reach),
            Self::Cylinder { half_height, radius } => by_gjk(&Cylinder { half_height, radius }, a, b, reach),
            Self::Cone { half_height, radius } => by_gjk(&Cone { half_height, radius }, a, b, reach),
        }
    }

    /// The lowest and the highest corner of its bounds, in its own space.
    pub(crate) fn bounds(&self) -> (Vec3, Vec3) {
        let around = |points: &[Vec3]| {
            points.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), point| (min.min(*point), max.max(*point)))
        };
        let centered = |half: Vec3| (-half, half);
        match *self {
            Self::Box(half) => centered(half),
            Self::Capsule(Capsule { a, b, radius }) => (a.min(b) - radius, a.max(b) + radius),
            Self::Triangle(corners) => around(&corners),
            Self::HalfSpace(_) => centered(Vec3::splat(1e9)),
            Self::Hull(points) => around(points),
            Self::Cylinder { half_height, radius } | Self::Cone { half_height, radius } => {
                centered(Vec3::new(radius, half_height, radius))
            }
        }
    }
}

struct Points<'a>(&'a [Vec3]);

impl SupportMap for Points<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        parry3d::utils::point_cloud_support_point(direction, self.0)
    }
}

/// GJK handles the bare segment best: it has no round surface to close in on.
fn by_gjk(shape: &dyn SupportMap, a: Vec3, b: Vec3, reach: f32) -> Option<Separation> {
    let middle = a.midpoint(b);
    let segment = Segment::new(a - middle, b - middle);
    let contact = contact_support_map_support_map(&Pose::from_translation(middle), shape, &segment, reach)?;
    Some(Separation { distance: contact.dist, point: contact.point1, normal: contact.normal1 })
}
