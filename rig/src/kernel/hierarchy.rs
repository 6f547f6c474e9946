//! The kernel that takes a pose from local to model space.
//!
//! Local matrices are made for eight joints at once, and stored where the results will be. Each is then multiplied by its
//! parent two columns at a time. That goes level by level, so that a product seldom waits for the one before it.

use super::lanes::{Lanes, Shuffle, load, load_half, splat};
use super::quat::Quats;
use super::{Block, Kernel, LANES, Matrix};
use fearless_simd::Simd;

/// The slots of a joint and of its parent. Slot 0 is the identity, and joint `j` is in slot `j + 1`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Link {
    pub slot: u16,
    pub parent: u16,
}

pub(crate) struct ToModel<'a> {
    /// One for each joint, in order of depth.
    pub links: &'a [Link],
    pub local: &'a [Block],
    /// The identity, then one matrix for every lane of `local`.
    pub slots: &'a mut [Matrix],
}

impl Kernel for ToModel<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let slots = self.slots;
        for (block, locals) in self.local.iter().zip(slots[1..].as_chunks_mut::<LANES>().0) {
            let [x, y, z, t] = columns(simd, block);
            store_columns::<S, 0>(x, y, locals);
            store_columns::<S, 1>(z, t, locals);
        }
        for link in self.links {
            let slot = usize::from(link.slot);
            slots[slot] = product(simd, &slots[usize::from(link.parent)], &slots[slot]);
        }
    }
}

/// Stores two columns of eight matrices in row `R` of each. The fourth element of a column means nothing.
#[inline(always)]
fn store_columns<S: Simd, const R: usize>(a: [Lanes<S>; 3], b: [Lanes<S>; 3], out: &mut [Matrix; LANES]) {
    let [x, y, z] = [a[0].pair_halves(b[0]), a[1].pair_halves(b[1]), a[2].pair_halves(b[2])];
    for half in 0..2 {
        let (front, back) = (x[half].pick(y[half], [0, 4, 1, 5]), x[half].pick(y[half], [2, 6, 3, 7]));
        out[4 * half].0[R] = front.pick(z[half], [0, 1, 4, 4]).to_row();
        out[4 * half + 1].0[R] = front.pick(z[half], [2, 3, 5, 5]).to_row();
        out[4 * half + 2].0[R] = back.pick(z[half], [0, 1, 6, 6]).to_row();
        out[4 * half + 3].0[R] = back.pick(z[half], [2, 3, 7, 7]).to_row();
    }
}

/// The four columns of eight local matrices.
#[inline(always)]
fn columns<S: Simd>(simd: S, block: &Block) -> [[Lanes<S>; 3]; 4] {
    let Quats { x, y, z, w } = Quats::load(simd, block);
    let (x2, y2, z2) = (x + x, y + y, z + z);
    let (xx, yy, zz) = (x * x2, y * y2, z * z2);
    let (xy, xz, yz) = (x * y2, x * z2, y * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    let one = splat(simd, 1.0);
    let [.., tx, ty, tz, sx, sy, sz] = &block.0;
    let (sx, sy, sz) = (load(simd, sx), load(simd, sy), load(simd, sz));
    [
        [(one - (yy + zz)) * sx, (xy + wz) * sx, (xz - wy) * sx],
        [(xy - wz) * sy, (one - (xx + zz)) * sy, (yz + wx) * sy],
        [(xz + wy) * sz, (yz - wx) * sz, (one - (xx + yy)) * sz],
        [load(simd, tx), load(simd, ty), load(simd, tz)],
    ]
}

/// `parent` times `local`, whose last row is not read.
#[inline(always)]
fn product<S: Simd>(simd: S, parent: &Matrix, local: &Matrix) -> Matrix {
    let (x, y, z) = (
        load_half::<S, 0>(simd, &parent.0[0]),
        load_half::<S, 1>(simd, &parent.0[0]),
        load_half::<S, 0>(simd, &parent.0[1]),
    );
    let origin = load(simd, &parent.0[1]).high_only();
    let (xy, zt) = (load(simd, &local.0[0]), load(simd, &local.0[1]));
    let xy = x * xy.spread::<0>() + y * xy.spread::<1>() + z * xy.spread::<2>();
    let zt = (x * zt.spread::<0>() + y * zt.spread::<1>()) + (z * zt.spread::<2>() + origin);
    Matrix([xy.to_row(), zt.to_row()])
}
