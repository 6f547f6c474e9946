//! Eight `f32`, which the hierarchy kernel sees as two halves of four.

use super::{Row, Shorts};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i16x8, u8x32, u32x8};

pub(crate) type Lanes<S> = f32x8<S>;

#[inline(always)]
pub(super) fn splat<S: Simd>(simd: S, value: f32) -> Lanes<S> {
    Lanes::splat(simd, value)
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, row: &Row) -> Lanes<S> {
    Lanes::load_array_ref(simd, &row.0)
}

#[inline(always)]
pub(super) fn load_shorts<S: Simd>(simd: S, shorts: &Shorts) -> Lanes<S> {
    let (low, high) = i16x8::load_array_ref(simd, &shorts.0).widen();
    low.combine(high).to_float()
}

/// Half `H` of `row` in both halves.
#[inline(always)]
pub(super) fn load_half<S: Simd, const H: usize>(simd: S, row: &Row) -> Lanes<S> {
    Lanes::block_splat(f32x4::load_array_ref(simd, &row.0.as_chunks().0[H]))
}

/// What the kernels do to lanes, beside arithmetic.
pub(super) trait Shuffle: Sized {
    fn to_row(self) -> Row;
    /// Negated in the lanes where `by` has its sign bit set.
    fn flip_sign(self, by: Self) -> Self;
    /// `yes` in the lanes where `self > other`, and `no` in the rest.
    fn if_greater(self, other: Self, yes: Self, no: Self) -> Self;
    /// The low halves of both vectors, then the high halves of both.
    fn pair_halves(self, other: Self) -> [Self; 2];
    /// In each half, the four `lanes` of that half. Those from 4 up are of `other`.
    fn pick(self, other: Self, lanes: [u32; 4]) -> Self;
    /// Each half filled with its own lane `I`.
    fn spread<const I: u32>(self) -> Self;
    /// Zero in the low half; the high half kept.
    fn high_only(self) -> Self;
}

impl<S: Simd> Shuffle for Lanes<S> {
    #[inline(always)]
    fn to_row(self) -> Row {
        Row(self.to_array())
    }

    #[inline(always)]
    fn flip_sign(self, by: Self) -> Self {
        Self::from_bits(self.to_bits() ^ (by.to_bits() & (1 << 31)))
    }

    #[inline(always)]
    fn if_greater(self, other: Self, yes: Self, no: Self) -> Self {
        self.simd_gt(other).select(yes, no)
    }

    #[inline(always)]
    fn pair_halves(self, other: Self) -> [Self; 2] {
        let (own, other) = (self.split(), other.split());
        [own.0.combine(other.0), own.1.combine(other.1)]
    }

    #[inline(always)]
    fn pick(self, other: Self, [a, b, c, d]: [u32; 4]) -> Self {
        // With constant lanes, all this compiles to one shuffle.
        let lanes = u32x8::load_array(self.simd, [a, b, c, d, a, b, c, d]);
        let bytes: u8x32<S> = ((lanes & 3) * 0x0404_0404 + 0x0302_0100).to_bytes();
        lanes.simd_lt(4).select(self.swizzle_dyn_within_blocks(bytes), other.swizzle_dyn_within_blocks(bytes))
    }

    #[inline(always)]
    fn spread<const I: u32>(self) -> Self {
        let bytes: u8x32<S> = u32x8::splat(self.simd, 0x0302_0100 + 0x0404_0404 * I).to_bytes();
        self.swizzle_dyn_within_blocks(bytes)
    }

    #[inline(always)]
    fn high_only(self) -> Self {
        Self::from_bits(self.to_bits() & u32x8::load_array(self.simd, [0, 0, 0, 0, !0, !0, !0, !0]))
    }
}
