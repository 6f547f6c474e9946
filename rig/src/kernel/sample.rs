//! The sampling kernel: a pose between two stored frames.

use super::quat::{Quats, lerp};
use super::{Block, Kernel, Lanes, Row, Shorts};

/// A stored row of one frame, in 16 or 32 bits.
pub(crate) trait Key: Copy {
    fn load<L: Lanes>(&self) -> L;
    fn lane(&self, lane: usize) -> f32;
}

impl Key for Row {
    #[inline(always)]
    fn load<L: Lanes>(&self) -> L {
        L::load(self)
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> f32 {
        self.0[lane]
    }
}

impl Key for Shorts {
    #[inline(always)]
    fn load<L: Lanes>(&self) -> L {
        L::from_shorts(self)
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
    pub out: &'a mut [Block],
}

impl<R: Key, V: Key> Kernel for Sample<'_, R, V> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let t = L::splat(self.t);
        let mut keys = self.rotations[0].iter().zip(self.rotations[1]);
        for ((out, base), &turning) in self.out.iter_mut().zip(self.base).zip(self.turning) {
            let rotations = if turning && let Some((a, b)) = keys.next() {
                Quats {
                    x: lerp(a[0].load(), b[0].load(), t),
                    y: lerp(a[1].load(), b[1].load(), t),
                    z: lerp(a[2].load(), b[2].load(), t),
                    w: lerp(a[3].load(), b[3].load(), t),
                }
                .normalized()
            } else {
                Quats::load(base)
            };
            rotations.store(out);
            for row in Block::TRANSLATION..Block::ROWS {
                out.0[row] = L::load(&base.0[row]).to_row();
            }
        }
        for ((moving, a), b) in self.moving.iter().zip(self.vectors[0]).zip(self.vectors[1]) {
            let out = &mut self.out[usize::from(moving.block)].0[usize::from(moving.row)];
            *out = (L::load(out) + L::load(&moving.step) * lerp(a.load(), b.load(), t)).to_row();
        }
    }
}
