use proptest::prelude::*;
use sinew_ik::glam::{Affine3A, Quat, Vec3, vec3};
use sinew_ik::rig::{Humanoid, Pose, Side, Skeleton, Transform, mannequin};
use sinew_ik::{Limb, Status, Target, TwoBone};

use crate::rigs::*;
use crate::scenes::angle_between;

proptest! {
    #![proptest_config(config())]

    #[test]
    fn reaches_on_an_imported_rig(
        seed: u32, way in direction(), distance in 0.05f32..0.54, pole in proptest::option::of(direction()), end in rotation(),
    ) {
        let (skeleton, humanoid) = imported(seed, 2.0);
        let limb = TwoBone::arm(&skeleton, &humanoid, Side::Left).unwrap();
        let mut animated = disturbed(&skeleton, seed, 0.5);
        for joint in ["before_lowerarm_l", "before_hand_l"].map(|name| skeleton.joint(name).unwrap()) {
            let _ = animated.set(joint, skeleton.rest_pose().get(joint));
        }
        let position = at(&skeleton, &animated, "upperarm_l") + way * distance;
        let target = Target::at(position).rotation(end);
        let mut pose = animated.clone();
        prop_assert_eq!(limb.solve(&mut pose, pole.map_or(target, |pole| target.pole(pole))), Status::Ok);
        prop_assert!(at(&skeleton, &pose, "hand_l").distance(position) < 2e-5);
        prop_assert!(angle_between(turned(&skeleton, &pose, "hand_l"), end) < 1e-4);
        prop_assert!(skeleton.joints().all(|j| pose.translation(j) == animated.translation(j) && pose.scale(j) == animated.scale(j)));
        if let Some(pole) = pole.filter(|pole| pole.cross(way).length() > 0.06) {
            let elbow = at(&skeleton, &pose, "lowerarm_l") - position;
            prop_assert!(elbow.reject_from(way).normalize().distance(pole.reject_from(way).normalize()) < 1e-3);
        }
    }

    /// An uneven scale, however slight, has the limb solved on matrices.
    #[test]
    fn a_slightly_uneven_scale_changes_the_pose_slightly(
        seed: u32, way in direction(), distance in 0.2f32..0.7, end in rotation(), weight in 0.1f32..1.5, scale in 0.5f32..2.0,
    ) {
        let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
        let (limb, root) = (TwoBone::arm(&skeleton, &humanoid, Side::Left).unwrap(), skeleton.joint("root").unwrap());
        let [even, uneven] = [1.0, 1.00001].map(|z| {
            let mut pose = disturbed(&skeleton, seed, 0.5);
            let _ = pose.set_scale(root, vec3(1.0, 1.0, z) * scale);
            let position = at(&skeleton, &pose, "upperarm_l") + way * distance * scale;
            let _ = limb.solve(&mut pose, Target::at(position).rotation(end).weight(weight).soften(0.1).stretch(1.2));
            pose
        });
        prop_assert!(even.iter().zip(uneven.iter()).all(|(a, b)| a.abs_diff_eq(b, 2e-3)));
    }

    #[test]
    fn the_elbow_stays_on_its_hinge(way in direction(), distance in 0.05f32..0.7, pole in direction()) {
        let skeleton = line(Transform::IDENTITY, &[Vec3::X * 0.3, Vec3::X * 0.26]);
        let limb = TwoBone::new(&skeleton, "j0", "j1", "j2").unwrap().with_hinge(&skeleton, Vec3::Z).unwrap();
        let mut pose = Pose::new(&skeleton);
        let _ = limb.solve(&mut pose, Target::at(way * distance).pole(pole));
        let elbow = pose.rotation(limb.joints()[1]);
        prop_assert!(elbow.x.abs() + elbow.y.abs() < 1e-5 && elbow.z * elbow.w >= 0.0);
    }

    #[test]
    fn weight_zero_and_a_target_on_the_tip_change_nothing(seed: u32, target in vector(2.0), end in rotation()) {
        let skeleton = mannequin::skeleton();
        let limb = TwoBone::new(&skeleton, "thigh_l", "calf_l", "foot_l").unwrap();
        let animated = disturbed(&skeleton, seed, 0.8);
        let mut pose = animated.clone();
        let _ = limb.solve(&mut pose, Target::at(target).rotation(end).stretch(2.0).weight(0.0));
        prop_assert_eq!(&pose, &animated);
        let _ = limb.solve(&mut pose, at(&skeleton, &animated, "foot_l"));
        prop_assert!(at(&skeleton, &pose, "calf_l").distance(at(&skeleton, &animated, "calf_l")) < 1e-4);
    }

    #[test]
    fn moving_and_turning_the_scene_changes_nothing(
        shift in vector(5.0), turn in rotation(), lower in direction(), target in vector(0.5), pole in vector(1.0), weight in 0f32..=1.0,
    ) {
        let solve = |by: Affine3A| {
            let [root, mid, tip] = [Vec3::ZERO, Vec3::X * 0.3, Vec3::X * 0.3 + lower * 0.2].map(|p| by.transform_point3(p));
            let target = Target::at(by.transform_point3(target)).pole_at(by.transform_point3(pole)).weight(weight);
            let bend = Limb::new(root, mid, tip).hinge(by.transform_vector3(Vec3::Z)).solve(target);
            [bend.mid, bend.tip].map(|point| by.inverse().transform_point3(point))
        };
        let (here, there) = (solve(Affine3A::IDENTITY), solve(Affine3A::from_rotation_translation(turn, shift)));
        prop_assert!(here[0].distance(there[0]) < 1e-3 && here[1].distance(there[1]) < 1e-3);
    }

    #[test]
    fn local_corrections_work_under_mirror_and_scale(a in rotation(), b in rotation(), way in direction(), mirror: bool) {
        let root = Affine3A::from_scale(vec3(if mirror { -3.0 } else { 3.0 }, 3.0, 3.0));
        let place = |a, b| {
            let upper = root * Affine3A::from_quat(a);
            let lower = upper * Affine3A::from_rotation_translation(b, Vec3::Y * 0.1);
            (upper, lower, lower.transform_point3(Vec3::Y * 0.1))
        };
        let (upper, lower, tip) = place(a, b);
        let [first, second] = Limb::new(Vec3::ZERO, lower.translation.into(), tip).solve(way * 0.4).local(&upper, &lower);
        prop_assert!(place(a * first, b * second).2.distance(way * 0.4) < 1e-5);
    }
}

