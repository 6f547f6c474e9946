//! The search of one block of pairs. Lanes whose pairs have ended are refilled from the back, so vectors stay full.

use fearless_simd::prelude::*;

use super::columns::{BLOCK, Bits, Column, Column3, Frames, Groups};
use super::lanes::{Wide, own_frame};
use super::load::Rows;
use crate::Touch;

/// A pair that has not ended after this many iterations is left to the search of one pair, which also copes with a long slide.
const MOST_ROUNDS: usize = 24;

/// The working memory of the search.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub rows: Rows,
    /// The pairs in their order. The search leaves each one's time of contact here.
    loaded: Groups,
    frames: Frames,
    /// Those that are still being searched, packed at the front, and their numbers.
    live: Groups,
    ids: [u8; BLOCK],
    /// The contacts: point, normal and velocity, and depth.
    found: ([Column3; 3], Column),
}

/// What the search of a block found, with a bit for each pair. The others are clear.
pub(super) struct Verdicts {
    pub touching: Bits,
    pub unsettled: Bits,
}

impl Block {
    pub const EMPTY: Self = Self {
        rows: Rows::EMPTY,
        loaded: Groups::ZERO,
        frames: Frames::ZERO,
        live: Groups::ZERO,
        ids: [0; BLOCK],
        found: ([Column3::ZERO; 3], Column::ZERO),
    };

    /// Searches the first `count` pairs of the rows. Lanes beyond them hold old pairs, whose results are masked out.
    #[inline(always)]
    pub fn sweep<S: Simd>(&mut self, simd: S, count: usize) -> Verdicts {
        let unsound = self.load(simd, count);
        let (touching, unfinished) = self.search(simd, unsound, count);
        let crossing = self.contacts(simd, touching, count) & touching;
        Verdicts { touching, unsettled: (unsound | unfinished | crossing) & below(count) }
    }

    /// The contact of a pair that touches, which was searched over `span`.
    #[inline(always)]
    pub fn touch(&self, id: usize, span: (f32, f32)) -> Touch {
        let ([point, normal, velocity], depth) = &self.found;
        let (time, depth) = ((span.0 + self.loaded.time.0[id]).min(span.1), depth.0[id]);
        Touch { time, point: point.at(id), normal: normal.at(id), velocity: velocity.at(id), depth }
    }

    /// Returns the pairs that lanes cannot take: bad ones, boxes and discs.
    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, count: usize) -> Bits {
        own_frame!(simd, {
            self.ids = std::array::from_fn(|id| id as u8);
            let mut unsound = 0;
            for first in firsts::<S>(count) {
                let (group, frame, sound) = self.rows.load(simd, first);
                unsound |= Bits::from((!sound).to_bitmask()) << first;
                self.loaded.write(first, &group);
                self.live.write(first, &group);
                self.frames.write(first, &frame);
            }
            unsound
        })
    }

    /// Returns the pairs that touch, and those whose search has not ended.
    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, unsound: Bits, count: usize) -> (Bits, Bits) {
        own_frame!(simd, {
            let (mut touching, mut count) = (0, self.drop_lanes(unsound, count));
            for _ in 0..MOST_ROUNDS {
                if count == 0 {
                    break;
                }
                let (mut touched, mut passed) = (0, 0);
                for first in firsts::<S>(count) {
                    let mut group = self.live.read(simd, first);
                    let (touch, pass) = group.advance();
                    self.live.time.write::<S>(first, group.time);
                    touched |= Bits::from(touch.to_bitmask()) << first;
                    passed |= Bits::from(pass.to_bitmask()) << first;
                }
                for lane in bits(touched & below(count)) {
                    let id = usize::from(self.ids[lane]) % BLOCK;
                    self.loaded.time.0[id] = self.live.time.0[lane];
                    touching |= 1 << id;
                }
                count = self.drop_lanes(touched | passed, count);
            }
            (touching, self.ids[..count].iter().fold(0, |unfinished, id| unfinished | 1 << id))
        })
    }

    /// Fills `found`, and returns the pairs whose axes cross.
    #[inline(always)]
    fn contacts<S: Simd>(&mut self, simd: S, touching: Bits, count: usize) -> Bits {
        own_frame!(simd, {
            let ([point, normal, velocity], depth) = &mut self.found;
            let mut crossing = 0;
            for first in firsts::<S>(count).filter(|first| touching >> first & below(Wide::<S>::LEN) != 0) {
                let group = self.loaded.read(simd, first);
                let contacts = group.contacts(&self.frames.read(simd, first), group.time);
                point.write(first, contacts.point);
                normal.write(first, contacts.normal);
                velocity.write(first, contacts.velocity);
                depth.write::<S>(first, contacts.depth);
                crossing |= Bits::from(contacts.crossing.to_bitmask()) << first;
            }
            crossing
        })
    }

    /// Takes the `ended` lanes out of the first `count`, fills the holes from the back, and returns how many are left.
    #[inline(always)]
    fn drop_lanes(&mut self, ended: Bits, count: usize) -> usize {
        let going = !ended & below(count);
        let left = going.count_ones() as usize;
        for (hole, from) in bits(ended & below(left)).zip(bits(going & !below(left))) {
            self.ids[hole] = self.ids[from];
            self.live.copy_lane(from, hole);
        }
        left
    }
}

/// The first lane of each vector that it takes to hold `count` pairs.
#[inline(always)]
fn firsts<S: Simd>(count: usize) -> impl Iterator<Item = usize> {
    (0..count.min(BLOCK).div_ceil(Wide::<S>::LEN)).map(|vector| vector * Wide::<S>::LEN)
}

/// A mask of the lowest `count` bits.
#[inline(always)]
fn below(count: usize) -> Bits {
    Bits::unbounded_shl(1, count as u32).wrapping_sub(1)
}

/// The numbers of the set bits, from the lowest.
#[inline(always)]
pub(super) fn bits(mut mask: Bits) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize % BLOCK);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
