//! The maths functions whose last bits differ between platforms.
//!
//! With the feature `libm` they come from the `libm` crate, and without it from the standard library. The Sinew crates
//! call no others, and code of yours that must repeat on another machine can use these too. Angles are in radians.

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
    /// The angle of the point (`x`, `y`) from the +X axis, from -π to π.
    atan2(y, x) -> f32 = atan2f;
    /// e to the power of `x`.
    exp(x) -> f32 = expf;
    /// The natural logarithm.
    ln(x) -> f32 = logf;
    /// The cube root.
    cbrt(x) -> f32 = cbrtf;
}
