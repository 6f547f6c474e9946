//! Many sweeps of one shape against another, several at once in the lanes of a vector.

mod group;
mod lanes;
mod load;

use std::ops::Deref;

use crate::status::check_span;
use crate::{Motion, Shape, Status, Touch, sweep};
use group::{Frame, Group};
use lanes::{WIDTH, Wide};

/// Pairs that are searched together: one bit of a `u64` for each.
const BLOCK: usize = 64;
/// A pair that has not ended after this many iterations is left to [`sweep`], which also copes with a long slide.
const MOST_ROUNDS: usize = 24;

/// The shapes and motions of one [`sweep`], for [`sweep_pairs`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pair {
    /// A capsule or a sphere.
    pub weapon: Shape,
    /// How it moves over the step, in world space.
    pub weapon_motion: Motion,
    /// Any shape.
    pub target: Shape,
    /// How it moves over the step, in world space.
    pub target_motion: Motion,
}

impl Pair {
    /// A pair from its parts.
    pub const fn new(weapon: Shape, weapon_motion: Motion, target: Shape, target_motion: Motion) -> Self {
        Self { weapon, weapon_motion, target, target_motion }
    }

    fn sweep(&self, dt: f32) -> Result<Option<Touch>, Status> {
        sweep(&self.weapon, &self.weapon_motion, &self.target, &self.target_motion, dt)
    }
}

/// What the latest [`sweep_pairs`] found, as a slice with one answer for each pair.
///
/// This is scratch, and also holds the working memory: keep one for each thread and reuse it.
#[derive(Clone, Debug, Default)]
pub struct Touches {
    answers: Vec<Result<Option<Touch>, Status>>,
    /// The block's pairs in their order, and again with those still being searched packed at the front.
    loaded: Vec<(Group, Frame)>,
    live: Vec<Group>,
}

impl Touches {
    /// No answers yet.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Deref for Touches {
    type Target = [Result<Option<Touch>, Status>];

    fn deref(&self) -> &Self::Target {
        &self.answers
    }
}

/// Does a [`sweep`] for each pair over a step of `dt` seconds, and replaces the contents of `touches`.
///
/// Capsules and spheres are swept several at once, which pays from about a dozen pairs. The error bound is that of
/// `sweep`, but the two may pick different instants within [`TOLERANCE`](crate::TOLERANCE). An answer never depends on
/// the other pairs, and a bad pair spoils only its own.
///
/// ```
/// use sinew_traces::glam::{Quat, Vec3};
/// use sinew_traces::{Motion, Pair, Placement, Shape, Touches, sweep_pairs};
///
/// let blade = Shape::capsule(Vec3::ZERO, Vec3::Z, 0.01);
/// let cut = Motion::arc(Placement::IDENTITY, Placement::new(Vec3::ZERO, Quat::from_rotation_y(2.0)));
/// let post = |x: f32| Pair::new(blade, cut, Shape::capsule_y(1.0, 0.05), Motion::still(Placement::at(Vec3::X * x)));
///
/// let mut touches = Touches::new();
/// sweep_pairs(&[post(0.8), post(1.5)], 0.1, &mut touches);
/// assert!(matches!(touches[..], [Ok(Some(_)), Ok(None)]));
/// ```
pub fn sweep_pairs(pairs: &[Pair], dt: f32, touches: &mut Touches) {
    touches.answers.clear();
    // In so short a step nothing moves, and a speed would be a division by zero.
    if check_span(dt).is_err() || dt <= 1e-9 {
        return touches.answers.extend(pairs.iter().map(|pair| pair.sweep(dt)));
    }
    pairs.chunks(BLOCK).for_each(|block| touches.sweep_block(block, dt));
}

impl Touches {
    fn sweep_block(&mut self, pairs: &[Pair], dt: f32) {
        let mut odd = load::load(pairs, dt, &mut self.loaded);
        self.live.clear();
        self.live.extend(self.loaded.iter().map(|(group, _)| *group));

        // `times` is when each pair touches, and the lanes of `live` are the pairs that `ids` names.
        let (mut times, mut touching) = ([[0.0; WIDTH]; BLOCK / WIDTH], 0);
        let mut ids: [u8; BLOCK] = std::array::from_fn(|id| id as u8);
        let mut count = self.drop_lanes(odd, pairs.len(), &mut ids);
        for _ in 0..MOST_ROUNDS {
            if count == 0 {
                break;
            }
            let (mut touched, mut passed) = (0, 0);
            for (group, shift) in self.live[..count.div_ceil(WIDTH)].iter_mut().zip((0..).step_by(WIDTH)) {
                let (touch, pass) = group.advance(Wide::splat(dt));
                touched |= u64::from(touch.to_bitmask()) << shift;
                passed |= u64::from(pass.to_bitmask()) << shift;
            }
            for lane in bits(touched & below(count)) {
                let id = usize::from(ids[lane]);
                times.as_flattened_mut()[id] = self.live[lane / WIDTH].time.as_array()[lane % WIDTH];
                touching |= 1_u64 << id;
            }
            count = self.drop_lanes(touched | passed, count, &mut ids);
        }
        ids[..count].iter().for_each(|id| odd |= 1 << id);

        let first = self.answers.len();
        self.answers.resize(first + pairs.len(), Ok(None));
        let answers = &mut self.answers[first..];
        for (((group, frame), time), shift) in self.loaded.iter().zip(times).zip((0..).step_by(WIDTH)) {
            let (contacts, lanes) = (group.contacts(frame, time.into()), touching >> shift & below(WIDTH));
            odd |= (lanes & u64::from(contacts.crossing.to_bitmask())) << shift;
            bits(lanes).for_each(|lane| answers[shift + lane] = Ok(Some(contacts.touch(lane))));
        }
        bits(odd & below(pairs.len())).for_each(|id| answers[id] = pairs[id].sweep(dt));
    }

    /// Takes the `ended` lanes out of the first `count`, fills the holes from the back, and returns how many are left.
    #[inline]
    fn drop_lanes(&mut self, ended: u64, count: usize, ids: &mut [u8; BLOCK]) -> usize {
        let going = !ended & below(count);
        let left = going.count_ones() as usize;
        for (hole, from) in bits(ended & below(left)).zip(bits(going & !below(left))) {
            ids[hole] = ids[from];
            Group::copy_lane(&mut self.live, from, hole);
        }
        left
    }
}

/// A mask of the lowest `count` bits.
#[inline]
fn below(count: usize) -> u64 {
    1_u64.unbounded_shl(count as u32).wrapping_sub(1)
}

/// The numbers of the set bits, from the lowest.
#[inline]
fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize % BLOCK);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
