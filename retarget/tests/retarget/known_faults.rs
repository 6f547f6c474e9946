//! Faults that users of other systems have reported.

use crate::figures::*;
use crate::{retargeted, sampled};
use sinew_retarget::glam::{Quat, Vec3};
use sinew_retarget::{Retargeter, Settings};
use sinew_rig::{Clip, Pose, Role, Side};

/// The source's numbers are centimetres under a node that is scaled and turned, so they cannot be copied as they are.
#[test]
fn a_mixamo_clip_neither_crawls_nor_sinks() {
    for prefix in ["mixamorig:", "mixamorig1"] {
        let source = Build { armature: Some(0.01), seed: 5, ..Build::of(Names { prefix, ..MIXAMO }) }.figure();
        let target = Build { size: 0.5, ..Build::of(UNREAL) }.figure();
        let (from, onto, hips) = (&source.model.skeleton, &target.model.skeleton, source.roles.joint(Role::Hips));
        let walk = |time: f32, pose: &mut Pose| _ = pose.set_model_position(from, hips, Vec3::Y + Vec3::Z * time);
        let clip = Clip::builder(from, "walk", 2.0).poses(30.0, walk).build().unwrap();
        let baked = Retargeter::new(&source.model, &target.model).unwrap().bake(&clip).unwrap();
        for time in [0.0, 0.7, 2.0] {
            let pose = sampled(&baked, time);
            let hips = target.positions(&pose)(Role::Hips);
            assert!(hips.abs_diff_eq(Vec3::new(0.0, 0.5, time / 2.0), 1e-3), "{hips} at {time} s");
            for joint in onto.joints().skip(2) {
                assert!(
                    pose.translation(joint).abs_diff_eq(onto.rest_pose().translation(joint), 1e-5),
                    "{}",
                    onto.name(joint)
                );
            }
        }
    }
}

#[test]
fn a_t_pose_onto_an_a_pose_keeps_the_arms_level() {
    let source = Build::of(MIXAMO).figure();
    let names = Names { spine: "Spine,Spine1,Spine2,Spine3", ..MIXAMO };
    let target = Build { droop: 45_f32.to_radians(), seed: 9, ..Build::of(names) }.figure();
    let pose = retargeted(&source, source.model.skeleton.rest_pose(), &target, &Settings::new());
    let level = [Vec3::X, Vec3::NEG_X, Vec3::X, Vec3::NEG_X];
    assert!(worst_angle(&target.limb_directions(&pose), &level) < 0.01);
    for side in Side::BOTH {
        assert!(
            crate::degrees(target.turn(&pose, target.roles.arm(side)[2]), Quat::IDENTITY) < 0.01,
            "palms face down"
        );
    }
}

#[test]
fn a_rig_onto_itself_changes_nothing() {
    for figure in FIVE.map(|build| build.figure()) {
        let mut state = 3;
        let mut pose = figure.random_pose(&mut state);
        for joint in figure.model.skeleton.joints() {
            let _ = pose.set_rotation(joint, pose.rotation(joint) * random_turn(&mut state, 0.5));
            let _ = pose.set_translation(joint, pose.translation(joint) * 1.1);
        }
        let same = retargeted(&figure, &pose, &figure, &Settings::new());
        assert!(pose.iter().zip(same.iter()).all(|(a, b)| a.abs_diff_eq(b, 1e-5)), "{:?}", figure.build.names);
    }
}
