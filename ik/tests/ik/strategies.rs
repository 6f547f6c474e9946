//! Random chains with random limits, through the public strategies.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use sinew_ik::glam::{Quat, Vec3};
use sinew_ik::rig::{Pose, Side, Transform};
use sinew_ik::{Chain, ChainSolver, Limit, Link, Status, TwoBone, strategy};

use crate::rigs::*;
use crate::scenes::{angle_between, tip_of};

fn draw<S: Strategy>(strategy: &S, runner: &mut TestRunner) -> S::Value {
    strategy.new_tree(runner).unwrap().current()
}

proptest! {
    #![proptest_config(config())]

    /// The solver first pulls every joint within its limit, so a pose that it leaves alone is legal.
    #[test]
    fn a_legal_pose_holds_its_anchor_and_is_its_own_answer(
        ((skeleton, chain), legal) in strategy::chain(8).prop_flat_map(|both| (Just(both.clone()), strategy::legal_pose(&both.0, &both.1))),
    ) {
        let (anchor, tip, mut pose) = (chain.joints()[0], *chain.joints().last().unwrap(), legal.clone());
        prop_assert!(at(&skeleton, &legal, anchor).distance(skeleton.rest_model().position(anchor)) < 1e-5);
        prop_assert_eq!(chain.solve(&mut pose, at(&skeleton, &legal, tip)), Status::Ok);
        prop_assert!(skeleton.joints().all(|joint| at(&skeleton, &pose, joint).distance(at(&skeleton, &legal, joint)) < 1e-2));
    }

    #[test]
    fn any_chain_says_truly_whether_it_reached(
        (mut links, target) in strategy::links(8).prop_flat_map(|links| (strategy::legal_links(&links), strategy::links_target(&links))),
    ) {
        let status = ChainSolver::default().solve(&mut links, target);
        let miss = tip_of(&links).distance(target);
        prop_assert!(if status.is_reached() { miss < 1.1e-4 } else { status == Status::Limited && miss > 0.9e-4 }, "{status:?} {miss}");
    }

    #[test]
    fn a_limb_reaches_every_target_made_for_it(
        ((skeleton, leg), target) in any::<u32>().prop_flat_map(|seed| {
            let (skeleton, humanoid) = imported(seed, 1.0);
            let leg = TwoBone::leg(&skeleton, &humanoid, Side::Right).unwrap();
            let targets = strategy::limb_target(&skeleton, &leg);
            (Just((skeleton, leg)), targets)
        }),
    ) {
        let mut pose = Pose::new(&skeleton);
        prop_assert_eq!(leg.solve(&mut pose, target), Status::Ok);
        prop_assert!(at(&skeleton, &pose, "foot_r").distance(target) < 5e-5);
    }
}

#[test]
fn legal_rotations_fill_their_limits_and_no_more() {
    let (rest, mut runner) = (Quat::from_rotation_z(1.0), TestRunner::new(config()));
    let cases = [
        (Limit::cone(0.7, 0.3), Vec3::Y, [-0.3, 0.3, 0.7]),
        (Limit::hinge(Vec3::X, -0.5, 2.0), Vec3::X, [-0.5, 2.0, 0.0]),
        (Limit::hinge(Vec3::X, 0.5, 1.0), Vec3::X, [0.5, 1.0, 0.0]),
        (Limit::hinge(Vec3::X, -2.0, 0.0), Vec3::X, [-2.0, 0.0, 0.0]),
    ];
    for (limit, axis, expected) in cases {
        let poses = strategy::legal_links(&[Link::new(rest, Vec3::Y).limit(rest, limit.unwrap())]);
        let turns = (0..500).map(|_| twist_and_swing(rest.conjugate() * draw(&poses, &mut runner)[0].rotation, axis));
        let [least, most, swing] =
            turns.fold([9.0, -9.0, 0.0_f32], |[a, b, c], (twist, swing)| [twist.min(a), twist.max(b), swing.max(c)]);
        let spare = Vec3::new(least - expected[0], expected[1] - most, expected[2] - swing);
        assert!(spare.min_element() > -1e-3 && spare.max_element() < 0.03, "{expected:?}: {spare}");
    }
}

#[test]
fn the_targets_of_random_chains_are_nearly_always_reached_from_rest() {
    let (chains, mut runner) = (strategy::chain(8), TestRunner::new(config()));
    let reached = (0..500).filter(|_| {
        let (skeleton, chain) = draw(&chains, &mut runner);
        let (target, mut pose) = (draw(&strategy::chain_target(&skeleton, &chain), &mut runner), Pose::new(&skeleton));
        let _ = chain.solve(&mut pose, target);
        at(&skeleton, &pose, *chain.joints().last().unwrap()).distance(target) < 1e-3
    });
    let reached = reached.count();
    assert!(reached >= 495, "{reached} of 500");
}

#[test]
fn a_legal_pose_shrinks_to_rest() {
    let skeleton = line(Transform::IDENTITY, &[Vec3::Y * 0.2; 20]);
    let chain = Chain::new(&skeleton, "j0", "j20").unwrap().with_limit_all(Limit::cone(0.5, 0.5).unwrap());
    let mut tree = strategy::legal_pose(&skeleton, &chain).new_tree(&mut TestRunner::new(config())).unwrap();
    let is_rest = |pose: Pose| pose.iter().all(|local| angle_between(local.rotation, Quat::IDENTITY) < 1e-6);
    assert!(!is_rest(tree.current()));
    let steps = std::iter::from_fn(|| tree.simplify().then_some(())).count();
    assert!(steps == 20 && is_rest(tree.current()), "{steps}");
}
