//! Numbers of eight bodies side by side, as they are kept between steps, and running code on them.

use fearless_simd::Simd;

use super::{Real, Rotation, Vector};
use crate::glam::{Quat, Vec3};

/// The bodies in a block. A character has too few to fill wider vectors.
pub(crate) const BLOCK: usize = 8;

/// One number for each body of a block. Its methods take a body's number in the whole character.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(align(32))]
pub(crate) struct Reals(pub [f32; BLOCK]);

impl Reals {
    #[inline(always)]
    pub fn get(&self, body: usize) -> f32 {
        self.0[body % BLOCK]
    }

    #[inline(always)]
    pub fn set(&mut self, body: usize, value: f32) {
        self.0[body % BLOCK] = value;
    }

    /// The lanes from `first` on, which is a multiple of their number.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, first: usize) -> Real<S> {
        Real::load(simd, &self.0[first % BLOCK / Real::<S>::LANES * Real::<S>::LANES..])
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, first: usize, values: Real<S>) {
        values.store(&mut self.0[first % BLOCK / Real::<S>::LANES * Real::<S>::LANES..]);
    }
}

/// Declares the same for something of several numbers.
macro_rules! block {
    ($block:ident of $one:ident in $wide:ident { $($field:ident),* }) => {
        #[derive(Clone, Copy, Debug, Default)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub(crate) struct $block {
            $(pub $field: Reals),*
        }

        impl $block {
            #[inline(always)]
            pub fn get(&self, body: usize) -> $one {
                $one::from_array([$(self.$field.get(body)),*])
            }

            #[inline(always)]
            pub fn load<S: Simd>(&self, simd: S, first: usize) -> $wide<S> {
                $wide { $($field: self.$field.load(simd, first)),* }
            }

            #[inline(always)]
            pub fn store<S: Simd>(&mut self, first: usize, values: $wide<S>) {
                $(self.$field.store(first, values.$field);)*
            }
        }
    };
}
block!(Vectors of Vec3 in Vector { x, y, z });
block!(Rotations of Quat in Rotation { x, y, z, w });

impl Rotations {
    pub const IDENTITY: Self = {
        let zero: Reals = Reals([0.0; BLOCK]);
        Self { x: zero, y: zero, z: zero, w: Reals([1.0; BLOCK]) }
    };
}

impl Vectors {
    pub fn splat(value: Vec3) -> Self {
        Self { x: Reals([value.x; BLOCK]), y: Reals([value.y; BLOCK]), z: Reals([value.z; BLOCK]) }
    }

    #[inline(always)]
    pub fn set(&mut self, body: usize, value: Vec3) {
        self.x.set(body, value.x);
        self.y.set(body, value.y);
        self.z.set(body, value.z);
    }
}

/// Code that has one body in each lane.
pub(crate) trait Work {
    type Output;

    /// It must be `inline(always)`.
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

/// Runs it in the widest vectors that the processor has, up to a block.
#[inline]
pub(crate) fn run<W: Work>(work: W) -> W::Output {
    let level: fearless_simd::Level = super::level();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(simd) = level.as_avx2() {
        return super::own_frame!(simd, work.run(simd));
    }
    #[cfg(target_arch = "x86_64")]
    {
        let simd = level.as_sse2().expect("every x86-64 processor has SSE2");
        super::own_frame!(simd, work.run(simd))
    }
    #[cfg(not(target_arch = "x86_64"))]
    fearless_simd::dispatch!(level, simd => work.run(simd))
}
