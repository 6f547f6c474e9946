//! Blending kernels. Their callers have checked that sizes match and weights are finite.

use super::quat::{Quats, lerp};
use super::{Block, Kernel, Lanes};
use crate::Layer;

const VECTOR_ROWS: std::ops::Range<usize> = Block::TRANSLATION..Block::ROWS;

/// `weight` times the layer's mask on one block.
#[inline(always)]
fn masked<L: Lanes>(layer: &Layer<'_>, weight: f32, block: usize) -> L {
    match layer.mask {
        Some(mask) => L::splat(weight) * L::load(&mask.rows[block]),
        None => L::splat(weight),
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
    fn run<L: Lanes>(self) {
        let t = L::splat(self.t);
        for ((out, a), b) in self.out.iter_mut().zip(self.a).zip(self.b) {
            Quats::load(a).nlerp(Quats::load(b), t).store(out);
            for row in VECTOR_ROWS {
                out.0[row] = lerp(L::load(&a.0[row]), L::load(&b.0[row]), t).to_row();
            }
        }
    }
}

/// Moves `out` toward a layer. A joint without weight keeps its bits.
pub(crate) struct Mix<'a> {
    pub layer: Layer<'a>,
    pub out: &'a mut [Block],
}

impl Kernel for Mix<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (index, (out, other)) in self.out.iter_mut().zip(&self.layer.pose.blocks).enumerate() {
            let t: L = masked(&self.layer, self.layer.weight, index);
            let own = Quats::load(out);
            own.nlerp(Quats::load(other), t).where_greater(t, L::splat(0.0), own).store(out);
            for row in VECTOR_ROWS {
                out.0[row] = lerp(L::load(&out.0[row]), L::load(&other.0[row]), t).to_row();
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
    fn run<L: Lanes>(self) {
        let zero = L::splat(0.0);
        // Ties in weight are broken by the quaternions themselves, so that the order of the layers cannot matter.
        let tie_break = Quats::<L>::splat([1e-5, 2.3e-5, 4.1e-5, 7.7e-5]);
        for (index, out) in self.out.iter_mut().enumerate() {
            // Each joint's rotations are summed on the side of its heaviest one.
            let (mut total, mut best, mut side) = (zero, zero, Quats::splat([0.0; 4]));
            for layer in self.layers {
                let weight: L = masked(layer, layer.weight.max(0.0) / self.heaviest, index);
                let rotation = Quats::load(&layer.pose.blocks[index]);
                let tie = rotation.dot(tie_break);
                let score = weight + weight * tie.flip_sign(tie);
                side = rotation.where_greater(score, best, side);
                best = score.if_greater(best, score, best);
                total = total + weight;
            }
            let mut rotations = Quats::splat([0.0; 4]);
            let mut vectors = [zero; 6];
            for layer in self.layers {
                let share = masked::<L>(layer, layer.weight.max(0.0) / self.heaviest, index) / total;
                let block = &layer.pose.blocks[index];
                let rotation = Quats::load(block);
                rotations = rotations.plus(rotation.scaled(share.flip_sign(rotation.dot(side))));
                for (sum, row) in vectors.iter_mut().zip(&block.0[VECTOR_ROWS]) {
                    *sum = *sum + L::load(row) * share;
                }
            }
            // Lanes without weight hold 0/0 by now, and are dropped here.
            rotations.normalized().where_greater(total, zero, Quats::load(out)).store(out);
            for (sum, row) in vectors.into_iter().zip(&mut out.0[VECTOR_ROWS]) {
                *row = total.if_greater(zero, sum, L::load(row)).to_row();
            }
        }
    }
}

/// Holds a translation or scale to the range of a pose, so that repeated sums and products cannot overflow.
#[inline(always)]
fn bounded<L: Lanes>(value: L) -> L {
    let limit = L::splat(1e12);
    value.flip_sign(value).if_greater(limit, limit.flip_sign(value), value)
}

/// Applies an additive layer to `out`.
pub(crate) struct Add<'a> {
    pub layer: Layer<'a>,
    pub out: &'a mut [Block],
}

impl Kernel for Add<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (index, (out, delta)) in self.out.iter_mut().zip(&self.layer.pose.blocks).enumerate() {
            let t: L = masked(&self.layer, self.layer.weight, index);
            let own = Quats::load(out);
            let turn = Quats::splat([0.0, 0.0, 0.0, 1.0]).nlerp(Quats::load(delta), t);
            own.times(turn).normalized().where_greater(t, L::splat(0.0), own).store(out);
            for row in Block::TRANSLATION..Block::SCALE {
                out.0[row] = bounded(L::load(&out.0[row]) + L::load(&delta.0[row]) * t).to_row();
            }
            for row in Block::SCALE..Block::ROWS {
                out.0[row] = bounded(L::load(&out.0[row]) * lerp(L::splat(1.0), L::load(&delta.0[row]), t)).to_row();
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
    fn run<L: Lanes>(self) {
        for (out, reference) in self.out.iter_mut().zip(self.reference) {
            Quats::<L>::load(reference).conjugate().times(Quats::load(out)).normalized().store(out);
            for row in Block::TRANSLATION..Block::SCALE {
                out.0[row] = bounded(L::load(&out.0[row]) - L::load(&reference.0[row])).to_row();
            }
            for row in Block::SCALE..Block::ROWS {
                let base = L::load(&reference.0[row]);
                let ratio = bounded(L::load(&out.0[row]) / base);
                out.0[row] = base.flip_sign(base).if_greater(L::splat(0.0), ratio, L::splat(1.0)).to_row();
            }
        }
    }
}
