//! The optional IK.

use crate::figures::*;
use crate::{degrees, retargeted, sampled};
use sinew_retarget::glam::Quat;
use sinew_retarget::{Retargeter, Settings};
use sinew_rig::{Pose, Role, Side};

#[test]
fn planted_feet_stay_planted_and_on_the_ground() {
    let source = Build::of(MIXAMO).figure();
    let walk = source.walk(0.6);
    assert!(source.slide(&walk) < 5e-4);
    for (bones, loose_feet) in [([0.3, 0.216, 0.29, 0.26], false), ([0.56, 0.644, 0.29, 0.26], true)] {
        let target = Build { bones, loose_feet, seed: 4, droop: 0.8, facing: 1.0, ..Build::of(UNREAL) }.figure();
        let bake = |ik| {
            Retargeter::with_settings(&source.model, &target.model, &Settings::new().with_ik(ik))
                .unwrap()
                .bake(&walk)
                .unwrap()
        };
        let (with, without) = (target.slide(&bake(true)), target.slide(&bake(false)));
        assert!(with < 0.003 && without > 0.02, "{with} m with IK, {without} m without");
        let pose = sampled(&bake(true), 1.55);
        assert!((target.positions(&pose)(Role::LeftToes).y - 0.02).abs() < 1e-3);
    }
}

#[test]
fn hands_that_meet_in_the_source_meet_in_the_target() {
    let source = Build::of(MIXAMO).figure();
    let target = Build { bones: [0.44, 0.42, 0.45, 0.45], seed: 8, ..Build::of(UNREAL) }.figure();
    let mut pose = Pose::new(&source.model.skeleton);
    for side in Side::BOTH {
        source.set_turn(&mut pose, Role::LeftUpperArm.on(side), Quat::from_rotation_y(-1.3 * side.sign()));
        source.set_turn(&mut pose, Role::LeftLowerArm.on(side), Quat::from_rotation_y(-2.5 * side.sign()));
    }
    let gap =
        |figure: &Figure, pose: &Pose| figure.positions(pose)(Role::LeftHand) - figure.positions(pose)(Role::RightHand);
    let [without, with] = [false, true].map(|ik| retargeted(&source, &pose, &target, &Settings::new().with_ik(ik)));
    assert!(gap(&target, &without).distance(gap(&source, &pose)) > 0.1);
    assert!(gap(&target, &with).distance(gap(&source, &pose)) < 1e-3);
    let hand = target.roles.joint(Role::LeftHand);
    assert!(degrees(target.turn(&with, hand), target.turn(&without, hand)) < 0.1);

    let apart = retargeted(&source, source.model.skeleton.rest_pose(), &target, &Settings::new().with_ik(true));
    assert!(
        worst_angle(&target.limb_directions(&apart)[..4], &source.limb_directions(source.model.skeleton.rest_pose()))
            < 0.01
    );
}
