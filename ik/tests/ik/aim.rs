use proptest::prelude::*;
use sinew_ik::glam::{Affine3A, Quat, Vec3, vec3};
use sinew_ik::rig::{Pose, mannequin};
use sinew_ik::{Aim, AimLimit, Pivot, Sight, Status};

use crate::rigs::*;
use crate::scenes::angle_between;

fn toward(yaw: f32, pitch: f32) -> Vec3 {
    Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch) * Vec3::Z
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_gaze_meets_its_target_without_roll(seed: u32, yaw in -1.5f32..1.5, pitch in -0.8f32..0.8, distance in 0.8f32..30.0) {
        let (skeleton, humanoid) = imported(seed, 0.0);
        let (aim, mut pose) = (Aim::look(&skeleton, &humanoid).unwrap(), Pose::new(&skeleton));
        let (eyes, target) = (aim.ray(&pose).0, Vec3::Y * 1.65 + toward(yaw, pitch) * distance);
        prop_assert_eq!(aim.solve(&mut pose, target, 1.0), Status::Ok);
        let head = skeleton.joint("head").unwrap();
        let moved = pose.model_affine(&skeleton, head) * skeleton.rest_model().affine(head).inverse();
        prop_assert!((target - moved.transform_point3(eyes)).normalize().distance(moved.transform_vector3(Vec3::Z)) < 1e-3);
        prop_assert!(moved.transform_vector3(Vec3::X).y.abs() < 1e-3);
    }

    #[test]
    fn an_arm_puts_an_offset_muzzle_on_the_crosshair(seed: u32, way in direction(), distance in 2f32..30.0) {
        let skeleton = mannequin::skeleton();
        let (muzzle, joints) = (vec3(-0.3, 0.1, 0.0), [("spine_03", 1.0), ("upperarm_r", 4.0)]);
        let aim = Aim::new(&skeleton, joints, "hand_r", muzzle, Vec3::NEG_X).unwrap();
        let animated = disturbed(&skeleton, seed, 0.2);
        let way = if aim.ray(&animated).1.dot(way) > -0.7 { way } else { -way };
        let (mut pose, target) = (animated.clone(), Vec3::Y * 1.4 + way * distance);
        let _ = aim.solve(&mut pose, target, 0.0);
        prop_assert_eq!(&pose, &animated);
        prop_assert_eq!(aim.solve(&mut pose, target, 1.0), Status::Ok);
        let hand = pose.model_affine(&skeleton, skeleton.joint("hand_r").unwrap());
        prop_assert!((target - hand.transform_point3(muzzle)).normalize().distance(hand.transform_vector3(Vec3::NEG_X)) < 1e-3);
    }

    #[test]
    fn local_corrections_aim_a_foreign_rig(a in rotation(), b in rotation(), way in direction(), mirror: bool) {
        let root = Affine3A::from_scale(vec3(if mirror { -3.0 } else { 3.0 }, 3.0, 3.0));
        let place = |a, b| {
            let neck = root * Affine3A::from_quat(a);
            [neck, neck * Affine3A::from_rotation_translation(b, Vec3::Y * 0.05)]
        };
        let joints = place(a, b);
        let (mut pivots, forward) = (joints.map(|joint| Pivot::new(joint.translation.into(), 1.0)), joints[1].transform_vector3(Vec3::Z));
        let target = way * 9.0 * way.dot(forward).signum();
        let _ = Sight::new(pivots[1].position, forward).aim(&mut pivots, target, 1.0);
        let [_, head] = place(a * pivots[0].local(&joints[0]), b * pivots[1].local(&joints[1]));
        prop_assert!(head.inverse().transform_point3(target).normalize().distance(Vec3::Z) < 1e-3);
    }

    #[test]
    fn limits_hold_wherever_the_scene_is(shift in vector(3.0), turn in rotation(), way in direction(), limit in 0f32..2.0) {
        let solve = |by: Affine3A| {
            let mut pivots = [0.0, 0.2].map(|y| Pivot::new(by.transform_point3(Vec3::Y * y), 1.0));
            let sight = Sight::new(by.transform_point3(vec3(0.0, 0.3, 0.1)), by.transform_vector3(Vec3::Z));
            let _ = sight.limit(AimLimit::cone(limit).unwrap()).aim(&mut pivots, by.transform_point3(way * 5.0), 1.0);
            Quat::from_affine3a(&by).inverse() * pivots[0].turn * pivots[1].turn * Quat::from_affine3a(&by)
        };
        let here = solve(Affine3A::IDENTITY);
        prop_assert!(angle_between(here, Quat::IDENTITY) < limit + 1e-4);
        prop_assert!(angle_between(here, solve(Affine3A::from_rotation_translation(turn, shift))) < 2e-3);
    }
}

#[test]
fn the_turn_is_shared_and_limited_and_does_not_snap_behind() {
    let skeleton = mannequin::skeleton();
    let aim = Aim::look(&skeleton, &mannequin::humanoid()).unwrap();
    let yaws = |yaw: f32| {
        let mut pose = Pose::new(&skeleton);
        let reach = aim.solve(&mut pose, Vec3::Y * 1.68 + toward(yaw, 0.0) * 100.0, 1.0);
        (
            reach,
            ["spine_03", "neck_01", "head"].map(|joint| twist_and_swing(turned(&skeleton, &pose, joint), Vec3::Y).0),
        )
    };
    assert!(Vec3::from(yaws(1.0).1).distance(vec3(0.25, 0.55, 1.0)) < 1e-2);
    assert_eq!(yaws(2.2).0, Status::Limited);
    assert!((yaws(2.2).1[2].to_degrees() - 100.0).abs() < 0.1);
    assert!((0..629).all(|step| (yaws(step as f32 * 0.01).1[2] - yaws((step + 1) as f32 * 0.01).1[2]).abs() < 0.05));
}
