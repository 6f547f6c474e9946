//! What holds for any proportions, rolls and rest poses.

use crate::figures::*;
use crate::{degrees, retargeted, seeded};
use proptest::prelude::*;
use sinew_retarget::glam::{Quat, Vec3};
use sinew_retarget::{Retargeter, Settings, standard_form};
use sinew_rig::{JointId, Pose, Role, Side, Transform, mannequin};
use std::f32::consts::FRAC_PI_2;

/// Symmetric rest poses, facing any way.
pub fn neutral() -> impl Strategy<Value = Build> {
    let shape = (prop::array::uniform4(0.2..0.5_f32), 0.1..10_f32, 0.0..1.5_f32, 0.0..1.2_f32, 0.0..0.2_f32);
    let axes = (
        0..4,
        prop_oneof![Just(0.0), 0.1..1.4_f32],
        any::<u32>(),
        prop::sample::select(vec![None, Some(0.01), Some(69.183)]),
    );
    (0..5_usize, shape, axes).prop_map(|(rig, (bones, size, droop, elbows, splay), (quarter, more, seed, armature))| {
        let facing = quarter as f32 * FRAC_PI_2 + more;
        Build { bones, size, droop, elbows, splay, facing, seed, armature, posed: 0.0, ..FIVE[rig] }
    })
}

/// Those, and rest poses that are posed.
fn any_build() -> impl Strategy<Value = Build> {
    let posed = |build: Build| Build { posed: 0.25, facing: (build.facing / FRAC_PI_2).round() * FRAC_PI_2, ..build };
    prop_oneof![neutral(), neutral().prop_map(posed)]
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn limbs_point_as_the_source_does(source in any_build(), target in any_build(), mut state: u32) {
        let (source, target) = (source.figure(), target.figure());
        let pose = source.random_pose(&mut state);
        let result = retargeted(&source, &pose, &target, &Settings::new());
        let error = worst_angle(&source.limb_directions(&pose), &target.limb_directions(&result));
        prop_assert!(error < 0.05, "{error}°");
    }

    /// Directions alone would not notice a hand or a head that is rolled.
    #[test]
    fn hips_head_hands_and_feet_turn_alike(source in neutral(), target in neutral(), mut state: u32) {
        let (source, target) = (source.figure(), target.figure());
        let pose = source.random_pose(&mut state);
        let result = retargeted(&source, &pose, &target, &Settings::new());
        for role in [Role::Hips, Role::UpperChest, Role::Head, Role::LeftLowerArm, Role::RightHand, Role::LeftFoot] {
            let error = degrees(source.turn(&pose, source.roles.joint(role)), target.turn(&result, target.roles.joint(role)));
            prop_assert!(error < 0.1, "{role}: {error}°");
        }
    }

    #[test]
    fn bones_keep_their_length_and_scale(source in any_build(), target in any_build(), mut state: u32, ik: bool) {
        let (source, target) = (source.figure(), target.figure());
        let result = retargeted(&source, &source.random_pose(&mut state), &target, &Settings::new().with_ik(ik));
        let rest = target.model.skeleton.rest_pose();
        let (posed, resting) = (target.positions(&result), target.positions(rest));
        for role in [Role::LeftLowerArm, Role::RightHand, Role::RightLowerLeg, Role::LeftFoot, Role::Spine] {
            let length = |at: &dyn Fn(Role) -> Vec3| at(role).distance(at(role.parent().unwrap()));
            prop_assert!((length(&posed) / length(&resting) - 1.0).abs() < 1e-3, "{role}");
        }
        prop_assert!(result.iter().zip(rest.iter()).all(|(a, b)| a.scale == b.scale));
    }

    #[test]
    fn travel_scales_with_the_legs(source in neutral(), target in neutral(), step in prop::array::uniform3(-2.0..2_f32)) {
        let (source, target) = (source.figure(), target.figure());
        let (skeleton, hips) = (&source.model.skeleton, source.roles.joint(Role::Hips));
        let (mut moved, step) = (Pose::new(skeleton), Vec3::from(step) * source.build.size);
        let _ = moved.set_model_position(skeleton, hips, skeleton.rest_model().position(hips) + Quat::from_rotation_y(source.build.facing) * step);
        let [before, after] = [skeleton.rest_pose(), &moved].map(|pose| target.positions(&retargeted(&source, pose, &target, &Settings::new()))(Role::Hips));
        let leg = |build: Build| (build.bones[0] + build.bones[1]) * build.size;
        prop_assert!((after - before).abs_diff_eq(step * leg(target.build) / leg(source.build), 1e-3 * target.build.size));
    }

    #[test]
    fn standard_form_stands_in_a_t_on_its_root(build in any_build(), scale in 0.1..4_f32) {
        let model = standard_form(&build.figure().model, scale).unwrap();
        let (rest, roles, size) = (model.skeleton.rest_model(), model.humanoid.as_ref().unwrap(), build.size * scale);
        prop_assert_eq!(rest.transform(JointId::new(0)), Transform::IDENTITY);
        for side in Side::BOTH {
            let ([shoulder, _, hand], [hip, _, foot]) = (roles.arm(side).map(|j| rest.position(j)), roles.leg(side).map(|j| rest.position(j)));
            prop_assert!((hand - shoulder).abs_diff_eq(Vec3::X * side.sign() * (build.bones[2] + build.bones[3]) * size, 1e-3 * size));
            prop_assert!((hip - foot).abs_diff_eq(Vec3::Y * (build.bones[0] + build.bones[1]) * size, 1e-3 * size));
            let slack = if build.posed > 0.0 { 0.2 } else { 0.03 };
            prop_assert!(foot.abs_diff_eq(Vec3::new(0.1 * side.sign(), 0.08, 0.0) * size, slack * size), "{foot}");
        }
    }

    #[test]
    fn a_socket_points_the_same_way_at_its_own_size(build in neutral()) {
        let (source, target) = (sinew_rig::Model::new(mannequin::skeleton()), build.figure());
        let (grip, retargeter) = (source.skeleton.socket("grip_r").unwrap(), Retargeter::new(&source, &target.model).unwrap());
        let (joint, offset) = retargeter.socket(grip.joint, grip.offset).unwrap();
        let mut pose = Pose::new(&target.model.skeleton);
        let _ = retargeter.pose(source.skeleton.rest_pose(), &mut pose);
        let held = Transform::from_affine(pose.model_affine(&target.model.skeleton, joint) * offset.to_affine());
        let (back, wanted) = (Quat::from_rotation_y(-build.facing), source.skeleton.rest_model().socket(grip));
        prop_assert!(held.scale.abs_diff_eq(Vec3::ONE, 1e-4) && degrees(back * held.rotation, wanted.rotation) < 0.1);
        let from_wrist = (back * held.translation - target.positions(&pose)(Role::RightHand)) / build.size;
        prop_assert!(from_wrist.normalize().abs_diff_eq(grip.offset.translation.normalize(), 1e-2) && (0.05..0.2).contains(&from_wrist.length()));
    }
}
