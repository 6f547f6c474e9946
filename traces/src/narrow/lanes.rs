//! Vectors with one lane for each pair. Nothing is fused or approximated, so every instruction set gives the same bits.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use glam::Vec3A;

/// One number for each lane: 4, 8 or 16 of them, as the processor has it.
pub(super) type Wide<S> = <S as Simd>::f32s;
/// One truth for each lane.
pub(super) type Mask<S> = <S as Simd>::mask32s;

/// The width of the widest vector.
pub(super) const MOST_LANES: usize = 16;

/// Works out `$body` in a function of its own, which is compiled for `$simd` and which an optimised build inlines.
///
/// All else here is `inline(always)`, so that it is compiled for the caller's instruction set. With nothing but that,
/// an unoptimised build would need a stack frame of over a megabyte.
macro_rules! own_frame {
    ($simd:expr, $body:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}
pub(super) use own_frame;

/// `value` in every lane.
#[inline(always)]
pub(super) fn splat<S: Simd>(simd: S, value: f32) -> Wide<S> {
    Wide::<S>::splat(simd, value)
}

/// Zero in the lanes that `mask` leaves out.
#[inline(always)]
pub(super) fn only<S: Simd>(simd: S, mask: Mask<S>, value: Wide<S>) -> Wide<S> {
    mask.select(value, splat(simd, 0.0))
}

/// The lanes whose bits are set.
#[inline(always)]
pub(super) fn mask<S: Simd>(simd: S, lanes: u64) -> Mask<S> {
    Mask::<S>::from_bitmask(simd, lanes)
}

/// The numbers of the set bits, from the lowest.
#[inline(always)]
pub(super) fn bits(mut lanes: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (lanes != 0).then(|| lanes.trailing_zeros() as usize % MOST_LANES);
        lanes &= lanes.wrapping_sub(1);
        lowest
    })
}

/// In each run of four lanes, these four of that run. Those from 4 up are of `b`.
#[inline(always)]
pub(super) fn pick<S: Simd>(a: Wide<S>, b: Wide<S>, lanes: [u32; 4]) -> Wide<S> {
    // With constant lanes, all this compiles to one shuffle.
    let lanes = S::u32s::block_splat(fearless_simd::u32x4::load_array(a.token(), lanes));
    let bytes: S::u8s = ((lanes & 3) * 0x0404_0404 + 0x0302_0100).to_bytes();
    lanes.simd_lt(4).select(a.swizzle_dyn_within_blocks(bytes), b.swizzle_dyn_within_blocks(bytes))
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Wide3<S: Simd> {
    pub x: Wide<S>,
    pub y: Wide<S>,
    pub z: Wide<S>,
}

impl<S: Simd> Wide3<S> {
    #[inline(always)]
    pub fn new(x: Wide<S>, y: Wide<S>, z: Wide<S>) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3A {
        Vec3A::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: Vec3A) {
        [self.x[lane], self.y[lane], self.z[lane]] = value.to_array();
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Wide<S> {
        own_frame!(self.x.token(), self.flat_dot(other) + self.z * other.z)
    }

    /// The dot product of the parts in the XY plane.
    #[inline(always)]
    pub fn flat_dot(self, other: Self) -> Wide<S> {
        self.x * other.x + self.y * other.y
    }

    /// Less the part of `other` in the XY plane.
    #[inline(always)]
    pub fn flat_less(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z)
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        own_frame!(
            self.x.token(),
            Self::new(self.y * other.z - self.z * other.y, self.z * other.x - self.x * other.z, self.flat_cross(other))
        )
    }

    /// The Z of the cross product.
    #[inline(always)]
    pub fn flat_cross(self, other: Self) -> Wide<S> {
        self.x * other.y - self.y * other.x
    }

    /// Turned about Z by the angle of this sine and cosine.
    #[inline(always)]
    pub fn turned(self, sin: Wide<S>, cos: Wide<S>) -> Self {
        own_frame!(self.x.token(), Self::new(self.x * cos - self.y * sin, self.y * cos + self.x * sin, self.z))
    }

    /// Turned about the unit `axis` by the angle of this sine and cosine.
    #[inline(always)]
    pub fn turned_about(self, axis: Self, sin: Wide<S>, cos: Wide<S>) -> Self {
        let across = axis.cross(self);
        self + (across * sin - axis.cross(across) * (cos - 1.0))
    }

    /// Zero in the lanes that `mask` leaves out.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>) -> Self {
        let simd = self.x.token();
        Self::new(only(simd, mask, self.x), only(simd, mask, self.y), only(simd, mask, self.z))
    }

    /// `other` in the lanes of `mask`.
    #[inline(always)]
    pub fn or(self, mask: Mask<S>, other: Self) -> Self {
        Self::new(mask.select(other.x, self.x), mask.select(other.y, self.y), mask.select(other.z, self.z))
    }
}

impl<S: Simd> Add for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        own_frame!(self.x.token(), Self::new(self.x + other.x, self.y + other.y, self.z + other.z))
    }
}

impl<S: Simd> Sub for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        own_frame!(self.x.token(), Self::new(self.x - other.x, self.y - other.y, self.z - other.z))
    }
}

impl<S: Simd> Mul<Wide<S>> for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Wide<S>) -> Self {
        own_frame!(self.x.token(), Self::new(self.x * factor, self.y * factor, self.z * factor))
    }
}

/// A quaternion in each lane.
#[derive(Clone, Copy, Debug)]
pub(super) struct WideQuat<S: Simd> {
    pub vector: Wide3<S>,
    pub w: Wide<S>,
}

impl<S: Simd> WideQuat<S> {
    /// The turn that takes `from` to `self`.
    #[inline(always)]
    pub fn after(self, from: Self) -> Self {
        Self {
            vector: self.vector * from.w - from.vector * self.w + from.vector.cross(self.vector),
            w: self.w * from.w + self.vector.dot(from.vector),
        }
    }

    #[inline(always)]
    pub fn rotate(self, v: Wide3<S>) -> Wide3<S> {
        let across = self.vector.cross(v);
        let half = across * self.w + self.vector.cross(across);
        v + (half + half)
    }
}

/// Three unit axes at right angles, in world space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Basis<S: Simd>(pub [Wide3<S>; 3]);

impl<S: Simd> Basis<S> {
    /// A right-handed one with this Z, by the branchless method of Duff et al. (2017).
    #[inline(always)]
    pub fn with_z(z: Wide3<S>) -> Self {
        let one = splat(z.z.token(), 1.0);
        let sign = one.copysign(z.z);
        let a = -one / (sign + z.z);
        let b = z.x * z.y * a;
        let x = Wide3::new(one + sign * z.x * z.x * a, sign * b, -sign * z.x);
        Self([x, Wide3::new(b, sign + z.y * z.y * a, -z.y), z])
    }

    #[inline(always)]
    pub fn local(&self, world: Wide3<S>) -> Wide3<S> {
        own_frame!(world.x.token(), Wide3::new(self.0[0].dot(world), self.0[1].dot(world), self.0[2].dot(world)))
    }

    #[inline(always)]
    pub fn world(&self, local: Wide3<S>) -> Wide3<S> {
        own_frame!(local.x.token(), self.0[0] * local.x + self.0[1] * local.y + self.0[2] * local.z)
    }
}
