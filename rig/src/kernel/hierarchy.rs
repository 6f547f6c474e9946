//! The kernel that takes a pose from local to model space.
//!
//! Local matrices are made for eight joints at once. Each is then multiplied by its parent two columns at a time, with its
//! elements spread straight out of those rows, so that nothing is transposed.

use super::lanes::{Lanes, Shuffle, load, load_half, splat};
use super::quat::Quats;
use super::{Block, Kernel, LANES, Matrix};
use fearless_simd::Simd;

pub(crate) struct ToModel<'a> {
    /// The slot of each joint's parent.
    pub parents: &'a [[u16; LANES]],
    pub local: &'a [Block],
    /// The identity, then one matrix for every lane of `local`.
    pub slots: &'a mut [Matrix],
}

impl Kernel for ToModel<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let slots = self.slots;
        for (index, (block, parents)) in self.local.iter().zip(self.parents).enumerate() {
            let [x, y, z, t] = columns(simd, block);
            let pairs = [
                x[0].pair_halves(y[0]),
                x[1].pair_halves(y[1]),
                x[2].pair_halves(y[2]),
                z[0].pair_halves(t[0]),
                z[1].pair_halves(t[1]),
                z[2].pair_halves(t[2]),
            ];
            let first = 1 + index * LANES;
            let slots = &mut slots[..first + LANES];
            slots[first] = under::<S, 0, 0>(&slots[usize::from(parents[0])], &pairs);
            slots[first + 1] = under::<S, 0, 1>(&slots[usize::from(parents[1])], &pairs);
            slots[first + 2] = under::<S, 0, 2>(&slots[usize::from(parents[2])], &pairs);
            slots[first + 3] = under::<S, 0, 3>(&slots[usize::from(parents[3])], &pairs);
            slots[first + 4] = under::<S, 1, 0>(&slots[usize::from(parents[4])], &pairs);
            slots[first + 5] = under::<S, 1, 1>(&slots[usize::from(parents[5])], &pairs);
            slots[first + 6] = under::<S, 1, 2>(&slots[usize::from(parents[6])], &pairs);
            slots[first + 7] = under::<S, 1, 3>(&slots[usize::from(parents[7])], &pairs);
        }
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

/// `parent` times the local matrix of joint `I` in half `H` of the block.
#[inline(always)]
fn under<S: Simd, const H: usize, const I: u32>(parent: &Matrix, pairs: &[[Lanes<S>; 2]; 6]) -> Matrix {
    let simd = pairs[0][0].simd;
    let (x, y, z) = (
        load_half::<S, 0>(simd, &parent.0[0]),
        load_half::<S, 1>(simd, &parent.0[0]),
        load_half::<S, 0>(simd, &parent.0[1]),
    );
    let origin = load(simd, &parent.0[1]).high_only();
    let xy = x * pairs[0][H].spread::<I>() + y * pairs[1][H].spread::<I>() + z * pairs[2][H].spread::<I>();
    let zt = (x * pairs[3][H].spread::<I>() + y * pairs[4][H].spread::<I>()) + (z * pairs[5][H].spread::<I>() + origin);
    Matrix([xy.to_row(), zt.to_row()])
}
