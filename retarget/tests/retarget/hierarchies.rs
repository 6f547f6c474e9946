//! Rigs whose limbs, hands or skin are not where a textbook has them.

use crate::figures::*;
use crate::{sample, sampled};
use sinew_retarget::glam::{Quat, Vec3};
use sinew_retarget::{Retargeter, standard_form, with_root, with_standard_hierarchy};
use sinew_rig::{Clip, Model, ModelPose, Pose, Role, Side, Skeleton, Transform};

const RIGS: [&str; 9] = [
    "head_on_own_skeleton.gltf",
    "second_leg_chain_has_the_skin.gltf",
    "no_hand_joints.gltf",
    "no_hand_joints_with_clavicles.gltf",
    "hips_hang_from_one_trunk_bone.gltf",
    "limbs_under_root.gltf",
    "forearms_and_thighs_under_root.gltf",
    "two-armatures.gltf",
    "two-scenes.gltf",
];

fn posed(model: &Model, pose: &Pose) -> ModelPose {
    let mut posed = ModelPose::new(&model.skeleton);
    let _ = posed.update(&model.skeleton, pose);
    posed
}

fn skin(model: &Model, pose: &Pose) -> Vec<Vec3> {
    model.meshes.iter().flat_map(|mesh| mesh.posed_positions(&posed(model, pose))).collect()
}

#[track_caller]
fn assert_roles(model: &Model, wanted: &[(Role, &str)]) {
    let roles = model.humanoid.as_ref().unwrap();
    let found: Vec<_> = wanted.iter().map(|&(role, _)| (role, model.skeleton.name(roles.joint(role)))).collect();
    assert_eq!(found, wanted);
}

#[test]
fn roles_go_to_the_right_joints() {
    use Role::*;
    let cases: [(&str, &[(Role, &str)]); 8] = [
        ("second_leg_chain_has_the_skin.gltf", &[(LeftUpperLeg, "左足D"), (RightToes, "右足先EX")]),
        ("no_hand_joints_with_clavicles.gltf", &[(LeftShoulder, "LeftShoulder"), (LeftUpperArm, "LeftArm")]),
        (
            "numbered_fingers_with_palm_bones.bvh",
            &[
                (LeftThumbMetacarpal, "finger1-1.L"),
                (LeftRingProximal, "finger4-1.L"),
                (RightLittleDistal, "finger5-3.R"),
            ],
        ),
        ("mitten_finger.gltf", &[(LeftIndexProximal, "IndexFinger_01"), (LeftMiddleProximal, "Finger_01")]),
        ("hips_hang_from_one_trunk_bone.gltf", &[(Hips, "Hips"), (Spine, "Trunk"), (Head, "Head")]),
        (
            "limbs_under_root.gltf",
            &[(Hips, "DEF-spine"), (Neck, "DEF-spine.004"), (Head, "DEF-spine.006"), (LeftShoulder, "DEF-shoulder.L")],
        ),
        (
            "rigify_with_controls.gltf",
            &[(UpperChest, "DEF-spine.003"), (Head, "DEF-spine.006"), (LeftLowerArm, "DEF-forearm.L")],
        ),
        ("two-scenes.gltf", &[(Hips, "hero:Hips"), (RightHand, "hero:RightHand"), (Head, "hero:Head")]),
    ];
    cases.into_iter().for_each(|(file, roles)| assert_roles(&sample(file), roles));
}

/// Each joint of a skin keeps its distance from the joint with a role that was nearest at rest.
#[test]
fn every_rig_walks_in_its_own_hierarchy_and_all_its_skin_comes_along() {
    let source = Build::of(MIXAMO).figure();
    let walk = source.walk(0.3);
    for file in RIGS {
        let target = with_root(&sample(file)).unwrap();
        let baked = Retargeter::new(&source.model, &target).unwrap().bake_part(&walk, 2.0, 2.5).unwrap();
        let (rest, now) = (target.skeleton.rest_model(), posed(&target, &sampled(&baked, 0.25)));
        let roles = target.humanoid.as_ref().unwrap();
        assert!(now.position(roles.joint(Role::Hips)).z > 1.5, "{file}");
        for (role, joint) in roles.iter() {
            let above = roles.joint(role.parent().unwrap_or(role));
            let length = |pose: &ModelPose| pose.position(joint).distance(pose.position(above));
            assert!((length(&now) - length(rest)).abs() < 2e-3, "{file}: {role}");
        }
        for joint in target.meshes.iter().flat_map(|mesh| mesh.skin()).map(|entry| entry.joint) {
            let twin = roles.iter().find(|&(_, twin)| rest.position(twin).distance(rest.position(joint)) < 1e-3);
            let unused = file.starts_with("second_leg") && roles.role(joint).is_none();
            if let Some((role, twin)) = twin.filter(|_| !unused) {
                assert!(now.position(twin).distance(now.position(joint)) < 2e-3, "{file}: a copy of {role}");
            }
        }
        let [hip, knee, _] = roles.leg(Side::Right).map(|joint| now.position(joint));
        assert!((knee - hip).angle_between(Vec3::NEG_Y) > 0.3, "{file}: the legs are stiff");
    }
}

