//! The narrow phase: the first contact of two moving convex shapes, with one pair in each lane of a vector.
//!
//! Every sweep of one shape against another comes through [`first_touches`]. It works by conservative advancement. At each
//! iteration the closest points give a plane between the shapes, which is fixed to one of them. The height of each end
//! of the other's axis over that plane has a known value and slope and a bounded second derivative, so a quadratic gives
//! a time before which the shapes cannot touch. Near a contact this closes in as Newton's method does, but it never
//! steps past one.

mod exact;
mod group;
mod lanes;
mod load;
mod mover;
mod search;

pub(crate) use mover::Mover;

use fearless_simd::{Level, dispatch};

use crate::Touch;

/// The search for the first contact of a weapon and a target in a `span` of seconds, which lies within both of their own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    /// Indices into the two lists of movers. The weapon is a capsule.
    pub weapon: u32,
    pub target: u32,
    pub span: (f32, f32),
    /// Whether it is in a race with the case before it. Of a race, only the earliest touches are sure to be reported.
    pub is_rival: bool,
}

/// Searches the cases, and reports each that touches with its index, in order. A touch never depends on the other cases.
pub(crate) fn first_touches(movers: [&[Mover]; 2], cases: &[Case], report: &mut dyn FnMut(usize, Touch)) {
    first_touches_on(Level::new(), movers, cases, report);
}

/// The first contact of one pair.
pub(crate) fn first_touch(weapon: Mover, target: Mover, span: (f32, f32)) -> Option<Touch> {
    let (case, mut found) = (Case { weapon: 0, target: 0, span, is_rival: false }, None);
    first_touches([&[weapon], &[target]], &[case], &mut |_, touch| found = Some(touch));
    found
}

fn first_touches_on(level: Level, movers: [&[Mover]; 2], cases: &[Case], report: &mut dyn FnMut(usize, Touch)) {
    dispatch!(level, simd => search::search(simd, movers, cases, report));
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use glam::{Quat, Vec3};
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::{Motion, Placement, Shape};

    fn pair() -> impl Strategy<Value = (Mover, Mover)> {
        let vector = |reach: f32| prop::array::uniform3(-reach..reach).prop_map(Vec3::from);
        let placement =
            move || (vector(0.3), vector(1.5)).prop_map(|(at, turn)| Placement::new(at, Quat::from_scaled_axis(turn)));
        let capsule = move || (vector(0.6), vector(0.6), 0.001..0.1_f32).prop_map(|(a, b, r)| Shape::capsule(a, b, r));
        let target =
            prop_oneof![4 => capsule(), 1 => Just(Shape::disc(0.3, 0.02)), 1 => Just(Shape::cuboid(Vec3::splat(0.1)))];
        let mover = |shape: Shape, motion| Mover::new(shape.checked().unwrap(), motion, (0.0, 0.1));
        (capsule(), target, [placement(), placement(), placement(), placement()]).prop_map(
            move |(weapon, target, [a, b, c, d])| {
                (mover(weapon, Motion::arc(a, b)), mover(target, Motion::straight(c, d)))
            },
        )
    }

    proptest! {
        #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

        #[test]
        fn every_width_of_vector_gives_the_bits_of_each_pair_alone(
            pairs in prop::collection::vec((pair(), prop_oneof![Just(0.0), 0.0..0.1_f32]), 0..100),
            race in 1..12_usize,
        ) {
            let (weapons, targets): (Vec<Mover>, Vec<Mover>) = pairs.iter().map(|pair| pair.0).unzip();
            let case = |i: usize| Case { weapon: i as u32, target: i as u32, span: (pairs[i].1, 0.1), is_rival: !i.is_multiple_of(race) };
            let cases: Vec<Case> = (0..pairs.len()).map(case).collect();
            let winners = |touches: Vec<(usize, Touch)>| {
                let beaten = |a: &(usize, Touch)| touches.iter().any(|b| a.0 / race == b.0 / race && b.1.time < a.1.time);
                format!("{:?}", touches.iter().filter(|touch| !beaten(touch)).collect::<Vec<_>>())
            };
            let alone = |i: usize| Some((i, first_touch(weapons[i], targets[i], cases[i].span)?));
            let (best, expected) = (Level::new(), winners((0..cases.len()).filter_map(alone).collect()));
            let lesser = [best.as_sse2().map(Level::Sse2), best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
            for level in lesser.into_iter().flatten().chain([best]) {
                let mut touches = Vec::new();
                first_touches_on(level, [&weapons, &targets], &cases, &mut |index, touch| touches.push((index, touch)));
                prop_assert_eq!(&winners(touches), &expected, "{:?}", level);
            }
        }
    }
}
