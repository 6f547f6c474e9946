use crate::{assert_same_turn, chain, seeded};
use proptest::prelude::*;
use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::strategy::rotation;
use sinew_rig::{Clip, JointId, Layer, Mask, Pose, Region, Status, Track, Transform};
use std::f32::consts::{FRAC_PI_2, PI};

const TOP: JointId = JointId::new(0);

fn turned(rotation: Quat) -> Pose {
    let mut pose = Pose::identity(1);
    let _ = pose.set_rotation(TOP, rotation);
    pose
}

fn blended(inputs: &[(Quat, f32)]) -> Quat {
    let poses: Vec<Pose> = inputs.iter().map(|input| turned(input.0)).collect();
    let layers: Vec<Layer> = poses.iter().zip(inputs).map(|(pose, input)| Layer::new(pose, input.1)).collect();
    let mut out = Pose::identity(1);
    assert_eq!(out.blend(&layers), Status::Ok);
    out.rotation(TOP)
}

#[test]
fn a_blend_goes_the_short_way() {
    let [a, b] = [170.0_f32, -170.0].map(|degrees| Quat::from_rotation_y(degrees.to_radians()));
    for pair in [[a, b], [b, a], [-a, b], [a, -b]] {
        assert_same_turn(blended(&pair.map(|q| (q, 1.0))), Quat::from_rotation_y(PI));
    }
}

#[test]
fn an_additive_turn_comes_after_the_base() {
    let (reference, turn, base) =
        (Quat::from_rotation_x(FRAC_PI_2), Quat::from_rotation_y(FRAC_PI_2), Quat::from_rotation_z(0.7));
    let mut additive = turned(reference * turn);
    let _ = additive.subtract(&turned(reference));
    for start in [reference, base] {
        let mut pose = turned(start);
        let _ = pose.add(&additive, 0.0);
        assert_eq!(pose, turned(start));
        let _ = pose.add(&additive, 1.0);
        assert_same_turn(pose.rotation(TOP), start * turn);
    }
}

#[test]
fn sampling_only_what_shows_gives_the_same_mix() {
    // The longest skeleton has more blocks than a region has bits.
    for (joints, top) in [(5, 0), (53, 19), (64, 16), (700, 100)] {
        let skeleton = chain(joints);
        let [under, over] = [Vec3::X, Vec3::Y].map(|axis| {
            let turn = Track::linear([(0.0, Quat::IDENTITY), (1.0, Quat::from_scaled_axis(axis * 0.01))]);
            let shift = Track::linear([(0.0, Vec3::ZERO), (1.0, axis)]);
            let key = |clip, joint| {
                sinew_rig::ClipBuilder::rotation(clip, joint, turn.clone()).translation(joint, shift.clone())
            };
            skeleton.joints().fold(Clip::builder(&skeleton, "clip", 1.0).tolerance(100.0), key).build().unwrap()
        });
        let mask = Mask::below(&skeleton, JointId::new(top), 2).unwrap();
        let [mut pose, mut layer] = [(); 2].map(|()| Pose::new(&skeleton));
        assert!(under.sample_in(Region::ALL - mask.covered(), 0.5, &mut pose).is_ok());
        assert!(over.sample_in(mask.reached(), 0.5, &mut layer).is_ok());
        for joint in skeleton.joints() {
            assert_eq!(layer.get(joint) != skeleton.rest_pose().get(joint), mask.reached().contains(joint));
        }
        assert!(pose.mix_in(Region::ALL, &layer, 1.0, Some(&mask)).is_ok());
        for joint in skeleton.joints() {
            let expected = under.sample_joint(joint, 0.5).lerp(over.sample_joint(joint, 0.5), mask.get(joint));
            assert!(pose.get(joint).abs_diff_eq(expected, 1e-6), "joint {joint:?} of {joints}");
        }
        assert_eq!(mask.covered().contains(JointId::new(joints - 1)), joints > 5);
    }
}

#[test]
fn a_soft_mask_fades_in_down_the_chain() {
    let skeleton = chain(5);
    let mut moved = Pose::identity(5);
    skeleton.joints().for_each(|joint| _ = moved.set_translation(joint, Vec3::Y * 3.0));
    let mut pose = Pose::identity(5);
    let _ = pose.mix_masked(&moved, 1.0, &Mask::below(&skeleton, "j1", 2).unwrap());
    assert_eq!(pose.iter().map(|t| t.translation.y).collect::<Vec<_>>(), [0.0, 1.0, 2.0, 3.0, 3.0]);
}

#[test]
fn bad_input_leaves_the_pose_alone() {
    let start = turned(Quat::from_rotation_x(1.0));
    let (mut pose, other) = (start.clone(), Pose::identity(1));
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(pose.mix(&other, bad), Status::BadNumber);
        assert_eq!(pose.add(&other, bad), Status::BadNumber);
        assert_eq!(pose.blend(&[Layer::new(&other, 1.0), Layer::new(&other, bad)]), Status::BadNumber);
        assert_eq!(pose.set(TOP, Transform::from_translation(Vec3::splat(bad))), Status::BadNumber);
    }
    assert_eq!(pose.set_rotation(TOP, Quat::IDENTITY * 0.0), Status::BadNumber);
    assert_eq!(pose.set_scale(JointId::new(1), Vec3::ONE), Status::Mismatch);
    assert_eq!(pose.mix(&Pose::identity(2), 0.5), Status::Mismatch);
    assert_eq!(pose.mix_masked(&other, 0.5, &Mask::all(&chain(2))), Status::Mismatch);
    assert_eq!(pose.blend(&[Layer::new(&other, -1.0)]), Status::Ok);
    assert_eq!(pose, start);
}

#[test]
fn extreme_weights_and_scales_stay_finite() {
    let mut huge = Pose::identity(1);
    let _ = huge.set(TOP, Transform::from_translation(Vec3::splat(1e12)).with_scale(Vec3::new(1e12, 0.0, 1e-30)));
    let mut pose = huge.clone();
    for weights in [[f32::MAX; 3], [1e-45, f32::MAX, 0.0], [1e-45; 3], [f32::MAX, 1e-45, 1.0]] {
        let _ = pose.blend(&weights.map(|weight| Layer::new(&huge, weight)));
        (0..9).for_each(|_| _ = pose.add(&huge, 1.0));
        let _ = pose.subtract(&huge);
        assert!(pose.get(TOP).is_finite(), "{weights:?} gave {pose:?}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn neither_order_nor_sign_changes_a_blend(
        inputs in prop::collection::vec((rotation(PI), prop_oneof![Just(1.0), 0.1..2_f32]), 2..6),
        shift in 0..6_usize,
    ) {
        let mut shuffled: Vec<_> = inputs.iter().rev().enumerate().map(|(i, &(q, w))| (if i % 2 == 0 { -q } else { q }, w)).collect();
        shuffled.rotate_left(shift % inputs.len());
        assert_same_turn(blended(&inputs), blended(&shuffled));
    }
}