#[test]
fn softening_removes_the_snap_at_full_extension() {
    let limb = Limb::new(Vec3::ZERO, Vec3::X * 0.3, Vec3::X * 0.6);
    let largest_step = |soften: f32| {
        let elbow = |mm: u32| limb.solve(Target::at(Vec3::X * mm as f32 * 1e-3).pole(Vec3::Y).soften(soften)).mid;
        (500..700).map(|mm| elbow(mm).distance(elbow(mm + 1))).fold(0.0, f32::max)
    };
    assert!(largest_step(0.0) > 0.015 && largest_step(0.05) < 0.002);
    assert_eq!(limb.solve(Target::at(Vec3::X * 0.56).soften(0.05)).status, Status::Ok);
    assert_eq!(limb.solve(Target::at(Vec3::X * 0.59).soften(0.05)).status, Status::OutOfReach);
}

#[test]
fn half_weight_turns_half_way() {
    let bend = Limb::new(Vec3::ZERO, Vec3::X, Vec3::X * 2.0).solve(Target::at(Vec3::Y * 3.0).weight(0.5));
    assert!(bend.tip.distance(vec3(1.0, 1.0, 0.0) * 2_f32.sqrt()) < 1e-5);
}

#[test]
fn knees_bend_forward_and_elbows_back_whichever_way_the_rig_faces() {
    for yaw in [0.0, 1.57, 3.1] {
        let ((skeleton, humanoid), facing) = (imported(1, yaw), Quat::from_rotation_y(yaw));
        let mut pose = Pose::new(&skeleton);
        let _ =
            TwoBone::leg(&skeleton, &humanoid, Side::Left).unwrap().solve(&mut pose, facing * vec3(0.095, 0.4, 0.0));
        let _ =
            TwoBone::arm(&skeleton, &humanoid, Side::Right).unwrap().solve(&mut pose, facing * vec3(-0.5, 1.45, 0.0));
        assert!((facing.inverse() * at(&skeleton, &pose, "calf_l")).z > 0.25);
        assert!((facing.inverse() * at(&skeleton, &pose, "lowerarm_r")).z < -0.15);
    }
}

#[test]
fn twist_joints_share_the_roll_by_their_place_on_the_bone() {
    let mut builder = line(Transform::IDENTITY, &[Vec3::X * 0.3, Vec3::X * 0.1, Vec3::X * 0.3]).to_builder();
    builder.joint("forearm_twist", Some(sinew_ik::rig::JointId::new(2)), Transform::from_translation(Vec3::X * 0.3));
    let skeleton = builder.build().unwrap();
    let mut pose = Pose::new(&skeleton);
    let target = Target::at(Vec3::X * 0.7).rotation(Quat::from_rotation_x(1.0));
    assert!(TwoBone::new(&skeleton, "j0", "j1", "j3").unwrap().solve(&mut pose, target).is_reached());
    for (joint, roll) in [("j1", 0.0), ("j2", 0.25), ("forearm_twist", 0.75), ("j3", 1.0)] {
        assert!(angle_between(turned(&skeleton, &pose, joint), Quat::from_rotation_x(roll)) < 2e-3, "{joint}");
    }
}

#[test]
fn a_foot_that_hangs_from_the_root_moves_with_its_shin() {
    let source = mannequin::skeleton();
    let mut builder = Skeleton::builder();
    for joint in source.joints() {
        match source.name(joint) {
            "foot_l" => builder.joint("foot_l", source.find("root"), source.rest_model().transform(joint)),
            name => builder.joint(name, source.parent(joint), source.rest_pose().get(joint)),
        };
    }
    let skeleton = builder.build().unwrap();
    let humanoid = Humanoid::new(&skeleton, mannequin::humanoid().iter()).unwrap();
    let (mut loose, mut usual, target) = (Pose::new(&skeleton), Pose::new(&source), vec3(0.2, 0.4, 0.3));
    assert!(TwoBone::leg(&skeleton, &humanoid, Side::Left).unwrap().solve(&mut loose, target).is_reached());
    let _ = TwoBone::leg(&source, &humanoid, Side::Left).unwrap().solve(&mut usual, target);
    for joint in ["calf_l", "foot_l", "ball_l"] {
        assert!(at(&skeleton, &loose, joint).distance(at(&source, &usual, joint)) < 1e-5, "{joint}");
    }
}
