//! The vector kernels: eight joints at a time, each component in its own row.
//!
//! A kernel is written once, and runs on the best instruction set that the processor has. All give the same bits, because
//! all do the same correctly rounded operations in the same order: no fused multiply-add and no approximate reciprocal.

mod blend;
mod data;
mod hierarchy;
mod lanes;
mod quat;
mod sample;
#[cfg(test)]
mod tests;

pub(crate) use blend::{Add, Between, Mean, Mix, Subtract};
pub(crate) use data::{Block, LANES, Matrix, Row, Shorts};
pub(crate) use hierarchy::{Link, ToModel};
pub(crate) use sample::{Key, RangedRow, Sample};

use fearless_simd::{Level, Simd, dispatch};

/// One operation with its arguments.
///
/// `run` and all that it calls must be `#[inline(always)]` and use no closures on vectors, so that it is compiled with
/// the features of the entry point. Otherwise every intrinsic becomes a call.
pub(crate) trait Kernel {
    fn run<S: Simd>(self, simd: S);
}

/// Runs a kernel on the best instruction set that this processor has.
#[inline]
pub(crate) fn run(kernel: impl Kernel) {
    run_on(Level::new(), kernel);
}

#[inline]
fn run_on(level: Level, kernel: impl Kernel) {
    dispatch!(level, simd => kernel.run(simd));
}
