//! 3×3 matrices, in lanes.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use fearless_simd::Simd;

use crate::lanes::{Mask, Real, Rotation, Vector, Wide, linear, wide};
use crate::solver::state::Tensor;

wide!(pub(super) Symmetric of Tensor { xx: Real, yy: Real, zz: Real, xy: Real, xz: Real, yz: Real });

/// A matrix by its rows.
#[derive(Clone, Copy)]
pub(super) struct Matrix<S: Simd> {
    pub x: Vector<S>,
    pub y: Vector<S>,
    pub z: Vector<S>,
}

linear!(Symmetric { xx, yy, zz, xy, xz, yz });
linear!(Matrix { x, y, z });

impl<S: Simd> Rotation<S> {
    #[inline(always)]
    pub(super) fn matrix(self) -> Matrix<S> {
        let twice = self.vector() + self.vector();
        let (x, w) = (twice * self.x, twice * self.w);
        let (yy, yz, zz, one) = (twice.y * self.y, twice.z * self.y, twice.z * self.z, self.w.same(1.0));
        Matrix {
            x: Vector::new(one - (yy + zz), x.y - w.z, x.z + w.y),
            y: Vector::new(x.y + w.z, one - (x.x + zz), yz - w.x),
            z: Vector::new(x.z - w.y, yz + w.x, one - (x.x + yy)),
        }
    }
}

impl<S: Simd> Matrix<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { x: Vector::zero(simd), y: Vector::zero(simd), z: Vector::zero(simd) }
    }

    /// The matrix that takes a vector to the cross product of `v` with it.
    #[inline(always)]
    pub fn cross(v: Vector<S>) -> Self {
        let zero = v.x.same(0.0);
        Self { x: Vector::new(zero, -v.z, v.y), y: Vector::new(v.z, zero, -v.x), z: Vector::new(-v.y, v.x, zero) }
    }

    /// `a · bᵀ`.
    #[inline(always)]
    pub fn outer(a: Vector<S>, b: Vector<S>) -> Self {
        Self { x: b * a.x, y: b * a.y, z: b * a.z }
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        let Self { x, y, z } = self;
        Self { x: Vector::new(x.x, y.x, z.x), y: Vector::new(x.y, y.y, z.y), z: Vector::new(x.z, y.z, z.z) }
    }

    #[inline(always)]
    pub fn apply(self, v: Vector<S>) -> Vector<S> {
        Vector::new(self.x.dot(v), self.y.dot(v), self.z.dot(v))
    }

    /// `selfᵀ · v`.
    #[inline(always)]
    pub fn apply_transposed(self, v: Vector<S>) -> Vector<S> {
        self.x * v.x + self.y * v.y + self.z * v.z
    }

    /// `selfᵀ · other`.
    #[inline(always)]
    pub fn transposed_times(self, other: Self) -> Self {
        let columns = self.transposed();
        Self {
            x: other.apply_transposed(columns.x),
            y: other.apply_transposed(columns.y),
            z: other.apply_transposed(columns.z),
        }
    }

    /// The cross product of `v` with each column.
    #[inline(always)]
    pub fn crossed_by(self, v: Vector<S>) -> Self {
        Self { x: self.z * v.y - self.y * v.z, y: self.x * v.z - self.z * v.x, z: self.y * v.x - self.x * v.y }
    }

    /// Its upper half, for a product that is known to be symmetric. The compiler drops the work on the rest.
    #[inline(always)]
    pub fn upper(self) -> Symmetric<S> {
        Symmetric { xx: self.x.x, yy: self.y.y, zz: self.z.z, xy: self.x.y, xz: self.x.z, yz: self.y.z }
    }

    /// Each row times its factor.
    #[inline(always)]
    pub fn scaled_rows(self, factors: Vector<S>) -> Self {
        Self { x: self.x * factors.x, y: self.y * factors.y, z: self.z * factors.z }
    }
}

impl<S: Simd> Symmetric<S> {
    #[inline(always)]
    pub fn diagonal(value: Real<S>) -> Self {
        let zero = value.same(0.0);
        Self { xx: value, yy: value, zz: value, xy: zero, xz: zero, yz: zero }
    }

