//! One number in each lane. Nothing is fused or approximated, so every instruction set gives the same bits.
//!
//! All of it is `inline(always)`, and so compiled for the caller's instruction set. A closure would not be: use loops.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;

/// Works out `$body` in a function of its own, which is compiled for `$simd`. With nothing but `inline(always)`, an
/// unoptimised build would need a stack frame of megabytes.
macro_rules! own_frame {
    ($simd:expr, $body:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use own_frame;

/// Something that has one value in each lane.
pub(crate) trait Wide<S: Simd>: Copy {
    /// The value in one lane.
    type One;

    fn zero(simd: S) -> Self;
    fn get(&self, lane: usize) -> Self::One;
    fn set(&mut self, lane: usize, value: &Self::One);
    /// Its own value in the lanes of `mask`, and `other` in the rest.
    fn or(self, mask: Mask<S>, other: Self) -> Self;

    /// Asks for each lane's value.
    fn gather(simd: S, value: impl Fn(Lane) -> Self::One) -> Self;

    /// Takes `value` in the lanes of `mask`.
    #[inline(always)]
    fn update(&mut self, mask: Mask<S>, value: Self) {
        // If the compiler saw where the old value comes from, it would use a masked store, which is slow on AMD's processors.
        *self = value.or(mask, *std::hint::black_box(&*self));
    }

    /// The same value in every lane.
    #[inline(always)]
    fn all(simd: S, value: Self::One) -> Self
    where
        Self::One: Copy,
    {
        Self::gather(simd, |_| value)
    }
}

/// A lane's number.
pub(crate) type Lane = usize;

#[derive(Clone, Copy)]
pub(crate) struct Real<S: Simd>(S::f32s);

#[derive(Clone, Copy)]
pub(crate) struct Mask<S: Simd>(S::mask32s);

impl<S: Simd> Wide<S> for Real<S> {
    type One = f32;

    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self::splat(simd, 0.0)
    }

    /// Adding zero turns -0 into 0. The sign of a zero is all that a lane's neighbours can change.
    #[inline(always)]
    fn get(&self, lane: usize) -> f32 {
        self.0.as_slice()[lane % Self::LANES] + 0.0
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, value: &f32) {
        self.0.as_mut_slice()[lane % Self::LANES] = *value;
    }

    #[inline(always)]
    fn gather(simd: S, value: impl Fn(Lane) -> f32) -> Self {
        Self(S::f32s::from_fn(simd, value))
    }

    #[inline(always)]
    fn or(self, mask: Mask<S>, other: Self) -> Self {
        Self(mask.0.select(self.0, other.0))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait for Real<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl<S: Simd> $trait<f32> for Real<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(self.same(other))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> AddAssign for Real<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<S: Simd> Neg for Real<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Real<S> {
    pub const LANES: usize = <S::f32s as SimdBase<S>>::LEN;

    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self(S::f32s::splat(simd, value))
    }

    /// The first numbers of a slice.
    #[inline(always)]
    pub fn load(simd: S, numbers: &[f32]) -> Self {
        Self(S::f32s::from_slice(simd, &numbers[..Self::LANES]))
    }

    #[inline(always)]
    pub fn store(self, numbers: &mut [f32]) {
        self.0.store_slice(&mut numbers[..Self::LANES]);
    }

    /// The numbers of both in turn: the first half, and the second.
    #[inline(always)]
    pub fn zip(self, other: Self) -> (Self, Self) {
        let (first, second) = self.0.interleave(other.0);
        (Self(first), Self(second))
    }

    /// The reverse: the even numbers of both, and the odd.
    #[inline(always)]
    pub fn unzip(self, other: Self) -> (Self, Self) {
        let (even, odd) = self.0.deinterleave(other.0);
        (Self(even), Self(odd))
    }

    #[inline(always)]
    pub fn simd(self) -> S {
        self.0.token()
    }

    /// `value` in as many lanes.
    #[inline(always)]
    pub fn same(self, value: f32) -> Self {
        Self::splat(self.simd(), value)
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        self.same(1.0) / self
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    #[inline(always)]
    pub fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    #[inline(always)]
    pub fn at_least(self, least: f32) -> Self {
        self.max(self.same(least))
    }

    #[inline(always)]
    pub fn at_most(self, most: f32) -> Self {
        self.min(self.same(most))
    }

    #[inline(always)]
    pub fn above(self, other: Self) -> Mask<S> {
        Mask(self.0.simd_gt(other.0))
    }

    /// False for NaN.
    #[inline(always)]
    pub fn below(self, limit: f32) -> Mask<S> {
        self.same(limit).above(self)
    }

    #[inline(always)]
    pub fn is_positive(self) -> Mask<S> {
        self.above(self.same(0.0))
    }

    #[inline(always)]
    pub fn is_negative(self) -> Mask<S> {
        self.same(0.0).above(self)
    }

    /// Zero in the lanes that `mask` leaves out.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>) -> Self {
        self.or(mask, self.same(0.0))
    }

    /// The factor, up to 1, that brings something of this size within `cap`.
    #[inline(always)]
    pub fn factor_within(self, cap: Self) -> Self {
        (cap / self.at_least(1e-20)).at_most(1.0)
    }

    /// The angle of the point (`x`, `self`) for an `x` that is not negative, to within 0.00002 rad. The polynomial is
    /// 4.4.47 of Abramowitz and Stegun.
    #[inline(always)]
    pub fn half_plane_angle(self, x: Self) -> Self {
        let y = self.abs();
        let tangent = y.min(x) / y.max(x).at_least(1e-20);
        let square = tangent * tangent;
        let series = ((square * 0.020_835_1 - 0.085_133) * square + 0.180_141) * square - 0.330_299_5;
        let angle = (series * square + 0.999_866) * tangent;
        let angle = (-angle + FRAC_PI_2).or(y.above(x), angle);
        (-angle).or(self.is_negative(), angle)
    }

    /// The same angle within π of zero, for one that is within 3π.
    #[inline(always)]
    pub fn wrapped(self) -> Self {
        let turn = self.same(2.0 * PI);
        self - turn.only(self.above(self.same(PI))) + turn.only(self.same(-PI).above(self))
    }
}

impl<S: Simd> Mask<S> {
    /// Lane `i` is set if bit `i` is.
    #[inline(always)]
    pub fn from_bits(simd: S, bits: u32) -> Self {
        Self(S::mask32s::from_bitmask(simd, u64::from(bits)))
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0.to_bitmask() as u32
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.bits() != 0
    }
}

impl<S: Simd> BitAnd for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<S: Simd> BitOr for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<S: Simd> Not for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// Declares a struct with lanes, whose value in one lane is `$one`, with the same fields.
macro_rules! wide {
    ($(#[$doc:meta])* $visibility:vis $wide:ident of $one:ty { $($field:ident: $type:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        $visibility struct $wide<S: Simd> {
            $(pub $field: $type<S>),*
        }

        impl<S: Simd> Wide<S> for $wide<S> {
            type One = $one;

            #[inline(always)]
            fn zero(simd: S) -> Self {
                Self { $($field: Wide::zero(simd)),* }
            }

            #[inline(always)]
            fn get(&self, lane: usize) -> $one {
                let mut one = <$one>::default();
                $(one.$field = self.$field.get(lane);)*
                one
            }

            #[inline(always)]
            fn set(&mut self, lane: usize, value: &$one) {
                $(self.$field.set(lane, &value.$field);)*
            }

            #[inline(always)]
            fn gather(simd: S, value: impl Fn(usize) -> $one) -> Self {
                Self { $($field: Wide::gather(simd, #[inline(always)] |lane| value(lane).$field)),* }
            }

            #[inline(always)]
            fn or(self, mask: Mask<S>, other: Self) -> Self {
                Self { $($field: self.$field.or(mask, other.$field)),* }
            }
        }
    };
}
pub(crate) use wide;
