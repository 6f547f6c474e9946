//! Into the lanes and out again, eight numbers at a time.

use fearless_simd::Simd;

use super::{BLOCK, Lane, MOST_LANES, Real, Rotation, Vector, Wide};
use crate::Placement;

/// Eight numbers of one lane, as they lie in memory.
pub(crate) type Row = [f32; BLOCK];

/// The first number of each lane's row, the second, and so on. Only the first `count` lanes matter.
#[inline(always)]
pub(crate) fn columns<S: Simd>(simd: S, count: usize, row: impl Fn(Lane) -> Row) -> [Real<S>; BLOCK] {
    let mut vectors: [Real<S>; BLOCK] = [Real::zero(simd); BLOCK];
    if count == 1 {
        for (vector, number) in vectors.iter_mut().zip(row(0)) {
            *vector = Real::splat(simd, number);
        }
        return vectors;
    }
    let mut rows: [Row; MOST_LANES] = [[0.0; BLOCK]; MOST_LANES];
    for (lane, own) in rows[..Real::<S>::LANES].iter_mut().enumerate() {
        *own = row(lane);
    }
    for (i, vector) in vectors.iter_mut().enumerate() {
        *vector = Real::load(simd, &rows.as_flattened()[i * Real::<S>::LANES..]);
    }
    // Sorting the numbers into the even and the odd three times brings every eighth together.
    unzipped(unzipped(unzipped(vectors)))
}

/// The reverse: hands `take` the row of each of the first `count` lanes. As in [`Wide::get`], no zero has a sign.
#[inline(always)]
pub(crate) fn rows<S: Simd>(columns: [Real<S>; BLOCK], count: usize, mut take: impl FnMut(Lane, &Row)) {
    let mut rows: [Row; MOST_LANES] = [[0.0; BLOCK]; MOST_LANES];
    if count == 1 {
        for (number, column) in rows[0].iter_mut().zip(columns) {
            *number = column.get(0);
        }
        return take(0, &rows[0]);
    }
    for (i, vector) in zipped(zipped(zipped(columns))).into_iter().enumerate() {
        (vector + 0.0).store(&mut rows.as_flattened_mut()[i * Real::<S>::LANES..]);
    }
    for (lane, row) in rows[..count.min(Real::<S>::LANES)].iter().enumerate() {
        take(lane, row);
    }
}

#[inline(always)]
fn unzipped<S: Simd>([a, b, c, d, e, f, g, h]: [Real<S>; BLOCK]) -> [Real<S>; BLOCK] {
    let ((a, b), (c, d), (e, f), (g, h)) = (a.unzip(b), c.unzip(d), e.unzip(f), g.unzip(h));
    [a, c, e, g, b, d, f, h]
}

#[inline(always)]
fn zipped<S: Simd>([a, c, e, g, b, d, f, h]: [Real<S>; BLOCK]) -> [Real<S>; BLOCK] {
    let ((a, b), (c, d), (e, f), (g, h)) = (a.zip(b), c.zip(d), e.zip(f), g.zip(h));
    [a, b, c, d, e, f, g, h]
}

/// The position and the rotation of each lane's placement.
#[inline(always)]
pub(crate) fn gather_placements<'a, S: Simd>(simd: S, at: impl Fn(Lane) -> &'a Placement) -> (Vector<S>, Rotation<S>) {
    let [x, y, z, w, a, b, c, _] = columns(
        simd,
        Real::<S>::LANES,
        #[inline(always)]
        |lane| {
            let Placement { position, rotation } = at(lane);
            [rotation.x, rotation.y, rotation.z, rotation.w, position.x, position.y, position.z, 0.0]
        },
    );
    (Vector::new(a, b, c), Rotation { x, y, z, w })
}

/// The same for a list from `first` on. Spare lanes repeat its last.
#[inline(always)]
pub(crate) fn placements<S: Simd>(simd: S, list: &[Placement], first: usize) -> (Vector<S>, Rotation<S>) {
    let last: usize = list.len().checked_sub(1).expect("there is always a body");
    gather_placements(simd, |lane| &list[(first + lane).min(last)])
}
