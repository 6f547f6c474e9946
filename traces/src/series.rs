//! Sines and arc tangents as series, so that no platform library is involved and a vector of lanes can use them too.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::ops::{Add, Mul};

/// An `f32`, or a vector of them.
pub(crate) trait Number:
    Copy + Add<Output = Self> + Mul<Output = Self> + Add<f32, Output = Self> + Mul<f32, Output = Self>
{
}

impl<T: Copy + Add<Output = T> + Mul<Output = T> + Add<f32, Output = T> + Mul<f32, Output = T>> Number for T {}

pub(crate) const TAN_PI_8: f32 = 0.414_213_57;

/// `sin(x)/x` and `cos(x)` for `|x| <= π/2`, to `f32` precision.
#[inline(always)]
pub(crate) fn sinc_cos<T: Number>(x: T) -> (T, T) {
    let x2 = x * x;
    // The last term of each takes in most of the one after it.
    (
        series(x2, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -2.467e-8]),
        series(x2, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -2.705e-7]),
    )
}

/// The polynomial with these coefficients, from the lowest. A closure would not be compiled for the caller's vectors.
#[inline(always)]
fn series<T: Number>(x: T, c: [f32; 6]) -> T {
    let x2 = x * x;
    (x * c[1] + c[0]) + x2 * (x * c[3] + c[2]) + (x2 * x2) * (x * c[5] + c[4])
}

/// For `|x| <= tan(π/8)`, with the coefficients of Cephes' `atanf`.
#[inline(always)]
pub(crate) fn atan<T: Number>(x: T) -> T {
    let z = x * x;
    x + x * z * ((z * 0.199_777_11 + -0.333_329_5) + (z * z) * (z * 0.080_537_446 + -0.138_776_85))
}

/// `atan2` in the first quadrant.
#[inline(always)]
pub(crate) fn angle(sin: f32, cos: f32) -> f32 {
    let (base, over, under) = if sin <= TAN_PI_8 * cos {
        (0.0, sin, cos)
    } else if cos <= TAN_PI_8 * sin {
        (FRAC_PI_2, -cos, sin)
    } else {
        (FRAC_PI_4, sin - cos, sin + cos)
    };
    base + atan(over / under)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_match_the_platform_functions() {
        for i in 0..=2000 {
            let x = FRAC_PI_2 * i as f32 / 2000.0;
            let (sin, cos) = f64::from(x).sin_cos();
            let ours = sinc_cos(x);
            assert!((f64::from(ours.0 * x) - sin).abs() < 3e-7 && (f64::from(ours.1) - cos).abs() < 3e-7, "{x}");
            assert!((angle(sin as f32, cos.abs() as f32) - x).abs() < 3e-7, "{x}");
        }
    }
}
