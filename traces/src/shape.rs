//! The convex shapes that can be struck.

use glam::{Vec3, Vec3A};

use crate::grid::Bounds;
use crate::{Motion, Status};

/// Largest size accepted, in metres.
pub(crate) const LARGEST: f32 = 1e4;

/// A convex shape in its own local space. Sizes are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Shape {
    /// Every point within `radius` of the segment from `a` to `b`. With equal ends it is a sphere.
    Capsule {
        /// One end of the axis.
        a: Vec3,
        /// The other end.
        b: Vec3,
        /// Positive.
        radius: f32,
    },
    /// A box centred on the origin.
    Cuboid {
        /// Half the size along each axis, all positive.
        half_extents: Vec3,
    },
    /// A round plate centred on the origin that faces ±Z. Its rim is rounded.
    Disc {
        /// From the centre to the outside of the rim. At least half the thickness.
        radius: f32,
        /// From face to face. Positive.
        thickness: f32,
    },
}

impl Shape {
    /// A sphere about `center`.
    pub const fn sphere(center: Vec3, radius: f32) -> Self {
        Self::Capsule { a: center, b: center, radius }
    }

    /// A capsule whose axis runs from `a` to `b`. The caps reach `radius` beyond them.
    pub const fn capsule(a: Vec3, b: Vec3, radius: f32) -> Self {
        Self::Capsule { a, b, radius }
    }

    /// A capsule centred on the origin whose axis runs along Y for `length` in all.
    pub fn capsule_y(length: f32, radius: f32) -> Self {
        Self::capsule(Vec3::Y * (-0.5 * length), Vec3::Y * (0.5 * length), radius)
    }

    /// A box centred on the origin.
    pub const fn cuboid(half_extents: Vec3) -> Self {
        Self::Cuboid { half_extents }
    }

    /// A round plate that faces ±Z, such as a shield.
    pub const fn disc(radius: f32, thickness: f32) -> Self {
        Self::Disc { radius, thickness }
    }

    #[inline(always)]
    pub(crate) fn checked(&self) -> Result<Solid, Status> {
        let sized = |x: f32| x > 0.0 && x <= LARGEST;
        let near = |v: Vec3| v.length_squared() <= LARGEST * LARGEST;
        match *self {
            Self::Capsule { a, b, radius } if near(a) && near(b) && sized(radius) => {
                Ok(Rod { a: a.into(), b: b.into(), radius }.into())
            }
            Self::Cuboid { half_extents: half } if half.to_array().into_iter().all(sized) => {
                Ok(Solid { core: Core::Cuboid(half.into()), skin: 0.0 })
            }
            Self::Disc { radius, thickness } if sized(radius) && sized(thickness) && thickness <= 2.0 * radius => {
                Ok(Solid { core: Core::Disc(radius - 0.5 * thickness), skin: 0.5 * thickness })
            }
            _ => Err(Status::BadShape),
        }
    }
}

/// A checked capsule. A ray's point is one of no length and no radius.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rod {
    pub a: Vec3A,
    pub b: Vec3A,
    pub radius: f32,
}

impl Rod {
    pub fn ball(radius: f32) -> Self {
        Self { a: Vec3A::ZERO, b: Vec3A::ZERO, radius }
    }

    /// A box around all places that it passes through. The placements must be checked.
    #[inline(always)]
    pub fn bounds(&self, motion: &Motion) -> Bounds {
        motion.bounds(self.a, self.radius).union(motion.bounds(self.b, self.radius))
    }

    /// Distance from the local origin to the farther end of the axis.
    #[inline(always)]
    pub fn reach(&self) -> f32 {
        self.a.length_squared().max(self.b.length_squared()).sqrt()
    }
}

/// A checked shape: every point within `skin` of `core`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid {
    pub core: Core,
    pub skin: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Core {
    Segment(Vec3A, Vec3A),
    Cuboid(Vec3A),
    /// Flat, in the XY plane, with this radius.
    Disc(f32),
}

impl Solid {
    /// Distance from the local origin to the farthest point of the core.
    #[inline(always)]
    pub fn reach(&self) -> f32 {
        match self.core {
            Core::Segment(a, b) => Rod { a, b, radius: 0.0 }.reach(),
            Core::Cuboid(half) => half.length(),
            Core::Disc(radius) => radius,
        }
    }

    /// The centre and the radius of a ball around it, in local space.
    #[inline(always)]
    pub fn ball(&self) -> (Vec3A, f32) {
        match self.core {
            Core::Segment(a, b) => (0.5 * (a + b), 0.5 * a.distance(b) + self.skin),
            _ => (Vec3A::ZERO, self.reach() + self.skin),
        }
    }

    pub fn shape(&self) -> Shape {
        match self.core {
            Core::Segment(a, b) => Shape::capsule(a.into(), b.into(), self.skin),
            Core::Cuboid(half) => Shape::cuboid(half.into()),
            Core::Disc(radius) => Shape::disc(radius + self.skin, 2.0 * self.skin),
        }
    }
}

impl From<Rod> for Solid {
    #[inline(always)]
    fn from(rod: Rod) -> Self {
        Self { core: Core::Segment(rod.a, rod.b), skin: rod.radius }
    }
}
