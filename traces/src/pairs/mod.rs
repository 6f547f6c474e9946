//! Many sweeps of one shape against another, several at once in the lanes of a vector.

mod block;
mod columns;
mod group;
mod lanes;
mod load;

use std::ops::Deref;

use fearless_simd::{Level, dispatch};

use crate::status::check_span;
use crate::{Motion, Shape, Status, Touch, sweep};
use block::Block;
use columns::BLOCK;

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
    block: Option<Box<Block>>,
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
/// Capsules and spheres are swept 4, 8 or 16 at once, as the processor allows and with the same bits on each. That pays
/// from two pairs on. The error bound is that of `sweep`, but the two may pick different instants within
/// [`TOLERANCE`](crate::TOLERANCE). An answer never depends on the other pairs, and a bad pair spoils only its own.
/// An unoptimised build needs up to 256 kB of stack here.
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
    touches.sweep(Level::new(), pairs, dt);
}

impl Touches {
    fn sweep(&mut self, level: Level, pairs: &[Pair], dt: f32) {
        let block = self.block.get_or_insert_with(|| Box::new(Block::EMPTY));
        for pairs in pairs.chunks(BLOCK) {
            dispatch!(level, simd => block.sweep(simd, pairs, dt, &mut self.answers));
        }
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use glam::{Quat, Vec3};
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::Placement;

    fn pair() -> impl Strategy<Value = Pair> {
        let vector = |reach: f32| prop::array::uniform3(-reach..reach).prop_map(Vec3::from);
        let placement =
            move || (vector(0.3), vector(1.5)).prop_map(|(at, turn)| Placement::new(at, Quat::from_scaled_axis(turn)));
        // A radius of zero or less makes a bad pair.
        let capsule = move || (vector(0.6), vector(0.6), -0.005..0.1_f32).prop_map(|(a, b, r)| Shape::capsule(a, b, r));
        (capsule(), capsule(), [placement(), placement(), placement(), placement()]).prop_map(
            |(weapon, target, [a, b, c, d])| Pair::new(weapon, Motion::arc(a, b), target, Motion::straight(c, d)),
        )
    }

    proptest! {
        #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

        #[test]
        fn every_width_of_vector_gives_the_same_bits(pairs in prop::collection::vec(pair(), 0..3 * BLOCK)) {
            // The memory is shared, so each level also meets what the last one left there.
            let (best, mut touches) = (Level::new(), Touches::new());
            let mut answers = |level: Level| {
                touches.answers.clear();
                touches.sweep(level, &pairs, 0.1);
                format!("{:?}", touches.answers)
            };
            let lesser = [best.as_sse2().map(Level::Sse2), best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
            let expected = answers(best);
            for level in lesser.into_iter().flatten() {
                prop_assert_eq!(&answers(level), &expected, "{:?}", level);
            }
        }
    }
}
