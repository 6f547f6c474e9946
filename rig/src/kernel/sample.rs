//! The sampling kernel: a pose between two stored frames.

use super::lanes::{Lanes, Shuffle, load, load_shorts, splat};
use super::quat::{Quats, lerp};
use super::{Block, Kernel, Row, Shorts};
use crate::Region;
use fearless_simd::Simd;

/// A stored row of one frame, in 16 or 32 bits.
pub(crate) trait Key: Copy {
    fn load<S: Simd>(&self, simd: S) -> Lanes<S>;
    fn lane(&self, lane: usize) -> f32;
}

impl Key for Row {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Lanes<S> {
        load(simd, self)
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> f32 {
        self.0[lane]
    }
}

impl Key for Shorts {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Lanes<S> {
        load_shorts(simd, self)
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> f32 {
        f32::from(self.0[lane])
    }
}

/// A translation or scale row that moves: its value is the clip's base plus `step` times the key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RangedRow {
    pub step: Row,
    pub block: u16,
    pub row: u8,
}

/// Writes the pose at fraction `t` between two frames.
pub(crate) struct Sample<'a, R, V> {
    /// All that does not move.
    pub base: &'a [Block],
    /// Whether each block has rotation keys.
    pub turning: &'a [bool],
    /// The two frames' rotations, on the same side of each other and of any common length.
    pub rotations: [&'a [[R; 4]]; 2],
    pub moving: &'a [RangedRow],
    /// The two frames' keys for `moving`.
    pub vectors: [&'a [V]; 2],
    pub t: f32,
    pub region: Region,
    pub out: &'a mut [Block],
}

impl<R: Key, V: Key> Kernel for Sample<'_, R, V> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let t = splat(simd, self.t);
        let mut keys = self.rotations[0].iter().zip(self.rotations[1]);
        for (index, ((out, base), &turning)) in self.out.iter_mut().zip(self.base).zip(self.turning).enumerate() {
            let keys = if turning { keys.next() } else { None };
            if !self.region.has_block(index) {
                continue;
            }
            let rotations = if let Some((a, b)) = keys {
                Quats {
                    x: lerp(a[0].load(simd), b[0].load(simd), t),
                    y: lerp(a[1].load(simd), b[1].load(simd), t),
                    z: lerp(a[2].load(simd), b[2].load(simd), t),
                    w: lerp(a[3].load(simd), b[3].load(simd), t),
                }
                .normalized()
            } else {
                Quats::load(simd, base)
            };
            rotations.store(out);
            for row in Block::TRANSLATION..Block::ROWS {
                out.0[row] = load(simd, &base.0[row]).to_row();
            }
        }
        for ((moving, a), b) in self.moving.iter().zip(self.vectors[0]).zip(self.vectors[1]) {
            if !self.region.has_block(moving.block.into()) {
                continue;
            }
            let out = &mut self.out[usize::from(moving.block)].0[usize::from(moving.row)];
            *out = (load(simd, out) + load(simd, &moving.step) * lerp(a.load(simd), b.load(simd), t)).to_row();
        }
    }
}
