//! The narrow phase: many sweeps of one shape against another, several at once in the lanes of a vector.
//!
//! Tracers, projectiles and [`sweep_pairs`](crate::sweep_pairs) all come through here. What lanes cannot settle goes on to
//! [`first_touch`]: boxes, discs, axes that cross, and long slides.

mod block;
mod columns;
mod group;
mod lanes;
mod load;

use fearless_simd::{Level, dispatch};

use crate::advance::first_touch;
use crate::shape::{Core, Rod, Solid};
use crate::{Motion, Shape, Status, Touch};
use block::{Block, Verdicts, bits};
use columns::BLOCK;

/// A shape in steady motion, which takes the `span` of seconds.
#[derive(Clone, Copy)]
pub(crate) struct Mover<'a> {
    pub shape: Shape,
    pub motion: &'a Motion,
    pub span: (f32, f32),
}

/// The search for the first contact of two shapes in a `span` of seconds, which lies within both of their own.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub weapon: Mover<'a>,
    pub target: Mover<'a>,
    pub span: (f32, f32),
}

impl Case<'_> {
    /// The answer, with no lanes.
    pub fn alone(&self) -> Result<Option<Touch>, Status> {
        let Solid { core: Core::Segment(a, b), skin } = self.weapon.shape.checked()? else {
            return Err(Status::BadShape);
        };
        let solid = self.target.shape.checked()?;
        let (ours, theirs) = (self.weapon.motion.piece(self.weapon.span)?, self.target.motion.piece(self.target.span)?);
        Ok(first_touch(&Rod { a, b, radius: skin }, &ours, &solid, &theirs, self.span))
    }
}

/// Working memory.
#[derive(Clone, Debug)]
pub(crate) struct Batch(Box<Block>);

impl Default for Batch {
    fn default() -> Self {
        Self(Box::new(Block::EMPTY))
    }
}

impl Batch {
    /// Searches the cases numbered below `count`, and reports each that touches or is refused, in order.
    #[inline]
    pub fn sweep<'a>(
        &mut self,
        count: usize,
        case: impl Fn(usize) -> Case<'a>,
        report: impl FnMut(usize, Result<Touch, Status>),
    ) {
        self.sweep_on(Level::new(), count, case, report);
    }

    #[inline]
    fn sweep_on<'a>(
        &mut self,
        level: Level,
        count: usize,
        case: impl Fn(usize) -> Case<'a>,
        mut report: impl FnMut(usize, Result<Touch, Status>),
    ) {
        for first in (0..count).step_by(BLOCK) {
            let count = BLOCK.min(count - first);
            (0..count).for_each(|lane| self.0.rows.put(lane, &case(first + lane)));
            let Verdicts { touching, unsettled } = self.search(level, count);
            for lane in bits(touching | unsettled) {
                let case = case(first + lane);
                let answer =
                    if unsettled >> lane & 1 == 1 { case.alone() } else { Ok(Some(self.0.touch(lane, case.span))) };
                if let Some(answer) = answer.transpose() {
                    report(first + lane, answer);
                }
            }
        }
    }

    fn search(&mut self, level: Level, count: usize) -> Verdicts {
        dispatch!(level, simd => self.0.sweep(simd, count))
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use glam::{Quat, Vec3};
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::{Pair, Placement};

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
            let (best, mut batch) = (Level::new(), Batch::default());
            let mut answers = |level: Level| {
                let mut answers = Vec::new();
                batch.sweep_on(level, pairs.len(), |index| pairs[index].case(0.1), |index, touch| answers.push((index, touch)));
                format!("{answers:?}")
            };
            let lesser = [best.as_sse2().map(Level::Sse2), best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
            let expected = answers(best);
            for level in lesser.into_iter().flatten() {
                prop_assert_eq!(&answers(level), &expected, "{:?}", level);
            }
        }
    }
}
