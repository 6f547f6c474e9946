//! [`Lanes`] on AVX2.
//!
//! The intrinsics are unsafe only because they need the processor feature; none of them takes a pointer. [`Avx2`] is
//! private to this file and is handed to a kernel in one place, behind the run-time check, so wherever one of its methods
//! runs the feature is present.

use super::{Kernel, Lanes, Row, Shorts};
use bytemuck::cast;
use std::arch::x86_64::*;
use std::ops;

/// Runs the kernel, or hands it back if this processor lacks AVX2.
#[inline]
pub(super) fn try_run<K: Kernel>(kernel: K) -> Result<(), K> {
    #[target_feature(enable = "avx2")]
    fn enter<K: Kernel>(kernel: K) {
        kernel.run::<Avx2>();
    }

    if !is_x86_feature_detected!("avx2") {
        return Err(kernel);
    }
    // SAFETY: the processor has AVX2, as just checked.
    unsafe { enter(kernel) };
    Ok(())
}

#[derive(Clone, Copy)]
struct Avx2(__m256);

macro_rules! avx2 {
    ($intrinsics:expr) => {
        // SAFETY: this runs only below `enter`, so AVX2 is present (see the top of the file).
        Avx2(unsafe { $intrinsics })
    };
}

macro_rules! operators {
    ($($operator:ident $method:ident $intrinsic:ident),*) => {$(
        impl ops::$operator for Avx2 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                avx2!($intrinsic(self.0, other.0))
            }
        }
    )*};
}

operators!(Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);

impl Lanes for Avx2 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        avx2!(_mm256_set1_ps(value))
    }

    #[inline(always)]
    fn load(row: &Row) -> Self {
        Self(cast(*row))
    }

    #[inline(always)]
    fn from_shorts(shorts: &Shorts) -> Self {
        avx2!(_mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(cast(*shorts))))
    }

    #[inline(always)]
    fn to_row(self) -> Row {
        cast(self.0)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        avx2!(_mm256_sqrt_ps(self.0))
    }

    #[inline(always)]
    fn flip_sign(self, by: Self) -> Self {
        avx2!(_mm256_xor_ps(self.0, _mm256_and_ps(by.0, _mm256_set1_ps(-0.0))))
    }

    #[inline(always)]
    fn if_greater(self, other: Self, yes: Self, no: Self) -> Self {
        avx2!(_mm256_blendv_ps(no.0, yes.0, _mm256_cmp_ps::<_CMP_GT_OQ>(self.0, other.0)))
    }

    #[inline(always)]
    fn pair_halves(self, other: Self) -> [Self; 2] {
        [avx2!(_mm256_permute2f128_ps::<0x20>(self.0, other.0)), avx2!(_mm256_permute2f128_ps::<0x31>(self.0, other.0))]
    }

    #[inline(always)]
    fn spread<const I: usize>(self) -> Self {
        avx2!(_mm256_permutevar_ps(self.0, _mm256_set1_epi32(I as i32)))
    }

    #[inline(always)]
    fn load_half<const H: usize>(row: &Row) -> Self {
        let half = bytemuck::cast_ref::<Row, [__m128; 2]>(row)[H];
        avx2!(_mm256_set_m128(half, half))
    }

    #[inline(always)]
    fn high_only(self) -> Self {
        avx2!(_mm256_blend_ps::<0x0f>(self.0, _mm256_setzero_ps()))
    }
}
