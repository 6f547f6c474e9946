//! Arithmetic in vector lanes. The solver has a tree in each lane; the drive and the shown pose have a body.
#![cfg_attr(not(feature = "solver"), allow(unused, reason = "the solver uses the rest"))]

mod block;
mod number;
mod rows;
mod vector;

pub(crate) use block::{BLOCK, Reals, Rotations, Vectors, Work, run};
use fearless_simd::{Level, Simd, dispatch};
pub(crate) use number::{Lane, Mask, Real, Wide, own_frame, wide};
pub(crate) use rows::{columns, gather_placements, placements, rows};
pub(crate) use vector::{Rotation, Vector, linear};

/// The most lanes that any processor has.
pub(crate) const MOST_LANES: usize = 16;

/// The processor's best instruction set, of those that the build lets `fearless_simd` use.
#[inline]
pub(crate) fn level() -> Level {
    dispatch!(Level::new(), simd => simd.level())
}
