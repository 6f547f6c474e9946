//! The strategies keep their promises, and shrink a failure to its cause.

use crate::seeded;
use proptest::prelude::*;
use proptest::test_runner::{TestError, TestRunner};
use sinew_rig::glam::{Mat4, Quat};
use sinew_rig::{JointId, ModelPose, Pose, Skeleton, mannequin, strategy};
use std::f32::consts::PI;

fn turn_from_rest(skeleton: &Skeleton, joint: JointId, rotation: Quat) -> f32 {
    let turn = skeleton.rest_pose().rotation(joint).conjugate() * rotation;
    2.0 * turn.xyz().length().atan2(turn.w.abs())
}

/// What a case for which `fails` holds shrinks to, within proptest's default number of steps.
fn shrunk<S: Strategy>(strategy: S, fails: impl Fn(S::Value) -> bool) -> S::Value {
    let mut runner = TestRunner::new(ProptestConfig { cases: 256, ..seeded() });
    match runner.run(&strategy, |value| if fails(value) { Err(TestCaseError::fail("found")) } else { Ok(()) }) {
        Err(TestError::Fail(_, value)) => value,
        other => panic!("{other:?}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn a_transform_has_an_exact_inverse(transform in strategy::transform(2.0)) {
        prop_assert!(transform.translation.abs().max_element() <= 2.0 && (0.5..=2.0).contains(&transform.scale.x));
        prop_assert!((transform.inverse().to_mat4() * transform.to_mat4()).abs_diff_eq(Mat4::IDENTITY, 1e-5));
    }

    #[test]
    fn model_space_is_the_product_down_any_hierarchy(
        (skeleton, pose) in strategy::skeleton(40).prop_flat_map(|s| (Just(s.clone()), strategy::pose(&s, PI))),
    ) {
        let mut model = ModelPose::new(&skeleton);
        let _ = model.update(&skeleton, &pose);
        for joint in skeleton.joints() {
            let above = skeleton.parent(joint).map_or(Mat4::IDENTITY, |parent| model.matrix(parent));
            prop_assert!(model.matrix(joint).abs_diff_eq(above * pose.get(joint).to_mat4(), 1e-4));
            prop_assert!((0.0499..0.4501).contains(&pose.translation(joint).length()));
        }
    }

    #[test]
    fn poses_and_clips_stay_within_their_turn(
        (skeleton, pose, clip) in strategy::skeleton(12)
            .prop_flat_map(|s| (Just(s.clone()), strategy::pose(&s, 0.7), strategy::clip(&s, "walk", 0.7))),
        time in 0.0..2_f32,
    ) {
        let mut sampled = Pose::new(&skeleton);
        prop_assert!(clip.sample(time, &mut sampled).is_ok() && clip.name() == "walk" && clip.events().len() <= 3);
        for (joint, pose) in skeleton.joints().flat_map(|joint| [(joint, &pose), (joint, &sampled)]) {
            prop_assert!(turn_from_rest(&skeleton, joint, pose.rotation(joint)) < 0.701);
        }
    }
}

#[test]
fn a_pose_shrinks_to_the_one_joint_that_matters() {
    let skeleton = mannequin::skeleton();
    let foot = skeleton.joint("foot_r").unwrap();
    let turn = |pose: &Pose| turn_from_rest(&skeleton, foot, pose.rotation(foot));
    let pose = shrunk(strategy::pose(&skeleton, 1.0), |pose| turn(&pose) > 0.5);
    assert!((0.5..0.501).contains(&turn(&pose)), "{}", turn(&pose));
    assert!(skeleton.joints().all(|joint| joint == foot || pose.get(joint) == skeleton.rest_pose().get(joint)));
}

#[test]
fn a_skeleton_shrinks_to_a_straight_chain_with_the_one_fork_that_matters() {
    let forks = |skeleton: Skeleton| skeleton.joints().any(|joint| skeleton.children(joint).count() > 1);
    let skeleton = shrunk(strategy::skeleton(100), forks);
    let off_the_chain =
        skeleton.joints().filter(|&j| skeleton.parent(j).map(JointId::index) != j.index().checked_sub(1));
    // A joint hangs at most eight places back, so nine joints hold any fork.
    assert!(off_the_chain.count() == 1 && skeleton.len() <= 9, "{skeleton:?}");
    assert!(skeleton.rest_pose().iter().all(|rest| rest.rotation == Quat::IDENTITY && rest.translation.x == 0.25));
}

#[test]
fn a_clip_shrinks_to_one_moving_joint() {
    let (skeleton, last) = (crate::chain(6), JointId::new(5));
    let turn = |clip: &sinew_rig::Clip, joint| turn_from_rest(&skeleton, joint, clip.sample_joint(joint, 0.0).rotation);
    let clip = shrunk(strategy::clip(&skeleton, "", 1.0), |clip| turn(&clip, last) > 0.5);
    assert!(clip.duration() == 1.0 && clip.events().is_empty());
    assert!(skeleton.joints().all(|joint| (turn(&clip, joint) > 1e-3) == (joint == last)));
}
