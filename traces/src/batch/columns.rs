//! A block of pairs in memory, with one column for each number. The layout is the same for every width of vector.

use fearless_simd::prelude::*;

use super::group::{Frame, Group};
use super::lanes::{Wide, Wide3, own_frame};

/// Pairs that are searched together: one bit of a [`Bits`] for each.
pub(super) const BLOCK: usize = Bits::BITS as usize;
pub(super) type Bits = u128;
/// One cache line more for each column, or the same lanes of all columns would compete for a few sets of the cache.
const PADDING: usize = 16;

/// One number for each pair of a block.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Column(pub [f32; BLOCK + PADDING]);

impl Column {
    pub const ZERO: Self = Self([0.0; BLOCK + PADDING]);

    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, first: usize) -> Wide<S> {
        Wide::<S>::from_slice(simd, &self.0[first..first + Wide::<S>::LEN])
    }

    #[inline(always)]
    pub fn write<S: Simd>(&mut self, first: usize, lanes: Wide<S>) {
        lanes.store_slice(&mut self.0[first..first + Wide::<S>::LEN]);
    }
}

/// One vector for each pair of a block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Column3([Column; 3]);

impl Column3 {
    pub const ZERO: Self = Self([Column::ZERO; 3]);

    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, first: usize) -> Wide3<S> {
        own_frame!(
            simd,
            Wide3::new(self.0[0].read(simd, first), self.0[1].read(simd, first), self.0[2].read(simd, first))
        )
    }

    #[inline(always)]
    pub fn write<S: Simd>(&mut self, first: usize, lanes: Wide3<S>) {
        own_frame!(lanes.x.token(), {
            self.0[0].write::<S>(first, lanes.x);
            self.0[1].write::<S>(first, lanes.y);
            self.0[2].write::<S>(first, lanes.z);
        })
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> glam::Vec3 {
        glam::Vec3::new(self.0[0].0[index], self.0[1].0[index], self.0[2].0[index])
    }
}

/// Declares the columns of a struct of vectors and numbers, and how lanes move in and out of them.
macro_rules! columns {
    ($name:ident of $lanes:ident: $($vector:ident)+, $($number:ident)+) => {
        #[derive(Clone, Debug)]
        pub(super) struct $name {
            $(pub $vector: Column3,)+
            $(pub $number: Column,)+
        }

        impl $name {
            pub const ZERO: Self = Self { $($vector: Column3::ZERO,)+ $($number: Column::ZERO,)+ };

            #[inline(always)]
            pub fn read<S: Simd>(&self, simd: S, first: usize) -> $lanes<S> {
                $lanes { $($vector: self.$vector.read(simd, first),)+ $($number: self.$number.read(simd, first),)+ }
            }

            #[inline(always)]
            pub fn write<S: Simd>(&mut self, first: usize, lanes: &$lanes<S>) {
                $(self.$vector.write(first, lanes.$vector);)+
                $(self.$number.write::<S>(first, lanes.$number);)+
            }

            #[inline(always)]
            #[allow(dead_code, reason = "only groups are packed")]
            pub fn copy_lane(&mut self, from: usize, to: usize) {
                $(for column in &mut self.$vector.0 {
                    column.0[to] = column.0[from];
                })+
                $(self.$number.0[to] = self.$number.0[from];)+
            }
        }
    };
}

columns!(
    Groups of Group: start steady turning inward half half_turning half_inward core_middle core_half,
    own_turning_x own_turning_y rate own_rate per_half per_core_half skins speed acceleration time end
);
columns!(Frames of Frame: x y z origin steady spin, sign target_radius);
