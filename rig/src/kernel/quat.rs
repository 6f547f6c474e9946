//! Eight quaternions at once.

use super::Block;
use super::lanes::{Lanes, Shuffle, load, splat};
use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub(super) struct Quats<S: Simd> {
    pub x: Lanes<S>,
    pub y: Lanes<S>,
    pub z: Lanes<S>,
    pub w: Lanes<S>,
}

#[inline(always)]
pub(super) fn lerp<S: Simd>(a: Lanes<S>, b: Lanes<S>, t: Lanes<S>) -> Lanes<S> {
    a + (b - a) * t
}

impl<S: Simd> Quats<S> {
    #[inline(always)]
    pub fn splat(simd: S, [x, y, z, w]: [f32; 4]) -> Self {
        Self { x: splat(simd, x), y: splat(simd, y), z: splat(simd, z), w: splat(simd, w) }
    }

    #[inline(always)]
    pub fn load(simd: S, block: &Block) -> Self {
        Self {
            x: load(simd, &block.0[0]),
            y: load(simd, &block.0[1]),
            z: load(simd, &block.0[2]),
            w: load(simd, &block.0[3]),
        }
    }

    #[inline(always)]
    pub fn store(self, block: &mut Block) {
        block.0[0] = self.x.to_row();
        block.0[1] = self.y.to_row();
        block.0[2] = self.z.to_row();
        block.0[3] = self.w.to_row();
    }

    #[inline(always)]
    pub fn dot(self, o: Self) -> Lanes<S> {
        (self.x * o.x + self.y * o.y) + (self.z * o.z + self.w * o.w)
    }

    #[inline(always)]
    pub fn scaled(self, by: Lanes<S>) -> Self {
        Self { x: self.x * by, y: self.y * by, z: self.z * by, w: self.w * by }
    }

    #[inline(always)]
    pub fn plus(self, o: Self) -> Self {
        Self { x: self.x + o.x, y: self.y + o.y, z: self.z + o.z, w: self.w + o.w }
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        self.scaled(splat(self.x.simd, 1.0) / self.dot(self).sqrt())
    }

    /// Normalised in the lanes where `weight` is above zero.
    ///
    /// A choice between a new value and the stored one would compile to a masked store, which AMD's processors do slowly.
    #[inline(always)]
    pub fn normalized_where(self, weight: Lanes<S>) -> Self {
        let one = splat(self.x.simd, 1.0);
        self.scaled(weight.if_greater(splat(self.x.simd, 0.0), one / self.dot(self).sqrt(), one))
    }

    /// Linear interpolation, the short way.
    #[inline(always)]
    pub fn lerp(self, o: Self, t: Lanes<S>) -> Self {
        self.scaled(splat(self.x.simd, 1.0) - t).plus(o.scaled(t.flip_sign(self.dot(o))))
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        let minus = splat(self.x.simd, -1.0);
        Self { x: self.x.flip_sign(minus), y: self.y.flip_sign(minus), z: self.z.flip_sign(minus), w: self.w }
    }

    #[inline(always)]
    pub fn times(self, o: Self) -> Self {
        Self {
            x: (self.w * o.x + self.x * o.w) + (self.y * o.z - self.z * o.y),
            y: (self.w * o.y + self.y * o.w) + (self.z * o.x - self.x * o.z),
            z: (self.w * o.z + self.z * o.w) + (self.x * o.y - self.y * o.x),
            w: (self.w * o.w - self.x * o.x) - (self.y * o.y + self.z * o.z),
        }
    }

    /// `self` in the lanes where `a > b`, and `no` in the rest.
    #[inline(always)]
    pub fn where_greater(self, a: Lanes<S>, b: Lanes<S>, no: Self) -> Self {
        Self {
            x: a.if_greater(b, self.x, no.x),
            y: a.if_greater(b, self.y, no.y),
            z: a.if_greater(b, self.z, no.z),
            w: a.if_greater(b, self.w, no.w),
        }
    }
}
