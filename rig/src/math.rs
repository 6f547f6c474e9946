//! The maths functions whose last bits differ between platforms.
//!
//! With the feature `libm` they come from the `libm` crate, and without it from the standard library, but for
//! [`atan2`], which is the same everywhere. The Sinew crates
//! call no others, and code of yours that must repeat on another machine can use these too. Angles are in radians.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($arg:ident),+) -> $output:ty = $libm:ident;)+) => {$(
        $(#[$doc])*
        #[inline]
        #[must_use]
        pub fn $name($($arg: f32),+) -> $output {
            #[cfg(feature = "libm")]
            return libm::$libm($($arg),+);
            #[cfg(not(feature = "libm"))]
            f32::$name($($arg),+)
        }
    )+};
}

functions! {
    /// The sine of an angle.
    sin(angle) -> f32 = sinf;
    /// The cosine of an angle.
    cos(angle) -> f32 = cosf;
    /// The sine and the cosine of an angle.
    sin_cos(angle) -> (f32, f32) = sincosf;
    /// The angle from -π/2 to π/2 with this sine; NaN outside -1 to 1.
    asin(sine) -> f32 = asinf;
    /// The angle from 0 to π with this cosine; NaN outside -1 to 1.
    acos(cosine) -> f32 = acosf;
    /// e to the power of `x`.
    exp(x) -> f32 = expf;
    /// The natural logarithm.
    ln(x) -> f32 = logf;
    /// The cube root.
    cbrt(x) -> f32 = cbrtf;
}

/// The angle of the point (`x`, `y`) from the +X axis, from -π to π, to a relative error of 3e-7.
///
/// A fighter takes about ten in a tick, and this is several times as fast as the platform's. The coefficients are those of
/// Cephes' `atanf`.
#[inline]
#[must_use]
pub fn atan2(y: f32, x: f32) -> f32 {
    const TAN_PI_8: f32 = 0.414_213_57;
    let is_steep = y.abs() > x.abs();
    let (small, large) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let tangent = if small == large { f32::from(large > 0.0) } else { small / large };
    let (base, t) = if tangent > TAN_PI_8 { (FRAC_PI_4, (tangent - 1.0) / (tangent + 1.0)) } else { (0.0, tangent) };
    let z = t * t;
    let octant = base + (t + t * z * ((z * 0.199_777_11 - 0.333_329_5) + (z * z) * (z * 0.080_537_446 - 0.138_776_85)));
    let quadrant = if is_steep { FRAC_PI_2 - octant } else { octant };
    (if x.is_sign_negative() { PI - quadrant } else { quadrant }).copysign(y)
}

#[test]
fn atan2_matches_that_of_f64() {
    let special = [0.0, -0.0, 1e-30, -1e-20, 1.0, -3e38, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let around = (-3142..3142_i16).map(|step| sin_cos(f32::from(step) * 1e-3));
    for (y, x) in special.into_iter().flat_map(|y| special.map(|x| (y, x))).chain(around) {
        let (ours, exact) = (f64::from(atan2(y, x)), f64::from(y).atan2(x.into()));
        assert!((ours - exact).abs() <= 3e-7 * exact.abs() + 1e-38 || (ours.is_nan() && exact.is_nan()), "{y} {x}");
    }
}
