//! Blending kernels. Their callers have checked that sizes match and weights are finite.

use super::lanes::{Lanes, Shuffle, load, splat};
use super::quat::{Quats, lerp};
use super::{Block, Kernel};
use crate::{Layer, Mask, Region};
use fearless_simd::Simd;

const VECTOR_ROWS: std::ops::Range<usize> = Block::TRANSLATION..Block::ROWS;

/// `weight` times the layer's mask on one block.
#[inline(always)]
fn masked<S: Simd>(simd: S, layer: &Layer<'_>, weight: f32, block: usize) -> Lanes<S> {
    match layer.mask {
        Some(mask) => splat(simd, weight) * load(simd, &mask.rows[block]),
        None => splat(simd, weight),
    }
}

/// `a` at `t` = 0 and `b` at 1.
pub(crate) struct Between<'a> {
    pub a: &'a [Block],
    pub b: &'a [Block],
    pub t: f32,
    pub out: &'a mut [Block],
}

impl Kernel for Between<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let t = splat(simd, self.t);
        for ((out, a), b) in self.out.iter_mut().zip(self.a).zip(self.b) {
            Quats::load(simd, a).lerp(Quats::load(simd, b), t).normalized().store(out);
            for row in VECTOR_ROWS {
                out.0[row] = lerp(load(simd, &a.0[row]), load(simd, &b.0[row]), t).to_row();
            }
        }
    }
}

/// Moves `out` toward a layer. A joint without weight keeps its value.
pub(crate) struct Mix<'a> {
    pub region: Region,
    pub layer: Layer<'a>,
    pub out: &'a mut [Block],
}

impl Kernel for Mix<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Layer { pose, weight, mask } = self.layer;
        let reached = self.region & mask.map_or(Region::ALL, Mask::reached);
        let covered = if weight < 1.0 { Region::NONE } else { mask.map_or(Region::ALL, Mask::covered) };
        for (index, (out, other)) in self.out.iter_mut().zip(&pose.blocks).enumerate() {
            if !reached.has_block(index) {
                continue;
            }
            if covered.has_block(index) {
                for row in 0..Block::ROWS {
                    out.0[row] = load(simd, &other.0[row]).to_row();
                }
                continue;
            }
            let t: Lanes<S> = masked(simd, &self.layer, weight, index);
            Quats::load(simd, out).lerp(Quats::load(simd, other), t).normalized_where(t).store(out);
            for row in VECTOR_ROWS {
                out.0[row] = lerp(load(simd, &out.0[row]), load(simd, &other.0[row]), t).to_row();
            }
        }
    }
}

/// The weighted mean of any number of layers, of which the largest weight is `heaviest`, above zero.
pub(crate) struct Mean<'a> {
    pub layers: &'a [Layer<'a>],
    pub heaviest: f32,
    pub out: &'a mut [Block],
}

impl Kernel for Mean<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let zero = splat(simd, 0.0);
        // Ties in weight are broken by the quaternions themselves, so that the order of the layers cannot matter.
        let tie_break = Quats::splat(simd, [1e-5, 2.3e-5, 4.1e-5, 7.7e-5]);
        for (index, out) in self.out.iter_mut().enumerate() {
            // Each joint's rotations are summed on the side of its heaviest one.
            let (mut total, mut best, mut side) = (zero, zero, Quats::splat(simd, [0.0; 4]));
            for layer in self.layers {
                let weight: Lanes<S> = masked(simd, layer, layer.weight.max(0.0) / self.heaviest, index);
                let rotation = Quats::load(simd, &layer.pose.blocks[index]);
                let tie = rotation.dot(tie_break);
                let score = weight + weight * tie.flip_sign(tie);
                side = rotation.where_greater(score, best, side);
                best = score.if_greater(best, score, best);
                total += weight;
            }
            // A joint without weight has what it had as its only input.
            let kept = total.if_greater(zero, zero, splat(simd, 1.0));
            let mut rotations = Quats::splat(simd, [0.0; 4]).plus(Quats::load(simd, out).scaled(kept));
            let mut vectors = [zero; 6];
            for (sum, row) in vectors.iter_mut().zip(&out.0[VECTOR_ROWS]) {
                *sum += load(simd, row) * kept;
            }
            for layer in self.layers {
                let share = masked(simd, layer, layer.weight.max(0.0) / self.heaviest, index) / (total + kept);
                let block = &layer.pose.blocks[index];
                let rotation = Quats::load(simd, block);
                rotations = rotations.plus(rotation.scaled(share.flip_sign(rotation.dot(side))));
                for (sum, row) in vectors.iter_mut().zip(&block.0[VECTOR_ROWS]) {
                    *sum += load(simd, row) * share;
                }
            }
            rotations.normalized_where(total).store(out);
            for (sum, row) in vectors.into_iter().zip(&mut out.0[VECTOR_ROWS]) {
                *row = sum.to_row();
            }
        }
    }
}

/// Holds a translation or scale to the range of a pose, so that repeated sums and products cannot overflow.
#[inline(always)]
fn bounded<S: Simd>(value: Lanes<S>) -> Lanes<S> {
    let limit = splat(value.simd, 1e12);
    value.flip_sign(value).if_greater(limit, limit.flip_sign(value), value)
}

/// Applies an additive layer to `out`.
pub(crate) struct Add<'a> {
    pub layer: Layer<'a>,
    pub out: &'a mut [Block],
}

impl Kernel for Add<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        for (index, (out, delta)) in self.out.iter_mut().zip(&self.layer.pose.blocks).enumerate() {
            let t: Lanes<S> = masked(simd, &self.layer, self.layer.weight, index);
            let own = Quats::load(simd, out);
            let turn = Quats::splat(simd, [0.0, 0.0, 0.0, 1.0]).lerp(Quats::load(simd, delta), t);
            own.times(turn).normalized_where(t).store(out);
            for row in Block::TRANSLATION..Block::SCALE {
                out.0[row] = bounded(load(simd, &out.0[row]) + load(simd, &delta.0[row]) * t).to_row();
            }
            for row in Block::SCALE..Block::ROWS {
                out.0[row] =
                    bounded(load(simd, &out.0[row]) * lerp(splat(simd, 1.0), load(simd, &delta.0[row]), t)).to_row();
            }
        }
    }
}

/// Turns `out` into its difference from `reference`.
pub(crate) struct Subtract<'a> {
    pub reference: &'a [Block],
    pub out: &'a mut [Block],
}

impl Kernel for Subtract<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        for (out, reference) in self.out.iter_mut().zip(self.reference) {
            Quats::load(simd, reference).conjugate().times(Quats::load(simd, out)).normalized().store(out);
            for row in Block::TRANSLATION..Block::SCALE {
                out.0[row] = bounded(load(simd, &out.0[row]) - load(simd, &reference.0[row])).to_row();
            }
            for row in Block::SCALE..Block::ROWS {
                let base = load(simd, &reference.0[row]);
                let ratio = bounded(load(simd, &out.0[row]) / base);
                out.0[row] = base.flip_sign(base).if_greater(splat(simd, 0.0), ratio, splat(simd, 1.0)).to_row();
            }
        }
    }
}
