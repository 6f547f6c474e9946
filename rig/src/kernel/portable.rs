//! [`Lanes`] on two four-wide vectors: SSE2, NEON, WebAssembly SIMD or plain floats, whichever the target has.

use super::{Kernel, Lanes, Row, Shorts};
use bytemuck::cast;
use std::ops;
use wide::f32x4;

#[inline(never)]
pub(super) fn run(kernel: impl Kernel) {
    kernel.run::<Portable>();
}

#[derive(Clone, Copy)]
struct Portable(f32x4, f32x4);

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl ops::$operator for Portable {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0), self.1.$method(other.1))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Lanes for Portable {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(f32x4::splat(value), f32x4::splat(value))
    }

    #[inline(always)]
    fn load(row: &Row) -> Self {
        let [low, high] = cast(*row);
        Self(low, high)
    }

    #[inline(always)]
    fn from_shorts(shorts: &Shorts) -> Self {
        let [low, high] = cast(wide::i32x8::from_i16x8(cast(*shorts)).round_float());
        Self(low, high)
    }

    #[inline(always)]
    fn to_row(self) -> Row {
        cast([self.0, self.1])
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt(), self.1.sqrt())
    }

    #[inline(always)]
    fn flip_sign(self, by: Self) -> Self {
        let sign = f32x4::splat(-0.0);
        Self(self.0 ^ (by.0 & sign), self.1 ^ (by.1 & sign))
    }

    #[inline(always)]
    fn if_greater(self, other: Self, yes: Self, no: Self) -> Self {
        Self(self.0.simd_gt(other.0).select(yes.0, no.0), self.1.simd_gt(other.1).select(yes.1, no.1))
    }

    #[inline(always)]
    fn pair_halves(self, other: Self) -> [Self; 2] {
        [Self(self.0, other.0), Self(self.1, other.1)]
    }

    #[inline(always)]
    fn spread<const I: usize>(self) -> Self {
        Self(f32x4::splat(self.0.to_array()[I]), f32x4::splat(self.1.to_array()[I]))
    }

    #[inline(always)]
    fn load_half<const H: usize>(row: &Row) -> Self {
        let half = bytemuck::cast_ref::<Row, [f32x4; 2]>(row)[H];
        Self(half, half)
    }

    #[inline(always)]
    fn high_only(self) -> Self {
        Self(f32x4::ZERO, self.1)
    }
}