#[test]
fn the_standard_hierarchy_has_true_chains_and_the_same_skin_and_clips() {
    for file in RIGS {
        let mut model = sample(file);
        let mut state = 5;
        let shake = |_, pose: &mut Pose| {
            model.skeleton.joints().for_each(|joint| _ = pose.set_rotation(joint, random_turn(&mut state, 0.4)));
        };
        model.clips.push(Clip::builder(&model.skeleton, "shake", 1.0).poses(1.0, shake).build().unwrap());
        let standard = with_standard_hierarchy(&model).unwrap();
        let same = |a: Vec<Vec3>, b: Vec<Vec3>| a.iter().zip(&b).all(|(a, b)| a.distance(*b) < 2e-3);
        assert!(same(skin(&model, model.skeleton.rest_pose()), skin(&standard, standard.skeleton.rest_pose())));
        for time in [0.0, 0.4, 1.0] {
            let [old, new] = [&model, &standard].map(|model| skin(model, &sampled(&model.clips[0], time)));
            assert!(same(old, new), "{file} at {time} s");
        }

        let standard = standard_form(&model, 1.0).unwrap();
        let (skeleton, roles) = (&standard.skeleton, standard.humanoid.as_ref().unwrap());
        for (role, joint) in roles.iter() {
            assert!(skeleton.is_within(joint, roles.joint(role.parent().unwrap_or(role))), "{file}: {role}");
        }
        let (mut pose, hips) = (Pose::new(skeleton), roles.joint(Role::Hips));
        let _ = pose.set_model_position(skeleton, hips, skeleton.rest_model().position(hips) + Vec3::X);
        let moved = skin(&standard, skeleton.rest_pose()).iter().map(|point| *point + Vec3::X).collect();
        assert!(same(skin(&standard, &pose), moved), "{file}");
    }
}

#[test]
fn a_figure_of_one_trunk_bone_without_hands_or_feet_is_a_humanoid() {
    let mut builder = Skeleton::builder();
    let at = |x: f32, y: f32| Transform::from_translation(Vec3::new(x, y, 0.0));
    let body = builder.joint("body", None, at(0.0, 1.0));
    builder.joint("head", Some(body), at(0.0, 0.6));
    for (side, sign) in [("L", 1.0), ("R", -1.0)] {
        let arm = builder.joint(format!("upper_arm.{side}"), Some(body), at(0.2 * sign, 0.45));
        builder.joint(format!("forearm.{side}"), Some(arm), at(0.3 * sign, 0.0));
        let thigh = builder.joint(format!("thigh.{side}"), Some(body), at(0.1 * sign, -0.05));
        builder.joint(format!("shin.{side}"), Some(thigh), at(0.0, -0.45));
    }
    let model = with_standard_hierarchy(&Model::new(builder.build().unwrap())).unwrap();
    assert_roles(&model, &[(Role::Spine, "body"), (Role::LeftLowerArm, "forearm.L"), (Role::RightLowerLeg, "shin.R")]);
    let (skeleton, roles) = (&model.skeleton, model.humanoid.as_ref().unwrap());
    let (mut pose, foot) = (Pose::new(skeleton), roles.joint(Role::LeftFoot));
    let _ = pose.set_rotation(roles.joint(Role::Spine), Quat::from_rotation_x(1.0));
    assert!(posed(&model, &pose).position(foot).abs_diff_eq(Vec3::new(0.1, 0.095, 0.0), 1e-3));
}

#[test]
fn arms_without_hands_are_found_by_shape_too() {
    for file in ["no_hand_joints.gltf", "no_hand_joints_with_clavicles.gltf"] {
        let (named, mut builder) = (sample(file).skeleton, Skeleton::builder());
        for joint in named.joints().filter(|&joint| !named.name(joint).ends_with("Hand")) {
            builder.joint(format!("Bone.{:03}", joint.index()), named.parent(joint), named.rest_pose().get(joint));
        }
        let roles = Model::new(builder.build().unwrap()).with_humanoid().unwrap().humanoid.unwrap();
        assert_eq!(roles.arm(Side::Right)[..2], ["RightArm", "RightForeArm"].map(|name| named.joint(name).unwrap()));
    }
}
