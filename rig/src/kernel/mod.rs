//! The vector kernels: eight joints at a time, each component in its own row.
//!
//! A kernel is written once against [`Lanes`] and runs on AVX2 where the processor has it, otherwise on portable
//! four-wide vectors. Both give the same bits, because both do the same correctly rounded operations in the same order:
//! no fused multiply-add and no approximate reciprocal. All of the workspace's `unsafe` is in `avx2`.

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "AVX2 intrinsics, entered only after a run-time check")]
mod avx2;
mod blend;
mod data;
mod hierarchy;
mod portable;
mod quat;
mod sample;
#[cfg(test)]
mod tests;

pub(crate) use blend::{Add, Between, Mean, Mix, Subtract};
pub(crate) use data::{Block, LANES, Matrix, Row, Shorts};
pub(crate) use hierarchy::ToModel;
pub(crate) use sample::{Key, RangedRow, Sample};

use std::ops;

/// Eight `f32`, seen by the hierarchy kernel as two halves of four.
pub(crate) trait Lanes:
    Copy + ops::Add<Output = Self> + ops::Sub<Output = Self> + ops::Mul<Output = Self> + ops::Div<Output = Self>
{
    fn splat(value: f32) -> Self;
    fn load(row: &Row) -> Self;
    fn from_shorts(shorts: &Shorts) -> Self;
    fn to_row(self) -> Row;
    fn sqrt(self) -> Self;
    /// Negated in the lanes where `by` has its sign bit set.
    fn flip_sign(self, by: Self) -> Self;
    /// `yes` in the lanes where `self > other`, and `no` in the rest.
    fn if_greater(self, other: Self, yes: Self, no: Self) -> Self;
    /// The low halves of both vectors, then the high halves of both.
    fn pair_halves(self, other: Self) -> [Self; 2];
    /// Each half filled with its own lane `I`.
    fn spread<const I: usize>(self) -> Self;
    /// Half `H` of `row` in both halves.
    fn load_half<const H: usize>(row: &Row) -> Self;
    /// Zero in the low half; the high half kept.
    fn high_only(self) -> Self;
}

/// One operation with its arguments.
///
/// `run` and all that it calls must be `#[inline(always)]` and use no closures on vectors, so that it is compiled with
/// the features of the entry point. Otherwise every intrinsic becomes a call.
pub(crate) trait Kernel {
    fn run<L: Lanes>(self);
}

/// Runs a kernel on the widest vectors that this processor has.
#[inline]
pub(crate) fn run(kernel: impl Kernel) {
    #[cfg(target_arch = "x86_64")]
    let Err(kernel) = avx2::try_run(kernel) else { return };
    portable::run(kernel);
}
