//! Vectors and matrices of six rows: an angular part, and a linear one.

use std::ops::{Add, Mul, Sub};

use crate::glam::{Mat3A, Vec3A};

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Wrench {
    pub moment: Vec3A,
    pub force: Vec3A,
}

impl Wrench {
    pub fn new(moment: Vec3A, force: Vec3A) -> Self {
        Self { moment, force }
    }

    /// That of a force at `point`.
    pub fn at(point: Vec3A, force: Vec3A) -> Self {
        Self::new(point.cross(force), force)
    }

    pub fn dot(self, other: Self) -> f32 {
        (self.moment * other.moment + self.force * other.force).element_sum()
    }
}

impl Add for Wrench {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.moment + other.moment, self.force + other.force)
    }
}

impl Sub for Wrench {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.moment - other.moment, self.force - other.force)
    }
}

impl Mul<f32> for Wrench {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::new(self.moment * factor, self.force * factor)
    }
}

/// The symmetric, positive matrix `[a b; bᵀ c]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Matrix6 {
    pub a: Mat3A,
    pub b: Mat3A,
    pub c: Mat3A,
}

impl Matrix6 {
    pub const ZERO: Self = Self { a: Mat3A::ZERO, b: Mat3A::ZERO, c: Mat3A::ZERO };

    #[inline]
    pub fn times(&self, v: Wrench) -> Wrench {
        Wrench::new(self.a * v.moment + self.b * v.force, self.b.transpose() * v.moment + self.c * v.force)
    }

    /// Adds `weight · v · vᵀ`.
    #[inline]
    pub fn add_outer(&mut self, v: Wrench, weight: f32) {
        let scaled = v * weight;
        self.a += outer(scaled.moment, v.moment);
        self.b += outer(scaled.moment, v.force);
        self.c += outer(scaled.force, v.force);
    }

    /// Gaussian elimination, which needs no pivoting for such a matrix.
    pub fn solve(&self, v: Wrench) -> Wrench {
        let mut b = self.b.transpose();
        let mut right = Mat3A::from_cols(v.moment, Vec3A::ZERO, Vec3A::ZERO).transpose();
        let (mut c, mut force) = (self.c, v.force);
        // The first three rows of `b` and of the right side are the columns of these two.
        eliminate(self.a, [&mut b, &mut right]);
        let moment = right.transpose().x_axis;
        c -= b * self.b;
        force -= b * v.moment;
        let mut right = Mat3A::from_cols(Vec3A::splat(force.x), Vec3A::splat(force.y), Vec3A::splat(force.z));
        eliminate(c, [&mut right]);
        let force = right.transpose().x_axis;
        Wrench::new(moment - b.transpose() * force, force)
    }
}

/// Multiplies each of `sides` from the right by the inverse of the symmetric, positive `m`, through its `L·D·Lᵀ`. Weights
/// span five powers of ten, which leaves too little of a determinant in single precision.
#[inline]
pub(super) fn eliminate<const N: usize>(m: Mat3A, sides: [&mut Mat3A; N]) {
    let first = m.x_axis.x.recip();
    let (yx, zx) = (m.x_axis.y * first, m.x_axis.z * first);
    let (second, mixed) = ((m.y_axis.y - yx * m.x_axis.y).recip(), m.y_axis.z - yx * m.x_axis.z);
    let zy = mixed * second;
    let third = (m.z_axis.z - zx * m.x_axis.z - zy * mixed).recip();
    for side in sides {
        let y = side.y_axis - side.x_axis * yx;
        let z = (side.z_axis - side.x_axis * zx - y * zy) * third;
        let y = y * second - z * zy;
        *side = Mat3A::from_cols(side.x_axis * first - y * yx - z * zx, y, z);
    }
}

/// The inverse of a symmetric, positive matrix.
#[inline]
pub(super) fn inverse(m: Mat3A) -> Mat3A {
    let mut inverse = Mat3A::IDENTITY;
    eliminate(m, [&mut inverse]);
    inverse
}

#[inline]
fn outer(column: Vec3A, row: Vec3A) -> Mat3A {
    Mat3A::from_cols(column * row.x, column * row.y, column * row.z)
}

/// The matrix that takes `x` to `v × x`.
#[inline]
pub(super) fn cross(v: Vec3A) -> Mat3A {
    Mat3A::from_cols(Vec3A::new(0.0, v.z, -v.y), Vec3A::new(-v.z, 0.0, v.x), Vec3A::new(v.y, -v.x, 0.0))
}

/// A weight that acts only along the unit vector `axis`.
#[inline]
pub(super) fn along(axis: Vec3A, weight: f32) -> Mat3A {
    outer(axis * weight, axis)
}

/// The same weight in every direction.
#[inline]
pub(super) fn all_round(weight: f32) -> Mat3A {
    Mat3A::IDENTITY * weight
}