    #[inline(always)]
    pub fn plus_diagonal(self, value: Real<S>) -> Self {
        Self { xx: self.xx + value, yy: self.yy + value, zz: self.zz + value, ..self }
    }

    /// `weight · v · vᵀ`.
    #[inline(always)]
    pub fn along(v: Vector<S>, weight: Real<S>) -> Self {
        Matrix::outer(v * weight, v).upper()
    }

    /// The inertia of a point mass at `arm`.
    #[inline(always)]
    pub fn of_point(arm: Vector<S>, mass: Real<S>) -> Self {
        let Self { xx, yy, zz, xy, xz, yz } = Self::along(arm, mass);
        Self { xx: yy + zz, yy: xx + zz, zz: xx + yy, xy: -xy, xz: -xz, yz: -yz }
    }

    #[inline(always)]
    pub fn full(self) -> Matrix<S> {
        let Self { xx, yy, zz, xy, xz, yz } = self;
        Matrix { x: Vector::new(xx, xy, xz), y: Vector::new(xy, yy, yz), z: Vector::new(xz, yz, zz) }
    }

    #[inline(always)]
    pub fn apply(self, v: Vector<S>) -> Vector<S> {
        self.full().apply(v)
    }

    /// The same tensor in the space that `axes` maps to.
    #[inline(always)]
    pub fn turned(self, axes: Matrix<S>) -> Self {
        let (x, y, z) = (self.apply(axes.x), self.apply(axes.y), self.apply(axes.z));
        Matrix { x: axes.apply(x), y: axes.apply(y), z: axes.apply(z) }.upper()
    }

    #[inline(always)]
    pub fn largest_diagonal(self) -> Real<S> {
        self.xx.max(self.yy).max(self.zz)
    }

    /// Factors a positive matrix as `L · D · Lᵀ`. An inverse by cofactors would lose all its digits where a contact
    /// outweighs a hand ten thousand times in one direction.
    #[inline(always)]
    pub fn factored(self) -> Factors<S> {
        /// Rounding may leave no more than this share of an entry in its pivot.
        const LEAST_PIVOT: f32 = 1e-6;

        let first = self.xx.recip();
        let (yx, zx) = (self.xy * first, self.xz * first);
        let second = (self.yy - yx * self.xy).max(self.yy * LEAST_PIVOT).recip();
        let rest = self.yz - zx * self.xy;
        let zy = rest * second;
        let third = (self.zz - zx * self.xz - zy * rest).max(self.zz * LEAST_PIVOT).recip();
        Factors { lower: Vector::new(yx, zx, zy), inverse_pivots: Vector::new(first, second, third) }
    }
}

/// `L · D · Lᵀ`, where `L` has ones on its diagonal.
#[derive(Clone, Copy)]
pub(super) struct Factors<S: Simd> {
    /// The entries of `L` at YX, ZX and ZY.
    pub lower: Vector<S>,
    pub inverse_pivots: Vector<S>,
}

impl<S: Simd> Factors<S> {
    /// `L⁻¹ · v`.
    #[inline(always)]
    pub fn forward(self, v: Vector<S>) -> Vector<S> {
        let y = v.y - self.lower.x * v.x;
        Vector::new(v.x, y, v.z - self.lower.y * v.x - self.lower.z * y)
    }

    /// `L⁻¹ · m`.
    #[inline(always)]
    pub fn forward_all(self, m: Matrix<S>) -> Matrix<S> {
        let y = m.y - m.x * self.lower.x;
        Matrix { x: m.x, y, z: m.z - m.x * self.lower.y - y * self.lower.z }
    }

    /// `D⁻¹ · v`.
    #[inline(always)]
    pub fn divide(self, v: Vector<S>) -> Vector<S> {
        let by = self.inverse_pivots;
        Vector::new(v.x * by.x, v.y * by.y, v.z * by.z)
    }

    /// `L⁻ᵀ · v`, for the `lower` entries of some factors.
    #[inline(always)]
    pub fn backward(lower: Vector<S>, v: Vector<S>) -> Vector<S> {
        let y = v.y - lower.z * v.z;
        Vector::new(v.x - lower.x * y - lower.y * v.z, y, v.z)
    }

    #[inline(always)]
    pub fn solve(self, v: Vector<S>) -> Vector<S> {
        Self::backward(self.lower, self.divide(self.forward(v)))
    }
}
